/* The rows of stdlib/knobs.tsv and stdlib/attributes.tsv. */
#include "generate/generate.h"

enum {
    NAME,
    TYPE,
    MIN,
    MAX,
    CHOICES,
    DAEMONS,
    RESTART,
    SINCE,
    UNTIL,
    REPLACEMENT,
    NOTE,
    LOST_IF,
    LOSS,
    CLASSES, /* name_classes.c reads these three */
    LISTED_IN,
    ENTRY,
    COLUMNS
};
enum { AD = 1, ATTRIBUTE_SINCE };

typedef struct {
    Str cells[COLUMNS];
    Str location; /* file:line */
} CatalogRow;

typedef VEC(CatalogRow) CatalogRows;

static const char *const type_names[] = {KNOB_TYPE_NAMES};
static const char *const note_names[] = {KNOB_NOTE_NAMES};
static const char *const loss_condition_names[] = {LOSS_CONDITION_NAMES};
static const char *const ad_names[] = {AD_KIND_NAMES};

/* Returns the rows with an exact name, which it counts, followed by those with a pattern. */
static size_t read_rows(Arena *arena, Str path, CatalogRows *lines)
{
    CatalogRows patterns = {};
    Str rest = read_input(arena, path.ptr), text;
    str_split_first(&rest, '\n', &text);
    for (unsigned number = 2; rest.len; number++) {
        CatalogRow line = {.location = str_printf(arena, "%s:%u", path.ptr, number)};
        str_split_first(&rest, '\n', &text);
        text = str_trim_right(text);
        for (size_t i = 0; i < COLUMNS; i++)
            str_split_first(&text, '\t', &line.cells[i]);
        if (text.len || !line.cells[NAME].len || line.cells[NAME].len > UINT8_MAX)
            exit_with_error("%s: expected a name and at most %d more cells", line.location.ptr,
                            COLUMNS - 1);
        CatalogRows *destination = str_has_char(line.cells[NAME], '<') ? &patterns : lines;
        VEC_PUSH(arena, destination, line);
    }
    size_t exact_count = lines->count;
    VEC_EACH (line, &patterns)
        VEC_PUSH(arena, lines, *line);
    return exact_count;
}

static uint8_t get_keyword_index(const CatalogRow *line, Str word, const char *const *names,
                                 size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (str_equal(word, str_from_c(names[i])))
            return (uint8_t)i;
    exit_with_error("%s: unknown word `%.*s`", line->location.ptr, STR_ARG(word));
}

/* The distinct lists of release ranges, which knobs and attributes share. */
typedef struct {
    Map start_indexes; /* from a list's two cells to the uint16_t index of its first range */
    VEC(ReleaseRange) ranges;
} ReleaseRangeTable;

/* Parses "X.Y.Z", or "X.Y" with `default_patch`. An empty `text` is an open end. */
static Version parse_range_end(const CatalogRow *line, Str text, int default_patch)
{
    Version version = {};
    if (text.len &&
        (!version_parse(text, &version) || !version.major || version.major > UINT8_MAX ||
         version.minor > UINT8_MAX || version.patch >= END_OF_SERIES))
        exit_with_error("%s: invalid release `%.*s`", line->location.ptr, STR_ARG(text));
    if (text.len && str_find_char(text, '.') == str_find_last_char(text, '.'))
        version.patch = default_patch;
    return version;
}

static PackedVersion pack_version(Version version)
{
    return (PackedVersion){(uint8_t)version.major, (uint8_t)version.minor, (uint8_t)version.patch};
}

/* Adds the ranges in the columns `since_column` and `since_column + 1` of `line` to `table`, and
 * returns the index of the first. */
static uint16_t add_release_ranges(ReleaseRangeTable *table, const CatalogRow *line,
                                   size_t since_column)
{
    Arena *arena = table->start_indexes.arena;
    Str starts = line->cells[since_column], ends = line->cells[since_column + 1];
    MapEntry *entry =
        map_ensure_entry(&table->start_indexes, STR_JOIN(arena, starts, STR("-"), ends));
    if (entry->value)
        return *(uint16_t *)entry->value;
    uint16_t *start_index = entry->value = NEW(arena, uint16_t);
    *start_index = (uint16_t)table->ranges.count;
    Version previous_until = {-1, 0, 0};
    for (bool has_more = true; has_more;) {
        Str start, end;
        has_more = str_split_first(&starts, ',', &start);
        str_split_first(&ends, ',', &end);
        Version since = parse_range_end(line, start, 0);
        Version until = parse_range_end(line, end, END_OF_SERIES);
        if (version_compare(since, previous_until) <= 0 || (ends.len && !has_more) ||
            (end.len ? version_compare(until, since) < 0 : has_more))
            exit_with_error("%s: `since` and `until` do not form ascending ranges",
                            line->location.ptr);
        VEC_PUSH(arena, &table->ranges,
                 ((ReleaseRange){pack_version(since), pack_version(until), !has_more}));
        previous_until = until;
    }
    return *start_index;
}

static void emit_release_ranges(const ReleaseRangeTable *table)
{
    printf("const ReleaseRange catalog_release_ranges[] = {\n");
    VEC_EACH (range, &table->ranges)
        printf("{{%d,%d,%d},{%d,%d,%d},%d},\n", VERSION_ARG(range->since),
               VERSION_ARG(range->until), range->is_last);
    printf("};\n");
}

/* `ranges` is the set of their initializers; the C compiler checks the numbers. */
static uint8_t intern_range(Map *ranges, Str min, Str max)
{
    min = min.len ? min : STR("-INFINITY");
    max = max.len ? max : STR("INFINITY");
    Str range = str_printf(ranges->arena, "{%.*s, %.*s}", STR_ARG(min), STR_ARG(max));
    const MapEntry *entry = map_ensure_entry(ranges, range);
    if (entry - ranges->entries > UINT8_MAX)
        exit_with_error("too many different ranges");
    return (uint8_t)(entry - ranges->entries);
}

static void read_notes(const CatalogRow *line, Knob *knob)
{
    for (Str rest = line->cells[NOTE], note, word; str_next_item(&rest, &note);) {
        if (str_split_first(&note, '=', &word) && str_find(note, STR("..")) == STR_NONE)
            exit_with_error("%s: expected soft=MIN..MAX", line->location.ptr);
        knob->notes |= 1U << get_keyword_index(line, word, note_names, COUNT(note_names));
    }
}

static Knob read_knob(const CatalogRow *line, TextPool *pool, Map *ranges)
{
    const Str *cells = line->cells;
    Knob knob = {.name = text_pool_add(pool, cells[NAME])};
    knob.choices = text_pool_add(pool, cells[CHOICES]);
    knob.daemons = text_pool_add(pool, cells[DAEMONS]);
    knob.replacement = text_pool_add(pool, cells[REPLACEMENT]);
    knob.type = get_keyword_index(line, cells[TYPE], type_names, COUNT(type_names));
    knob.loss = text_pool_add(pool, cells[LOSS]);
    knob.loss_condition =
        get_keyword_index(line, cells[LOST_IF], loss_condition_names, COUNT(loss_condition_names));
    if (!cells[LOST_IF].len != !cells[LOSS].len)
        exit_with_error("%s: `lost_if` and `loss` must be given together", line->location.ptr);
    knob.range = intern_range(ranges, cells[MIN], cells[MAX]);
    knob.needs_restart =
        get_keyword_index(line, cells[RESTART], (const char *const[]){"", "yes"}, 2);
    read_notes(line, &knob);
    return knob;
}

static void emit_index(Arena *arena, const char *name, NamedRows rows, size_t count)
{
    NameIndex index = index_build(arena, rows, count);
    emit_slots(str_printf(arena, "%s_slots", name).ptr, index);
    printf("const NameIndex %s_index = {%s_slots, %u};\n", name, name, index.mask);
}

static void generate_knobs(Arena *arena, Str path, TextPool *pool, ReleaseRangeTable *releases)
{
    CatalogRows lines = {};
    size_t exact_count = read_rows(arena, path, &lines);
    Map ranges = {.arena = arena}, seen = {.arena = arena};
    intern_range(&ranges, STR(""), STR(""));
    Knobs knobs = {};
    printf("const Knob catalog_knobs[] = {\n");
    VEC_EACH (line, &lines) {
        if (!map_add(&seen, line->cells[NAME]))
            exit_with_error("%s: this name has a row already", line->location.ptr);
        Knob knob = read_knob(line, pool, &ranges);
        knob.releases = add_release_ranges(releases, line, SINCE);
        VEC_PUSH(arena, &knobs, knob);
        printf("{%u,%u,%u,%u,%u,%#x,%d,%d,%d,%d,%d},\n", knob.name, knob.choices, knob.daemons,
               knob.replacement, knob.loss, knob.notes, knob.releases, knob.type, knob.range,
               knob.loss_condition, knob.needs_restart);
    }
    printf("};\nconst size_t catalog_knob_count = %zu;\n", knobs.count);
    printf("const KnobRange catalog_ranges[] = {\n");
    for (size_t i = 0; i < ranges.count; i++)
        printf("%s,\n", ranges.entries[i].key.ptr);
    printf("};\n");
    emit_index(arena, "catalog", (NamedRows){knobs.items, sizeof(Knob), pool->bytes.ptr},
               exact_count);
    generate_families(pool, &knobs, exact_count);
    generate_near_index(pool, knobs.items, exact_count);
}

static void generate_attributes(Arena *arena, Str path, TextPool *pool, ReleaseRangeTable *releases)
{
    CatalogRows lines = {};
    size_t exact_lines = read_rows(arena, path, &lines), exact_count = 0;
    AttributeRow *rows = NEW_ARRAY(arena, AttributeRow, lines.count);
    Map seen = {.arena = arena};
    for (size_t i = 0; i < lines.count; i++) {
        const CatalogRow *line = &lines.items[i];
        const MapEntry *entry = map_ensure_entry(&seen, line->cells[NAME]);
        AttributeRow *row = &rows[entry - seen.entries];
        row->name = text_pool_add(pool, entry->key);
        row->ads |=
            (uint16_t)(1U << get_keyword_index(line, line->cells[AD], ad_names, COUNT(ad_names)));
        row->releases = add_release_ranges(releases, line, ATTRIBUTE_SINCE);
        if (i < exact_lines)
            exact_count = seen.count;
    }
    printf("const AttributeRow attribute_rows[] = {\n");
    for (size_t i = 0; i < seen.count; i++)
        printf("{%u,%d,%d},\n", rows[i].name, rows[i].ads, rows[i].releases);
    printf("};\nconst size_t attribute_exact_count = %zu, attribute_row_count = %zu;\n",
           exact_count, seen.count);
    emit_index(arena, "attribute", (NamedRows){rows, sizeof *rows, pool->bytes.ptr}, exact_count);
}

void generate_catalog(Arena *arena, const char *stdlib)
{
    TextPool *pool = text_pool_create(arena);
    printf("#include \"release/catalog_tables.h\"\n\n#include <math.h>\n");
    ReleaseRangeTable releases = {.start_indexes = {.arena = arena}};
    generate_knobs(arena, str_printf(arena, "%s/knobs.tsv", stdlib), pool, &releases);
    generate_attributes(arena, str_printf(arena, "%s/attributes.tsv", stdlib), pool, &releases);
    emit_release_ranges(&releases);
    emit_pool("const char catalog_pool[]", pool);
    generate_name_classes(arena, stdlib);
}
