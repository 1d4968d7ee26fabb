/* Reports the failures and defects of one host's layout as findings. */
#include "job/setting.h"
#include "slots/layout.h"

static void report_type_defects(const SlotLayout *layout, const SlotType *type, Arena *arena,
                                Findings *findings)
{
    VEC_EACH (item, &type->parsed.items) {
        bool is_bad = item->defect >= DEFECT_FIRST_FATAL;
        if (item->defect == DEFECT_NONE || (is_bad && layout->failure.cause == STARTUP_BAD_TYPE) ||
            (item->defect == DEFECT_UNKNOWN_IGNORED && str_equal_nocase(item->name, STR("GPUs"))))
            continue;
        Str defect = item_describe_defect(arena, item);
        findings_add(findings, SEVERITY_WARNING, "slot-type-syntax",
                     span_get_outside_templates(slot_type_get_span(type, item->text)), "%.*s%s",
                     STR_ARG(defect), is_bad ? ", so the type gives no slots" : "");
    }
    if (type->invalid_partitionable)
        findings_add(
            findings, SEVERITY_WARNING, "bad-type",
            value_get_setting_span(type->invalid_partitionable),
            "SLOT_TYPE_%d_PARTITIONABLE is neither true nor false, so the slots are static",
            type->number);
}

static void report_overcommit(const SlotLayout *layout, Arena *arena, Findings *findings)
{
    Str overcommit = layout_describe_overcommit(layout, arena);
    findings_add(findings, SEVERITY_WARNING, "slot-overcommit",
                 value_get_setting_span(layout->overcommit.type->count_source), "%.*s: %s",
                 STR_ARG(overcommit),
                 layout->failure_mode == FAILURE_CLEAR ? "the startd runs with no slots"
                                                       : "some are broken or missing");
}

SlotLayout *layout_compute_with_findings(Startd *startd, Arena *arena, Findings *findings)
{
    SlotLayout *layout = layout_compute(startd, arena);
    layout_check_policy(layout, arena);
    const StartupFailure *failure = &layout->failure;
    if (layout->status == LAYOUT_UNKNOWN) {
        report_unknown_value(findings, layout->unknown, "the layout of slots");
        return layout;
    }
    if (layout->status == LAYOUT_TOO_MANY)
        findings_add(findings, SEVERITY_ERROR, "limit", value_get_setting_span(failure->source),
                     "%.*s", STR_ARG(failure->reason));
    else if (layout->status == LAYOUT_FAILS)
        findings_add(findings, SEVERITY_ERROR, RULE_STARTD_EXITS,
                     value_get_setting_span(failure->source), "the startd would not start: %.*s",
                     STR_ARG(failure->reason));
    else if (layout->overcommit.type)
        report_overcommit(layout, arena, findings);
    VEC_EACH (type, &layout->types) {
        if (type->count)
            report_type_defects(layout, type, arena, findings);
        else if (type->source && !type->count_source)
            findings_add(findings, SEVERITY_WARNING, "slot-type-unused",
                         value_get_setting_span(type->source),
                         "SLOT_TYPE_%d gives no slots without NUM_SLOTS_TYPE_%d", type->number,
                         type->number);
    }
    return layout;
}
