#include "host/facts_lua.h"

#define VIEW_TYPE "facts"

static Facts *get_viewed_facts(lua_State *lua)
{
    return *(Facts **)luaL_checkudata(lua, 1, VIEW_TYPE);
}

static void push_fact(lua_State *lua, const Fact *fact)
{
    FactId id = predefined_find_id(fact->name);
    FactType type = id == ID_NONE ? FACT_TYPE_TEXT : predefined_facts[id].type;
    int64_t number;
    if ((type == FACT_TYPE_COUNT || type == FACT_TYPE_NUMBER) &&
        str_parse_int(fact->value, &number))
        lua_pushinteger(lua, number);
    else
        sandbox_push_text(lua, fact->value);
}

static int look_up_fact(lua_State *lua)
{
    const Fact *fact = facts_get(get_viewed_facts(lua), sandbox_check_text(lua, 2));
    if (!fact || !fact->is_known)
        return 0;
    push_fact(lua, fact);
    return 1;
}

static int reject_assignment(lua_State *lua)
{
    return luaL_error(lua, "`facts` is read-only");
}

/* The upvalues are a list of alternating names and values, and the count of items returned. */
static int push_next_fact(lua_State *lua)
{
    lua_Integer position = lua_tointeger(lua, lua_upvalueindex(2));
    lua_pushinteger(lua, position + 2);
    lua_replace(lua, lua_upvalueindex(2));
    lua_rawgeti(lua, lua_upvalueindex(1), position + 1);
    lua_rawgeti(lua, lua_upvalueindex(1), position + 2);
    return 2;
}

static int iterate_facts(lua_State *lua)
{
    FactList list = facts_list_known(get_viewed_facts(lua));
    lua_Integer count = 0;
    lua_newtable(lua);
    VEC_EACH (fact, &list) {
        sandbox_push_text(lua, (*fact)->name);
        lua_rawseti(lua, -2, ++count);
        push_fact(lua, *fact);
        lua_rawseti(lua, -2, ++count);
    }
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, push_next_fact, 2);
    return 1;
}

void sandbox_push_facts(lua_State *lua, Facts *facts)
{
    static const luaL_Reg methods[] = {
        {"__index", look_up_fact}, {"__newindex", reject_assignment}, {"__pairs", iterate_facts}};
    *(Facts **)lua_newuserdatauv(lua, sizeof facts, 0) = facts;
    if (luaL_newmetatable(lua, VIEW_TYPE)) {
        for (size_t i = 0; i < COUNT(methods); i++) {
            sandbox_push_function(lua, VIEW_TYPE, methods[i].func);
            lua_setfield(lua, -2, methods[i].name);
        }
        lua_pushboolean(lua, false);
        lua_setfield(lua, -2, "__metatable");
    }
    lua_setmetatable(lua, -2);
}
