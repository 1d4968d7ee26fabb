/* Names that HTCondor knows, but does not read, or not in that form. */
#include "lint/rules/checks.h"

DEFINE_RULE(REMOVED_KNOB, NAMES, 10, "removed-knob", AS_ERROR, WITH_FIX,
            "the target release does not read this knob",
            "HTCondor ignores a name that it does not know, so after an upgrade the setting "
            "silently stops working. It is an error only if that loses a function or a protection, "
            "as `HOSTDENY_WRITE` or `GLEXEC_JOB = true` does. It is a warning for a leftover that "
            "does no harm: a setting of a daemon that this host does not run, a feature that was "
            "turned off, or one whose replacement is set too. In a tree that was discovered, such "
            "a leftover is a note. A knob of a later release is also a "
            "warning. A branch for other releases, and a name that the site refers to, are left "
            "alone. So is `CRED_STORE_DIR`, which the packaged configuration still sets.",
            "", "HOSTALLOW_READ = *.example.org\n", "ALLOW_READ = *.example.org\n");

DEFINE_RULE(DEPRECATED_KNOB, NAMES, 20, "deprecated-knob", AS_NOTE, WITH_FIX,
            "an old spelling that still works",
            "A later release may drop it: `<SUBSYS>_EXPRS` and other old names, `NAME : value`, "
            "and transforms in the form `[ ... ]`.",
            "", "SiteLabel = \"north\"\nSCHEDD_EXPRS = SiteLabel\n",
            "SiteLabel = \"north\"\nSCHEDD_ATTRS = SiteLabel\n");

DEFINE_RULE(DOUBLE_PREFIX, NAMES, 50, "double-prefix", AS_ERROR, WITH_FIX,
            "a name has both a subsystem and a local name as prefixes",
            "Daemons look up `LOCALNAME.KNOB` and `SUBSYS.KNOB`, but no longer "
            "`SUBSYS.LOCALNAME.KNOB`, so the line does nothing.",
            "", "NEGOTIATOR.GPUPOOL.NEGOTIATOR_INTERVAL = 20\n",
            "GPUPOOL.NEGOTIATOR_INTERVAL = 20\n", ON_SYMBOL(10, WHEN_PREFIXED, check_prefix));

DEFINE_RULE(NO_EFFECT, NAMES, 60, "no-effect", AS_WARNING, NO_FIX,
            "a setting looks right and does nothing",
            "A policy for one slot, such as `SLOT1_START`, is never read. Nor is a share of an "
            "unknown resource in a slot type, a prefix on a `MACHINE_RESOURCE_`, or a name that "
            "only the manual has. `$(HOSTNAME)` is empty in the conditions and includes of the "
            "root file. In a transform, `REQUIREMENTS = ...` only sets a variable.",
            "", "SLOT1_START = TARGET.RequestCpus == 1\n",
            "START = SlotID != 1 || TARGET.RequestCpus == 1\n");

/* Returns the replacement of `knob`, with the family's placeholders filled in from `name`. */
static Str get_replacement_name(Lint *lint, const Knob *knob, Str name)
{
    Str pattern = knob_get_name(knob);
    Str replacement = knob_get_replacement(knob);
    size_t prefix_length = str_find_char(pattern, '<');
    size_t replacement_prefix_length = str_find_char(replacement, '<');
    if (prefix_length == STR_NONE || replacement_prefix_length == STR_NONE)
        return replacement;
    size_t suffix_length = pattern.len - str_find_last_char(pattern, '>') - 1;
    return str_printf(lint->arena, "%.*s%.*s%.*s", (int)replacement_prefix_length, replacement.ptr,
                      STR_ARG(str_slice(name, prefix_length, name.len - suffix_length)),
                      STR_ARG(str_skip(replacement, str_find_last_char(replacement, '>') + 1)));
}

static bool is_set_anywhere(Lint *lint, Str name)
{
    return name.len && lint_get_name_uses(lint, name) & NAME_USE_ASSIGNED;
}

bool is_any_member_assigned(Lint *lint, NameClass name_class)
{
    for (Str names = name_class_get_members(name_class), name; str_next_item(&names, &name);)
        if (is_set_anywhere(lint, name))
            return true;
    return false;
}

/* Adds edits that rename `assignment` and its self-references to `replacement`. */
static void add_rename_edits(Finding *finding, const Assignment *assignment, Str replacement,
                             bool is_safe)
{
    const Statement *statement = assignment->statement;
    Str name = strip_name_prefix(statement->name);
    Span span = statement_get_name_span(statement);
    if (statement->flags & STATEMENT_HAS_BAD_NAME)
        return;
    span.start = span.end - (uint32_t)name.len;
    finding_add_edit(finding, span, replacement, is_safe);
    Str rest = statement->value;
    for (Reference reference; reference_find_next(&rest, &reference);) {
        size_t at = (size_t)(reference.name.ptr - statement->value.ptr);
        if (str_equal_nocase(reference.name, name))
            finding_add_edit(finding, statement_get_value_span(statement, at, at + name.len),
                             replacement, is_safe);
    }
}

/* Returns whether renaming `assignment` changes no other value. A source that was not read may set
 * the new name, and renaming only some assignments would revive one that is overridden. */
static bool can_rename_safely(Lint *lint, const Assignment *assignment)
{
    const Assignment *oldest = assignment;
    while (oldest->previous)
        oldest = oldest->skip ? oldest->skip : oldest->previous;
    return !lint->is_incomplete && assignment->statement->value.len && oldest->statement &&
           lint_get_statement_use(lint, oldest->statement) == USE_LIVE;
}

/* An automatic fix must not activate a wildcard access list. */
static bool has_wildcard_item(Lint *lint, const Assignment *assignment)
{
    Str list = assignment == lint_get_last_assignment(lint, assignment->symbol)
                   ? view_get_value(lint->config->default_view, assignment->symbol)->text
                   : assignment->statement->value;
    return find_wildcard_item(list).len;
}

static void report_removed_knob(Lint *lint, const Assignment *assignment)
{
    const Knob *knob = assignment->symbol->knob;
    const Statement *statement = assignment->statement;
    Str name = strip_name_prefix(assignment->symbol->name);
    Str replacement = get_replacement_name(lint, knob, name);
    Version version = lint->release->version;
    const Knob *successor = catalog_find_knob(replacement, str_hash_nocase(replacement));
    if (successor && knob_get_presence(successor, version) > KNOB_MAY_BE_READ)
        replacement = STR("");
    bool is_replaced = is_set_anywhere(lint, replacement);
    /* Nothing is lost with an empty value, a name that no release ever read, or a line of a base
     * tree. */
    bool is_harmless = !statement->value.len ||
                       (knob_get_notes(knob) & NOTE_UNREAD && !replacement.len) ||
                       !assignment_is_emitted(assignment);
    bool is_lost = !is_harmless && is_setting_lost(lint, assignment->symbol, replacement);
    bool is_certain = is_lost && !assignment->origin->is_uncertain &&
                      is_loss_certain(lint, assignment->symbol, replacement);
    /* A repository may also serve older releases, which need the line. */
    is_harmless |= !is_lost && lint->config->options.is_discovered;
    Severity severity = is_harmless  ? SEVERITY_NOTE
                        : is_certain ? SEVERITY_ERROR
                                     : SEVERITY_WARNING;
    Finding *finding = lint_report_with_severity(
        lint, severity, RULE_REMOVED_KNOB, statement_get_name_span(statement),
        "HTCondor %d.%d.%d does not read %.*s", VERSION_ARG(version), STR_ARG(name));
    Str last = format_release_boundary(lint->arena, knob_get_availability(knob, version).boundary);
    finding_add_note(finding, NO_SPAN, "%.*s; the last release known to have it is %s",
                     STR_ARG(is_lost ? knob_get_loss(knob) : STR("the line does nothing")),
                     last.ptr);
    if (is_lost && is_replaced) {
        finding_add_help(finding, "move its value into %.*s", STR_ARG(replacement));
        return;
    }
    if (is_lost && !replacement.len) {
        finding_add_help(finding, "no knob replaces it; remove it once nothing depends on it");
        return;
    }
    if (!replacement.len || is_replaced) {
        finding_add_help(finding, "remove it%s%.*s", replacement.len ? ", and keep " : "",
                         STR_ARG(replacement));
        return;
    }
    finding_add_help(finding, "use %.*s", STR_ARG(replacement));
    bool is_safe = knob_get_notes(knob) & NOTE_RENAMED && can_rename_safely(lint, assignment) &&
                   !has_wildcard_item(lint, assignment);
    /* A replacement that lists names takes a different kind of value. */
    if (!str_has_char(replacement, '<') && !name_is_in_class(replacement, CLASS_ENTRY_LIST))
        add_rename_edits(finding, assignment, replacement, is_safe);
}

static void report_future_knob(Lint *lint, const Assignment *assignment)
{
    Version version = lint->release->version;
    Version first = knob_get_availability(assignment->symbol->knob, version).boundary;
    Finding *finding = lint_report_with_severity(
        lint, SEVERITY_WARNING, RULE_REMOVED_KNOB, statement_get_name_span(assignment->statement),
        "HTCondor %d.%d.%d does not read %.*s yet", version.major, version.minor, version.patch,
        STR_ARG(strip_name_prefix(assignment->symbol->name)));
    finding_add_help(finding, "the next release that reads it is %s",
                     format_release_boundary(lint->arena, first).ptr);
}

static void report_deprecated_knob(Lint *lint, const Assignment *assignment)
{
    const Knob *knob = assignment->symbol->knob;
    Str name = strip_name_prefix(assignment->symbol->name);
    Str replacement = get_replacement_name(lint, knob, name);
    Span span = statement_get_name_span(assignment->statement);
    bool is_unread = knob_get_notes(knob) & NOTE_UNREAD;
    Finding *finding = is_unread ? lint_report_finding(lint, RULE_NO_EFFECT, span,
                                                       "no daemon reads %.*s", STR_ARG(name))
                                 : lint_report_finding(lint, RULE_DEPRECATED_KNOB, span,
                                                       "%.*s is deprecated", STR_ARG(name));
    finding_add_help(finding, "use %.*s", STR_ARG(replacement));
    if (is_unread || has_any_suffix(name, "_EXPRS"))
        add_rename_edits(finding, assignment, replacement,
                         !is_unread && can_rename_safely(lint, assignment) &&
                             !is_set_anywhere(lint, replacement) &&
                             !(lint_get_name_uses(lint, name) & NAME_USE_REFERENCE));
}

static void report_slot_policy(Lint *lint, const Assignment *assignment)
{
    Str name = strip_name_prefix(assignment->symbol->name);
    Finding *finding =
        lint_report_finding(lint, RULE_NO_EFFECT, statement_get_name_span(assignment->statement),
                            "the startd never reads %.*s", STR_ARG(name));
    finding_add_help(finding, "test `SlotID` inside %.*s, or set it for a `SLOT_TYPE_n_`",
                     STR_ARG(strip_numbered_prefix(name, STR("SLOT"))));
}

static void report_double_prefix(Lint *lint, const Assignment *assignment)
{
    Str name = assignment->symbol->name;
    Str replacement = strip_name_prefix(name);
    Span span = statement_get_name_span(assignment->statement);
    Finding *finding = lint_report_finding(
        lint, RULE_DOUBLE_PREFIX, span, "no daemon looks up a name with two prefixes, such as %s",
        lint_quote_text(lint, name));
    finding_add_help(finding, "the line does nothing; write `%s`",
                     lint_quote_text(lint, replacement));
    const Symbol *conflicting = config_find_symbol(lint->config, replacement);
    Str subsystem = str_slice(name, 0, name.len - replacement.len);
    span.end = span.start + (uint32_t)subsystem.len;
    if (str_has_prefix_nocase(assignment->statement->name, subsystem))
        finding_add_edit(finding, span, STR(""),
                         !(conflicting && conflicting->flags & SYMBOL_IS_SET) &&
                             can_rename_safely(lint, assignment) &&
                             !assignment_has_self_reference(assignment));
}

static void report_prefixed_resource(Lint *lint, const Assignment *assignment)
{
    Finding *finding =
        lint_report_finding(lint, RULE_NO_EFFECT, statement_get_name_span(assignment->statement),
                            "the startd does not find a resource whose name has a prefix");
    finding_add_help(finding, "write `%s`",
                     lint_quote_text(lint, strip_name_prefix(assignment->symbol->name)));
}

static void report_each_assignment(Lint *lint, const Symbol *symbol,
                                   void (*report)(Lint *lint, const Assignment *assignment))
{
    for (const Assignment *assignment = lint_get_last_assignment(lint, symbol);
         assignment && assignment->statement; assignment = assignment->previous)
        if (!is_in_template(assignment->statement) &&
            !lint_get_root_cause(lint, assignment->statement))
            report(lint, assignment);
}

static bool is_site_macro(Lint *lint, const Symbol *symbol)
{
    Str name = strip_name_prefix(symbol->name);
    return lint_get_name_uses(lint, name) & NAME_USE_REFERENCE || lint_is_advertised(lint, name) ||
           map_get(&lint_get_item_set(lint, STR("DAEMON_LIST"))->items, name) ||
           (symbol->builtin && symbol->builtin->referrers.len);
}

/* Returns true if the target release may read `symbol` although the catalogue dates it later: the
 * release has a default for it, or is unknown and may have received it as a backport. */
static bool may_be_backported(const Lint *lint, const Symbol *symbol)
{
    return (symbol->builtin && symbol->builtin->has_default) ||
           (lint->release->version.major >= 23 && !release_has_exact_table(lint->release));
}

bool check_knob_is_read(Lint *lint, Symbol *symbol)
{
    const Knob *knob = symbol->knob;
    KnobPresence presence = knob_get_presence(knob, lint->release->version);
    if (presence == KNOB_NO_LONGER_READ ||
        (presence == KNOB_NOT_YET_READ && !may_be_backported(lint, symbol))) {
        bool is_new = presence == KNOB_NOT_YET_READ;
        if (!(is_new && knob_is_family(knob)) && !(knob_get_notes(knob) & NOTE_PACKAGED) &&
            !is_site_macro(lint, symbol))
            report_each_assignment(lint, symbol, is_new ? report_future_knob : report_removed_knob);
        return false;
    }
    if (check_changed_behavior(lint, symbol))
        return false;
    bool is_unread = knob_get_notes(knob) & NOTE_UNREAD;
    if (knob_get_replacement(knob).len && presence == KNOB_IS_READ &&
        (is_unread || !lint->for_compile) &&
        !(is_unread && (knob_get_last_series(knob, &(Version){}) || is_site_macro(lint, symbol))))
        report_each_assignment(lint, symbol, report_deprecated_knob);
    Str slot_suffix = strip_numbered_prefix(strip_name_prefix(symbol->name), STR("SLOT"));
    if (slot_suffix.len && name_is_in_class(slot_suffix, CLASS_SLOT_POLICY) &&
        !(lint_get_name_uses(lint, symbol->name) & NAME_USE_REFERENCE))
        report_each_assignment(lint, symbol, report_slot_policy);
    if (knob_get_notes(knob) & NOTE_ATTR)
        check_slot_type_spelling(lint, symbol);
    return !is_unread;
}

void check_prefix(Lint *lint, Symbol *symbol)
{
    Str prefix, rest, local, knob;
    name_split_prefix(symbol->name, &prefix, &rest);
    if (!config_intern_prefix(lint->config, prefix)->is_subsystem) {
        check_prefix_spelling(lint, symbol, prefix, rest);
        return;
    }
    if (name_split_prefix(rest, &local, &knob)) {
        if (!release_has_feature(lint->release, FEATURE_DOUBLE_PREFIX) &&
            !resolve_is_referenced(lint->config, symbol))
            report_each_assignment(lint, symbol, report_double_prefix);
    } else if (str_has_prefix_nocase(rest, STR("MACHINE_RESOURCE_")) &&
               !str_has_suffix_nocase(rest, STR("_NAMES")) &&
               !lint_get_last_assignment(lint, config_find_symbol(lint->config, rest))) {
        report_each_assignment(lint, symbol, report_prefixed_resource);
    } else {
        check_shadowing(lint, symbol, prefix, rest);
    }
}
