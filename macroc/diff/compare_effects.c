/* The effects of changed knobs: a different slot layout, and new findings. */
#include "diag/masking.h"
#include "diff/upgrade.h"
#include "load/views.h"
#include "resolve/daemons.h"

/* Returns NULL if the host runs no startd. */
static const SlotLayout *compute_layout(ComparisonSide *side, Arena *arena)
{
    HostDaemons daemons = daemons_find(side->config);
    if (!(daemons.running & SUBSYSTEM_BIT(STARTD)))
        return nullptr;
    if (!side->startd)
        side->startd = startd_new(side->config);
    return layout_compute(side->startd, arena);
}

static bool is_slot_layout_knob(Str name)
{
    Str prefixes =
        STR("SLOT_TYPE_ NUM_ MEMORY RESERVED_ MACHINE_RESOURCE DISK DETECTED_ MAX_NUM_CPUS");
    for (Str prefix; str_next_item(&prefixes, &prefix);)
        if (str_has_prefix_nocase(name, prefix))
            return true;
    return false;
}

static bool is_layout_private(ComparisonSide *side, const SlotLayout *layout)
{
    Config *config = side->config;
    if (!layout)
        return false;
    if (side_has_private_facts(side) ||
        (layout->failure.source && side_is_value_private(side, layout->failure.source)))
        return true;
    for (size_t id = 0; side->has_private_source && id < config_count_symbols(config); id++) {
        const Symbol *symbol = config_get_symbol(config, id);
        Symbol *plain =
            symbol->flags & SYMBOL_IS_SET ? config_get_base_symbol(config, symbol) : nullptr;
        if (plain && is_slot_layout_knob(plain->name) &&
            view_get_value(config_get_view_by_name(config, STR("STARTD"), STR("")), plain)->flags &
                VALUE_IS_PRIVATE)
            return true;
    }
    return false;
}

void compare_slots(Comparison *comparison, Changes *changes)
{
    Arena *arena = comparison->arena;
    const SlotLayout *layouts[] = {compute_layout(comparison->sides[OLD_SIDE], arena),
                                   compute_layout(comparison->sides[NEW_SIDE], arena)};
    if (layouts[OLD_SIDE] && layouts[NEW_SIDE]
            ? layout_is_equal(layouts[OLD_SIDE], layouts[NEW_SIDE])
            : layouts[OLD_SIDE] == layouts[NEW_SIDE])
        return;
    Change change = {CHANGE_SLOTS, .name = STR("slots")};
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        const SlotLayout *layout = layouts[side];
        change.texts[side] = layout ? layout_format_summary(layout, arena) : STR("no startd");
        change.fails[side] =
            layout && layout->status != LAYOUT_STARTS && layout->status != LAYOUT_UNKNOWN;
        change.discriminator = change.discriminator << 8 | (layout ? 1U + layout->status : 0);
        change.is_private |= is_layout_private(comparison->sides[side], layout);
    }
    VEC_PUSH(arena, changes, change);
}

/* Returns the key that matches findings across sides: by message, or by line if `by_line`. */
static Str build_finding_key(Arena *arena, const Finding *finding, bool by_line)
{
    Buf key = {.arena = arena};
    buf_add_c(&key, finding->rule);
    buf_add_char(&key, (char)('0' + finding->severity));
    if (!by_line || !finding->span.source) {
        buf_add(&key, finding->message);
        return buf_finish(&key);
    }
    Str text = finding->span.source->text;
    size_t start = finding->span.start;
    while (start && finding->span.start - start < 200 && text.ptr[start - 1] != '\n')
        start--;
    buf_add(&key, source_get_line_suffix(finding->span.source, start, 400, nullptr));
    return buf_finish(&key);
}

/* Removes each pair of findings with equal keys from the two lists. */
static void drop_matched_findings(Arena *arena, Findings found[2], bool by_line)
{
    typedef VEC(Finding **) UnmatchedFindings;
    Map unmatched_by_key = {.arena = arena, .is_case_sensitive = true};
    for (size_t i = found[OLD_SIDE].list.count; i-- > 0;) {
        Finding **old_finding = &found[OLD_SIDE].list.items[i];
        MapEntry *entry = *old_finding
                              ? map_ensure_entry(&unmatched_by_key,
                                                 build_finding_key(arena, *old_finding, by_line))
                              : nullptr;
        if (!entry)
            continue;
        entry->value = entry->value ? entry->value : NEW(arena, UnmatchedFindings);
        VEC_PUSH(arena, (UnmatchedFindings *)entry->value, old_finding);
    }
    VEC_EACH (new_finding, &found[NEW_SIDE].list) {
        UnmatchedFindings *unmatched =
            *new_finding
                ? map_get(&unmatched_by_key, build_finding_key(arena, *new_finding, by_line))
                : nullptr;
        if (unmatched && unmatched->count)
            *new_finding = *unmatched->items[--unmatched->count] = nullptr;
    }
}

void compare_findings(Comparison *comparison, Findings found[2], const Findings *reported,
                      Changes *changes)
{
    Arena *arena = comparison->arena;
    ComparisonSide *side = comparison->sides[NEW_SIDE];
    if (!found[NEW_SIDE].list.count)
        return;
    findings_sort(&found[OLD_SIDE]);
    findings_sort(&found[NEW_SIDE]);
    /* An upgrade report lists all that breaks, even if standard error has it too. */
    if (comparison->same_release)
        VEC_EACH (finding, &reported->list)
            VEC_PUSH(found[OLD_SIDE].arena, &found[OLD_SIDE].list, *finding);
    drop_matched_findings(arena, found, false);
    drop_matched_findings(arena, found, true);
    Map ordinals = {.arena = arena, .is_case_sensitive = true};
    VEC_EACH (item, &found[NEW_SIDE].list) {
        const Finding *finding = *item;
        if (!finding)
            continue;
        Change change = {CHANGE_FINDING,
                         str_from_c(finding->rule),
                         {STR(""), finding->message},
                         finding_needs_masking(finding),
                         .severity = finding->severity,
                         .location = side_get_location(side, arena, finding->span)};
        if (!comparison->same_release)
            upgrade_copy_notes(&change, finding);
        MapEntry *entry =
            map_ensure_entry(&ordinals, str_printf(arena, "%s %s", finding->rule,
                                                   file_line_format(arena, change.location).ptr));
        entry->value = entry->value ? entry->value : NEW(arena, uint32_t);
        change.discriminator = (*(uint32_t *)entry->value)++;
        VEC_PUSH(arena, changes, change);
    }
}
