/* Lines that HTCondor accepts, but parses differently than they appear. */
#include "lint/rules/checks.h"
#include "syntax/append.h"

static size_t get_name_length(Str text)
{
    return str_skip_class(text, 0, CHAR_NAME);
}

static bool is_known_knob(Str name)
{
    return catalog_find_knob(name, str_hash_nocase(name)) != nullptr;
}

static bool is_plain_assignment(const Statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && !statement_get_dropped_words(statement).len &&
           !(statement->flags & (STATEMENT_HAS_BAD_NAME | STATEMENT_USES_COLON)) &&
           !has_any_prefix(statement->value, "= ?= !=");
}

static bool is_adjacent_statement(const Statement *first, const Statement *second)
{
    Str gap = str_slice(first->span.source->text, first->span.end, second->span.start);
    return str_find_char(gap, '\n') == str_find_last_char(gap, '\n');
}

static bool is_stray_text(const Statement *statement)
{
    return statement->kind == STATEMENT_NO_OPERATOR ||
           (statement->kind == STATEMENT_ASSIGN && !is_plain_assignment(statement));
}

void attach_cause_to_next_line(Lint *lint, const ConfigFile *file, const Statement *statement,
                               Finding *cause)
{
    const Statement *next = statement + 1;
    if (next < file->statements.items + file->statements.count && is_stray_text(next))
        lint_attach_root_cause(lint, next, cause);
}

DEFINE_RULE(SWALLOWED_LINE, LINES, 40, "swallowed-line", AS_ERROR, NO_FIX,
            "a trailing `\\` joins the next statement to a value",
            "The last item of a continued list was removed, and the `\\` before it stayed. The "
            "next line is then part of the value, and the knob that it should set is not set.",
            "", "ALLOW_READ = ap1.example.org, \\\nUID_DOMAIN = example.org\n",
            "ALLOW_READ = ap1.example.org\nUID_DOMAIN = example.org\n");

typedef struct {
    int record_depth;
    bool in_string;
} Nesting;

static void update_nesting(Nesting *nesting, Str text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (is_quote_at(text, i))
            nesting->in_string = !nesting->in_string;
        else if (!nesting->in_string)
            nesting->record_depth += (text.ptr[i] == '[') - (text.ptr[i] == ']');
    }
}

/* Returns the name in the continuation `line` if it looks like a statement, or empty text. */
static Str parse_statement_name(Str line)
{
    Str name = str_slice(line, 0, get_name_length(line));
    Str rest = str_trim_left(str_skip(line, name.len));
    if (!name.len || !rest.len || is_digit(name.ptr[0]) || str_has_char(name, '/'))
        return STR("");
    if (rest.ptr[0] == '=')
        return has_any_prefix(rest, "== =?= =!=") ? STR("") : name;
    bool is_directive =
        is_word_in_list(name, "use include") &&
        str_has_prefix(str_trim_left(str_skip(rest, get_name_length(rest))), STR(":"));
    bool is_append = is_space(line.ptr[name.len]) && append_parse_operator(rest).text.len;
    return is_directive || is_append || str_has_prefix(rest, STR("@=")) ? name : STR("");
}

/* Slot types, environments, arguments and ads all have `name=value` items of their own. */
static bool is_value_item(Lint *lint, const Statement *statement, Str before, Str line, Str name)
{
    Str owner = strip_name_prefix(statement->name);
    const Knob *knob = catalog_find_knob(owner, str_hash_nocase(owner));
    bool is_spaced = is_space(line.ptr[name.len]);
    if (str_has_suffix(str_trim_right(line), STR(";")) || knob_get_type(knob) == KNOB_TRANSFORM)
        return true;
    if (name_is_in_class(name, CLASS_SLOT_RESOURCE))
        return !is_spaced || !knob || knob_get_notes(knob) & NOTE_SLOT_TYPE;
    bool has_items = !knob || knob_get_type(knob) == KNOB_STRING || knob_get_type(knob) == KNOB_ANY;
    if (is_known_knob(name))
        return !is_spaced && has_items && name_is_in_class(owner, CLASS_PROCESS_SETTINGS);
    if (has_any_suffix(str_trim_right(before), "&& || (") ||
        (knob_get_notes(knob) & NOTE_SLOT_TYPE &&
         !(lint_get_name_uses(lint, name) & NAME_USE_REFERENCE)))
        return true;
    /* Even a list may have them, in the parts of a certificate's name. */
    return !is_spaced && (has_items || !str_has_char(name, '_')) &&
           !(lint_get_name_uses(lint, name) & NAME_USE_REFERENCE);
}

static void check_swallowed_line(Lint *lint, const Statement *statement)
{
    const LineMap *line_map = &statement->multiline->line_map;
    Nesting nesting = {};
    size_t scanned = 0;
    for (size_t i = 1; i < line_map->count; i++) {
        if (line_map->items[i].offset < 0)
            continue;
        size_t at = (size_t)line_map->items[i].offset;
        size_t end = i + 1 < line_map->count ? (size_t)line_map->items[i + 1].offset : STR_NONE;
        Str line = str_slice(statement->value, at, end);
        Str name = parse_statement_name(line);
        if (!name.len)
            continue;
        update_nesting(&nesting, str_slice(statement->value, scanned, at));
        scanned = at;
        if (nesting.in_string || nesting.record_depth > 0 ||
            is_value_item(lint, statement, str_slice(statement->value, 0, at), line, name))
            continue;
        Span span = statement_get_value_span(statement, at, at + name.len);
        Finding *finding =
            lint_report_root_cause(lint, RULE_SWALLOWED_LINE, span,
                                   "a trailing `\\` makes the line `%s` part of the value of %.*s",
                                   lint_quote_text(lint, line), STR_ARG(statement->name));
        finding_add_note(finding, NO_SPAN, "that line sets nothing");
        finding_add_help(finding, "remove the `\\` at the end of the line before it");
        return;
    }
}

DEFINE_RULE(COMMENT_IN_CONTINUATION, LINES, 50, "comment-in-continuation", AS_ERROR, NO_FIX,
            "a comment inside a continued value ends it, and leaves its last character behind",
            "After a line that ends in `\\`, HTCondor keeps the last character of a comment line. "
            "If that is a `\\`, the value continues. Anything else is appended to the value, which "
            "ends there.",
            "", "FLOCK_TO = cm1.example.org \\\n#  cm2.example.org\n",
            "FLOCK_TO = cm1.example.org \\\n#  cm2.example.org \\\n  cm3.example.org\n",
            ON_STATEMENT(10, WHEN_MULTILINE, check_continuation));

static void report_unclosed_block(Lint *lint, const Statement *statement)
{
    Str first_line = span_get_text(statement->span);
    first_line = str_slice(first_line, 0, str_find_char(first_line, '\n'));
    Str tag = str_trim(str_skip(first_line, str_find_char(first_line, '=') + 1));
    Finding *finding = lint_report_root_cause(lint, RULE_SYNTAX, statement_get_name_span(statement),
                                              "this block is never closed");
    finding_add_help(finding, "end it with a line that is `@%s`", lint_quote_text(lint, tag));
    lint->is_incomplete |= finding->rule != nullptr; /* it took the rest of its file */
}

void check_continuation(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    Span comment = statement->multiline->merged_comment;
    if (statement->flags & STATEMENT_IS_UNCLOSED) {
        report_unclosed_block(lint, statement);
    } else if (comment.source && !lint_get_root_cause(lint, statement)) {
        Finding *finding = lint_report_root_cause(
            lint, RULE_COMMENT_IN_CONTINUATION, comment,
            "a comment ends the continued value of %.*s, and its last character, `%c`, is appended",
            STR_ARG(statement->name), comment.source->text.ptr[comment.end - 1]);
        finding_add_help(finding, "end the comment with `\\`, or remove the `\\` before it");
        attach_cause_to_next_line(lint, file, statement, finding);
    } else if (statement->kind == STATEMENT_ASSIGN && !(statement->flags & STATEMENT_IS_BLOCK)) {
        check_swallowed_line(lint, statement);
    }
}

DEFINE_RULE(BAD_ASSIGNMENT, LINES, 60, "bad-assignment", AS_ERROR, WITH_FIX,
            "a line is read as a plain assignment, which it is not meant to be",
            "HTCondor drops any text between a name and the first `=` or `:`. So `X += v` "
            "replaces X before 25.11, `export X=v` sets a macro called `export`, and `use ROLE = "
            "x` sets one "
            "called `use`. `X == v` and `X := v` store `= v`; that is often the second line of an "
            "expression whose first line is missing its `\\`.",
            "", "DAEMON_LIST+=STARTD\n", "DAEMON_LIST = $(DAEMON_LIST) STARTD\n",
            ON_STATEMENT(50, WHEN_ASSIGNMENT, check_operator));

/* Returns the previous assignment if `statement` looks like the rest of its value, or NULL. */
static const Statement *find_truncated_assignment(const ConfigFile *file,
                                                  const Statement *statement)
{
    const Statement *previous = statement > file->statements.items ? statement - 1 : nullptr;
    if (!previous || previous->kind != STATEMENT_ASSIGN || previous->flags & STATEMENT_IS_BLOCK ||
        !is_adjacent_statement(previous, statement))
        return nullptr;
    bool is_indented = file->source.text.ptr[statement->span.start - 1] != '\n';
    return is_indented || has_any_suffix(previous->value, "&& || , ( ? : +") ||
                   has_any_prefix(statement->name, "&& || ( )")
               ? previous
               : nullptr;
}

static void suggest_backslash(Lint *lint, Finding *finding, const ConfigFile *file,
                              const Statement *statement)
{
    const Statement *previous = find_truncated_assignment(file, statement);
    if (!previous)
        return;
    finding_add_help(finding, "if this line belongs to %.*s, end the line above with `\\`",
                     STR_ARG(previous->name));
    finding_add_edit(finding, (Span){previous->span.source, previous->span.end, previous->span.end},
                     STR(" \\"), false);
    if (has_any_suffix(previous->value, "&& || , ( ? : +") ||
        find_unmatched_bracket(lint->arena, previous->value).len)
        lint_attach_root_cause(lint, previous, finding);
}

/* Returns the span from the end of the name through the `=` or `:`. */
static Span get_operator_span(const Statement *statement)
{
    Span span = statement_get_name_span(statement);
    span.start = span.end;
    span.end += statement->qualifier_length + 1;
    span.end = span.end < statement->span.end ? span.end : statement->span.end;
    while (span.start + 1 < span.end && is_space(span.source->text.ptr[span.start]))
        span.start++;
    return span;
}

/* Returns the append operator that follows the name with no space, which makes it part of an
 * invalid name in every release. */
static AppendOperator find_unspaced_append(const Statement *statement)
{
    Str name = statement->name;
    size_t length = str_skip_class(name, 0, CHAR_NAME);
    if (statement->kind != STATEMENT_ASSIGN || statement->qualifier_length || !length)
        return (AppendOperator){};
    return append_parse_operator((Str){name.ptr + length, name.len - length + 1});
}

/* Reports an append that the release ignores, or one with no space before `operator`. */
static void report_failed_append(Lint *lint, const Statement *statement, AppendOperator operator)
{
    Str name = str_slice(statement->name, 0, str_skip_class(statement->name, 0, CHAR_NAME));
    bool is_unspaced = name.len < statement->name.len;
    Span span = get_operator_span(statement);
    span.start -= (uint32_t)(statement->name.len - name.len);
    bool is_on_one_line = str_equal(span_get_text(span), operator.text);
    if (release_has_feature(lint->release, FEATURE_APPEND_OPERATOR)) {
        Finding *finding = lint_report_root_cause(
            lint, RULE_BAD_ASSIGNMENT, span,
            "`%.*s` needs a space before it: HTCondor stops reading at this line",
            STR_ARG(operator.text));
        finding_add_edit(finding, span, STR_JOIN(lint->arena, STR(" "), operator.text),
                         is_on_one_line);
        return;
    }
    Version first = feature_get_boundary(FEATURE_APPEND_OPERATOR);
    Finding *finding = lint_report_root_cause(
        lint, RULE_BAD_ASSIGNMENT, span, "HTCondor has no `%.*s` before %d.%d: this line %s",
        STR_ARG(operator.text), first.major, first.minor,
        is_unspaced ? "is a fatal syntax error" : "replaces the value, and appends nothing");
    finding_add_help(finding, "write `%.*s = $(%.*s)%.*s%s`", STR_ARG(name), STR_ARG(name),
                     STR_ARG(operator.separator), lint_quote_text(lint, statement->value));
    bool is_spaced = span.end == statement->span.end || is_space(span.source->text.ptr[span.end]);
    KnobType type = knob_get_type(catalog_find_knob(name, str_hash_nocase(name)));
    /* After an empty value, any separator but a space would be left over. */
    finding_add_edit(
        finding, span,
        str_printf(lint->arena, "%s= $(%.*s)%.*s", is_unspaced ? " " : "", STR_ARG(name),
                   STR_ARG(is_spaced ? str_trim_right(operator.separator) : operator.separator)),
        type == KNOB_LIST && is_on_one_line && str_equal(operator.separator, STR(" ")));
}

static void report_dropped_words(Lint *lint, const ConfigFile *file, const Statement *statement,
                                 Str words)
{
    Span span = statement_get_name_span(statement);
    span.end = get_operator_span(statement).end;
    Finding *finding = lint_report_root_cause(
        lint, RULE_BAD_ASSIGNMENT, span, "this line sets a macro called `%.*s`, and drops `%s`",
        STR_ARG(statement->name), lint_quote_text(lint, words));
    if (is_word_in_list(statement->name, "export set setenv") && is_knob_name(words)) {
        finding_add_help(finding, "remove `%.*s`", STR_ARG(statement->name));
        span.end = get_operator_span(statement).start;
        /* The name may be an environment variable, or have a valid value from another line. */
        finding_add_edit(
            finding, span, STR(""),
            is_known_knob(words) && !lint->is_incomplete &&
                !(lint_get_name_uses(lint, strip_name_prefix(words)) & NAME_USE_ASSIGNED));
    } else if (is_word_in_list(statement->name, "use include")) {
        finding_add_help(finding, "`%.*s` takes `:`, not `=`", STR_ARG(statement->name));
        finding_add_edit(finding, (Span){span.source, span.end - 1, span.end}, STR(":"), false);
    } else {
        suggest_backslash(lint, finding, file, statement);
    }
}

static void report_double_operator(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    Span span = get_operator_span(statement);
    span.end += statement->value.ptr[0] == '=' ? 1 : 2;
    span.end = span.end < statement->span.end ? span.end : statement->span.end;
    Finding *finding = lint_report_root_cause(
        lint, RULE_BAD_ASSIGNMENT, span, "this line sets %.*s to the text `%s`",
        STR_ARG(statement->name), lint_quote_text(lint, statement->value));
    suggest_backslash(lint, finding, file, statement);
    if (!finding->edits.count) {
        finding_add_help(finding, "an assignment has a single `=`");
        finding_add_edit(finding, span, STR("="), false);
    }
}

static void report_colon(Lint *lint, const Statement *statement)
{
    Span span = get_operator_span(statement);
    Finding *finding =
        lint_report_finding(lint, RULE_DEPRECATED_KNOB, span,
                            "`:` is an obsolete way to assign; HTCondor warns about it");
    finding_add_help(finding, "write `=`");
    if (str_equal(span_get_text(span), STR(":")))
        finding_add_edit(finding, span, STR("="), !str_has_prefix(statement->value, STR("=")));
}

/* The loader also reports such a line, but without its likely cause. */
static void check_missing_backslash(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    const Statement *previous = find_truncated_assignment(file, statement);
    if (!previous || str_has_char(statement->name, '$') || !statement->name.len)
        return;
    Finding *finding = lint_report_root_cause(
        lint, RULE_SYNTAX, statement->span,
        "`%s` is not a valid statement, but looks like the rest of %.*s",
        lint_quote_text(lint, span_get_text(statement->span)), STR_ARG(previous->name));
    suggest_backslash(lint, finding, file, statement);
}

/* Reports `name = value;` in an ad, or `name = value)`, below a line with an unclosed delimiter. */
static void check_detached_item(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    const Statement *previous = find_truncated_assignment(file, statement);
    if (!previous)
        return;
    Str open = find_unmatched_bracket(lint->arena, previous->value);
    if (!has_any_prefix(open, "( [ {") || lint_get_root_cause(lint, previous) ||
        lint_get_root_cause(lint, statement) ||
        !(str_has_suffix(statement->value, STR(";")) ||
          has_any_prefix(find_unmatched_bracket(lint->arena, statement->value), ") ] }")))
        return;
    Finding *finding =
        lint_report_root_cause(lint, RULE_BAD_ASSIGNMENT, statement_get_name_span(statement),
                               "this line sets a macro called `%s`, and leaves a `%s` of %.*s open",
                               lint_quote_text(lint, statement->name), lint_quote_text(lint, open),
                               STR_ARG(previous->name));
    suggest_backslash(lint, finding, file, statement);
}

static bool has_double_operator(const Statement *statement)
{
    Str value = statement->value;
    return value.len > 1 &&
           (value.ptr[0] == '=' ||
            (value.ptr[1] == '=' && (value.ptr[0] == '?' || value.ptr[0] == '!'))) &&
           !(statement->flags & STATEMENT_IS_BLOCK) && !is_space(value.ptr[-1]);
}

void check_operator(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    bool is_malformed =
        statement->kind == STATEMENT_NO_OPERATOR || statement->flags & STATEMENT_HAS_BAD_NAME;
    bool is_spaced_only =
        statement->qualifier_length == 1 && statement->name.ptr[statement->name.len] == ' ';
    Str words = is_spaced_only ? STR("") : statement_get_dropped_words(statement);
    bool is_include = statement->name.len == strlen("include") &&
                      lowercase_char(statement->name.ptr[0]) == 'i' &&
                      str_equal_nocase(statement->name, STR("include")) &&
                      !str_equal(statement->name, STR("INCLUDE")) &&
                      !(lint_get_name_uses(lint, statement->name) & NAME_USE_REFERENCE);
    bool is_ignored_append =
        statement->flags & STATEMENT_HAS_PLUS && !statement_starts_append(statement, lint->release);
    if (!is_malformed && !words.len && !is_include && !is_ignored_append &&
        !(statement->flags & STATEMENT_USES_COLON) && !has_double_operator(statement)) {
        if (statement->span.start && file->source.text.ptr[statement->span.start - 1] != '\n')
            check_detached_item(lint, file, statement);
        return;
    }
    /* The loader reports a `+` that does not start a valid operator. */
    if (lint_get_root_cause(lint, statement) ||
        (statement_starts_append(statement, lint->release) &&
         !statement_find_append_operator(statement).text.len))
        return;
    AppendOperator unspaced = find_unspaced_append(statement);
    if (unspaced.text.len)
        report_failed_append(lint, statement, unspaced);
    else if (is_malformed)
        check_missing_backslash(lint, file, statement);
    else if (is_ignored_append && !words.len)
        report_failed_append(lint, statement, statement_find_append_operator(statement));
    else if (words.len || is_include)
        report_dropped_words(lint, file, statement, words.len ? words : statement->value);
    else if (has_double_operator(statement))
        report_double_operator(lint, file, statement);
    else if (!lint->for_compile)
        report_colon(lint, statement);
}

DEFINE_RULE(IGNORED_TEXT, LINES, 70, "ignored-text", AS_ERROR, WITH_FIX,
            "the condition of an `else if` is ignored, or a `use` ends in a comma",
            "HTCondor ignores the text after `else`, so `else if c` is taken whatever c is. A "
            "comma at the end of a `use` runs the last template a second time.",
            "",
            "if defined BIG\n  RESERVED_MEMORY = 4096\nelse if defined SMALL\n"
            "  RESERVED_MEMORY = 512\nendif\n",
            "if defined BIG\n  RESERVED_MEMORY = 4096\nelif defined SMALL\n"
            "  RESERVED_MEMORY = 512\nendif\n",
            ON_STATEMENT(60, WHEN_DIRECTIVE, check_ignored_text));

static constexpr int MAX_CONDITIONAL_DEPTH = 64; /* nesting of conditionals that HTCondor reads */

/* Further branches of the same `if` are errors only because this one became its `else`. */
static void attach_cause_to_later_branches(Lint *lint, const ConfigFile *file,
                                           const Statement *statement, Finding *cause)
{
    const Statement *end = file->statements.items + file->statements.count;
    int depth = 0;
    for (const Statement *later = statement + 1;
         later < end && depth >= 0 && depth < MAX_CONDITIONAL_DEPTH; later++) {
        depth += (later->kind == STATEMENT_IF) - (later->kind == STATEMENT_ENDIF);
        if (depth || (later->kind != STATEMENT_ELSE && later->kind != STATEMENT_ELIF))
            continue;
        if (later->kind == STATEMENT_ELSE && has_any_prefix(later->value, "if"))
            return;
        lint_attach_root_cause(lint, later, cause);
    }
}

static void report_else_if(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    Span span = statement_get_name_span(statement);
    span.end = statement_get_value_span(statement, 0, strlen("if")).end;
    Finding *finding = lint_report_root_cause(
        lint, RULE_IGNORED_TEXT, span,
        "`else if` is a bare `else`: HTCondor ignores the condition after it");
    finding_add_help(finding, "write `elif`");
    finding_add_edit(finding, span, STR("elif"), true);
    attach_cause_to_later_branches(lint, file, statement, finding);
}

void check_ignored_text(Lint *lint, const ConfigFile *file, const Statement *statement)
{
    Str value = str_trim(statement->value);
    if (statement->kind == STATEMENT_ELSE) {
        if (str_equal_nocase(str_slice(value, 0, get_name_length(value)), STR("if")))
            report_else_if(lint, file, statement);
    } else if (statement->kind == STATEMENT_USE && value.len > 1 &&
               str_has_suffix(value, STR(","))) {
        Span comma = statement_get_value_span(statement, value.len - 1, value.len);
        bool is_skipped = lint_get_statement_use(lint, statement) == USE_SKIPPED;
        if (is_skipped && lint->for_compile)
            return;
        Finding *finding = lint_report_with_severity(
            lint, is_skipped ? SEVERITY_WARNING : SEVERITY_ERROR, RULE_IGNORED_TEXT, comma,
            "a trailing comma makes HTCondor run the last template twice");
        finding_add_help(finding, "remove it");
        finding_add_edit(finding, comma, STR(""), true);
    }
}
