#include "expand/predefined.h"

#include "expand/detection_inputs.h"
#include "expand/host_identity.h"
#include "host/predefined.h"
#include "release/features.h"
#include "symbols/symbol.h"

static unsigned get_load_phases(FactId id)
{
    switch (id) {
    case ID_SUBSYSTEM:
    case ID_LOCALNAME:
    case ID_DETECTED_CPUS:
    case ID_TILDE:
        return PHASE_START | PHASE_END;
    case ID_HOSTNAME:
    case ID_FULL_HOSTNAME:
        return PHASE_AFTER_ROOT | PHASE_END;
    case ID_USERNAME:
    case ID_REAL_UID:
    case ID_REAL_GID:
    case ID_PID:
    case ID_PPID:
    case ID_IP_ADDRESS:
    case ID_IP_ADDRESS_IS_IPV6:
    case ID_IPV4_ADDRESS:
    case ID_IPV6_ADDRESS:
        return PHASE_END;
    default:
        return PHASE_START;
    }
}

static int64_t get_variable_limit(const Facts *facts, Str name)
{
    const Variable *variable = facts_find_variable(facts, name);
    int64_t limit;
    return variable && str_parse_int(str_trim(variable->value), &limit) && limit > 0 ? limit
                                                                                     : INT64_MAX;
}

static int64_t get_environment_cpu_limit(const Facts *facts)
{
    int64_t threads = get_variable_limit(facts, STR("OMP_THREAD_LIMIT"));
    int64_t allotted = get_variable_limit(facts, STR("SLURM_CPUS_ON_NODE"));
    return threads < allotted ? threads : allotted;
}

static bool is_assigned(Config *config, FactId id, LoadPhase phase)
{
    if (id == ID_DETECTED_CPUS_LIMIT)
        return phase != PHASE_AFTER_ROOT &&
               (get_environment_cpu_limit(config->facts) != INT64_MAX ||
                (phase == PHASE_START && facts_get(config->facts, predefined_get_name(id))));
    if (id == ID_CONFIG_ROOT && !release_has_feature(&config->options.release, FEATURE_CONFIG_ROOT))
        return phase == PHASE_START && facts_get(config->facts, predefined_get_name(id));
    return get_load_phases(id) & phase;
}

/* Before its second pass over the network knobs, HTCondor assigns the results of the first. */
static void assign_first_identity(Config *config, AssignmentTable *table)
{
    const Origin *origin = assignment_table_add_origin(
        config, table, (Origin){.kind = ORIGIN_FACT, .uses_root_settings = true});
    for (FactId id = 0; id < ID_NONE; id++)
        if (is_identity_macro(id))
            assignment_table_add(config, table,
                                 config_intern_symbol(config, predefined_get_name(id)), nullptr,
                                 origin);
}

void predefined_assign_macros(Config *config, AssignmentTable *table, LoadPhase phase)
{
    if (phase == PHASE_END && table_has_network_knob(config, table))
        assign_first_identity(config, table);
    const Origin *origin =
        assignment_table_add_origin(config, table, (Origin){.kind = ORIGIN_FACT});
    for (FactId id = 0; id < ID_NONE; id++)
        if (is_assigned(config, id, phase))
            assignment_table_add(config, table,
                                 config_intern_symbol(config, predefined_get_name(id)), nullptr,
                                 origin);
    if (phase != PHASE_START)
        return;
    if (!config->is_drop_in)
        assignment_table_add_custom_facts(config, table, true);
    assignment_table_add_custom_facts(config, table, false);
}

void predefined_mark_deferred(Config *config)
{
    Str names = STR("SUBSYSTEM LOCALNAME PID PPID USERNAME REAL_UID REAL_GID CondorIsAdmin EXECUTE "
                    "STARTER_SLOT_NAME");
    for (Str name; str_next_item(&names, &name);)
        config_intern_symbol(config, name)->flags |= SYMBOL_IS_DEFERRED;
}

static Str make_unknown_reference(Expansion *expansion, const Symbol *symbol, Str missing)
{
    expansion_mark_unknown(expansion, missing);
    expansion->value.flags |= VALUE_HAS_UNRESOLVED_SELF;
    expansion->is_raw_in_scratch = true;
    return STR_JOIN(expansion->config->scratch, STR("$("), symbol->name, STR(")"));
}

static Str escape_fact_text(Expansion *expansion, Str text)
{
    expansion->is_raw_in_scratch = true;
    if (!str_has_char(text, '$'))
        return text;
    expansion->value.flags |= VALUE_ESCAPES_FACT;
    Arena *scratch = expansion->config->scratch;
    Str raw = text_escape_references(scratch, text);
    if (!str_equal(text_expand_dollar_macros(scratch, raw), text))
        expansion_fail(expansion, "not-flat",
                       "HTCondor has no way to spell the text of this fact: %.*s",
                       STR_ARG(format_excerpt(scratch, text)));
    return raw;
}

static Str get_fact_text(Expansion *expansion, const Symbol *symbol, Str name)
{
    Str value = expansion_read_fact(expansion, name);
    return value.ptr ? escape_fact_text(expansion, value)
                     : make_unknown_reference(expansion, symbol, name);
}

/* Returns the fact that DETECTED_CPUS uses, or ID_NONE if that is unknown. */
static FactId select_cpu_count_fact(Expansion *expansion, const Assignment *assignment)
{
    BooleanSetting counts_threads =
        expansion_read_boolean(expansion, assignment->index, STR("COUNT_HYPERTHREAD_CPUS"));
    if (counts_threads == SETTING_UNKNOWN)
        return ID_NONE;
    return counts_threads == SETTING_FALSE ? ID_DETECTED_PHYSICAL_CPUS : ID_DETECTED_CPUS;
}

static Str get_detected_cpus(Expansion *expansion, const Assignment *assignment)
{
    FactId id = select_cpu_count_fact(expansion, assignment);
    return id == ID_NONE
               ? make_unknown_reference(expansion, assignment->symbol, assignment->symbol->name)
               : get_fact_text(expansion, assignment->symbol, predefined_get_name(id));
}

/* Returns the previous text of the name, for a macro that HTCondor does not assign. */
static Str get_previous_text(Expansion *expansion, const Assignment *assignment)
{
    const BuiltinDefault *builtin = assignment->symbol->builtin;
    if (!assignment->previous)
        return builtin ? builtin->text : STR("");
    Arena *temporary_arena = expansion->config->temporary_arena;
    ArenaMark mark = arena_get_mark(temporary_arena);
    const Value *previous = view_bind_entry(expansion->view, temporary_arena,
                                            lookup_result_create(assignment->previous));
    expansion_merge_temporary_dependencies(expansion, previous);
    expansion->value.flags |= previous->flags & (VALUE_HAS_UNRESOLVED_SELF | VALUE_MAY_BE_EMPTY);
    expansion->is_raw_in_scratch = true;
    Str raw = arena_copy(expansion->config->scratch, previous->raw);
    arena_rewind(temporary_arena, mark);
    return raw;
}

static Str get_identity_text(Expansion *expansion, const Assignment *assignment, FactId id)
{
    IdentityValue value = compute_identity_macro(expansion, assignment, id);
    if (value.status == IDENTITY_KNOWN)
        return escape_fact_text(expansion, value.text);
    if (value.status == IDENTITY_ABSENT)
        return get_previous_text(expansion, assignment);
    if (id == ID_IPV4_ADDRESS || id == ID_IPV6_ADDRESS)
        expansion->value.flags |= VALUE_MAY_BE_EMPTY;
    return make_unknown_reference(expansion, assignment->symbol, value.text);
}

static Str get_cpu_limit(Expansion *expansion, const Assignment *assignment)
{
    Config *config = expansion->config;
    Str fact_value = expansion_read_fact(expansion, assignment->symbol->name);
    if (fact_value.ptr && !assignment->previous)
        return escape_fact_text(expansion, fact_value);
    if (fact_value.ptr || select_cpu_count_fact(expansion, assignment) != ID_DETECTED_CPUS)
        return get_previous_text(expansion, assignment);
    int64_t limit = get_environment_cpu_limit(config->facts);
    int64_t cpus;
    if (!str_parse_int(expansion_read_fact(expansion, predefined_get_name(ID_DETECTED_CPUS)),
                       &cpus))
        return make_unknown_reference(expansion, assignment->symbol,
                                      predefined_get_name(ID_DETECTED_CPUS));
    return limit < cpus
               ? escape_fact_text(expansion, str_printf(config->scratch, "%lld", (long long)limit))
               : get_previous_text(expansion, assignment);
}

static Str get_daemon_name(Expansion *expansion, FactId id)
{
    Config *config = expansion->config;
    const ConfigOptions *options = &config->options;
    DaemonIdentity identity = expansion->view->identity;
    config_add_all_subsystems(config);
    expansion->value.prefix_dependencies = ALL_PREFIXES;
    if (options->subsystem.len) /* as typed, since HTCondor keeps the case */
        return escape_fact_text(expansion, id == ID_LOCALNAME && options->local_name.len
                                               ? options->local_name
                                               : options->subsystem);
    bool is_local = identity.local && (id == ID_LOCALNAME || !identity.subsystem);
    const Prefix *prefix = is_local ? identity.local : identity.subsystem;
    return prefix ? prefix->name : STR("DAEMON");
}

static Str get_condor_home(Expansion *expansion, const Assignment *assignment)
{
    Config *config = expansion->config;
    Str home = expansion_read_fact(expansion, assignment->symbol->name);
    if (home.ptr)
        return escape_fact_text(expansion, home);
    /* The user may be created later, so only a query of the current state treats it as missing. */
    if (facts_is_local_host(config->facts) &&
        (config->options.evaluate_nondeterministic || expansion->view->end_index != FINAL_SNAPSHOT))
        return get_previous_text(expansion, assignment);
    expansion->value.flags |= VALUE_MAY_BE_EMPTY;
    return make_unknown_reference(expansion, assignment->symbol, assignment->symbol->name);
}

static Str get_config_root(Expansion *expansion, const Symbol *symbol)
{
    Config *config = expansion->config;
    if (expansion->view->is_loading)
        return escape_fact_text(expansion, config->root_directory);
    Str fact_value = expansion_read_fact(expansion, symbol->name);
    if (fact_value.ptr || facts_is_local_host(config->facts))
        return escape_fact_text(expansion, fact_value.ptr ? fact_value : config->root_directory);
    return make_unknown_reference(expansion, symbol, symbol->name);
}

static Str format_version(Expansion *expansion)
{
    Buf text = {.arena = expansion->config->scratch};
    version_write(&text, expansion->config->options.release.version);
    return escape_fact_text(expansion, buf_get_str(&text));
}

Str predefined_get_text(Expansion *expansion, const Assignment *assignment)
{
    const Symbol *symbol = assignment->symbol;
    FactId id = predefined_find_id(symbol->name);
    Str fact_value;
    if (is_identity_macro(id))
        return get_identity_text(expansion, assignment, id);
    switch (id) {
    case ID_DETECTED_CPUS:
        return get_detected_cpus(expansion, assignment);
    case ID_DETECTED_CPUS_LIMIT:
        return get_cpu_limit(expansion, assignment);
    case ID_SUBSYSTEM:
    case ID_LOCALNAME:
        return get_daemon_name(expansion, id);
    case ID_TILDE:
        return get_condor_home(expansion, assignment);
    case ID_CONFIG_ROOT:
        return get_config_root(expansion, symbol);
    case ID_CONDOR_VERSION:
        return format_version(expansion);
    case ID_CondorIsAdmin:
        fact_value = expansion_read_fact(expansion, symbol->name);
        return fact_value.ptr ? escape_fact_text(expansion, fact_value) : STR("true");
    default:
        if (assignment->origin->label.len) /* a domain that the sources left empty */
            return assignment->origin->label;
        return get_fact_text(expansion, symbol, symbol->name);
    }
}

Str predefined_get_default(Expansion *expansion, Symbol *symbol)
{
    return symbol->builtin->from_build ? make_unknown_reference(expansion, symbol, symbol->name)
                                       : symbol->builtin->text;
}
