/* derive.h - facts that HTCondor computes from other facts. */
#ifndef MACROC_HOST_DERIVE_H
#define MACROC_HOST_DERIVE_H

#include "base/arena.h"
#include "host/predefined.h"

typedef struct {
    Arena *arena;
    Str first, second;
} DerivationInputs;

typedef struct {
    FactId result;
    FactId first_input, second_input; /* the second may be ID_NONE */
    /* Returns the derived value, or a NULL ptr if `inputs` do not determine it. */
    Str (*derive)(const DerivationInputs *inputs);
} Derivation;

/* In order of preference; ends with a result of ID_NONE. */
extern const Derivation derivations[];

/* Returns HTCondor's name for the distribution in `description`; LINUX if it is unrecognized. */
Str identify_distribution(Str description);

Str format_integer(Arena *arena, int64_t number);

#endif
