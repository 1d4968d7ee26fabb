/* Lua randomizes its hash seed in each run, so its own `pairs` would make facts and findings
 * nondeterministic. This replacement iterates in key order. */
#include "script/sandbox.h"

enum { TABLE = 1, KEYS, POSITION }; /* the upvalues of push_next_pair() */

/* Tables and functions have no order among themselves. */
static int compare_keys(lua_State *lua)
{
    int type = lua_type(lua, 1), other = lua_type(lua, 2);
    if (type != other)
        lua_pushboolean(lua, type < other);
    else if (type == LUA_TNUMBER || type == LUA_TSTRING)
        lua_pushboolean(lua, lua_compare(lua, 1, 2, LUA_OPLT));
    else
        lua_pushboolean(lua, lua_toboolean(lua, 1) < lua_toboolean(lua, 2));
    return 1;
}

/* Skips the keys that were cleared during the iteration, as `next` does. */
static int push_next_pair(lua_State *lua)
{
    lua_Integer position = lua_tointeger(lua, lua_upvalueindex(POSITION));
    do {
        lua_settop(lua, 0);
        if (lua_rawgeti(lua, lua_upvalueindex(KEYS), ++position) == LUA_TNIL)
            return 1;
        lua_pushvalue(lua, 1);
    } while (lua_rawget(lua, lua_upvalueindex(TABLE)) == LUA_TNIL);
    lua_pushinteger(lua, position);
    lua_replace(lua, lua_upvalueindex(POSITION));
    return 2;
}

/* Its upvalue is table.sort. */
static int iterate_sorted_pairs(lua_State *lua)
{
    if (luaL_getmetafield(lua, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(lua, 1);
        lua_call(lua, 1, 3);
        return 3;
    }
    luaL_checktype(lua, TABLE, LUA_TTABLE);
    lua_settop(lua, TABLE);
    lua_newtable(lua);
    lua_Integer count = 0;
    for (lua_pushnil(lua); lua_next(lua, TABLE); lua_pop(lua, 1)) {
        lua_pushvalue(lua, -2);
        lua_rawseti(lua, KEYS, ++count);
    }
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushvalue(lua, KEYS);
    lua_pushcfunction(lua, compare_keys);
    lua_call(lua, 2, 0);
    lua_pushinteger(lua, 0);
    lua_pushcclosure(lua, push_next_pair, POSITION);
    return 1;
}

void sandbox_set_pairs(lua_State *lua)
{
    lua_getglobal(lua, "table");
    lua_getfield(lua, -1, "sort");
    lua_pushcclosure(lua, iterate_sorted_pairs, 1);
    lua_setglobal(lua, "pairs");
    lua_pop(lua, 1);
}
