/* macroc slots: the slots of a host or a pool, and the jobs that would run in them. */
#include "driver/slots_command.h"
#include "driver/command.h"
#include "load/privacy.h"
#include "resolve/resolve.h"

/* Returns whether `findings` has no error other than that a startd exits, which is a result. */
static bool has_usable_result(const Findings *findings)
{
    VEC_EACH (finding, &findings->list)
        if ((*finding)->severity == SEVERITY_ERROR &&
            strcmp((*finding)->rule, RULE_STARTD_EXITS) != 0)
            return false;
    return true;
}

static int64_t read_vm_knob(Config *config, Arena *arena, Str subsystem, Str name)
{
    if (!config_find_symbol(config, name))
        return 0;
    TypedValue typed = resolve_typed_knob(config_get_view_by_name(config, subsystem, STR("")),
                                          arena, name, AD_INT);
    return typed.status == TYPED_VALID ? typed.number.value.integer : 0;
}

static void scan_host(SlotsScan *scan)
{
    Target *target = scan->target;
    SlotsReport *report = scan->report;
    Invocation *invocation = target->invocation;
    Findings *findings = &invocation->findings;
    Arena *arena = report->arena;
    Config *config = target_load_config(target);
    if (scan->omits_private_inputs)
        config = target_load_public_config(target, config);
    else if (scan->is_json && config_has_private_input(config))
        scan->has_private_input = true;
    config_report_findings(config, findings);
    if (!has_usable_result(findings))
        return;
    SlotLayout *layout = layout_compute_with_findings(startd_new(config), arena, findings);
    if (invocation->options.jobs.count && has_usable_result(findings)) {
        report->ranks = negotiator_ranks_read(config, arena, findings);
        slots_read_jobs(scan, job_defaults_read(config, arena, findings));
    }
    Machine *machine = nullptr;
    if (layout->status == LAYOUT_STARTS) {
        MachineOptions options = slots_get_machine_options(report);
        options.keeps_all_attributes = scan->is_json;
        ExpressionCache cache = expression_cache_new(arena);
        machine = machine_build_from_layout(layout, arena, cache.scratch, options, findings);
        machine_prepare_ads(machine, &cache);
    }
    report->host_count = 1;
    report->machines = NEW(arena, const Machine *);
    report->machines[0] = machine;
    VEC_PUSH(arena, &report->groups, {machine, layout->failure.reason, .exits = !machine});
    report->vm_memory = read_vm_knob(config, arena, STR("VM_GAHP"), STR("VM_MEMORY"));
    report->vm_number = read_vm_knob(config, arena, STR("STARTD"), STR("VM_MAX_NUMBER"));
}

/* Fills in `scan->report`. Returns an ExitStatus; the report is complete only for EXIT_OK. */
static int compute_report(SlotsScan *scan)
{
    Invocation *invocation = scan->target->invocation;
    Findings *findings = &invocation->findings;
    SlotsReport *report = scan->report = NEW(invocation->arena, SlotsReport);
    *report = (SlotsReport){invocation->arena, .is_pool = scan->target->pool,
                            .assumptions.arena = invocation->arena};
    if (report->is_pool)
        slots_scan_pool(scan);
    else
        scan_host(scan);
    target_check_override_used(scan->target);
    VEC_EACH (finding, &findings->list)
        if ((*finding)->severity == SEVERITY_ERROR && strcmp((*finding)->rule, RULE_JOB) == 0)
            return EXIT_USAGE_OR_IO;
    if (!has_usable_result(findings) || (report->jobs && !slots_place_jobs(report, findings)))
        return EXIT_BAD_CONFIG;
    return EXIT_OK;
}

/* Returns the report of `scan` recomputed without the private inputs: NULL if there are none, and
 * an empty report if that computation fails. */
static const SlotsReport *compute_public_report(const SlotsScan *scan)
{
    if (!scan->has_private_input)
        return nullptr;
    Arena *arena = scan->report->arena;
    Invocation quiet = {arena, scan->target->invocation->options, .findings = {.arena = arena}};
    Target target = *scan->target;
    target.invocation = &quiet;
    SlotsScan public_scan = {&target, .is_json = true, .omits_private_inputs = true,
                             .submit_files = scan->submit_files};
    return compute_report(&public_scan) == EXIT_OK ? public_scan.report : NEW(arena, SlotsReport);
}

int run_slots_command(Invocation *invocation)
{
    int format = choose_format(invocation, (const char *const[]){"text", "json", nullptr});
    Target target;
    if (format < 0 || !target_open(invocation, &invocation->options, &target))
        return EXIT_BAD_CONFIG;
    SlotsScan scan = {&target, .is_json = format == 1,
                      .submit_files = {.arena = invocation->arena, .is_case_sensitive = true}};
    int status = compute_report(&scan);
    if (status != EXIT_OK)
        return status;
    if (scan.is_json) {
        slots_print_json(&invocation->out, scan.report, compute_public_report(&scan));
    } else {
        TerminalWriter writer = invocation_open_writer(invocation);
        writer.width--; /* the last column is not used */
        slots_print_text(&writer, scan.report);
    }
    return EXIT_OK;
}
