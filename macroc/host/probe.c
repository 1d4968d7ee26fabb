#include "host/probe.h"

#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "host/derive.h"
#include "host/fact_check.h"
#include "host/facts_lua.h"
#include "host/probe_library.h"

#include <math.h>
#include <unistd.h>

typedef VEC(Fact) ProbeResults;

/* Returns the value on top of the stack as text; a NULL ptr if it is not a valid fact value. An
 * integral float has no fraction. */
static Str convert_lua_value(lua_State *lua, Arena *arena)
{
    int type = lua_type(lua, -1), is_integer;
    if (type == LUA_TBOOLEAN)
        return lua_toboolean(lua, -1) ? STR("true") : STR("false");
    if (type == LUA_TSTRING)
        return sandbox_check_text(lua, -1);
    if (type != LUA_TNUMBER || !isfinite(lua_tonumber(lua, -1)))
        return (Str){};
    lua_Integer integer = lua_tointegerx(lua, -1, &is_integer);
    if (is_integer)
        return format_integer(arena, integer);
    Buf text = {.arena = arena};
    json_write_real(&(JsonWriter){.out = &text}, lua_tonumber(lua, -1));
    return buf_finish(&text);
}

static int compare_results(const void *a, const void *b)
{
    Str left = ((const Fact *)a)->name, right = ((const Fact *)b)->name;
    int order = str_compare_nocase(left, right);
    return order ? order : str_compare(left, right);
}

/* Sorts by name, because table order is nondeterministic. Lua owns the strings. */
static ProbeResults collect_results(lua_State *lua, Arena *arena, Span span)
{
    if (!lua_istable(lua, -1))
        luaL_error(lua, "a probe must return a table of facts, not %s", luaL_typename(lua, -1));
    ProbeResults results = {};
    size_t size = 0;
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (lua_type(lua, -2) != LUA_TSTRING)
            luaL_error(lua, "the keys of a probe's table must be names, not a %s",
                       luaL_typename(lua, -2));
        Fact fact = {sandbox_check_text(lua, -2), convert_lua_value(lua, arena), true, FACT_PROBE,
                     span};
        size += sizeof fact + fact.name.len + fact.value.len;
        if (size > LIMIT_RUN_BYTES)
            sandbox_stop(lua, "the facts exceed the limit of 256 MiB");
        VEC_PUSH(arena, &results, fact);
    }
    VEC_SORT(&results, compare_results);
    return results;
}

static void check_results(FactValidator *validator, const ProbeResults *results)
{
    for (size_t i = 0; i < results->count && validator->error_count < MAX_FACT_ERRORS; i++) {
        const Fact *fact = &results->items[i];
        if (!check_fact_name(validator, fact->name, fact->span))
            continue;
        Str name = format_excerpt(validator->findings->arena, fact->name);
        if (!fact->value.ptr)
            validator_report_error(validator, fact->span,
                                   "`%.*s` must be a string, a finite number or a boolean",
                                   STR_ARG(name));
        else if (i && str_equal_nocase(fact->name, fact[-1].name))
            validator_report_error(validator, fact->span,
                                   "duplicate fact `%.*s`: names are case-insensitive",
                                   STR_ARG(name));
        else
            check_fact_value(validator, fact->name, fact->value, fact->span);
    }
}

static void run_probe_script(lua_State *lua, void *context)
{
    Probe *probe = context;
    probe_push_library(lua);
    lua_setglobal(lua, "probe");
    sandbox_push_facts(lua, probe->facts);
    lua_setglobal(lua, "facts");
    sandbox_run_script(lua);
    ProbeResults results = collect_results(lua, probe->scratch, sandbox_get_span(lua));
    FactValidator validator = {.findings = probe->findings, .rule = RULE_PROBE};
    check_results(&validator, &results);
    probe->is_valid = !validator.error_count;
    Arena *arena = facts_get_arena(probe->facts);
    for (size_t i = 0; probe->is_valid && i < results.count; i++) {
        Fact fact = results.items[i];
        const Fact *earlier = facts_get(probe->facts, fact.name);
        if (earlier && earlier->origin == FACT_OPTION && earlier->is_known)
            continue;
        fact.name = arena_copy(arena, fact.name);
        fact.value = arena_copy(arena, fact.value);
        facts_set(probe->facts, fact);
    }
}

static bool run_source(Facts *facts, const Source *source, int timeout_ms, Findings *findings)
{
    if (!source)
        return false;
    Arena *arena = arena_create_child(facts_get_arena(facts));
    Probe probe = {facts, findings, arena_create_child(arena), false};
    Sandbox *sandbox = sandbox_open(arena, source, RULE_PROBE, timeout_ms);
    bool has_run = sandbox_run(sandbox, run_probe_script, &probe, findings);
    arena_free(arena);
    return has_run && probe.is_valid;
}

static bool run_directory(Facts *facts, Str directory, int timeout_ms, Findings *findings)
{
    Arena *arena = facts_get_arena(facts);
    StrVec paths = list_lua_scripts(arena, directory, "run the probes", findings);
    VEC_EACH (path, &paths)
        if (!run_source(facts, source_read(arena, *path, false, findings), timeout_ms, findings))
            return false;
    return paths.count > 0;
}

static const Source *find_builtin_source(Arena *arena, Str name)
{
    for (const BuiltinProbe *probe = builtin_probes; probe->name.len; probe++) {
        if (!str_equal_nocase(name, probe->name))
            continue;
        Source *source = NEW(arena, Source);
        *source = (Source){.kind = SOURCE_STREAM,
                           .name = str_printf(arena, "<probe %s>", probe->name.ptr),
                           .text = probe->text,
                           .mode = 0644};
        return source;
    }
    return nullptr;
}

static void report_unknown_name(Str name, Findings *findings)
{
    Buf names = {.arena = findings->arena};
    for (const BuiltinProbe *probe = builtin_probes; probe->name.len; probe++)
        buf_printf(&names, "%s%s", names.len ? ", " : "", probe->name.ptr);
    finding_add_help(findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){},
                                  "`%s` is neither a built-in probe nor a file", name.ptr),
                     "the built-in probes are %s", buf_get_c_string(&names));
}

bool probes_run(Facts *facts, Str argument, int timeout_ms, Findings *findings)
{
    Arena *arena = facts_get_arena(facts);
    Str path = arena_copy_terminated(arena, argument);
    const Source *builtin = find_builtin_source(arena, argument);
    if (builtin)
        return run_source(facts, builtin, timeout_ms, findings);
    if (is_directory(path.ptr))
        return run_directory(facts, path, timeout_ms, findings);
    if (!strpbrk(path.ptr, "./") && !str_equal(path, STR("-")) && access(path.ptr, F_OK) != 0) {
        report_unknown_name(path, findings);
        return false;
    }
    return run_source(facts, source_read(arena, path, true, findings), timeout_ms, findings);
}
