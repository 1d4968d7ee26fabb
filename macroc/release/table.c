#include "release/table.h"

/* The table's data for one name. */
typedef struct {
    DraftEntry entry; /* first, so that draft_sort_entries() can order these too */
    bool has_default;
    Buf prefixes, referrers;
    const char *last_referrer;
} NameInfo;

ReleaseDraft draft_create(Arena *arena)
{
    return (ReleaseDraft){.defaults = {.arena = arena}, .templates = {.arena = arena}};
}

DraftEntry *draft_put_entry(Map *entries, Str name, Str text)
{
    DraftEntry *entry = NEW(entries->arena, DraftEntry);
    *entry = (DraftEntry){.name = name, .text = text};
    map_put(entries, name, entry);
    return entry;
}

/* A category sorts before any longer one that begins with it. */
static int compare_entries(const void *left, const void *right)
{
    Str a = ((const DraftEntry *)left)->name, b = ((const DraftEntry *)right)->name;
    Str a_head, b_head;
    str_split_first(&a, ':', &a_head);
    str_split_first(&b, ':', &b_head);
    int order = str_compare_nocase(a_head, b_head);
    return order ? order : str_compare_nocase(a, b);
}

DraftEntries draft_sort_entries(Arena *arena, const Map *entries)
{
    DraftEntries sorted = {};
    for (size_t i = 0; i < entries->count; i++)
        if (entries->entries[i].value)
            VEC_PUSH(arena, &sorted, *(const DraftEntry *)entries->entries[i].value);
    VEC_SORT(&sorted, compare_entries);
    return sorted;
}

static Str consume_name(Str *rest)
{
    size_t len = 0;
    while (len < rest->len && (is_word_char(rest->ptr[len]) || rest->ptr[len] == '.'))
        len++;
    Str name = str_slice(*rest, 0, len);
    *rest = str_skip(*rest, len);
    return name;
}

bool find_next_referenced_name(Str *rest, Str *name)
{
    Str before;
    while (str_split_first(rest, '$', &before)) {
        bool is_for_match_time = str_has_prefix(*rest, STR("$"));
        *rest = str_skip(*rest, is_for_match_time);
        Str function = consume_name(rest);
        if (is_for_match_time || !str_has_prefix(*rest, STR("(")) ||
            str_equal(function, STR("ENV")))
            continue;
        *rest = str_skip(*rest, 1);
        *name = consume_name(rest);
        if (name->len && name->len <= RELEASE_MAX_NAME_BYTES && !is_digit(name->ptr[0]) &&
            rest->len && str_has_char(STR("):,"), rest->ptr[0]))
            return true;
    }
    return false;
}

static NameInfo *intern_name(Map *names, Str spelling)
{
    MapEntry *slot = map_ensure_entry(names, spelling);
    if (!slot->value) {
        NameInfo *name = slot->value = NEW(names->arena, NameInfo);
        name->entry.name = spelling;
        name->prefixes.arena = name->referrers.arena = names->arena;
    }
    return slot->value;
}

static void add_word(Buf *list, Str word)
{
    if (list->len)
        buf_add_char(list, ' ');
    buf_add(list, word);
}

static void link_default(Map *names, const DraftEntry *entry)
{
    Str base_name = entry->name, prefix, rest = entry->text, referred;
    if (str_split_first(&base_name, '.', &prefix))
        add_word(&intern_name(names, base_name)->prefixes, prefix);
    while (names->count <= INDEX_MAX_ROWS && find_next_referenced_name(&rest, &referred)) {
        NameInfo *name = intern_name(names, referred);
        if (name->last_referrer != entry->name.ptr)
            add_word(&name->referrers, entry->name);
        name->last_referrer = entry->name.ptr;
    }
}

static BuiltinRow build_row(TextPool *pool, const NameInfo *name)
{
    BuiltinRow row = {.name = text_pool_add(pool, name->entry.name)};
    row.text = text_pool_add(pool, name->entry.text);
    row.prefixes = text_pool_add(pool, buf_get_str(&name->prefixes));
    row.referrers = text_pool_add(pool, buf_get_str(&name->referrers));
    row.flags = ROW_IS_LISTED | (name->has_default ? ROW_HAS_DEFAULT : 0U) |
                (name->entry.from_build ? ROW_FROM_BUILD : 0U);
    return row;
}

static TemplateRow *build_template_rows(TextPool *pool, DraftEntries sorted)
{
    TemplateRow *rows = NEW_ARRAY(pool->bytes.arena, TemplateRow, sorted.count);
    for (size_t i = 0; i < sorted.count; i++) {
        Str name = sorted.items[i].name, category;
        str_split_first(&name, ':', &category);
        rows[i].category = text_pool_add(pool, category);
        rows[i].name = text_pool_add(pool, name);
        rows[i].varies_by_release = sorted.items[i].varies_by_release;
    }
    /* The texts come after all names, which a search then finds on one page. */
    for (size_t i = 0; i < sorted.count; i++)
        rows[i].text = text_pool_add(pool, sorted.items[i].text);
    return rows;
}

bool table_build(TextPool *pool, const ReleaseDraft *draft, ReleaseTable *table)
{
    Arena *arena = pool->bytes.arena;
    DraftEntries defaults = draft_sort_entries(arena, &draft->defaults);
    Map names = {.arena = arena};
    Buf auto_uses = {.arena = arena};
    VEC_EACH (entry, &defaults) {
        NameInfo *name = intern_name(&names, entry->name);
        name->entry = *entry;
        name->has_default = true;
        if (str_has_prefix_nocase(entry->name, STR("AUTO_USE_")))
            add_word(&auto_uses, entry->name);
    }
    VEC_EACH (entry, &defaults)
        link_default(&names, entry);
    if (names.count > INDEX_MAX_ROWS)
        return false;

    DraftEntries sorted = draft_sort_entries(arena, &names);
    BuiltinRow *rows = NEW_ARRAY(arena, BuiltinRow, sorted.count);
    for (size_t i = 0; i < sorted.count; i++)
        rows[i] = build_row(pool, intern_name(&names, sorted.items[i].name));
    DraftEntries templates = draft_sort_entries(arena, &draft->templates);
    ReleaseRow *release = NEW(arena, ReleaseRow);
    *release = (ReleaseRow){draft->version,
                            text_pool_add(pool, buf_get_str(&auto_uses)),
                            {0, (uint32_t)templates.count}};
    *table = (ReleaseTable){.rows = rows, .name_count = sorted.count, .releases = release};
    table->templates = build_template_rows(pool, templates);
    table->pool = pool->bytes.ptr;
    table->index = index_build(arena, (NamedRows){rows, sizeof *rows, table->pool}, sorted.count);
    return true;
}
