/* Reads the jobs of `macroc slots --job`, and places them in slots. */
#include "base/file.h"
#include "base/limits.h"
#include "driver/slots_command.h"

#include <unistd.h>

/* Returns the submit file at the path `argument`, or NULL after adding an error. */
static Source *read_submit_file(Invocation *invocation, Str argument)
{
    FileContent content;
    int error = file_read_argument(invocation->arena, argument.ptr, LIMIT_SOURCE_BYTES, &content);
    if (error) {
        Finding *finding = findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){},
                                        "cannot read the submit file %s: %s", argument.ptr,
                                        file_describe_error(error));
        finding_add_help(finding,
                         "--job takes a file, or a job such as request_memory=2GB,count=8");
        return nullptr;
    }
    Source *source = NEW(invocation->arena, Source);
    *source = (Source){SOURCE_FILE, argument, content.text, .mode = content.status.st_mode};
    return source;
}

/* Adds the jobs of `argument`, a job specification or a submit file, to the report of `scan`. */
static bool add_jobs(SlotsScan *scan, Str argument)
{
    Jobs *jobs = scan->report->jobs;
    if (str_has_char(argument, '=') && access(argument.ptr, F_OK))
        return jobs_add_spec(jobs, argument);
    Source *source = scan->omits_private_inputs
                         ? map_get(&scan->submit_files, argument)
                         : read_submit_file(scan->target->invocation, argument);
    if (!source)
        return false;
    map_put(&scan->submit_files, argument, source);
    if (S_ISREG(source->mode) && source_is_private(source)) {
        scan->has_private_input = true;
        if (scan->omits_private_inputs)
            return true;
    }
    return jobs_add_submit_file(jobs, source);
}

bool slots_read_jobs(SlotsScan *scan, const JobDefaults *defaults)
{
    Invocation *invocation = scan->target->invocation;
    SlotsReport *report = scan->report;
    Jobs *jobs = report->jobs = jobs_new(report->arena, defaults, &invocation->findings);
    identifier_set_add_text(&jobs->identifiers, report->ranks->before_job.text);
    if (defaults->has_transforms)
        findings_add(&invocation->findings, SEVERITY_NOTE, RULE_NOT_MODELLED, (Span){},
                     "jobs are placed as submitted, without the schedd's JOB_TRANSFORM_NAMES");
    bool succeeded = true;
    VEC_EACH (argument, &invocation->options.jobs)
        succeeded &= add_jobs(scan, *argument);
    return succeeded;
}

MachineOptions slots_get_machine_options(const SlotsReport *report)
{
    if (!report->jobs)
        return (MachineOptions){};
    return (MachineOptions){&report->jobs->identifiers,
                            .tie_breaker = report->ranks->after_job.text};
}

static void record_assumptions(SlotsReport *report)
{
    for (size_t i = 0; i < report->host_count; i++) {
        const Machine *machine = report->machines[i];
        if (!machine)
            continue;
        report->reads_clock |= machine->reads_clock;
        VEC_EACH (setting, &machine->assumptions)
            if (!map_get(&report->assumptions, setting->name))
                map_put(&report->assumptions, setting->name, setting);
    }
}

bool slots_place_jobs(SlotsReport *report, Findings *findings)
{
    const Jobs *jobs = report->jobs;
    Placer *placer =
        placer_new(report->arena, report->machines, report->host_count, report->ranks, jobs);
    if (!placer) {
        findings_add(findings, SEVERITY_ERROR, "limit", (Span){},
                     "jobs can be placed in at most %d slots", LIMIT_POOL_SLOTS);
        return false;
    }
    report->results = NEW_ARRAY(report->arena, BatchResult, jobs->batches.count);
    for (size_t i = 0; i < jobs->batches.count && !placer_is_over_budget(placer); i++)
        placer_place_batch(placer, &jobs->batches.items[i], &report->results[i]);
    report->free_resources = placer_sum_free_resources(placer);
    record_assumptions(report);
    if (placer->budget.limit) {
        findings_add(findings, SEVERITY_ERROR, "limit", (Span){},
                     "matching a job with a slot exceeds a limit: %s", placer->budget.limit);
    } else if (placer_is_over_budget(placer)) {
        Finding *finding = findings_add(findings, SEVERITY_ERROR, "limit", (Span){},
                                        "placing these jobs exceeds the limit on matches to try");
        finding_add_note(
            finding, (Span){},
            "the work grows with the kinds of job, with slots that read each other, and "
            "with costly expressions");
    }
    return !placer_is_over_budget(placer);
}
