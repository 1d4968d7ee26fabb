/* Compares one knob, for every daemon that sees a distinct value. */
#include "base/str_replace.h"
#include "diff/side.h"
#include "resolve/resolve.h"

typedef struct {
    ViewPair pair;
    const Value *values[2];
    Str texts[2];
    bool differs, is_deferred;
} KnobDifference;

typedef struct {
    Comparison *comparison;
    Symbol *const *symbols;
    KnobDifference general;
    bool names_daemon; /* the general texts contain DEFAULT_SUBSYSTEM_NAME for each daemon's name */
    bool is_always_equal;
} KnobComparison;

static bool is_directory_only_change(const KnobComparison *knob_pair, const Str texts[2])
{
    const Comparison *comparison = knob_pair->comparison;
    Str name = knob_pair->symbols[NEW_SIDE]->name;
    if (!str_equal_nocase(name, STR("LOCAL_CONFIG_DIR")) &&
        !str_equal_nocase(name, STR("LOCAL_CONFIG_FILE")))
        return false;
    for (size_t i = 0; i < comparison->directory_count; i++) {
        const Str *paths = comparison->directory_pairs[i].paths;
        if (str_equal(
                replace_text(comparison->arena, texts[OLD_SIDE], paths[OLD_SIDE], paths[NEW_SIDE]),
                texts[NEW_SIDE]))
            return true;
    }
    return false;
}

/* Daemons keep such a text as written, and a job fills in what the sources do not define. */
static void read_per_job_texts(const KnobComparison *knob_pair, KnobDifference *difference)
{
    bool is_rewritten =
        !str_equal(difference->values[OLD_SIDE]->raw, difference->values[NEW_SIDE]->raw);
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        View **view = &difference->pair.views[side];
        if (!is_rewritten) {
            *view = view_get_flat(*view, VIEW_FLAT_FOR_DAEMON);
            difference->values[side] = view_get_value(*view, knob_pair->symbols[side]);
        }
        difference->texts[side] =
            is_rewritten ? difference->values[side]->raw : difference->values[side]->text;
    }
}

static KnobDifference compare_in_views(KnobComparison *knob_pair, ViewPair pair)
{
    Comparison *comparison = knob_pair->comparison;
    const Value *old_value = view_get_value(pair.views[OLD_SIDE], knob_pair->symbols[OLD_SIDE]);
    const Value *new_value = view_get_value(pair.views[NEW_SIDE], knob_pair->symbols[NEW_SIDE]);
    KnobDifference difference = {pair, {old_value, new_value}, .differs = false};
    const Knob *knob = knob_pair->symbols[NEW_SIDE]->knob;
    /* Folding follows the release, and in a slot type also where a number came from. */
    bool has_same_folding =
        !knob || (comparison->same_release && !(knob_get_notes(knob) & NOTE_SLOT_TYPE));
    if (knob_pair->is_always_equal && has_same_folding &&
        is_equal_on_all_hosts(comparison, pair, old_value, new_value))
        return difference;
    knob_pair->is_always_equal = false;
    bool is_per_job = resolve_is_per_job(knob_pair->symbols[OLD_SIDE], old_value->raw) ||
                      resolve_is_per_job(knob_pair->symbols[NEW_SIDE], new_value->raw);
    KnobDifference per_job = difference;
    if (is_per_job)
        read_per_job_texts(knob_pair, &per_job);
    if (!str_equal(per_job.texts[OLD_SIDE], per_job.texts[NEW_SIDE]))
        difference = per_job;
    else
        for (int side = OLD_SIDE; side <= NEW_SIDE; side++)
            difference.texts[side] =
                resolve_text(pair.views[side]->config, comparison->arena, knob_pair->symbols[side],
                             difference.values[side]);
    difference.differs = str_equal(difference.texts[OLD_SIDE], difference.texts[NEW_SIDE])
                             ? !is_per_job && (old_value->flags ^ new_value->flags) & VALUE_FAILED
                             : !is_directory_only_change(knob_pair, difference.texts);
    difference.is_deferred = !difference.differs && str_equal(old_value->text, new_value->text) &&
                             has_deferred_difference(comparison, pair, old_value, new_value);
    difference.differs |= difference.is_deferred;
    return difference;
}

static bool is_same_difference(const KnobDifference *a, const KnobDifference *b)
{
    return a->differs == b->differs &&
           (!a->differs || (str_equal(a->texts[OLD_SIDE], b->texts[OLD_SIDE]) &&
                            str_equal(a->texts[NEW_SIDE], b->texts[NEW_SIDE])));
}

/* Returns false if only defaults, facts and the release's implicit templates set `value`. */
static bool is_set_by_site(const Value *value)
{
    for (const Assignment *assignment = value->assignment; assignment;
         assignment = assignment->previous) {
        const Origin *root = assignment->origin->root;
        if (assignment->statement && (root->kind != ORIGIN_AUTO_USE || root->statement))
            return true;
    }
    return false;
}

static Change create_change(const KnobComparison *knob_pair, const KnobDifference *difference)
{
    Comparison *comparison = knob_pair->comparison;
    const Symbol *symbol =
        knob_pair
            ->symbols[knob_pair->symbols[NEW_SIDE]->flags & SYMBOL_IS_SET ? NEW_SIDE : OLD_SIDE];
    Change change = {CHANGE_KNOB, symbol->name, .knob = symbol->knob,
                     .is_deferred = difference->is_deferred};
    Version release = comparison->sides[NEW_SIDE]->config->options.release.version;
    change.is_read =
        knob_is_read(symbol->knob) && knob_get_presence(symbol->knob, release) < KNOB_NOT_YET_READ;
    if (symbol->builtin)
        change.name = symbol->builtin->name;
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        const Value *value = difference->values[side];
        change.texts[side] = difference->texts[side];
        change.fails[side] = value->flags & VALUE_FAILED && !difference->texts[side].len;
        change.is_private |= side_is_value_private(comparison->sides[side], value);
    }
    change.is_default = !is_set_by_site(difference->values[OLD_SIDE]) &&
                        !is_set_by_site(difference->values[NEW_SIDE]);
    change.is_derived_default =
        !difference->values[OLD_SIDE]->assignment && !difference->values[NEW_SIDE]->assignment &&
        str_equal(difference->values[OLD_SIDE]->raw, difference->values[NEW_SIDE]->raw);
    change.causes = find_change_causes(comparison, difference->pair, difference->values[OLD_SIDE],
                                       difference->values[NEW_SIDE]);
    return change;
}

/* A prefix that is unknown to `config` has no effect, unless the value uses the daemon's name. */
static const Prefix *find_config_prefix(Symbol *symbol, Config *config, const Prefix *prefix)
{
    if (!prefix)
        return nullptr;
    bool reads_own_name = (view_get_value(config->default_view, symbol)->prefix_dependencies |
                           config->control_prefixes) == ALL_PREFIXES;
    return reads_own_name ? config_intern_prefix(config, prefix->name)
                          : map_get(&config->prefixes, prefix->name);
}

static KnobDifference compare_for_daemon(KnobComparison *knob_pair, DaemonIdentity identity)
{
    ViewPair pair;
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        Config *config = knob_pair->comparison->sides[side]->config;
        pair.views[side] = config_get_view(
            config, (DaemonIdentity){
                        find_config_prefix(knob_pair->symbols[side], config, identity.subsystem),
                        find_config_prefix(knob_pair->symbols[side], config, identity.local)});
    }
    return compare_in_views(knob_pair, pair);
}

static bool is_same_ignoring_name(KnobComparison *knob_pair, const KnobDifference *difference,
                                  Str name)
{
    KnobDifference renamed = knob_pair->general;
    for (int side = OLD_SIDE; side <= NEW_SIDE && renamed.differs; side++)
        renamed.texts[side] = replace_text(knob_pair->comparison->arena, renamed.texts[side],
                                           STR(DEFAULT_SUBSYSTEM_NAME), name);
    bool is_same = is_same_difference(difference, &renamed);
    knob_pair->names_daemon |= is_same;
    return is_same;
}

/* Returns whether the difference for `identity` is not implied by a less specific name. */
static bool is_daemon_specific(KnobComparison *knob_pair, DaemonIdentity identity,
                               const KnobDifference *difference)
{
    if (!identity.subsystem || !identity.local)
        return !is_same_difference(difference, &knob_pair->general) &&
               !is_same_ignoring_name(knob_pair, difference,
                                      (identity.local ? identity.local : identity.subsystem)->name);
    KnobDifference by_subsystem =
        compare_for_daemon(knob_pair, (DaemonIdentity){identity.subsystem, nullptr});
    KnobDifference by_name =
        compare_for_daemon(knob_pair, (DaemonIdentity){nullptr, identity.local});
    return !is_same_difference(difference, &by_subsystem) &&
           !is_same_difference(difference, &by_name);
}

static int compare_daemons(const void *a, const void *b)
{
    return str_compare_nocase(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

/* Returns the views of either side that may differ from the default, keyed and sorted by daemon
 * name. */
static Map list_daemons(const KnobComparison *knob_pair)
{
    Arena *arena = knob_pair->comparison->arena;
    Map daemons = {.arena = arena};
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        Views views = config_list_symbol_views(knob_pair->comparison->sides[side]->config, arena,
                                               knob_pair->symbols[side]);
        for (size_t i = 1; i < views.count; i++)
            map_put(&daemons, format_identity(arena, views.items[i]->identity), views.items[i]);
    }
    if (daemons.count)
        qsort(daemons.entries, daemons.count, sizeof *daemons.entries, compare_daemons);
    return daemons;
}

/* Returns the daemons that the general change does not cover. */
static StrVec add_per_daemon_changes(KnobComparison *knob_pair, Changes *changes)
{
    Arena *arena = knob_pair->comparison->arena;
    Map daemons = list_daemons(knob_pair);
    StrVec exceptions = {};
    size_t first = changes->count;
    VEC(KnobDifference) differences = {};
    for (size_t i = 0; i < daemons.count; i++) {
        DaemonIdentity identity = ((View *)daemons.entries[i].value)->identity;
        KnobDifference difference = compare_for_daemon(knob_pair, identity);
        if (!is_daemon_specific(knob_pair, identity, &difference))
            continue;
        VEC_PUSH(arena, &exceptions, daemons.entries[i].key);
        if (!difference.differs)
            continue;
        size_t match_index = 0;
        while (match_index < differences.count &&
               !is_same_difference(&difference, &differences.items[match_index]))
            match_index++;
        if (match_index == differences.count) {
            VEC_PUSH(arena, &differences, difference);
            VEC_PUSH(arena, changes, create_change(knob_pair, &difference));
        }
        VEC_PUSH(arena, &changes->items[first + match_index].daemons, daemons.entries[i].key);
    }
    return exceptions;
}

bool compare_knob(Comparison *comparison, Symbol *const symbols[2], Changes *changes)
{
    KnobComparison knob_pair = {comparison, symbols, .is_always_equal = true};
    knob_pair.general = compare_for_daemon(&knob_pair, (DaemonIdentity){});
    StrVec exceptions = {};
    if (knob_pair.general.values[OLD_SIDE]->prefix_dependencies |
        knob_pair.general.values[NEW_SIDE]->prefix_dependencies)
        exceptions = add_per_daemon_changes(&knob_pair, changes);
    if (!knob_pair.general.differs)
        return knob_pair.is_always_equal;
    Change change = create_change(&knob_pair, &knob_pair.general);
    change.daemons = exceptions;
    change.is_general = true;
    for (int side = OLD_SIDE; side <= NEW_SIDE && knob_pair.names_daemon; side++)
        change.texts[side] = replace_text(comparison->arena, change.texts[side],
                                          STR(DEFAULT_SUBSYSTEM_NAME), STR("$(SUBSYSTEM)"));
    VEC_PUSH(comparison->arena, changes, change);
    return false;
}
