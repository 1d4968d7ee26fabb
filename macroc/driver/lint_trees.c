#include "driver/lint_trees.h"

#include "driver/checker.h"
#include "driver/discovered_roles.h"
#include "driver/lint_output.h"
#include "driver/target_roles.h"
#include "explain/format.h"

#include <stdatomic.h>

/* The check of one tree. */
typedef struct {
    Target target;
    Checker *checker;
    UnknownReleases *unknown_releases; /* NULL in a trial of fixes */
    atomic_bool is_incomplete;         /* some host has a source that was not read */
} TreeCheck;

/* Returns a map from each Source of `config` to the first Origin that read it. */
static Map index_first_origins(const Config *config, Arena *arena)
{
    Map origins = {.arena = arena, .is_case_sensitive = true};
    VEC_EACH (table, &config->tables)
        VEC_EACH (origin, &(*table)->origins)
            if ((*origin)->file && !map_get_by_pointer(&origins, &(*origin)->file->source))
                map_put_by_pointer(&origins, &(*origin)->file->source, (void *)*origin);
    return origins;
}

/* A base tree is read for its values, and never written. */
static void exclude_base_tree_fixes(const Config *config, Findings *findings)
{
    Map origins = {};
    VEC_EACH (finding, &findings->list) {
        if (!finding_is_fixable(*finding))
            continue;
        if (!origins.arena)
            origins = index_first_origins(config, findings->arena);
        const Origin *origin = map_get_by_pointer(&origins, (*finding)->edits.items[0].span.source);
        (*finding)->edits_are_safe = !origin || origin->root->is_emitted;
    }
}

static void check_host(TreeCheck *check, CachedConfig *cached, Findings *findings)
{
    check_config(check->checker, cached->config, &cached->user_data, findings);
    if (check->unknown_releases)
        unknown_releases_record(check->unknown_releases, &cached->config->options.release);
    VEC_EACH (table, &cached->config->tables)
        if ((*table)->is_incomplete)
            check->is_incomplete = true;
    if (check->target.options->base.len)
        exclude_base_tree_fixes(cached->config, findings);
}

static void *start_worker(void *context, Arena *arena)
{
    return target_create_cache(&((TreeCheck *)context)->target, arena);
}

static void visit_host(void *context, HostVisit *host)
{
    check_host(context, config_cache_get(host->worker, host->facts), host->findings);
}

static void check_all_hosts(TreeCheck *check, Findings *findings)
{
    if (check->target.pool)
        target_walk_pool(&check->target, &(PoolJob){check, start_worker, visit_host}, findings);
    else
        check_host(check, &(CachedConfig){.config = target_load_config(&check->target)}, findings);
}

/* Checks each tree inside the YAML inputs as a fragment. The inputs must have been loaded. */
static void check_embedded_trees(TreeCheck *check, Findings *findings)
{
    ConfigOptions options = check->target.config;
    EmbeddedTrees trees =
        source_manager_list_embedded_trees(options.source_manager, findings->arena);
    VEC_EACH (tree, &trees) {
        check->target.config.embedded_tree = tree;
        check->target.config.is_fragment = true;
        check_all_hosts(check, findings);
    }
    check->target.config = options;
}

static void check_tree(LintTrees *lint, const Target *tree, Checker *checker)
{
    TreeCheck check = {*tree, checker, lint->unknown_releases, false};
    Findings findings = {.arena = lint->invocation->arena};
    check.target.invocation = lint->invocation;
    check_all_hosts(&check, &findings);
    check_embedded_trees(&check, &findings);
    if (lint->invocation->options.write_baseline)
        lint_assign_baseline_hosts(&check.target, checker_get_site_rules(checker), &findings);
    if (!findings_has_rule(&findings, RULE_IO))
        target_check_override_used(&check.target);
    else if (tree->role)
        role_locate_errors(tree->role, &findings, 0);
    lint->is_incomplete |= check.is_incomplete;
    VEC_EACH (finding, &findings.list)
        VEC_PUSH(findings.arena, &lint->findings.list, *finding);
}

static const Pool *find_pool(const Targets *trees)
{
    VEC_EACH (tree, trees)
        if (tree->pool)
            return tree->unpartitioned_pool ? tree->unpartitioned_pool : tree->pool;
    return nullptr;
}

bool lint_trees_run(LintTrees *lint)
{
    Invocation *invocation = lint->invocation;
    Findings *findings = &lint->findings;
    *findings = (Findings){.arena = invocation->arena};
    Checker **checkers = checkers_create_for_targets(invocation, &lint->trees);
    if (!checkers)
        return false;
    lint->checker = checkers[0];
    for (size_t i = 0; i < lint->trees.count; i++)
        check_tree(lint, &lint->trees.items[i], checkers[i]);
    bool has_all_roles = !lint->roles || lint->trees.count == lint->roles->count;
    checkers_finish_run(checkers, lint->trees.count, has_all_roles, findings);
    VEC_EACH (error, &lint->open_errors.list)
        findings_add_copy(findings, *error);
    if (lint->trees.count > 1)
        findings_merge_roles(findings, find_pool(&lint->trees));
    findings_sort(findings);
    VEC_EACH (finding, &findings->list)
        if (!lint->roles && strcmp((*finding)->rule, RULE_IO) == 0)
            findings_add_copy(&invocation->findings, *finding);
    return !findings_count(&invocation->findings, SEVERITY_ERROR);
}

/* Moves the errors of `lint->invocation` to `lint->open_errors`. `role` is their cause, or NULL. */
static void move_open_errors(LintTrees *lint, const Role *role)
{
    Findings *findings = &lint->invocation->findings;
    size_t retained_count = 0;
    if (role)
        role_locate_errors(role, findings, 0);
    VEC_EACH (item, &findings->list) {
        Finding *finding = *item;
        if (finding->severity != SEVERITY_ERROR) {
            findings->list.items[retained_count++] = finding;
            continue;
        }
        if (role)
            finding_add_note(finding, (Span){}, "the role `%s` was not checked", role->name.ptr);
        VEC_PUSH(findings->arena, &lint->open_errors.list, finding);
    }
    findings->list.count = retained_count;
}

bool lint_trees_open(Invocation *invocation, LintTrees *lint)
{
    Options *options = &invocation->options;
    if (!discovered_roles_apply(invocation))
        return false;
    *lint = (LintTrees){invocation, options->roles, .open_errors = {.arena = invocation->arena},
                        .unknown_releases = unknown_releases_new(invocation->arena)};
    Targets targets = targets_open_hosts(invocation, options);
    if (targets.count <= 1 &&
        (!targets.count || !findings_count(&invocation->findings, SEVERITY_ERROR))) {
        lint->trees = targets;
        return targets_open_sources(&targets);
    }
    if (options->as.len && !targets_can_combine(&targets))
        return false;
    move_open_errors(lint, nullptr);
    VEC_EACH (target, &targets) {
        if (target_open_sources(target))
            VEC_PUSH(invocation->arena, &lint->trees, *target);
        move_open_errors(lint, target->role);
    }
    VEC_EACH (error, &lint->open_errors.list)
        if (!lint->trees.count)
            findings_add_copy(&invocation->findings, *error);
    return lint->trees.count > 0;
}

/* Implements FixVerifier.run_lint; `context` is the LintTrees, which stays unchanged. */
static bool lint_edited_texts(void *context, Findings *findings)
{
    LintTrees trial = *(const LintTrees *)context;
    Invocation invocation = *trial.invocation;
    invocation.arena = findings->arena;
    invocation.findings = (Findings){.arena = findings->arena};
    trial.invocation = &invocation;
    trial.unknown_releases = nullptr;
    bool succeeded = lint_trees_run(&trial);
    *findings = trial.findings;
    return succeeded;
}

FixVerifier lint_trees_create_verifier(LintTrees *lint)
{
    FixVerifier verifier = {.run_lint = lint_edited_texts, .context = lint};
    VEC_EACH (tree, &lint->trees)
        VEC_PUSH(lint->invocation->arena, &verifier.managers, tree->config.source_manager);
    return verifier;
}
