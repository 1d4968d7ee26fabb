/* Accounting groups and their quotas. */
#include "lint/rules/checks.h"

DEFINE_RULE(GROUP_QUOTA, LISTS, 40, "group-quota", AS_WARNING, NO_FIX,
            "the quotas of groups do not add up",
            "If the dynamic quotas of sibling groups add up to more than 1, the negotiator scales "
            "them all down. It ignores a subgroup whose parent is not in `GROUP_NAMES`. A group "
            "with no quota gets no slots, unless it accepts surplus.",
            "",
            "GROUP_NAMES = group_bio, group_chem\nGROUP_QUOTA_DYNAMIC_group_bio = 0.7\n"
            "GROUP_QUOTA_DYNAMIC_group_chem = 0.5\n",
            "GROUP_NAMES = group_bio, group_chem\nGROUP_QUOTA_DYNAMIC_group_bio = 0.6\n"
            "GROUP_QUOTA_DYNAMIC_group_chem = 0.4\n",
            ON_CONFIG(30, check_groups));

typedef struct {
    Str parent;
    double share;
    const Value *source;
} Quota;

typedef VEC(Quota) Quotas;

typedef struct {
    double sum;
    bool is_skipped; /* reported, or not known */
} SiblingQuotas;

EntryUse get_group_knob_use(Lint *lint, const Symbol *symbol)
{
    Str group =
        str_skip(strip_name_prefix(symbol->name), str_find_char(knob_get_name(symbol->knob), '<'));
    if (item_set_can_contain(lint_get_item_set(lint, STR("GROUP_NAMES")), group))
        return ENTRY_IN_USE;
    return lint_get_name_uses(lint, symbol->name) & NAME_USE_REFERENCE ? ENTRY_IS_MACRO
                                                                       : ENTRY_UNLISTED;
}

static const Value *get_group_value(Lint *lint, const char *prefix, Str group)
{
    const Value *value = lint_get_value(lint, "NEGOTIATOR",
                                        str_printf(lint->arena, "%s%.*s", prefix, STR_ARG(group)));
    return value_is_nonempty(value) ? value : nullptr;
}

static bool can_accept_surplus(Lint *lint, Str group)
{
    for (Str knobs = name_class_get_members(CLASS_GROUP_SURPLUS), knob;
         str_next_item(&knobs, &knob);) {
        Str own = STR_JOIN(lint->arena, knob, STR("_"), group);
        bool has_own = value_is_nonempty(lint_get_value(lint, "NEGOTIATOR", own));
        if (lint_can_be_true(lint, "NEGOTIATOR", has_own ? own : knob))
            return true;
    }
    return false;
}

static void check_group(Lint *lint, const Value *names, Str group, Quotas *quotas,
                        StrVec *without_quota)
{
    size_t dot = str_find_last_char(group, '.');
    Str parent = str_slice(group, 0, dot == STR_NONE ? 0 : dot);
    if (parent.len && !lint->is_fragment &&
        !item_set_can_contain(lint_get_item_set(lint, STR("GROUP_NAMES")), parent)) {
        Finding *finding =
            lint_report_finding(lint, RULE_GROUP_QUOTA, value_get_own_span(names, group),
                                "the negotiator ignores `%s`, whose parent is not in GROUP_NAMES",
                                lint_quote_text(lint, group));
        finding_set_subject(finding, group);
        finding_add_help(finding, "add `%s`, with a quota", lint_quote_text(lint, parent));
        return;
    }
    if (get_group_value(lint, "GROUP_QUOTA_", group))
        return;
    const Value *dynamic = get_group_value(lint, "GROUP_QUOTA_DYNAMIC_", group);
    if (dynamic) {
        TypedValue typed = resolve_typed_value(lint->config, lint->arena, dynamic, AD_REAL);
        double share = typed.status == TYPED_VALID ? typed.number.value.real : -1;
        if (dynamic->assignment)
            VEC_PUSH(lint->arena, quotas, (Quota){parent, share, dynamic});
    } else if (!lint->is_fragment && !can_accept_surplus(lint, group)) {
        VEC_PUSH(lint->arena, without_quota, group);
    }
}

static void report_no_quota(Lint *lint, const Value *names, const StrVec *groups)
{
    Str first = groups->items[0];
    Finding *finding = lint_report_finding(lint, RULE_GROUP_QUOTA, value_get_own_span(names, first),
                                           "`%s` has no quota, so its jobs get no slots",
                                           lint_quote_text(lint, first));
    Buf others = {.arena = lint->arena};
    for (size_t i = 1; i < groups->count; i++)
        buf_printf(&others, "%s%.*s", i > 1 ? ", " : "", STR_ARG(groups->items[i]));
    finding_set_subject(finding, STR_JOIN(lint->arena, first, STR(","), buf_get_str(&others)));
    if (others.len)
        finding_add_note(finding, NO_SPAN, "the same applies to %zu more: %s", groups->count - 1,
                         lint_quote_text(lint, buf_get_str(&others)));
    finding_add_help(finding, "set GROUP_QUOTA_DYNAMIC_%s, or let the group accept surplus",
                     lint_quote_text(lint, first));
}

static int compare_quotas_by_index(const void *left, const void *right)
{
    uint32_t a = ((const Quota *)left)->source->assignment->index;
    uint32_t b = ((const Quota *)right)->source->assignment->index;
    return (a > b) - (a < b);
}

static void check_quota_sums(Lint *lint, Quotas *quotas)
{
    Map siblings_by_parent = {.arena = lint->arena};
    VEC_SORT(quotas, compare_quotas_by_index);
    VEC_EACH (quota, quotas) {
        MapEntry *entry = map_ensure_entry(&siblings_by_parent, quota->parent);
        SiblingQuotas *siblings = entry->value =
            entry->value ? entry->value : NEW(lint->arena, SiblingQuotas);
        siblings->is_skipped |= !(quota->share >= 0 && quota->share <= 1);
    }
    VEC_EACH (quota, quotas) {
        SiblingQuotas *siblings = map_get(&siblings_by_parent, quota->parent);
        siblings->sum += quota->share;
        if (siblings->is_skipped || siblings->sum <= 1.00010001)
            continue;
        siblings->is_skipped = true;
        Finding *finding = lint_report_finding(
            lint, RULE_GROUP_QUOTA, value_get_whole_span(quota->source),
            "with this one, the dynamic quotas of sibling groups add up to %.6g", siblings->sum);
        finding_add_note(finding, NO_SPAN,
                         "the negotiator scales them down, so none gets its configured share");
        finding_add_help(finding, "make them add up to at most 1");
    }
}

void check_groups(Lint *lint)
{
    const Value *names = lint_get_value(lint, "NEGOTIATOR", STR("GROUP_NAMES"));
    if (!names || !names->assignment || (lint->is_incomplete && !lint->is_fragment) ||
        names->flags & (VALUE_UNKNOWN | VALUE_FAILED) ||
        lint_get_root_cause(lint, names->assignment->statement))
        return;
    Quotas quotas = {};
    StrVec without_quota = {};
    Map seen = {.arena = lint->arena};
    Str rest = names->text;
    for (Str group; str_next_item(&rest, &group);)
        if (map_add(&seen, group))
            check_group(lint, names, group, &quotas, &without_quota);
    if (without_quota.count)
        report_no_quota(lint, names, &without_quota);
    check_quota_sums(lint, &quotas);
}
