/* Root-cause analysis: a memoized depth-first search from two differing values to the edits.
 *
 * If the raw texts differ, the knob's own statements are compared. For one that the other side
 * has but skips, the search continues with its condition. Then it follows the references that
 * both sides have and whose values differ. */
#include "diff/side.h"
#include "explain/statement_index.h"
#include "syntax/append.h"

static constexpr int MAX_STATEMENT_BYTES = 200;
static constexpr int MAX_NESTED_CONDITIONS = 20;
static constexpr int MAX_CONDITION_DEPTH = 1000;

typedef struct {
    Comparison *comparison;
    Arena *arena;
    ViewPair pair;
    unsigned condition_depth; /* the nesting depth of traced conditions */
    unsigned depth;           /* of references: each condition may start another 10,000 */
} CauseTracer;

/* A search for the causes of one condition's changed result. */
typedef struct {
    CauseTracer *tracer;
    Causes causes;
} InputTrace;

/* The cached result of that search for one daemon. */
typedef struct {
    ViewPair pair;
    Causes causes;
} BranchChangeCause;

static Causes trace_difference(CauseTracer *tracer, const Value *old_value, const Value *new_value);

static void add_cause(Causes *causes, const Cause *cause)
{
    for (size_t i = 0; i < causes->count; i++) {
        const Cause *existing = causes->items[i];
        if (existing->kind == cause->kind && existing->location.line == cause->location.line &&
            str_equal(existing->location.file, cause->location.file) &&
            str_equal(existing->text, cause->text))
            return;
    }
    if (causes->count < MAX_CAUSES)
        causes->items[causes->count++] = cause;
    else
        causes->has_more = true;
}

static void add_causes(Causes *causes, Causes more)
{
    for (size_t i = 0; i < more.count; i++)
        add_cause(causes, more.items[i]);
    causes->has_more |= more.has_more;
}

static const Cause *clone_cause(const CauseTracer *tracer, Cause cause)
{
    return memcpy(NEW(tracer->arena, Cause), &cause, sizeof cause);
}

static const Cause *make_statement_cause(const CauseTracer *tracer, CauseKind kind, int side,
                                         const Statement *statement)
{
    Str text = utf8_abbreviate(tracer->arena, format_statement(tracer->arena, statement),
                               MAX_STATEMENT_BYTES);
    return clone_cause(
        tracer,
        (Cause){kind, statement->kind == STATEMENT_ASSIGN ? statement->name : STR(""), text,
                side_get_location(tracer->comparison->sides[side], tracer->arena, statement->span),
                .is_private =
                    side_is_private_span(tracer->comparison->sides[side], statement->span)});
}

static const Cause *make_release_cause(const CauseTracer *tracer)
{
    Str versions[2];
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++)
        versions[side] = format_version_number(
            tracer->arena, tracer->pair.views[side]->config->options.release.version);
    return clone_cause(tracer, (Cause){CAUSE_RELEASE, .text = str_printf(tracer->arena, "%s -> %s",
                                                                         versions[OLD_SIDE].ptr,
                                                                         versions[NEW_SIDE].ptr)});
}

static void trace_input(void *context, NameUse name_use)
{
    InputTrace *inputs = context;
    View **views = inputs->tracer->pair.views;
    if (name_use.is_prefix || name_use.kind == REFERENCE_ENV)
        return;
    const Value *old_value = view_get_value_by_name(views[OLD_SIDE], name_use.name),
                *new_value = view_get_value_by_name(views[NEW_SIDE], name_use.name);
    if (!str_equal(old_value->text, new_value->text) || !old_value->raw.len != !new_value->raw.len)
        add_causes(&inputs->causes, trace_difference(inputs->tracer, old_value, new_value));
}

/* Returns the causes of differences in the names that `statement` uses, or `knob` if it is NULL. */
static Causes trace_inputs(CauseTracer *tracer, int side, const Statement *statement, Str knob)
{
    InputTrace inputs = {.tracer = tracer};
    if (tracer->condition_depth == MAX_NESTED_CONDITIONS || tracer->depth > MAX_CONDITION_DEPTH)
        return inputs.causes;
    tracer->condition_depth++;
    if (knob.len)
        trace_input(&inputs, (NameUse){.name = knob});
    else
        statement_visit_name_uses(statement, trace_input, &inputs);
    tracer->condition_depth--;
    for (size_t i = 0; statement && !knob.len && i < inputs.causes.count; i++) {
        Cause cause = *inputs.causes.items[i];
        cause.condition =
            side_get_location(tracer->comparison->sides[side], tracer->arena, statement->span);
        inputs.causes.items[i] = clone_cause(tracer, cause);
    }
    return inputs.causes;
}

static const StatementIndex *get_statement_index(const CauseTracer *tracer, int side)
{
    return statement_index_get(&tracer->comparison->sides[side]->indexes,
                               tracer->pair.views[side]->table);
}

/* Returns the branch in which `side` skips a statement with the same text, or NULL. */
static const Origin *find_skipping_branch(const CauseTracer *tracer, int side,
                                          const Statement *statement)
{
    if (!tracer->pair.views[side]->table->skipped.count)
        return nullptr;
    return map_get(&get_statement_index(tracer, side)->skipped,
                   format_statement(tracer->arena, statement));
}

/* Returns whether the other side skips `statement` and `side` never does. */
static bool is_newly_skipped(const CauseTracer *tracer, int side, const Statement *statement)
{
    return find_skipping_branch(tracer, !side, statement) &&
           !find_skipping_branch(tracer, side, statement);
}

/* `taken` contains a statement on `side`, and `skipping` contains the same text on the other side.
 */
static Causes trace_branches(CauseTracer *tracer, int side, const Origin *taken,
                             const Origin *skipping)
{
    for (; skipping->state == BRANCH_UNREACHED; skipping = skipping->parent)
        taken = taken && taken->kind == ORIGIN_BRANCH ? taken->parent : nullptr;
    size_t steps = branch_count_steps_to_taken(get_statement_index(tracer, !side), skipping);
    skipping = branch_get_previous(get_statement_index(tracer, !side), skipping, steps);
    taken = branch_get_previous(get_statement_index(tracer, side), taken, steps);
    Causes causes = {};
    if (!skipping)
        return causes;
    const Origin *new_branch = side == NEW_SIDE ? taken : skipping;
    if (taken && str_equal(taken->statement->value, skipping->statement->value))
        causes = trace_inputs(tracer, NEW_SIDE, new_branch->statement, STR(""));
    if (!causes.count)
        add_cause(&causes, new_branch ? make_statement_cause(tracer, CAUSE_CONDITION, NEW_SIDE,
                                                             new_branch->statement)
                                      : make_statement_cause(tracer, CAUSE_REMOVED, OLD_SIDE,
                                                             skipping->statement));
    return causes;
}

/* Memoizes trace_branches(), since one long condition may enclose many knobs. */
static Causes trace_branches_once(CauseTracer *tracer, int side, const Origin *taken,
                                  const Origin *skipping)
{
    BranchChangeCause *cached =
        map_get_by_pair(&tracer->comparison->branch_causes, taken, skipping);
    if (cached && memcmp(&cached->pair, &tracer->pair, sizeof cached->pair) == 0)
        return cached->causes;
    cached = NEW(tracer->arena, BranchChangeCause);
    *cached = (BranchChangeCause){tracer->pair, trace_branches(tracer, side, taken, skipping)};
    if (!tracer->condition_depth) /* a nested result may be truncated */
        map_put_by_pair(&tracer->comparison->branch_causes, taken, skipping, cached);
    return cached->causes;
}

static bool has_executed_statement(const CauseTracer *tracer, int side, const Statement *statement)
{
    return map_get(&get_statement_index(tracer, side)->uses,
                   format_statement(tracer->arena, statement));
}

/* Returns the causes in the origin chain for which only `side` executes `assignment`. */
static Causes trace_origin_chain(CauseTracer *tracer, int side, const Assignment *assignment)
{
    const Statement *statement = assignment->statement;
    for (const Origin *origin = assignment->origin; origin; origin = origin->parent) {
        if (statement && is_newly_skipped(tracer, side, statement))
            return trace_branches_once(tracer, side, origin,
                                       find_skipping_branch(tracer, !side, statement));
        bool is_call = origin->kind == ORIGIN_USE || origin->kind == ORIGIN_INCLUDE;
        statement = is_call ? origin->statement : nullptr;
        Causes causes = {};
        if (origin->kind == ORIGIN_AUTO_USE)
            causes = trace_inputs(tracer, side, nullptr, origin->label);
        else if (is_call && str_has_char(statement->value, '$'))
            causes = trace_inputs(tracer, side, statement, STR(""));
        if (causes.count)
            return causes;
    }
    return (Causes){};
}

/* Returns the site's `use` for an `assignment` in one of HTCondor's templates, or NULL. */
static const Statement *find_user_statement(const Assignment *assignment)
{
    const Statement *statement = assignment->statement;
    for (const Origin *origin = assignment->origin;
         origin && statement && statement->span.source->kind == SOURCE_TEMPLATE;
         origin = origin->parent)
        statement = origin->kind == ORIGIN_USE || origin->kind == ORIGIN_AUTO_USE
                        ? origin->statement
                        : statement;
    return statement;
}

static void add_unmatched_assignment(CauseTracer *tracer, int side, const Assignment *assignment,
                                     Causes *causes)
{
    const Statement *written = find_user_statement(assignment);
    bool is_in_template = written != assignment->statement;
    bool is_release_change = is_in_template && !tracer->comparison->same_release &&
                             (!written || has_executed_statement(tracer, !side, written));
    Causes origin_causes =
        is_release_change ? (Causes){} : trace_origin_chain(tracer, side, assignment);
    if (origin_causes.count)
        add_causes(causes, origin_causes);
    else if (is_release_change)
        add_cause(causes, make_release_cause(tracer));
    else if (written)
        add_cause(causes, make_statement_cause(tracer, side == NEW_SIDE ? CAUSE_SET : CAUSE_REMOVED,
                                               side, written));
}

static Str build_assignment_key(Arena *arena, const Assignment *assignment)
{
    Buf key = {.arena = arena};
    buf_add_int(&key, (int64_t)assignment->symbol->name.len); /* distinguishes the prefixes */
    buf_add_char(&key, ' ');
    buf_add(&key, statement_find_append_operator(assignment->statement).text);
    buf_add_char(&key, ' ');
    buf_add(&key, assignment->statement->value);
    return buf_finish(&key);
}

static void count_history(CauseTracer *tracer, int side, Str name, Map *counts)
{
    const View *view = tracer->pair.views[side];
    const Symbol *symbol = config_find_symbol(view->config, name);
    for (const Assignment *assignment = symbol ? assignment_table_get_latest(view->table, symbol)
                                               : nullptr;
         assignment; assignment = assignment->previous) {
        if (!assignment->statement)
            continue;
        MapEntry *entry = map_ensure_entry(counts, build_assignment_key(tracer->arena, assignment));
        entry->value = entry->value ? entry->value : NEW(tracer->arena, size_t);
        ++*(size_t *)entry->value;
    }
}

/* Adds the assignments of `value` that are missing on the other side. */
static void add_unmatched_assignments(CauseTracer *tracer, int side, const Value *value,
                                      Causes *causes)
{
    Map counts = {.arena = tracer->arena, .is_case_sensitive = true};
    Symbol *plain = config_get_base_symbol(tracer->pair.views[side]->config, value->symbol);
    count_history(tracer, !side, plain->name, &counts);
    if (plain != value->symbol)
        count_history(tracer, !side, value->symbol->name, &counts);
    size_t self_substitution_count = value->detail ? value->detail->self_substitution_count : 0;
    Map seen = {.arena = tracer->arena, .is_case_sensitive = true};
    for (size_t i = 0; i <= self_substitution_count && !causes->has_more; i++) {
        const Assignment *part = i < self_substitution_count
                                     ? value->detail->self_substitutions[i].previous
                                     : value->assignment;
        if (!part || !part->statement ||
            (self_substitution_count && map_get_by_pointer(&seen, part)))
            continue;
        if (self_substitution_count)
            map_put_by_pointer(&seen, part, tracer);
        size_t *count = map_get(&counts, build_assignment_key(tracer->arena, part));
        if (count && *count)
            --*count;
        else
            add_unmatched_assignment(tracer, side, part, causes);
    }
}

static bool has_source_statement(const Value *value)
{
    return value->assignment && value->assignment->statement;
}

static bool is_based_on(const Value *value, bool is_fact)
{
    for (size_t i = 0; value->detail && i < value->detail->self_substitution_count; i++) {
        const Assignment *earlier = value->detail->self_substitutions[i].previous;
        if (is_fact ? earlier && !earlier->statement : !earlier)
            return true;
    }
    return !has_source_statement(value) && is_fact == (value->assignment != nullptr);
}

static Causes trace_fact(CauseTracer *tracer, Str name)
{
    Causes causes = {};
    for (Str knobs = STR(DETECTION_OVERRIDE_KNOBS), knob; str_next_item(&knobs, &knob);)
        if (list_has_item(get_overridden_facts(knob), name))
            add_causes(&causes, trace_inputs(tracer, NEW_SIDE, nullptr, knob));
    bool is_release_change =
        !tracer->comparison->same_release &&
        (tracer->comparison->same_facts || str_equal_nocase(name, STR("CONDOR_VERSION")));
    if (!causes.count)
        add_cause(&causes, is_release_change
                               ? make_release_cause(tracer)
                               : clone_cause(tracer, (Cause){CAUSE_FACT, name, .text = name}));
    return causes;
}

static Causes trace_own_text(CauseTracer *tracer, const Value *old_value, const Value *new_value)
{
    Causes causes = {};
    add_unmatched_assignments(tracer, NEW_SIDE, new_value, &causes);
    if (!causes.count)
        add_unmatched_assignments(tracer, OLD_SIDE, old_value, &causes);
    if (causes.count)
        return causes;
    bool uses_fact = is_based_on(old_value, true) || is_based_on(new_value, true);
    if (uses_fact && (!tracer->comparison->same_facts ||
                      (!has_source_statement(old_value) && !has_source_statement(new_value))))
        return trace_fact(tracer, new_value->symbol->name);
    if ((!has_source_statement(old_value) && !has_source_statement(new_value)) ||
        (!tracer->comparison->same_release && is_based_on(old_value, false) &&
         is_based_on(new_value, false))) {
        add_cause(&causes, make_release_cause(tracer));
        return causes;
    }
    int side = has_source_statement(new_value) ? NEW_SIDE : OLD_SIDE;
    const Assignment *last = (side == NEW_SIDE ? new_value : old_value)->assignment;
    const Statement *written = find_user_statement(last);
    add_cause(&causes,
              make_statement_cause(tracer, CAUSE_MOVED, side, written ? written : last->statement));
    return causes;
}

static const Value *find_matching_value(const CauseTracer *tracer, const Value *old_value,
                                        const Substitution *substitution, size_t index,
                                        Map *by_name)
{
    if (index < old_value->substitution_count && old_value->substitutions[index].symbol &&
        str_equal_nocase(old_value->substitutions[index].symbol->name, substitution->symbol->name))
        return old_value->substitutions[index].value;
    for (size_t i = by_name->arena ? old_value->substitution_count : 0;
         i < old_value->substitution_count; i++) {
        by_name->arena = tracer->arena;
        if (old_value->substitutions[i].symbol)
            map_put(by_name, old_value->substitutions[i].symbol->name,
                    (void *)old_value->substitutions[i].value);
    }
    return map_get(by_name, substitution->symbol->name);
}

static void trace_references(CauseTracer *tracer, const Value *old_value, const Value *new_value,
                             Causes *causes)
{
    Map by_name = {};
    for (size_t i = 0; i < new_value->substitution_count && !causes->has_more; i++) {
        const Substitution *substitution = &new_value->substitutions[i];
        const Value *before =
            substitution->value ? find_matching_value(tracer, old_value, substitution, i, &by_name)
                                : nullptr;
        if (!before)
            continue;
        const Value *after = substitution->value;
        /* MEMORY may be the detected memory on one side only. */
        if (substitution->symbol == tracer->pair.views[NEW_SIDE]->config->memory_symbol &&
            !str_equal_nocase(before->symbol->name, after->symbol->name)) {
            before =
                view_get_value_by_name(tracer->pair.views[OLD_SIDE], substitution->symbol->name);
            after = view_get_value(tracer->pair.views[NEW_SIDE], substitution->symbol);
        }
        if (!str_equal(before->text, after->text) || !before->raw.len != !after->raw.len ||
            has_deferred_difference(tracer->comparison, tracer->pair, before, after))
            add_causes(causes, trace_difference(tracer, before, after));
    }
}

static Causes trace_difference(CauseTracer *tracer, const Value *old_value, const Value *new_value)
{
    Causes *known = map_get_by_pair(&tracer->comparison->causes, old_value, new_value);
    if (known)
        return *known;
    /* An empty entry breaks cycles: a condition may test the knob that its branch sets. */
    known = NEW(tracer->arena, Causes);
    map_put_by_pair(&tracer->comparison->causes, old_value, new_value, known);
    tracer->depth++;
    Causes causes = str_equal(old_value->raw, new_value->raw)
                        ? (Causes){}
                        : trace_own_text(tracer, old_value, new_value);
    trace_references(tracer, old_value, new_value, &causes);
    tracer->depth--;
    if (!causes.count && !tracer->comparison->same_release)
        add_cause(&causes, make_release_cause(tracer));
    else if (!causes.count && str_find(new_value->raw, STR("$ENV(")) != STR_NONE)
        add_cause(&causes, clone_cause(tracer, (Cause){.kind = CAUSE_ENVIRONMENT}));
    return *known = causes;
}

Causes find_change_causes(Comparison *comparison, ViewPair pair, const Value *old_value,
                          const Value *new_value)
{
    CauseTracer tracer = {comparison, comparison->arena, pair, 0, 0};
    return trace_difference(&tracer, old_value, new_value);
}
