/* operands.h - decides which positional arguments of a command are inputs. */
#ifndef MACROC_CLI_OPERANDS_H
#define MACROC_CLI_OPERANDS_H

#include "driver/invocation.h"

typedef struct {
    Str text;
    bool is_input; /* initially, whether it is the argument of -c */
} Operand;

typedef VEC(Operand) Operands;

/* Appends each of `operands` to the `inputs` or the `arguments` of `invocation->options`, in
 * order. Call it when the options have been parsed. */
void operands_assign(Invocation *invocation, const Operands *operands);

#endif
