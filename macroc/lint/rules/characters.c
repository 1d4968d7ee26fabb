/* Characters that do not belong in a statement: typography, comments and template markers. */
#include "base/utf8.h"
#include "lint/rules/checks.h"
#include "lint/value_usage.h"
#include "source/template_marker.h"

/* Iterates over the source of a statement, skipping the comment lines within it. */
typedef struct {
    Str text;
    size_t at, next;
    bool in_string;
} StatementScanner;

static size_t find_line_end(Str text, size_t at)
{
    size_t length = str_find_char(str_skip(text, at), '\n');
    return length == STR_NONE ? text.len : at + length;
}

/* Returns true if the last line of `text` ends in a backslash. */
static bool is_continued(Str text)
{
    Str line = str_skip(text, str_find_last_char(text, '\n') + 1);
    return str_has_suffix(str_trim_right(line), STR("\\"));
}

static bool advance_scanner(StatementScanner *scanner)
{
    Str text = scanner->text;
    while (scanner->next && scanner->next < text.len && text.ptr[scanner->next - 1] == '\n') {
        size_t end = find_line_end(text, scanner->next);
        if (!str_has_prefix(str_trim_left(str_slice(text, scanner->next, end)), STR("#")))
            break;
        scanner->next = end + 1;
    }
    scanner->at = scanner->next++;
    if (scanner->at >= text.len)
        return false;
    char c = text.ptr[scanner->at];
    if (is_quote_at(text, scanner->at))
        scanner->in_string = !scanner->in_string;
    else if (c == '\n' && scanner->in_string)
        scanner->in_string = is_continued(str_slice(text, 0, scanner->at));
    return true;
}

static bool is_message(const Statement *statement)
{
    return statement->kind == STATEMENT_ERROR || statement->kind == STATEMENT_WARNING;
}

static bool is_trailing_text_ignored(const Statement *statement)
{
    return statement->kind == STATEMENT_ELSE || statement->kind == STATEMENT_ENDIF;
}

/* Returns the highest severity for a stray character in a value with these USAGE_ bits. */
static Severity get_max_severity(unsigned usage)
{
    return usage & (USAGE_PARSED | USAGE_PATH) ? SEVERITY_ERROR : SEVERITY_WARNING;
}

DEFINE_RULE(
    NON_ASCII, LINES, 10, "non-ascii", AS_ERROR, WITH_FIX,
    "a statement has a curly quote, a long dash or an invisible space",
    "Text copied from a web page or a word processor has characters that only look like "
    "ASCII. In a name they stop HTCondor from reading the configuration. In a value they "
    "stay, so that an expression does not parse or a host is not found. Comments, and "
    "strings in straight quotes, may contain anything. In free text, such as arguments, it is "
    "a warning that `--fix` does not apply.",
    "", "START = TARGET.Owner == \u201calice\u201d\n", "START = TARGET.Owner == \"alice\"\n",
    ON_STATEMENT(20, WHEN_FILE_HAS_NON_ASCII, check_non_ascii));

typedef struct {
    const char *description, *ascii;
} Confusable;

/* The codes below 0xa0 are those of Windows-1252, in a file that is not UTF-8. */
static Confusable find_confusable(uint32_t code)
{
    if ((code >= 0x201c && code <= 0x201f) || code == 0x93 || code == 0x94)
        return (Confusable){"a curly quote", "\""};
    if ((code >= 0x2018 && code <= 0x201b) || code == 0x91 || code == 0x92)
        return (Confusable){"a curly quote", "'"};
    if ((code >= 0x2010 && code <= 0x2015) || code == 0x2212 || code == 0x96 || code == 0x97)
        return (Confusable){"a typographic dash", "-"};
    if ((code >= 0x2000 && code <= 0x200a) || code == 0xa0 || code == 0x202f || code == 0x3000)
        return (Confusable){"a non-breaking or typographic space", " "};
    if ((code >= 0x200b && code <= 0x200f) || code == 0x2060 || code == 0xfeff || code == 0xad)
        return (Confusable){"an invisible character", ""};
    return (Confusable){nullptr, nullptr};
}

void check_non_ascii(Lint *lint, const ConfigFile *, const Statement *statement)
{
    if (is_message(statement) || is_trailing_text_ignored(statement))
        return;
    Finding *finding = nullptr;
    size_t last_quote = str_find_last_char(span_get_text(statement->span), '"');
    for (StatementScanner scanner = {.text = span_get_text(statement->span)};
         advance_scanner(&scanner);) {
        if (!(scanner.text.ptr[scanner.at] & 0x80))
            continue;
        uint32_t code;
        size_t length = utf8_decode(str_skip(scanner.text, scanner.at), &code);
        scanner.next = scanner.at + (length ? length : 1);
        Confusable found = find_confusable(code);
        /* A curly quote may be what closes a string that a straight one opened. */
        bool is_data = scanner.in_string && (!found.description || found.ascii[0] != '"' ||
                                             (last_quote != STR_NONE && last_quote > scanner.at));
        if (!found.description || is_data)
            continue;
        scanner.in_string = false;
        Span span = source_get_slice_span(statement->span.source,
                                          str_slice(scanner.text, scanner.at, scanner.next));
        bool is_in_value =
            statement->value.len && span.start >= statement_get_value_span(statement, 0, 0).start;
        unsigned usage = is_in_value ? lint_get_value_usage(lint, statement) : USAGE_PARSED;
        if (!finding) {
            lint->max_severity = get_max_severity(usage);
            finding =
                lint_report_root_cause(lint, RULE_NON_ASCII, span,
                                       "this is %s (U+%04X), which HTCondor reads as literal text",
                                       found.description, code);
            lint->max_severity = SEVERITY_ERROR;
            if (found.ascii[0])
                finding_add_help(finding, "write a plain `%s`", found.ascii);
            else
                finding_add_help(finding, "delete it");
        }
        finding_add_edit(finding, span, str_from_c(found.ascii), usage == USAGE_PARSED);
    }
}

DEFINE_RULE(
    INLINE_COMMENT, LINES, 20, "inline-comment", AS_ERROR, WITH_FIX,
    "a `#` after a value is part of the value",
    "HTCondor has comments only on lines of their own. After a number or an expression, "
    "the text makes the value invalid. In an `ALLOW_` list, each word of the comment "
    "becomes an allowed host. A `#` inside quotes, or within a word, is left alone. In free text, "
    "such as arguments, `#ops` is valid, and `# ops` is a warning that `--fix` does not apply.",
    "", "ALLOW_READ = ap1.example.org # was ap2.example.org\n",
    "# was ap2.example.org\nALLOW_READ = ap1.example.org\n",
    ON_STATEMENT(40, WHEN_VALUE_HAS_HASH, check_inline_comment));

/* A block may contain a script or a map file, in which `#` has its own meaning. The same applies to
 * a value that starts like `#ff0000`. */
static bool can_hash_be_data(const Lint *lint, const Statement *statement)
{
    Str value = statement->value;
    bool starts_with_hash = statement->kind == STATEMENT_ASSIGN && value.len > 1 &&
                            value.ptr[0] == '#' && is_word_char(value.ptr[1]);
    if (!(statement->flags & STATEMENT_IS_BLOCK) && !starts_with_hash)
        return false;
    const Symbol *symbol = config_find_symbol(lint->config, statement->name);
    KnobType type = symbol ? knob_get_type(symbol->knob) : KNOB_ANY;
    return type == KNOB_ANY || type == KNOB_STRING || type == KNOB_CLASSAD ||
           type == KNOB_TRANSFORM;
}

static void move_comment_up(Lint *lint, Finding *finding, const Statement *statement, Str comment,
                            bool is_safe)
{
    const Source *source = statement->span.source;
    Str above = str_slice(source->text, 0, statement->span.start);
    Str indent = str_skip(above, str_find_last_char(above, '\n') + 1);
    size_t start = source_get_slice_span(source, comment).start;
    size_t end = find_line_end(source->text, start);
    Buf moved = {.arena = lint->arena};
    buf_add(&moved, comment);
    buf_add_c(&moved, source->text.ptr[end - 1] == '\r' ? "\r\n" : "\n");
    buf_add(&moved, str_trim(indent).len ? STR("") : indent);
    uint32_t statement_start = statement->span.start;
    finding_add_edit(finding, (Span){source, statement_start, statement_start}, buf_get_str(&moved),
                     is_safe);
    Span removed_span = source_get_slice_span(source, comment);
    while (source->text.ptr[removed_span.start - 1] == ' ' ||
           source->text.ptr[removed_span.start - 1] == '\t')
        removed_span.start--;
    finding_add_edit(finding, removed_span, STR(""), is_safe);
}

/* Returns whether `text`, which starts with `#`, has the form of `#2` or `#ops`. */
static bool is_attached_hash(Str text)
{
    return text.len > 1 && !is_space(text.ptr[1]) && text.ptr[1] != '#';
}

static void report_comment(Lint *lint, const ConfigFile *file, const Statement *statement,
                           Str before, Str comment, unsigned usage)
{
    if (str_has_suffix(comment, STR("\\")))
        comment = str_trim_right(str_slice(comment, 0, comment.len - 1));
    bool follows_backslash = str_has_suffix(str_trim_right(before), STR("\\"));
    bool may_be_name = usage == USAGE_PATH && is_attached_hash(comment);
    lint->max_severity = follows_backslash ? SEVERITY_ERROR
                         : may_be_name     ? SEVERITY_WARNING
                                           : get_max_severity(usage);
    Finding *finding = lint_report_root_cause(
        lint, RULE_INLINE_COMMENT, source_get_slice_span(statement->span.source, comment),
        "`%s` is not a comment: HTCondor reads it as part of the %s",
        lint_quote_text(lint, comment),
        statement->kind == STATEMENT_ASSIGN ? "value" : "statement");
    lint->max_severity = SEVERITY_ERROR;
    if (name_is_in_class(strip_name_prefix(statement->name), CLASS_ACCESS_LIST))
        finding_add_note(finding, NO_SPAN,
                         "each of its words counts as a host or user in this list");
    if (follows_backslash) {
        finding_add_note(finding, NO_SPAN, "the `\\` before it does not continue the line");
        attach_cause_to_next_line(lint, file, statement, finding);
    }
    finding_add_help(finding, "move it to a line of its own");
    move_comment_up(lint, finding, statement, comment, usage == USAGE_PARSED);
}

void check_inline_comment(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    if (is_message(statement) || is_trailing_text_ignored(statement) ||
        lint_get_root_cause(lint, statement) || statement->kind == STATEMENT_NO_OPERATOR ||
        can_hash_be_data(lint, statement))
        return;
    bool in_single_quotes = false;
    for (StatementScanner scanner = {.text = span_get_text(statement->span)};
         advance_scanner(&scanner);) {
        Str rest = str_skip(scanner.text, scanner.at);
        if (scanner.in_string || !scanner.at)
            continue;
        if (rest.ptr[0] == '\'')
            in_single_quotes = !in_single_quotes && !is_word_char(rest.ptr[-1]) && rest.len > 1 &&
                               str_has_char(str_skip(rest, 1), '\'');
        if (rest.ptr[0] != '#' || in_single_quotes || !is_space(rest.ptr[-1]))
            continue;
        unsigned usage = lint_get_value_usage(lint, statement);
        if (!(usage & (USAGE_PARSED | USAGE_PATH)) && is_attached_hash(rest))
            continue;
        report_comment(lint, file, statement, str_slice(scanner.text, 0, scanner.at),
                       str_trim_right(str_slice(rest, 0, find_line_end(rest, 0))), usage);
        return;
    }
}

DEFINE_RULE(TEMPLATE_RESIDUE, LINES, 30, "template-residue", AS_ERROR, NO_FIX,
            "a marker of Jinja, ERB or another template language was not rendered",
            "The file was copied where it should have been rendered, or a variable was written "
            "outside its markers. The daemons get the marker as the value. Lint the rendered file.",
            "", "UID_DOMAIN = {{ pool_domain }}\n", "UID_DOMAIN = example.org\n",
            ON_STATEMENT(30, WHEN_FILE_HAS_TEMPLATE_MARKER, check_template_residue));

#define PLACEHOLDER_VALUE "YOU_MUST_CHANGE_THIS_INVALID_CONDOR_CONFIGURATION_VALUE"

/* Returns the @name at offset `at` in `?sock=@name` or `CONDOR_HOST = @name`, or empty text. */
static Str match_ruby_variable(Str text, size_t at)
{
    Str before = str_trim_right(str_slice(text, at > UINT8_MAX ? at - UINT8_MAX : 0, at));
    if (!str_has_suffix(before, STR("=")))
        return STR("");
    before = str_trim_right(str_slice(before, 0, before.len - 1));
    bool is_host = str_has_suffix_nocase(before, STR("_HOST"));
    while (before.len && is_word_char(before.ptr[before.len - 1]))
        before.len--;
    size_t end = str_skip_class(text, at + 1, CHAR_WORD);
    bool is_in_address = is_host || (has_any_suffix(before, "? &") && text.ptr[at - 1] == '=');
    return is_in_address && end > at + 1 ? str_slice(text, at, end) : STR("");
}

static Str match_template_marker(Str text, size_t at)
{
    Str rest = str_skip(text, at);
    switch (rest.ptr[0]) {
    case '{':
        return template_marker_parse(rest);
    case '%':
        return at && rest.ptr[-1] == '<' ? template_marker_parse(str_skip(text, at - 1)) : STR("");
    case '@':
        return rest.len > 1 && rest.ptr[1] != '=' && at && rest.ptr[-1] != '\n'
                   ? match_ruby_variable(text, at)
                   : STR("");
    case 'Y':
        return str_has_prefix(rest, STR(PLACEHOLDER_VALUE))
                   ? str_slice(rest, 0, strlen(PLACEHOLDER_VALUE))
                   : STR("");
    default:
        return STR("");
    }
}

bool can_contain_template_marker(Str text)
{
    for (const char *first_char = "{%@Y"; *first_char; first_char++)
        for (size_t at = 0, step;
             (step = str_find_char(str_skip(text, at), *first_char)) != STR_NONE; at += step + 1)
            if (match_template_marker(text, at + step).len)
                return true;
    return false;
}

void check_template_residue(Lint *lint, const ConfigFile *, const Statement *statement)
{
    if (is_message(statement) || lint_get_root_cause(lint, statement))
        return;
    for (StatementScanner scanner = {.text = span_get_text(statement->span)};
         advance_scanner(&scanner);) {
        Str marker = match_template_marker(scanner.text, scanner.at);
        if (!marker.len)
            continue;
        if (marker.ptr[0] == '@' && attach_placeholder_cause(lint, statement))
            return;
        Finding *finding = lint_report_root_cause(
            lint, RULE_TEMPLATE_RESIDUE, source_get_slice_span(statement->span.source, marker),
            "`%s` is an unrendered template marker, which HTCondor reads as literal text",
            lint_quote_text(lint, marker));
        finding_add_help(finding, "write the value here, or lint the file after it is rendered");
        return;
    }
}
