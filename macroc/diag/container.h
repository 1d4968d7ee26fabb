/* container.h - relocates findings from an embedded source to the file that contains it. */
#ifndef MACROC_DIAG_CONTAINER_H
#define MACROC_DIAG_CONTAINER_H

#include "diag/finding.h"

/* Returns the bytes of the container that `span` was decoded from, or `span` if its source is not
 * embedded. */
Span span_map_to_container(Span span);

/* Returns `finding` if it has no span in an embedded source, or else a copy in `arena` with every
 * span mapped. The copy's fix is never safe, and is dropped if it would need indenting or quoting.
 */
Finding *finding_map_to_container(Arena *arena, Finding *finding);

#endif
