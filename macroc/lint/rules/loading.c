/* The loader's findings, and rules for conditions and untaken branches. */
#include "lint/rules/checks.h"
#include "load/condition.h"
#include "load/template.h"
#include "syntax/append.h"

DEFINE_RULE(
    SYNTAX, READING, 10, "syntax", AS_ERROR, NO_FIX, "HTCondor cannot read this line",
    "It stops at the first such line, and no daemon or tool starts: a line with no `=`, "
    "a name with other characters than letters, digits and `_ . /`, an `if` or a block "
    "that is never closed, or a comparison after `if`. Branches that are not taken are "
    "checked too, since another host may take them.\n"
    "An invalid statement of a job transform is also reported; there, the transform "
    "fails.",
    "--fact DETECTED_MEMORY=128000",
    "if $(DETECTED_MEMORY) > 64000\n  RESERVED_MEMORY = 4096\nendif\n",
    "IS_BIG = $(DETECTED_MEMORY) > 64000\nif $INT(IS_BIG)\n  RESERVED_MEMORY = 4096\nendif\n");

DEFINE_RULE(
    CYCLE, READING, 20, "cycle", AS_ERROR, NO_FIX, "macros refer to each other",
    "HTCondor does not notice. A daemon that expands one of them loops forever, or "
    "crashes. The cycle may lead through a built-in default. `X = $(X) more` is not a cycle.",
    "", "LOCAL_DIR = $(EXECUTE)/..\n", "LOCAL_DIR = /var/lib/condor\n");

DEFINE_RULE(BAD_FUNCTION, READING, 30, "bad-function", AS_ERROR, NO_FIX,
            "a call of `$INT` or another macro function fails",
            "A daemon that expands the knob exits, crashes or gets garbage. The argument of these "
            "functions is the name of a macro, and ends at the first `)`.",
            "", "HALF = 7 / 2.0\nJOB_START_COUNT = $INT($(HALF))\n",
            "HALF = 7 / 2.0\nJOB_START_COUNT = $INT(HALF)\n");

DEFINE_RULE(UNKNOWN_TEMPLATE, READING, 40, "unknown-template", AS_ERROR, NO_FIX,
            "`use` names a template that is missing from the target release",
            "HTCondor stops reading there, and no daemon or tool starts. Templates differ "
            "between releases; guard one with `if version` or `if defined use`.",
            "", "use ROLE : Worker\n", "use ROLE : Execute\n");

DEFINE_RULE(ERROR_STATEMENT, READING, 50, "error-statement", AS_ERROR, NO_FIX,
            "an `error :` statement is reached",
            "The configuration, or a template that it uses, fails to load on this host, and no "
            "daemon or tool starts.",
            "", "if ! defined UID_SOURCE\n  error : set UID_SOURCE first\nendif\n",
            "UID_SOURCE = ldap\nif ! defined UID_SOURCE\n  error : set UID_SOURCE first\nendif\n");

DEFINE_RULE(
    WARNING_STATEMENT, READING, 60, "warning-statement", AS_WARNING, NO_FIX,
    "a `warning :` statement is reached", "Every daemon and tool prints the text when it starts.",
    "", "if ! defined UID_SOURCE\n  warning : UID_SOURCE is not set\nendif\n",
    "UID_SOURCE = ldap\nif ! defined UID_SOURCE\n  warning : UID_SOURCE is not set\nendif\n");

DEFINE_RULE(
    LATE_CONDITION, READING, 70, "late-condition", AS_WARNING, NO_FIX,
    "an `if` tests a macro that is set only afterwards",
    "A value may refer to a later line, but a condition is evaluated when it is read. The "
    "branch is chosen as if the macro were not set.",
    "",
    "if defined WANT_DEFRAG\n  DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nendif\nWANT_DEFRAG = true\n",
    "WANT_DEFRAG = true\nif defined WANT_DEFRAG\n  DAEMON_LIST = $(DAEMON_LIST) DEFRAG\nendif\n",
    ON_CONFIG(20, check_branches));

/* Bounds each search through a file, so that the total cost stays linear. */
static constexpr int MAX_STEPS = 500;

void check_load_findings(Lint *lint)
{
    Findings load_findings = {.arena = lint->arena};
    config_report_findings(lint->config, &load_findings);
    VEC_EACH (finding, &load_findings.list) {
        Finding *imported = lint_import_finding(lint, *finding);
        bool is_fatal = (*finding)->severity == SEVERITY_ERROR &&
                        is_word_in_list(str_from_c((*finding)->rule),
                                        "syntax include-missing unknown-template byte-order-mark");
        if (is_fatal)
            finding_add_note(imported, NO_SPAN,
                             "HTCondor stops reading here, so no daemon or tool starts");
        /* A template that rejects its arguments still expands them, which causes cascading
         * errors. */
        const Statement *statement = lint_find_statement(lint, (*finding)->span);
        if (statement && statement->kind == STATEMENT_USE &&
            strcmp((*finding)->rule, "error-statement") == 0 &&
            !lint_get_root_cause(lint, statement))
            lint_attach_root_cause(lint, statement,
                                   findings_add_copy(&lint->cached_findings, imported));
    }
}

static Str parse_defined_operand(Str condition)
{
    if (condition.len && condition.ptr[0] == '!')
        condition = str_trim_left(str_skip(condition, 1));
    if (!str_has_prefix_nocase(condition, STR("defined")))
        return STR("");
    return str_trim(str_skip(condition, strlen("defined")));
}

/* Returns the end offset of the `endif` that closes `statement`, or UINT32_MAX if none is found. */
static uint32_t find_conditional_end(const Lint *lint, const Statement *statement)
{
    const ConfigFile *file = lint_find_origin(lint, statement->span)->file;
    const Statement *end = file->statements.items + file->statements.count;
    const Statement *later = lint_find_statement(lint, statement->span);
    for (int depth = 1, steps = 0; later && ++later < end && steps < MAX_STEPS; steps++) {
        depth += (later->kind == STATEMENT_IF) - (later->kind == STATEMENT_ENDIF);
        if (!depth)
            return later->span.end;
    }
    return UINT32_MAX;
}

/* Returns true if `assignment` sets a default for its name, under `test` or another test of it. */
static bool is_default_assignment(const Lint *lint, const Assignment *assignment,
                                  const Statement *test)
{
    uint32_t end = find_conditional_end(lint, test);
    for (const Origin *origin = assignment->origin; origin; origin = origin->parent) {
        if (origin->kind != ORIGIN_BRANCH)
            continue;
        Span span = origin->statement->span;
        if ((span.source == test->span.source && span.start >= test->span.start &&
             span.start < end) ||
            str_find_nocase(origin->statement->value, assignment->symbol->name) != STR_NONE)
            return true;
    }
    return assignment_has_self_reference(assignment);
}

/* Returns the first assignment of `name` if it follows `branch` and is not a default, or NULL. */
static const Assignment *find_late_assignment(Lint *lint, const AssignmentTable *table,
                                              const Origin *branch, Str name)
{
    const Symbol *symbol = config_find_symbol(lint->config, name);
    const Assignment *first = symbol ? assignment_table_get_latest(table, symbol) : nullptr;
    if (!first || (symbol->builtin && symbol->builtin->text.len) ||
        assignment_find_before(first, branch->assignment_index))
        return nullptr;
    while (first->previous)
        first = first->skip ? first->skip : first->previous;
    return first->statement && !is_default_assignment(lint, first, branch->statement) ? first
                                                                                      : nullptr;
}

static void check_condition(Lint *lint, const AssignmentTable *table, const Origin *branch)
{
    const Statement *test = branch->statement;
    if (test->kind == STATEMENT_ELSE || is_in_template(test) || branch->state > BRANCH_FALSE)
        return;
    Str name = parse_defined_operand(test->value);
    const Assignment *late =
        is_knob_name(name) ? find_late_assignment(lint, table, branch, name) : nullptr;
    Reference reference;
    for (Str rest = test->value; !late && reference_find_next_nested(&rest, &reference);)
        late = find_late_assignment(lint, table, branch, name = reference.name);
    if (!late)
        return;
    View *view = config_get_view(lint->config, table->identity);
    ConditionResult result = condition_evaluate(view, lint->arena, test->value, test->span).result;
    if (result > CONDITION_TRUE || (result == CONDITION_TRUE) == (branch->state == BRANCH_TAKEN))
        return;
    Finding *finding = lint_report_finding(
        lint, RULE_LATE_CONDITION, statement_get_value_span(test, 0, STR_NONE),
        "this condition is %s, because %s is set only later",
        branch->state == BRANCH_TAKEN ? "true" : "false", lint_quote_text(lint, name));
    finding_add_note(finding, assignment_get_span(late), "it is set here");
    finding_add_help(finding, "move that line before the condition");
}

/* Returns true if `branch` is under a test of the release, and so may be valid for another one. */
static bool is_for_other_release(const Lint *lint, const Origin *branch)
{
    for (int steps = 0; branch->kind == ORIGIN_BRANCH; branch = branch->parent) {
        const Statement *test = lint_find_statement(lint, branch->statement->span);
        const Statement *first =
            lint_find_origin(lint, branch->statement->span)->file->statements.items;
        for (int depth = 0; test; test--) {
            if (steps++ == MAX_STEPS)
                return true;
            bool is_own = !depth && (test->kind == STATEMENT_IF || test->kind == STATEMENT_ELIF);
            if (is_own && (str_find_nocase(test->value, STR("version")) != STR_NONE ||
                           str_has_prefix_nocase(parse_defined_operand(test->value), STR("use "))))
                return true;
            depth += (test->kind == STATEMENT_ENDIF) - (test->kind == STATEMENT_IF);
            if (depth < 0 || test == first)
                break;
        }
    }
    return false;
}

/* A value with no reference is the same on any host that gets to it. */
static void check_literal_value(Lint *lint, const Statement *statement, const Origin *branch)
{
    Symbol symbol = {.name = statement->name};
    symbol.knob = catalog_find_knob(symbol.name, str_hash_nocase(symbol.name));
    if (!symbol.knob || str_has_char(statement->value, '$') ||
        statement_starts_append(statement, lint->release) || lint_get_root_cause(lint, statement) ||
        knob_get_presence(symbol.knob, lint->release->version) != KNOB_IS_READ ||
        knob_get_notes(symbol.knob) & NOTE_UNREAD ||
        (knob_is_family(symbol.knob) && lint_get_name_uses(lint, symbol.name) & NAME_USE_REFERENCE))
        return;
    Assignment assignment = {.statement = statement, .symbol = &symbol, .origin = branch};
    Value value = {.text = statement->value,
                   .raw = statement->value,
                   .symbol = &symbol,
                   .assignment = &assignment,
                   .flags = VALUE_EXISTS};
    LintValue lint_value = {
        &symbol, strip_name_prefix(symbol.name), lint->config->default_view, &value, value.text,
        true};
    if (!str_trim(value.text).len)
        return;
    lint->max_severity = branch->is_uncertain ? SEVERITY_ERROR : SEVERITY_WARNING;
    if (knob_get_type(symbol.knob) == KNOB_EXPR)
        check_expression_syntax(lint, &lint_value);
    else if (knob_get_type(symbol.knob) == KNOB_TRANSFORM)
        check_transform(lint, &lint_value);
    else if (branch->is_uncertain && knob_get_type(symbol.knob) != KNOB_SIZE &&
             knob_get_type(symbol.knob) != KNOB_ATOI)
        check_type(lint, &lint_value);
    lint->max_severity = SEVERITY_ERROR;
}

static void check_skipped_use(Lint *lint, const Statement *statement)
{
    Str category = statement_get_qualifier(statement);
    TemplateCall call = {};
    for (Str rest = statement->value;
         !str_has_char(category, '$') && template_parse_next_call(&rest, &call);) {
        Template template;
        const ConfigFile *own;
        if (config_find_template(lint->config, lint->arena, category, call.name, &template, &own) !=
            TEMPLATE_NONE)
            continue;
        Finding *finding = lint_report_finding(
            lint, RULE_UNKNOWN_TEMPLATE, statement->span, "unknown template `%s : %s`",
            lint_quote_text(lint, category), lint_quote_text(lint, call.name));
        finding_add_note(finding, NO_SPAN,
                         "on a host that takes this branch, no daemon or tool starts");
        return;
    }
}

static void check_skipped_statement(Lint *lint, const Statement *statement, const Origin *branch,
                                    bool is_other_release)
{
    bool has_bad_name = statement->kind == STATEMENT_ASSIGN &&
                        statement->flags & STATEMENT_HAS_BAD_NAME &&
                        !str_has_char(statement->name, '$');
    if (lint_get_root_cause(lint, statement) ||
        lint_find_statement(lint, statement->span) != statement ||
        lint_get_statement_use(lint, statement) != USE_SKIPPED)
        return;
    if (statement->kind == STATEMENT_NO_OPERATOR || has_bad_name) {
        Finding *finding =
            has_bad_name
                ? lint_report_finding(
                      lint, RULE_SYNTAX, statement_get_name_span(statement),
                      "`%s` is not a valid name, which has only letters, digits and `_ . /`",
                      lint_quote_text(lint, statement->name))
                : lint_report_finding(lint, RULE_SYNTAX, statement->span,
                                      "`%s` is not a valid statement: `=` is missing",
                                      lint_quote_text(lint, statement->value));
        finding_add_note(finding, NO_SPAN,
                         "on a host that takes this branch, no daemon or tool starts");
    } else if (is_other_release) {
        return;
    } else if (statement->kind == STATEMENT_USE) {
        check_skipped_use(lint, statement);
    } else if (statement->kind == STATEMENT_ASSIGN &&
               !(statement->flags & STATEMENT_HAS_BAD_NAME)) {
        check_statement_spelling(lint, statement);
        check_literal_value(lint, statement, branch);
    }
}

/* A condition that was never evaluated must still have a valid form. */
static void check_unreached_condition(Lint *lint, const Statement *test)
{
    if (test->kind == STATEMENT_ELSE || is_in_template(test) || lint_get_root_cause(lint, test) ||
        !has_condition_operator(lint, test->value))
        return;
    Span span = statement_get_value_span(test, 0, STR_NONE);
    Finding *finding =
        lint_report_finding(lint, RULE_SYNTAX, span,
                            "`%s` is not a valid condition: `if` does not accept an expression",
                            lint_quote_text(lint, test->value));
    finding_add_note(finding, NO_SPAN, "on a host that gets here, no daemon or tool starts");
    finding_add_help(finding, "put an expression in a macro, and test it with `if $INT(NAME)`");
}

/* Returns true if the loader has a finding at `branch` for some daemon. */
static bool is_ever_reached(const Lint *lint, const Origin *branch)
{
    Span span = branch->statement->span;
    size_t steps = 0;
    VEC_EACH (table, &lint->config->tables)
        VEC_EACH (finding, &(*table)->findings.list)
            if (steps++ > MAX_STEPS ||
                ((*finding)->span.source == span.source && (*finding)->span.start >= span.start &&
                 (*finding)->span.start < span.end))
                return true;
    return false;
}

static void check_untaken_branches(Lint *lint, const AssignmentTable *table)
{
    const Origin *branch = nullptr;
    bool is_other_release = false;
    VEC_EACH (skipped, &table->skipped) {
        if (is_in_template(skipped->statement))
            continue;
        if (skipped == table->skipped.items || skipped->branch != branch)
            is_other_release = is_for_other_release(lint, skipped->branch);
        branch = skipped->branch;
        check_skipped_statement(lint, skipped->statement, skipped->branch, is_other_release);
    }
    VEC_EACH (assignment, &table->assignments)
        if ((*assignment)->origin->is_uncertain && !is_in_template((*assignment)->statement) &&
            !((*assignment)->statement->flags & STATEMENT_HAS_BAD_NAME))
            check_literal_value(lint, (*assignment)->statement, (*assignment)->origin);
}

void check_branches(Lint *lint)
{
    /* The load that assumes no branch of a template has checked the untaken ones. */
    bool checks_untaken = !lint->for_compile && !lint->config->options.assumption;
    VEC_EACH (table, &lint->config->tables) {
        VEC_EACH (origin, &(*table)->origins) {
            if ((*origin)->kind != ORIGIN_BRANCH)
                continue;
            check_condition(lint, *table, *origin);
            bool is_unreached =
                (*origin)->state == BRANCH_SKIPPED || (*origin)->state == BRANCH_UNREACHED;
            if (is_unreached && checks_untaken && !is_ever_reached(lint, *origin))
                check_unreached_condition(lint, (*origin)->statement);
        }
        if (checks_untaken)
            check_untaken_branches(lint, *table);
    }
}
