/* A pool from a CSV file (RFC 4180, with a comma, semicolon or tab) or from a list of names. */
#include "base/map.h"
#include "base/utf8.h"
#include "host/host_source.h"

constexpr int MAX_TITLE_ROWS = 20;

typedef VEC(YamlNode) Row;

typedef struct {
    Arena *arena;
    Str text;
    size_t offset;
    char delimiter;
    bool has_quote_error; /* in the last cell of `row` */
    Row row;
} TableReader;

typedef struct {
    TableReader reader; /* positioned after the header */
    Row titles;         /* from normalize_title(); empty if there is no header */
    size_t name_column;
} Table;

static bool is_newline(char c)
{
    return c == '\n' || c == '\r';
}

static bool is_at_cell_end(const TableReader *reader)
{
    return reader->offset >= reader->text.len || is_newline(reader->text.ptr[reader->offset]) ||
           reader->text.ptr[reader->offset] == reader->delimiter;
}

static void skip_padding(TableReader *reader)
{
    while (!is_at_cell_end(reader) && is_space(reader->text.ptr[reader->offset]))
        reader->offset++;
}

static Str read_quoted_cell(TableReader *reader)
{
    Buf text = {.arena = reader->arena};
    Str rest = str_skip(reader->text, reader->offset), part;
    for (bool is_first = true; str_has_prefix(rest, STR("\"")); is_first = false) {
        rest = str_skip(rest, 1);
        reader->has_quote_error = !str_split_first(&rest, '"', &part);
        buf_add(&text, is_first ? STR("") : STR("\""));
        buf_add(&text, part);
    }
    reader->offset = reader->text.len - rest.len;
    skip_padding(reader);
    reader->has_quote_error |= !is_at_cell_end(reader);
    return buf_finish(&text);
}

/* The commas of a list of ranges, as in node[01-04,07], do not end a cell. */
static Str read_plain_cell(TableReader *reader)
{
    Str text = reader->text;
    size_t start = reader->offset;
    for (; !is_at_cell_end(reader); reader->offset++) {
        size_t end = reader->offset + 1;
        if (text.ptr[reader->offset] != '[')
            continue;
        while (end < text.len &&
               (is_word_char(text.ptr[end]) || str_has_char(STR(",:-"), text.ptr[end])))
            end++;
        if (end < text.len && text.ptr[end] == ']')
            reader->offset = end;
    }
    return str_slice(text, start, reader->offset);
}

static void read_cell(TableReader *reader)
{
    skip_padding(reader);
    YamlNode cell = {YAML_IS_SCALAR, .start = (uint32_t)reader->offset};
    bool is_quoted = !is_at_cell_end(reader) && reader->text.ptr[reader->offset] == '"';
    cell.text = str_trim(is_quoted ? read_quoted_cell(reader) : read_plain_cell(reader));
    cell.end = (uint32_t)(is_quoted ? reader->offset : cell.start + cell.text.len);
    VEC_PUSH(reader->arena, &reader->row, cell);
}

static void skip_line(TableReader *reader)
{
    while (reader->offset < reader->text.len && !is_newline(reader->text.ptr[reader->offset]))
        reader->offset++;
}

/* Reads the next row that is neither empty nor a comment, without its trailing empty cells. Returns
 * false at the end of the text. */
static bool read_row(TableReader *reader)
{
    Row *row = &reader->row;
    for (row->count = 0; !row->count && reader->offset < reader->text.len; reader->offset++) {
        skip_padding(reader);
        if (str_has_prefix(str_skip(reader->text, reader->offset), STR("#"))) {
            skip_line(reader);
            continue;
        }
        for (read_cell(reader); !reader->has_quote_error && reader->offset < reader->text.len &&
                                reader->text.ptr[reader->offset] == reader->delimiter;
             read_cell(reader))
            reader->offset++;
        while (!reader->has_quote_error && row->count && !VEC_LAST(row).text.len)
            row->count--;
    }
    return row->count;
}

/* Returns `title` in upper case, with `_` for each space or hyphen. */
static Str normalize_title(Arena *arena, Str title)
{
    char *name = arena_copy_c_string(arena, title);
    for (size_t i = 0; i < title.len; i++)
        name[i] = is_space(name[i]) || name[i] == '-' ? '_' : uppercase_char(name[i]);
    return (Str){name, title.len};
}

/* Returns the table whose header is the first row that has a column of host names. */
static Table find_header(TableReader reader)
{
    for (int index = 0; index < MAX_TITLE_ROWS && read_row(&reader) && !reader.has_quote_error;
         index++) {
        size_t name_column = STR_NONE;
        for (size_t i = reader.row.count; i--;) {
            YamlNode *cell = &reader.row.items[i];
            cell->text = normalize_title(reader.arena, cell->text);
            name_column = is_host_name_key(cell->text) ? i : name_column;
        }
        /* In a list of names, only the first can be a title. */
        if (name_column != STR_NONE && (reader.row.count > 1 || !index)) {
            Table table = {reader, reader.row, name_column};
            table.reader.row = (Row){};
            return table;
        }
    }
    return (Table){};
}

/* Chooses the delimiter that gives the header the most columns. */
static Table open_table(Arena *arena, Str text)
{
    TableReader start = {arena, text, .offset = utf8_get_bom_length(text)};
    Table best = {.reader = start};
    best.reader.delimiter = str_has_char(text, ';') ? ';' : ',';
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        start.delimiter = *delimiter;
        Table table = find_header(start);
        if (table.titles.count > best.titles.count)
            best = table;
    }
    return best;
}

bool has_table_header(Arena *arena, Str text)
{
    ArenaMark mark = arena_get_mark(arena);
    bool has_header = open_table(arena, text).titles.count;
    arena_rewind(arena, mark);
    return has_header;
}

static void check_titles(HostSource *source, const Table *table)
{
    FactValidator *validator = &source->validator;
    Map seen = {.arena = source->arena};
    for (size_t i = 0; i < table->titles.count && validator->error_count < MAX_FACT_ERRORS; i++) {
        const YamlNode *title = &table->titles.items[i];
        Span span = node_get_span(validator->source, title);
        if (title->text.len && !map_add(&seen, title->text))
            validator_report_error(validator, span, "duplicate column `%.*s`",
                                   STR_ARG(format_excerpt(source->arena, title->text)));
        else if (title->text.len && i != table->name_column)
            check_fact_name(validator, title->text, span);
    }
}

static bool is_valid_utf8(Str text)
{
    uint32_t code;
    for (size_t length; text.len && (length = utf8_decode(text, &code));)
        text = str_skip(text, length);
    return !text.len;
}

/* Returns `value` without the ".0" or ".00" of a numeric column, if the fact `name` is a count.
 * Three zeros may follow a thousands separator. */
static Str strip_zero_fraction(Str name, Str value)
{
    Str fraction = str_skip(value, str_skip_digits(value, 0));
    FactId id = str_equal(fraction, STR(".0")) || str_equal(fraction, STR(".00"))
                    ? predefined_find_id(name)
                    : ID_NONE;
    return id != ID_NONE && predefined_facts[id].type == FACT_TYPE_COUNT
               ? str_slice(value, 0, value.len - fraction.len)
               : value;
}

/* Returns whether the row with the host `name` repeats the header, as in concatenated files, or is
 * a spreadsheet's row of sums. */
static bool is_label_row(const Table *table, Str name)
{
    return table->titles.count &&
           (str_equal_nocase(name, table->titles.items[table->name_column].text) ||
            list_has_item(STR("total totals total: sum"), name));
}

/* Returns the facts of the current row. A column with no title is ignored. */
static const YamlNode *build_facts(HostSource *source, const Table *table)
{
    const Row *row = &table->reader.row;
    YamlNode *mapping = NEW(source->arena, YamlNode);
    YamlPair *pairs = NEW_ARRAY(source->arena, YamlPair, row->count);
    *mapping = (YamlNode){YAML_IS_MAPPING, .pairs = pairs};
    for (size_t i = 0; i < row->count && source->validator.error_count < MAX_FACT_ERRORS; i++) {
        Str name = table->titles.items[i].text;
        if (i == table->name_column || !name.len || !row->items[i].text.len)
            continue;
        /* A fact has the span of its key, so the key is located at the cell. */
        YamlNode *nodes = NEW_ARRAY(source->arena, YamlNode, 2);
        nodes[0] = nodes[1] = row->items[i];
        nodes[0].text = name;
        nodes[1].text = strip_zero_fraction(name, nodes[1].text);
        pairs[mapping->count++] = (YamlPair){&nodes[0], &nodes[1]};
        Span span = node_get_span(source->validator.source, nodes);
        if (is_valid_utf8(nodes[1].text))
            check_fact_value(&source->validator, name, nodes[1].text, span);
        else
            validator_report_error(&source->validator, span,
                                   "this is not UTF-8 text; save the file as CSV UTF-8");
    }
    return mapping;
}

/* Returns false if reading must stop. */
static bool add_row(HostSource *source, const Table *table)
{
    FactValidator *validator = &source->validator;
    const Row *row = &table->reader.row;
    Span last_span = node_get_span(validator->source, &VEC_LAST(row));
    if (table->reader.has_quote_error) {
        last_span.end = last_span.start + 1;
        validator_report_error(validator, last_span,
                               "expected a closing quote at the end of this cell");
        return false;
    }
    if (!table->titles.count && row->count > 1) {
        finding_add_help(
            validator_report_error(validator, last_span, "expected one host name on each line"),
            "a CSV file needs a header with a `name` column, as in `name,DETECTED_CPUS`");
        return false;
    }
    if (table->titles.count && row->count > table->titles.count) {
        validator_report_error(validator, last_span,
                               "this row has %zu cells, but the header has %zu", row->count,
                               table->titles.count);
        return validator->error_count < MAX_FACT_ERRORS;
    }
    YamlNode name = table->name_column < row->count
                        ? row->items[table->name_column]
                        : (YamlNode){.start = last_span.end, .end = last_span.end};
    if (is_label_row(table, name.text))
        return true;
    name.text = str_trim(str_slice(name.text, 0, str_find_char(name.text, '#')));
    return host_source_add_entry(
        source, (HostEntry){name.text, node_get_span(validator->source, &name), ENTRY_FACTS,
                            .mapping = row->count > 1 ? build_facts(source, table) : nullptr});
}

void host_source_read_table(HostSource *source)
{
    Table table = open_table(source->arena, source->validator.source->text);
    source->allows_duplicates = table.titles.count <= 1;
    check_titles(source, &table);
    bool can_continue = !source->validator.error_count;
    while (can_continue && read_row(&table.reader)) {
        Row *row = &table.reader.row;
        /* In a list of names, a comment may follow the name, and may contain the delimiter. */
        if (!table.titles.count && str_has_char(row->items[0].text, '#'))
            row->count = 1;
        can_continue = add_row(source, &table);
    }
}
