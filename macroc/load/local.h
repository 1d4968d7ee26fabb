/* local.h - follow LOCAL_CONFIG_DIR and LOCAL_CONFIG_FILE, and read the further inputs. */
#ifndef MACROC_LOAD_LOCAL_H
#define MACROC_LOAD_LOCAL_H

#include "load/interpreter.h"

/* Executes all sources between the root file and the environment. `inputs` excludes the root. */
void local_read_sources(Interpreter *interpreter, StrVec inputs);

/* Sets `location` to the root file for the command-line path `input`: that file, or the directory's
 * condor_config. If the directory has none, sets it to the directory and returns false. */
bool local_find_root(SourceManager *manager, Arena *arena, Str input, ResolvedPath *location);

/* Returns the span of the last assignment to `knob`, for messages. */
Span interpreter_get_knob_span(const Interpreter *interpreter, const Symbol *knob);

/* Reads the inputs of a drop-in. `is_written` is true if the flat file reproduces this pass. */
void local_read_drop_in(Interpreter *interpreter, bool is_written);

#endif
