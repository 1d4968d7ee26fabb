/* Executes the statements of one source: conditionals, assignments and messages. */
#include "load/interpreter.h"

#include "diag/source_map.h"
#include "load/template_branches.h"
#include "syntax/append.h"

constexpr int MAX_NESTED_CONDITIONS = 63;
constexpr int MAX_FINDINGS = 100000;

typedef struct {
    const Statement *opener;
    const Origin *branch;
    bool has_taken_branch; /* no later branch can be taken */
    bool is_undecided;     /* an earlier branch may have been */
    bool has_else;
    bool is_generated; /* by the lowering of a template */
} Conditional;

typedef struct {
    Interpreter *interpreter;
    const Origin *origin;
    VEC(Conditional) conditionals;
    uint32_t first_branch_number; /* of a lowered template */
    bool has_partial_conditional; /* see skip_partial_conditional() */
    const Statement *open_if; /* an `if` that a branch of it left open, for a later one to close */
} FileState;

Finding *interpreter_report_error(Interpreter *interpreter, const char *rule, Span span,
                                  const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Finding *finding = findings_add_v(&interpreter->table->findings,
                                      interpreter->is_lenient ? SEVERITY_WARNING : SEVERITY_ERROR,
                                      rule, span, format, args);
    va_end(args);
    interpreter->has_failed = interpreter->is_lenient;
    return finding;
}

void interpreter_report_query_failure(Interpreter *interpreter, const QueryResult *result,
                                      Span span, const char *purpose)
{
    if (result->failure) {
        Finding *finding = findings_add_copy(&interpreter->table->findings, result->failure);
        finding->span = finding->span.source ? finding->span : span_get_outside_templates(span);
        return;
    }
    if (interpreter->config->options.allow_unknown_values)
        return;
    Finding *finding = findings_add(&interpreter->table->findings, SEVERITY_ERROR, "missing-fact",
                                    span, "%s needs %.*s, which is not known for the target host",
                                    purpose, STR_ARG(result->missing));
    const Symbol *missing = config_find_symbol(interpreter->config, result->missing);
    if (missing && missing->flags & SYMBOL_DEFAULT_VARIES &&
        !release_has_exact_table(&interpreter->config->options.release))
        finding_add_help(finding, "its default varies by release, and macroc has no table for this "
                                  "one; " RELEASE_IMPORT_HELP);
    else if (is_knob_name(result->missing))
        finding_add_help(finding, "give it with `--fact %.*s=VALUE`, or in a facts file",
                         STR_ARG(result->missing));
    else if (str_has_prefix(result->missing, STR("$ENV(")))
        finding_add_help(finding, "give it under `env:` in a facts file, or pass --env");
}

bool interpreter_expand_text(Interpreter *interpreter, LoadQuery query, const char *purpose,
                             Str *text)
{
    *text = query.text;
    interpreter->expanded_private = false;
    if (!query.knob && !str_has_char(query.text, '$'))
        return true;
    QueryResult result = load_query_evaluate(interpreter->config, interpreter->table, query);
    *text = result.text;
    interpreter->expanded_private = result.is_private;
    if (result.status == CONDITION_TRUE)
        return true;
    interpreter_report_query_failure(interpreter, &result, query.span, purpose);
    interpreter->table->is_incomplete = true;
    if (result.status == CONDITION_UNKNOWN && interpreter->config->options.allow_unknown_values &&
        !text_has_hole(result.missing))
        findings_add(&interpreter->table->findings, SEVERITY_NOTE, "not-read", query.span,
                     "%s needs %.*s, which is not known, so it was not followed", purpose,
                     STR_ARG(result.missing));
    return false;
}

static const Origin *get_current_origin(const FileState *file_state)
{
    return file_state->conditionals.count ? VEC_LAST(&file_state->conditionals).branch
                                          : file_state->origin;
}

static bool is_branch_active(const Origin *origin)
{
    return origin->state == BRANCH_TAKEN || origin->state == BRANCH_UNDECIDED;
}

static BranchState evaluate_branch(Interpreter *interpreter, const Statement *statement,
                                   Str *expanded)
{
    Span span = statement_get_full_value_span(statement);
    QueryResult result =
        load_query_evaluate(interpreter->config, interpreter->table,
                            (LoadQuery){QUERY_CONDITION, statement->value, span, nullptr});
    *expanded = str_trim(result.text);
    if (result.status <= CONDITION_TRUE)
        return result.status == CONDITION_TRUE ? BRANCH_TAKEN : BRANCH_FALSE;
    if (result.status != CONDITION_INVALID) {
        interpreter_report_query_failure(interpreter, &result, span, "this condition");
        return BRANCH_UNDECIDED;
    }
    Finding *finding = interpreter_report_error(
        interpreter, "syntax", span, "`%.*s` is not a valid condition: %s",
        STR_ARG(format_excerpt(interpreter->arena, *expanded)), result.error_message);
    if (str_has_char(*expanded, '#'))
        finding_add_help(finding, "a comment needs a line of its own");
    else if (expanded->len)
        finding_add_help(finding, "put an expression in a macro, and test it with `if $INT(NAME)`");
    return BRANCH_UNDECIDED;
}

static void open_branch(FileState *file_state, const Statement *statement, const Origin *parent)
{
    Interpreter *interpreter = file_state->interpreter;
    Conditional *conditional = &VEC_LAST(&file_state->conditionals);
    Origin branch = {.kind = ORIGIN_BRANCH, .parent = parent, .statement = statement};
    if (!is_branch_active(parent))
        branch.state = BRANCH_UNREACHED;
    else if (conditional->has_taken_branch)
        branch.state = BRANCH_SKIPPED;
    else if (conditional->is_generated)
        branch.state = template_decide_branch(interpreter->config, file_state->origin->file,
                                              statement, file_state->first_branch_number);
    else if (statement->kind != STATEMENT_ELSE)
        branch.state = evaluate_branch(interpreter, statement, &branch.label);
    conditional->has_taken_branch |= branch.state == BRANCH_TAKEN;
    if (branch.state == BRANCH_TAKEN && conditional->is_undecided)
        branch.state = BRANCH_UNDECIDED;
    branch.is_assumed = conditional->is_generated && branch.state == BRANCH_TAKEN;
    conditional->is_undecided |= branch.is_uncertain = branch.state == BRANCH_UNDECIDED;
    conditional->branch =
        assignment_table_add_origin(interpreter->config, interpreter->table, branch);
}

static void report_missing_if(Interpreter *interpreter, const Statement *statement)
{
    interpreter_report_error(interpreter, "syntax", statement_get_name_span(statement),
                             "this `%.*s` has no `if` in its file", STR_ARG(statement->name));
}

/* A template's branch may contain only a part of a conditional. Closes those that are open before
 * the generated `statement`, and returns true for a written one that belongs to such a part. */
static bool skip_partial_conditional(FileState *file_state, const Statement *statement,
                                     bool is_generated)
{
    auto conditionals = &file_state->conditionals;
    if (statement->kind == STATEMENT_IF || !statement->span.source->map)
        return false;
    while (is_generated && conditionals->count && !VEC_LAST(conditionals).is_generated) {
        file_state->open_if = conditionals->items[--conditionals->count].opener;
        file_state->has_partial_conditional = true;
    }
    if (is_generated || (conditionals->count && !VEC_LAST(conditionals).is_generated))
        return false;
    bool has_opener = file_state->has_partial_conditional;
    VEC_EACH (conditional, conditionals)
        has_opener |= !conditional->is_generated;
    if (!has_opener)
        report_missing_if(file_state->interpreter, statement);
    if (statement->kind == STATEMENT_ENDIF) {
        file_state->open_if = nullptr;
        file_state->has_partial_conditional = has_opener;
    }
    return true;
}

static void run_conditional(FileState *file_state, const Statement *statement)
{
    Interpreter *interpreter = file_state->interpreter;
    Span span = statement_get_name_span(statement);
    bool is_generated = span.source->map && span_is_directive(span);
    if (skip_partial_conditional(file_state, statement, is_generated))
        return;
    if (statement->kind == STATEMENT_IF) {
        const Origin *parent = get_current_origin(file_state);
        if (file_state->conditionals.count == MAX_NESTED_CONDITIONS)
            interpreter_report_error(interpreter, "syntax", span,
                                     "HTCondor nests conditionals only 63 deep");
        VEC_PUSH(interpreter->arena, &file_state->conditionals,
                 (Conditional){.opener = statement, .is_generated = is_generated});
        open_branch(file_state, statement, parent);
    } else if (!file_state->conditionals.count) {
        report_missing_if(interpreter, statement);
    } else if (statement->kind == STATEMENT_ENDIF) {
        file_state->conditionals.count--;
    } else {
        Conditional *conditional = &VEC_LAST(&file_state->conditionals);
        if (conditional->has_else)
            interpreter_report_error(interpreter, "syntax", span,
                                     "this `%.*s` comes after an `else`", STR_ARG(statement->name));
        conditional->has_else |= statement->kind == STATEMENT_ELSE;
        open_branch(file_state, statement, conditional->branch->parent);
    }
}

/* Only a last line with no newline keeps its indentation, and so has an empty name. */
static bool report_indented_last_line(Interpreter *interpreter, const Statement *statement)
{
    const Source *source = statement->span.source;
    if (statement->name.len || !is_space(source->text.ptr[statement->span.start]) ||
        str_has_char(str_skip(source->text, statement->span.start), '\n'))
        return false;
    uint32_t end = (uint32_t)source->text.len;
    finding_add_edit(
        interpreter_report_error(interpreter, "syntax", statement->span,
                                 "HTCondor rejects an indented last line that has no newline"),
        (Span){source, end, end}, STR("\n"), true);
    return true;
}

static void report_missing_operator(Interpreter *interpreter, const Statement *statement)
{
    if (!report_indented_last_line(interpreter, statement))
        interpreter_report_error(interpreter, "syntax", statement->span,
                                 "`%.*s` is not a valid statement: `=` is missing",
                                 STR_ARG(format_excerpt(interpreter->arena, statement->value)));
}

static const Origin *find_enclosing_source(const Origin *origin)
{
    while (origin->kind == ORIGIN_BRANCH)
        origin = origin->parent;
    return origin;
}

static bool read_name(Interpreter *interpreter, const Statement *statement, const Origin *origin,
                      Str *name)
{
    *name = statement->name;
    if (!(statement->flags & STATEMENT_HAS_BAD_NAME))
        return true;
    Span span = statement_get_name_span(statement);
    if (span.source->map && text_has_hole(*name)) {
        *name = template_replace_name_holes(interpreter->arena, *name);
        interpreter->table->is_incomplete = true;
        if (!str_has_char(*name, '$'))
            return is_knob_name(*name);
    }
    const Origin *source = find_enclosing_source(origin);
    bool expands = source->file->source.kind != SOURCE_TEMPLATE || source->is_extension;
    if (expands &&
        !interpreter_expand_text(interpreter, (LoadQuery){QUERY_TEXT, *name, span, nullptr},
                                 "this name", name))
        return false;
    if (is_knob_name(*name))
        return true;
    if (name->len)
        interpreter_report_error(
            interpreter, "syntax", span,
            "`%.*s` is not a valid name, which has only letters, digits and `_ . /`",
            STR_ARG(format_excerpt(interpreter->arena, *name)));
    else if (!report_indented_last_line(interpreter, statement))
        interpreter_report_error(interpreter, "syntax", span, "this assignment has no name");
    return false;
}

/* The daemon applies some sources after the flat file: its environment, the rest of a base tree,
 * and its own AUTO_USE_ templates. An AUTO_USE_ template that depends on those cannot be inlined,
 * and is left to the daemon. If the daemon does not have it, the earlier template is inlined
 * too. */
static void preserve_auto_use_order(const AssignmentTable *table, const Assignment *assignment)
{
    Origin *root = assignment->origin->root;
    const Assignment *previous = assignment->previous;
    if (root->kind != ORIGIN_AUTO_USE || !previous || !previous->statement ||
        assignment_is_emitted(previous) || previous->index < table->inputs_end)
        return;
    if (!root->is_extension)
        root->is_emitted = false;
    else if (previous->origin->root->kind == ORIGIN_AUTO_USE)
        previous->origin->root->is_emitted = true;
}

/* A later table mostly repeats the first, so its symbols are predicted to avoid hash lookups. */
static Symbol *intern_statement_symbol(Interpreter *interpreter, const Statement *statement,
                                       Str name)
{
    const Config *config = interpreter->config;
    const AssignmentTable *first = config->tables.count ? config->tables.items[0] : nullptr;
    if (first && interpreter->first_table_index < first->assignments.count &&
        name.ptr == statement->name.ptr &&
        first->assignments.items[interpreter->first_table_index]->statement == statement)
        return first->assignments.items[interpreter->first_table_index++]->symbol;
    Symbol *symbol = config_intern_symbol(interpreter->config, name);
    const Assignment *same = first ? assignment_table_get_latest(first, symbol) : nullptr;
    if (same && same->statement == statement)
        interpreter->first_table_index = same->index + 1;
    return symbol;
}

static void run_assignment(Interpreter *interpreter, const Statement *statement,
                           const Origin *origin)
{
    Str name;
    if (statement->flags & STATEMENT_IS_UNCLOSED)
        interpreter_report_error(
            interpreter, "syntax", statement_get_name_span(statement),
            "this block is never closed: no line of the file is `@` and its tag");
    else if (statement->flags & STATEMENT_IS_BLOCK && !statement->value.len &&
             !release_has_feature(&interpreter->config->options.release, FEATURE_EMPTY_BLOCK))
        interpreter_report_error(interpreter, "syntax", statement_get_name_span(statement),
                                 "this release crashes on a block with no lines");
    if (!read_name(interpreter, statement, origin, &name))
        return;
    if (statement->flags & STATEMENT_USES_COLON && statement->flags & STATEMENT_IS_STRICT &&
        !str_equal_nocase(name, STR("RunBenchmarks")))
        interpreter_report_error(interpreter, "syntax", statement_get_name_span(statement),
                                 "under #opt:strict, an assignment needs `=`, not `:`");
    Symbol *symbol = intern_statement_symbol(interpreter, statement, name);
    if (interpreter->config->options.assumption &&
        template_omit_assignment(interpreter, symbol, statement, origin))
        return;
    preserve_auto_use_order(
        interpreter->table,
        assignment_table_add(interpreter->config, interpreter->table, symbol, statement, origin));
}

static void run_message(Interpreter *interpreter, const Statement *statement)
{
    LoadQuery query = {QUERY_TEXT, statement->value, statement->span, nullptr};
    Str text = load_query_evaluate(interpreter->config, interpreter->table, query).text;
    if (statement->kind == STATEMENT_ERROR)
        interpreter_report_error(interpreter, "error-statement", statement->span,
                                 "the configuration stops: %.*s", STR_ARG(text));
    else
        findings_add(&interpreter->table->findings, SEVERITY_WARNING, "warning-statement",
                     statement->span, "the configuration warns: %.*s", STR_ARG(text));
}

static void run_statement(Interpreter *interpreter, const Statement *statement,
                          const Origin *origin)
{
    if (origin->is_assumed)
        branch_assumption_add_statement(interpreter->config->options.assumption, statement);
    if (statement_starts_append(statement, &interpreter->config->options.release) &&
        !statement_find_append_operator(statement).text.len) {
        finding_add_help(
            interpreter_report_error(interpreter, "syntax", statement->span,
                                     "the `+` after `%.*s` does not start a valid operator",
                                     STR_ARG(format_excerpt(interpreter->arena, statement->name))),
            "expected `+=`, or one of `, ; | & *` between them, as in `+,=` and `+&&=`");
        return;
    }
    switch (statement->kind) {
    case STATEMENT_ASSIGN:
        run_assignment(interpreter, statement, origin);
        break;
    case STATEMENT_USE:
        interpreter_run_use(interpreter, statement, origin);
        break;
    case STATEMENT_INCLUDE:
        interpreter_run_include(interpreter, statement, origin);
        break;
    case STATEMENT_ERROR:
    case STATEMENT_WARNING:
        if (!origin->is_uncertain)
            run_message(interpreter, statement);
        break;
    case STATEMENT_NO_OPERATOR:
        report_missing_operator(interpreter, statement);
        break;
    default:
        break;
    }
}

static bool check_limits(Interpreter *interpreter, const Statement *statement)
{
    Config *config = interpreter->config;
    if (!charge_budget(&config->remaining_budget, sizeof(Assignment)) && !config->budget_error)
        config->budget_error =
            findings_add(&interpreter->table->findings, SEVERITY_ERROR, "limit", statement->span,
                         "loading this exceeds the limit of 1 GiB for all values");
    Findings *findings = &interpreter->table->findings;
    if (findings->list.count >= MAX_FINDINGS && !interpreter->table->is_aborted) {
        interpreter->table->is_aborted = true;
        findings_add(findings, SEVERITY_ERROR, "limit", statement->span,
                     "loading stops here, at the limit of 100,000 errors");
        interpreter->table->is_incomplete = true;
    }
    return config->remaining_budget >= 0 && !interpreter->table->is_aborted &&
           !interpreter->is_unwinding && !interpreter->has_failed;
}

/* Returns the statements that replace a skipped block, if any. */
static Statements skip_statement(FileState *file_state, const Statement *statement,
                                 bool *resynchronizes)
{
    Interpreter *interpreter = file_state->interpreter;
    VEC_PUSH(interpreter->arena, &interpreter->table->skipped,
             (SkippedStatement){statement, get_current_origin(file_state)});
    *resynchronizes = true;
    /* HTCondor never sees the untaken branch of a template. */
    if (!(statement->flags & STATEMENT_HIDES_KEYWORDS) ||
        (statement->span.source->map && interpreter->config->options.assumption))
        return (Statements){};
    Statements inner_statements = statement_parse_block_body(
        interpreter->arena, statement, interpreter->config->native, resynchronizes);
    charge_budget(
        &interpreter->config->remaining_budget,
        (int64_t)(16 * statement->value.len + inner_statements.count * sizeof(Statement)));
    return inner_statements;
}

/* Returns false if execution stopped before the end of the file. */
static bool run_statements(FileState *file_state, Statements statements)
{
    Interpreter *interpreter = file_state->interpreter;
    VEC(Statements) suspended = {};
    while (statements.count || suspended.count) {
        if (!statements.count) {
            statements = suspended.items[--suspended.count];
            continue;
        }
        const Statement *statement = statements.items++;
        statements.count--;
        if (!check_limits(interpreter, statement))
            return false;
        if (statement->flags & STATEMENT_AFTER_COLON && !file_state->conditionals.count &&
            statement->kind != STATEMENT_IF) {
            interpreter_report_error(interpreter, "syntax", statement->span,
                                     "this line starts with `:`");
        } else if (statement->kind >= STATEMENT_IF && statement->kind <= STATEMENT_ENDIF) {
            run_conditional(file_state, statement);
        } else if (is_branch_active(get_current_origin(file_state))) {
            run_statement(interpreter, statement, get_current_origin(file_state));
        } else {
            bool resynchronizes;
            Statements inner_statements = skip_statement(file_state, statement, &resynchronizes);
            if (!resynchronizes)
                suspended.count = 0;
            else if (inner_statements.count)
                VEC_PUSH(interpreter->arena, &suspended, statements);
            statements = inner_statements.count || !resynchronizes ? inner_statements : statements;
        }
    }
    return true;
}

static void check_encoding(Interpreter *interpreter, const ConfigFile *file)
{
    Span start = {&file->source, 0, 0};
    bool native = interpreter->config->native;
    if (file->is_utf16) {
        finding_add_help(interpreter_report_error(
                             interpreter, "encoding", start,
                             "this file is UTF-16, which HTCondor misreads or takes as empty"),
                         "save it as UTF-8");
        interpreter->table->is_incomplete = true;
    } else if (file->first_excess_statement.source) {
        interpreter_report_error(interpreter, "limit", file->first_excess_statement,
                                 "this source exceeds the limit of 2,000,000 statements");
        interpreter->table->is_incomplete = true;
    } else if (file->nul.source && !native) {
        interpreter_report_error(
            interpreter, "encoding", file->nul,
            "a NUL byte, at which HTCondor drops the rest of the line and joins the next");
    } else if (!native && source_has_cr_line_endings(&file->source)) {
        finding_add_help(
            interpreter_report_error(
                interpreter, "encoding", start,
                "lines end in a carriage return alone, so HTCondor reads this file as one line"),
            "save it with LF line endings");
        interpreter->table->is_incomplete = true;
    }
    if (file->has_byte_order_mark && native)
        finding_add_edit(interpreter_report_error(
                             interpreter, "byte-order-mark", start,
                             "this file starts with a byte-order mark, which HTCondor rejects"),
                         (Span){&file->source, 0, 3}, STR(""), true);
}

void interpreter_run_file(Interpreter *interpreter, Origin origin)
{
    FileState file_state = {.interpreter = interpreter,
                            .first_branch_number = interpreter->template_branch_count};

    file_state.origin =
        assignment_table_add_origin(interpreter->config, interpreter->table, origin);
    if (origin.file->template && !interpreter_enter_template(interpreter, origin.file))
        return;
    check_encoding(interpreter, origin.file);
    interpreter->depth++;
    if (run_statements(&file_state, origin.file->statements) && !interpreter->is_unwinding) {
        if (file_state.has_partial_conditional)
            file_state.conditionals.count = 0;
        if (file_state.open_if)
            VEC_PUSH(interpreter->arena, &file_state.conditionals,
                     (Conditional){.opener = file_state.open_if});
        VEC_EACH (conditional, &file_state.conditionals)
            interpreter_report_error(interpreter, "syntax",
                                     statement_get_name_span(conditional->opener),
                                     "this `if` has no `endif` in its file");
    }
    interpreter->depth--;
    interpreter->is_unwinding &= origin.parent != nullptr;
}
