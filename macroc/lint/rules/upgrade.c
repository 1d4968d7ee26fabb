/* Settings whose meaning depends on the release, although their names are still read. The release
 * that introduced a change is that of the knob which controls it, so the catalogue dates each. */
#include "lint/rules/checks.h"
#include "resolve/daemons.h"

DEFINE_RULE(CHANGED_BEHAVIOR, NAMES, 30, "changed-behavior", AS_WARNING, NO_FIX,
            "the target release gives this setting another meaning",
            "From 10.4, `CpuBusyTime` is a timestamp, not a duration. From 23.5.2, the job router "
            "ignores routes in the old syntax unless `JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES` is "
            "true, which is an error. From 25.10.1, a DAGMan throttle also limits what users may "
            "request, which is a note. From 25.13.2, the name of a token provider may have only "
            "letters, digits and hyphens, unless `CREDMON_ALLOW_SPECIAL_CHAR_NAMES` is true.",
            "", "SUSPEND = CpuBusyTime > 120\n",
            "use FEATURE : POLICY_EXPR_FRAGMENTS\nSTARTD_LATCH_EXPRS = CpuBusy\n"
            "SUSPEND = CpuBusyValue =?= 1 && time() - CpuBusyTime > 120\n");

DEFINE_RULE(UNAVAILABLE_ATTRIBUTE, NAMES, 40, "unavailable-attribute", AS_WARNING, NO_FIX,
            "a policy uses an attribute that the target release does not set",
            "The attribute is UNDEFINED there. Only a slot's attributes in the startd's policies, "
            "and a job's in the schedd's, are checked, since other hosts may run another release. "
            "A reference that is guarded by `?:`, `=?=` or the like is left alone.",
            "--release 24.0.10", "SYSTEM_PERIODIC_HOLD = NumVacates > 10\n",
            "SYSTEM_PERIODIC_HOLD = NumShadowStarts > 10\n");

static bool release_reads_knob(const Lint *lint, Str name)
{
    const Knob *knob = catalog_find_knob(name, str_hash_nocase(name));
    return knob_get_presence(knob, lint->release->version) == KNOB_IS_READ;
}

static bool may_run_reader(Lint *lint, const Knob *knob)
{
    HostDaemons daemons = daemons_find(lint->config);
    return lint->is_incomplete || daemons_may_read(&daemons, knob);
}

/* Returns true if the release has the boolean knob `opt_out`, and it is known not to be true. */
static bool is_opt_out_unused(Lint *lint, const char *subsystem, Str opt_out)
{
    return release_reads_knob(lint, opt_out) && !lint->is_incomplete &&
           !lint_can_be_true(lint, subsystem, opt_out);
}

/* Returns true if the routes are ignored. */
static bool check_old_routes(Lint *lint, const Symbol *symbol, const Value *value)
{
    Str opt_out = STR("JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES");
    /* Releases in which it is on by default have no default for it in their table. */
    const Value *setting = view_get_value_by_name(
        config_get_view_by_name(lint->config, STR("JOB_ROUTER"), STR("")), opt_out);
    if (!value_is_nonempty(setting) || !is_opt_out_unused(lint, "JOB_ROUTER", opt_out))
        return false;
    Finding *finding = lint_report_with_severity(
        lint, may_run_reader(lint, symbol->knob) ? SEVERITY_ERROR : SEVERITY_WARNING,
        RULE_CHANGED_BEHAVIOR, value_get_name_span(value),
        "the job router ignores the routes in %.*s", STR_ARG(symbol_get_plain_name(symbol)));
    finding_add_note(finding, NO_SPAN, "%s is false", opt_out.ptr);
    finding_add_help(finding, "convert them to JOB_ROUTER_ROUTE_NAMES and JOB_ROUTER_ROUTE_<NAME>");
    return true;
}

static bool is_valid_provider_name(Str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!is_alpha(name.ptr[i]) && !is_digit(name.ptr[i]) && name.ptr[i] != '-')
            return str_equal(name, STR("*"));
    return true;
}

static void check_provider_names(Lint *lint, const Value *value)
{
    Str opt_out = STR("CREDMON_ALLOW_SPECIAL_CHAR_NAMES");
    if (!is_value_determined(lint, value) || !is_opt_out_unused(lint, "CREDMON", opt_out))
        return;
    for (Str rest = value->text, name; str_next_item(&rest, &name);) {
        if (is_valid_provider_name(name) || str_has_char(name, '$'))
            continue;
        Finding *finding = lint_report_finding(
            lint, RULE_CHANGED_BEHAVIOR, value_get_own_span(value, name),
            "`%s` is not a valid token provider name", lint_quote_text(lint, name));
        finding_set_subject(finding, name);
        finding_add_note(finding, NO_SPAN,
                         "the credmon reads what follows a `_` as a token handle");
        finding_add_help(finding, "use only letters, digits and hyphens, or set %s", opt_out.ptr);
    }
}

/* Returns the integer default of the knob `name` in the target release, or 0 if it has none. */
static int64_t get_default_limit(const Lint *lint, Str name)
{
    BuiltinDefault builtin;
    int64_t limit;
    return release_find_builtin(lint->release, name, str_hash_nocase(name), &builtin) &&
                   str_parse_int(builtin.text, &limit)
               ? limit
               : 0;
}

/* Reports a throttle below its default; 0 means unlimited. */
static void check_dagman_throttle(Lint *lint, const Symbol *symbol, const Value *value)
{
    Str opt_out = STR("DAGMAN_DISABLE_ADMIN_THROTTLE_LIMITING");
    Str name = knob_get_name(symbol->knob);
    TypedValue limit = resolve_typed_value(lint->config, lint->arena, value, AD_INT);
    int64_t count = limit.status == TYPED_VALID ? limit.number.value.integer : 0;
    int64_t default_limit = get_default_limit(lint, name);
    if (count <= 0 || (default_limit && count >= default_limit) ||
        !is_opt_out_unused(lint, "DAGMAN", opt_out) || !may_run_reader(lint, symbol->knob))
        return;
    Finding *finding = lint_report_with_severity(
        lint, SEVERITY_NOTE, RULE_CHANGED_BEHAVIOR, value_get_name_span(value),
        "%.*s is an upper limit that users cannot raise for their DAGs", STR_ARG(name));
    finding_add_help(finding, "to let them, set %s", opt_out.ptr);
}

static void check_dag_parser(Lint *lint, const Value *value)
{
    TypedValue flag = resolve_typed_value(lint->config, lint->arena, value, AD_BOOL);
    if (flag.status == TYPED_VALID && flag.number.value.boolean)
        finding_add_help(lint_report_finding(lint, RULE_DEPRECATED_KNOB, value_get_name_span(value),
                                             "the old DAG file parser is deprecated"),
                         "remove this line; a 26.x release is to drop that parser");
}

bool check_changed_behavior(Lint *lint, Symbol *symbol)
{
    Str name = symbol_get_plain_name(symbol);
    bool is_dagman = str_has_prefix_nocase(name, STR("DAGMAN_"));
    bool is_route = str_has_prefix_nocase(name, STR("JOB_ROUTER_ENTRIES")) &&
                    knob_get_loss_condition(symbol->knob) != LOST_NEVER;
    bool is_provider = name_is_in_class(name, CLASS_TOKEN_PROVIDERS);
    if (!is_dagman && !is_route && !is_provider)
        return false;
    const Value *value = view_get_value(lint->config->default_view, symbol);
    if (!value->assignment || !value->assignment->statement || !value_is_nonempty(value))
        return false;
    if (is_route)
        return check_old_routes(lint, symbol, value);
    if (is_provider)
        check_provider_names(lint, value);
    else if (str_equal_nocase(name, STR("DAGMAN_USE_OLD_FILE_PARSER")))
        check_dag_parser(lint, value);
    else if (name_is_in_class(name, CLASS_DAGMAN_THROTTLE))
        check_dagman_throttle(lint, symbol, value);
    return false;
}

/* Returns true if `parent` orders `node` against an operand that is not a timestamp. */
static bool is_compared_with_duration(const LintValue *lint_value, const Expr *node,
                                      const Expr *parent)
{
    if (!parent || parent->kind != EXPR_BINARY || parent->op < OP_LESS ||
        parent->op > OP_GREATER_EQUAL)
        return false;
    const Expr *other = parent->children[parent->children[0] == node];
    Str text = str_slice(lint_value->text, other->start, other->end);
    return str_find_nocase(text, STR("time")) == STR_NONE &&
           str_find_nocase(text, STR("Entered")) == STR_NONE &&
           str_find_nocase(text, STR("JobStart")) == STR_NONE;
}

void check_attribute_release(Lint *lint, const LintValue *lint_value, const Expr *node,
                             const Expr *parent, unsigned own_ads)
{
    Str text = str_slice(lint_value->text, node->start, node->end);
    if (str_equal_nocase(node->name, STR("CpuBusyTime")) &&
        is_compared_with_duration(lint_value, node, parent) &&
        release_reads_knob(lint, STR("STARTD_LATCH_EXPRS"))) {
        Finding *finding =
            lint_report_finding(lint, RULE_CHANGED_BEHAVIOR, lint_value_get_span(lint_value, text),
                                "CpuBusyTime is a timestamp, not a duration");
        finding_add_help(finding, "write `$(CpuBusyTimer)`, which `use POLICY : Desktop` defines");
        return;
    }
    if (!own_ads)
        return;
    Version version = lint->release->version;
    Availability availability = attribute_get_availability(node->name, version);
    if (availability.presence <= KNOB_MAY_BE_READ ||
        attribute_get_ad_kinds(node->name) != own_ads || lint->is_incomplete ||
        lint_is_advertised(lint, node->name) ||
        lint_get_name_uses(lint, node->name) & NAME_USE_PER_JOB)
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_UNAVAILABLE_ATTRIBUTE, lint_value_get_span(lint_value, text),
                            "HTCondor %d.%d.%d does not set the attribute %.*s",
                            VERSION_ARG(version), STR_ARG(node->name));
    finding_add_note(finding, NO_SPAN, "it is UNDEFINED; the %s release that sets it is %s",
                     availability.presence == KNOB_NOT_YET_READ ? "next" : "last",
                     format_release_boundary(lint->arena, availability.boundary).ptr);
}
