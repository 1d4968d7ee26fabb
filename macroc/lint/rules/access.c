/* Authorization and authentication rules. */
#include "lint/rules/checks.h"
#include "resolve/daemons.h"

#include <fnmatch.h>

DEFINE_RULE(OPEN_ACCESS, SECURITY, 10, "open-access", AS_WARNING, NO_FIX,
            "anyone on the network may control the pool",
            "`*` at the levels ADMINISTRATOR, DAEMON, NEGOTIATOR or CONFIG lets any host stop "
            "daemons, join the pool or change its settings. `ALLOW_WRITE = *` lets anyone submit, "
            "unless authentication is required. If it is, `*` at the levels DAEMON and NEGOTIATOR "
            "is a note. CLAIMTOBE and ANONYMOUS accept any identity that "
            "the peer claims.",
            "", "ALLOW_ADMINISTRATOR = *\n",
            "ALLOW_ADMINISTRATOR = condor@example.org/cm.example.org\n",
            ON_VALUE(50, WHEN_LIST, check_access));

DEFINE_RULE(
    MISSING_ALLOW, SECURITY, 20, "missing-allow", AS_WARNING, NO_FIX,
    "the collector's ALLOW lists exclude daemons or users",
    "Since 9.0, `ALLOW_WRITE` does not imply `ALLOW_DAEMON`, so with only the "
    "first no daemon can join the pool. With only the second, users cannot query it.",
    "", "use ROLE : CentralManager\nALLOW_WRITE = *.example.org\n",
    "use ROLE : CentralManager\nALLOW_WRITE = *.example.org\nALLOW_DAEMON = condor@example.org\n",
    ON_CONFIG(70, check_pool_access));

DEFINE_RULE(
    PASSWORD_IDENTITY, SECURITY, 30, "password-identity", AS_WARNING, NO_FIX,
    "an ALLOW or DENY list has only the old name of the pool password's user",
    "Since 23.9.6, a peer that uses PASSWORD is `condor@password`, not `condor_pool@` and "
    "the domain. After the upgrade, daemons are rejected. List both while releases are mixed.",
    "",
    "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, PASSWORD\nALLOW_DAEMON = condor_pool@example.org\n",
    "SEC_DEFAULT_AUTHENTICATION_METHODS = FS, PASSWORD\n"
    "ALLOW_DAEMON = condor_pool@example.org, condor@password\n");

/* Returns the first item of `list` that is in `candidates`, or empty text. */
static Str find_item(Str list, const char *candidates)
{
    for (Str item; str_next_item(&list, &item);)
        if (is_word_in_list(item, candidates))
            return item;
    return STR("");
}

Str find_wildcard_item(Str list)
{
    return find_item(list, "* */* *@* *@*/*");
}

/* Returns the authentication requirement of `subsystem` at the access `level`, or NULL. */
static const Value *find_authentication_setting(Lint *lint, const char *subsystem, Str level)
{
    const Value *setting = lint_get_value(
        lint, subsystem, STR_JOIN(lint->arena, STR("SEC_"), level, STR("_AUTHENTICATION")));
    if (!value_is_nonempty(setting))
        setting = lint_get_value(lint, subsystem, STR("SEC_DEFAULT_AUTHENTICATION"));
    return value_is_nonempty(setting) ? setting : nullptr;
}

static bool can_be_required(const Value *setting)
{
    return setting &&
           (setting->flags & VALUE_UNKNOWN || has_any_prefix(str_trim(setting->text), "R Y T"));
}

static bool can_require_write_authentication(Lint *lint)
{
    const Value *setting = find_authentication_setting(lint, "SCHEDD", STR("WRITE"));
    bool is_explicit = lint->is_fragment && setting && setting->assignment;
    return (lint->is_incomplete && !is_explicit) || can_be_required(setting);
}

/* Returns whether `level` is one for daemons, and the sources require authentication at it. */
static bool is_authenticated_daemon_level(Lint *lint, Str level)
{
    if (!has_any_prefix(level, "DAEMON NEGOTIATOR"))
        return false;
    const Value *setting = find_authentication_setting(
        lint, "COLLECTOR", str_slice(level, 0, str_find_char(level, '_')));
    return can_be_required(setting) && setting->assignment;
}

static void check_wildcard_access(Lint *lint, const LintValue *lint_value, Str level)
{
    Str item = find_wildcard_item(lint_value->value->text);
    bool is_write = str_has_prefix_nocase(level, STR("WRITE"));
    if (!item.len || (is_write ? can_require_write_authentication(lint)
                               : !name_is_in_class(lint_value->name, CLASS_PRIVILEGED_ACCESS)))
        return;
    /* ALLOW_WRITE_STARTD = $(ALLOW_WRITE) only repeats what is reported there. */
    Span span = value_get_own_span(lint_value->value, item);
    Str source = span.source ? span_get_text(span) : STR("");
    if (str_has_prefix_nocase(source, STR("$(ALLOW_")) && source.len - 3 < lint_value->name.len &&
        str_has_prefix_nocase(lint_value->name, str_slice(source, 2, source.len - 1)))
        return;
    bool is_authenticated = is_authenticated_daemon_level(lint, level);
    Finding *finding = lint_report_with_severity(
        lint, is_authenticated ? SEVERITY_NOTE : SEVERITY_WARNING, RULE_OPEN_ACCESS, span,
        "%.*s admits every user of every host", STR_ARG(lint_value->name));
    finding_set_subject(finding, item);
    finding_add_note(finding, NO_SPAN, "whoever can %s may %s",
                     is_authenticated ? "authenticate" : "reach the port",
                     is_write                          ? "submit jobs without authentication"
                     : has_any_prefix(level, "ADMIN")  ? "stop daemons and change priorities"
                     : has_any_prefix(level, "CONFIG") ? "change the configuration"
                                                       : "act as a daemon of the pool");
    finding_add_help(finding,
                     "name the users and hosts, as in `condor@example.org/*.example.org`%s",
                     is_write ? ", or require authentication" : "");
}

static bool has_password_method(Lint *lint)
{
    const ListItemSet *methods =
        lint_get_item_set(lint, name_class_get_members(CLASS_AUTHENTICATION_METHODS));
    return map_get(&methods->items, STR("PASSWORD"));
}

/* Returns true if the pattern `user` matches `condor@password`. By default, HTCondor treats the
 * names `condor_pool` and `condor` as equivalent. */
static bool matches_password_identity(Lint *lint, Str user)
{
    Str equivalence = STR("USE_POOL_USERNAME_EQUIVALENT");
    if (str_has_prefix_nocase(user, STR("condor_pool@")) &&
        (!value_is_nonempty(lint_get_value(lint, "COLLECTOR", equivalence)) ||
         lint_can_be_true(lint, "COLLECTOR", equivalence)))
        user = STR_JOIN(lint->arena, STR("condor"), str_skip(user, strlen("condor_pool")));
    return user.len < UINT8_MAX &&
           fnmatch(arena_copy_c_string(lint->arena, user), "condor@password", FNM_CASEFOLD) == 0;
}

static void check_password_user(Lint *lint, const LintValue *lint_value)
{
    Str legacy_item = STR("");
    Str rest = lint_value->value->text;
    for (Str item; str_next_item(&rest, &item);) {
        Str user = str_slice(item, 0, str_find_char(item, '/'));
        if (matches_password_identity(lint, user))
            return;
        legacy_item = !legacy_item.len && str_has_prefix_nocase(item, STR("condor_pool@"))
                          ? item
                          : legacy_item;
    }
    if (!legacy_item.len || !release_has_feature(lint->release, FEATURE_PASSWORD_IDENTITY) ||
        !has_password_method(lint) ||
        (lint->is_fragment && value_has_unset_reference(lint, lint_value->value)))
        return;
    /* Several lists often share one macro, so report the location in that macro. */
    size_t at = (size_t)(legacy_item.ptr - lint_value->value->text.ptr);
    Finding *finding = lint_report_finding(
        lint, RULE_PASSWORD_IDENTITY,
        value_get_text_span(lint_value->value, at, strlen("condor_pool@")),
        "a peer that uses PASSWORD is now `condor@password`, which is missing from this list");
    finding_add_note(finding, NO_SPAN, "daemons that authenticate with the pool password are %s",
                     str_has_prefix_nocase(lint_value->name, STR("DENY_")) ? "no longer denied"
                                                                           : "rejected");
    finding_add_help(finding, "add `condor@password`");
}

static void check_methods(Lint *lint, const LintValue *lint_value)
{
    Str item = find_item(lint_value->value->text, "CLAIMTOBE ANONYMOUS");
    Str prefix, rest;
    bool is_client = name_split_prefix(lint_value->symbol->name, &prefix, &rest) &&
                     name_is_in_class(prefix, CLASS_CLIENT_SUBSYSTEM);
    if (!item.len || is_client || name_is_in_class(lint_value->name, CLASS_UNPRIVILEGED_SECURITY))
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_OPEN_ACCESS, value_get_own_span(lint_value->value, item),
                            "%.*s accepts a peer without verifying its identity", STR_ARG(item));
    finding_set_subject(finding, item);
    finding_add_note(finding, NO_SPAN, "at this level, that peer may modify the pool");
    finding_add_help(finding, "use it only in SEC_READ_ and SEC_CLIENT_AUTHENTICATION_METHODS");
}

void check_access(Lint *lint, LintValue *lint_value)
{
    if (str_has_prefix_nocase(lint_value->name, STR("DENY_")) &&
        is_value_determined(lint, lint_value->value))
        check_password_user(lint, lint_value);
    bool is_allow = str_has_prefix_nocase(lint_value->name, STR("ALLOW_"));
    if ((!is_allow && !str_has_suffix_nocase(lint_value->name, STR("_AUTHENTICATION_METHODS"))) ||
        lint_get_root_cause(lint, lint_value->value->assignment->statement))
        return;
    if (!is_allow) {
        check_methods(lint, lint_value);
        return;
    }
    check_wildcard_access(lint, lint_value, str_skip(lint_value->name, strlen("ALLOW_")));
    if (is_value_determined(lint, lint_value->value))
        check_password_user(lint, lint_value);
}

/* Returns the collector's ALLOW list for the first of `levels` that has one, or NULL. */
static const Value *find_allow_list(Lint *lint, Str levels)
{
    for (Str level; str_next_item(&levels, &level);) {
        for (size_t i = 0; i < 2; i++) {
            Str name =
                str_printf(lint->arena, "ALLOW_%.*s%s", STR_ARG(level), i ? "_COLLECTOR" : "");
            const Value *value = lint_get_value(lint, "COLLECTOR", name);
            if (value_is_nonempty(value))
                return value;
        }
    }
    return nullptr;
}

void check_pool_access(Lint *lint)
{
    if (lint->is_incomplete || release_has_feature(lint->release, FEATURE_DAEMON_INHERITS_WRITE) ||
        !(daemons_find(lint->config).running & SUBSYSTEM_BIT(COLLECTOR)) ||
        lint_can_be_true(lint, "COLLECTOR", STR("LEGACY_ALLOW_SEMANTICS")))
        return;
    const Value *write = find_allow_list(lint, STR("WRITE"));
    const Value *daemon = find_allow_list(lint, STR("DAEMON"));
    if (write && !daemon &&
        !find_allow_list(lint, STR("ADVERTISE_STARTD ADVERTISE_SCHEDD ADVERTISE_MASTER"))) {
        Finding *finding = lint_report_finding(
            lint, RULE_MISSING_ALLOW, value_get_name_span(write),
            "ALLOW_WRITE is set but ALLOW_DAEMON is not, so no daemon can join the pool");
        finding_add_help(finding, "set ALLOW_DAEMON, or `use SECURITY : recommended`");
    } else if (daemon && !write && !find_allow_list(lint, STR("READ"))) {
        Finding *finding = lint_report_finding(
            lint, RULE_MISSING_ALLOW, value_get_name_span(daemon),
            "ALLOW_DAEMON is set but ALLOW_READ is not, so users cannot query the pool");
        finding_add_help(finding, "set ALLOW_READ, or `use SECURITY : recommended`");
    }
}
