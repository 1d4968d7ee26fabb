#include "lint/privacy.h"

#include "lint/lint.h"
#include "load/privacy.h"

typedef struct {
    Lint *lint;
    VEC(SiteRun *) site_runs;
} PublicLint;

static void append_key_part(Buf *key, Span span, Str text)
{
    Str name = span.source ? span.source->name : STR("");
    buf_printf(key, "%u %u %zu %zu ", span.start, span.end, name.len, text.len);
    buf_add(key, name);
    buf_add(key, text);
}

/* Returns a key that contains every text of `finding`. */
static Str build_content_key(Arena *arena, const Finding *finding)
{
    Buf key = {.arena = arena};
    buf_add_c(&key, finding->rule);
    append_key_part(&key, finding->span, finding->message);
    append_key_part(&key, (Span){}, finding->subject);
    VEC_EACH (remark, &finding->notes)
        append_key_part(&key, remark->span, remark->text);
    VEC_EACH (edit, &finding->edits)
        append_key_part(&key, edit->span, edit->replacement);
    return buf_finish(&key);
}

static void run_rules(CachedConfig *cached, const SiteRules *site_rules, Findings *findings)
{
    Config *config = cached->config;
    PublicLint *state = cached->user_data;
    if (!state) {
        state = cached->user_data = NEW(config->arena, PublicLint);
        state->lint = lint_create(config, &(LintOptions){.has_no_statement_limit = true});
        VEC_EACH (rule, site_rules)
            VEC_PUSH(config->arena, &state->site_runs, site_run_create(*rule, config));
    }
    lint_run(state->lint, findings);
    VEC_EACH (run, &state->site_runs)
        site_run_check(*run, findings);
}

void privacy_mark_findings(Config *config, const SiteRules *site_rules, ConfigCache **cache,
                           Findings *findings, size_t first_index)
{
    if (first_index == findings->list.count || !config_has_private_input(config))
        return;
    Arena *arena = findings->arena;
    if (!*cache) {
        ConfigOptions options = config_get_public_options(config);
        *cache = config_cache_create(config->arena, &options, false);
    }
    Findings public_findings = {.arena = arena};
    run_rules(config_cache_get(*cache, config_get_public_facts(config, arena)), site_rules,
              &public_findings);
    Map public_keys = {.arena = arena, .is_case_sensitive = true};
    VEC_EACH (finding, &public_findings.list)
        map_add(&public_keys, build_content_key(arena, *finding));
    for (size_t i = first_index; i < findings->list.count; i++) {
        Finding *finding = findings->list.items[i];
        finding->is_private = !map_get(&public_keys, build_content_key(arena, finding));
    }
}
