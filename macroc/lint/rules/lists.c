/* Lists that name other knobs, and the knobs that count only if a list names them. */
#include "lint/rules/checks.h"
#include "lint/spelling.h"

DEFINE_RULE(
    DAEMON_LIST, LISTS, 10, "daemon-list", AS_ERROR, NO_FIX,
    "an entry of DAEMON_LIST has no program",
    "Each entry is the name of a macro that contains the daemon's path. If one has none, the "
    "master exits, and so no daemon runs on the host.",
    "", "DAEMON_LIST = MASTER, STARD\n", "DAEMON_LIST = MASTER, STARTD\n",
    ON_VALUE(40, WHEN_LIST, check_list));

DEFINE_RULE(
    UNDEFINED_LIST_ENTRY, LISTS, 20, "undefined-list-entry", AS_ERROR, NO_FIX,
    "a list names a transform, route, requirement, policy or cron job that is not defined",
    "The daemon skips the entry, with at most a line in its log. A cron job needs an "
    "`_EXECUTABLE`, and a `_PERIOD` unless its mode is OneShot or OnDemand.",
    "",
    "SUBMIT_REQUIREMENT_NAMES = MaxCpus MaxDisk\nSUBMIT_REQUIREMENT_MaxCpus = RequestCpus <= 32\n",
    "SUBMIT_REQUIREMENT_NAMES = MaxCpus\nSUBMIT_REQUIREMENT_MaxCpus = RequestCpus <= 32\n");

DEFINE_RULE(UNLISTED_ENTRY, LISTS, 30, "unlisted-entry", AS_WARNING, NO_FIX,
            "a transform, route, requirement, policy or cron job is defined, but not in its list",
            "Daemons read only the entries that the list names, so this one never applies.", "",
            "SYSTEM_PERIODIC_HOLD_Restarts = NumJobStarts > 10\n",
            "SYSTEM_PERIODIC_HOLD_NAMES = $(SYSTEM_PERIODIC_HOLD_NAMES) Restarts\n"
            "SYSTEM_PERIODIC_HOLD_Restarts = NumJobStarts > 10\n");

/* Bounds the search for an entry in earlier lists, so that the total cost stays linear. */
static constexpr size_t ENTRY_SEARCH_BUDGET = 16000;
static constexpr size_t SEARCH_STEP_COST = 16;

static Symbol *find_entry_knob(Lint *lint, const EntryKind *kind, Str entry, Str suffix)
{
    return lint_find_symbol(lint, str_from_c(kind->prefix), entry, suffix);
}

/* Returns true if the knob is defined, even as empty text, which disables an entry. */
static bool is_defined(Lint *lint, Str prefix, Str entry, Str suffix)
{
    const Symbol *symbol = lint_find_symbol(lint, prefix, entry, suffix);
    if (symbol)
        return symbol->flags & SYMBOL_IS_SET || symbol->builtin || symbol->prefix_dependencies ||
               assignment_table_get_latest(lint->config->tables.items[0], symbol);
    Str name = STR_JOIN(lint->arena, prefix, entry, suffix);
    BuiltinDefault builtin;
    return release_find_builtin(lint->release, name, str_hash_nocase(name), &builtin) &&
           (builtin.has_default || builtin.prefixes.len);
}

/* Returns the suffix of the required knob that `entry` is missing, or NULL. */
static const char *find_missing_suffix(Lint *lint, View *view, const EntryKind *kind, Str entry)
{
    Str prefix = str_from_c(kind->prefix);
    if (!kind->is_cron)
        return is_defined(lint, prefix, entry, STR("")) ? nullptr : "";
    if (!is_defined(lint, prefix, entry, STR("_EXECUTABLE")))
        return "_EXECUTABLE";
    if (name_is_in_class(prefix, CLASS_UNSCHEDULED_JOB) ||
        is_defined(lint, prefix, entry, STR("_PERIOD")))
        return nullptr;
    Symbol *symbol = find_entry_knob(lint, kind, entry, STR("_MODE"));
    const Value *mode = symbol ? view_get_value(view, symbol) : nullptr;
    bool needs_period =
        !value_is_nonempty(mode) || is_word_in_list(str_trim(mode->text), "Periodic WaitForExit");
    return needs_period && !(symbol && symbol->prefix_dependencies) ? "_PERIOD" : nullptr;
}

/* Older routers also take the names of routes from JOB_ROUTER_ENTRIES. */
static bool has_old_routes(Lint *lint, const EntryKind *kind)
{
    return strcmp(kind->label, "route") == 0 && is_any_member_assigned(lint, CLASS_OLD_ROUTES);
}

/* Returns whether `similar`, which may be NULL, is evidently the definition of the undefined
 * `entry`: it belongs to no listed entry, and differs in more than a digit. */
static bool is_misspelled_entry(Lint *lint, const LintValue *lint_value, const EntryKind *kind,
                                Str entry, const Symbol *similar)
{
    if (!similar)
        return false;
    Str other = str_skip(similar->name, strlen(kind->prefix));
    other = kind->is_cron ? str_slice(other, 0, str_find_last_char(other, '_')) : other;
    return str_equal_nocase(entry, other) ||
           (!list_has_item(lint_value->value->text, other) &&
            !str_equal_nocase(strip_digits(lint, entry), strip_digits(lint, other)));
}

static void check_entries(Lint *lint, LintValue *lint_value, const EntryKind *kind)
{
    Str rest = lint_value->value->text;
    size_t error_count = 0;
    for (Str entry; str_next_item(&rest, &entry);) {
        const char *missing = find_missing_suffix(lint, lint_value->view, kind, entry);
        if (!missing || str_has_char(entry, '$') || str_equal(entry, STR("*")))
            continue;
        const Symbol *similar = lint_find_similar_macro(
            lint, str_printf(lint->arena, "%s%.*s%s", kind->prefix, STR_ARG(entry), missing));
        if (lint->is_fragment && !is_misspelled_entry(lint, lint_value, kind, entry, similar))
            continue;
        if (!error_count++ &&
            (has_old_routes(lint, kind) || lint_report_misparse_instead(lint, lint_value)))
            return;
        Finding *finding = lint_report_finding(
            lint, RULE_UNDEFINED_LIST_ENTRY, value_get_own_span(lint_value->value, entry),
            "the %s `%s` is skipped, since nothing sets %s%s%s", kind->label,
            lint_quote_text(lint, entry), kind->prefix, lint_quote_text(lint, entry), missing);
        finding_set_subject(finding, entry);
        if (similar)
            finding_add_note(finding, assignment_get_span(lint_get_last_assignment(lint, similar)),
                             "a similar name is set here");
        finding_add_help(finding, "set it, or remove the entry from %.*s",
                         STR_ARG(lint_value->name));
    }
}

static Str find_similar_daemon(Str entry)
{
    Str daemons = name_class_get_members(CLASS_COMMON_DAEMON);
    bool may_be_typo = is_knob_name(entry) && !is_digit(entry.ptr[entry.len - 1]);
    for (Str other; may_be_typo && str_next_item(&daemons, &other);)
        if (str_compute_edit_distance(entry, other, 2) <= 2)
            return other;
    return STR("");
}

static void report_no_program(Lint *lint, LintValue *lint_value, Str entry)
{
    Span span = value_get_own_span(lint_value->value, entry);
    /* A template may leave the program to a package of its own, as FEATURE:ADSTASH does. */
    if (span.source && span.source->kind == SOURCE_TEMPLATE)
        return;
    Str similar = find_similar_daemon(entry);
    if (lint->is_incomplete && !similar.len && is_knob_name(entry))
        return;
    Finding *finding = lint_report_with_severity(
        lint, lint->is_incomplete ? SEVERITY_WARNING : SEVERITY_ERROR, RULE_DAEMON_LIST, span,
        "no macro defines the executable of the daemon `%s`", lint_quote_text(lint, entry));
    finding_set_subject(finding, entry);
    finding_add_note(finding, NO_SPAN, "the master exits, and no daemon runs");
    if (similar.len)
        finding_add_help(finding, "did you mean `%.*s`?", STR_ARG(similar));
    else if (is_knob_name(entry))
        finding_add_help(finding, "set a macro of that name to its path");
    else
        finding_add_help(finding, "write the names alone, with no brackets or quotes");
}

static void check_daemons(Lint *lint, LintValue *lint_value)
{
    Str rest = lint_value->value->text;
    size_t error_count = 0;
    for (Str entry; str_next_item(&rest, &entry);) {
        if (str_has_char(entry, '$') || str_equal_nocase(entry, STR("MASTER")))
            continue;
        Symbol *symbol = config_intern_symbol_copy(lint->config, entry);
        const Value *program = lint_get_value(lint, "MASTER", entry);
        /* Daemons that are older than the oldest table of defaults. */
        bool is_older =
            lint->release->version.major < release_get_table_version(lint->release).major &&
            symbol->knob;
        if (program->raw.len || program->flags & VALUE_UNKNOWN || is_older)
            continue;
        if (!error_count++ && lint_report_misparse_instead(lint, lint_value))
            return;
        report_no_program(lint, lint_value, entry);
        if (!is_knob_name(entry))
            return;
    }
}

void check_list(Lint *lint, LintValue *lint_value)
{
    Str name = lint_value->name;
    if (!has_any_suffix(name, "_NAMES LIST") || !is_value_determined(lint, lint_value->value))
        return;
    if (str_equal_nocase(name, STR("DAEMON_LIST")))
        check_daemons(lint, lint_value);
    for (const EntryKind *kind = entry_kinds; kind < entry_kinds + entry_kind_count; kind++)
        if ((!lint->is_incomplete || lint->is_fragment) &&
            uppercase_char(name.ptr[0]) == kind->prefix[0] && is_word_in_list(name, kind->lists))
            check_entries(lint, lint_value, kind);
}

/* Returns true if `statement` puts `entry` in `list`, or if `*budget` (in bytes) is exhausted. */
static bool can_list_entry(const Statement *statement, Str list, Str entry, int64_t *budget)
{
    bool assigns_list = str_equal_nocase(statement->name, list);
    size_t cost = SEARCH_STEP_COST + (assigns_list ? statement->value.len : 0);
    if (!charge_budget(budget, (int64_t)cost))
        return true;
    return assigns_list && list_has_item(statement->value, entry);
}

/* A list that lost the entry has a finding of its own, or was cleared on purpose. */
static bool is_listed_in_history(Lint *lint, const EntryKind *kind, Str entry)
{
    if (!(lint_get_name_uses(lint, entry) & NAME_USE_WORD))
        return false;
    int64_t budget = ENTRY_SEARCH_BUDGET;
    for (Str lists = str_from_c(kind->lists), list; str_next_item(&lists, &list);) {
        for (const Assignment *assignment =
                 lint_get_last_assignment(lint, config_find_symbol(lint->config, list));
             assignment && assignment->statement; assignment = assignment->previous)
            if (can_list_entry(assignment->statement, assignment->statement->name, entry, &budget))
                return true;
        VEC_EACH (skipped, &lint->config->tables.items[0]->skipped)
            if (can_list_entry(skipped->statement, list, entry, &budget))
                return true;
    }
    return false;
}

static const Assignment *find_first_entry_assignment(Lint *lint, const EntryKind *kind, Str entry,
                                                     const Assignment *first)
{
    Str suffixes = kind->is_cron ? name_class_get_members(CLASS_CRON_SUFFIX) : STR("");
    for (Str suffix; str_next_item(&suffixes, &suffix);) {
        const Assignment *other =
            lint_get_last_assignment(lint, find_entry_knob(lint, kind, entry, suffix));
        first = other && other->index < first->index ? other : first;
    }
    return first;
}

static void report_unlisted_entry(Lint *lint, const EntryKind *kind, const Symbol *symbol,
                                  Str entry)
{
    const Assignment *latest = lint_get_last_assignment(lint, symbol);
    Str list = str_from_c(kind->lists);
    list = str_slice(list, 0, str_find_char(list, ' '));
    if (!latest || !latest->statement->value.len || is_stray_origin(lint, latest->origin->root) ||
        lint_get_root_cause(lint, latest->statement) || is_listed_in_history(lint, kind, entry))
        return;
    if (name_is_in_class(entry, CLASS_LIST_WORD)) {
        report_misspelled_knob(lint, latest->statement, list);
        return;
    }
    Span span =
        statement_get_name_span(find_first_entry_assignment(lint, kind, entry, latest)->statement);
    Finding *finding = lint_report_finding(
        lint, RULE_UNLISTED_ENTRY, span, "the %s `%s` never applies, since %.*s does not name it",
        kind->label, lint_quote_text(lint, entry), STR_ARG(list));
    finding_add_help(finding, "write `%.*s = $(%.*s) %s`", STR_ARG(list), STR_ARG(list),
                     lint_quote_text(lint, entry));
}

/* Returns the entry kind of the family `knob`, or NULL. Splits `name` into `*entry` and
 * `*suffix`. */
static const EntryKind *split_entry(const Knob *knob, Str name, Str *entry, Str *suffix)
{
    Str pattern = knob_get_name(knob);
    size_t prefix_length = str_find_char(pattern, '<');
    for (const EntryKind *kind = entry_kinds; kind < entry_kinds + entry_kind_count; kind++) {
        if (prefix_length >= sizeof kind->prefix || kind->prefix[prefix_length] ||
            !kind->prefix[prefix_length - (prefix_length > 0)] ||
            memcmp(kind->prefix, pattern.ptr, prefix_length) != 0)
            continue;
        *suffix = str_skip(pattern, str_find_last_char(pattern, '>') + 1);
        *entry = str_slice(name, prefix_length, name.len - suffix->len);
        return kind;
    }
    return nullptr;
}

/* Returns whether the source that sets `symbol` also adds to a list of `kind`. Even in a fragment,
 * that source is where the entry would be listed. */
static bool is_list_in_same_source(Lint *lint, const EntryKind *kind, const Symbol *symbol)
{
    const Assignment *definition = lint_get_last_assignment(lint, symbol);
    for (Str lists = str_from_c(kind->lists), list; definition && str_next_item(&lists, &list);) {
        const Assignment *addition =
            lint_get_last_assignment(lint, config_find_symbol(lint->config, list));
        if (addition && assignment_get_span(addition).source &&
            assignment_get_span(addition).source == assignment_get_span(definition).source)
            return true;
    }
    return false;
}

EntryUse check_entry_is_listed(Lint *lint, Symbol *symbol)
{
    Str name = strip_name_prefix(symbol->name);
    Str entry, suffix;
    if (!knob_is_family(symbol->knob))
        return ENTRY_IN_USE;
    const EntryKind *kind = split_entry(symbol->knob, name, &entry, &suffix);
    if (!kind)
        return str_has_prefix_nocase(name, STR("GROUP_")) ? get_group_knob_use(lint, symbol)
                                                          : ENTRY_IN_USE;
    const ListItemSet *item_set = lint_get_item_set(lint, str_from_c(kind->lists));
    if (map_get(&item_set->items, entry))
        return ENTRY_IN_USE;
    if (lint_get_name_uses(lint, name) & NAME_USE_REFERENCE)
        return ENTRY_IS_MACRO;
    bool is_main = kind->is_cron ? str_equal(suffix, STR("_EXECUTABLE")) : !suffix.len;
    if (is_main && !item_set->is_partial &&
        (!lint->is_incomplete ||
         (lint->is_fragment && is_list_in_same_source(lint, kind, symbol))) &&
        !name_is_in_class(name, CLASS_POLICY_DETAIL) && !map_get(&item_set->items, STR("*")))
        report_unlisted_entry(lint, kind, symbol, entry);
    return name_is_in_class(entry, CLASS_LIST_WORD) ? ENTRY_IS_MACRO : ENTRY_UNLISTED;
}
