/* macroc facts: prints the target host's facts as a facts file. */
#include "driver/command.h"
#include "driver/host_option.h"
#include "driver/target_roles.h"
#include "host/facts_file.h"
#include "release/release.h"

/* Sets CONDOR_VERSION in `facts`, so that compiling with them on another machine targets the same
 * release. Returns false if --release is invalid. */
static bool record_release(Invocation *invocation, Str requested, Facts *facts)
{
    Release release;
    if (requested.len &&
        !release_select(invocation->arena, requested, &invocation->findings, &release))
        return false;
    if (!requested.len && (facts_get(facts, STR("CONDOR_VERSION")) || !facts_is_local_host(facts) ||
                           !release_find_installed(invocation->arena, &release.version)))
        return true;
    Str text = str_printf(invocation->arena, "%d.%d.%d", release.version.major,
                          release.version.minor, release.version.patch);
    facts_set(
        facts,
        (Fact){STR("CONDOR_VERSION"), text, true, requested.len ? FACT_OPTION : FACT_DETECTED, {}});
    return true;
}

int run_facts_command(Invocation *invocation)
{
    static const char *const formats[] = {"yaml", "json", nullptr};
    int format = choose_format(invocation, formats);
    if (format < 0)
        return EXIT_USAGE_OR_IO;
    Options *options = &invocation->options;
    if (!options->role.len && !options->host.len) /* the host has no particular role */
        options->roles = nullptr;
    Targets targets = targets_open_hosts(invocation, options);
    if (!targets_can_combine(&targets))
        return EXIT_BAD_CONFIG;
    Target target = targets_combine(&targets);
    if (!target.facts)
        return host_option_report_not_unique(invocation, target.pool);
    if (!record_release(invocation, target.options->release, target.facts))
        return EXIT_USAGE_OR_IO;
    (format ? facts_write_json : facts_write_yaml)(target.facts, &invocation->out);
    return EXIT_OK;
}
