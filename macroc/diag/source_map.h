/* source_map.h - relates a lowered text to the file on disk.
 *
 * A template is lowered to plain configuration (source/template_lowering.h), which every later
 * stage reads. A placeholder, a reference to a macro with an unknown value, replaces each template
 * expression ("hole"). Findings are mapped back before they are reported. */
#ifndef MACROC_DIAG_SOURCE_MAP_H
#define MACROC_DIAG_SOURCE_MAP_H

#include "base/map.h"
#include "diag/finding.h"

/* A placeholder is `$(`, HOLE_PREFIX, six hexadecimal digits and `)`. */
#define HOLE_PREFIX "__HOLE_"
constexpr size_t HOLE_NAME_LENGTH = sizeof HOLE_PREFIX - 1 + 6;

typedef enum : uint8_t {
    SEGMENT_VERBATIM,
    SEGMENT_REPLACEMENT, /* a placeholder or an inserted newline */
    SEGMENT_DIRECTIVE,   /* a generated `if`, `elif` or `endif` line */
} SegmentKind;

/* From `offset` to the next segment, the lowered text represents [`start`, `end`) of the file. */
typedef struct {
    uint32_t offset, start, end;
    SegmentKind kind;
} LoweredSegment;

struct SourceMap {
    Source original;
    VEC(LoweredSegment) segments; /* in ascending order of `offset` */
    Map holes;                    /* from a placeholder's name to the Str of its tag */
};

/* Returns the file that `source` was lowered from, or `source` itself, which may be NULL. */
static inline const Source *source_get_original(const Source *source)
{
    return source && source->map ? &source->map->original : source;
}

/* Returns `span` in the file on disk. A span that is not in a lowered text is unchanged. */
Span span_get_original(Span span);

/* Returns whether `span` starts in a generated conditional line. */
bool span_is_directive(Span span);

/* Returns whether `text` contains a placeholder. */
static inline bool text_has_hole(Str text)
{
    return str_find(text, STR(HOLE_PREFIX)) != STR_NONE;
}

/* Returns whether `span`, which must be in a lowered text, overlaps a placeholder. */
bool span_overlaps_hole(Span span);

/* Maps the spans of `finding` to the files on disk, and replaces placeholders in its texts by their
 * tags. An edit in a lowered text becomes unsafe, and is removed unless it is in verbatim text. */
void finding_map_to_original(Finding *finding);

#endif
