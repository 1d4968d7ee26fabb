/* The history of a knob: every executed or skipped setting, with its status and origin chain. */
#include "explain/explain.h"
#include "explain/statement_index.h"
#include "load/template.h"

static constexpr int MAX_TEMPLATE_DEPTH = 3;

typedef struct {
    Explanation *explanation;
    Arena *arena;
    const AssignmentTable *table;
    Map steps;           /* by origin */
    Map self_referenced; /* the assignments that self-references include; NULL is the default */
    Map templates;       /* by the text of a `use`: a statement in it that sets the knob */
    Map indexes;         /* for statement_index_get() */
} SettingHistory;

const char *setting_get_status_name(SettingStatus status)
{
    static const char names[][16] = {"in effect", "appended to", "overridden", "other daemons",
                                     "not taken"};
    return names[status];
}

/* Returns whether `name` is the explained knob, with or without a prefix. */
static bool is_explained_knob(const SettingHistory *history, Str name)
{
    Str own = history->explanation->symbol->name, prefix, rest;
    return str_has_suffix_nocase(name, own) &&
           (name.len == own.len ||
            (name.ptr[name.len - own.len - 1] == '.' && name_split_prefix(name, &prefix, &rest)));
}

static Str describe_condition_result(Arena *arena, const Origin *branch)
{
    if (branch->state == BRANCH_UNDECIDED)
        return STR("undecided");
    if (branch->statement->kind == STATEMENT_ELSE || branch->state > BRANCH_FALSE)
        return STR("");
    Str result = branch->state == BRANCH_TAKEN ? STR("true") : STR("false");
    if (!branch->label.len || str_equal(branch->label, branch->statement->value) ||
        str_equal_nocase(branch->label, result))
        return result;
    return str_printf(arena, "`%.*s`, so %s", STR_ARG(format_excerpt(arena, branch->label)),
                      result.ptr);
}

/* Describes an `else` by the condition that was false. */
static Str describe_else_result(SettingHistory *history, const Origin *branch)
{
    const Origin *before =
        branch_get_previous(statement_index_get(&history->indexes, history->table), branch, 1);
    if (!before || before->state != BRANCH_FALSE)
        return STR("");
    return str_printf(history->arena, "`%.*s` is false",
                      STR_ARG(format_excerpt(history->arena, before->statement->value)));
}

/* Returns a step with an empty `text` if `origin` is not shown. */
static OriginStep describe_origin(SettingHistory *history, const Origin *origin)
{
    Arena *arena = history->arena;
    const Statement *statement = origin->statement;
    OriginStep step = {};
    if (statement)
        step.location =
            file_line_resolve_span(&history->explanation->locator, arena, statement->span);
    if (origin->kind == ORIGIN_LOCAL_DIR || origin->kind == ORIGIN_LOCAL_FILE)
        step.text =
            origin->kind == ORIGIN_LOCAL_DIR ? STR("LOCAL_CONFIG_DIR") : STR("LOCAL_CONFIG_FILE");
    else if (origin->kind == ORIGIN_AUTO_USE)
        step.text = origin->label;
    else if (origin->kind == ORIGIN_USE)
        step.text = str_printf(arena, "use %.*s", STR_ARG(origin->label));
    else if (statement && (origin->kind == ORIGIN_INCLUDE || origin->kind == ORIGIN_BRANCH))
        step.text = format_statement(arena, statement);
    if (statement && origin->kind == ORIGIN_BRANCH)
        step.outcome = statement->kind == STATEMENT_ELSE && origin->state == BRANCH_TAKEN
                           ? describe_else_result(history, origin)
                           : describe_condition_result(arena, origin);
    return step;
}

static const OriginStep *get_origin_step(SettingHistory *history, const Origin *origin)
{
    OriginStep *step = origin ? map_get_by_pointer(&history->steps, origin) : nullptr;
    if (step || !origin)
        return step;
    OriginStep described = describe_origin(history, origin);
    described.parent = get_origin_step(history, origin->parent);
    if (!described.text.len)
        return described.parent;
    step = NEW(history->arena, OriginStep);
    *step = described;
    map_put_by_pointer(&history->steps, origin, step);
    return step;
}

static bool is_for_this_daemon(const SettingHistory *history, const Symbol *symbol)
{
    const Explanation *explanation = history->explanation;
    if (symbol == explanation->symbol)
        return true;
    Str prefix = str_slice(symbol->name, 0, symbol->name.len - explanation->symbol->name.len - 1);
    DaemonIdentity identity = explanation->view->identity;
    return (identity.subsystem && str_equal_nocase(prefix, identity.subsystem->name)) ||
           (identity.local && str_equal_nocase(prefix, identity.local->name));
}

static SettingStatus get_setting_status(const SettingHistory *history, const Symbol *symbol,
                                        const Assignment *assignment)
{
    const Value *value = history->explanation->value;
    if (value->symbol == symbol && value->assignment == assignment)
        return SETTING_IN_EFFECT;
    if (!is_for_this_daemon(history, symbol))
        return SETTING_FOR_OTHERS;
    return map_get_by_pointer(&history->self_referenced, assignment) ? SETTING_APPENDED_TO
                                                                     : SETTING_OVERRIDDEN;
}

static void add_setting(SettingHistory *history, Symbol *symbol, const Assignment *assignment)
{
    Explanation *explanation = history->explanation;
    ExplainedSetting setting = {.status = get_setting_status(history, symbol, assignment)};
    setting.source = explain_source(explanation, symbol, assignment, &setting.location);
    if (assignment && assignment->statement) {
        setting.text = format_statement(history->arena, assignment->statement);
        setting.via = get_origin_step(history, assignment->origin);
    } else {
        Str raw = view_bind_entry(explanation->view, history->arena,
                                  (LookupResult){symbol, assignment, true, 0})
                      ->raw;
        setting.text = str_printf(history->arena, "%.*s =%s%.*s", STR_ARG(symbol->name),
                                  raw.len ? " " : "", STR_ARG(raw));
    }
    VEC_PUSH(history->arena, &explanation->settings, setting);
}

static void add_default(SettingHistory *history, const Prefix *prefix)
{
    Symbol *symbol = history->explanation->symbol;
    if (prefix)
        symbol =
            config_intern_symbol(history->explanation->view->config,
                                 STR_JOIN(history->arena, prefix->name, STR("."), symbol->name));
    if (symbol->builtin && (symbol->builtin->text.len || symbol->builtin->from_build))
        add_setting(history, symbol, nullptr);
}

static const Statement *find_assignment_in_use(SettingHistory *history, const Statement *use,
                                               unsigned depth);

/* Returns the statement if it sets the knob, or for a `use` the first one in its templates that
 * does. */
static const Statement *find_assigning_statement(SettingHistory *history,
                                                 const Statement *statement, unsigned depth)
{
    if (statement->kind == STATEMENT_ASSIGN)
        return is_explained_knob(history, statement->name) ? statement : nullptr;
    if (statement->kind != STATEMENT_USE || depth == MAX_TEMPLATE_DEPTH)
        return nullptr;
    Str key = format_statement(history->arena, statement);
    if (map_add(&history->templates, key))
        map_put(&history->templates, key,
                (void *)find_assignment_in_use(history, statement, depth));
    const Statement *setter = map_get(&history->templates, key);
    return setter && setter->kind == STATEMENT_ASSIGN ? setter : nullptr;
}

static const Statement *find_assignment_in_use(SettingHistory *history, const Statement *use,
                                               unsigned depth)
{
    Config *config = history->explanation->view->config;
    TemplateCall call = {};
    for (Str rest = use->value; template_parse_next_call(&rest, &call);) {
        Template template;
        const ConfigFile *own = nullptr;
        if (!call.name.len ||
            config_find_template(config, history->arena, statement_get_qualifier(use), call.name,
                                 &template, &own) == TEMPLATE_NONE)
            continue;
        ConfigFile *file = NEW(history->arena, ConfigFile);
        file->source = (Source){.kind = SOURCE_TEMPLATE, .text = template.text};
        config_file_parse(history->arena, file, false);
        VEC_EACH (statement, &file->statements) {
            const Statement *setter = find_assigning_statement(history, statement, depth + 1);
            if (setter)
                return setter;
        }
    }
    return use;
}

static void add_skipped_setting(SettingHistory *history, const SkippedStatement *skipped)
{
    Explanation *explanation = history->explanation;
    if (!find_assigning_statement(history, skipped->statement, 0))
        return;
    const Origin *branch = skipped->branch;
    while (branch->state == BRANCH_UNREACHED)
        branch = branch->parent;
    const StatementIndex *index = statement_index_get(&history->indexes, history->table);
    const Origin *deciding_branch =
        branch_get_previous(index, branch, branch_count_steps_to_taken(index, branch));
    Span span = skipped->statement->span;
    ExplainedSetting setting = {SETTING_NOT_TAKEN,
                                format_statement(history->arena, skipped->statement),
                                span.source->kind == SOURCE_TEMPLATE ? span.source->name : STR(""),
                                file_line_resolve_span(&explanation->locator, history->arena, span),
                                get_origin_step(history, branch->parent),
                                get_origin_step(history, deciding_branch)};
    VEC_PUSH(history->arena, &explanation->settings, setting);
}

/* HTCondor resets some facts after the sources; that is shown only if a source set them. */
static void add_assignment(SettingHistory *history, const Assignment *assignment)
{
    Explanation *explanation = history->explanation;
    if (!assignment->statement && assignment->previous && !assignment->previous->statement &&
        VEC_LAST(&explanation->settings).status == SETTING_OVERRIDDEN)
        explanation->settings.count--;
    add_setting(history, assignment->symbol, assignment);
}

void explain_settings(Explanation *explanation)
{
    Arena *arena = explanation->arena;
    const AssignmentTable *table = explanation->view->table;
    Map empty = {.arena = arena, .is_case_sensitive = true};
    SettingHistory history = {explanation, arena, table, empty, empty, empty, empty};
    const ValueDetail *detail = explanation->value->detail;
    for (size_t i = 0; detail && i < detail->self_substitution_count; i++)
        map_put_by_pointer(&history.self_referenced, detail->self_substitutions[i].previous,
                           &history);
    add_default(&history, nullptr);
    if (explanation->view->identity.subsystem)
        add_default(&history, explanation->view->identity.subsystem);
    for (size_t index = 0, next = 0; index <= table->assignments.count; index++) {
        while (next < table->skipped.count &&
               table->skipped.items[next].branch->assignment_index <= index)
            add_skipped_setting(&history, &table->skipped.items[next++]);
        if (index < table->assignments.count &&
            is_explained_knob(&history, table->assignments.items[index]->symbol->name))
            add_assignment(&history, table->assignments.items[index]);
    }
}
