/* large_stack.h - continue a deep recursion on a larger stack. */
#ifndef MACROC_BASE_LARGE_STACK_H
#define MACROC_BASE_LARGE_STACK_H

#include "base/arena.h"

/* Calls `callback(context)` on a new thread with a large stack, and waits for it. `callback` may
 * allocate from `first_arena`, `second_arena` and their children. */
void run_on_large_stack(Arena *first_arena, Arena *second_arena, void (*callback)(void *context),
                        void *context);

#endif
