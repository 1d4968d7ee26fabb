/* Substitutes self-references (A = $(A) x) with the previous value of the name.
 *
 * HTCondor copies the value at each assignment. Here substitution is lazy, for the requested
 * assignment only: the previous text is rescanned in place, so a chain of appends takes linear
 * time. Each text in the chain is a frame, whose assignment selects the snapshot for lookups.
 *
 * An append is lowered to a self-reference: the text of `A +,= x` is `$(A),x`, and that prefix is
 * dropped where A is empty. */
#include "expand/external.h"
#include "expand/predefined.h"
#include "syntax/append.h"

typedef struct {
    const Assignment *assignment;
    size_t start;  /* in the output */
    size_t tail;   /* the length of `rest` at which its text ends */
    size_t length; /* of its text as written */
    SelfSubstitution self_substitution;
    bool is_default; /* the text is that of $(SELF:default), not the assignment's own */
} BindFrame;

typedef struct {
    Expansion *expansion;
    Rewriter *rewriter;
    Arena *arena;
    VEC(BindFrame) frames;
    VEC(SelfSubstitution) self_substitutions;
    VEC(SourceMapSegment) segments;
    Map completed;       /* memoized SelfSubstitution by assignment index */
    bool keeps_operator; /* set in some SelfSubstitution */
} Binder;

static bool is_own_prefix(const View *view, Str prefix)
{
    const DaemonIdentity *identity = &view->identity;
    return (identity->local && str_equal_nocase(prefix, identity->local->name)) ||
           (identity->subsystem && str_equal_nocase(prefix, identity->subsystem->name));
}

/* Returns true if `name` in `assignment` refers to the assigned knob. */
static bool is_self_name(Expansion *expansion, const Assignment *assignment, Str name)
{
    Str own_name = assignment->symbol->name;
    if (name.len >= own_name.len)
        return str_equal_nocase(name, own_name);
    size_t dot = own_name.len - name.len - 1;
    if (own_name.ptr[dot] != '.' || !dot || !str_equal_nocase(str_skip(own_name, dot + 1), name))
        return false;
    expansion->value.prefix_dependencies |=
        config_intern_prefix(expansion->config, str_slice(own_name, 0, dot))->bit;
    return is_own_prefix(expansion->view, str_slice(own_name, 0, dot));
}

static bool is_self_reference(Expansion *expansion, const Assignment *assignment,
                              const Reference *reference)
{
    return (reference->kind == REFERENCE_MACRO || reference->kind == REFERENCE_FILE) &&
           !reference_is_dollar(reference) && is_self_name(expansion, assignment, reference->name);
}

/* A prefilter: returns false only if `text` has no self-reference. */
static bool can_refer_to_self(const Assignment *assignment, Str text)
{
    Str own_name = assignment->symbol->name;
    if (assignment->symbol->flags & SYMBOL_HAS_DOT)
        return str_has_char(text, '$');
    for (size_t offset;
         text.len > own_name.len + 1 && (offset = str_find_char(text, '(')) != STR_NONE;) {
        text = str_skip(text, offset + 1);
        if (text.len > own_name.len &&
            (text.ptr[own_name.len] == ')' || text.ptr[own_name.len] == ':') &&
            str_has_prefix_nocase(text, own_name))
            return true;
    }
    return false;
}

/* A first assignment that only restates a default of true or false takes the default's case. */
static Str normalize_boolean_case(Config *config, const Assignment *assignment, Str text)
{
    if (assignment->previous ||
        (!str_equal_nocase(text, STR("true")) && !str_equal_nocase(text, STR("false"))))
        return text;
    const BuiltinDefault *builtin = assignment->symbol->builtin;
    Str prefix, base_name;
    if (!builtin && name_split_prefix(assignment->symbol->name, &prefix, &base_name))
        builtin = config_intern_symbol(config, base_name)->builtin;
    return builtin && str_equal_nocase(builtin->text, text) ? builtin->text : text;
}

static void record_statement_flags(Expansion *expansion, const Assignment *assignment)
{
    if (assignment->origin->is_private ||
        source_is_private(span_get_outside_templates(assignment->statement->span).source))
        expansion->value.flags |= VALUE_IS_PRIVATE;
    if (assignment->origin->is_uncertain) {
        expansion_mark_unknown(expansion, STR("the outcome of a condition"));
        expansion->value.flags |= VALUE_MAY_BE_EMPTY;
    }
}

/* Returns the separator of an append, and an empty string for any other assignment or NULL. */
static Str get_separator(const Config *config, const Assignment *assignment)
{
    return assignment && assignment->statement
               ? statement_get_separator(assignment->statement, &config->options.release)
               : (Str){};
}

/* Returns the length of what lowering puts before the value of an append; 0 for no append. */
static size_t get_prefix_length(const Config *config, const Assignment *assignment)
{
    Str separator = get_separator(config, assignment);
    return separator.len ? strlen("$()") + assignment->symbol->name.len + separator.len : 0;
}

/* Returns the text of `entry` before self-references are substituted. */
static Str get_source_text(Expansion *expansion, LookupResult entry)
{
    expansion->value.prefix_dependencies |= entry.prefix_dependencies;
    if (expansion_defers_entry(expansion, entry)) {
        expansion->value.flags |= VALUE_HAS_UNRESOLVED_SELF | VALUE_IS_EXTERNAL;
        expansion->is_raw_in_scratch = true;
        return STR_JOIN(expansion->config->scratch, STR("$("), entry.symbol->name, STR(")"));
    }
    if (!entry.assignment)
        return entry.exists ? predefined_get_default(expansion, entry.symbol) : STR("");
    if (!entry.assignment->statement)
        return predefined_get_text(expansion, entry.assignment);
    record_statement_flags(expansion, entry.assignment);
    Config *config = expansion->config;
    const Assignment *assignment = entry.assignment;
    Str separator = get_separator(config, assignment);
    Str text = assignment->statement->value;
    if (!separator.len || !assignment->symbol->builtin)
        text = normalize_boolean_case(config, assignment, text);
    if (!separator.len)
        return text;
    expansion->is_raw_in_scratch = true;
    return STR_JOIN(config->scratch, STR("$("), assignment->symbol->name, STR(")"), separator,
                    text);
}

/* Returns the nearest entry before `entry`, or itself, that is not an append of nothing. One is
 * empty exactly if the other is. */
static LookupResult skip_empty_appends(Expansion *expansion, LookupResult entry)
{
    while (entry.assignment && entry.assignment->statement &&
           get_separator(expansion->config, entry.assignment).len &&
           !entry.assignment->statement->value.len && expansion->config->remaining_budget >= 0 &&
           !expansion_defers_entry(expansion, entry)) {
        expansion->value.prefix_dependencies |= entry.prefix_dependencies;
        charge_budget(&expansion->config->remaining_budget, COST_PER_REFERENCE);
        record_statement_flags(expansion, entry.assignment);
        SnapshotView snapshot;
        entry = view_look_up_symbol(
            view_open_snapshot(&snapshot, expansion->view, entry.assignment->index),
            entry.assignment->symbol);
        view_close_snapshot(&snapshot);
    }
    return entry;
}

bool lookup_result_is_empty(View *view, LookupResult entry, Value *dependencies)
{
    Expansion *expansion = expansion_open(view);
    entry = skip_empty_appends(expansion, entry);
    Str text = get_source_text(expansion, entry);
    if (get_separator(view->config, entry.assignment).len &&
        can_refer_to_self(entry.assignment, entry.assignment->statement->value))
        text = entry.assignment->statement->value;
    /* Only text that consists entirely of references can become empty. */
    Reference reference;
    ReferenceMismatch mismatch;
    Str rest = text;
    while (str_has_prefix(rest, STR("$")) && reference_parse(rest, &reference, &mismatch))
        rest = str_skip(rest, reference.text.len);
    if (text.len && !rest.len) {
        expansion_bind_entry(expansion, entry);
        text = expansion->value.raw;
    }
    dependencies->flags |=
        expansion->value.flags & (VALUE_FROM_FACTS | VALUE_MAY_BE_EMPTY | VALUE_IS_EXTERNAL);
    dependencies->prefix_dependencies |= expansion->value.prefix_dependencies;
    bool is_empty = !text.len && !expansion_has_failed(expansion);
    expansion_discard(expansion);
    return is_empty;
}

static void add_segment(Binder *binder, const Assignment *assignment, size_t start, size_t offset)
{
    while (binder->segments.count && VEC_LAST(&binder->segments).start >= start)
        binder->segments.count--;
    VEC_PUSH(binder->arena, &binder->segments,
             (SourceMapSegment){assignment, (uint32_t)start, (uint32_t)offset});
}

static void push_frame(Binder *binder, const Assignment *assignment, Str text,
                       SelfSubstitution self_substitution)
{
    const Rewriter *rewriter = binder->rewriter;
    size_t tail = rewriter->rest.len - binder->expansion->reference.text.len;
    bool is_default = assignment == self_substitution.assignment;
    VEC_PUSH(
        binder->arena, &binder->frames,
        (BindFrame){assignment, rewriter->out.len, tail, text.len, self_substitution, is_default});
    add_segment(binder, assignment, rewriter->out.len,
                is_default ? self_substitution.source_start : 0);
    rewriter_replace_reference(binder->rewriter, &binder->expansion->reference, text);
}

static void pop_frame(Binder *binder)
{
    const Rewriter *rewriter = binder->rewriter;
    BindFrame frame = binder->frames.items[--binder->frames.count];
    size_t end = rewriter->out.len + rewriter->rest.len - frame.tail;
    frame.self_substitution.start = (uint32_t)(frame.start < end ? frame.start : end);
    frame.self_substitution.end = (uint32_t)end;
    VEC_PUSH(binder->arena, &binder->self_substitutions, frame.self_substitution);
    add_segment(binder, frame.self_substitution.assignment, end,
                frame.self_substitution.source_end);
    if (!frame.self_substitution.source_end)
        add_segment(
            binder, frame.self_substitution.assignment,
            end + get_separator(binder->expansion->config, frame.self_substitution.assignment).len,
            0);
    /* Text that can still change, or that merged with adjacent text, is not memoized. */
    if (frame.assignment && !frame.is_default && end <= rewriter->out.len &&
        !rewriter->partial_matches.count && !binder->keeps_operator) {
        Str key = {(const char *)&frame.assignment->index, sizeof frame.assignment->index};
        map_put(&binder->completed, key,
                memcpy(NEW(binder->arena, SelfSubstitution), &frame.self_substitution,
                       sizeof frame.self_substitution));
    }
}

/* Leaves the current self-reference for the daemon to replace. Returns its text. */
static Str keep_self_reference(Binder *binder)
{
    Expansion *expansion = binder->expansion;
    const Assignment *outer = binder->frames.items[0].assignment;
    expansion->value.flags |= VALUE_HAS_UNRESOLVED_SELF | VALUE_IS_EXTERNAL;
    if (!is_self_reference(expansion, outer, &expansion->reference))
        finding_add_help(
            expansion_fail(expansion, "not-flat",
                           "%.*s builds on an earlier value of %.*s that the sources do "
                           "not set, which a flat file cannot refer to",
                           STR_ARG(outer->symbol->name), STR_ARG(expansion->reference.name)),
            "omit the prefix in the self-reference of %.*s", STR_ARG(expansion->reference.name));
    return arena_copy(binder->arena, expansion->reference.text);
}

/* For $Fx(SELF) whose `result` uses an external value. The daemon evaluates the call while it reads
 * the flat file, so the call can stay only if its argument uses no other macro. */
static Str keep_file_call(Binder *binder, View *snapshot, const Value *result)
{
    Expansion *expansion = binder->expansion;
    const Value *argument = result->substitution_count ? result->substitutions[0].value : nullptr;
    if (!argument || argument->substitution_count ||
        !entry_is_external(expansion->config,
                           view_look_up_symbol(snapshot, result->substitutions[0].symbol)))
        finding_add_help(
            expansion_fail(expansion, "not-flat",
                           "`%.*s` is evaluated at this line, and would copy a value that "
                           "the sources do not set into the flat file",
                           STR_ARG(expansion->reference.text)),
            "assign the result to a macro with another name");
    return expansion_has_failed(expansion) ? STR("") : keep_self_reference(binder);
}

/* Returns the result of $Fx(SELF), which is fully expanded at its own line. */
static Str expand_call_in_snapshot(Binder *binder, View *snapshot)
{
    Expansion *expansion = binder->expansion;
    const Value *result = view_expand_text(snapshot, expansion->config->temporary_arena,
                                           expansion->reference.text, (Span){});
    if (expansion->view->keeps_external &&
        (result->flags & (VALUE_IS_EXTERNAL | VALUE_FAILED)) == VALUE_IS_EXTERNAL) {
        expansion->value.prefix_dependencies |= result->prefix_dependencies;
        return keep_file_call(binder, snapshot, result);
    }
    expansion_merge_temporary_dependencies(expansion, result);
    if (result->flags & VALUE_UNKNOWN && !expansion->config->options.allow_unknown_values)
        expansion_fail(expansion, "missing-fact", "this call needs %.*s, which is not known",
                       STR_ARG(expansion->detail.missing));
    return arena_copy(binder->arena, result->text);
}

/* Returns the entry that a self-reference to `symbol` in `later` finds. While an external prefixed
 * entry exists, it hides `later`; so the flat file needs the text for when it does not. */
static LookupResult look_up_earlier(const Expansion *expansion, View *snapshot, Symbol *symbol,
                                    const Assignment *later)
{
    LookupResult entry = view_look_up_symbol(snapshot, symbol);
    if (!expansion->view->keeps_external || entry.symbol == symbol || symbol != later->symbol ||
        later->symbol != expansion->value.symbol || !entry_is_external(snapshot->config, entry))
        return entry;
    return (LookupResult){symbol, later->previous, later->previous || symbol->builtin,
                          entry.prefix_dependencies};
}

/* Returns the replacement of the current self-reference. Sets `owner` to the assignment whose
 * self-references occur in that text. */
static Str get_previous_text(Binder *binder, View *snapshot, SelfSubstitution *self_substitution,
                             const Assignment **owner)
{
    Expansion *expansion = binder->expansion;
    Config *config = expansion->config;
    const Reference *reference = &expansion->reference;
    Symbol *symbol = config_intern_symbol_copy(config, reference->name);
    LookupResult entry =
        look_up_earlier(expansion, snapshot, symbol, self_substitution->assignment);
    if (symbol == self_substitution->assignment->symbol)
        entry.prefix_dependencies &=
            symbol->prefix_dependencies; /* differing tables are compared whole */
    expansion->value.prefix_dependencies |= entry.prefix_dependencies;
    self_substitution->previous = entry.assignment;
    bool is_memory_alias = symbol == config->memory_symbol && !config->native &&
                           !reference->has_default && self_substitution->source_end;
    bool is_deferred = expansion_defers_entry(expansion, entry);
    if ((is_memory_alias || (reference->has_default && !is_deferred)) &&
        lookup_result_is_empty(snapshot, entry, &expansion->value)) {
        expansion->value.flags |= reference->has_default ? 0 : VALUE_USES_MEMORY;
        *owner = self_substitution->assignment;
        return reference->has_default ? reference->default_text : STR("$(DETECTED_MEMORY)");
    }
    if (is_deferred)
        return keep_self_reference(binder);
    if (!rewriter_is_in_partial_match(binder->rewriter)) {
        *owner = entry.assignment && entry.assignment->statement ? entry.assignment : nullptr;
        return get_source_text(expansion, entry);
    }
    snapshot->keeps_external = expansion->view->keeps_external;
    const Value *bound = view_bind_entry(snapshot, config->temporary_arena, entry);
    expansion_merge_temporary_dependencies(expansion, bound);
    expansion->value.flags |= bound->flags & VALUE_HAS_UNRESOLVED_SELF;
    return arena_copy(binder->arena, bound->raw);
}

static const SelfSubstitution *find_completed_result(Binder *binder, const Assignment *assignment)
{
    if (!assignment || binder->rewriter->partial_matches.count)
        return nullptr;
    return map_get(&binder->completed,
                   (Str){(const char *)&assignment->index, sizeof assignment->index});
}

/* For the self-reference that an append implies: returns true if the previous value is empty, so
 * that the reference and the separator are dropped. If only the daemon can decide that, sets
 * `self_substitution->keeps_operator`, which is possible only at the start of a value. */
static bool is_append_to_empty(Binder *binder, View *snapshot, SelfSubstitution *self_substitution)
{
    Expansion *expansion = binder->expansion;
    Symbol *symbol = self_substitution->assignment->symbol;
    LookupResult entry =
        look_up_earlier(expansion, snapshot, symbol, self_substitution->assignment);
    if (entry.symbol == symbol)
        entry.prefix_dependencies &=
            symbol->prefix_dependencies; /* differing tables are compared whole */
    Value dependencies = {};
    bool is_empty = lookup_result_is_empty(snapshot, entry, &dependencies);
    bool is_uncertain = dependencies.flags & VALUE_MAY_BE_EMPTY;
    expansion->value.flags |= dependencies.flags & (VALUE_FROM_FACTS | VALUE_IS_EXTERNAL);
    expansion->value.prefix_dependencies |= dependencies.prefix_dependencies;
    /* Under a prefixed name the operator would append to that name's own value. */
    self_substitution->keeps_operator =
        expansion->view->keeps_external && !binder->rewriter->out.len && !binder->keeps_operator &&
        symbol == expansion->value.symbol &&
        (is_empty || is_uncertain || expansion->config->is_drop_in) &&
        expansion_defers_entry(expansion, entry);
    binder->keeps_operator |= self_substitution->keeps_operator;
    bool is_dropped = is_empty && !is_uncertain && !self_substitution->keeps_operator;
    if (is_dropped && expansion->view->keeps_external && expansion->config->is_drop_in &&
        dependencies.flags & VALUE_IS_EXTERNAL)
        finding_add_help(
            expansion_fail(
                expansion, "not-flat",
                "%.*s appends to a value that is empty in the base tree, and is also built with a "
                "self-reference or an empty append, which one line of a drop-in cannot express",
                STR_ARG(symbol->name)),
            "build %.*s with append operators only, or with self-references only",
            STR_ARG(symbol->name));
    return is_dropped;
}

static void replace_self_reference(Binder *binder, const BindFrame *frame)
{
    Expansion *expansion = binder->expansion;
    Rewriter *rewriter = binder->rewriter;
    size_t remaining = rewriter->rest.len - frame->tail;
    size_t offset = remaining < frame->length ? frame->length - remaining : 0;
    size_t prefix_length = get_prefix_length(expansion->config, frame->assignment);
    bool is_implied = prefix_length && !frame->is_default && remaining == frame->length &&
                      remaining >= prefix_length;
    SelfSubstitution self_substitution = {.assignment = frame->assignment};
    if (!is_implied) {
        self_substitution.source_start =
            (uint32_t)(offset < prefix_length ? 0 : offset - prefix_length);
        self_substitution.source_end =
            self_substitution.source_start + (uint32_t)expansion->reference.text.len;
    }
    SnapshotView snapshot;
    View *view = view_open_snapshot(&snapshot, expansion->view, frame->assignment->index);
    if (is_implied && is_append_to_empty(binder, view, &self_substitution)) {
        view_close_snapshot(&snapshot);
        Reference prefix = {.text = str_slice(rewriter->rest, 0, prefix_length)};
        rewriter_replace_reference(rewriter, &prefix, STR(""));
        return;
    }
    const Assignment *owner = nullptr;
    Str text = expansion->reference.kind == REFERENCE_FILE
                   ? expand_call_in_snapshot(binder, view)
                   : get_previous_text(binder, view, &self_substitution, &owner);
    view_close_snapshot(&snapshot);
    const SelfSubstitution *completed =
        owner != self_substitution.assignment ? find_completed_result(binder, owner) : nullptr;
    if (completed) {
        text = str_slice(buf_get_str(&rewriter->out), completed->start, completed->end);
        owner = nullptr;
    }
    push_frame(binder, owner, text, self_substitution);
}

/* Returns the frame for which the current reference is a self-reference, or NULL. */
static const BindFrame *find_reference_frame(Binder *binder)
{
    Expansion *expansion = binder->expansion;
    const Rewriter *rewriter = binder->rewriter;
    size_t after = rewriter->rest.len - expansion->reference.text.len;
    while (binder->frames.count > 1 && (VEC_LAST(&binder->frames).tail > after ||
                                        VEC_LAST(&binder->frames).start > rewriter->out.len))
        pop_frame(binder);
    const BindFrame *inner = &VEC_LAST(&binder->frames);
    const BindFrame *outer = binder->frames.items;
    if (inner->assignment && is_self_reference(expansion, inner->assignment, &expansion->reference))
        return inner;
    /* In a default or a fact, the name denotes an unknown value and stays unexpanded. */
    bool is_other_name =
        inner->assignment && inner->assignment->symbol != outer->assignment->symbol;
    return is_other_name && is_self_reference(expansion, outer->assignment, &expansion->reference)
               ? outer
               : nullptr;
}

static void replace_self_references(void *context)
{
    Expansion *expansion = context;
    const Assignment *assignment = expansion->value.assignment;
    Str text = expansion->value.raw;
    Config *config = expansion->config;
    Binder binder = {expansion, &expansion->rewriter, config->scratch,
                     .completed = {.arena = config->scratch, .is_case_sensitive = true}};
    expansion->rewriter =
        rewriter_create(config->scratch, text, reference_parse, &config->remaining_budget);
    VEC_PUSH(binder.arena, &binder.frames,
             (BindFrame){.assignment = assignment, .length = text.len});
    add_segment(&binder, assignment, 0, 0);
    while (!expansion_has_failed(expansion) &&
           rewriter_find_reference(binder.rewriter, &expansion->reference)) {
        const BindFrame *frame = find_reference_frame(&binder);
        if (frame)
            replace_self_reference(&binder, frame);
        else
            rewriter_copy_bytes(binder.rewriter, expansion->reference.text.len);
    }
    if (rewriter_get_exceeded_limit(binder.rewriter) && !expansion_has_failed(expansion))
        expansion_fail_at_limit(expansion, rewriter_get_exceeded_limit(binder.rewriter));
    if (expansion_has_failed(expansion))
        return;
    while (binder.frames.count > 1)
        pop_frame(&binder);
    expansion->value.raw = buf_get_str(&binder.rewriter->out);
    expansion->is_raw_in_scratch = true;
    expansion->detail.self_substitutions = binder.self_substitutions.items;
    expansion->detail.self_substitution_count = (uint32_t)binder.self_substitutions.count;
    expansion->detail.segments = binder.segments.items;
    expansion->detail.segment_count = (uint32_t)binder.segments.count;
}

void expansion_bind_entry(Expansion *expansion, LookupResult entry)
{
    Value *value = &expansion->value;
    value->symbol = entry.symbol;
    value->assignment = entry.assignment;
    value->flags |= entry.exists ? VALUE_EXISTS : 0;
    value->raw = get_source_text(expansion, entry);
    if (entry.assignment && entry.assignment->statement && !expansion_has_failed(expansion) &&
        !(value->flags & VALUE_HAS_UNRESOLVED_SELF) &&
        can_refer_to_self(entry.assignment, value->raw))
        expansion_run_nested(expansion->config, replace_self_references, expansion);
    value->text = value->raw;
}
