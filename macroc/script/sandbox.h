/* sandbox.h - one Lua script with no access to the machine, and limits on its time and memory. A
 * sandbox belongs to one thread at a time, and is released with its arena. * A script cannot catch
 * a limit: control leaves Lua for sandbox_run() at once, through a timer signal if necessary. That
 * never interrupts `callback` or a function passed to sandbox_push_function(), so those may
 * allocate. They must read the script's tables with raw access (lua_rawget, lua_next), and call its
 * functions only through sandbox_call_function(). */
#ifndef MACROC_SCRIPT_SANDBOX_H
#define MACROC_SCRIPT_SANDBOX_H

#include "base/utf8.h"
#include "diag/finding.h"

#include <lauxlib.h>
#include <lua.h>

typedef struct Sandbox Sandbox;

/* Returns a sandbox for `script`, whose errors are findings of `rule`. `timeout_ms` limits each
 * run; 0 means LIMIT_RUN_SECONDS. */
Sandbox *sandbox_open(Arena *arena, const Source *script, const char *rule, int timeout_ms);

/* Calls `callback(lua, context)`, which may raise Lua errors. Returns false after adding an error
 * at the script's line to `findings`. Globals and the registry persist between runs, until a limit
 * is exceeded. */
[[nodiscard]] bool sandbox_run(Sandbox *sandbox, void (*callback)(lua_State *lua, void *context),
                               void *context, Findings *findings);

/* The remaining functions may be called only during a run. */

/* Runs the script's main chunk, and pushes its return value. */
void sandbox_run_script(lua_State *lua);

/* Like lua_call(), but the timeout may interrupt the called function. */
void sandbox_call_function(lua_State *lua, int argument_count, int result_count);

/* Pushes a C function for the script to call; `name` is for messages. */
void sandbox_push_function(lua_State *lua, const char *name, lua_CFunction function);

/* Pushes a table of the `count` C `functions`, each wrapped as by sandbox_push_function(). */
void sandbox_push_library(lua_State *lua, const luaL_Reg *functions, size_t count);

/* Returns the `context` of the current run. */
void *sandbox_get_context(lua_State *lua);

/* Returns the span of the script's current line. */
Span sandbox_get_span(lua_State *lua);

int sandbox_get_remaining_ms(lua_State *lua);

/* Ends the run with an error that the script cannot catch. `reason` must outlive the run. */
[[noreturn]] void sandbox_stop(lua_State *lua, const char *reason);

#define SANDBOX_TOO_LARGE "the script exceeds the memory limit of 256 MiB"

/* Returns a script's `text`, truncated to the length that a finding stores. */
static inline Str sandbox_truncate_text(Arena *arena, Str text)
{
    return utf8_abbreviate(arena, text, 2000);
}

/* Adds `text` as a note at the script's current line. */
void sandbox_add_note(lua_State *lua, Str text);

/* Sets the globals of a new sandbox to the parts of Lua's library that have no external access. */
void sandbox_set_globals(lua_State *lua);
void sandbox_set_pairs(lua_State *lua); /* installs the sorted `pairs` */

/* Returns the string argument at `index`, or raises a Lua error as luaL_checklstring() does. */
Str sandbox_check_text(lua_State *lua, int index);

static inline void sandbox_push_text(lua_State *lua, Str text)
{
    lua_pushlstring(lua, text.ptr, text.len);
}

#endif
