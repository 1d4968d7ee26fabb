#include "driver/compilation.h"

#include "driver/checker.h"

/* The state that is reused for all hosts that share a Config. */
typedef struct {
    FlatWriter *flat;
    void *check;
} CompileCache;

bool compilation_open(Invocation *invocation, const Options *options, Compilation *compilation)
{
    int format =
        choose_format(invocation, (const char *const[]){"config", "json", "yaml", nullptr});
    if (format < 0)
        return false;
    compilation->flat = (FlatOptions){(FlatFormat)format, options->annotate};
    compilation->checker =
        options->no_lint ? nullptr : checker_create_from_options(invocation, options);
    return options->no_lint || compilation->checker;
}

bool compile_host(const Compilation *compilation, CachedConfig *cached, Buf *text,
                  Findings *findings)
{
    Config *config = cached->config;
    CompileCache *cache = cached->user_data;
    if (!cache) {
        cache = cached->user_data = NEW(config->arena, CompileCache);
        cache->flat = flat_create_writer(config, &compilation->flat);
    }
    Findings flat_findings = {.arena = findings->arena};
    flat_write_file(cache->flat, text, &flat_findings);
    if (compilation->checker)
        check_config(compilation->checker, config, &cache->check, findings);
    else
        config_report_findings(config, findings);
    /* The rules describe causes better, so the writer's findings count only if they found no error.
     */
    if (!findings_count(findings, SEVERITY_ERROR))
        VEC_EACH (finding, &flat_findings.list)
            findings_add_copy(findings, *finding);
    return !findings_count(findings, SEVERITY_ERROR);
}

bool compile_target(const Compilation *compilation, Target *target, CachedConfig *cached, Buf *text)
{
    Findings *findings = &target->invocation->findings;
    *cached = (CachedConfig){.config = target_load_config(target)};
    if (!cached->config || !compile_host(compilation, cached, text, findings))
        return false;
    target_check_override_used(target);
    return !findings_count(findings, SEVERITY_ERROR);
}

SourcePermissions compilation_get_source_permissions(const CachedConfig *cached)
{
    const CompileCache *cache = cached->user_data;
    return output_get_source_permissions(cached->config, flat_has_private_text(cache->flat));
}
