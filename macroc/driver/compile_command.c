/* macroc compile: one host to standard output or a file, or a pool to a directory. */
#include "base/text_diff.h"
#include "diag/terminal_escape.h"
#include "driver/command.h"
#include "driver/compilation.h"
#include "driver/target_roles.h"
#include "flat/output.h"
#include "flat/stale_files.h"

#include <stdatomic.h>

constexpr size_t SIGNAL_POLL_INTERVAL = 16; /* in hosts */

typedef struct {
    Invocation *invocation;
    const Options *options;
    Targets roles; /* one element if there are no roles */
    Target target;
    Compilation *compilations; /* by role */
    OutputPolicy output_policy;
    Arena *staging_arena; /* owns `replacer` */
    Replacer *replacer;
    bool is_dry_run;
    Str *diffs; /* by host */
    atomic_size_t changed_count;
    atomic_bool has_failed, cannot_write, is_interrupted;
} CompileCommand;

typedef struct {
    Arena *arena;
    ConfigCache *cache;
} CompileWorker;

static Str get_file_extension(const CompileCommand *compiler)
{
    static const char *const extensions[] = {
        [FLAT_CONFIG] = ".conf", [FLAT_JSON] = ".json", [FLAT_YAML] = ".yaml"};
    return str_from_c(extensions[compiler->compilations->flat.format]);
}

static Str build_host_output_path(const CompileCommand *compiler, Arena *arena, Str host)
{
    return path_join(arena, compiler->options->output,
                     STR_JOIN(arena, host, get_file_extension(compiler)));
}

/* Starts the batch, which defers termination signals. With `is_directory`, creates the output
 * directory if necessary. Returns false after a usage error. */
static bool begin_batch(CompileCommand *compiler, bool is_directory)
{
    Str output = compiler->options->output;
    compiler->replacer = replacer_create(compiler->staging_arena, !compiler->is_dry_run);
    int error = is_directory && !compiler->is_dry_run
                    ? replacer_create_directory(compiler->replacer, output)
                    : 0;
    if (error)
        report_usage_error(compiler->invocation, "cannot create the directory %s: %s", output.ptr,
                           strerror(error));
    return !error;
}

static void add_private_source_note(Findings *findings, const SourcePermissions *source_permissions,
                                    Permissions permissions)
{
    Finding *finding =
        findings_add(findings, SEVERITY_NOTE, "private-source", (Span){},
                     "the output gets the mode %04o, as not everyone may read %.*s; users' tools, "
                     "such as condor_q, cannot read it",
                     (unsigned)permissions.mode, STR_ARG(source_permissions->private_source->name));
    finding_add_help(finding, "pass `--mode 0644` if it contains no secret");
}

/* Stages `text` for `path` if it differs from the file. Returns the diff with --diff, else "". */
static Str stage_output(CompileCommand *compiler, const CachedConfig *cached, Str path, Str text,
                        Findings *findings)
{
    Arena *arena = findings->arena;
    Buf diff = {.arena = arena};
    ExistingFile existing;
    const char *error_message = replacer_inspect_path(compiler->replacer, arena, path, &existing);
    SourcePermissions source_permissions = compilation_get_source_permissions(cached);
    Permissions permissions;
    if (!error_message &&
        output_validate_replacement(cached->config, &source_permissions, &compiler->output_policy,
                                    &existing, text, &permissions, findings) == OUTPUT_CHANGED) {
        compiler->changed_count++;
        if (compiler->options->diff)
            text_diff_write_unified(
                &diff, path, existing.kind == EXISTING_FILE ? existing.content.text : STR(""), path,
                text);
        if (existing.kind == EXISTING_NONE && source_permissions.private_source &&
            !compiler->output_policy.has_mode)
            add_private_source_note(findings, &source_permissions, permissions);
        if (!compiler->is_dry_run && !compiler->has_failed)
            error_message =
                replacer_stage_file(compiler->replacer, arena, &existing, text, permissions);
    }
    if (error_message)
        findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){}, "%s", error_message);
    return buf_get_str(&diff);
}

static bool commit_outputs(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    if (findings_count(&invocation->findings, SEVERITY_ERROR))
        return false;
    const char *error_message = compiler->is_dry_run
                                    ? nullptr
                                    : replacer_commit_files(compiler->replacer, invocation->arena);
    if (error_message)
        findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){}, "%s", error_message);
    return !error_message;
}

static const char *get_status_label(const CompileCommand *compiler)
{
    return !compiler->changed_count ? "unchanged"
           : compiler->is_dry_run   ? "would change"
                                    : "changed";
}

static bool names_directory(Str path)
{
    return str_has_suffix(path, STR("/")) || is_directory(path.ptr);
}

static bool compile_single_host(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    const Options *options = compiler->options;
    CachedConfig cached;
    Buf text = {.arena = invocation->arena};
    if (!compile_target(compiler->compilations, &compiler->target, &cached, &text))
        return false;
    if (!options->output.len) {
        if (!options->check)
            invocation->out = text;
        return true;
    }
    Str path = options->output;
    bool writes_directory = options->host.len && names_directory(path);
    if (!begin_batch(compiler, writes_directory))
        return false;
    if (writes_directory)
        path = build_host_output_path(compiler, invocation->arena, compiler->target.host_name);
    Str diff = stage_output(compiler, &cached, path, buf_get_str(&text), &invocation->findings);
    if (!commit_outputs(compiler))
        return false;
    buf_add(&invocation->out, diff);
    struct stat status;
    if (stat(path.ptr, &status) || S_ISREG(status.st_mode))
        buf_printf(&invocation->out, "%s: %s\n", get_status_label(compiler),
                   terminal_escape_copy(compiler->staging_arena, path).ptr);
    return true;
}

/* Compiles each role for the single host, to ROLE.conf in the output directory if there is one. */
static bool compile_roles(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    Arena *arena = invocation->arena;
    size_t role_count = compiler->roles.count;
    CachedConfig *configs = NEW_ARRAY(arena, CachedConfig, role_count);
    Buf *texts = NEW_ARRAY(arena, Buf, role_count);
    bool are_valid = true;
    for (size_t i = 0; i < role_count; i++) {
        texts[i].arena = arena;
        are_valid &= compile_target(&compiler->compilations[i], &compiler->roles.items[i],
                                    &configs[i], &texts[i]);
    }
    if (!are_valid || !compiler->options->output.len)
        return are_valid;
    if (!begin_batch(compiler, true))
        return false;
    Buf report = {.arena = arena};
    for (size_t i = 0; i < role_count; i++) {
        Str path = build_host_output_path(compiler, arena, compiler->roles.items[i].role->name);
        size_t previous_count = compiler->changed_count;
        buf_add(&report, stage_output(compiler, &configs[i], path, buf_get_str(&texts[i]),
                                      &invocation->findings));
        buf_printf(&report, "%s: %s\n",
                   compiler->changed_count > previous_count ? get_status_label(compiler)
                                                            : "unchanged",
                   terminal_escape_copy(arena, path).ptr);
    }
    if (!commit_outputs(compiler))
        return false;
    invocation->out = report;
    return true;
}

static void *start_worker(void *context, Arena *arena)
{
    CompileCommand *compiler = context;
    CompileWorker *worker = NEW(arena, CompileWorker);
    *worker = (CompileWorker){arena, target_create_cache(&compiler->target, arena)};
    return worker;
}

static void visit_host(void *context, HostVisit *host)
{
    CompileCommand *compiler = context;
    CompileWorker *worker = host->worker;
    if (compiler->replacer && host->index % SIGNAL_POLL_INTERVAL == 0 &&
        replacer_is_interrupted(compiler->replacer))
        compiler->is_interrupted = true;
    if (compiler->is_interrupted)
        return;
    CachedConfig *cached = config_cache_get(worker->cache, host->facts);
    Buf text = {.arena = host->arena};
    if (compile_host(&compiler->compilations[compiler->target.role_index], cached, &text,
                     host->findings) &&
        compiler->options->output.len && !compiler->cannot_write) {
        Str diff = stage_output(compiler, cached,
                                build_host_output_path(compiler, host->arena, host->name),
                                buf_get_str(&text), host->findings);
        if (diff.len)
            compiler->diffs[host->index] = arena_copy(worker->arena, diff);
        /* A full disk would otherwise be reported for every host. */
        if (findings_has_rule(host->findings, RULE_IO))
            compiler->cannot_write = true;
    }
    if (findings_count(host->findings, SEVERITY_ERROR))
        compiler->has_failed = true;
}

/* Reads the inputs that are files or streams, so that waiting for a stream is interruptible. */
static void preload_inputs(const CompileCommand *compiler, const Target *role)
{
    SourceManager *tree = role->config.source_manager;
    const ConfigFile *file;
    VEC_EACH (input, &role->options->inputs)
        if (!compiler->options->as.len)
            source_manager_read_file(
                tree, compiler->staging_arena,
                source_manager_resolve_input(tree, compiler->staging_arena, *input), &file);
}

static void report_stale_files(Invocation *invocation, const StaleFiles *files)
{
    Buf names = {.arena = invocation->arena};
    VEC_EACH (file, files)
        buf_printf(&names, "%s%s", names.len ? ", " : "", file->path.ptr);
    finding_add_help(findings_add(&invocation->findings, SEVERITY_WARNING, "stale-output", (Span){},
                                  "compiled for a host that is not in the pool: %s",
                                  buf_get_c_string(&names)),
                     "pass --prune to remove such files");
}

/* Reports the files of hosts that left the pool, or with --prune stages their removal. Returns the
 * files to remove. */
static StaleFiles process_stale_files(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    const Target *target = &compiler->target;
    if (compiler->options->host.len) /* the other hosts' files are not stale */
        return (StaleFiles){};
    StaleFiles files =
        stale_files_find(compiler->replacer, invocation->arena,
                         target->unpartitioned_pool ? target->unpartitioned_pool : target->pool,
                         compiler->options->output, get_file_extension(compiler));
    if (!compiler->options->prune) {
        if (files.count)
            report_stale_files(invocation, &files);
        return (StaleFiles){};
    }
    for (size_t i = 0; i < files.count && !compiler->is_dry_run; i++)
        replacer_stage_removal(compiler->replacer, invocation->arena, &files.items[i]);
    return files;
}

static void print_pool_result(CompileCommand *compiler, const StaleFiles *removed_files)
{
    Buf *out = &compiler->invocation->out;
    size_t host_count = pool_count_hosts(compiler->target.pool);
    for (size_t i = 0; compiler->diffs && i < host_count; i++)
        buf_add(out, compiler->diffs[i]);
    VEC_EACH (file, removed_files)
        if (compiler->diffs)
            text_diff_write_unified(out, file->path, file->content.text, STR("/dev/null"), STR(""));
    VEC_EACH (file, removed_files)
        buf_printf(out, "%s: %s\n", compiler->is_dry_run ? "would remove" : "removed",
                   terminal_escape_copy(compiler->staging_arena, file->path).ptr);
    const char *directory =
        terminal_escape_copy(compiler->staging_arena, compiler->options->output).ptr;
    if (compiler->changed_count)
        buf_printf(out, "%s: %zu of %zu files in %s\n", get_status_label(compiler),
                   (size_t)compiler->changed_count, host_count, directory);
    else
        buf_printf(out, "unchanged: %zu files in %s\n", host_count, directory);
    compiler->changed_count += removed_files->count;
}

static bool compile_pool(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    const Options *options = compiler->options;
    if (!options->output.len && !options->check)
        return !report_usage_error(invocation,
                                   "a pool needs `-o DIR`, or `--host NAME` for one host");
    VEC_EACH (role, &compiler->roles)
        preload_inputs(compiler, role);
    if (options->output.len && !begin_batch(compiler, true))
        return false;
    if (options->diff)
        compiler->diffs =
            NEW_ARRAY(invocation->arena, Str, pool_count_hosts(compiler->target.pool));
    target_walk_pool(&compiler->target, &(PoolJob){compiler, start_worker, visit_host},
                     &invocation->findings);
    if (compiler->is_interrupted)
        return false;
    target_check_override_used(&compiler->target);
    if (!options->output.len)
        return commit_outputs(compiler);
    StaleFiles removed_files = process_stale_files(compiler);
    if (replacer_has_lock_timeout(compiler->replacer))
        findings_add(&invocation->findings, SEVERITY_ERROR, RULE_IO, (Span){},
                     "not writing %s: timeout waiting for another process to unlock it",
                     options->output.ptr);
    if (!commit_outputs(compiler))
        return false;
    print_pool_result(compiler, &removed_files);
    return true;
}

static StrVec list_other_inputs(Arena *arena, const Options *options)
{
    StrVec inputs = {};
    const Str files[] = {options->facts_file, options->baseline, options->release,
                         STR(PROJECT_FILE), STR(PROJECT_FILE_YML)};
    for (size_t i = 0; i < COUNT(files); i++)
        if (files[i].len)
            VEC_PUSH(arena, &inputs, files[i]);
    VEC_EACH (pool, &options->pools)
        VEC_PUSH(arena, &inputs, *pool);
    VEC_EACH (probe, &options->probes)
        VEC_PUSH(arena, &inputs, *probe);
    VEC_EACH (rules, &options->rules)
        VEC_PUSH(arena, &inputs, *rules);
    return inputs;
}

static bool read_output_options(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    const Options *options = compiler->options;
    compiler->is_dry_run = options->check;
    compiler->output_policy =
        (OutputPolicy){.force = options->force,
                       .has_mode = options->mode.len > 0,
                       .other_inputs = list_other_inputs(invocation->arena, options)};
    if (options->output.len)
        compiler->output_policy.umask = permissions_get_umask();
    else if (options->diff || options->mode.len)
        return !report_usage_error(invocation, "--%s needs `-o PATH`",
                                   options->diff ? "diff" : "mode");
    if (options->mode.len) {
        char *end;
        unsigned long mode = strtoul(options->mode.ptr, &end, 8);
        if (*end || !is_digit(options->mode.ptr[0]) || mode > 0777)
            return !report_usage_error(
                invocation, "--mode takes an octal mode such as 0644, not `%s`", options->mode.ptr);
        compiler->output_policy.mode = (mode_t)mode;
    }
    return true;
}

/* Returns whether each role gets a file of its own, or is only validated. */
static bool is_compiled_by_role(const Options *options)
{
    return options->roles && !options->pools.count && !options->as.len &&
           (options->output.len ? names_directory(options->output) : options->check);
}

static bool open_roles(CompileCommand *compiler)
{
    Invocation *invocation = compiler->invocation;
    Targets *roles = &compiler->roles;
    *roles = targets_open_hosts(invocation, compiler->options);
    if ((!is_compiled_by_role(compiler->options) && !targets_can_combine(roles)) ||
        !targets_open_sources(roles))
        return false;
    compiler->target = targets_combine(roles);
    compiler->compilations = NEW_ARRAY(invocation->arena, Compilation, roles->count);
    for (size_t i = 0; i < roles->count; i++) {
        const Options *options = roles->items[i].options;
        if (options->facts_file.len)
            VEC_PUSH(invocation->arena, &compiler->output_policy.other_inputs, options->facts_file);
        if (!compilation_open(invocation, options, &compiler->compilations[i]))
            return false;
    }
    return true;
}

int run_compile_command(Invocation *invocation)
{
    Options *options = &invocation->options;
    if (str_equal(options->output, STR("-")))
        options->output = (Str){};
    CompileCommand compiler = {.invocation = invocation, .options = options};
    if (!read_output_options(&compiler) || !open_roles(&compiler))
        return EXIT_BAD_CONFIG;
    if (options->prune && (!options->output.len || !compiler.target.pool || options->host.len))
        return report_usage_error(invocation, "--prune needs a whole pool and `-o DIR`");
    compiler.staging_arena = arena_create_child(invocation->arena);
    compiler.is_dry_run |= !options->output.len;
    bool succeeded = compiler.target.pool           ? compile_pool(&compiler)
                     : is_compiled_by_role(options) ? compile_roles(&compiler)
                                                    : compile_single_host(&compiler);
    /* Removes temporary files, then delivers deferred signals. */
    arena_free(compiler.staging_arena);
    if (!succeeded)
        return EXIT_BAD_CONFIG;
    return options->check && compiler.changed_count ? EXIT_DIFFERENT : EXIT_OK;
}
