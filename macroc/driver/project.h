/* project.h - reads macroc.yaml, the project file. */
#ifndef MACROC_DRIVER_PROJECT_H
#define MACROC_DRIVER_PROJECT_H

#include "driver/roles.h"

/* Merges the project file of the working directory, if there is one, into `invocation->options`,
 * which take precedence. Returns false after adding errors to the invocation's findings. */
bool project_apply_options(Invocation *invocation);

/* Like project_apply_options(), for a caller that writes no output file. */
bool project_merge_options(Invocation *invocation);

#endif
