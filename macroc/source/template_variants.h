/* template_variants.h - expands the conditionals and loops within a statement. Private to
 * source/template_*.c.
 *
 * Each variant takes one arm of every conditional. Arms are chosen greedily for branch coverage, so
 * the number of variants is about that of the arms of the largest conditional. Within a variant,
 * equal conditions have equal results, and all loops have the same number of iterations. */
#ifndef MACROC_SOURCE_TEMPLATE_VARIANTS_H
#define MACROC_SOURCE_TEMPLATE_VARIANTS_H

#include "source/template_writer.h"

typedef enum : uint8_t { ARM_UNVISITED, ARM_VISITED, ARM_COMPLETE } ArmCoverage;

typedef struct {
    TemplateWriter *writer;
    size_t start, end;     /* token indexes */
    ArmCoverage *coverage; /* by token index; a TAG_END represents the implicit `else` */
    bool has_choices;      /* it is unknown which variant is the output */
    bool has_opaque_loops; /* a body depends on its iteration in an unknown way: loops are holes */
    bool can_repeat;       /* a variant with two iterations is still to be written */
    bool is_complete;      /* every arm has been written */
    size_t variant_count, visit_count;
    unsigned iteration_count, iteration, loop_depth;
    Map conditions, subjects; /* the assumptions of the current variant */
} Variants;

/* Returns the variants of the tokens from `start` up to `end`, which contain whole blocks only.
 * Overwrites that range of `coverage`. */
Variants variants_create(TemplateWriter *writer, ArmCoverage *coverage, size_t start, size_t end);

/* Writes the next variant. Returns whether there is another. */
bool variants_write_next(Variants *variants);

/* After the last variant, records the joined lines that only a mixture of first and last arms of
 * adjacent conditionals has. Writes nothing. */
void variants_find_joined_lines(Variants *variants);

#endif
