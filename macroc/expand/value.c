/* Queries on an expanded value: its final text, and the source spans of its parts. */
#include "expand/view.h"
#include "syntax/rewriter.h"

Str text_expand_dollar_macros(Arena *arena, Str text)
{
    int64_t remaining_budget = INT64_MAX;
    Rewriter rewriter = rewriter_create(arena, text, reference_parse, &remaining_budget);
    for (Reference reference; rewriter_find_reference(&rewriter, &reference);) {
        if (reference_is_dollar(&reference))
            rewriter_replace_reference(&rewriter, &reference, STR("$"));
        else
            rewriter_copy_bytes(&rewriter, reference.text.len);
    }
    return buf_finish(&rewriter.out);
}

Str value_get_text(Config *config, const Value *value)
{
    if (!(value->flags & VALUE_HAS_DOLLAR))
        return value->text;
    Arena *arena = value->flags & VALUE_FROM_FACTS ? config->host_arena : config->arena;
    return text_expand_dollar_macros(arena, value->text);
}

Str text_escape_references(Arena *arena, Str text)
{
    Buf raw = {.arena = arena};
    for (size_t offset; (offset = str_find_char(text, '$')) != STR_NONE;) {
        buf_add(&raw, str_slice(text, 0, offset));
        text = str_skip(text, offset);
        Reference reference;
        ReferenceMismatch mismatch;
        bool is_paired = str_has_prefix(text, STR("$$"));
        bool is_live =
            !is_paired && (reference_parse(text, &reference, &mismatch) || mismatch.failure_offset);
        buf_add(&raw, is_live ? STR("$(DOLLAR)") : str_slice(text, 0, 1 + is_paired));
        text = str_skip(text, 1 + is_paired);
    }
    if (!raw.len)
        return text;
    buf_add(&raw, text);
    return buf_finish(&raw);
}

static SourceMapSegment find_segment(const Value *value, size_t offset, size_t *end)
{
    *end = STR_NONE;
    if (!value->detail || !value->detail->segment_count)
        return (SourceMapSegment){value->assignment, 0, 0};
    const SourceMapSegment *segments = value->detail->segments;
    size_t low = 0;
    for (size_t high = value->detail->segment_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(segments[middle].start <= offset ? &low : &high) = middle;
    }
    if (low + 1 < value->detail->segment_count)
        *end = segments[low + 1].start;
    return segments[low];
}

/* Returns the span of the self-reference that inserted the built-in text at `offset`. */
static Span get_self_substitution_span(const Value *value, size_t offset)
{
    for (size_t i = 0; value->detail && i < value->detail->self_substitution_count; i++) {
        const SelfSubstitution *substitution = &value->detail->self_substitutions[i];
        if (substitution->start <= offset && offset < substitution->end)
            return statement_get_value_span(substitution->assignment->statement,
                                            substitution->source_start, substitution->source_end);
    }
    return (Span){};
}

Span value_get_raw_span(const Value *value, size_t start, size_t end)
{
    size_t segment_end;
    SourceMapSegment segment = find_segment(value, start, &segment_end);
    if (!segment.assignment || !segment.assignment->statement)
        return get_self_substitution_span(value, start);
    end = end < segment_end ? end : segment_end;
    return statement_get_value_span(segment.assignment->statement,
                                    start - segment.start + segment.offset,
                                    end - segment.start + segment.offset);
}

const Substitution *value_find_substitution_before(const Value *value, size_t offset)
{
    size_t low = 0;
    for (size_t high = value->substitution_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (!value->substitutions[middle].is_indirect &&
            value->substitutions[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &value->substitutions[low - 1] : nullptr;
}

Span value_get_text_span(const Value *value, size_t offset, size_t length)
{
    Span nearest = {};
    for (;;) {
        const Substitution *substitution = value_find_substitution_before(value, offset);
        bool is_inside = substitution && offset < substitution->end;
        size_t start = substitution ? substitution->raw_end + (offset - substitution->end) : offset;
        Span span = is_inside
                        ? value_get_raw_span(value, substitution->raw_start, substitution->raw_end)
                        : value_get_raw_span(value, start, start + length);
        if (span.source && (span.source->kind != SOURCE_TEMPLATE || !nearest.source))
            nearest = span;
        if (!is_inside || substitution->kind != REFERENCE_MACRO ||
            substitution->outcome != SUBSTITUTION_VALUE || !substitution->value ||
            substitution->value->text.len != substitution->end - substitution->start)
            return nearest;
        offset -= substitution->start;
        value = substitution->value;
    }
}

bool value_has_dependency(Arena *arena, const Value *value, const Symbol *symbol)
{
    Map seen = {.arena = arena};
    VEC(const Value *) pending = {};
    VEC_PUSH(arena, &pending, value);
    while (pending.count) {
        value = pending.items[--pending.count];
        for (size_t i = 0; i < value->substitution_count; i++) {
            const Substitution *substitution = &value->substitutions[i];
            if (substitution->symbol == symbol)
                return true;
            if (substitution->value && substitution->value->substitution_count &&
                map_add(&seen, substitution->symbol->name))
                VEC_PUSH(arena, &pending, substitution->value);
        }
    }
    return false;
}
