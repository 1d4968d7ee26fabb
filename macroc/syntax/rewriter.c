#include "syntax/rewriter.h"

#include "base/budget.h"
#include "base/limits.h"

Rewriter rewriter_create(Arena *arena, Str text, ReferenceParser *parse, int64_t *remaining_budget)
{
    return (Rewriter){.parse = parse,
                      .out = {.arena = arena},
                      .rest = text,
                      .original_tail_length = text.len,
                      .remaining_budget = remaining_budget};
}

const char *rewriter_get_exceeded_limit(const Rewriter *rewriter)
{
    /* The unscanned text may shrink, so its limit is higher than that of the result. */
    if (rewriter->out.len > LIMIT_VALUE_BYTES || rewriter->rest.len > LIMIT_SOURCE_BYTES)
        return "16 MiB for a value";
    return *rewriter->remaining_budget < 0 ? "1 GiB for all values" : nullptr;
}

void rewriter_copy_bytes(Rewriter *rewriter, size_t length)
{
    buf_add(&rewriter->out, str_slice(rewriter->rest, 0, length));
    rewriter->rest = str_skip(rewriter->rest, length);
    charge_budget(rewriter->remaining_budget, (int64_t)length);
}

static void record_partial_match(Rewriter *rewriter, size_t failure_offset)
{
    PartialMatch match = {rewriter->out.len, rewriter->out.len + failure_offset};
    rewriter->has_partial_reference |= failure_offset == rewriter->rest.len;
    charge_budget(rewriter->remaining_budget, 4 * (int64_t)failure_offset);
    /* An earlier partial match that extends as far already covers this one. */
    if (!rewriter->partial_matches.count ||
        VEC_LAST(&rewriter->partial_matches).failure_offset < match.failure_offset)
        VEC_PUSH(rewriter->out.arena, &rewriter->partial_matches, match);
}

bool rewriter_find_reference(Rewriter *rewriter, Reference *reference)
{
    while (rewriter->rest.len && !rewriter_get_exceeded_limit(rewriter)) {
        size_t dollar = rewriter->rest.ptr[0] == '$' ? 0 : str_find_char(rewriter->rest, '$');
        if (dollar) {
            rewriter_copy_bytes(rewriter, dollar == STR_NONE ? rewriter->rest.len : dollar);
            continue;
        }
        ReferenceMismatch mismatch;
        if (rewriter->parse(rewriter->rest, reference, &mismatch)) {
            charge_budget(rewriter->remaining_budget,
                          COST_PER_REFERENCE + (int64_t)reference->text.len);
            return true;
        }
        if (mismatch.failure_offset)
            record_partial_match(rewriter, mismatch.failure_offset);
        rewriter_copy_bytes(rewriter, mismatch.resume_offset);
    }
    return false;
}

void rewriter_substitute_literal(Rewriter *rewriter, const Reference *reference, Str text)
{
    rewriter->rest = str_skip(rewriter->rest, reference->text.len);
    buf_add(&rewriter->out, text);
    charge_budget(rewriter->remaining_budget, (int64_t)text.len);
}

static void prepend_text(Rewriter *rewriter, Str text)
{
    Str rest = rewriter->rest;
    if (!text.len)
        return;
    if (!rewriter->buffer || (size_t)(rest.ptr - rewriter->buffer) < text.len) {
        size_t gap = 2 * text.len + rest.len;
        rewriter->buffer = arena_alloc_bytes(rewriter->out.arena, gap + rest.len);
        rest.ptr = memcpy(rewriter->buffer + gap, rest.ptr, rest.len);
    }
    char *start = rewriter->buffer + (rest.ptr - rewriter->buffer) - text.len;
    rewriter->rest = (Str){memmove(start, text.ptr, text.len), text.len + rest.len};
    charge_budget(rewriter->remaining_budget, (int64_t)text.len);
}

void rewriter_replace_reference(Rewriter *rewriter, const Reference *reference, Str text)
{
    size_t restart = rewriter->out.len;
    while (rewriter_is_in_partial_match(rewriter))
        restart = rewriter->partial_matches.items[--rewriter->partial_matches.count].start;
    rewriter->rest = str_skip(rewriter->rest, reference->text.len);
    if (rewriter->original_tail_length > rewriter->rest.len)
        rewriter->original_tail_length = rewriter->rest.len;
    prepend_text(rewriter, text);
    prepend_text(rewriter, str_skip(buf_get_str(&rewriter->out), restart));
    rewriter->out.len = restart;
}

size_t rewriter_find_closing_offset(const Rewriter *rewriter, Str before, size_t length)
{
    int64_t depth = 0;
    for (size_t i = 0; i < before.len; i++)
        depth += (before.ptr[i] == '(') - (before.ptr[i] == ')');
    for (; depth > 0 && length < rewriter->rest.len; length++)
        depth += (rewriter->rest.ptr[length] == '(') - (rewriter->rest.ptr[length] == ')');
    charge_budget(rewriter->remaining_budget, (int64_t)before.len);
    return depth > 0 ? STR_NONE : length;
}

size_t rewriter_measure_partial_match(const Rewriter *rewriter, const Reference *reference)
{
    size_t start = rewriter->out.len;
    for (size_t i = rewriter->partial_matches.count; i-- > 0;) {
        if (rewriter->partial_matches.items[i].failure_offset < start)
            break;
        start = rewriter->partial_matches.items[i].start;
    }
    size_t length = rewriter_find_closing_offset(
        rewriter, str_skip(buf_get_str(&rewriter->out), start), reference->text.len);
    return length == STR_NONE ? rewriter->rest.len : length;
}
