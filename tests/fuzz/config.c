/* The loader, the expander, the flat writer and the rules; and a flat file reads as its sources. */
#include "driver/target.h"
#include "expand/view.h"
#include "flat/variants.h"
#include "fuzz/fuzz_run.h"
#include "resolve/per_job.h"

#define HOST                                                                                       \
    " --any-host --fact DETECTED_CPUS=8 --fact DETECTED_MEMORY=16000 --fact FULL_HOSTNAME=n1.x"

/* As `get` reads it, but without the clock or random numbers. NULL after errors. */
static Config *load_config_for_daemon(FuzzRun *fuzz_run, const char *root,
                                      const char *const daemon_identity[2])
{
    Invocation *invocation = fuzz_parse_command(
        fuzz_run, str_printf(fuzz_run->arena, "get --native -c %s" HOST, root).ptr);
    Target *target = NEW(fuzz_run->arena, Target);
    if (!target_open(invocation, &invocation->options, target))
        return nullptr;
    target->config.subsystem = str_from_c(daemon_identity[0]);
    target->config.local_name = str_from_c(daemon_identity[1]);
    Config *config = target_load_config(target);
    config_report_findings(config, &invocation->findings);
    return findings_count(&invocation->findings, SEVERITY_ERROR) ? nullptr : config;
}

static bool has_same_items(Str expected, Str actual)
{
    for (Str expected_item, item;;) {
        str_next_item(&expected, &expected_item);
        if (!str_next_item(&actual, &item) || !str_equal(expected_item, item))
            return !expected_item.len && !item.len;
    }
}

/* A typed knob may lose the space at its edges, and be respelled as true or false. A daemon may
 * append to a list after that. */
static bool is_equivalent_value(const Symbol *symbol, Str expected, Str actual)
{
    if (knob_get_type(symbol->knob) == KNOB_LIST && has_same_items(expected, actual))
        return true;
    return symbol->knob ? str_equal_nocase(str_trim(expected), str_trim(actual))
                        : str_equal(expected, actual);
}

static bool is_other_daemon_transform(const Symbol *symbol, const char *daemon_identity)
{
    return resolve_is_per_job(symbol, STR("")) &&
           !str_has_prefix(knob_get_daemons(symbol->knob), str_from_c(daemon_identity));
}

static void compare_values(FuzzRun *fuzz_run, Config *sources, Config *flat,
                           const char *daemon_identity)
{
    for (size_t id = 0, count = config_count_symbols(sources); id < count; id++) {
        Symbol *symbol = config_get_symbol(sources, id);
        if (!(symbol->flags & SYMBOL_IS_SET))
            continue;
        while (symbol->flags & SYMBOL_HAS_PREFIX) /* no daemon asks for a name with one */
            symbol = config_get_base_symbol(sources, symbol);
        if (is_local_sources_knob(symbol->name) ||
            str_has_prefix_nocase(symbol->name, STR("AUTO_USE_")))
            continue;
        const Value *before = view_get_value(sources->default_view, symbol);
        const Value *after = view_get_value_by_name(flat->default_view, symbol->name);
        if (before->flags & (VALUE_UNKNOWN | VALUE_FAILED) || flat->remaining_budget < 0)
            continue;
        /* The flat file has these only as the daemon that runs them does. */
        if (is_other_daemon_transform(symbol, daemon_identity))
            continue;
        Str expected = value_get_text(sources, before), actual = value_get_text(flat, after);
        if (!is_equivalent_value(symbol, expected, actual))
            fuzz_record_failure(
                fuzz_run, "to %s, %.*s is `%.*s` in the sources and `%.*s` in the flat file",
                daemon_identity, STR_ARG(symbol->name), STR_ARG(expected), STR_ARG(actual));
    }
}

static void check_round_trip(FuzzRun *fuzz_run)
{
    static const char *const daemons[][2] = {{"TOOL", ""}, {"STARTD", ""}, {"SCHEDD", "two"}};
    const Invocation *compiled =
        fuzz_run_command(fuzz_run, "compile --native --no-lint --format config condor_config" HOST);
    if (!compiled || compiled->options.base.len || compiled->options.keep.count)
        return;
    Config *sources[COUNT(daemons)];
    for (size_t i = 0; i < COUNT(daemons); i++)
        sources[i] = load_config_for_daemon(fuzz_run, "condor_config", daemons[i]);
    fuzz_write_file(fuzz_run, STR(".flat"), buf_get_str(&compiled->out));
    for (size_t i = 0; i < COUNT(daemons); i++) {
        Config *flat = sources[i] ? load_config_for_daemon(fuzz_run, ".flat", daemons[i]) : nullptr;
        if (flat)
            compare_values(fuzz_run, sources[i], flat, daemons[i][0]);
        else if (sources[i])
            fuzz_record_failure(fuzz_run, "%s cannot read the flat file", daemons[i][0]);
    }
}

void fuzz_config(FuzzRun *fuzz_run)
{
    fuzz_run_command(fuzz_run, "lint condor_config");
    fuzz_run_command(fuzz_run, "compile condor_config" HOST);
    fuzz_run_command(fuzz_run, "explain A -c condor_config" HOST);
    if (str_find(fuzz_run->input, STR("--- old\n")) != STR_NONE)
        fuzz_run_command(fuzz_run, "diff old condor_config" HOST);
    check_round_trip(fuzz_run);
}
