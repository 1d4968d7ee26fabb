/* Opening, closing and failing an Expansion. */
#include "expand/expansion.h"

#include "base/large_stack.h"
#include "base/limits.h"

constexpr int SMALL_STACK_DEPTH = 100;
constexpr int COST_PER_STACK = 64 << 10;
constexpr int COST_PER_VALUE = 192;

void expansion_run_nested(Config *config, void (*callback)(void *context), void *context)
{
    if (config->depth < SMALL_STACK_DEPTH || config->has_large_stack) {
        callback(context);
        return;
    }
    charge_budget(&config->remaining_budget, COST_PER_STACK);
    config->has_large_stack = true;
    run_on_large_stack(config->arena, facts_get_arena(config->facts), callback, context);
    config->has_large_stack = false;
}

Expansion *expansion_open(View *view)
{
    Config *config = view->config;
    ArenaMark mark = arena_get_mark(config->scratch);
    Expansion *expansion = arena_alloc_bytes(config->scratch, sizeof *expansion);
    expansion->view = view;
    expansion->config = config;
    expansion->requested_symbol = nullptr;
    expansion->value = (Value){.text = STR(""), .raw = STR("")};
    expansion->detail = (ValueDetail){};
    expansion->span = (Span){};
    expansion->substitution = (Substitution){};
    expansion->substitutions = expansion->indirect = (Substitutions){};
    expansion->is_raw_in_scratch = false;
    expansion->outer = config->innermost;
    expansion->mark = mark;
    config->innermost = expansion;
    /* Twice the limit, because binding and function arguments also add levels. */
    if (++config->depth > 2 * LIMIT_DEPTH + 2)
        expansion_fail_at_limit(expansion, "10,000 references deep");
    charge_budget(&config->remaining_budget, COST_PER_VALUE);
    return expansion;
}

static const void *clone_array(Arena *arena, const void *items, size_t count, size_t size)
{
    return count ? memcpy(arena_alloc_bytes(arena, count * size), items, count * size) : nullptr;
}

static void clone_detail(Expansion *expansion, Arena *arena)
{
    ValueDetail detail = expansion->detail;
    if (!detail.failure && !detail.missing.len && !detail.self_substitution_count)
        return;
    detail.missing = arena_copy(arena, detail.missing);
    detail.self_substitutions = clone_array(
        arena, detail.self_substitutions, detail.self_substitution_count, sizeof(SelfSubstitution));
    detail.segments =
        clone_array(arena, detail.segments, detail.segment_count, sizeof(SourceMapSegment));
    expansion->value.detail = clone_array(arena, &detail, 1, sizeof detail);
}

static void clone_substitutions(Expansion *expansion, Arena *arena)
{
    VEC_EACH (substitution, &expansion->indirect)
        VEC_PUSH(expansion->config->scratch, &expansion->substitutions, *substitution);
    const Substitutions *substitutions = &expansion->substitutions;
    expansion->value.substitutions =
        clone_array(arena, substitutions->items, substitutions->count, sizeof(Substitution));
    expansion->value.substitution_count = (uint32_t)substitutions->count;
}

static Arena *get_persistent_arena(const Expansion *expansion)
{
    const Config *config = expansion->config;
    return expansion->value.flags & VALUE_FROM_FACTS ? config->host_arena : config->arena;
}

void expansion_discard(Expansion *expansion)
{
    Config *config = expansion->config;
    if (expansion->value.flags & VALUE_FROM_FACTS)
        config_record_host_dependency(config);
    config->innermost = expansion->outer;
    config->depth--;
    arena_rewind(config->scratch, expansion->mark);
}

const Value *expansion_close(Expansion *expansion, Arena *arena)
{
    Config *config = expansion->config;
    Value *value = &expansion->value;
    if (!arena)
        arena = expansion->view->end_index == FINAL_SNAPSHOT ? get_persistent_arena(expansion)
                                                             : config->temporary_arena;
    bool is_raw = value->text.ptr == value->raw.ptr;
    if (expansion->is_raw_in_scratch)
        value->raw = arena_copy(arena, value->raw);
    if (expansion_has_failed(expansion))
        value->text = STR("");
    else
        value->text = is_raw ? value->raw : arena_copy(arena, value->text);
    clone_substitutions(expansion, arena);
    clone_detail(expansion, arena);
    const Value *copy = clone_array(arena, value, 1, sizeof *value);
    expansion_discard(expansion);
    return copy;
}

bool expansion_merge_dependencies(Expansion *expansion, const Value *used)
{
    Value *value = &expansion->value;
    value->flags |= used->flags & VALUE_INHERITED;
    value->prefix_dependencies |= used->prefix_dependencies;
    if (used->depth >= value->depth)
        value->depth = (uint16_t)(used->depth + 1);
    if (used->detail && !expansion->detail.failure)
        expansion->detail.failure = used->detail->failure;
    if (used->detail && !expansion->detail.missing.len)
        expansion->detail.missing = used->detail->missing;
    if (value->depth > LIMIT_DEPTH && !expansion_has_failed(expansion))
        expansion_fail_at_limit(expansion, "10,000 references deep");
    return !expansion_has_failed(expansion);
}

bool expansion_merge_temporary_dependencies(Expansion *expansion, const Value *used)
{
    bool succeeded = expansion_merge_dependencies(expansion, used);
    expansion->detail.missing = arena_copy(expansion->config->scratch, expansion->detail.missing);
    return succeeded;
}

void expansion_mark_unknown(Expansion *expansion, Str missing)
{
    expansion->value.flags |= VALUE_UNKNOWN | VALUE_IS_DEFERRED;
    if (!expansion->detail.missing.len)
        expansion->detail.missing = arena_copy(expansion->config->scratch, missing);
}

Span expansion_get_span(const Expansion *expansion)
{
    for (; expansion; expansion = expansion->outer) {
        Value value = expansion->value;
        value.detail = &expansion->detail;
        const Substitution *substitution = &expansion->substitution;
        Span span = value_get_raw_span(&value, substitution->raw_start, substitution->raw_end);
        if (span.source && !substitution->raw_end)
            return statement_get_name_span(value.assignment->statement);
        if (span.source || expansion->span.source)
            return span.source ? span : expansion->span;
    }
    return (Span){};
}

Finding *expansion_fail(Expansion *expansion, const char *rule, const char *format, ...)
{
    /* Values of any lifetime may share the finding, so it is not in the host arena. */
    Findings findings = {.arena = expansion->config->arena};
    va_list args;
    va_start(args, format);
    Finding *finding = findings_add_v(&findings, SEVERITY_ERROR, rule,
                                      expansion_get_span(expansion), format, args);
    va_end(args);
    expansion->value.flags |= VALUE_FAILED;
    expansion->detail.failure = finding;
    return finding;
}

void expansion_fail_at_limit(Expansion *expansion, const char *limit)
{
    Config *config = expansion->config;
    if (config->remaining_budget < 0 && config->budget_error) {
        expansion->value.flags |= VALUE_FAILED;
        expansion->detail.failure = config->budget_error;
        return;
    }
    const Symbol *symbol = expansion->value.symbol;
    Str name = symbol ? symbol->name : STR("this text");
    const Finding *finding = expansion_fail(
        expansion, "limit", "expanding %.*s exceeds the limit of %s", STR_ARG(name), limit);
    if (config->remaining_budget < 0)
        config->budget_error = finding;
}

void value_report_failure(const Value *value, Findings *findings)
{
    if (value->detail && value->detail->failure)
        findings_add_copy(findings, value->detail->failure);
}
