/* source.h - a text that macroc read, and byte ranges in it. Both are immutable. */
#ifndef MACROC_DIAG_SOURCE_H
#define MACROC_DIAG_SOURCE_H

#include "base/vec.h"

typedef struct Source Source;
typedef struct SourceMap SourceMap;

/* A byte range; line and column are derived on output. A NULL `source` means no location. */
typedef struct {
    const Source *source;
    uint32_t start, end;
} Span;

typedef enum {
    SOURCE_FILE,     /* `name` is a path on this machine */
    SOURCE_STREAM,   /* standard input, a command's output, a variable or an option */
    SOURCE_TEMPLATE, /* the text of a `use`, with its arguments substituted */
} SourceKind;

/* From `offset` on, an embedded text continues with its container's bytes at `container_offset`. */
typedef struct {
    uint32_t offset, container_offset;
} OffsetMapEntry;

typedef VEC(OffsetMapEntry) OffsetMap;

struct Source {
    SourceKind kind;
    Str name;
    Str text;
    const SourceMap *map; /* if `text` was lowered from a template; see source_map.h */
    bool is_unrendered;   /* the file is in a template language such as Jinja2 */
    Span use_span;        /* for a template, the statement that ran it */
    /* Of a file. The read bits exclude users who cannot search its directories.
     * A stream has the mode 0644, or 0600 if it may contain secrets. */
    uint32_t mode, owner, group;
    uint64_t device, inode;
    bool is_container;       /* a YAML file with embedded configuration */
    const Source *container; /* the YAML file that `text` was decoded from, or NULL */
    OffsetMap offsets;       /* if there is a `container`; the first entry has the offset 0 */
};

/* Returns `span`, or if it is in a template, the span of the outermost `use` statement. */
Span span_get_outside_templates(Span span);

/* Returns whether `source` is not world-readable; false for NULL. */
static inline bool source_is_private(const Source *source)
{
    return source && source->kind != SOURCE_TEMPLATE && !(source->mode & 0004);
}

/* Returns whether `source` is a command's output or an environment variable. Its mode does not
 * tell whether its text was derived from a private source. Returns false for NULL. */
static inline bool source_is_generated(const Source *source)
{
    return source && source->kind == SOURCE_STREAM && !source->inode;
}

/* Clears the read bits of `source` for users who cannot search a directory that contains it and
 * has this `mode` and `group`. */
void source_apply_directory_mode(Source *source, uint32_t mode, uint32_t group);

static inline Str span_get_text(Span span)
{
    return str_slice(span.source->text, span.start, span.end);
}

/* Returns the span of `slice`, which must point into `source->text`. */
static inline Span source_get_slice_span(const Source *source, Str slice)
{
    uint32_t start = (uint32_t)((uintptr_t)slice.ptr - (uintptr_t)source->text.ptr);
    return (Span){source, start, start + (uint32_t)slice.len};
}

/* Returns whether `source` has several lines that end in a carriage return, and no newline. */
static inline bool source_has_cr_line_endings(const Source *source)
{
    return !str_has_char(source->text, '\n') && str_has_char(str_trim(source->text), '\r');
}

#endif
