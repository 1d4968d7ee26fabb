/* locator.h - converts offsets to lines and columns in any order, each in amortized constant time.
 */
#ifndef MACROC_DIAG_LOCATOR_H
#define MACROC_DIAG_LOCATOR_H

#include "base/map.h"
#include "diag/source.h"

typedef struct {
    Map indexes; /* by the address of a source */
} Locator;

typedef struct {
    uint32_t offset, line_start; /* both past a byte-order mark */
    uint32_t line, column;       /* from 1; columns count characters */
    uint32_t utf16_column;       /* as editors' protocols count */
} LineColumn;

static inline Locator locator_create(Arena *arena)
{
    return (Locator){{.arena = arena, .is_case_sensitive = true}};
}

/* Returns the line and column of the byte at `offset` in `source`. */
LineColumn locator_get_position(Locator *locator, const Source *source, size_t offset);

/* Returns the line, from 1, on which `span` starts. `span` must have a source. */
static inline uint32_t locator_get_line(Locator *locator, Span span)
{
    return locator_get_position(locator, span.source, span.start).line;
}

/* Returns the text from `offset` to the end of its line, without the line ending: at most
 * `max_bytes`, in whole characters. Sets `*is_truncated`, unless NULL, if the line continues. */
Str source_get_line_suffix(const Source *source, size_t offset, size_t max_bytes,
                           bool *is_truncated);

/* Returns the part of the line before `position`: at most the last `max_bytes`, in whole
 * characters. Sets `*is_truncated`, unless NULL, if the line starts earlier. */
Str source_get_line_prefix(const Source *source, LineColumn position, size_t max_bytes,
                           bool *is_truncated);

#endif
