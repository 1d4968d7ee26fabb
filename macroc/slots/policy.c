/* Checks the knobs outside the layout whose invalid values stop the startd. */
#include "slots/startd.h"

static void check_expression(SlotLayout *layout, Arena *arena, Str name, bool is_required)
{
    Config *config = layout->startd->config;
    Symbol *symbol = config_find_symbol(config, name);
    const Value *value = symbol ? view_get_value(layout->startd->view, symbol) : nullptr;
    if (!value || !value->assignment || !value_is_known(value))
        return;
    Str text = str_trim(resolve_text(config, arena, symbol, value));
    AdSyntaxError error;
    if (!text.len && is_required)
        layout_set_startup_failure(layout, arena, STARTUP_BAD_POLICY, value, "%.*s is empty",
                                   STR_ARG(name));
    else if (text.len &&
             !classad_parse(arena, text, release_get_dialect(&config->options.release), &error))
        layout_set_startup_failure(layout, arena, STARTUP_BAD_POLICY, value,
                                   "%.*s is not a valid expression: %s", STR_ARG(name),
                                   error.message);
}

static bool has_text(SlotLayout *layout, Symbol *symbol)
{
    return symbol && str_trim(view_get_value(layout->startd->view, symbol)->text).len;
}

/* Assumes that VM_GAHP_SERVER is executable. */
static void check_vm_universe(SlotLayout *layout, Arena *arena)
{
    Config *config = layout->startd->config;
    Symbol *max_vm_count = config_find_symbol(config, STR("VM_MAX_NUMBER"));
    if (max_vm_count && has_text(layout, config_find_symbol(config, STR("VM_TYPE"))) &&
        has_text(layout, config_intern_symbol(config, STR("VM_GAHP_SERVER"))) &&
        value_is_known(view_get_value(layout->startd->view, max_vm_count)))
        layout_read_int(layout, arena, max_vm_count, 0);
}

void layout_check_policy(SlotLayout *layout, Arena *arena)
{
    if (!version_has_feature(layout->version, FEATURE_SURVIVES_INVALID_POLICY)) {
        bool is_required = !version_has_feature(layout->version, FEATURE_EMPTY_POLICY_FALLBACK);
        Str policies = STR("START SUSPEND CONTINUE PREEMPT KILL WANT_SUSPEND WANT_VACATE");
        for (Str name; str_next_item(&policies, &name);)
            check_expression(layout, arena, name, is_required);
        Str optional = STR("RANK IS_OWNER WANT_HOLD WANT_HOLD_REASON MAXJOBRETIREMENTTIME "
                           "CLAIM_WORKLIFE PERIODIC_CHECKPOINT");
        for (Str name; str_next_item(&optional, &name);)
            check_expression(layout, arena, name, false);
    }
    check_expression(layout, arena, STR("MachineMaxVacateTime"), true);
    check_expression(layout, arena, STR("SLOT_WEIGHT"), false);
    check_vm_universe(layout, arena);
    if (layout->status != LAYOUT_STARTS) {
        layout->runs.count = 0;
        layout->slot_count = 0;
    }
}
