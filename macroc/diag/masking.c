#include "diag/masking.h"

#include "diag/locator.h"

bool finding_needs_masking(const Finding *finding)
{
    bool is_private = finding->is_private || source_is_private(finding->span.source);
    VEC_EACH (remark, &finding->notes)
        is_private |= source_is_private(remark->span.source);
    return is_private;
}

/* Returns the empty span at the start of the line of `span`: columns would reveal a length. */
static Span mask_span(Locator *locator, Arena *arena, Span span)
{
    uint32_t line_start = locator_get_position(locator, span.source, span.start).line_start;
    if (!source_is_generated(span.source))
        return (Span){span.source, line_start, line_start};
    Source *source = NEW(arena, Source);
    *source = *span.source;
    source->name = mask_source_name(source->name);
    source->mode = 0600;
    return (Span){source, line_start, line_start};
}

Findings findings_mask_private(Arena *arena, const Findings *findings)
{
    Findings masked = {.arena = arena};
    Locator locator = locator_create(arena);
    VEC_EACH (item, &findings->list) {
        const Finding *finding = *item;
        if (!finding_needs_masking(finding)) {
            VEC_PUSH(arena, &masked.list, *item);
            continue;
        }
        Span span = finding->span;
        if (source_is_private(span.source) || source_is_generated(span.source))
            span = mask_span(&locator, arena, span);
        Finding *copy = findings_add(&masked, finding->severity, finding->rule, span,
                                     PRIVATE_TEXT " the message depends on a private source; "
                                                  "`macroc lint --format text` shows it");
        copy->hosts = finding->hosts;
        copy->is_private = true;
    }
    return masked;
}
