/* Builds a table for each release, and merges them into one. Texts are stored once, and a name has
 * one row for each range of releases over which it is constant. The newest release comes first in
 * the pool and in the rows, so that using it reads few pages. */
#include "generate/generate.h"
#include "generate/release_history.h"

#include <assert.h>

typedef struct {
    Arena *arena;
    TextPool *pool;
    ReleaseHistory history;
    ReleaseTable *tables; /* one for each of history.drafts */
    VEC(BuiltinRow) rows;
    uint32_t template_count; /* the template rows emitted so far */
    Map template_ranges; /* the emitted text of a release's template rows, to their TemplateRange */
} Merger;

static ReleaseTable build_table(TextPool *pool, const ReleaseDraft *draft)
{
    ReleaseTable table;
    if (!table_build(pool, draft, &table))
        exit_with_error("release %d.%d.%d: too many names", VERSION_ARG(draft->version));
    return table;
}

/* Returns the names of all releases, in name order. */
static DraftEntries collect_names(Merger *merger)
{
    Map names = {.arena = merger->arena};
    for (size_t i = merger->history.drafts.count; i--;) {
        const ReleaseTable *table = &merger->tables[i];
        for (size_t row = 0; row < table->name_count; row++) {
            Str name = text_pool_get(merger->pool->bytes.ptr, table->rows[row].name);
            if (map_get(&names, name))
                continue;
            name = arena_copy(merger->arena, name);
            draft_put_entry(&names, name, STR(""));
        }
    }
    return draft_sort_entries(merger->arena, &names);
}

/* Returns the row of `name` in one release, or an unlisted row if the name is missing from that
 * release. */
static BuiltinRow get_row(Merger *merger, size_t release_index, Str name)
{
    const ReleaseTable *table = &merger->tables[release_index];
    NamedRows rows = {table->rows, sizeof *table->rows, merger->pool->bytes.ptr};
    const BuiltinRow *found = index_find_row(table->index, rows, name, str_hash_nocase(name));
    BuiltinRow row = found ? *found : (BuiltinRow){.name = text_pool_add(merger->pool, name)};
    if (map_get(&merger->history.varying_defaults, name))
        row.flags |= ROW_VARIES;
    return row;
}

static bool has_equal_content(const BuiltinRow *a, const BuiltinRow *b)
{
    return a->name == b->name && a->text == b->text && a->prefixes == b->prefixes &&
           a->referrers == b->referrers && a->flags == b->flags;
}

/* Appends the rows of `name` that precede its newest one, which is at `row_index`. */
static void link_older_rows(Merger *merger, size_t row_index, Str name)
{
    assert(merger->rows.items && row_index < merger->rows.count);
    for (size_t release = merger->history.drafts.count - 1; release > 0; release--) {
        BuiltinRow older = get_row(merger, release - 1, name);
        BuiltinRow *current = &merger->rows.items[row_index];
        if (has_equal_content(current, &older))
            continue;
        row_index = merger->rows.count;
        if (row_index >= INDEX_MAX_ROWS)
            exit_with_error("the releases need more than %d rows", INDEX_MAX_ROWS);
        current->first_release = release & ((1U << RELEASE_INDEX_BITS) - 1);
        current->older_row = (uint16_t)row_index;
        VEC_PUSH(merger->arena, &merger->rows, older);
    }
}

static void emit_defaults(Merger *merger)
{
    DraftEntries names = collect_names(merger);
    VEC_EACH (name, &names)
        VEC_PUSH(merger->arena, &merger->rows,
                 get_row(merger, merger->history.drafts.count - 1, name->name));
    for (size_t i = 0; i < names.count; i++)
        link_older_rows(merger, i, names.items[i].name);

    printf("const BuiltinRow builtin_rows[] = {\n");
    VEC_EACH (row, &merger->rows)
        printf("{%u,%u,%u,%u,%d,%d,%d},\n", row->name, row->text, row->prefixes, row->referrers,
               row->flags, row->first_release, row->older_row);
    printf("};\nconst uint32_t builtin_name_count = %zu;\n", names.count);

    NamedRows rows = {merger->rows.items, sizeof(BuiltinRow), merger->pool->bytes.ptr};
    NameIndex index = index_build(merger->arena, rows, names.count);
    printf("const uint32_t builtin_slot_mask = %u, builtin_slots[] = {\n", index.mask);
    for (size_t i = 0; i <= index.mask; i++)
        printf("%#x,\n", index.slots[i]);
    printf("};\n");
}

/* Emits the template rows of `table`, unless equal rows were emitted, and returns their range. */
static TemplateRange emit_template_rows(Merger *merger, const ReleaseTable *table)
{
    uint32_t count = table->releases->templates.count;
    Buf text = {.arena = merger->arena};
    for (const TemplateRow *row = table->templates; row < table->templates + count; row++)
        buf_printf(&text, "{%u,%u,%u,%d},\n", row->category, row->name, row->text,
                   row->varies_by_release);
    MapEntry *entry = map_ensure_entry(&merger->template_ranges, buf_get_str(&text));
    if (!entry->value) {
        TemplateRange *range = entry->value = NEW(merger->arena, TemplateRange);
        *range = (TemplateRange){merger->template_count, count};
        merger->template_count += count;
        printf("%s", buf_get_c_string(&text));
    }
    return *(TemplateRange *)entry->value;
}

static void emit_releases(Merger *merger, const ReleaseTable *macroc_table)
{
    size_t count = merger->history.drafts.count;
    TemplateRange *ranges = NEW_ARRAY(merger->arena, TemplateRange, count);
    printf("const TemplateRow builtin_templates[] = {\n");
    TemplateRange macroc_range = emit_template_rows(merger, macroc_table);
    for (size_t i = count; i--;)
        ranges[i] = emit_template_rows(merger, &merger->tables[i]);
    printf("};\nconst TemplateRange macroc_templates = {%u,%u};\n", macroc_range.start,
           macroc_range.count);

    printf("const ReleaseRow builtin_releases[] = {\n");
    for (size_t i = 0; i < count; i++) {
        const ReleaseRow *row = merger->tables[i].releases;
        printf("{{%d,%d,%d},%u,{%u,%u}},\n", VERSION_ARG(row->version), row->auto_uses,
               ranges[i].start, ranges[i].count);
    }
    printf("};\nconst uint32_t builtin_release_count = %zu;\n", count);
}

void generate_releases(Arena *arena, const char *stdlib)
{
    Merger merger = {.arena = arena,
                     .pool = text_pool_create(arena),
                     .history = read_release_history(arena, stdlib),
                     .template_ranges = {.arena = arena}};
    size_t newest = merger.history.drafts.count - 1;
    merger.tables = NEW_ARRAY(arena, ReleaseTable, newest + 1);
    merger.tables[newest] = build_table(merger.pool, &merger.history.drafts.items[newest]);
    ReleaseDraft macroc_draft = draft_create(arena);
    macroc_draft.templates = merger.history.macroc_templates;
    ReleaseTable macroc_table = build_table(merger.pool, &macroc_draft);
    for (size_t i = newest; i--;)
        merger.tables[i] = build_table(merger.pool, &merger.history.drafts.items[i]);

    printf("#include \"release/table.h\"\n");
    emit_defaults(&merger);
    emit_releases(&merger, &macroc_table);
    emit_pool("const char builtin_pool[]", merger.pool);
}
