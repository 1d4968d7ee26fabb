#include "driver/target.h"

#include "base/file.h"
#include "driver/host_option.h"
#include "driver/option_table.h"
#include "expand/view.h"
#include "host/ansible_variables.h"
#include "host/document.h"
#include "host/facts_file.h"
#include "host/probe.h"
#include "load/privacy.h"
#include "resolve/resolve.h"

#include <errno.h>
#include <unistd.h>

static bool is_local_target(const Options *options)
{
    return options->command != COMMAND_LINT && !options->facts_file.len && !options->pools.count &&
           !options->any_host;
}

static bool check_host_options(Invocation *invocation, const Options *options)
{
    if ((options->facts_file.len > 0) + (options->pools.count > 0) + options->any_host > 1)
        return !report_usage_error(invocation, "choose one of --facts, --pool and --any-host");
    if (options->host.len && !options->pools.count)
        return !report_usage_error(invocation, "--host selects a host of --pool, which is missing");
    if (options->probes.count && !is_local_target(options))
        return !report_usage_error(invocation,
                                   "a probe inspects this machine, which is not the target; "
                                   "run `macroc facts --probe ...` on the target instead");
    return true;
}

static bool parse_overrides(Target *target)
{
    Invocation *invocation = target->invocation;
    Fact fact;
    VEC_EACH (name, &target->options->declares) {
        if (!fact_parse_declaration(*name, &invocation->findings, &fact))
            return false;
        VEC_PUSH(invocation->arena, &target->overrides, fact);
    }
    VEC_EACH (assignment, &target->options->facts) {
        if (!fact_parse_option(*assignment, &invocation->findings, &fact))
            return false;
        VEC_PUSH(invocation->arena, &target->overrides, fact);
    }
    return true;
}

static bool read_overrides(Target *target)
{
    memset(&target->overrides, 0, sizeof target->overrides);
    if (parse_overrides(target))
        return true;
    VEC_LAST(&target->invocation->findings.list)->rule = RULE_USAGE;
    return false;
}

void target_adjust_facts(const Target *target, Facts *facts)
{
    VEC_EACH (fact, &target->overrides) {
        /* --declare does not override an explicit value. */
        const Fact *existing = fact->is_known ? nullptr : facts_get(facts, fact->name);
        if (!existing || existing->origin == FACT_DETECTED)
            facts_set(facts, *fact);
    }
    if (target->options->env)
        facts_use_environment(facts, environ);
}

/* Makes the hosts of `pool` that --host selects the subject of `target`. Returns false on error. */
static bool select_hosts(Target *target, const Pool *pool)
{
    Invocation *invocation = target->invocation;
    const Options *options = target->options;
    HostSelection selection;
    if (!host_option_resolve(invocation, pool, options->host, &selection))
        return false;
    /* Otherwise a pattern or a group is a pool whatever its size, so that the output has one form.
     */
    bool needs_one_host = options->command == COMMAND_EXPLAIN || options->command == COMMAND_FACTS;
    if (!selection.is_host_name && !(needs_one_host && selection.indexes.count == 1)) {
        target->pool = pool_select_hosts(invocation->arena, pool, selection.indexes.items,
                                         selection.indexes.count);
        return true;
    }
    size_t index = selection.indexes.items[0];
    target->host_name = pool_get_host_name(pool, index, invocation->arena);
    target->facts = pool_load_host_facts(pool, index, invocation->arena, &invocation->findings);
    return target->facts != nullptr;
}

static const Pool *open_pool_sources(Invocation *invocation, const Options *options)
{
    VEC_EACH (path, &options->pools) {
        if (invocation->pool_input || !str_equal(*path, STR("-")))
            continue;
        invocation->pool_input = source_read(invocation->arena, *path, true, &invocation->findings);
        if (!invocation->pool_input)
            return nullptr;
    }
    PoolOptions pool_options = {options->pools, options->host_provider, invocation->pool_input,
                                options->allow_commands ? COMMANDS_ALLOWED : COMMANDS_DISABLED};
    if (!option_is_applicable(option_find(STR("allow-commands")), options->command))
        pool_options.command_policy = COMMANDS_UNAVAILABLE;
    return pool_open_sources(invocation->arena, &pool_options, &invocation->findings);
}

static bool open_pool(Target *target)
{
    Invocation *invocation = target->invocation;
    const Options *options = target->options;
    const Pool *pool = open_pool_sources(invocation, options);
    if (!pool || !options->host.len)
        return (target->pool = pool) != nullptr;
    return select_hosts(target, pool);
}

static bool choose_release(Target *target)
{
    Invocation *invocation = target->invocation;
    Release *release = &target->config.release;
    if (target->options->release.len)
        return release_select(invocation->arena, target->options->release, &invocation->findings,
                              release);
    Version installed;
    bool is_installed =
        is_local_target(target->options) && release_find_installed(invocation->arena, &installed);
    *release = is_installed ? release_get_by_version(installed) : release_get_newest();
    if (target->facts)
        *release = release_get_for_host(target->facts, *release);
    target->release_follows_host = true;
    return true;
}

static bool load_facts_file(Target *target)
{
    Invocation *invocation = target->invocation;
    const Source *source =
        source_read_from(target->options->host_provider, invocation->arena,
                         target->options->facts_file, true, &invocation->findings);
    return source && facts_load_source(target->facts, source, &invocation->findings);
}

bool target_open_host(Invocation *invocation, const Options *options, Target *target)
{
    *target = (Target){.invocation = invocation, .options = options};
    if (!check_host_options(invocation, options))
        return false;
    if (!read_overrides(target))
        return false;
    if (options->pools.count && !open_pool(target))
        return false;
    if (target->pool)
        return choose_release(target);
    if (!target->facts)
        target->facts = (is_local_target(options) ? facts_create_local
                                                  : facts_create_remote)(invocation->arena);
    if (options->facts_file.len && !load_facts_file(target))
        return false;
    target_adjust_facts(target, target->facts);
    if (!choose_release(target))
        return false;
    facts_set_detection_release(target->facts, target->config.release.version);
    VEC_EACH (probe, &options->probes)
        if (!probes_run(target->facts, *probe, 0, &invocation->findings))
            return false;
    if (target->release_follows_host) /* a probe may have set CONDOR_VERSION */
        target->config.release = release_get_for_host(target->facts, target->config.release);
    return true;
}

Facts *target_copy_facts(const Target *target, Arena *arena)
{
    Facts *copy = facts_clone_remote(target->facts, arena);
    target_adjust_facts(target, copy);
    return copy;
}

bool target_derive_host(const Target *hosts, const Options *options, Target *target)
{
    *target = *hosts;
    target->options = options;
    target->release_follows_host = false;
    if (!check_host_options(target->invocation, options) || !read_overrides(target))
        return false;
    if (target->facts)
        target->facts = target_copy_facts(target, target->invocation->arena);
    return choose_release(target);
}

static bool read_maps(Invocation *invocation, const Options *options, SourceOptions *source_options)
{
    VEC_EACH (map, &options->maps) {
        PathMap parsed = {.local = *map};
        if (!str_split_first(&parsed.local, '=', &parsed.target) ||
            !str_has_prefix(parsed.target, STR("/")))
            return !report_usage_error(
                invocation, "--map takes /PATH/ON/THE/TARGET=PATH/HERE, not `%s`", map->ptr);
        if (parsed.local.len && access(parsed.local.ptr, F_OK))
            return !report_usage_error(invocation, "--map %s: %s: %s", map->ptr, parsed.local.ptr,
                                       strerror(errno));
        VEC_PUSH(invocation->arena, &source_options->maps, parsed);
    }
    VEC_EACH (directory, &options->templates)
        if (!is_directory(directory->ptr))
            return !report_usage_error(invocation, "--templates %s: no such directory",
                                       directory->ptr);
    return true;
}

/* Returns the first of HTCondor's default root files that exists, or "". For a remote host, only
 * paths under --map are searched. */
static Str find_installed_root(const Target *target, const SourceOptions *source_options)
{
    Arena *arena = target->invocation->arena;
    const SourceManager *manager = source_manager_create(arena, source_options);
    const Fact *home = target->facts ? facts_get(target->facts, STR("TILDE")) : nullptr;
    const Str directories[] = {STR("/etc/condor"), STR("/usr/local/etc"),
                               home ? home->value : STR("")};
    for (size_t i = 0; i < COUNT(directories) && directories[i].len; i++) {
        ResolvedPath location = source_manager_resolve_path(
            manager, arena, path_join(arena, directories[i], STR("condor_config")));
        if (!location.error && access(location.path.ptr, F_OK) == 0)
            return location.path;
    }
    return STR("");
}

static bool find_default_root(Target *target, SourceOptions *source_options)
{
    Invocation *invocation = target->invocation;
    Str root = str_trim(str_from_c(getenv("CONDOR_CONFIG")));
    source_options->root_is_command = str_has_suffix(root, STR("|"));
    if (str_equal(root, STR("ONLY_ENV")))
        return target->options->env ||
               !report_usage_error(invocation,
                                   "CONDOR_CONFIG=ONLY_ENV names no source: pass --env to read "
                                   "the environment, or name an input");
    root = root.len ? root : find_installed_root(target, source_options);
    if (!root.len) {
        report_usage_error(invocation,
                           source_options->is_confined
                               ? "name an input, or map the target's with `--map /etc/condor=DIR`: "
                                 "this machine's configuration is not the target's"
                               : "name an input: found no macroc.yaml with `inputs`, no "
                                 "CONDOR_CONFIG and no /etc/condor/condor_config");
        if (target->options->command != COMMAND_LINT) /* which has already run discovery */
            finding_add_help(VEC_LAST(&invocation->findings.list),
                             "in a repository with configuration, `macroc init` writes its inputs "
                             "to " PROJECT_FILE);
        return false;
    }
    VEC_PUSH(invocation->arena, &source_options->inputs, root);
    return true;
}

static bool open_source_manager(Target *target)
{
    Invocation *invocation = target->invocation;
    const Options *options = target->options;
    char *directory = getcwd(nullptr, 0);
    if (!directory && errno == ENOMEM)
        arena_raise_oom(invocation->arena);
    if (!directory)
        return !report_usage_error(invocation, "cannot determine the working directory: %s",
                                   strerror(errno));
    arena_defer(invocation->arena, free, directory);
    SourceOptions source_options = {
        .inputs = {options->inputs.items, options->inputs.count, options->inputs.count},
        .overridden_path = options->as,
        .output = options->output,
        .template_directories = options->templates,
        .working_directory = str_from_c(directory),
        .allows_commands = options->allow_commands,
        .native = options->native};
    if (options->as.len && !source_options.inputs.count)
        return !report_usage_error(invocation, "--as needs an input to replace %s",
                                   options->as.ptr);
    if (options->as.len)
        source_options.override_file =
            source_options.inputs
                .items[source_options.inputs.capacity = --source_options.inputs.count];
    bool has_host = options->facts_file.len || options->pools.count || options->any_host;
    source_options.is_confined =
        has_host || (options->command == COMMAND_LINT && source_options.inputs.count);
    if (!read_maps(invocation, options, &source_options))
        return false;
    source_options.base = options->base;
    if (!source_options.inputs.count && !source_options.base.len &&
        !find_default_root(target, &source_options))
        return false;
    target->config.source_manager = source_manager_create(invocation->arena, &source_options);
    return true;
}

bool target_open_sources(Target *target)
{
    const Options *options = target->options;
    target->config.deferred_patterns = options->keep;
    target->config.allow_unknown_values = options->command == COMMAND_LINT;
    target->config.is_fragment = options->is_fragment;
    target->config.is_discovered = options->is_partial;
    return open_source_manager(target);
}

Config *target_load_config(Target *target)
{
    if (target->pool) {
        host_option_report_not_unique(target->invocation, target->pool);
        return nullptr;
    }
    return config_load(target->invocation->arena, &target->config, target->facts);
}

Config *target_load_public_config(const Target *target, const Config *config)
{
    Arena *arena = target->invocation->arena;
    ConfigOptions options = config_get_public_options(config);
    return config_load(arena, &options, config_get_public_facts(config, arena));
}

Config *target_load_daemon_config(const Target *target, Str subsystem, Str local_name)
{
    Target daemon = *target;
    daemon.config.subsystem = subsystem.len ? subsystem : STR("TOOL");
    daemon.config.local_name = local_name;
    daemon.config.evaluate_nondeterministic = true;
    daemon.config.deferred_patterns = (StrVec){};
    return target_load_config(&daemon);
}

bool target_report_values(Target *target, Config *config, const StrVec *names)
{
    Findings *findings = &target->invocation->findings;
    target_check_override_used(target);
    VEC_EACH (name, names)
        value_report_failure(view_get_value_by_name(config->default_view, *name), findings);
    config_report_findings(config, findings);
    return !findings_count(findings, SEVERITY_ERROR);
}

Str target_get_value(const Target *target, Config *config, Str name)
{
    Symbol *symbol = config_intern_symbol(config, name);
    return resolve_text(config, target->invocation->arena, symbol,
                        view_get_value(config->default_view, symbol));
}

ConfigCache *target_create_cache(const Target *target, Arena *arena)
{
    return config_cache_create(arena, &target->config, target->release_follows_host);
}

void target_check_override_used(Target *target)
{
    const Options *options = target->options;
    if (options->as.len && !source_manager_has_used_override(target->config.source_manager))
        report_usage_error(target->invocation,
                           "the tree never reads %s, so the input that replaces it was not checked",
                           options->as.ptr);
}
