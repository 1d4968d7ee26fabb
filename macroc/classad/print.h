/* print.h - the printer's internal entry point. */
#ifndef MACROC_CLASSAD_PRINT_H
#define MACROC_CLASSAD_PRINT_H

#include "classad/ad.h"

/* Prints `attribute` as unparse() does: each item of a list or record on its own line. */
void print_attribute_multiline(Buf *out, const AdAttribute *attribute);

#endif
