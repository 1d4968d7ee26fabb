#include "lint/site_api.h"

#include "base/limits.h"
#include "resolve/resolve.h"

constexpr int OVERHEAD_BYTES = 512;

static SiteContext *begin_api_call(lua_State *lua)
{
    SiteContext *context = sandbox_get_context(lua);
    arena_rewind(context->scratch, (ArenaMark){});
    return context;
}

/* Lua's own limit does not cover what macroc allocates for a script. */
static void charge_allocation(lua_State *lua, SiteContext *context, size_t bytes)
{
    context->allocated_bytes += bytes + OVERHEAD_BYTES;
    if (context->allocated_bytes > LIMIT_RUN_BYTES)
        sandbox_stop(lua, SANDBOX_TOO_LARGE);
}

Str site_get_text_field(lua_State *lua, int index, const char *key)
{
    index = lua_absindex(lua, index);
    lua_pushstring(lua, key);
    int type = lua_rawget(lua, index);
    if (type != LUA_TNIL && type != LUA_TSTRING)
        luaL_error(lua, "`%s` must be a string, not a %s", key, lua_typename(lua, type));
    Str text = type == LUA_TNIL ? (Str){} : sandbox_check_text(lua, -1);
    lua_pop(lua, 1); /* the table keeps it alive */
    return text;
}

static Str get_optional_text(lua_State *lua, int index)
{
    return lua_isnoneornil(lua, index) ? STR("") : sandbox_check_text(lua, index);
}

static Symbol *intern_symbol(lua_State *lua, SiteContext *context, Str name)
{
    Symbol *symbol = config_find_symbol(context->config, name);
    if (symbol)
        return symbol;
    charge_allocation(lua, context, name.len);
    return config_intern_symbol_copy(context->config, name);
}

static View *get_view(lua_State *lua, SiteContext *context, Str subsystem, Str local_name)
{
    Config *config = context->config;
    if (!subsystem.len && !local_name.len)
        return config->default_view;
    size_t views = config->views.count;
    View *view = config_get_view_by_name(config, subsystem, local_name);
    if (config->views.count > views)
        charge_allocation(lua, context, sizeof *view + subsystem.len + local_name.len);
    return view;
}

typedef struct {
    SiteContext *context;
    const Symbol *symbol;
    const Value *value;
    Str text;
    bool is_unknown;
} KnobLookup;

/* Looks up the Lua arguments (knob, subsystem, local name). */
static KnobLookup lookup_knob(lua_State *lua)
{
    SiteContext *context = begin_api_call(lua);
    Symbol *symbol = intern_symbol(lua, context, sandbox_check_text(lua, 1));
    View *view = get_view(lua, context, get_optional_text(lua, 2), get_optional_text(lua, 3));
    const Value *value = view_get_value(view, symbol);
    KnobLookup lookup = {context, symbol, value, STR(""),
                         value->flags & (VALUE_UNKNOWN | VALUE_FAILED) ||
                             (view->table->is_incomplete && !value->assignment)};
    if (!lookup.is_unknown)
        lookup.text = str_trim(resolve_text(context->config, context->scratch, symbol, value));
    return lookup;
}

static int push_nil_result(lua_State *lua, bool is_unknown)
{
    lua_pushnil(lua);
    if (is_unknown)
        lua_pushliteral(lua, "unknown");
    return 1 + is_unknown;
}

static int get_text(lua_State *lua)
{
    KnobLookup lookup = lookup_knob(lua);
    if (!lookup.text.len)
        return push_nil_result(lua, lookup.is_unknown);
    sandbox_push_text(lua, lookup.text);
    return 1;
}

static int get_list(lua_State *lua)
{
    KnobLookup lookup = lookup_knob(lua);
    if (lookup.is_unknown)
        return push_nil_result(lua, true);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (Str item; str_next_item(&lookup.text, &item);) {
        sandbox_push_text(lua, item);
        lua_rawseti(lua, -2, ++count);
    }
    return 1;
}

static void push_number(lua_State *lua, double number)
{
    lua_Integer integer;
    if (lua_numbertointeger(number, &integer) && (double)integer == number)
        lua_pushinteger(lua, integer);
    else
        lua_pushnumber(lua, number);
}

static int get_typed_value(lua_State *lua, AdType type)
{
    KnobLookup lookup = lookup_knob(lua);
    if (!lookup.text.len)
        return push_nil_result(lua, lookup.is_unknown);
    SiteContext *context = lookup.context;
    TypedValue typed = resolve_typed_value(context->config, context->scratch, lookup.value, type);
    if (typed.status != TYPED_VALID)
        return push_nil_result(lua, typed.status == TYPED_UNKNOWN);
    if (type == AD_BOOL)
        lua_pushboolean(lua, typed.number.value.boolean);
    else
        push_number(lua, typed.number.value.real);
    return 1;
}

static int get_number(lua_State *lua)
{
    return get_typed_value(lua, AD_REAL);
}

static int get_boolean(lua_State *lua)
{
    return get_typed_value(lua, AD_BOOL);
}

static bool is_set_by_a_source(const Config *config, const Symbol *symbol)
{
    VEC_EACH (table, &config->tables) {
        const Assignment *latest = assignment_table_get_latest(*table, symbol);
        if (latest && latest->statement && latest->origin->root->kind != ORIGIN_AUTO_USE)
            return true;
    }
    return false;
}

static int list_knobs(lua_State *lua)
{
    Config *config = begin_api_call(lua)->config;
    lua_newtable(lua);
    lua_Integer count = 0;
    for (size_t id = 0; id < config_count_symbols(config); id++) {
        const Symbol *symbol = config_get_symbol(config, id);
        if (is_set_by_a_source(config, symbol)) {
            sandbox_push_text(lua, symbol->name);
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}

/* The view never reaches the script, which could keep it beyond this host. */
static int get_fact(lua_State *lua)
{
    Config *config = begin_api_call(lua)->config;
    Str name = sandbox_check_text(lua, 1);
    config_record_host_dependency(config);
    sandbox_push_facts(lua, config->facts);
    sandbox_push_text(lua, name);
    lua_gettable(lua, -2);
    return 1;
}

static void set_number(lua_State *lua, const char *key, double number)
{
    push_number(lua, number);
    lua_setfield(lua, -2, key);
}

static void set_flag(lua_State *lua, const char *key, bool flag)
{
    lua_pushboolean(lua, flag);
    lua_setfield(lua, -2, key);
}

static void push_slot(lua_State *lua, const SlotLayout *layout, const SlotRun *run, int64_t id)
{
    lua_newtable(lua);
    set_number(lua, "id", (double)id);
    set_number(lua, "type", run->type->number);
    set_flag(lua, "partitionable", run->type->is_partitionable);
    set_flag(lua, "backfill", run->type->is_backfill);
    set_flag(lua, "broken", run->is_broken);
    lua_newtable(lua);
    for (size_t i = 0; i < layout->resources.count; i++) {
        const Resource *resource = &layout->resources.items[i];
        if (!resource->is_known)
            continue;
        sandbox_push_text(lua, resource->tag);
        push_number(lua, run->amounts[i]);
        lua_rawset(lua, -3);
    }
    lua_setfield(lua, -2, "resources");
}

static int list_slots(lua_State *lua)
{
    SiteContext *context = begin_api_call(lua);
    if (!context->startd)
        context->startd = startd_new(context->config);
    const SlotLayout *layout = layout_compute(context->startd, context->scratch);
    if (layout->status != LAYOUT_STARTS)
        return push_nil_result(lua, layout->status == LAYOUT_UNKNOWN);
    lua_newtable(lua);
    lua_Integer count = 0;
    VEC_EACH (run, &layout->runs) {
        for (int64_t i = 0; !run->type->is_hidden && i < run->count; i++) {
            push_slot(lua, layout, run, run->first_id + i);
            lua_rawseti(lua, -2, ++count);
        }
    }
    return 1;
}

/* A knob that no source sets is reported at the top of the first file. */
static Span get_knob_span(View *view, Symbol *symbol)
{
    const Assignment *assignment = view_look_up_symbol(view, symbol).assignment;
    if (assignment && assignment->statement)
        return statement_get_name_span(assignment->statement);
    VEC_EACH (origin, &view->table->origins)
        if ((*origin)->file && (*origin)->root->is_emitted)
            return (Span){&(*origin)->file->source, 0, 0};
    return (Span){};
}

static Str get_report_field(lua_State *lua, Arena *arena, const char *key)
{
    return lua_isnoneornil(lua, 3) ? (Str){}
                                   : sandbox_truncate_text(arena, site_get_text_field(lua, 3, key));
}

static int report_finding(lua_State *lua)
{
    SiteContext *context = begin_api_call(lua);
    Symbol *symbol = intern_symbol(lua, context, sandbox_check_text(lua, 1));
    Str message = sandbox_truncate_text(context->scratch, sandbox_check_text(lua, 2));
    luaL_argcheck(lua, message.len, 2, "the message is empty");
    if (!lua_isnoneornil(lua, 3))
        luaL_checktype(lua, 3, LUA_TTABLE);
    View *view = get_view(lua, context, get_report_field(lua, context->scratch, "subsystem"),
                          get_report_field(lua, context->scratch, "local_name"));
    Str note = get_report_field(lua, context->scratch, "note");
    Str help = get_report_field(lua, context->scratch, "help");
    charge_allocation(lua, context, 2 * (message.len + note.len + help.len));
    Finding *finding =
        findings_add(context->findings, context->rule->severity, context->rule->id.ptr,
                     get_knob_span(view, symbol), "%.*s", STR_ARG(message));
    if (note.len)
        finding_add_note(finding, (Span){}, "%.*s", STR_ARG(note));
    if (help.len)
        finding_add_help(finding, "%.*s", STR_ARG(help));
    return 0;
}

void site_api_push_table(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"get", get_text},        {"list", get_list},         {"number", get_number},
        {"boolean", get_boolean}, {"knobs", list_knobs},      {"fact", get_fact},
        {"slots", list_slots},    {"report", report_finding},
    };
    sandbox_push_library(lua, functions, COUNT(functions));
}
