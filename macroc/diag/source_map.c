#include "diag/source_map.h"

/* Returns the last segment that starts at or before `offset`. A map has at least one. */
static const LoweredSegment *find_segment(const SourceMap *map, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = map->segments.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(map->segments.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return &map->segments.items[low];
}

Span span_get_original(Span span)
{
    const SourceMap *map = span.source ? span.source->map : nullptr;
    if (!map)
        return span;
    const LoweredSegment *first = find_segment(map, span.start);
    uint32_t start =
        first->start + (first->kind == SEGMENT_VERBATIM ? span.start - first->offset : 0);
    if (span.end <= span.start)
        return (Span){&map->original, start, start};
    const LoweredSegment *last = find_segment(map, span.end - 1);
    uint32_t end =
        last->kind == SEGMENT_VERBATIM ? last->start + span.end - last->offset : last->end;
    /* The second iteration of a loop maps to earlier text. */
    return (Span){&map->original, start, end < start ? first->end : end};
}

bool span_is_directive(Span span)
{
    return span.source && span.source->map &&
           find_segment(span.source->map, span.start)->kind == SEGMENT_DIRECTIVE;
}

bool span_overlaps_hole(Span span)
{
    const SourceMap *map = span.source->map;
    const LoweredSegment *last =
        find_segment(map, span.end > span.start ? span.end - 1 : span.start);
    for (const LoweredSegment *segment = find_segment(map, span.start); segment <= last; segment++)
        if (segment->kind == SEGMENT_REPLACEMENT && span.source->text.ptr[segment->offset] != '\n')
            return true;
    return false;
}

/* `map` may be NULL. A placeholder that is truncated, or is from another file, becomes `...`. */
static Str restore_holes(Arena *arena, const SourceMap *map, Str text)
{
    if (!text_has_hole(text))
        return text;
    Buf restored = {.arena = arena};
    for (size_t start; (start = str_find(text, STR(HOLE_PREFIX))) != STR_NONE;) {
        Str before = str_slice(text, 0, start);
        Str name = str_slice(text, start, start + HOLE_NAME_LENGTH);
        name.len = str_skip_class(name, 0, CHAR_WORD);
        bool is_reference = str_has_suffix(before, STR("$("));
        const Str *tag = map ? map_get(&map->holes, name) : nullptr;
        buf_add(&restored, str_slice(before, 0, start - (is_reference ? 2 : 0)));
        buf_add(&restored,
                tag && !str_has_char(*tag, '\n') ? format_excerpt(arena, *tag) : STR("..."));
        text = str_skip(text, start + name.len);
        text = str_skip(text, is_reference && str_has_prefix(text, STR(")")));
    }
    buf_add(&restored, text);
    return buf_finish(&restored);
}

static void map_edits(Finding *finding)
{
    bool is_verbatim = true;
    VEC_EACH (edit, &finding->edits) {
        if (!edit->span.source->map)
            continue;
        Span original = span_get_original(edit->span);
        is_verbatim &= str_equal(span_get_text(original), span_get_text(edit->span)) &&
                       !text_has_hole(edit->replacement);
        edit->span = original;
        finding->edits_are_safe = false;
    }
    if (!is_verbatim)
        finding->edits.count = 0;
}

void finding_map_to_original(Finding *finding)
{
    const SourceMap *map = finding->span.source ? finding->span.source->map : nullptr;
    finding->span = span_get_original(finding->span);
    finding->message = restore_holes(finding->arena, map, finding->message);
    VEC_EACH (note, &finding->notes) {
        note->text = restore_holes(finding->arena, map, note->text);
        note->span = span_get_original(note->span);
    }
    map_edits(finding);
}
