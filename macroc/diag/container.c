#include "diag/container.h"

static bool is_embedded(Span span)
{
    return span.source && span.source->container;
}

static uint32_t map_offset(const Source *source, uint32_t offset)
{
    const OffsetMap *offsets = &source->offsets;
    size_t next = offsets->count;
    for (size_t low = 1; low < next;) {
        size_t middle = low + (next - low) / 2;
        if (offsets->items[middle].offset <= offset)
            low = middle + 1;
        else
            next = middle;
    }
    const OffsetMapEntry *entry = &offsets->items[next - 1];
    /* An escape sequence may be shorter than its value. */
    size_t limit =
        next < offsets->count ? offsets->items[next].container_offset : source->container->text.len;
    size_t mapped = entry->container_offset + (offset - entry->offset);
    return (uint32_t)(mapped < limit ? mapped : limit);
}

Span span_map_to_container(Span span)
{
    if (!is_embedded(span))
        return span;
    const Source *container = span.source->container;
    uint32_t start = map_offset(span.source, span.start);
    uint32_t end = span.end > span.start ? map_offset(span.source, span.end - 1) : start;
    end += span.end > span.start && end < container->text.len;
    return (Span){container, start, end};
}

/* Returns whether `edit` has the same effect in the container, in any style of scalar. */
static bool is_portable_edit(const Edit *edit)
{
    Str replaced = span_get_text(edit->span);
    for (Str special = STR("\n\"'\\"); special.len; special = str_skip(special, 1))
        if (str_has_char(edit->replacement, special.ptr[0]) ||
            str_has_char(replaced, special.ptr[0]))
            return false;
    return str_equal(replaced, span_get_text(span_map_to_container(edit->span)));
}

Finding *finding_map_to_container(Arena *arena, Finding *finding)
{
    bool has_embedded_span = is_embedded(finding->span);
    VEC_EACH (note, &finding->notes)
        has_embedded_span |= is_embedded(note->span);
    if (!has_embedded_span)
        return finding;
    Finding *copy = findings_add_copy(&(Findings){.arena = arena}, finding);
    copy->span = span_map_to_container(copy->span);
    VEC_EACH (note, &copy->notes)
        note->span = span_map_to_container(note->span);
    bool is_portable = true;
    VEC_EACH (edit, &copy->edits) {
        is_portable &= is_portable_edit(edit);
        edit->span = span_map_to_container(edit->span);
    }
    copy->edits.count = is_portable ? copy->edits.count : 0;
    copy->edits_are_safe = false;
    return copy;
}
