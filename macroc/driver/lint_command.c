/* macroc lint: the findings are its result, so they go to standard output. */
#include "base/text_diff.h"
#include "diag/formats.h"
#include "diag/terminal_escape.h"
#include "diag/text.h"
#include "driver/command.h"
#include "driver/lint_output.h"
#include "driver/lint_trees.h"
#include "explain/format.h"
#include "lint/policy.h"

enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF, FORMAT_GITHUB, FORMAT_GITLAB };

static ReportedKind get_content_kind(const Source *source)
{
    if (source->is_container)
        return REPORTED_EMBEDDED;
    return source->is_unrendered ? REPORTED_TEMPLATE : REPORTED_CONFIG;
}

static void add_count(Buf *out, size_t count, const char *noun)
{
    buf_printf(out, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static int compare_sources(const void *left, const void *right)
{
    return str_compare(((const ReportedSource *)left)->name, ((const ReportedSource *)right)->name);
}

/* Returns the files that the `tree_count` `trees` read, sorted by name and without duplicates. */
static ReportedSources list_sources(Arena *arena, const Target *trees, size_t tree_count)
{
    ReportedSources sources = {};
    Map names = {.arena = arena, .is_case_sensitive = true};
    for (const Target *tree = trees; tree < trees + tree_count; tree++) {
        const SourceManager *manager = tree->config.source_manager;
        for (size_t i = 0; i < source_manager_count_files(manager); i++) {
            const Source *source = source_manager_get_file(manager, i);
            if (map_add(&names, source->name))
                VEC_PUSH(arena, &sources, (ReportedSource){source->name, get_content_kind(source)});
        }
    }
    VEC_SORT(&sources, compare_sources);
    return sources;
}

/* Returns the only one of `sources`, or else the deepest directory that contains all. */
static Str find_common_path(const ReportedSources *sources)
{
    Str first = sources->items[0].name, last = VEC_LAST(sources).name;
    if (sources->count == 1)
        return first;
    size_t length = 0;
    while (length < first.len && length < last.len && first.ptr[length] == last.ptr[length])
        length++;
    size_t slash = str_find_last_char(str_slice(first, 0, length), '/');
    return slash == STR_NONE ? STR("./") : str_slice(first, 0, slash + 1);
}

/* Writes a line such as "role execute: 3 files (1 template) in roles/execute/, for 200 hosts". */
static void write_role_summary(Invocation *invocation, const Target *tree)
{
    Buf *summary = &invocation->summary;
    ReportedSources sources = list_sources(invocation->arena, tree, 1);
    size_t kind_counts[REPORTED_KIND_COUNT] = {};
    VEC_EACH (source, &sources)
        kind_counts[source->kind]++;
    buf_printf(summary, "role %s: ", tree->role->name.ptr);
    add_count(summary, sources.count, "file");
    if (sources.count)
        buf_printf(summary, "%s %s", sources.count == 1 ? "," : " in",
                   terminal_escape_copy(invocation->arena, find_common_path(&sources)).ptr);
    if (kind_counts[REPORTED_TEMPLATE]) {
        buf_add_c(summary, "; ");
        add_count(summary, kind_counts[REPORTED_TEMPLATE], "template");
    }
    if (kind_counts[REPORTED_EMBEDDED])
        buf_printf(summary, "; %zu embedded", kind_counts[REPORTED_EMBEDDED]);
    if (tree->options->is_fragment)
        buf_add_c(summary, "; fragment");
    if (tree->options->pools.count) {
        buf_add_c(summary, "; ");
        add_count(summary, tree->pool ? pool_count_hosts(tree->pool) : tree->host_name.len > 0,
                  "host");
    }
    buf_add_char(summary, '\n');
}

static void write_summary(LintTrees *lint, size_t file_count)
{
    Buf *summary = &lint->invocation->summary;
    VEC_EACH (tree, &lint->trees)
        if (tree->role)
            write_role_summary(lint->invocation, tree);
    if (lint->trees.items[0].pool && checker_has_version_1_baseline(lint->checker))
        buf_add_c(summary, "the baseline has format version 1, so each entry covers every host; "
                           "--write-baseline upgrades it\n");
    buf_add_c(summary, "checked ");
    add_count(summary, file_count, "file");
    buf_add_c(summary, lint->is_incomplete || lint->open_errors.list.count
                           ? ", but not every source: "
                           : ": ");
    size_t start = summary->len;
    for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--) {
        size_t count = findings_count(&lint->findings, (Severity)severity);
        buf_add_c(summary, count && summary->len > start ? ", " : "");
        if (count)
            add_count(summary, count, severity_get_name((Severity)severity));
    }
    size_t fixable = 0;
    VEC_EACH (finding, &lint->findings.list)
        fixable += finding_is_fixable(*finding);
    if (fixable)
        buf_printf(summary, "; --fix repairs %zu", fixable);
    buf_add_c(summary, summary->len > start ? "\n" : "no findings\n");
}

static RuleDescriptors describe_rules(Arena *arena, const SiteRules *site_rules)
{
    RuleDescriptors descriptors = {};
    Rules rules = list_all_rules(arena, site_rules);
    VEC_EACH (rule, &rules)
        VEC_PUSH(arena, &descriptors,
                 (RuleDescriptor){str_from_c(rule->id), str_from_c(rule->summary),
                                  str_from_c(rule->description), rule->severity});
    return descriptors;
}

static void print_findings(LintTrees *lint, int format)
{
    Invocation *invocation = lint->invocation;
    Arena *arena = arena_create_child(invocation->arena);
    FindingReport report = {.arena = arena,
                            .out = &invocation->out,
                            .findings = &lint->findings,
                            .fingerprinter = fingerprinter_create(arena),
                            .sources = list_sources(arena, lint->trees.items, lint->trees.count)};
    switch (format) {
    case FORMAT_JSON:
        findings_render_json(&report);
        break;
    case FORMAT_SARIF:
        report.rules = describe_rules(arena, checker_get_site_rules(lint->checker));
        findings_render_sarif(&report);
        break;
    case FORMAT_GITHUB:
        findings_render_github(&report);
        break;
    case FORMAT_GITLAB:
        findings_render_gitlab(&report);
        break;
    default:
        if (lint->findings.list.count) {
            OutputStyle style = invocation_get_output_style(invocation);
            findings_render_wrapped(report.out, report.findings, style.color, style.terminal_width);
        }
    }
    write_summary(lint, report.sources.count);
}

static int compare_fixed_files(const void *left, const void *right)
{
    return str_compare((*(FixedFile *const *)left)->original->name,
                       (*(FixedFile *const *)right)->original->name);
}

static void print_fixes(Invocation *invocation, const Fixes *fixes)
{
    VEC_EACH (file, &fixes->files) {
        const Source *original = (*file)->original;
        text_diff_write_unified(&invocation->out, original->name, original->text, original->name,
                                (*file)->text);
    }
}

/* Applies fixes in memory until a fixed point, then writes the files, or prints them with --diff.
 * Returns false if writing fails. */
static bool apply_fixes(LintTrees *lint, const FixVerifier *verifier)
{
    Invocation *invocation = lint->invocation;
    bool is_dry_run = invocation->options.diff;
    Findings unfixed = lint->findings;
    Fixes fixes = fix_plan_apply(invocation->arena, verifier, &lint->findings);
    if (!fixes.files.count)
        return true;
    VEC_SORT(&fixes.files, compare_fixed_files);
    if (is_dry_run) {
        print_fixes(invocation, &fixes);
        lint->findings = unfixed;
    } else if (!lint_write_fixes(invocation, &fixes)) {
        return false;
    }
    buf_add_c(&invocation->summary, is_dry_run ? "would fix " : "fixed ");
    add_count(&invocation->summary, fixes.applied_count, "finding");
    buf_add_c(&invocation->summary, " in ");
    add_count(&invocation->summary, fixes.files.count, "file");
    buf_add_char(&invocation->summary, '\n');
    return true;
}

/* Writes the baseline unless a finding is unsuppressible, and keeps only such findings in
 * `command`. Returns false if writing fails. */
static bool write_baseline(LintTrees *lint)
{
    Invocation *invocation = lint->invocation;
    Findings accepted = {.arena = invocation->arena};
    Findings unsuppressible = {.arena = invocation->arena};
    VEC_EACH (finding, &lint->findings.list) {
        Findings *list = is_unsuppressible(*finding, checker_get_site_rules(lint->checker), false)
                             ? &unsuppressible
                             : &accepted;
        VEC_PUSH(invocation->arena, &list->list, *finding);
    }
    lint->findings = unsuppressible;
    if (unsuppressible.list.count)
        return true;
    Str path = invocation->options.baseline;
    if (!lint_write_baseline(invocation, &accepted))
        return false;
    buf_add_c(&invocation->summary, "recorded ");
    add_count(&invocation->summary, accepted.list.count, "finding");
    buf_printf(&invocation->summary, " in %s\n", terminal_escape_copy(invocation->arena, path).ptr);
    return true;
}

int run_lint_command(Invocation *invocation)
{
    const Options *options = &invocation->options;
    int format = choose_format(
        invocation, (const char *const[]){"text", "json", "sarif", "github", "gitlab", nullptr});
    if (format < 0)
        return EXIT_USAGE_OR_IO;
    if (options->diff && !options->fix)
        return report_usage_error(invocation, "--diff shows what --fix would do: give both");
    if (options->write_baseline && !options->baseline.len)
        return report_usage_error(invocation, "--write-baseline needs --baseline FILE");
    if (options->write_baseline && options->diff)
        return report_usage_error(invocation,
                                  "--diff writes nothing, so it excludes --write-baseline");
    if (options->write_baseline && options->role.len)
        return report_usage_error(invocation,
                                  "--write-baseline records all roles, so it excludes --role");
    LintTrees lint;
    if (!lint_trees_open(invocation, &lint) || !lint_trees_run(&lint))
        return EXIT_BAD_CONFIG;
    unknown_releases_describe(lint.unknown_releases, &invocation->summary);
    FixVerifier verifier = lint_trees_create_verifier(&lint);
    if (!options->fix && !options->write_baseline)
        fix_plan_mark_findings(invocation->arena, &verifier, &lint.findings);
    if ((options->fix && !apply_fixes(&lint, &verifier)) ||
        (options->write_baseline && !write_baseline(&lint)))
        return EXIT_BAD_CONFIG;
    if (!options->diff)
        print_findings(&lint, format);
    if (findings_has_rule(&lint.findings, RULE_IO) || findings_has_rule(&lint.findings, RULE_USAGE))
        return EXIT_USAGE_OR_IO;
    return findings_count(&lint.findings, SEVERITY_ERROR) ? EXIT_BAD_CONFIG : EXIT_OK;
}
