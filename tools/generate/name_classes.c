/* The tables of release/name_classes.h. */
#include "generate/generate.h"

/* Returns the cell of the tab-separated `line` in the column that `header` names `column`, or empty
 * text if there is no such column. */
static Str get_cell(Str header, Str line, Str column)
{
    for (Str name, cell; header.len;) {
        str_split_first(&header, '\t', &name);
        str_split_first(&line, '\t', &cell);
        if (str_equal(str_trim(name), column))
            return str_trim(cell);
    }
    return STR("");
}

/* Appends the items of `list` to `out`, separated by single spaces. */
static void add_items(Buf *out, Str list)
{
    for (Str item; str_next_item(&list, &item);)
        buf_printf(out, "%s%.*s", out->len ? " " : "", STR_ARG(item));
}

static Str read_table(Arena *arena, const char *stdlib, const char *name, Str *header)
{
    Str text = read_input(arena, str_printf(arena, "%s/%s", stdlib, name).ptr);
    str_split_first(&text, '\n', header);
    return text;
}

/* Adds each name of the catalogue `table` to the `classes` in its column of that name. */
static void add_catalog_members(const Map *classes, const char *stdlib, const char *table)
{
    Str header, rest = read_table(classes->arena, stdlib, table, &header);
    for (unsigned line_number = 2; rest.len; line_number++) {
        Str line;
        str_split_first(&rest, '\n', &line);
        Str name = get_cell(header, line, STR("name"));
        for (Str list = get_cell(header, line, STR("classes")), item;
             str_next_item(&list, &item);) {
            Buf *members = map_get(classes, item);
            if (!members || str_has_char(name, '<'))
                exit_with_error("%s/%s:%u: `classes` needs an exact name and classes of "
                                "name_classes.tsv",
                                stdlib, table, line_number);
            add_items(members, name);
        }
    }
}

static void emit_classes(Arena *arena, const char *stdlib)
{
    Map classes = {.arena = arena};
    Str header, rest = read_table(arena, stdlib, "name_classes.tsv", &header);
    for (Str line; str_next_token(&rest, "\n", &line);) {
        Buf *members = NEW(arena, Buf);
        members->arena = arena;
        add_items(members, get_cell(header, line, STR("members")));
        map_put(&classes, get_cell(header, line, STR("class")), members);
    }
    add_catalog_members(&classes, stdlib, "knobs.tsv");
    add_catalog_members(&classes, stdlib, "attributes.tsv");
    TextPool *pool = text_pool_create(arena);
    printf("const NameClassRow name_class_rows[NAME_CLASS_COUNT] = {\n");
    for (size_t i = 0; i < classes.count; i++) {
        const Buf *members = classes.entries[i].value;
        printf("[CLASS_");
        for (size_t j = 0; j < classes.entries[i].key.len; j++)
            putchar(uppercase_char(classes.entries[i].key.ptr[j]));
        printf("] = {%zu, %zu},\n", pool->bytes.len, members->len);
        buf_add(&pool->bytes, buf_get_str(members));
    }
    printf("};\n");
    emit_pool("const char name_class_pool[]", pool);
}

static void emit_entry_kinds(Arena *arena, const char *stdlib)
{
    Str header, rest = read_table(arena, stdlib, "knobs.tsv", &header);
    size_t kind_count = 0;
    printf("const EntryKind entry_kinds[] = {\n");
    for (Str line; str_next_token(&rest, "\n", &line);) {
        Buf lists = {.arena = arena};
        add_items(&lists, get_cell(header, line, STR("listed_in")));
        if (!lists.len)
            continue;
        Str name = get_cell(header, line, STR("name"));
        printf("{\"%.*s\", \"%.*s\", \"%.*s\", %d},\n",
               STR_ARG(str_slice(name, 0, str_find_char(name, '<'))), STR_ARG(buf_get_str(&lists)),
               STR_ARG(get_cell(header, line, STR("entry"))),
               str_has_suffix(name, STR("_EXECUTABLE")));
        kind_count++;
    }
    printf("};\nconst size_t entry_kind_count = %zu;\n", kind_count);
}

void generate_name_classes(Arena *arena, const char *stdlib)
{
    printf("#include \"release/name_classes.h\"\n");
    emit_classes(arena, stdlib);
    emit_entry_kinds(arena, stdlib);
}
