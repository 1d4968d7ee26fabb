/* knob.h - writes the assignments of one knob in the flat file. */
#ifndef MACROC_FLAT_KNOB_H
#define MACROC_FLAT_KNOB_H

#include "diag/locator.h"
#include "flat/flat.h"
#include "flat/live_references.h"
#include "flat/variants.h"

typedef struct {
    Config *config;
    FlatOptions options;
    const LiveReferences *live_references;
    Arena *arena; /* rewound after each knob */
    Buf *out;
    Findings *findings;
    Locator locator;
    bool wrote_private;
} KnobWriter;

/* Folds `variants` and appends them to writer->out. If they differ, `symbol` refers to a helper
 * macro that has the prefixes, because STARTD.START would override _CONDOR_START and START does
 * not. */
void knob_write_variants(KnobWriter *writer, const Symbol *symbol, Variants variants);

/* Returns a helper macro name built from `stem` and `suffix`, in writer->arena. It has no daemon
 * prefix, and the sources do not set it. */
Str knob_make_helper_name(const KnobWriter *writer, Str stem, Str suffix);

#endif
