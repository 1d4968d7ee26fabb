/* A trial applies a set of fixes and lints again. Findings are compared by rule and by line of the
 * text before the trial. If the trial adds findings that have safe fixes themselves, those are
 * applied too: `A = yes # why` loses its comment and then becomes `A = true`. If an added finding
 * remains, the fixes on its line are dropped, or else the set is bisected. */
#include "lint/fix_plan.h"

#include "source/classify.h"

constexpr int MAX_PASSES = 20; /* within one trial; also the number of rounds of trials */
constexpr int MAX_LINT_RUNS = 256;
constexpr int MAX_PARSED_BYTES = 256 << 20;

typedef struct {
    Arena *arena;
    const FixVerifier *verifier;
    Map content_kinds; /* from a file's name to its ContentKind */
    size_t lint_run_count, parsed_bytes;
} Planner;

typedef struct {
    Arena *arena; /* NULL if there was no trial */
    Fixes fixes;
    Findings findings; /* of the edited texts */
    Findings added;    /* those of `findings` that are new */
} Trial;

/* The selection of fixes for one set of findings. */
typedef struct {
    Planner *planner;
    const Findings *findings;
    Findings selected;
    Trial verified; /* the trial of exactly `selected` */
} Round;

/* How many findings of each severity one rule has on one line, counted once for each host. */
typedef struct {
    ptrdiff_t counts[SEVERITY_ERROR + 1];
} LineCounts;

static void withhold_fixes_in_other_formats(Planner *planner, Findings *findings)
{
    VEC_EACH (finding, &findings->list) {
        if (!finding_is_fixable(*finding))
            continue;
        const Source *source = (*finding)->edits.items[0].span.source;
        ContentKind *kind = map_get(&planner->content_kinds, source->name);
        if (!kind) {
            kind = NEW(planner->arena, ContentKind);
            *kind = classify_content(planner->arena, source->text);
            map_put(&planner->content_kinds, arena_copy(planner->arena, source->name), kind);
        }
        (*finding)->edits_are_safe = *kind == CONTENT_CONFIG;
    }
}

/* Returns a key for `prefix` and the line on which `span` starts. */
static Str build_line_key(Arena *arena, const char *prefix, Span span)
{
    const Source *source = span.source;
    if (!source)
        return str_from_c(prefix);
    size_t line_start = str_find_last_char(str_slice(source->text, 0, span.start), '\n') + 1;
    Str name = source->kind == SOURCE_FILE ? STR("") : source->name;
    return str_printf(arena, "%s %zu %ju %ju %.*s", prefix, line_start, (uintmax_t)source->device,
                      (uintmax_t)source->inode, STR_ARG(name));
}

static LineCounts *get_line_counts(Map *lines, const char *rule, Span span)
{
    MapEntry *entry = map_ensure_entry(lines, build_line_key(lines->arena, rule, span));
    return entry->value = entry->value ? entry->value : NEW(lines->arena, LineCounts);
}

static ptrdiff_t count_hosts(const Finding *finding)
{
    return finding->hosts.count ? (ptrdiff_t)finding->hosts.count : 1;
}

static void add_line_counts(Map *lines, const Findings *findings, ptrdiff_t sign)
{
    VEC_EACH (finding, &findings->list)
        get_line_counts(lines, (*finding)->rule, (*finding)->span)->counts[(*finding)->severity] +=
            sign * count_hosts(*finding);
}

/* Subtracts `finding` from a count of its severity or a higher one. Returns false if none suffices.
 */
static bool consume_line_count(LineCounts *line, const Finding *finding)
{
    for (Severity severity = finding->severity; severity <= SEVERITY_ERROR; severity++) {
        if (line->counts[severity] >= count_hosts(finding)) {
            line->counts[severity] -= count_hosts(finding);
            return true;
        }
    }
    return false;
}

/* Sets `trial->added` to the trial's findings that are not among `before` minus `fixed`. */
static void find_added_findings(Trial *trial, const Findings *before, const Findings *fixed)
{
    Map lines = {.arena = trial->arena, .is_case_sensitive = true};
    add_line_counts(&lines, before, 1);
    add_line_counts(&lines, fixed, -1);
    trial->added = (Findings){.arena = trial->arena};
    /* Findings without a fix match first, so that a surplus can be fixed by the next pass. */
    for (int is_fixable = 0; is_fixable <= 1; is_fixable++) {
        VEC_EACH (finding, &trial->findings.list) {
            if (finding_is_fixable(*finding) != is_fixable)
                continue;
            Span span = fixes_map_to_original(&trial->fixes, (*finding)->span);
            if (!consume_line_count(get_line_counts(&lines, (*finding)->rule, span), *finding))
                VEC_PUSH(trial->arena, &trial->added.list, *finding);
        }
    }
}

static void set_overlay(Planner *planner, const FixedFile *file, Str text)
{
    VEC_EACH (manager, &planner->verifier->managers)
        source_manager_set_overlay(*manager, planner->arena, file->original, text);
    planner->parsed_bytes += text.len;
}

static bool has_budget(const Planner *planner)
{
    return planner->lint_run_count < MAX_LINT_RUNS && planner->parsed_bytes < MAX_PARSED_BYTES;
}

/* Returns whether the fixes of `round->selected` add no finding. Fills in `trial`, and restores the
 * texts of the tree. */
static bool run_trial(Round *round, Trial *trial)
{
    Planner *planner = round->planner;
    Arena *arena = arena_create_child(planner->arena);
    *trial = (Trial){.arena = arena, .fixes = fixes_create(arena)};
    bool is_verified = false;
    const Findings *pending = &round->selected;
    for (int pass = 0; pass < MAX_PASSES && fixes_apply_pass(&trial->fixes, pending); pass++) {
        VEC_EACH (file, &trial->fixes.files)
            if ((*file)->changed_in_last_pass)
                set_overlay(planner, *file, (*file)->text);
        planner->lint_run_count++;
        trial->findings = trial->added = (Findings){.arena = arena};
        if (!planner->verifier->run_lint(planner->verifier->context, &trial->findings))
            break;
        withhold_fixes_in_other_formats(planner, &trial->findings);
        find_added_findings(trial, round->findings, &round->selected);
        is_verified = !trial->added.list.count;
        pending = &trial->added;
    }
    VEC_EACH (file, &trial->fixes.files)
        set_overlay(planner, *file, (*file)->original->text);
    return is_verified;
}

/* Removes those of the `count` `candidates` on whose line `trial` added a finding. Returns how many
 * remain. */
static size_t remove_rejected_candidates(const Trial *trial, Finding **candidates, size_t count)
{
    Map lines = {.arena = trial->arena, .is_case_sensitive = true};
    VEC_EACH (finding, &trial->added.list)
        map_add(&lines, build_line_key(trial->arena, "",
                                       fixes_map_to_original(&trial->fixes, (*finding)->span)));
    size_t remaining_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!map_get(&lines, build_line_key(trial->arena, "", candidates[i]->span)))
            candidates[remaining_count++] = candidates[i];
    return remaining_count;
}

/* Adds those of the `count` `candidates` to `round->selected` that pass a trial together with it.
 */
static void select_fixes(Round *round, Finding **candidates, size_t count)
{
    if (!count || !has_budget(round->planner))
        return;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(round->selected.arena, &round->selected.list, candidates[i]);
    Trial trial;
    if (run_trial(round, &trial)) {
        if (round->verified.arena)
            arena_free(round->verified.arena);
        round->verified = trial;
        return;
    }
    round->selected.list.count -= count;
    size_t remaining_count = remove_rejected_candidates(&trial, candidates, count);
    arena_free(trial.arena);
    if (remaining_count < count) {
        select_fixes(round, candidates, remaining_count);
    } else if (count > 1) {
        select_fixes(round, candidates, count / 2);
        select_fixes(round, candidates + count / 2, count - count / 2);
    }
}

/* Selects fixes of `findings`, and clears `edits_are_safe` in the others. Returns the trial of the
 * selected fixes, whose `arena` is NULL if there are none. */
static Trial run_round(Planner *planner, Findings *findings)
{
    withhold_fixes_in_other_formats(planner, findings);
    VEC(Finding *) candidates = {};
    VEC_EACH (finding, &findings->list)
        if (finding_is_fixable(*finding))
            VEC_PUSH(planner->arena, &candidates, *finding);
    Round round = {.planner = planner, .findings = findings, .selected = {.arena = planner->arena}};
    select_fixes(&round, candidates.items, candidates.count);
    VEC_EACH (finding, &findings->list)
        (*finding)->edits_are_safe = false;
    VEC_EACH (finding, &round.selected.list)
        (*finding)->edits_are_safe = true;
    return round.verified;
}

static Planner create_planner(Arena *arena, const FixVerifier *verifier)
{
    return (Planner){.arena = arena,
                     .verifier = verifier,
                     .content_kinds = {.arena = arena, .is_case_sensitive = true}};
}

void fix_plan_mark_findings(Arena *arena, const FixVerifier *verifier, Findings *findings)
{
    Planner planner = create_planner(arena_create_child(arena), verifier);
    run_round(&planner, findings);
    arena_free(planner.arena);
}

Fixes fix_plan_apply(Arena *arena, const FixVerifier *verifier, Findings *findings)
{
    Planner planner = create_planner(arena, verifier);
    Fixes fixes = fixes_create(arena);
    for (int round = 0; round < MAX_PASSES; round++) {
        Trial trial = run_round(&planner, findings);
        if (!trial.arena)
            break;
        VEC_EACH (file, &trial.fixes.files)
            set_overlay(&planner, *file, (*file)->text);
        fixes_merge(&fixes, &trial.fixes);
        *findings = trial.findings;
    }
    return fixes;
}
