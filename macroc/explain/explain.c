/* A knob's value, its evaluation, the values of other daemons, and similar names. */
#include "explain/explain.h"

#include "base/str_replace.h"
#include "resolve/resolve.h"

static constexpr int MAX_SIMILAR = 5;
static constexpr int MAX_ARITHMETIC_BYTES = 200;

static Str describe_default_source(Explanation *explanation, const Symbol *symbol)
{
    Version version = release_get_table_version(&explanation->view->config->options.release);
    return symbol->builtin ? str_printf(explanation->arena, "default of %s",
                                        format_version_number(explanation->arena, version).ptr)
                           : STR("not set");
}

static Str describe_fact_source(Explanation *explanation, const Symbol *symbol, FileLine *location)
{
    const Fact *fact = facts_get(explanation->view->config->facts, symbol->name);
    if (!fact)
        return STR("set by HTCondor");
    *location = file_line_resolve_span(&explanation->locator, explanation->arena, fact->span);
    switch (fact->origin) {
    case FACT_DETECTED:
        return STR("fact, detected here");
    case FACT_FILE:
        return STR("fact");
    case FACT_PROBE:
        return STR("fact, from a probe");
    default:
        *location = (FileLine){};
        return fact->is_known ? STR("fact, from --fact") : STR("fact, from --declare");
    }
}

Str explain_source(Explanation *explanation, const Symbol *symbol, const Assignment *assignment,
                   FileLine *location)
{
    *location = (FileLine){};
    if (!assignment)
        return describe_default_source(explanation, symbol);
    if (!assignment->statement)
        return describe_fact_source(explanation, symbol, location);
    Span span = assignment->statement->span;
    *location = file_line_resolve_span(&explanation->locator, explanation->arena, span);
    return span.source->kind == SOURCE_TEMPLATE ? span.source->name : STR("");
}

static AdType get_number_type(KnobType type)
{
    if (type == KNOB_INT || type == KNOB_LONG)
        return AD_INT;
    return type == KNOB_DOUBLE ? AD_REAL : type == KNOB_BOOL ? AD_BOOL : AD_UNDEFINED;
}

static Str describe_result(Arena *arena, Str written, AdValue exact, Str result)
{
    int64_t integer;
    bool is_converted = exact.type == AD_REAL && str_parse_int(result, &integer);
    Str exact_text = is_converted ? format_real(arena, exact.real) : number_format(arena, exact);
    if (!exact_text.ptr || str_equal_nocase(exact_text, result))
        return str_printf(arena, "%.*s = %.*s", STR_ARG(written), STR_ARG(result));
    const char *change = is_converted && (double)integer != exact.real ? "truncated to" : "read as";
    if (str_equal(written, exact_text))
        return str_printf(arena, "%.*s, %s %.*s", STR_ARG(written), change, STR_ARG(result));
    return str_printf(arena, "%.*s = %.*s, %s %.*s", STR_ARG(written), STR_ARG(exact_text), change,
                      STR_ARG(result));
}

static Str describe_number_parse(Arena *arena, Str written, NumberResult number, KnobType type)
{
    if (number.is_impure)
        return STR("the daemon evaluates it: it depends on the clock, a random number or the host");
    if (number.status == NUMBER_LITERAL)
        return STR("");
    if (number.status == NUMBER_EVALUATED)
        return describe_result(arena, written, number.unconverted,
                               number_format(arena, number.value));
    if (number.status == NUMBER_BAD_SYNTAX)
        return str_printf(arena, "%.*s is not a valid %s or expression", STR_ARG(written),
                          knob_get_type_name(type));
    return str_printf(arena, "%.*s is not a valid %s: its value has type %s", STR_ARG(written),
                      knob_get_type_name(type), classad_get_type_name(number.value.type));
}

static Str describe_evaluation(const Explanation *explanation)
{
    Arena *arena = explanation->arena;
    Config *config = explanation->view->config;
    const Release *release = &config->options.release;
    Str text = value_get_text(config, explanation->value);
    Str written = utf8_abbreviate(arena, str_trim(text), MAX_ARITHMETIC_BYTES);
    KnobType type = knob_get_type(explanation->symbol->knob);
    if (!str_equal(text, explanation->text))
        return describe_result(arena, written, number_evaluate(arena, release, text).value,
                               explanation->text);
    if (!text.len || explanation->value->flags & VALUE_UNKNOWN ||
        get_number_type(type) == AD_UNDEFINED)
        return STR("");
    return describe_number_parse(arena, written,
                                 number_read(arena, release, text, get_number_type(type)), type);
}

/* Returns whether `value` of `symbol` is meaningful only when it is expanded for a job. */
static bool is_expanded_per_job(Config *config, const Symbol *symbol, const Value *value)
{
    return resolve_is_per_job(symbol, value->raw) ||
           (!symbol->knob && value->flags & VALUE_USES_UNDEFINED &&
            resolve_is_reached_by_jobs(config, symbol));
}

static Str get_text_in_view(const Explanation *explanation, View *view)
{
    const Value *value = view_get_value(view, explanation->symbol);
    if (is_expanded_per_job(view->config, explanation->symbol, value))
        return value->raw;
    return resolve_text(view->config, explanation->arena, explanation->symbol, value);
}

/* Returns whether the value for `view` is not implied by its subsystem or its local name alone. */
static bool is_daemon_specific(const Explanation *explanation, View *view, Str text,
                               bool *names_daemon)
{
    DaemonIdentity identity = view->identity;
    if (!identity.subsystem || !identity.local) {
        Str general = get_text_in_view(explanation, view->config->default_view);
        if (str_equal(text, general))
            return false;
        Str name = format_identity(explanation->arena, identity);
        bool is_renamed = str_equal(
            text, replace_text(explanation->arena, general, STR(DEFAULT_SUBSYSTEM_NAME), name));
        *names_daemon |= is_renamed;
        return !is_renamed;
    }
    View *by_subsystem =
        config_get_view(view->config, (DaemonIdentity){identity.subsystem, nullptr});
    View *by_name = config_get_view(view->config, (DaemonIdentity){nullptr, identity.local});
    return !str_equal(text, get_text_in_view(explanation, by_subsystem)) &&
           !str_equal(text, get_text_in_view(explanation, by_name));
}

static void explain_other_values(Explanation *explanation)
{
    Arena *arena = explanation->arena;
    Config *config = explanation->view->config;
    Views views = config_list_symbol_views(config, arena, explanation->symbol);
    Map positions = {.arena = arena, .is_case_sensitive = true};
    bool names_daemon = false;
    VEC_EACH (view, &views) {
        Str text = get_text_in_view(explanation, *view);
        bool is_default_view = *view == config->default_view;
        bool is_other = !str_equal(text, explanation->text);
        if (!is_other ||
            (!is_default_view && !is_daemon_specific(explanation, *view, text, &names_daemon)))
            continue;
        MapEntry *entry = map_ensure_entry(&positions, text);
        if (!entry->value) {
            const Value *value = view_get_value(*view, explanation->symbol);
            DaemonValue other = {.text = text};
            explain_source(explanation, value->symbol, value->assignment, &other.location);
            entry->value = NEW(arena, size_t);
            *(size_t *)entry->value = explanation->other_values.count;
            VEC_PUSH(arena, &explanation->other_values, other);
        }
        if (!is_default_view)
            VEC_PUSH(arena, &explanation->other_values.items[*(size_t *)entry->value].daemons,
                     format_identity(arena, (*view)->identity));
    }
    DaemonValue *general = explanation->other_values.items;
    if (names_daemon && general && !general->daemons.count)
        general->text =
            replace_text(arena, general->text, STR(DEFAULT_SUBSYSTEM_NAME), STR("$(SUBSYSTEM)"));
}

static void add_similar(Explanation *explanation, Map *seen, Str name)
{
    if (explanation->similar.count < MAX_SIMILAR && map_add(seen, name))
        VEC_PUSH(explanation->arena, &explanation->similar, name);
}

/* For each distance, the site's own names and facts come before HTCondor's. */
static void find_similar_names(Explanation *explanation)
{
    Config *config = explanation->view->config;
    Str name = explanation->symbol->name;
    Map seen = {.arena = explanation->arena};
    SimilarKnob similar[MAX_SIMILAR];
    size_t similar_count = catalog_find_similar_knobs(name, similar, MAX_SIMILAR);
    for (unsigned edits = 1; edits <= 2; edits++) {
        for (size_t id = 0; id < config_count_symbols(config) && name.len > 2 * edits; id++) {
            const Symbol *symbol = config_get_symbol(config, id);
            if (assignment_table_get_latest(explanation->view->table, symbol) &&
                str_compute_edit_distance(name, symbol->name, edits) == edits)
                add_similar(explanation, &seen, symbol->name);
        }
        for (size_t i = 0; i < similar_count; i++)
            if (edits == 2 || similar[i].similarity == SIMILAR_ONE_EDIT)
                add_similar(explanation, &seen, knob_get_name(similar[i].knob));
    }
}

Explanation *explain_knob(Arena *arena, View *view, Symbol *symbol)
{
    Explanation *explanation = NEW(arena, Explanation);
    *explanation = (Explanation){arena, view, locator_create(arena), symbol,
                                 .value = view_get_value(view, symbol)};
    explanation->text = get_text_in_view(explanation, view);
    explanation->is_per_job = is_expanded_per_job(view->config, symbol, explanation->value);
    explanation->evaluation = explanation->is_per_job ? STR("") : describe_evaluation(explanation);
    explain_settings(explanation);
    explain_expansion(explanation);
    explain_other_values(explanation);
    explain_referrers(explanation);
    explanation->is_unknown =
        !symbol->knob && !explanation->settings.count && !explanation->other_values.count;
    if (explanation->is_unknown)
        find_similar_names(explanation);
    return explanation;
}
