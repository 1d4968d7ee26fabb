#include "base/regex.h"

#include "base/buf.h"

#include <limits.h>

/* The backtracking limit of one search. PCRE2's own match limit resets at each start offset, so it
 * cannot bound a search through a long subject; a callout can. */
constexpr int STEP_LIMIT = 50000000;
constexpr int BYTES_PER_STEP = 8;
constexpr int HEAP_LIMIT_KIB = 64 << 10;
constexpr int FIRST_MATCH_LIMIT = 16;

struct Regex {
    Arena *arena;
    pcre2_code *code;
    pcre2_match_data *groups;
    pcre2_match_context *limits;
    Str subject;
    size_t group_count, steps, position;
    int result; /* of the last search */
    bool is_too_large_for_callouts, checks_utf;
};

static void *allocate_block(size_t size, void *arena)
{
    return arena_try_alloc_bytes(arena, size);
}

static void ignore_free(void *block, void *arena)
{
    (void)block;
    (void)arena;
}

static int count_step(pcre2_callout_block *step, void *context)
{
    Regex *regex = context;
    /* A quantifier such as a* consumes any number of bytes between two callouts. */
    if (step->current_position > regex->position)
        regex->steps += (step->current_position - regex->position) / BYTES_PER_STEP;
    regex->position = step->current_position;
    return ++regex->steps > STEP_LIMIT ? PCRE2_ERROR_MATCHLIMIT : 0;
}

static void *require_allocation(Arena *arena, void *object)
{
    if (!object)
        arena_raise_oom(arena);
    return object;
}

static Str format_error(Arena *arena, int error)
{
    PCRE2_UCHAR text[160];
    pcre2_get_error_message(error, text, sizeof text);
    return arena_copy_terminated(arena, str_from_c((const char *)text));
}

static Regex *compile_regex(Arena *arena, Str pattern, uint32_t options, Str *error_message)
{
    pcre2_general_context *memory =
        require_allocation(arena, pcre2_general_context_create(allocate_block, ignore_free, arena));
    pcre2_compile_context *settings =
        require_allocation(arena, pcre2_compile_context_create(memory));
    int error;
    size_t offset;
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)(pattern.ptr ? pattern.ptr : ""), pattern.len,
                                     options, &error, &offset, settings);
    /* Callouts quadruple the compiled size, which PCRE2 limits to 64 KiB. */
    bool is_too_large = !code && error == PCRE2_ERROR_PATTERN_TOO_LARGE;
    if (is_too_large)
        code = pcre2_compile((PCRE2_SPTR)pattern.ptr, pattern.len, options & ~PCRE2_AUTO_CALLOUT,
                             &error, &offset, settings);
    if (!code) {
        if (error == PCRE2_ERROR_HEAP_FAILED)
            arena_raise_oom(arena);
        *error_message =
            str_printf(arena, "%s at offset %zu", format_error(arena, error).ptr, offset);
        return nullptr;
    }
    Regex *regex = NEW(arena, Regex);
    regex->arena = arena;
    regex->code = code;
    regex->is_too_large_for_callouts = is_too_large;
    pcre2_pattern_info(code, PCRE2_INFO_ALLOPTIONS, &options);
    regex->checks_utf = options & PCRE2_UTF;
    regex->groups = require_allocation(arena, pcre2_match_data_create_from_pattern(code, memory));
    regex->limits = require_allocation(arena, pcre2_match_context_create(memory));
    pcre2_set_heap_limit(regex->limits, HEAP_LIMIT_KIB);
    pcre2_set_callout(regex->limits, count_step, regex);
    return regex;
}

Regex *regex_compile(Arena *arena, Str pattern, uint32_t options, Str *error_message)
{
    return compile_regex(arena, pattern, options | PCRE2_AUTO_CALLOUT, error_message);
}

Regex *regex_compile_for_names(Arena *arena, Str pattern, Str *error_message)
{
    Regex *regex = compile_regex(arena, pattern, 0, error_message);
    if (regex)
        pcre2_set_match_limit(regex->limits, STEP_LIMIT / NAME_MAX);
    return regex;
}

static int search_subject(Regex *regex, size_t offset, uint32_t options)
{
    return pcre2_match(regex->code, (PCRE2_SPTR)regex->subject.ptr, regex->subject.len, offset,
                       options, regex->groups, regex->limits);
}

/* Raises PCRE2's match limit until it suffices, and charges the worst case of each attempt: every
 * step, from every start offset, may scan the whole subject. */
static int search_without_callouts(Regex *regex, size_t offset, uint32_t options)
{
    size_t length = regex->subject.len < STEP_LIMIT ? regex->subject.len : STEP_LIMIT;
    uint64_t cost_per_step = (uint64_t)(length + 1) * (length / BYTES_PER_STEP + 1);
    int result = PCRE2_ERROR_MATCHLIMIT;
    for (uint32_t limit = FIRST_MATCH_LIMIT;
         result == PCRE2_ERROR_MATCHLIMIT && regex->steps + limit * cost_per_step <= STEP_LIMIT;
         limit *= 2) {
        regex->steps += limit * cost_per_step;
        pcre2_set_match_limit(regex->limits, limit);
        result = search_subject(regex, offset, options);
    }
    return result;
}

RegexResult regex_match(Regex *regex, Str subject, size_t offset)
{
    return regex_match_with_options(regex, subject, offset, 0);
}

RegexResult regex_match_with_options(Regex *regex, Str subject, size_t offset, uint32_t options)
{
    regex->subject = (Str){subject.ptr ? subject.ptr : "", subject.len};
    /* Each search with a (*UTF) pattern first validates the rest of the subject. */
    regex->steps = regex->checks_utf ? str_skip(subject, offset).len / BYTES_PER_STEP : 0;
    regex->position = offset;
    int result = regex->is_too_large_for_callouts ? search_without_callouts(regex, offset, options)
                                                  : search_subject(regex, offset, options);
    if (result == PCRE2_ERROR_NOMEMORY)
        arena_raise_oom(regex->arena);
    regex->result = result;
    regex->group_count = result > 0 ? (size_t)result : 0;
    if (result > 0)
        return REGEX_MATCH;
    return result == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_ABORTED;
}

Str regex_get_error(const Regex *regex)
{
    int result = regex->result;
    bool is_limit = result == PCRE2_ERROR_MATCHLIMIT || result == PCRE2_ERROR_HEAPLIMIT ||
                    result == PCRE2_ERROR_DEPTHLIMIT;
    return result >= PCRE2_ERROR_NOMATCH || is_limit ? (Str){} : format_error(regex->arena, result);
}

size_t regex_get_step_count(const Regex *regex)
{
    return regex->steps;
}

size_t regex_get_group_count(const Regex *regex)
{
    return regex->group_count;
}

Str regex_get_group(const Regex *regex, size_t group)
{
    const size_t *bounds = pcre2_get_ovector_pointer(regex->groups);
    if (group >= regex->group_count || bounds[2 * group] == PCRE2_UNSET)
        return (Str){};
    return str_slice(regex->subject, bounds[2 * group], bounds[2 * group + 1]);
}
