/* The expansion tree of a value, and its deferred macros and calls. */
#include "explain/explain.h"
#include "resolve/resolve.h"

#include <fnmatch.h>

/* An entry of the explicit stack, which replaces recursion: the tree may be 10,000 deep. */
typedef struct {
    const Value *parent;
    const Substitution *substitution;
    uint32_t depth;
    bool is_macro; /* for a call, the macro that it names rather than the call itself */
} PendingReference;

typedef struct {
    Explanation *explanation;
    Arena *arena;
    Config *config;
    Map first_indexes; /* by value, the index of its first node */
    Map deferred_names;
    VEC(PendingReference) pending;
} ExpansionWalk;

static Str explain_deferred_name(const ExpansionWalk *walk, Str name)
{
    if (list_has_item(STR("SUBSYSTEM LOCALNAME"), name))
        return STR("it names the daemon that reads it");
    if (list_has_item(STR("PID PPID USERNAME REAL_UID REAL_GID CondorIsAdmin"), name))
        return STR("it belongs to the running process");
    if (list_has_item(STR("EXECUTE STARTER_SLOT_NAME"), name))
        return STR("daemons set it for each other");
    VEC_EACH (pattern, &walk->config->options.deferred_patterns)
        if (!fnmatch(arena_copy_c_string(walk->arena, *pattern),
                     arena_copy_c_string(walk->arena, name), FNM_CASEFOLD))
            return STR("--keep names it");
    return STR("a SETTABLE_ATTRS knob lets it change at run time");
}

/* Returns why `symbol` is deferred, or "" if it is resolved or only depends on a deferred macro. */
static Str explain_deferred_macro(const ExpansionWalk *walk, const Symbol *symbol,
                                  const Value *value)
{
    if (symbol->flags & SYMBOL_IS_DEFERRED)
        return explain_deferred_name(walk, symbol->name);
    if (value && value->flags & VALUE_HAS_UNRESOLVED_SELF && !value->assignment)
        return STR("its default depends on how HTCondor was built");
    if (value && value->flags & VALUE_HAS_UNRESOLVED_SELF)
        return STR("it is not known for this host; --fact can set it");
    if (value && value->assignment && value->assignment->origin->is_uncertain)
        return STR("it is set under a condition that could not be decided");
    return symbol->prefix_dependencies ? STR("daemons differ on it") : STR("");
}

static Str explain_deferred_call(const Substitution *substitution)
{
    if (substitution->outcome != SUBSTITUTION_UNEXPANDED)
        return STR("");
    if (substitution->kind == REFERENCE_RANDOM_CHOICE ||
        substitution->kind == REFERENCE_RANDOM_INTEGER)
        return STR("it is random in each daemon");
    if (substitution->kind == REFERENCE_ENV)
        return STR("the daemons' environment is not known; --env or a facts file can set it");
    if (substitution->value && !(substitution->value->flags & (VALUE_UNKNOWN | VALUE_FAILED)))
        return STR("it uses the clock, randomness or the host");
    return STR("");
}

static void add_deferred_part(ExpansionWalk *walk, Str name, Str reason)
{
    if (reason.len && map_add(&walk->deferred_names, name))
        VEC_PUSH(walk->arena, &walk->explanation->deferred_parts, (DeferredPart){name, reason});
}

static Str get_reference_text(const Value *parent, const Substitution *substitution)
{
    return str_slice(parent->raw, substitution->raw_start, substitution->raw_end);
}

/* Pushes each distinct name or call of `value`, with the first on top of the stack. */
static void queue_children(ExpansionWalk *walk, const Value *value, uint32_t depth)
{
    Map seen = {.arena = walk->arena};
    size_t start = walk->pending.count;
    for (size_t i = 0; i < value->substitution_count; i++) {
        const Substitution *substitution = &value->substitutions[i];
        bool is_call = substitution->kind != REFERENCE_MACRO &&
                       !(substitution->is_indirect && substitution->symbol);
        if (!is_call && !substitution->symbol)
            continue;
        if (value->substitution_count == 1 ||
            map_add(&seen,
                    is_call ? get_reference_text(value, substitution) : substitution->symbol->name))
            VEC_PUSH(walk->arena, &walk->pending,
                     (PendingReference){value, substitution, depth, !is_call});
        if (substitution->symbol == walk->config->memory_symbol && substitution->value)
            map_add(&seen, substitution->value->symbol->name); /* which is shown below MEMORY */
    }
    for (size_t end = walk->pending.count; start + 1 < end; start++, end--) {
        PendingReference first = walk->pending.items[start];
        walk->pending.items[start] = walk->pending.items[end - 1];
        walk->pending.items[end - 1] = first;
    }
}

static void add_node(ExpansionWalk *walk, ExpansionNode node, const Value *value)
{
    Explanation *explanation = walk->explanation;
    node.first_index = explanation->nodes.count;
    if (explanation->is_per_job && (!value || value->substitution_count)) {
        /* The job and the transform's variables can change the result of any reference. */
        node.text = node.raw;
        node.has_failed = false;
    }
    if (value && value->substitution_count) {
        size_t *first = map_get_by_pointer(&walk->first_indexes, value);
        if (!first) {
            first = memcpy(NEW(walk->arena, size_t), &node.first_index, sizeof node.first_index);
            map_put_by_pointer(&walk->first_indexes, value, first);
            queue_children(walk, value, node.depth + 1);
        }
        node.first_index = *first;
    }
    VEC_PUSH(walk->arena, &explanation->nodes, node);
}

static void add_value(ExpansionWalk *walk, const Value *value, uint32_t depth)
{
    ExpansionNode node = {.depth = depth,
                          .name = value->symbol->name,
                          .raw = value->raw,
                          .text = value_get_text(walk->config, value),
                          .is_fact = value->assignment && !value->assignment->statement,
                          .has_failed = value->flags & VALUE_FAILED};
    node.source =
        explain_source(walk->explanation, value->symbol, value->assignment, &node.location);
    if (walk->explanation->is_per_job && !(value->flags & VALUE_EXISTS))
        node.source = STR("set by the job or the transform");
    if (node.is_fact && value->flags & VALUE_HAS_UNRESOLVED_SELF)
        node.source = STR("not known");
    add_node(walk, node, value);
}

static void add_macro(ExpansionWalk *walk, const PendingReference *pending)
{
    const Substitution *substitution = pending->substitution;
    const Value *value = substitution->value;
    ExpansionNode node = {.depth = pending->depth, .name = substitution->symbol->name};
    bool is_memory_alias = value && substitution->symbol == walk->config->memory_symbol &&
                           value->symbol == walk->config->detected_memory_symbol;
    add_deferred_part(walk, is_memory_alias ? value->symbol->name : node.name,
                      substitution->outcome == SUBSTITUTION_UNDEFINED
                          ? STR("nothing defines it, but the daemon's environment may")
                          : explain_deferred_macro(walk, substitution->symbol, value));
    if (is_memory_alias) {
        node.raw = node.text = value_get_text(walk->config, value);
        node.source = STR("not set, so the detected memory");
        add_node(walk, node, nullptr);
        add_value(walk, value, pending->depth + 1);
    } else if (substitution->outcome == SUBSTITUTION_DEFAULT) {
        node.source =
            str_printf(walk->arena, "empty, so the default in %.*s",
                       STR_ARG(format_excerpt(walk->arena,
                                              get_reference_text(pending->parent, substitution))));
        add_node(walk, node, nullptr);
    } else if (value) {
        add_value(walk, value, pending->depth);
    }
}

static Str describe_truncation(const ExpansionWalk *walk, const Substitution *substitution)
{
    if (substitution->kind != REFERENCE_INT || substitution->outcome != SUBSTITUTION_VALUE ||
        !substitution->value)
        return STR("");
    NumberResult number = number_read(walk->arena, &walk->config->options.release,
                                      value_get_text(walk->config, substitution->value), AD_INT);
    if (number.status != NUMBER_EVALUATED || number.unconverted.type != AD_REAL ||
        number.unconverted.real == (double)number.value.integer)
        return STR("");
    return str_printf(walk->arena, "truncated from %.*s",
                      STR_ARG(format_real(walk->arena, number.unconverted.real)));
}

static void add_call(ExpansionWalk *walk, const PendingReference *pending)
{
    const Substitution *substitution = pending->substitution;
    ExpansionNode node = {
        .depth = pending->depth,
        .name = get_reference_text(pending->parent, substitution),
        .text = str_slice(pending->parent->text, substitution->start, substitution->end),
        .source = walk->explanation->is_per_job ? STR("") : describe_truncation(walk, substitution),
        .has_failed = pending->parent->flags & VALUE_FAILED &&
                      substitution->outcome == SUBSTITUTION_UNEXPANDED};
    if (!node.has_failed)
        add_deferred_part(walk, node.name, explain_deferred_call(substitution));
    add_node(walk, node, nullptr);
    if (substitution->value && substitution->value->flags & VALUE_EXISTS)
        VEC_PUSH(walk->arena, &walk->pending,
                 (PendingReference){pending->parent, substitution, pending->depth + 1, true});
}

static void explain_deferred_parts(ExpansionWalk *walk)
{
    Explanation *explanation = walk->explanation;
    const Value *value = explanation->value;
    if (str_find(value->text, STR("$$(")) != STR_NONE)
        add_deferred_part(walk, STR("$$(...)"), STR("it is filled in when a job is matched"));
    if (explanation->is_per_job) {
        explanation->deferred_parts.count = 0;
        VEC_PUSH(
            walk->arena, &explanation->deferred_parts,
            (DeferredPart){explanation->symbol->name,
                           STR("the daemon keeps it as written, and expands it for each job")});
    } else if (value->flags & VALUE_IS_DEFERRED) {
        View *flat = view_get_flat(explanation->view, VIEW_FLAT);
        /* The flat view has no prefix, so it applies only if the default view has the same
         * assignment. */
        const Value *flat_value = view_get_value(flat, explanation->symbol);
        if (flat_value->assignment == value->assignment &&
            !str_equal(flat_value->text, value->text))
            explanation->deferred_text = flat_value->text;
    }
}

void explain_expansion(Explanation *explanation)
{
    Arena *arena = explanation->arena;
    ExpansionWalk walk = {explanation, arena, explanation->view->config,
                          .first_indexes = {.arena = arena, .is_case_sensitive = true},
                          .deferred_names = {.arena = arena}};
    const Value *value = explanation->value;
    if (value->flags & (VALUE_HAS_UNRESOLVED_SELF | VALUE_MAY_BE_EMPTY) ||
        explanation->symbol->flags & SYMBOL_IS_DEFERRED)
        add_deferred_part(&walk, explanation->symbol->name,
                          explain_deferred_macro(&walk, explanation->symbol, value));
    add_value(&walk, value, 0);
    while (walk.pending.count) {
        PendingReference pending = walk.pending.items[--walk.pending.count];
        (pending.is_macro ? add_macro : add_call)(&walk, &pending);
    }
    explain_deferred_parts(&walk);
}
