/* Slots that will not be what the configuration seems to ask for. The layout is that of
 * `macroc slots`. */
#include "diag/source_map.h"
#include "lint/rules/checks.h"
#include "slots/layout.h"

#define ON_16_CPUS "--fact DETECTED_CPUS=16 --fact DETECTED_MEMORY=15568"

DEFINE_RULE(SLOT_TYPE_SYNTAX, SLOTS, 10, "slot-type-syntax", AS_ERROR, WITH_FIX,
            "the startd misreads a slot type",
            "A slot type is never evaluated, and is split on its commas if it has any. So "
            "`cpus=8 memory=50%, disk=50%` asks for 8% of the CPUs, `4*2048` is 4, and `16000/2` "
            "is 8,000 machines. A bare number, or a count of an unknown resource, gives no slots "
            "at all. Without `--native`, arithmetic is folded and works.",
            "", "SLOT_TYPE_1 = cpus=8 memory=50%, disk=50%\nNUM_SLOTS_TYPE_1 = 1\n",
            "SLOT_TYPE_1 = cpus=8, memory=50%, disk=50%\nNUM_SLOTS_TYPE_1 = 1\n");

DEFINE_RULE(SLOT_OVERCOMMIT, SLOTS, 20, "slot-overcommit", AS_ERROR, NO_FIX,
            "the slots need more than the machine has",
            "Slots that do not fit come up broken or not at all, and older startds exit. Shares "
            "above 100% are found without facts; amounts need the host's CPUs and memory. To "
            "overcommit on purpose, raise `NUM_CPUS` or `MEMORY`.",
            ON_16_CPUS, "SLOT_TYPE_1 = cpus=32\nNUM_SLOTS_TYPE_1 = 1\n",
            "SLOT_TYPE_1 = cpus=16\nNUM_SLOTS_TYPE_1 = 1\n", ON_CONFIG(40, check_slots));

DEFINE_RULE(SLOT_TYPE_UNUSED, SLOTS, 30, "slot-type-unused", AS_ERROR, NO_FIX,
            "a slot type has no count",
            "`NUM_SLOTS_TYPE_n` is 0 unless it is set, so the startd makes no such slot. Set it "
            "to 0 to say that this is meant.",
            "", "SLOT_TYPE_1 = cpus=50%, memory=50%\n",
            "SLOT_TYPE_1 = cpus=50%, memory=50%\nNUM_SLOTS_TYPE_1 = 2\n");

DEFINE_RULE(SMALL_STATIC_SLOTS, SLOTS, 40, "small-static-slots", AS_WARNING, NO_FIX,
            "an even split leaves every slot too little memory",
            "Each static slot gets under 1024 MiB, or under `JOB_DEFAULT_REQUESTMEMORY`. A job "
            "that requests more stays idle forever, on a machine that looks empty. It needs the "
            "host's CPUs and memory.",
            ON_16_CPUS, "use FEATURE : StaticSlots\n", "use FEATURE : PartitionableSlot\n");

DEFINE_RULE(MEMORY_EXCEEDS_MACHINE, SLOTS, 50, "memory-exceeds-machine", AS_WARNING, NO_FIX,
            "a setting takes more memory than the machine has",
            "With `VM_MEMORY` above the machine's, virtual machines are matched that cannot "
            "start. If `RESERVED_MEMORY` leaves none, the startd exits, and it is an error. It "
            "needs the host's memory.",
            ON_16_CPUS, "VM_MEMORY = 16384\n", "VM_MEMORY = $(DETECTED_MEMORY) * 0.9\n",
            ON_CONFIG(50, check_vm_memory));

DEFINE_RULE(CLAIM_WORKLIFE, SLOTS, 60, "claim-worklife", AS_WARNING, NO_FIX,
            "claims on partitionable slots last a day or more",
            "A dynamic slot keeps its size as long as its claim lasts. With a negative or very "
            "long `CLAIM_WORKLIFE`, small jobs keep using a large job's slot, and the rest of it "
            "lies idle.",
            "", "use FEATURE : PartitionableSlot\nCLAIM_WORKLIFE = -1\n",
            "use FEATURE : PartitionableSlot\nCLAIM_WORKLIFE = 1200\n",
            ON_CONFIG(60, check_partitionable_policy));

DEFINE_RULE(RANK_IGNORED, SLOTS, 70, "rank-ignored", AS_NOTE, NO_FIX,
            "RANK has little effect on partitionable slots",
            "A partitionable slot, the default since 23.0, does not preempt its jobs for one that "
            "it ranks higher, unless `ALLOW_PSLOT_PREEMPTION` is true.",
            "", "RANK = TARGET.Owner =?= \"alice\"\n",
            "use FEATURE : StaticSlots\nRANK = TARGET.Owner =?= \"alice\"\n");

static constexpr int MIN_SLOT_MEMORY_MIB = 1024;
static constexpr int SECONDS_PER_DAY = 24 * 60 * 60;

static void insert_commas(Finding *finding, const SlotType *type, const SlotTypeItem *item)
{
    Str text = item->text;
    for (size_t at = 1; at < text.len; at++) {
        if (!is_space(text.ptr[at]) || is_space(text.ptr[at - 1]) || text.ptr[at - 1] == '=')
            continue;
        Str next = str_trim_left(str_skip(text, at));
        size_t name = str_skip_class(next, 0, CHAR_WORD);
        if (!name || !str_has_prefix(str_trim_left(str_skip(next, name)), STR("=")))
            continue;
        Span space = slot_type_get_span(type, str_slice(text, at, at + 1));
        if (space.source && space.end == space.start + 1 && is_space(span_get_text(space).ptr[0]))
            finding_add_edit(finding, (Span){space.source, space.start, space.start}, STR(","),
                             true);
    }
}

static const char *get_defect_help(ItemDefect defect)
{
    switch (defect) {
    case DEFECT_MISSING_COMMA:
        return "put a comma after each item";
    case DEFECT_ARITHMETIC:
    case DEFECT_RATIO_ABOVE_ONE:
        return "put the arithmetic in a macro, and write `$INT(NAME)` here";
    case DEFECT_UNKNOWN_RESOURCE:
    case DEFECT_UNKNOWN_IGNORED:
        return "the resources are cpus, memory, disk, swap, and those of MACHINE_RESOURCE_ knobs";
    case DEFECT_BARE_NUMBER:
        return "name the resource, as in `cpus=2`, or write a share such as `25%`";
    case DEFECT_UNIT_IGNORED:
    case DEFECT_FRACTION_DROPPED:
        return "write a whole number of MiB";
    default:
        return "write each item as `name=amount`, with a number, a share or `auto`";
    }
}

static bool is_harmless_item(const Lint *lint, const SlotTypeItem *item)
{
    bool is_unknown =
        item->defect == DEFECT_UNKNOWN_IGNORED || item->defect == DEFECT_UNKNOWN_RESOURCE;
    return item->defect == DEFECT_NONE || text_has_hole(item->text) ||
           (is_unknown && lint->is_incomplete) ||
           (item->defect == DEFECT_UNKNOWN_IGNORED &&
            (str_equal_nocase(item->name, STR("GPUs")) ||
             (item->amount.kind != AMOUNT_AUTO && item->amount.number == 0)));
}

/* Reports the defects of `type`. Returns true if the startd misparses it, which is then the root
 * cause of other errors in its slots. */
static bool check_type_text(Lint *lint, const SlotType *type)
{
    LintValue lint_value = {.symbol = type->source->symbol, .value = type->source};
    lint_value.name = strip_name_prefix(lint_value.symbol->name);
    size_t error_count = 0;
    VEC_EACH (item, &type->parsed.items) {
        if (is_harmless_item(lint, item))
            continue;
        if (!error_count++ && lint_report_cause_instead(lint, &lint_value))
            return true;
        bool is_ignored = item->defect == DEFECT_UNKNOWN_IGNORED;
        bool is_warning = is_ignored || item->defect == DEFECT_OVERRIDDEN ||
                          (type->count_is_known && !type->count);
        Span span = slot_type_get_span(type, item->text);
        Finding *finding = lint_report_with_severity(
            lint, is_warning ? SEVERITY_WARNING : SEVERITY_ERROR,
            is_ignored ? RULE_NO_EFFECT : RULE_SLOT_TYPE_SYNTAX,
            lint_find_statement(lint, span) == type->source->assignment->statement
                ? span
                : value_get_whole_span(type->source),
            "in %.*s, %.*s", STR_ARG(lint_value.name),
            STR_ARG(item_describe_defect(lint->arena, item)));
        finding_set_subject(finding, item->text);
        if (item->defect >= DEFECT_FIRST_FATAL)
            finding_add_note(finding, NO_SPAN, "the startd makes no slots of this type, or exits");
        finding_add_help(finding, "%s", get_defect_help(item->defect));
        for (const SlotTypeItem *rest = item;
             item->defect == DEFECT_MISSING_COMMA &&
             rest < type->parsed.items.items + type->parsed.items.count;
             rest++)
            insert_commas(finding, type, rest);
        if (!is_ignored)
            return true;
    }
    if (!str_equal(str_trim(type->parsed.text),
                   str_trim(value_get_text(lint->config, type->source))))
        report_folded_value(lint, type->source, type->parsed.text);
    return false;
}

/* Checks the items of `type`, from a template, that have no hole. */
static void check_literal_items(Lint *lint, const SlotLayout *layout, const SlotType *type)
{
    Str text = type->source->text;
    for (Reference reference; reference_find_next(&text, &reference);)
        if (!str_has_prefix(reference.name, STR(HOLE_PREFIX)))
            return;
    SlotType partial = *type;
    partial.parsed = slot_type_parse(lint->arena, value_get_text(lint->config, type->source),
                                     &layout->resources, layout->version);
    check_type_text(lint, &partial);
}

static void check_type_count(Lint *lint, const SlotLayout *layout, const SlotType *type)
{
    Str count = str_printf(lint->arena, "NUM_SLOTS_TYPE_%d", type->number);
    if (lint->is_incomplete || lint_get_name_uses(lint, count) & NAME_USE_ASSIGNED ||
        lint_get_name_uses(lint, type->source->symbol->name) & NAME_USE_REFERENCE)
        return;
    /* The one partitionable slot that is meant is what the startd makes anyway. */
    const Value *all = lint_get_value(lint, "STARTD", STR("NUM_SLOTS"));
    Str flag = str_printf(lint->arena, "SLOT_TYPE_%d_PARTITIONABLE", type->number);
    if (layout->types.count <= 2 && all && str_equal(all->text, STR("1")) &&
        lint_can_be_true(lint, "STARTD", flag))
        return;
    Finding *finding = lint_report_finding(
        lint, RULE_SLOT_TYPE_UNUSED, value_get_name_span(type->source),
        "the startd makes no slot of this type, since %.*s is not set", STR_ARG(count));
    finding_add_help(finding, "set %.*s", STR_ARG(count));
}

static void report_overcommit(Lint *lint, const SlotLayout *layout)
{
    const SlotType *type = layout->overcommit.type;
    const Value *source = type->count_source ? type->count_source : type->source;
    Finding *finding =
        lint_report_finding(lint, RULE_SLOT_OVERCOMMIT, value_get_name_span(source), "%.*s",
                            STR_ARG(layout_describe_overcommit(layout, lint->arena)));
    finding_set_subject(finding,
                        resource_get_label(&layout->resources, layout->overcommit.resource));
    if (type->source && type->source != source &&
        !is_in_template(type->source->assignment->statement))
        finding_add_note(finding, value_get_whole_span(type->source),
                         "this is what each slot requests");
    finding_add_note(finding, NO_SPAN,
                     layout->status == LAYOUT_FAILS ? "the startd does not start"
                                                    : "slots come up broken, or not at all");
    finding_add_help(finding, "request less, or raise NUM_CPUS or MEMORY to overcommit on purpose");
}

/* Sets `*number` from `value`. Returns false unless it is a constant integer. */
static bool read_constant(Lint *lint, const Value *value, int64_t *number)
{
    if (!value || !value->assignment)
        return false;
    TypedValue typed = resolve_typed_value(lint->config, lint->arena, value, AD_INT);
    *number = typed.number.value.integer;
    return typed.status == TYPED_VALID && !typed.number.is_impure &&
           !typed.number.references_attribute;
}

static void check_slot_size(Lint *lint, const SlotLayout *layout)
{
    const SlotRun *largest = nullptr;
    if (!layout->resources.items[RESOURCE_MEMORY].is_known)
        return;
    VEC_EACH (run, &layout->runs) {
        if (run->type->is_partitionable || run->type->parsed.names_memory || run->is_broken)
            return;
        if (!largest || run->amounts[RESOURCE_MEMORY] > largest->amounts[RESOURCE_MEMORY])
            largest = run;
    }
    if (!largest)
        return;
    int64_t request = 0;
    if (!read_constant(lint, lint_get_value(lint, "SUBMIT", STR("JOB_DEFAULT_REQUESTMEMORY")),
                       &request))
        request = 0;
    double size = largest->amounts[RESOURCE_MEMORY];
    if (layout->slot_count < 2 || (size >= MIN_SLOT_MEMORY_MIB && size >= (double)request))
        return;
    const Value *source = largest->type->count_source;
    if (!source || !source->assignment)
        source = lint_get_value(lint, "STARTD", STR("SLOT_TYPE_0_PARTITIONABLE"));
    Finding *finding = lint_report_finding(
        lint, RULE_SMALL_STATIC_SLOTS, span_get_outside_templates(value_get_name_span(source)),
        "each of the %lld static slots gets only %.0f MiB", (long long)largest->count, size);
    if (size < (double)request)
        finding_add_note(finding, NO_SPAN, "JOB_DEFAULT_REQUESTMEMORY is %lld", (long long)request);
    finding_add_note(finding, NO_SPAN, "a job that requests more stays idle forever");
    finding_add_help(finding, "write `use FEATURE : PartitionableSlot`, or make fewer slots");
}

static const SlotLayout *compute_layout(Lint *lint)
{
    if (!lint->startd)
        lint->startd = startd_new(lint->config);
    return layout_compute(lint->startd, lint->arena);
}

static void report_no_memory(Lint *lint, const SlotLayout *layout)
{
    Finding *finding = lint_report_with_severity(
        lint, SEVERITY_ERROR, RULE_MEMORY_EXCEEDS_MACHINE,
        value_get_name_span(lint_get_value(lint, "STARTD", STR("RESERVED_MEMORY"))),
        "RESERVED_MEMORY is %lld MiB, and leaves nothing of the machine's %lld",
        (long long)layout->reserved_memory, (long long)layout->memory_before_reserve);
    finding_add_note(finding, NO_SPAN, "the startd exits");
    finding_add_help(finding, "reserve less; the unit is MiB");
}

void check_vm_memory(Lint *lint)
{
    const Value *value = lint_get_value(lint, "VM_GAHP", STR("VM_MEMORY"));
    int64_t requested, detected;
    if (!read_constant(lint, value, &requested) || requested > INT32_MAX ||
        !str_parse_int(
            view_get_value(lint->config->default_view, lint->config->detected_memory_symbol)->text,
            &detected) ||
        requested <= detected)
        return;
    const SlotLayout *layout = compute_layout(lint);
    if (!layout->memory_is_known || requested <= layout->memory_before_reserve)
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_MEMORY_EXCEEDS_MACHINE, value_get_whole_span(value),
                            "VM_MEMORY is %lld MiB, but the machine has %lld", (long long)requested,
                            (long long)detected);
    finding_add_note(finding, NO_SPAN, "virtual machines are matched that cannot start");
    finding_add_help(finding, "write a fraction, as in `$(DETECTED_MEMORY) * 0.9`");
}

static void check_worklife(Lint *lint)
{
    const Value *value = lint_get_value(lint, "STARTD", STR("CLAIM_WORKLIFE"));
    int64_t seconds;
    if (!read_constant(lint, value, &seconds) || (seconds >= 0 && seconds < SECONDS_PER_DAY) ||
        !layout_has_partitionable(compute_layout(lint)))
        return;
    Finding *finding = lint_report_finding(lint, RULE_CLAIM_WORKLIFE, value_get_whole_span(value),
                                           "a claim on a partitionable slot lasts %s",
                                           seconds < 0 ? "forever" : "a day or more");
    finding_add_note(finding, NO_SPAN,
                     "small jobs keep using a slot that was sized for a large one");
    finding_add_help(finding, "remove the line; the default is 1200 seconds");
}

static void check_rank(Lint *lint)
{
    const Value *value = lint_get_value(lint, "STARTD", STR("RANK"));
    if (!value_is_nonempty(value) ||
        lint_can_be_true(lint, "NEGOTIATOR", STR("ALLOW_PSLOT_PREEMPTION")))
        return;
    const Expr *tree = classad_parse(lint->arena, value->text, lint->dialect, nullptr);
    const SlotLayout *layout = tree && !classad_is_constant(tree) ? compute_layout(lint) : nullptr;
    if (!layout || !layout_has_partitionable(layout) || layout_has_static(layout))
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_RANK_IGNORED, value_get_name_span(value),
                            "all slots are partitionable, and those do not preempt by RANK");
    finding_add_help(finding, "set ALLOW_PSLOT_PREEMPTION on the negotiator, or use static slots");
}

static bool has_explicit_slot_type(const SlotLayout *layout)
{
    VEC_EACH (type, &layout->types)
        if (type->count_source && type->count_source->assignment)
            return true;
    return false;
}

void check_partitionable_policy(Lint *lint)
{
    if (lint->is_fragment && !has_explicit_slot_type(compute_layout(lint)))
        return;
    check_worklife(lint);
    if (!lint->for_compile)
        check_rank(lint);
}

void check_slots(Lint *lint)
{
    const SlotLayout *layout = compute_layout(lint);
    bool is_misread = false;
    VEC_EACH (type, &layout->types) {
        if (!type->source || !type->source->assignment || !type->source->assignment->statement ||
            !type->number)
            continue;
        if (type->text_is_known)
            is_misread |= check_type_text(lint, type);
        else if (text_has_hole(type->source->text))
            check_literal_items(lint, layout, type);
        if (!type->count_source)
            check_type_count(lint, layout, type);
    }
    if (layout->failure.cause == STARTUP_NO_MEMORY)
        report_no_memory(lint, layout);
    else if (layout->status == LAYOUT_TOO_MANY)
        lint_report_finding(lint, RULE_LIMIT, value_get_name_span(layout->failure.source), "%.*s",
                            STR_ARG(layout->failure.reason));
    else if (layout->failure.cause == STARTUP_RESERVED_TAG)
        finding_add_note(lint_report_finding(lint, RULE_SLOT_TYPE_SYNTAX,
                                             value_get_name_span(layout->failure.source), "%.*s",
                                             STR_ARG(layout->failure.reason)),
                         NO_SPAN, "the startd exits");
    else if (layout->overcommit.type && !is_misread && layout->failure.cause != STARTUP_BAD_VALUE)
        report_overcommit(lint, layout);
    else if (layout->status == LAYOUT_STARTS && !is_misread)
        check_slot_size(lint, layout);
}
