/* generate.h - the build-time program that turns stdlib/ into constant C tables, on its standard
 * output. It stops at the first error in its input. */
#ifndef MACROC_GENERATE_GENERATE_H
#define MACROC_GENERATE_GENERATE_H

#include "base/vec.h"
#include "release/catalog_tables.h"

#include <stdio.h>

[[noreturn]] void exit_with_error(const char *format, ...) PRINTF_LIKE(1);
Str read_input(Arena *arena, const char *path);

/* Prints the definition of `pool`. `declaration` is the text before the `=`. */
void emit_pool(const char *declaration, const TextPool *pool);
void emit_slots(const char *name, NameIndex index);

void generate_releases(Arena *arena, const char *stdlib);
void generate_catalog(Arena *arena, const char *stdlib);

/* Prints the tables of release/name_classes.h, from the directory `stdlib`. */
void generate_name_classes(Arena *arena, const char *stdlib);

typedef VEC(Knob) Knobs;

/* The first `exact_count` knobs are not families. */
void generate_families(TextPool *pool, const Knobs *knobs, size_t exact_count);
void generate_near_index(const TextPool *pool, const Knob *knobs, size_t exact_count);

#endif
