/* Loads a configuration for all daemons, and revalidates it for other hosts. */
#include "load/config.h"

#include "base/limits.h"
#include "expand/external.h"
#include "expand/predefined.h"
#include "load/daemon_list.h"
#include "load/inventory_references.h"
#include "load/load_query.h"
#include "load/sources.h"
#include "symbols/symbol.h"

/* Encodes the facts that create assignments or leave macros undefined without a load query. */
static Str compute_host_signature(Arena *arena, Facts *facts)
{
    Buf signature = {.arena = arena};
    buf_add_char(&signature, (char)('0' + facts_is_local_host(facts)));
    for (size_t i = 0; i < facts_count_explicit(facts); i++) {
        const Fact *fact = facts_get_explicit(facts, i);
        if (fact_is_predefined(fact->name) &&
            !str_equal_nocase(fact->name, STR("DETECTED_CPUS_LIMIT")) &&
            !str_equal_nocase(fact->name, STR("CONFIG_ROOT")))
            continue;
        buf_add(&signature, fact->name);
        buf_add_char(&signature, fact->is_known ? '=' : '?');
    }
    for (size_t i = 0; i < facts_count_variables(facts); i++) {
        const Variable *variable = facts_get_variable(facts, i);
        if (str_has_prefix_nocase(variable->name, STR("_CONDOR_")) ||
            str_equal(variable->name, STR("OMP_THREAD_LIMIT")) ||
            str_equal(variable->name, STR("SLURM_CPUS_ON_NODE")))
            buf_printf(&signature, "\n%.*s=%zu:%.*s", STR_ARG(variable->name), variable->value.len,
                       STR_ARG(variable->value));
    }
    return buf_get_str(&signature);
}

/* Returns the final value of `knob` in the complete `table`, without using a cached view. */
static Str query_knob(Config *config, AssignmentTable *table, Symbol *knob)
{
    return load_query_evaluate(config, table, (LoadQuery){QUERY_IGNORING_PREFIXES, .knob = knob})
        .text;
}

/* A MasterKnobReader for the Config `context`, whose views do not exist yet. */
static MasterKnob query_master_knob(void *context, Str name)
{
    Config *config = context;
    AssignmentTable *table = config->tables.items[0];
    Symbol *knob = config_find_symbol(config, STR_JOIN(config->arena, STR("MASTER."), name));
    if (!knob || !assignment_table_get_latest(table, knob))
        knob = config_intern_symbol_copy(config, name);
    return (MasterKnob){.text = query_knob(config, table, knob)};
}

static void mark_prefix_running(Config *config, Str name)
{
    if (is_knob_name(name))
        config_intern_prefix(config, name)->is_running = true;
}

/* Sets Prefix.is_running for the host's daemons and their local names. */
static void mark_running_daemons(Config *config)
{
    HostDaemons daemons = daemon_list_evaluate(query_master_knob, config);
    for (size_t id = 0; id < SUBSYSTEM_ID_COUNT; id++)
        if (daemons.running >> id & 1)
            mark_prefix_running(config, subsystem_get_name(&subsystem_table[id]));
    for (Str name; str_next_item(&daemons.entries, &name);) {
        mark_prefix_running(config, name);
        Str arguments = query_master_knob(config, STR_JOIN(config->arena, name, STR("_ARGS"))).text;
        for (Str argument; str_next_item(&arguments, &argument);)
            if (str_has_prefix(argument, STR("-loc")) && str_next_item(&arguments, &argument))
                mark_prefix_running(config, argument);
    }
}

/* Iterates to a fixed point: a new table may add control prefixes. */
static void load_all_tables(Config *config)
{
    size_t prefix_count = 0;
    for (PrefixMask control_prefixes = 0;
         control_prefixes != config->control_prefixes ||
         (control_prefixes && prefix_count != config->prefixes.count);) {
        if (config->control_prefixes == ALL_PREFIXES && control_prefixes != ALL_PREFIXES)
            mark_running_daemons(config);
        control_prefixes = config->control_prefixes;
        prefix_count = config->prefixes.count;
        config_list_views(config, config->arena, control_prefixes);
    }
}

static bool has_different_history(const Assignment *a, const Assignment *b)
{
    for (; a && b && a != b; a = a->previous, b = b->previous) {
        /* A template is reparsed for each table, so statements are compared by their text. */
        if (a->statement != b->statement && (!a->statement || !b->statement ||
                                             !str_equal(a->statement->value, b->statement->value) ||
                                             !str_equal(statement_get_qualifier(a->statement),
                                                        statement_get_qualifier(b->statement))))
            return true;
        if (a->origin->is_uncertain != b->origin->is_uncertain ||
            assignment_is_emitted(a) != assignment_is_emitted(b))
            return true;
    }
    return a != b;
}

static const Value *bind_without_prefix(Config *config, const AssignmentTable *table,
                                        Symbol *symbol)
{
    View view = view_create(config, table, (DaemonIdentity){});
    return view_bind_entry(&view, config->temporary_arena, view_look_up_symbol(&view, symbol));
}

static bool has_differing_values(Config *config, Symbol *symbol)
{
    ArenaMark mark = arena_get_mark(config->temporary_arena);
    const Value *first = bind_without_prefix(config, config->tables.items[0], symbol);
    bool differs = first->flags & (VALUE_FROM_FACTS | VALUE_FAILED);
    for (size_t i = 1; i < config->tables.count && !differs; i++) {
        const Value *other = bind_without_prefix(config, config->tables.items[i], symbol);
        differs = other->flags != first->flags || !str_equal(other->raw, first->raw) ||
                  !other->assignment != !first->assignment;
    }
    arena_rewind(config->temporary_arena, mark);
    return differs;
}

static bool is_set_by_daemon(const Config *config, const Symbol *symbol)
{
    VEC_EACH (table, &config->tables) {
        const Assignment *latest = assignment_table_get_latest(*table, symbol);
        if (latest && latest->origin->root->kind == ORIGIN_AUTO_USE &&
            !assignment_is_emitted(latest))
            return true;
    }
    return false;
}

static void compare_tables(Config *config)
{
    VEC(Symbol *) differing = {};
    const AssignmentTable *first = config->tables.items[0];
    for (size_t id = 0; config->tables.count > 1 && id < config_count_symbols(config); id++) {
        Symbol *symbol = config_get_symbol(config, id);
        for (size_t i = 1; i < config->tables.count; i++) {
            if (has_different_history(
                    assignment_table_get_latest(first, symbol),
                    assignment_table_get_latest(config->tables.items[i], symbol))) {
                symbol->flags |= SYMBOL_HISTORY_DIFFERS;
                VEC_PUSH(config->arena, &differing, symbol);
                break;
            }
        }
    }
    VEC_EACH (symbol, &differing) {
        if (has_differing_values(config, *symbol)) {
            (*symbol)->flags |= SYMBOL_VALUE_DIFFERS;
            (*symbol)->flags |= is_set_by_daemon(config, *symbol) ? SYMBOL_DAEMON_DIFFERS : 0;
            (*symbol)->prefix_dependencies |= config->control_prefixes;
            if ((*symbol)->flags & SYMBOL_HAS_PREFIX)
                config_get_base_symbol(config, *symbol)->flags |= SYMBOL_VARIANT_DIFFERS;
        }
    }
}

static void mark_deferred_names(Config *config)
{
    predefined_mark_deferred(config);
    if (config->is_drop_in)
        config_mark_shared_names(config);
    VEC_EACH (pattern, &config->options.deferred_patterns)
        config_mark_deferred(config, *pattern);
    for (size_t i = 0; i < config->settable_lists.count; i++) {
        VEC_EACH (table, &config->tables) {
            Str list = query_knob(config, *table, config->settable_lists.items[i]);
            for (Str pattern; str_next_item(&list, &pattern);)
                config_mark_deferred(config, pattern);
        }
    }
}

static Config *load_with_facts(Arena *arena, const ConfigOptions *options, Facts *facts)
{
    Config *config = NEW(arena, Config);
    *config =
        (Config){.options = *options,
                 .native = source_manager_get_options(options->source_manager)->native,
                 .is_drop_in = source_manager_get_options(options->source_manager)->base.len > 0,
                 .facts = facts,
                 .arena = arena,
                 .host_arena = arena_create_child(arena),
                 .scratch = arena_create_child(arena),
                 .temporary_arena = arena_create_child(arena),
                 .host_generation = 1,
                 .load_references = {.arena = arena},
                 .symbols = {.arena = arena},
                 .prefixes = {.arena = arena},
                 .views = {.arena = arena, .is_case_sensitive = true},
                 .exclusions = {.arena = arena, .is_case_sensitive = true},
                 .host_signature = compute_host_signature(arena, facts),
                 .remaining_budget = LIMIT_ALL_VALUES_BYTES};
    /* These arenas are rewound often; an initial allocation retains their first block. */
    arena_alloc_bytes(config->scratch, 1);
    arena_alloc_bytes(config->temporary_arena, 1);
    map_reserve(&config->symbols, INITIAL_SYMBOL_CAPACITY);
    config->memory_symbol = config_intern_symbol(config, STR("MEMORY"));
    config->detected_memory_symbol = config_intern_symbol(config, STR("DETECTED_MEMORY"));
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    scope.collects_facts = true;
    scope.references = &config->load_references;
    config->is_loading = true;
    config->root_directory = sources_get_root_directory(config);
    config->default_view = config_get_view_by_name(config, options->subsystem, options->local_name);
    if (!options->subsystem.len) {
        load_all_tables(config);
        compare_tables(config);
        mark_deferred_names(config);
    }
    dependency_scope_end_isolated(&scope);
    config->load_fact_uses = scope.fact_uses;
    config->is_loading = false;
    return config;
}

/* The variables of an inventory decide which statements run, and those decide which variables are
 * facts, so this iterates to a fixed point. The first load has all variables, so that no command or
 * include sees a value that is missing. After the second, the set of names only grows. */
static Config *load_with_inventory(Arena *arena, const ConfigOptions *options, Facts *facts)
{
    ReferencedNames *referenced = referenced_names_create(arena_create_child(arena));
    ArenaMark mark = arena_get_mark(arena);
    for (bool is_first = true;; is_first = false) {
        Config *config = load_with_facts(
            arena, options, facts_select_variables(facts, is_first ? nullptr : referenced, arena));
        config->has_computed_references = config_collect_references(config, referenced);
        config->referenced_names = referenced;
        if (facts_have_same_names(config->facts, facts_select_variables(facts, referenced, arena)))
            return config;
        arena_rewind(arena, mark);
    }
}

Config *config_load(Arena *arena, const ConfigOptions *options, Facts *facts)
{
    return (facts_get_inventories(facts)->all.count ? load_with_inventory
                                                    : load_with_facts)(arena, options, facts);
}

/* Returns whether the computed names select the variables of `facts` that `config` has. */
static bool revalidate_references(Config *config, Facts *facts)
{
    ReferencedNames *referenced = referenced_names_create(config->host_arena);
    config_collect_references(config, referenced);
    return facts_have_same_names(config->facts,
                                 facts_select_variables(facts, referenced, config->host_arena));
}

/* If source paths depend on the daemon, those of a daemon that never runs may be missing. */
static bool is_table_needed(const Config *config, const AssignmentTable *table)
{
    if (config->control_prefixes != ALL_PREFIXES || config->options.subsystem.len)
        return true;
    for (size_t i = 0; i < config->views.count; i++) {
        const View *view = config->views.entries[i].value;
        DaemonIdentity identity = view->identity;
        bool is_running = identity.local ? identity.local->is_running && !identity.subsystem
                                         : identity.subsystem && identity.subsystem->is_running;
        if (view->table == table && is_running)
            return true;
    }
    return false;
}

void config_report_budget_error(const Config *config, Findings *findings)
{
    if (config->budget_error) {
        findings_add_copy(findings, config->budget_error);
    } else if (config->remaining_budget < 0) {
        const AssignmentTable *table = config->tables.items[0];
        size_t last = table->inputs_end;
        while (last && !table->assignments.items[last - 1]->statement)
            last--;
        findings_add(
            findings, SEVERITY_ERROR, "limit",
            last ? table->assignments.items[last - 1]->statement->span : (Span){},
            "the values up to here, as all daemons see them, exceed the limit of 1 GiB for "
            "all values");
    }
}

void config_report_findings(const Config *config, Findings *findings)
{
    VEC_EACH (table, &config->tables)
        if ((*table)->findings.list.count &&
            (findings_has_rule(&(*table)->findings, "not-flat") || is_table_needed(config, *table)))
            VEC_EACH (finding, &(*table)->findings.list)
                findings_add_copy(findings, *finding);
    config_report_budget_error(config, findings);
}

bool config_change_host(Config *config, Facts *facts)
{
    assert(!config->dependency_scope && !config->innermost);
    arena_rewind(config->host_arena, (ArenaMark){});
    config->host_generation++;
    config->facts =
        config->referenced_names
            ? facts_select_variables(facts, config->referenced_names, config->host_arena)
            : facts;
    config->load_fact_uses = nullptr;
    if (config->remaining_budget < 0 ||
        !config->referenced_names != !facts_get_inventories(facts)->all.count ||
        !str_equal(compute_host_signature(config->host_arena, config->facts),
                   config->host_signature))
        return false;
    config->remaining_budget = LIMIT_ALL_VALUES_BYTES;
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    scope.collects_facts = true;
    bool is_valid = config_revalidate_dependencies(config);
    dependency_scope_end_isolated(&scope);
    config->load_fact_uses = scope.fact_uses;
    return is_valid && (!config->has_computed_references || revalidate_references(config, facts));
}
