/* Reading a machine's policy and attributes from the configuration. */
#include "slots/machine.h"

#include "slots/assumed.h"
#include "slots/startd.h"

typedef struct {
    Startd *startd;
    Config *config;
    Arena *arena, *scratch;
    MachineOptions options;
    Findings *findings;
    Machine *machine;
    IdentifierSet identifiers;
    Buf knob_name;
} MachineBuilder;

static Str join_knob_name(MachineBuilder *builder, Str first, Str second)
{
    builder->knob_name.len = 0;
    buf_add(&builder->knob_name, first);
    buf_add(&builder->knob_name, second);
    return buf_get_str(&builder->knob_name);
}

static bool is_knob_defined(MachineBuilder *builder, Str knob)
{
    Symbol *symbol = config_find_symbol(builder->config, knob);
    return symbol && view_get_value(builder->startd->view, symbol)->flags & VALUE_EXISTS;
}

static Setting read_unprefixed_setting(MachineBuilder *builder, Str knob)
{
    return setting_read_knob(builder->startd->view, builder->arena, knob, knob);
}

/* Reads `prefix` + `knob` if that is defined, even as empty text, and otherwise `knob`. */
static Setting read_prefixed_setting(MachineBuilder *builder, Str prefix, Str name, Str knob)
{
    Str prefixed = join_knob_name(builder, prefix, knob);
    return setting_read_knob(builder->startd->view, builder->arena, name,
                             is_knob_defined(builder, prefixed) ? prefixed : knob);
}

/* Marks `setting`, and the identifiers in its text, as read by matching. */
static void mark_setting_needed(MachineBuilder *builder, Setting *setting)
{
    setting->is_needed = true;
    identifier_set_add_text(&builder->identifiers, setting->text);
    if (setting->unknown && builder->options.identifiers)
        report_unknown_value(builder->findings, setting->unknown, "matching jobs");
}

static Str read_list(MachineBuilder *builder, Str knob)
{
    Setting list = read_unprefixed_setting(builder, knob);
    if (list.unknown)
        mark_setting_needed(builder, &list);
    return list.text;
}

static Str read_lists(MachineBuilder *builder, Str first, Str second)
{
    Str a = read_list(builder, first), b = read_list(builder, second);
    return a.len && b.len ? str_printf(builder->arena, "%.*s %.*s", STR_ARG(a), STR_ARG(b))
           : a.len        ? a
                          : b;
}

static bool read_flag(MachineBuilder *builder, Str prefix, Str knob)
{
    Setting setting = read_prefixed_setting(builder, prefix, knob, knob);
    mark_setting_needed(builder, &setting);
    NumberResult flag =
        number_read(builder->arena, &builder->config->options.release, setting.text, AD_BOOL);
    return number_is_valid(&flag) && flag.value.boolean;
}

static Str format_type_prefix(MachineBuilder *builder, const SlotType *type)
{
    Buf prefix = {.arena = builder->scratch};
    buf_add(&prefix, STR("SLOT_TYPE_"));
    buf_add_int(&prefix, type->number);
    buf_add_char(&prefix, '_');
    return buf_finish(&prefix);
}

/* `slot_prefix` is empty for what all slots of the type have. */
static Settings read_attributes(MachineBuilder *builder, Str prefix, Str slot_prefix)
{
    Str lists[4] = {read_lists(builder, STR("STARTD_ATTRS"), STR("STARTD_EXPRS")),
                    read_list(builder, STR("SYSTEM_STARTD_ATTRS")),
                    read_list(builder, join_knob_name(builder, prefix, STR("STARTD_ATTRS")))};
    if (slot_prefix.len)
        lists[3] = read_list(builder, join_knob_name(builder, slot_prefix, STR("STARTD_ATTRS")));
    Settings settings = {};
    VEC_PUSH(builder->arena, &settings,
             read_prefixed_setting(builder, prefix, STR("SlotWeight"), STR("SLOT_WEIGHT")));
    for (size_t i = 0; i < COUNT(lists); i++) {
        for (Str name; str_next_item(&lists[i], &name);) {
            bool is_own = slot_prefix.len &&
                          is_knob_defined(builder, join_knob_name(builder, slot_prefix, name));
            /* START and RANK are the type's, whatever the lists say. */
            if (!str_equal_nocase(name, STR("START")) && !str_equal_nocase(name, STR("RANK")))
                VEC_PUSH(builder->arena, &settings,
                         read_prefixed_setting(builder, is_own ? slot_prefix : prefix, name, name));
        }
    }
    return settings;
}

static void read_sizes(MachineBuilder *builder, Str prefix, TypePolicy *policy)
{
    const Resources *resources = &builder->machine->layout->resources;
    policy->has_consumption_policy = read_flag(builder, prefix, STR("CONSUMPTION_POLICY"));
    for (size_t i = 0; i < (policy->has_consumption_policy ? resources->count : RESOURCE_SWAP);
         i++) {
        Str tag = resources->items[i].tag;
        Str knob = str_printf(builder->arena, "%s%.*s",
                              policy->has_consumption_policy ? "CONSUMPTION_"
                                                             : "MODIFY_REQUEST_EXPR_REQUEST",
                              STR_ARG(tag));
        policy->sizes[i] = read_prefixed_setting(builder, prefix, knob, knob);
        mark_setting_needed(builder, &policy->sizes[i]);
    }
}

static bool is_valid_expression(const MachineBuilder *builder, Str text)
{
    return classad_parse(builder->scratch, text,
                         release_get_dialect(&builder->config->options.release), nullptr);
}

/* Adds the attribute Healthy to `policy`, and its name to `conjunction`, if STARTD_HEALTH_EXPRS is
 * a valid list. */
static void read_health(MachineBuilder *builder, TypePolicy *policy, Buf *conjunction)
{
    Str checks = read_list(builder, STR("STARTD_HEALTH_EXPRS"));
    if (!checks.len)
        return;
    Str text = STR_JOIN(builder->arena, STR("min({"), checks, STR(", 1})"));
    if (!is_valid_expression(builder, text))
        return;
    VEC_PUSH(builder->arena, &policy->attributes, (Setting){STR("Healthy"), .text = text});
    buf_add(conjunction, STR("Healthy"));
}

/* Adds each defined clause that `list_knob` names to the attributes of `policy`, and its name to
 * `conjunction`. One that does not parse is never true, unless `skips_invalid` omits it. */
static void read_clauses(MachineBuilder *builder, Str prefix, Str list_knob, bool skips_invalid,
                         TypePolicy *policy, Buf *conjunction)
{
    Str names = read_list(builder, list_knob);
    for (Str name; str_next_item(&names, &name);) {
        if (list_has_item(STR("START WithinResourceLimits"), name))
            continue;
        Setting clause = read_prefixed_setting(builder, prefix, name, name);
        if (!clause.unknown &&
            (!clause.text.len || (skips_invalid && !is_valid_expression(builder, clause.text))))
            continue;
        VEC_PUSH(builder->arena, &policy->attributes, clause);
        buf_add(conjunction, conjunction->len ? STR(" && ") : STR(""));
        buf_add(conjunction, name);
    }
}

/* Sets POLICY_CLAUSES and POLICY_DYNAMIC_CLAUSES. A static slot has the clauses of a partitionable
 * one. */
static void read_requirements(MachineBuilder *builder, Str prefix, TypePolicy *policy)
{
    Buf own = {.arena = builder->arena}, dynamic = {.arena = builder->arena};
    read_health(builder, policy, &own);
    read_clauses(builder, prefix, STR("SLOT_REQUIREMENTS_CLAUSES"), false, policy, &own);
    buf_add(&dynamic, buf_get_str(&own));
    read_clauses(builder, prefix, STR("PSLOT_REQUIREMENTS_CLAUSES"), false, policy, &own);
    read_clauses(builder, prefix, STR("DSLOT_REQUIREMENTS_CLAUSES"), true, policy, &dynamic);
    policy->expressions[POLICY_CLAUSES] = (Setting){CLAUSES_ATTRIBUTE, .text = buf_get_str(&own)};
    policy->expressions[POLICY_DYNAMIC_CLAUSES] =
        (Setting){DYNAMIC_CLAUSES_ATTRIBUTE, .text = buf_get_str(&dynamic)};
    builder->machine->has_clauses |= own.len || dynamic.len;
    mark_setting_needed(builder, &policy->expressions[POLICY_CLAUSES]);
    mark_setting_needed(builder, &policy->expressions[POLICY_DYNAMIC_CLAUSES]);
}

static void read_policy(MachineBuilder *builder, const SlotType *type, TypePolicy *policy)
{
    static const char names[POLICY_CLAUSES][20] = {"Start", "Rank", "PREEMPT", "WANT_HOLD",
                                                   "WANT_HOLD_REASON"};
    Str prefix = format_type_prefix(builder, type);
    for (size_t i = 0; i < POLICY_CLAUSES; i++) {
        Str name = str_from_c(names[i]);
        policy->expressions[i] = read_prefixed_setting(builder, prefix, name, name);
    }
    /* PREEMPT matters here only where it leads to a hold. */
    for (size_t i = 0; i < POLICY_CLAUSES; i++) {
        Str hold = policy->expressions[POLICY_HOLD].text;
        if (i < POLICY_PREEMPT || (hold.len && !str_equal_nocase(hold, STR("false"))))
            mark_setting_needed(builder, &policy->expressions[i]);
        else
            policy->expressions[i].text.len = 0;
    }
    policy->attributes = read_attributes(builder, prefix, STR(""));
    if (release_has_feature(&builder->config->options.release, FEATURE_SLOT_REQUIREMENTS_CLAUSES))
        read_requirements(builder, prefix, policy);
    if (type->is_partitionable)
        read_sizes(builder, prefix, policy);
}

/* Returns the set of knob name prefixes that end in a digit and `_`, such as SLOT3_ or BIG12_. */
static Map *find_slot_prefixes(Config *config)
{
    Map *prefixes = NEW(config->arena, Map);
    prefixes->arena = config->arena;
    for (size_t id = 0; id < config_count_symbols(config); id++) {
        Str name = config_get_symbol(config, id)->name;
        for (size_t i = 1; i < name.len; i++)
            if (name.ptr[i] == '_' && is_digit(name.ptr[i - 1]))
                map_add(prefixes, str_slice(name, 0, i + 1));
    }
    return prefixes;
}

static void read_own_attributes(MachineBuilder *builder, const SlotRun *run)
{
    const Map *prefixes = builder->startd->slot_prefixes;
    Str name = run->type->name_prefix;
    for (size_t i = 0; i < prefixes->count; i++) {
        Str prefix = prefixes->entries[i].key;
        int64_t id;
        Str digits = str_slice(prefix, name.len, prefix.len - 1);
        if (str_has_prefix_nocase(prefix, name) && str_parse_int(digits, &id) &&
            digits.ptr[0] != '0' && id >= run->first_id && id < run->first_id + run->count)
            VEC_PUSH(
                builder->arena, &builder->machine->own_attributes,
                {id, read_attributes(builder, format_type_prefix(builder, run->type), prefix)});
    }
}

static bool mark_referenced_settings(MachineBuilder *builder, Settings *settings)
{
    const Map *identifiers = &builder->identifiers.map;
    size_t followed = identifiers->count;
    Map pending = {.arena = builder->scratch};
    bool found = false;
    VEC_EACH (setting, settings) {
        if (setting->is_needed)
            continue;
        if (identifier_set_can_reference(&builder->identifiers, setting->name)) {
            mark_setting_needed(builder, setting);
            found = true;
        } else if (setting->text.len) {
            map_put(&pending, setting->name, setting);
        }
    }
    /* Follow chains of attributes with a worklist, instead of one link per iteration. */
    for (; followed < identifiers->count; followed++) {
        Setting *setting = map_get(&pending, identifiers->entries[followed].key);
        if (setting)
            mark_setting_needed(builder, setting);
    }
    return found;
}

static void drop_unneeded_settings(MachineBuilder *builder, Settings *settings)
{
    size_t kept_count = 0;
    VEC_EACH (setting, settings)
        if (setting->is_needed || builder->options.keeps_all_attributes)
            settings->items[kept_count++] = *setting;
    settings->count = kept_count;
}

static NamedSlots find_named_slots(MachineBuilder *builder)
{
    if (identifier_set_has_name(&builder->identifiers, STR("eval")))
        return (NamedSlots){INT64_MAX, true};
    NamedSlots named = {};
    VEC_EACH (type, &builder->machine->layout->types)
        identifier_set_find_slots(&builder->identifiers, type->name_prefix, &named);
    return named;
}

/* Computes the transitive closure of attribute references by fixed-point iteration. */
static void mark_reachable_attributes(MachineBuilder *builder)
{
    Machine *machine = builder->machine;
    size_t type_count = machine->layout->types.count;
    for (bool found = true; found;) {
        found = false;
        NamedSlots named = machine->shared_names.len ? find_named_slots(builder) : (NamedSlots){};
        if (named.last_id) {
            machine->is_coupled = true;
            machine->last_shared_id = named.last_id;
            machine->shares_dynamic_slots = named.has_dynamic;
            identifier_set_add_text(&builder->identifiers, machine->shared_names);
        }
        for (size_t i = 0; i < type_count; i++)
            found |= mark_referenced_settings(builder, &machine->policies[i].attributes);
        VEC_EACH (own, &machine->own_attributes)
            found |= mark_referenced_settings(builder, &own->attributes);
    }
}

static bool has_id_references(MachineBuilder *builder)
{
    VEC_EACH (resource, &builder->machine->layout->resources)
        if (resource->ids.count &&
            identifier_set_can_reference(&builder->identifiers,
                                         join_knob_name(builder, STR("Assigned"), resource->tag)))
            return true;
    return false;
}

static void prune_attributes(MachineBuilder *builder)
{
    Machine *machine = builder->machine;
    IdentifierSet *identifiers = &builder->identifiers;
    /* Requests are compared with these attributes, which STARTD_ATTRS may replace. */
    VEC_EACH (resource, &machine->layout->resources)
        identifier_set_add_text(identifiers, resource->tag);
    mark_reachable_attributes(builder);
    machine->distinguishes_slots = identifier_set_can_reference(identifiers, STR("SlotID")) ||
                                   identifier_set_has_name(identifiers, STR("Name")) ||
                                   identifier_set_has_name(identifiers, STR("random")) ||
                                   has_id_references(builder);
    identifier_set_add_text(identifiers, builder->options.tie_breaker);
    mark_reachable_attributes(builder);
    for (size_t i = 0; i < machine->layout->types.count; i++)
        drop_unneeded_settings(builder, &machine->policies[i].attributes);
    VEC_EACH (own, &machine->own_attributes)
        drop_unneeded_settings(builder, &own->attributes);
}

static Str quote_string(Arena *arena, Str text)
{
    Buf out = {.arena = arena};
    classad_print_value(&out, ad_make_string(text));
    return buf_finish(&out);
}

static void read_host_attributes(MachineBuilder *builder)
{
    static const struct {
        char name[18], knob[18];
        bool is_number;
    } rows[] = {
        {"Arch", "ARCH", false},
        {"OpSys", "OPSYS", false},
        {"OpSysAndVer", "OPSYSANDVER", false},
        {"OpSysName", "OPSYSNAME", false},
        {"OpSysShortName", "OPSYSSHORTNAME", false},
        {"OpSysMajorVer", "OPSYSMAJORVER", true},
        {"OpSysVer", "OPSYSVER", true},
        {"DetectedCpus", "DETECTED_CPUS", true},
        {"DetectedMemory", "DETECTED_MEMORY", true},
        {"UidDomain", "UID_DOMAIN", false},
        {"FileSystemDomain", "FILESYSTEM_DOMAIN", false},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        Str name = str_from_c(rows[i].name);
        if (!builder->options.keeps_all_attributes &&
            !identifier_set_can_reference(&builder->identifiers, name))
            continue;
        Setting setting = setting_read_knob(builder->startd->view, builder->arena, name,
                                            str_from_c(rows[i].knob));
        if (setting.unknown && identifier_set_has_name(&builder->identifiers, name))
            mark_setting_needed(builder, &setting);
        if (setting.text.len && !rows[i].is_number)
            setting.text = quote_string(builder->arena, setting.text);
        VEC_PUSH(builder->arena, &builder->machine->attributes, setting);
    }
}

static void read_host_name(MachineBuilder *builder)
{
    const IdentifierSet *identifiers = &builder->identifiers;
    bool is_named = identifier_set_has_name(identifiers, STR("Machine")) ||
                    identifier_set_has_name(identifiers, STR("Name"));
    if (!is_named && !builder->options.keeps_all_attributes &&
        !identifier_set_has_name(identifiers, STR("eval")))
        return;
    Setting name = read_unprefixed_setting(builder, STR("FULL_HOSTNAME"));
    if (name.unknown && is_named)
        mark_setting_needed(builder, &name);
    builder->machine->name = name.text;
}

static void add_assumption(MachineBuilder *builder, Str name, Str text)
{
    Settings *assumptions = &builder->machine->assumptions;
    VEC_EACH (setting, assumptions)
        if (str_equal_nocase(setting->name, name))
            return;
    VEC_PUSH(builder->arena, assumptions, {.name = name, .text = text});
}

/* A fact supplies an attribute that the startd would detect. Only a --fact option may supply a site
 * attribute, such as a cron job's: other facts are macros, which may be unpublished by mistake. */
static void read_assumptions(MachineBuilder *builder)
{
    Facts *facts = builder->config->facts;
    for (size_t i = 0; i < facts_count_explicit(facts); i++) {
        const Fact *fact = facts_get_explicit(facts, i);
        if (!fact->is_known || !identifier_set_has_name(&builder->identifiers, fact->name) ||
            fact_is_predefined(fact->name) ||
            resource_find_by_tag(&builder->machine->layout->resources, fact->name) >= 0 ||
            !(fact->origin == FACT_OPTION || is_assumed_attribute(fact->name) ||
              attribute_match_ad_kinds(fact->name) & AD_MACHINE))
            continue;
        const Expr *expr = classad_parse(builder->arena, fact->value, 0, nullptr);
        add_assumption(builder, arena_copy(builder->arena, fact->name),
                       expr && classad_is_constant(expr)
                           ? arena_copy(builder->arena, fact->value)
                           : quote_string(builder->arena, fact->value));
    }
    const AssumedAttribute *row;
    for (size_t i = 0; (row = get_assumed_attribute(i)); i++)
        if (identifier_set_can_reference(&builder->identifiers, str_from_c(row->name)))
            add_assumption(builder, str_from_c(row->name), str_from_c(row->text));
}

Machine *machine_build_from_layout(const SlotLayout *layout, Arena *arena, Arena *scratch,
                                   MachineOptions options, Findings *findings)
{
    Startd *startd = layout->startd;
    Machine *machine = NEW(arena, Machine);
    MachineBuilder builder = {startd,
                              startd->config,
                              arena,
                              scratch,
                              options,
                              findings,
                              machine,
                              .identifiers = {{.arena = scratch}, options.identifiers},
                              .knob_name.arena = scratch};
    machine->layout = layout = layout_clone(layout, arena);
    machine->dialect = release_get_dialect(&startd->config->options.release);
    machine->policies = NEW_ARRAY(arena, TypePolicy, layout->types.count);
    for (size_t i = 0; i < layout->types.count; i++)
        machine->policies[i].sizes = NEW_ARRAY(arena, Setting, layout->resources.count);
    if (!options.identifiers && !options.keeps_all_attributes)
        return machine;
    if (!startd->slot_prefixes)
        startd->slot_prefixes = find_slot_prefixes(startd->config);
    for (size_t i = 0; i < layout->types.count; i++) {
        const SlotType *type = &layout->types.items[i];
        if (type->created_count)
            read_policy(&builder, type, &machine->policies[i]);
        machine->is_coupled |= type->created_count && type->is_backfill;
    }
    VEC_EACH (run, &layout->runs)
        read_own_attributes(&builder, run);
    machine->must_modify = read_flag(&builder, STR(""), STR("MUST_MODIFY_REQUEST_EXPRS"));
    machine->shared_names =
        read_lists(&builder, STR("STARTD_SLOT_ATTRS"), STR("SYSTEM_STARTD_SLOT_ATTRS"));
    machine->job_names =
        read_lists(&builder, STR("STARTD_JOB_ATTRS"), STR("SYSTEM_STARTD_JOB_ATTRS"));
    prune_attributes(&builder);
    read_host_attributes(&builder);
    read_host_name(&builder);
    read_assumptions(&builder);
    machine->is_coupled |= identifier_set_has_name(&builder.identifiers, STR("TotalSlots"));
    machine->reads_ids = has_id_references(&builder);
    machine->is_unique = identifier_set_has_name(&builder.identifiers, STR("random"));
    machine->reads_clock = identifier_set_has_name(&builder.identifiers, STR("time")) ||
                           identifier_set_has_name(&builder.identifiers, STR("CurrentTime"));
    return machine;
}
