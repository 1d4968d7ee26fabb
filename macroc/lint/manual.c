#include "lint/manual.h"

#include "base/utf8.h"
#include "diag/terminal_escape.h"

constexpr int SOURCE_COLUMNS = 78;

static const char manual_preamble[] =
    ".\\\" `make rules-page` writes this file from the table of rules.\n"
    ".Dd January 2, 2027\n"
    ".Dt MACROC-RULES 7\n"
    ".Os\n"
    ".Sh NAME\n"
    ".Nm macroc-rules\n"
    ".Nd the mistakes that macroc finds in HTCondor configuration\n"
    ".Sh DESCRIPTION\n"
    ".Nm macroc Cm lint\n"
    "and\n"
    ".Nm macroc Cm compile\n"
    "run these rules, and each finding ends with the name of its rule.\n"
    ".Bl -tag -width warning\n"
    ".It error\n"
    "A daemon dies, or certainly ignores or misreads the line.\n"
    ".It warning\n"
    "Very likely wrong.\n"
    ".It note\n"
    "Worth knowing.\n"
    ".El\n"
    ".Pp\n"
    "A comment hides the findings of a rule in the statement below it, or in all of\n"
    "its file:\n"
    ".Bd -literal -offset indent\n"
    "# macroc: ignore undefined-macro, precedence (the reason)\n"
    "# macroc: ignore-file unused-macro\n"
    ".Ed\n"
    ".Pp\n"
    ".Xr macroc 1\n"
    "has the options that hide rules or change their severity, and\n"
    ".Xr macroc-lua 7\n"
    "shows how a site adds its own.\n"
    "An example is the file\n"
    ".Pa condor_config ,\n"
    "unless it names its files.\n";

void example_write_files(Buf *out, const char *example, const char *indent)
{
    bool has_file_headers = strstr(example, "==> ") != nullptr;
    ExampleFile file;
    for (Str rest = str_from_c(example); example_parse_next_file(&rest, &file);) {
        if (has_file_headers)
            buf_printf(out, "%s==> %.*s <==\n", indent, STR_ARG(file.name));
        for (Str line; file.text.len;) {
            str_split_first(&file.text, '\n', &line);
            buf_add_c(out, line.len ? indent : "");
            terminal_escape_line(out, line, 0);
            buf_add_char(out, '\n');
        }
    }
}

Str example_format_command(Arena *arena, const Rule *rule)
{
    return str_printf(arena, "macroc %s condor_config%s%s",
                      rule->is_compile_only ? "compile" : "lint", *rule->options ? " " : "",
                      rule->options);
}

/* Appends `text`, escaped for roff. With `is_code`, apostrophes stay ASCII. */
static void add_roff(Buf *out, Str text, bool is_code)
{
    for (size_t size; text.len; text = str_skip(text, size ? size : 1)) {
        uint32_t code;
        size = utf8_decode(text, &code);
        if (code == '.' && str_has_suffix(buf_get_str(out), STR("\n")))
            buf_add_c(out, "\\&.");
        else if (code == '\\')
            buf_add_c(out, "\\e");
        else if (code == '\'' && (is_code || str_has_suffix(buf_get_str(out), STR("\n"))))
            buf_add_c(out, "\\(aq");
        else if (code == '`')
            buf_add_c(out, "\\(ga");
        else if (code == ' ' && (text.len == 1 || text.ptr[1] == '\n'))
            buf_add_c(out, " \\&");
        else if (code >= 0x80)
            buf_printf(out, "\\[u%04X]", code);
        else
            buf_add_char(out, (char)code);
    }
}

/* Consumes and returns the first word of `*text`, with `code` in bold. Code may contain spaces. */
static Str consume_word(Buf *word, Str *text)
{
    word->len = 0;
    while (text->len && text->ptr[0] != ' ') {
        Str part = str_slice(*text, 0, strcspn(text->ptr, " `\n"));
        *text = str_skip(*text, part.len);
        add_roff(word, part, false);
        if (!str_has_prefix(*text, STR("`")))
            continue;
        *text = str_skip(*text, 1);
        str_split_first(text, '`', &part);
        buf_add_c(word, "\\fB");
        add_roff(word, part, true);
        buf_add_c(word, "\\fP");
    }
    *text = str_trim_left(*text);
    return buf_get_str(word);
}

/* Starts each sentence on a new line, as mdoc requires. */
static void add_paragraph(Buf *out, Arena *arena, Str text)
{
    Buf word_buffer = {.arena = arena};
    size_t column = 0;
    while (text.len) {
        Str word = consume_word(&word_buffer, &text);
        if (column) {
            bool needs_line_break = column + word.len >= SOURCE_COLUMNS ||
                                    str_has_suffix(buf_get_str(out), STR(".")) ||
                                    str_has_suffix(buf_get_str(out), STR("?"));
            buf_add_char(out, needs_line_break ? '\n' : ' ');
            column = needs_line_break ? 0 : column + 1;
        }
        if (!column && (str_has_prefix(word, STR(".")) || str_has_prefix(word, STR("'"))))
            buf_add_c(out, "\\&");
        buf_add(out, word);
        column += word.len;
    }
    buf_add_char(out, '\n');
}

static void add_example(Buf *out, Arena *arena, const char *label, const char *example)
{
    Buf plain = {.arena = arena};
    example_write_files(&plain, example, "");
    buf_printf(out, ".Pp\n%s\n.Bd -literal -offset indent -compact\n", label);
    add_roff(out, buf_get_str(&plain), true);
    buf_add_c(out, ".Ed\n");
}

static void add_rule(Buf *out, Arena *arena, const Rule *rule)
{
    const char *severity = severity_get_name(rule->severity);
    buf_printf(out, ".Ss %s\n", rule->id);
    add_paragraph(out, arena,
                  str_printf(arena, "%c%s: %s.%s", uppercase_char(severity[0]), severity + 1,
                             rule->summary,
                             rule->has_safe_fix ? " `--fix` repairs it where that is safe." : ""));
    for (Str rest = str_from_c(rule->description), paragraph;
         str_next_token(&rest, "\n", &paragraph);) {
        buf_add_c(out, ".Pp\n");
        add_paragraph(out, arena, paragraph);
    }
    if (!*rule->bad)
        return;
    add_example(out, arena, "Bad:", rule->bad);
    add_example(out, arena, "Good:", rule->good);
    if (*rule->options || rule->is_compile_only) {
        buf_add_c(out, ".Pp\nChecked with:\n.Bd -literal -offset indent -compact\n");
        add_roff(out, example_format_command(arena, rule), true);
        buf_add_c(out, "\n.Ed\n");
    }
}

void manual_write_page(Buf *out)
{
    Arena *arena = arena_create_child(out->arena);
    buf_add_c(out, manual_preamble);
    const char *family = "";
    for (size_t i = 0; i < registry_get_count(); i++) {
        Rule rule = rule_get_by_index(i);
        if (strcmp(rule.family, family) != 0) {
            buf_add_c(out, ".Sh ");
            for (const char *letter = family = rule.family; *letter; letter++)
                buf_add_char(out, uppercase_char(*letter));
            buf_add_char(out, '\n');
        }
        if (i == rule_get_count())
            buf_add_c(out, "These are not rules: no option or comment can name them.\n");
        add_rule(out, arena, &rule);
    }
    buf_add_c(out, ".Sh SEE ALSO\n.Xr macroc 1 ,\n.Xr macroc-lua 7\n");
    arena_free(arena);
}
