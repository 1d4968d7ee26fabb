/* template_branches.h - decides the branches of lowered templates.
 *
 * Normally all are undecided. Lint then loads the sources again for each branch, assuming that it
 * and those around it are taken. Their siblings are not, and all other branches stay undecided, so
 * a finding is true whenever that branch is taken. See BranchAssumption. */
#ifndef MACROC_LOAD_TEMPLATE_BRANCHES_H
#define MACROC_LOAD_TEMPLATE_BRANCHES_H

#include "load/interpreter.h"

/* Prepares for executing `file`, a lowered template. Returns false after an error if the command
 * is not lint. */
[[nodiscard]] bool interpreter_enter_template(Interpreter *interpreter, const ConfigFile *file);

/* Returns the state of the generated `if` or `elif` in `statement` of `file`, given that no earlier
 * branch is taken. `first_number` is the number of the first branch of `file`. */
BranchState template_decide_branch(const Config *config, const ConfigFile *file,
                                   const Statement *statement, uint32_t first_number);

/* Returns true if the assignment in `statement` is undecided and would hide the value of `symbol`
 * that is being checked, and so is to be omitted. */
bool template_omit_assignment(Interpreter *interpreter, const Symbol *symbol,
                              const Statement *statement, const Origin *origin);

/* Returns `name` with each placeholder replaced by a word, so that the value is still checked. */
Str template_replace_name_holes(Arena *arena, Str name);

#endif
