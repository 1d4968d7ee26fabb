/* command_line.h - splits a command include into arguments, as HTCondor does without a shell. */
#ifndef MACROC_SOURCE_COMMAND_LINE_H
#define MACROC_SOURCE_COMMAND_LINE_H

#include "base/vec.h"

/* Appends the whitespace-separated arguments of `line` to `argv`. If the whole line is in double
 * quotes, single quotes group arguments, and a doubled quote of either kind is a literal one.
 * Returns false if the quotes are unbalanced. */
[[nodiscard]] bool command_line_split(Arena *arena, Str line, StrVec *argv);

#endif
