/* Macro expansion, with memoization.
 *
 * A macro's expanded value is substituted whole wherever that equals the result of HTCondor's
 * rescanning. Only where it can form a reference with adjacent text, as in $(A_$(N)), is its raw
 * text inlined and rescanned. */
#include "base/limits.h"
#include "expand/external.h"
#include "expand/scope.h"

typedef struct InlinedValue {
    const Symbol *symbol;
    size_t start; /* in the output */
    size_t tail;  /* the length of `rest` at which its text ends */
} InlinedValue;

constexpr int MAX_CYCLE_NAMES_SHOWN = 12;

static bool is_assigned_earlier(const Expansion *a, const Expansion *b)
{
    const Assignment *first = a->value.assignment;
    const Assignment *second = b->value.assignment;
    if (!first || !first->statement)
        return false;
    return !second || !second->statement || first->index < second->index;
}

/* Reports the cycle from its earliest assignment, so that every member has the same finding. */
static void fail_on_cycle(Expansion *expansion, const Symbol *symbol)
{
    Arena *scratch = expansion->config->scratch;
    VEC(const Expansion *) cycle = {}; /* each is referred to by the next */
    size_t first = 0;
    for (const Expansion *step = expansion; step; step = step->outer) {
        if (step->requested_symbol || !step->outer)
            VEC_PUSH(scratch, &cycle, step);
        if (cycle.count && is_assigned_earlier(VEC_LAST(&cycle), cycle.items[first]))
            first = cycle.count - 1;
        if (step->requested_symbol == symbol && step->view == expansion->view)
            break;
    }
    Buf path = {.arena = scratch};
    for (size_t i = 0; i < cycle.count && i < MAX_CYCLE_NAMES_SHOWN; i++) {
        const Symbol *named = cycle.items[(first + cycle.count - i) % cycle.count]->value.symbol;
        buf_printf(&path, "%.*s -> ", STR_ARG((named ? named : symbol)->name));
    }
    if (cycle.count > MAX_CYCLE_NAMES_SHOWN)
        buf_printf(&path, "(%zu more) -> ", cycle.count - MAX_CYCLE_NAMES_SHOWN);
    buf_add(&path, arena_copy(scratch, str_slice(buf_get_str(&path), 0,
                                                 str_find_char(buf_get_str(&path), ' '))));
    Finding *finding = expansion_fail(expansion, "cycle", "these macros refer to each other: %s",
                                      buf_get_c_string(&path));
    if (cycle.count)
        finding->span = span_get_outside_templates(expansion_get_span(cycle.items[first]));
    for (size_t i = 1; i < cycle.count && i < MAX_CYCLE_NAMES_SHOWN; i++) {
        const Expansion *step = cycle.items[(first + cycle.count - i) % cycle.count];
        if (step->value.assignment && step->value.assignment->statement)
            finding_add_note(finding, expansion_get_span(step), "the loop goes on here");
    }
    finding_add_note(finding, (Span){}, "a daemon that expands one of them hangs or crashes");
}

static void fail_on_inlined_cycle(Expansion *expansion, const Symbol *symbol)
{
    expansion_fail(expansion, "cycle", "these macros refer to each other: %.*s -> ... -> %.*s",
                   STR_ARG(symbol->name), STR_ARG(symbol->name));
}

static bool is_being_inlined(Expansion *expansion, const Symbol *symbol)
{
    const Rewriter *rewriter = &expansion->rewriter;
    size_t after = rewriter->rest.len - expansion->reference.text.len;
    while (expansion->inlined.count && (VEC_LAST(&expansion->inlined).tail > after ||
                                        VEC_LAST(&expansion->inlined).start > rewriter->out.len))
        expansion->inlined.count--;
    charge_budget(&expansion->config->remaining_budget, (int64_t)expansion->inlined.count);
    VEC_EACH (inlined, &expansion->inlined)
        if (inlined->symbol == symbol)
            return true;
    return false;
}

static void record_symbol_use(Expansion *expansion, Symbol *symbol, const Value *value)
{
    Substitution *substitution = &expansion->substitution;
    if (substitution->symbol && substitution->symbol != symbol) {
        Substitution other = *substitution;
        other.symbol = symbol;
        other.value = value;
        other.is_indirect = true;
        VEC_PUSH(expansion->config->scratch, &expansion->indirect, other);
    } else {
        substitution->symbol = symbol;
        substitution->value = value;
    }
}

/* Returns true if keeping `reference` to `symbol`, which differs among daemons, could expand
 * differently in the flat file than in the sources. */
static bool is_unsafe_to_defer(const Reference *reference, const Symbol *symbol)
{
    bool differs = symbol->flags & SYMBOL_VALUE_DIFFERS;
    /* Behind a helper macro a name is never empty, nor undefined, as it may be in the sources. */
    if ((differs || symbol->flags & SYMBOL_VARIANT_DIFFERS) &&
        (reference->has_default || reference->kind != REFERENCE_MACRO))
        return true;
    /* The lines of these are written for the daemon that looks them up, and for no other. */
    if (symbol->flags & SYMBOL_DAEMON_DIFFERS ||
        (differs &&
         (symbol->flags & SYMBOL_HAS_PREFIX || knob_get_type(symbol->knob) == KNOB_TRANSFORM)))
        return true;
    /* The result of $EVAL for invalid text depends on whether the text contained a reference. */
    return reference->kind == REFERENCE_EVAL || str_has_char(reference->default_text, '$');
}

/* Returns true if a flat view keeps the reference: `symbol` is deferred or differs among daemons.
 */
static bool try_defer_reference(Expansion *expansion, Symbol *symbol,
                                PrefixMask prefix_dependencies)
{
    ViewMode mode = expansion->view->mode;
    bool is_deferred = symbol->flags & SYMBOL_IS_DEFERRED;
    if (is_deferred || prefix_dependencies)
        expansion->value.flags |= VALUE_IS_DEFERRED;
    if (mode == VIEW_DAEMON || !(is_deferred || (prefix_dependencies && mode == VIEW_FLAT)))
        return false;
    if (!is_deferred && is_unsafe_to_defer(&expansion->reference, symbol))
        expansion->value.flags |= VALUE_NEEDS_DAEMON_VIEW;
    record_symbol_use(expansion, symbol, nullptr);
    return true;
}

static bool is_unknown_self_reference(const Expansion *expansion, const Symbol *symbol)
{
    const Value *value = &expansion->value;
    Str prefix, base_name;
    return value->flags & VALUE_HAS_UNRESOLVED_SELF &&
           (symbol == value->symbol || symbol == expansion->requested_symbol ||
            (name_split_prefix(value->symbol->name, &prefix, &base_name) &&
             str_equal_nocase(base_name, symbol->name)));
}

/* Fails `expansion` and returns true if `symbol` is already being expanded. */
static inline bool reject_cycle(Expansion *expansion, const Symbol *symbol)
{
    if (symbol->expanding_view == expansion->view)
        fail_on_cycle(expansion, symbol);
    else if (is_being_inlined(expansion, symbol))
        fail_on_inlined_cycle(expansion, symbol);
    else
        return false;
    return true;
}

/* As look_up_name(), for a `symbol` of the configuration. */
static const Value *look_up_symbol(Expansion *expansion, Symbol *symbol)
{
    if (symbol->flags & SYMBOL_IS_HOLE) {
        expansion_mark_unknown(expansion, symbol->name);
        return nullptr;
    }
    if (is_unknown_self_reference(expansion, symbol))
        return nullptr;
    config_record_reference(expansion->config, symbol);
    if (try_defer_reference(expansion, symbol, symbol->prefix_dependencies))
        return nullptr;
    if (reject_cycle(expansion, symbol))
        return nullptr;
    const Value *value = view_get_value(expansion->view, symbol);
    bool is_flat = expansion->view->mode == VIEW_FLAT;
    if (is_flat && try_defer_reference(expansion, symbol, value->prefix_dependencies))
        return nullptr;
    record_symbol_use(expansion, symbol, value);
    return value;
}

/* A macroc extension: an empty MEMORY expands to the detected memory. */
static const Value *look_up_symbol_or_memory(Expansion *expansion, Symbol *symbol)
{
    Config *config = expansion->config;
    const Value *value = look_up_symbol(expansion, symbol);
    if (!value || value->raw.len || symbol != config->memory_symbol || config->native ||
        expansion->reference.has_default)
        return value;
    expansion_merge_dependencies(expansion, value);
    expansion->value.flags |= VALUE_USES_MEMORY;
    bool is_first = expansion->substitution.symbol == symbol;
    value = look_up_symbol(expansion, config->detected_memory_symbol);
    if (is_first)
        expansion->substitution.value = value;
    return value;
}

static const Value *look_up_in_scope(Expansion *expansion, Scope *scope, Str name)
{
    static const Value undefined = {.text = STR_INIT(""), .raw = STR_INIT("")};
    ScopeMacro *macro = scope_find_macro(scope, &expansion->reference, name);
    if (!macro)
        return &undefined;
    if (reject_cycle(expansion, &macro->symbol))
        return nullptr;
    const Value *value = scope_get_value(scope, macro);
    record_symbol_use(expansion, &macro->symbol, value);
    return value;
}

/* Returns the value of `name`, which may be unknown or failed, without merging its dependencies.
 * Returns NULL if the reference must stay unexpanded or closes a cycle. */
static inline const Value *look_up_name(Expansion *expansion, Str name)
{
    Scope *scope = expansion->view->scope;
    return scope ? look_up_in_scope(expansion, scope, name)
                 : look_up_symbol_or_memory(expansion,
                                            config_intern_symbol_copy(expansion->config, name));
}

const Value *expansion_use_name(Expansion *expansion, Str name)
{
    const Value *value = look_up_name(expansion, name);
    if (!value || !expansion_merge_dependencies(expansion, value) || value->flags & VALUE_UNKNOWN)
        return nullptr;
    return expansion->view->mode != VIEW_DAEMON && value->flags & VALUE_HAS_UNEXPANDED ? nullptr
                                                                                       : value;
}

static void record_substitution(Expansion *expansion, SubstitutionOutcome outcome, size_t length)
{
    Substitution *substitution = &expansion->substitution;
    substitution->outcome = outcome;
    substitution->end = substitution->start + (uint32_t)length;
    VEC_PUSH(expansion->config->scratch, &expansion->substitutions, *substitution);
}

static void preserve_reference(Expansion *expansion)
{
    Rewriter *rewriter = &expansion->rewriter;
    size_t length = expansion->reference.text.len;
    expansion->value.flags |= VALUE_IS_DEFERRED | VALUE_HAS_UNEXPANDED;
    record_substitution(expansion, SUBSTITUTION_UNEXPANDED, length);
    /* The enclosing text will become a reference, so it must stay unchanged. */
    if (rewriter_is_in_partial_match(rewriter))
        length = rewriter_measure_partial_match(rewriter, &expansion->reference);
    rewriter_copy_bytes(rewriter, length);
}

/* Keeps the current reference. If its value `text` has an unclosed parenthesis, it may form a
 * reference with the following text, which is then kept too. */
static void preserve_until_closed(Expansion *expansion, Str text)
{
    Rewriter *rewriter = &expansion->rewriter;
    preserve_reference(expansion);
    size_t length = rewriter_find_closing_offset(rewriter, text, 0);
    rewriter->has_partial_reference |= length == STR_NONE;
    length = length == STR_NONE ? rewriter->rest.len : length;
    charge_budget(&expansion->config->remaining_budget, (int64_t)length);
    if (expansion->view->mode != VIEW_DAEMON)
        rewriter_copy_bytes(rewriter, length);
}

static void replace_reference(Expansion *expansion, SubstitutionOutcome outcome, Str text)
{
    Rewriter *rewriter = &expansion->rewriter;
    record_substitution(expansion, outcome, text.len);
    if (!rewriter_is_in_partial_match(rewriter) && !str_has_char(text, '$')) {
        rewriter_substitute_literal(rewriter, &expansion->reference, text);
        return;
    }
    size_t start = rewriter->out.len;
    rewriter_replace_reference(rewriter, &expansion->reference, text);
    if (rewriter->out.len == start)
        return;
    while (expansion->substitutions.count &&
           VEC_LAST(&expansion->substitutions).start >= rewriter->out.len) {
        Substitution substitution =
            expansion->substitutions.items[--expansion->substitutions.count];
        substitution.is_indirect = true;
        substitution.start = substitution.end = 0;
        VEC_PUSH(expansion->config->scratch, &expansion->indirect, substitution);
    }
}

static void inline_raw_value(Expansion *expansion, const Value *value)
{
    const Rewriter *rewriter = &expansion->rewriter;
    /* The expanded value is not used, so its failure does not propagate. */
    expansion->value.flags |= value->flags & VALUE_INHERITED & ~VALUE_FAILED;
    expansion->value.prefix_dependencies |= value->prefix_dependencies;
    if (value->flags & VALUE_HAS_PARTIAL_REFERENCE)
        expansion->value.flags |= VALUE_NEEDS_RESCAN;
    VEC_PUSH(expansion->config->scratch, &expansion->inlined,
             (InlinedValue){expansion->substitution.symbol, rewriter->out.len,
                            rewriter->rest.len - expansion->reference.text.len});
    replace_reference(expansion, SUBSTITUTION_VALUE, value->raw);
}

static void replace_empty_value(Expansion *expansion, const Value *value)
{
    const Reference *reference = &expansion->reference;
    bool is_undefined = !(value->flags & VALUE_EXISTS) && value->symbol && !value->symbol->builtin;
    if (reference->has_default) {
        replace_reference(expansion, SUBSTITUTION_DEFAULT, reference->default_text);
    } else if (!is_undefined || !reference->name.len) {
        replace_reference(expansion, SUBSTITUTION_VALUE, STR(""));
    } else if (expansion->view->mode == VIEW_DAEMON ||
               value->symbol->flags & SYMBOL_VALUE_DIFFERS) {
        /* Where another daemon's sources set the name, the flat file has a line for it. */
        expansion->value.flags |= VALUE_USES_UNDEFINED | VALUE_IS_DEFERRED;
        replace_reference(expansion, SUBSTITUTION_UNDEFINED, STR(""));
    } else {
        expansion->value.flags |= VALUE_USES_UNDEFINED;
        preserve_reference(expansion);
    }
}

/* Returns true if only the daemon can expand the reference to the partly known `value`. */
static bool is_unexpandable(const Expansion *expansion, const Value *value)
{
    if (!(value->flags & (VALUE_UNKNOWN | VALUE_HAS_UNRESOLVED_SELF)))
        return false;
    bool is_flat = expansion->view->mode != VIEW_DAEMON;
    return (is_flat && value->flags & VALUE_HAS_UNRESOLVED_SELF) ||
           (value->flags & VALUE_MAY_BE_EMPTY && expansion->reference.has_default) ||
           value->flags & VALUE_HAS_PARTIAL_REFERENCE ||
           rewriter_is_in_partial_match(&expansion->rewriter);
}

static void expand_macro(Expansion *expansion)
{
    Rewriter *rewriter = &expansion->rewriter;
    const Value *value = look_up_name(expansion, expansion->reference.name);
    if (!value) {
        preserve_reference(expansion);
    } else if (is_unexpandable(expansion, value)) {
        expansion_merge_dependencies(expansion, value);
        preserve_until_closed(expansion,
                              value->flags & VALUE_HAS_PARTIAL_REFERENCE ? value->text : STR(""));
    } else if (!value->raw.len) {
        expansion_merge_dependencies(expansion, value);
        replace_empty_value(expansion, value);
    } else if (value->flags & VALUE_HAS_PARTIAL_REFERENCE ||
               (rewriter_is_in_partial_match(rewriter) && !(value->flags & VALUE_FAILED))) {
        inline_raw_value(expansion, value);
    } else if (expansion_merge_dependencies(expansion, value)) {
        record_substitution(expansion, SUBSTITUTION_VALUE, value->text.len);
        rewriter_substitute_literal(rewriter, &expansion->reference, value->text);
    }
}

/* Sets `result` and returns true if the current call is $INT or $REAL of an external value that is
 * known for the target. A flat view would keep any other call on such a value. */
static bool resolve_external_number(Expansion *expansion, Str *result)
{
    const Reference *reference = &expansion->reference;
    if (!expansion->view->keeps_external ||
        (reference->kind != REFERENCE_INT && reference->kind != REFERENCE_REAL))
        return false;
    Config *config = expansion->config;
    ArenaMark mark = arena_get_mark(config->temporary_arena);
    const Value *number = view_expand_text(expansion->view->daemon_view, config->temporary_arena,
                                           reference->text, (Span){});
    expansion->value.flags |= number->flags & VALUE_FROM_FACTS;
    bool is_resolved = value_resolves_external(number) && !str_has_char(number->text, '$');
    if (is_resolved) {
        expansion_merge_temporary_dependencies(expansion, number);
        *result = arena_copy(config->scratch, number->text);
    }
    arena_rewind(config->temporary_arena, mark);
    return is_resolved;
}

static void expand_call(Expansion *expansion)
{
    Str result;
    if (resolve_external_number(expansion, &result) || function_evaluate_call(expansion, &result))
        replace_reference(expansion, SUBSTITUTION_VALUE, result);
    else if (str_has_char(str_skip(expansion->reference.text, 1), '$'))
        preserve_until_closed(expansion, expansion->reference.text);
    else
        preserve_reference(expansion);
}

static void begin_substitution(Expansion *expansion)
{
    const Rewriter *rewriter = &expansion->rewriter;
    const Reference *reference = &expansion->reference;
    Substitution substitution = {.raw_start = expansion->substitution.raw_start,
                                 .raw_end = expansion->substitution.raw_end,
                                 .start = (uint32_t)rewriter->out.len,
                                 .kind = reference->kind,
                                 .has_default = reference->has_default};
    if (rewriter->rest.len <= rewriter->original_tail_length) {
        substitution.raw_start = (uint32_t)(expansion->value.raw.len - rewriter->rest.len);
        substitution.raw_end = substitution.raw_start + (uint32_t)reference->text.len;
    }
    expansion->substitution = substitution;
}

/* A default's own references are replaced after it, which moves its end. */
static void clip_substitutions(Expansion *expansion)
{
    uint32_t end = (uint32_t)expansion->value.text.len;
    for (size_t i = expansion->substitutions.count; i-- > 0;) {
        Substitution *substitution = &expansion->substitutions.items[i];
        substitution->start = substitution->start < end ? substitution->start : end;
        substitution->end = substitution->end < end ? substitution->end : end;
        end = substitution->start;
    }
}

void expansion_expand_value(Expansion *expansion)
{
    Config *config = expansion->config;
    Value *value = &expansion->value;
    Rewriter *rewriter = &expansion->rewriter;
    if (expansion_has_failed(expansion) ||
        (value->raw.len <= LIMIT_VALUE_BYTES && !str_has_char(value->raw, '$')))
        return;
    *rewriter =
        rewriter_create(config->scratch, value->raw, reference_parse, &config->remaining_budget);
    buf_reserve(&rewriter->out, 256);
    memset(&expansion->inlined, 0, sizeof expansion->inlined);
    while (!expansion_has_failed(expansion) &&
           rewriter_find_reference(rewriter, &expansion->reference)) {
        if (reference_is_dollar(&expansion->reference)) {
            value->flags |= VALUE_HAS_DOLLAR;
            rewriter_copy_bytes(rewriter, expansion->reference.text.len);
            continue;
        }
        begin_substitution(expansion);
        if (expansion->reference.kind == REFERENCE_MACRO)
            expand_macro(expansion);
        else
            expand_call(expansion);
    }
    if (rewriter_get_exceeded_limit(rewriter) && !expansion_has_failed(expansion))
        expansion_fail_at_limit(expansion, rewriter_get_exceeded_limit(rewriter));
    value->flags |= rewriter->has_partial_reference ? VALUE_HAS_PARTIAL_REFERENCE : 0;
    value->text = expansion_has_failed(expansion) ? STR("") : buf_get_str(&rewriter->out);
    clip_substitutions(expansion);
}
