/* The walk: runs the hooks (hooks.h) for every statement, then for each name that is set, then for
 * the whole configuration. */
#include "diag/source_map.h"
#include "lint/rules/checks.h"
#include "lint/template_check.h"

Lint *lint_create(Config *config, const LintOptions *options)
{
    Lint *lint = NEW(config->arena, Lint);
    *lint = (Lint){.config = config,
                   .release = &config->options.release,
                   .dialect = release_get_dialect(&config->options.release),
                   .options = *options,
                   .for_compile = options->for_compile,
                   .arena = arena_create_child(config->arena),
                   .cached_findings = {.arena = config->arena},
                   .max_severity = SEVERITY_ERROR,
                   .files = {.arena = config->arena, .is_case_sensitive = true},
                   .root_causes = {.arena = config->arena, .is_case_sensitive = true},
                   .attribute_list_names = {.arena = config->arena},
                   .valid_expressions = {.arena = config->arena},
                   .item_sets = {.arena = config->arena}};
    return lint;
}

static bool is_ascii(Str text)
{
    uint64_t bits = 0;
    size_t at = 0;
    for (uint64_t words[4]; at + sizeof words <= text.len; at += sizeof words) {
        memcpy(words, text.ptr + at, sizeof words);
        bits |= words[0] | words[1] | words[2] | words[3];
    }
    for (; at < text.len; at++)
        bits |= (uint8_t)text.ptr[at];
    return !(bits & 0x8080808080808080ULL);
}

/* Most statement hooks need a rare byte, which one scan of the file rules out. */
static void walk_file(Lint *lint, const ConfigFile *file)
{
    Str text = file->source.text;
    unsigned file_traits = (is_ascii(text) ? 0 : WHEN_FILE_HAS_NON_ASCII) |
                           (can_contain_template_marker(text) ? WHEN_FILE_HAS_TEMPLATE_MARKER : 0);
    VEC_EACH (statement, &file->statements) {
        bool is_assignment =
            statement->kind == STATEMENT_ASSIGN || statement->kind == STATEMENT_NO_OPERATOR;
        unsigned traits = file_traits | (is_assignment ? WHEN_ASSIGNMENT : WHEN_DIRECTIVE) |
                          (statement->multiline ? WHEN_MULTILINE : 0) |
                          (str_has_char(statement->value, '#') ? WHEN_VALUE_HAS_HASH : 0);
        run_statement_hooks(lint, file, statement, traits);
    }
}

/* Later findings refer to these root causes, so they are allocated with the cached findings. */
static void walk_statements(Lint *lint)
{
    lint->host_findings = lint->cached_findings;
    lint_index_files(lint);
    for (size_t i = 0; i < lint->files.count; i++) {
        const Origin *origin = lint->files.entries[i].value;
        if (origin->file->source.kind != SOURCE_TEMPLATE && !origin->file->nul.source)
            walk_file(lint, origin->file);
    }
    lint->cached_findings = lint->host_findings;
}

static bool is_advertised(Lint *lint, Str name)
{
    Str slot_suffix = strip_numbered_prefix(name, STR("SLOT"));
    slot_suffix = slot_suffix.len ? slot_suffix : strip_numbered_prefix(name, STR("SLOT_TYPE_"));
    return lint_is_advertised(lint, slot_suffix.len ? slot_suffix : name);
}

static unsigned get_type_traits(const Knob *knob)
{
    switch (knob_get_type(knob)) {
    case KNOB_EXPR:
        return WHEN_EXPRESSION;
    case KNOB_TRANSFORM: /* in the old syntax */
        return WHEN_TRANSFORM;
    case KNOB_CLASSAD:
        return WHEN_CLASSAD;
    case KNOB_LIST:
        return WHEN_LIST | (knob_get_choices(knob).len ? WHEN_HAS_CHOICES : 0);
    case KNOB_ENUM:
        return knob_get_choices(knob).len ? WHEN_HAS_CHOICES : 0;
    case KNOB_PATH:
    case KNOB_STRING:
        return WHEN_STRING;
    default:
        return WHEN_SCALAR;
    }
}

static void check_value(Lint *lint, LintValue *lint_value, bool has_knob_type)
{
    const Value *value = lint_value->value;
    if (!value->assignment->statement) /* a detected value replaced it */
        return;
    if (has_knob_type && resolve_is_per_job(lint_value->symbol, value->raw)) {
        run_value_hooks(lint, lint_value, WHEN_TRANSFORM);
        return;
    }
    const Knob *knob = lint_value->symbol->knob;
    unsigned traits = WHEN_ANY_VALUE | (has_knob_type ? get_type_traits(knob) : 0);
    if (value->substitution_count || value->flags & VALUE_USES_MEMORY)
        traits |= WHEN_HAS_REFERENCES;
    lint->value_has_hole = lint->config->has_template && text_has_hole(value->text);
    run_value_hooks(lint, lint_value, traits);
    if (lint->attribute_list_names.len && is_advertised(lint, lint_value->name) &&
        knob_get_type(knob) != KNOB_EXPR)
        run_value_hooks(lint, lint_value, WHEN_ADVERTISED);
    lint->value_has_hole = false;
}

static void report_expansion_failure(Lint *lint, Symbol *symbol)
{
    Findings failures = {.arena = lint->arena};
    resolve_check_expansion(lint->config, lint->arena, symbol, &failures);
    VEC_EACH (failure, &failures.list)
        lint_import_finding(lint, *failure);
}

/* Returns whether a daemon that reads `knob` uses `view`. */
static bool is_knob_consumer_view(const Views *views, const View *view, const Knob *knob)
{
    Str daemons = knob ? knob_get_daemons(knob) : STR("");
    if (!daemons.len || str_has_char(daemons, '*'))
        return true;
    if (view->identity.subsystem)
        return knob_can_be_read_by(knob, view->identity.subsystem->name);
    for (Str daemon; str_next_item(&daemons, &daemon);) {
        bool has_own_view = false;
        VEC_EACH (other, views)
            has_own_view |= (*other)->identity.subsystem &&
                            str_equal_nocase((*other)->identity.subsystem->name, daemon);
        if (!has_own_view)
            return true;
    }
    return false;
}

/* Checks each distinct per-daemon value. Returns whether an expansion failed. */
static bool check_value_per_daemon(Lint *lint, LintValue lint_value, bool has_knob_type)
{
    Views views = config_list_symbol_views(lint->config, lint->arena, lint_value.symbol);
    const Value *last = nullptr;
    bool has_failed = false;
    VEC_EACH (view, &views) {
        const Value *value = view_get_value(*view, lint_value.symbol);
        has_failed |= (value->flags & VALUE_FAILED) != 0;
        if (value->symbol != lint_value.symbol || !value->assignment ||
            (last && last->flags == value->flags && str_equal(last->text, value->text)) ||
            !is_knob_consumer_view(&views, *view, lint_value.symbol->knob))
            continue;
        lint_value.view = *view;
        lint_value.value = last = value;
        check_value(lint, &lint_value, has_knob_type);
    }
    return has_failed;
}

static View *get_prefix_view(Config *config, Str name)
{
    const Prefix *prefix = config_intern_prefix(config, name);
    return config_get_view(config, prefix->is_subsystem ? (DaemonIdentity){prefix, nullptr}
                                                        : (DaemonIdentity){nullptr, prefix});
}

/* Returns the unexpanded value if `symbol` is a transform, which is checked as written; else NULL.
 */
static const Value *get_unexpanded_transform(Lint *lint, View *view, Symbol *symbol)
{
    if (symbol->prefix_dependencies || knob_get_type(symbol->knob) != KNOB_TRANSFORM)
        return nullptr;
    const Value *bound = view_bind_entry(view, lint->arena, view_look_up_symbol(view, symbol));
    return !bound->prefix_dependencies && resolve_is_per_job(symbol, bound->raw) ? bound : nullptr;
}

static void check_knob(Lint *lint, Symbol *symbol)
{
    LintValue lint_value = {
        .symbol = symbol, .name = symbol->name, .view = lint->config->default_view};
    Str prefix;
    bool has_prefix = symbol->flags & SYMBOL_HAS_PREFIX &&
                      name_split_prefix(symbol->name, &prefix, &lint_value.name);
    if (has_prefix)
        lint_value.view = get_prefix_view(lint->config, prefix);
    run_symbol_hooks(lint, symbol, WHEN_ANY_SYMBOL | (has_prefix ? WHEN_PREFIXED : 0));
    bool has_knob_type = symbol->knob && check_knob_is_read(lint, symbol);
    EntryUse use = has_knob_type ? check_entry_is_listed(lint, symbol) : ENTRY_IN_USE;
    has_knob_type &= use != ENTRY_IS_MACRO;

    lint_value.value =
        has_knob_type ? get_unexpanded_transform(lint, lint_value.view, symbol) : nullptr;
    lint_value.value =
        lint_value.value ? lint_value.value : view_get_value(lint_value.view, symbol);
    bool has_failed = lint_value.value->flags & VALUE_FAILED;
    lint->max_severity = use == ENTRY_UNLISTED ? SEVERITY_WARNING : SEVERITY_ERROR;
    if (lint_value.value->prefix_dependencies && !has_prefix)
        has_failed = check_value_per_daemon(lint, lint_value, has_knob_type);
    else if (lint_value.value->assignment)
        check_value(lint, &lint_value, has_knob_type);
    lint->max_severity = SEVERITY_ERROR;
    if (has_failed)
        report_expansion_failure(lint, symbol);
}

static void run_check_task(Lint *lint, CheckTask task)
{
    Config *config = lint->config;
    /* Once the budget is exhausted no value is reliable, so only the loader's findings are
     * reported. */
    if (config->remaining_budget < 0 && task.check_config != check_load_findings)
        return;
    size_t first = lint->host_findings.list.count;
    size_t used = arena_get_used_bytes(lint->arena);
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    lint->last_statement = nullptr;
    if (task.check_config)
        task.check_config(lint);
    else
        task.check_symbol(lint, task.symbol);
    bool depends_on_facts = dependency_scope_end(&scope);
    /* The memory that the rules allocated, mostly for parsing, is a proxy for their run time. */
    size_t allocated = arena_get_used_bytes(lint->arena) - used;
    charge_budget(&config->remaining_budget, (int64_t)allocated);
    if (allocated)
        arena_rewind(lint->arena, lint->arena_start);
    if (lint->has_run)
        return;
    if (depends_on_facts) {
        VEC_PUSH(config->arena, &lint->per_host_tasks, task);
        return;
    }
    for (size_t i = first; i < lint->host_findings.list.count; i++)
        findings_add_copy(&lint->cached_findings, lint->host_findings.list.items[i]);
    lint->host_findings.list.count = first;
}

static void check_reassigned_symbol(Lint *lint, Symbol *symbol)
{
    run_symbol_hooks(lint, symbol, WHEN_REASSIGNED);
}

static void check_unreferenced_symbol(Lint *lint, Symbol *symbol)
{
    run_symbol_hooks(lint, symbol, WHEN_UNREFERENCED);
}

static void walk_knobs(Lint *lint)
{
    Config *config = lint->config;
    VEC(Symbol *) assigned = {};
    VEC_RESERVE(config->host_arena, &assigned, config_count_symbols(config));
    for (size_t id = 0; id < assigned.capacity; id++) {
        Symbol *symbol = config_get_symbol(config, id);
        if (!(symbol->flags & SYMBOL_IS_SET))
            continue;
        assigned.items[assigned.count++] = symbol;
        Str name = symbol_get_plain_name(symbol);
        if (is_attribute_list_name(name)) {
            buf_add(&lint->attribute_list_names, name);
            buf_add_char(&lint->attribute_list_names, ' ');
        }
    }
    VEC_EACH (symbol, &assigned) {
        run_check_task(lint, (CheckTask){.check_symbol = check_knob, .symbol = *symbol});
        const Assignment *latest = assignment_table_get_latest(config->tables.items[0], *symbol);
        if (!latest || latest->previous || (*symbol)->flags & SYMBOL_HISTORY_DIFFERS)
            run_check_task(lint,
                           (CheckTask){.check_symbol = check_reassigned_symbol, .symbol = *symbol});
    }
    VEC_EACH (symbol, &assigned)
        if (!(*symbol)->knob && !(*symbol)->builtin && !resolve_is_referenced(config, *symbol))
            run_check_task(
                lint, (CheckTask){.check_symbol = check_unreferenced_symbol, .symbol = *symbol});
}

/* Adds the findings of each branch, and maps all from `first_index` on to the files on disk. */
static void complete_template_findings(Lint *lint, Findings *findings, size_t first_index)
{
    bool is_first_host = !lint->branch_findings.arena;
    if (is_first_host)
        lint->branch_findings = template_check_branches(lint->config, &lint->options);
    VEC_EACH (finding, &lint->branch_findings.list)
        if (is_first_host || (*finding)->is_host_independent)
            findings_add_copy(findings, *finding);
    template_map_findings(findings, first_index);
}

void lint_run(Lint *lint, Findings *findings)
{
    memset(lint->counts, 0, sizeof lint->counts);
    if (!lint->has_run) {
        arena_alloc_bytes(lint->arena, 1); /* so that rewinding keeps the first block */
        lint->arena_start = arena_get_mark(lint->arena);
        walk_statements(lint);
    }
    lint->host_findings = (Findings){.arena = lint->config->host_arena};
    if (lint->has_run) {
        VEC_EACH (task, &lint->per_host_tasks)
            run_check_task(lint, *task);
    } else {
        run_check_task(lint, (CheckTask){.check_config = check_load_findings});
        walk_knobs(lint);
        run_config_hooks(lint, run_check_task);
    }
    config_report_budget_error(lint->config, &lint->host_findings);
    lint->has_run = true;
    size_t first_index = findings->list.count;
    lint_collect_findings(lint, findings);
    if (lint->config->has_template && !lint->config->options.assumption)
        complete_template_findings(lint, findings, first_index);
}
