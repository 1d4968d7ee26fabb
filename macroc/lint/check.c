#include "lint/check.h"

#include "diag/container.h"
#include "lint/baseline.h"
#include "lint/lint.h"
#include "lint/policy.h"
#include "lint/privacy.h"
#include "lint/suppress.h"
#include "lint/template_check.h"

struct Checker {
    CheckOptions options;
    SiteRules site_rules;
    SeverityPolicy policy;
    const Baseline *baseline;
    SuppressionStore *store;
};

/* The filter for suppressions, severities and the baseline, with its per-thread state. */
typedef struct {
    const Checker *checker;
    const Map *suppressions;
    Fingerprinter *fingerprinter; /* if there is a baseline */
    const Config *config;         /* NULL after the last host */
} FindingFilter;

typedef struct {
    Lint *lint;
    SiteRun **site_runs;
    Map suppressions;
    Fingerprinter fingerprinter;
    FindingFilter filter;
    ConfigCache *public_configs;
} CheckCache;

Checker *checker_create(Arena *arena, const CheckOptions *options, Findings *findings)
{
    Checker *checker = NEW(arena, Checker);
    checker->options = *options;
    if (!site_rules_load(arena, &options->site_rules, &checker->site_rules, findings) ||
        !policy_parse_options(&checker->policy, arena, options, &checker->site_rules, findings))
        return nullptr;
    if (options->baseline.len && !options->for_baseline) {
        checker->baseline = baseline_read_file(arena, options->baseline, findings);
        if (!checker->baseline)
            return nullptr;
    }
    checker->store = suppression_store_create(arena, &checker->site_rules);
    return checker;
}

bool checker_has_version_1_baseline(const Checker *checker)
{
    return checker->baseline && baseline_is_version_1(checker->baseline);
}

const SiteRules *checker_get_site_rules(const Checker *checker)
{
    return &checker->site_rules;
}

/* Returns the level that the options request for `finding`, even if it is unsuppressible. */
static RuleLevel get_requested_level(const FindingFilter *filter, const Finding *finding,
                                     bool is_in_baseline)
{
    const CheckOptions *options = &filter->checker->options;
    const RuleLevel *configured = policy_get_level(&filter->checker->policy, finding->rule);
    RuleLevel level = {.severity = configured && !options->for_baseline ? configured->severity
                                                                        : finding->severity};
    level.is_off = (filter->suppressions->count &&
                    suppressions_match_finding(filter->suppressions, finding)) ||
                   (configured && configured->is_off) || is_in_baseline;
    if (options->strict && !options->for_baseline && level.severity == SEVERITY_WARNING)
        level.severity = SEVERITY_ERROR;
    /* `compile` gets these only if the site escalated a note, so that all rules had to run. */
    if (options->for_compile && filter->checker->policy.escalates_note)
        level.is_off |=
            strcmp(finding->rule, "needs-compile") == 0 ||
            (level.severity == SEVERITY_NOTE && strcmp(finding->rule, RULE_SITE_SCRIPT) != 0);
    return level;
}

/* The finding may be cached for other hosts, so changes are made to a copy. */
static Finding *clone_finding(Findings *findings, const Finding *finding)
{
    Findings scratch_findings = {.arena = findings->arena};
    return findings_add_copy(&scratch_findings, finding);
}

/* Maps the findings from index `first` on to their files on disk, which the baseline refers to.
 * Returns for each whether a comment in its embedded source suppresses it, or NULL for none. */
static const bool *map_embedded_findings(const FindingFilter *filter, Findings *findings,
                                         size_t first)
{
    if (filter->config && !filter->config->options.embedded_tree)
        return nullptr;
    bool *is_suppressed = NEW_ARRAY(findings->arena, bool, findings->list.count - first + 1);
    for (size_t i = first; i < findings->list.count; i++) {
        Finding *finding = findings->list.items[i];
        findings->list.items[i] = finding_map_to_container(findings->arena, finding);
        is_suppressed[i - first] = findings->list.items[i] != finding &&
                                   suppressions_match_finding(filter->suppressions, finding);
    }
    return is_suppressed;
}

/* Filters the findings from index `first` on. Returns whether an error was suppressed or
 * downgraded. */
static bool filter_findings(const FindingFilter *filter, Findings *findings, size_t first)
{
    const Checker *checker = filter->checker;
    bool has_suppressed_error = false;
    size_t kept_count = first;
    const bool *is_suppressed = map_embedded_findings(filter, findings, first);
    const bool *is_covered = nullptr;
    if (checker->baseline && first < findings->list.count) {
        Findings added = {findings->arena,
                          {findings->list.items + first, findings->list.count - first, 0}};
        is_covered =
            baseline_match_findings(checker->baseline, filter->fingerprinter,
                                    filter->config ? filter->config->facts : nullptr, &added);
    }
    for (size_t i = first; i < findings->list.count; i++) {
        Finding *finding = findings->list.items[i];
        bool is_accepted =
            (is_covered && is_covered[i - first]) || (is_suppressed && is_suppressed[i - first]);
        RuleLevel level = get_requested_level(filter, finding, is_accepted);
        bool is_downgraded = level.is_off || level.severity < finding->severity;
        if (is_downgraded &&
            is_unsuppressible(finding, &checker->site_rules, checker->options.for_compile)) {
            finding = clone_finding(findings, finding);
            finding_add_note(finding, (Span){},
                             "this error cannot be ignored: the result would be wrong");
            level = (RuleLevel){.severity = SEVERITY_ERROR};
        } else if (is_downgraded) {
            has_suppressed_error |= finding->severity == SEVERITY_ERROR;
        }
        if (level.is_off)
            continue;
        if (level.severity != finding->severity) {
            finding = clone_finding(findings, finding);
            finding->severity = level.severity;
        }
        findings->list.items[kept_count++] = finding;
    }
    findings->list.count = kept_count;
    return has_suppressed_error;
}

/* A root-cause finding replaces the load error that it leads to. If that finding is suppressed, the
 * load error must be restored. */
static void restore_load_errors(const Config *config, Findings *findings)
{
    Findings load_findings = {.arena = findings->arena};
    config_report_findings(config, &load_findings);
    VEC_EACH (finding, &load_findings.list)
        if ((*finding)->severity == SEVERITY_ERROR)
            findings_add_copy(findings, *finding);
}

/* Implements LintOptions.get_reported_level; `context` is a FindingFilter. */
static RuleLevel get_reported_level(const void *context, const Finding *finding)
{
    const FindingFilter *filter = context;
    const Checker *checker = filter->checker;
    RuleLevel level = get_requested_level(filter, finding, false);
    bool is_lowered = level.is_off || level.severity < finding->severity;
    if (is_lowered &&
        is_unsuppressible(finding, &checker->site_rules, checker->options.for_compile))
        return (RuleLevel){.severity = SEVERITY_ERROR};
    return level;
}

static CheckCache *create_check_cache(Checker *checker, Config *config)
{
    CheckCache *cache = NEW(config->arena, CheckCache);
    bool skips_notes = checker->options.for_compile && !checker->policy.escalates_note;
    /* A version 1 baseline was recorded under the limit for one statement. */
    bool uses_baseline = checker->options.for_baseline ||
                         (checker->baseline && !baseline_is_version_1(checker->baseline));
    cache->filter = (FindingFilter){checker, &cache->suppressions, &cache->fingerprinter, config};
    cache->lint = lint_create(config, &(LintOptions){.for_compile = skips_notes,
                                                     .has_no_statement_limit = uses_baseline,
                                                     .get_reported_level = get_reported_level,
                                                     .context = &cache->filter});
    cache->site_runs = NEW_ARRAY(config->arena, SiteRun *, checker->site_rules.count);
    for (size_t i = 0; i < checker->site_rules.count; i++)
        cache->site_runs[i] = site_run_create(checker->site_rules.items[i], config);
    cache->suppressions = suppressions_collect_for_config(checker->store, config);
    cache->fingerprinter = fingerprinter_create(config->arena);
    return cache;
}

void check_config(Checker *checker, Config *config, void **cache_slot, Findings *findings)
{
    bool is_first = !*cache_slot;
    CheckCache *cache = *cache_slot = is_first ? create_check_cache(checker, config) : *cache_slot;
    size_t first = findings->list.count;
    lint_run(cache->lint, findings);
    for (size_t i = 0; i < checker->site_rules.count; i++)
        site_run_check(cache->site_runs[i], findings);
    if (!checker->options.for_compile || checker->options.marks_private)
        privacy_mark_findings(config, &checker->site_rules, &cache->public_configs, findings,
                              first);
    if (config->has_template && checker->site_rules.count)
        template_map_findings(findings, first);
    if (is_first && !checker->options.for_compile)
        suppressions_mark_evaluated(&cache->suppressions, config);
    if (filter_findings(&cache->filter, findings, first) && checker->options.for_compile &&
        !findings_count(findings, SEVERITY_ERROR))
        restore_load_errors(config, findings);
}

static void report_unused_suppressions(Checker *checker, Findings *findings)
{
    const RuleLevel *level = policy_get_level(&checker->policy, "unused-suppression");
    if (checker->options.for_compile || (level && level->is_off))
        return;
    size_t first = findings->list.count;
    suppressions_report_unused(checker->store, checker->options.whole_pool, findings);
    for (size_t i = first; i < findings->list.count; i++)
        findings->list.items[i]->is_host_independent = true;
    Fingerprinter fingerprinter = fingerprinter_create(findings->arena);
    filter_findings(
        &(FindingFilter){checker, suppressions_get_all(checker->store), &fingerprinter, nullptr},
        findings, first);
}

void checkers_finish_run(Checker *const *checkers, size_t count, bool has_all_trees,
                         Findings *findings)
{
    Arena *scratch = arena_create_child(findings->arena);
    SuppressionStore **stores = NEW_ARRAY(scratch, SuppressionStore *, count);
    size_t store_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!i || checkers[i] != checkers[i - 1])
            stores[store_count++] = checkers[i]->store;
    suppressions_merge_usage(scratch, stores, store_count, has_all_trees);
    arena_free(scratch);
    for (size_t i = 0; i < count; i++)
        if (!i || checkers[i] != checkers[i - 1])
            report_unused_suppressions(checkers[i], findings);
}
