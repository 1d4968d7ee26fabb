/* facts_lua.h - the `facts` table of probes and site rules. */
#ifndef MACROC_HOST_FACTS_LUA_H
#define MACROC_HOST_FACTS_LUA_H

#include "host/facts.h"
#include "script/sandbox.h"

/* Pushes a read-only view in which facts.NAME is a string, an integer for a numeric predefined
 * fact, or nil if the fact is unknown. Call it during sandbox_run(). `facts` must outlive every
 * reference of the script to the view. */
void sandbox_push_facts(lua_State *lua, Facts *facts);

#endif
