/* The globals of a script: the safe subset of Lua's library. */
#include "script/sandbox.h"

#include <lualib.h>

constexpr int MAX_NESTED_CLOSES = 4;

Str sandbox_check_text(lua_State *lua, int index)
{
    Str text;
    text.ptr = luaL_checklstring(lua, index, &text.len);
    return text;
}

/* A finalizer could run at any allocation, including one during which the timeout is deferred. */
static int set_metatable(lua_State *lua)
{
    lua_settop(lua, 2);
    lua_pushliteral(lua, "__gc");
    if (lua_istable(lua, 2) && lua_rawget(lua, 2) != LUA_TNIL)
        return luaL_error(lua, "__gc is not available to scripts");
    lua_settop(lua, 2);
    return lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

/* Before Lua 5.4.5, coroutine.close resets the C call count, so nested calls overflow the stack.
 * The upvalues are Lua's function and the nesting depth. */
static int close_coroutine(lua_State *lua)
{
    luaL_checktype(lua, 1, LUA_TTHREAD);
    int *depth = lua_touserdata(lua, lua_upvalueindex(2));
    if (*depth == MAX_NESTED_CLOSES)
        return luaL_error(lua, "coroutine.close exceeds the nesting limit of %d", *depth);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    ++*depth;
    int status = lua_pcall(lua, lua_gettop(lua) - 1, LUA_MULTRET, 0);
    --*depth;
    return status == LUA_OK ? lua_gettop(lua) : lua_error(lua);
}

static void limit_close_depth(lua_State *lua)
{
    lua_getglobal(lua, LUA_COLIBNAME);
    lua_getfield(lua, -1, "close");
    *(int *)lua_newuserdatauv(lua, sizeof(int), 0) = 0;
    lua_pushcclosure(lua, close_coroutine, 2);
    lua_setfield(lua, -2, "close");
    lua_pop(lua, 1);
}

/* Lua discards warnings unless a handler is set. A lone "@on" is a control message. */
static int handle_warn(lua_State *lua)
{
    int count = lua_gettop(lua);
    if (str_has_prefix(sandbox_check_text(lua, 1), STR("@")) && count == 1)
        return 0;
    for (int i = 2; i <= count; i++)
        luaL_checkstring(lua, i);
    lua_concat(lua, count);
    sandbox_add_note(lua, sandbox_check_text(lua, 1));
    return 0;
}

static int add_note(lua_State *lua)
{
    sandbox_add_note(lua, sandbox_check_text(lua, 1));
    return 0;
}

/* The timeout is not deferred during formatting, which may run the script's __tostring. */
static int handle_print(lua_State *lua)
{
    int count = lua_gettop(lua);
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_pushliteral(lua, "");
    for (int i = 1; i <= count; i++) {
        lua_pushstring(lua, i > 1 ? " " : "");
        luaL_tolstring(lua, i, nullptr);
        lua_concat(lua, 3);
    }
    lua_call(lua, 1, 0);
    return 0;
}

static void remove_function(lua_State *lua, const char *library, const char *name)
{
    lua_getglobal(lua, library);
    lua_pushnil(lua);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

void sandbox_set_globals(lua_State *lua)
{
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},       {LUA_COLIBNAME, luaopen_coroutine},
        {LUA_TABLIBNAME, luaopen_table}, {LUA_STRLIBNAME, luaopen_string},
        {LUA_MATHLIBNAME, luaopen_math}, {LUA_UTF8LIBNAME, luaopen_utf8},
    };
    /* These load code or are nondeterministic. */
    static const char removed[][2][11] = {
        {"_G", "dofile"},   {"_G", "load"},     {"_G", "loadfile"},
        {"string", "dump"}, {"math", "random"}, {"math", "randomseed"},
    };
    for (size_t i = 0; i < COUNT(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
    for (size_t i = 0; i < COUNT(removed); i++)
        remove_function(lua, removed[i][0], removed[i][1]);
    lua_getglobal(lua, "setmetatable");
    lua_pushcclosure(lua, set_metatable, 1);
    lua_setglobal(lua, "setmetatable");
    sandbox_push_function(lua, "print", add_note);
    lua_pushcclosure(lua, handle_print, 1);
    lua_setglobal(lua, "print");
    sandbox_push_function(lua, "warn", handle_warn);
    lua_setglobal(lua, "warn");
    limit_close_depth(lua);
    sandbox_set_pairs(lua);
}
