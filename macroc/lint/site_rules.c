#include "lint/site_rules.h"

#include "base/clock.h"
#include "base/file.h"
#include "host/document.h"
#include "lint/site_api.h"

constexpr int SLOW_FAILURE_MILLISECONDS = 2000;

#define CHECK_KEY "macroc.check"
#define CONFIG_KEY "macroc.config"

struct SiteRun {
    SiteContext context; /* must be first: the API casts the sandbox context to it */
    SiteRule *rule;
    Sandbox *sandbox;
    bool is_host_independent;
    Findings cached_findings;
};

typedef struct {
    SiteRule *rule;
    Arena *arena;
} RuleLoadContext;

/* Leaves the script's table on the stack, and its function above that. */
static void run_script(lua_State *lua)
{
    sandbox_run_script(lua);
    if (lua_istable(lua, -1)) {
        lua_pushliteral(lua, "check");
        if (lua_rawget(lua, -2) == LUA_TFUNCTION)
            return;
    }
    luaL_error(lua, "a rule must return a table with a function `check`");
}

static void read_rule_metadata(lua_State *lua, void *context)
{
    RuleLoadContext *load = context;
    SiteRule *rule = load->rule;
    run_script(lua);
    Str severity = site_get_text_field(lua, -2, "severity");
    if (severity.ptr && !severity_parse(severity, &rule->severity))
        luaL_error(lua, "`severity` must be \"error\", \"warning\" or \"note\"");
    Str summary = site_get_text_field(lua, -2, "summary");
    rule->summary =
        summary.len ? arena_copy_terminated(load->arena, summary) : STR("A rule of this site");
    rule->description =
        arena_copy_terminated(load->arena, site_get_text_field(lua, -2, "description"));
}

static const char *validate_rule_id(const SiteRules *rules, Str id)
{
    Rule builtin;
    if (rule_find_by_id(id, &builtin) || site_rule_find(rules, id) || str_equal(id, STR(RULE_IO)) ||
        str_equal(id, STR("usage")) || str_equal(id, STR(RULE_SITE_SCRIPT)))
        return "that name is already in use";
    bool is_valid = id.len && id.ptr[0] != '-';
    for (size_t i = 0; i < id.len; i++)
        is_valid &= is_word_char(id.ptr[i]) || id.ptr[i] == '-';
    return is_valid ? nullptr : "a name may contain only letters, digits, `-` and `_`";
}

static bool load_file(Arena *arena, Str path, SiteRules *rules, Findings *findings)
{
    Str id = path_get_basename(path);
    id.len -= str_has_suffix(id, STR(".lua")) ? strlen(".lua") : 0;
    const Source *script = source_read(arena, path, false, findings);
    if (!script)
        return false;
    /* A directory may be named both in macroc.yaml and on the command line. */
    const SiteRule *existing = site_rule_find(rules, id);
    if (existing && str_equal(existing->script->text, script->text))
        return true;
    const char *error_message = validate_rule_id(rules, id);
    if (error_message) {
        findings_add(findings, SEVERITY_ERROR, RULE_SITE_SCRIPT, (Span){script, 0, 0},
                     "this file would be the rule `%.*s`, but %s", STR_ARG(id), error_message);
        return false;
    }
    SiteRule *rule = NEW(arena, SiteRule);
    *rule = (SiteRule){
        .id = arena_copy_terminated(arena, id), .severity = SEVERITY_WARNING, .script = script};
    VEC_PUSH(arena, rules, rule);
    Arena *temporary_arena = arena_create_child(arena);
    bool is_valid = sandbox_run(sandbox_open(temporary_arena, script, RULE_SITE_SCRIPT, 0),
                                read_rule_metadata, &(RuleLoadContext){rule, arena}, findings);
    arena_free(temporary_arena);
    return is_valid;
}

static bool load_directory(Arena *arena, Str directory, SiteRules *rules, Findings *findings)
{
    StrVec paths = list_lua_scripts(arena, directory, "read the rules", findings);
    bool is_valid = paths.count > 0;
    VEC_EACH (path, &paths)
        is_valid &= load_file(arena, *path, rules, findings);
    return is_valid;
}

bool site_rules_load(Arena *arena, const StrVec *paths, SiteRules *rules, Findings *findings)
{
    bool is_valid = true;
    VEC_EACH (path, paths)
        is_valid &=
            (is_directory(path->ptr) ? load_directory : load_file)(arena, *path, rules, findings);
    return is_valid;
}

const SiteRule *site_rule_find(const SiteRules *rules, Str id)
{
    VEC_EACH (rule, rules)
        if (str_equal_nocase((*rule)->id, id))
            return *rule;
    return nullptr;
}

Rules list_all_rules(Arena *arena, const SiteRules *site_rules)
{
    Rules rules = {};
    for (size_t i = 0; i < rule_get_count(); i++)
        VEC_PUSH(arena, &rules, rule_get_by_index(i));
    VEC_EACH (site_rule, site_rules)
        VEC_PUSH(arena, &rules,
                 (Rule){.id = (*site_rule)->id.ptr,
                        .family = "This site",
                        .severity = (*site_rule)->severity,
                        .summary = (*site_rule)->summary.ptr,
                        .description = (*site_rule)->description.ptr,
                        .options = "",
                        .bad = "",
                        .good = ""});
    return rules;
}

SiteRun *site_run_create(SiteRule *rule, Config *config)
{
    Arena *arena = config->arena;
    SiteRun *run = NEW(arena, SiteRun);
    run->context =
        (SiteContext){.rule = rule, .config = config, .scratch = arena_create_child(arena)};
    run->rule = rule;
    run->sandbox = sandbox_open(arena, rule->script, RULE_SITE_SCRIPT, 0);
    run->cached_findings.arena = arena;
    return run;
}

static void call_check(lua_State *lua, void *context)
{
    (void)context;
    if (lua_getfield(lua, LUA_REGISTRYINDEX, CHECK_KEY) == LUA_TNIL) {
        site_api_push_table(lua);
        lua_setfield(lua, LUA_REGISTRYINDEX, CONFIG_KEY);
        run_script(lua);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, LUA_REGISTRYINDEX, CHECK_KEY);
    }
    lua_getfield(lua, LUA_REGISTRYINDEX, CONFIG_KEY);
    sandbox_call_function(lua, 1, 0);
}

void site_run_check(SiteRun *run, Findings *findings)
{
    if (run->is_host_independent || run->rule->has_failed_slowly) {
        VEC_EACH (finding, &run->cached_findings.list)
            findings_add_copy(findings, *finding);
        return;
    }
    Config *config = run->context.config;
    size_t first = findings->list.count;
    int64_t start = clock_get_milliseconds();
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    run->context.findings = findings;
    run->context.allocated_bytes = 0;
    if (!sandbox_run(run->sandbox, call_check, run, findings) &&
        clock_get_milliseconds() > start + SLOW_FAILURE_MILLISECONDS)
        run->rule->has_failed_slowly = true;
    run->is_host_independent = !dependency_scope_end(&scope);
    for (size_t i = first; run->is_host_independent && i < findings->list.count; i++)
        findings_add_copy(&run->cached_findings, findings->list.items[i]);
}
