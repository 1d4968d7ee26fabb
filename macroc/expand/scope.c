#include "expand/scope.h"

#include "base/limits.h"
#include "expand/expansion.h"

/* The memory of a value that is not memoized, in budget bytes. */
constexpr int COST_PER_RANDOM_VALUE = 2048;

struct Scope {
    ScopeCallbacks callbacks;
    Config config; /* the expander's arenas, budget and options; it has no symbols */
    View view;
    ArenaMark empty_mark; /* of config.temporary_arena */
    uint64_t generation;
};

Scope *scope_create(Arena *arena, const Release *release, Facts *facts, ScopeCallbacks callbacks)
{
    Scope *scope = NEW(arena, Scope);
    scope->callbacks = callbacks;
    scope->config = (Config){.options = {.release = *release, .evaluate_nondeterministic = true},
                             .facts = facts,
                             .arena = arena,
                             .scratch = arena_create_child(arena),
                             .temporary_arena = arena_create_child(arena),
                             .remaining_budget = LIMIT_ALL_VALUES_BYTES};
    scope->view = (View){.config = &scope->config, .scope = scope, .end_index = FINAL_SNAPSHOT};
    /* An allocation before any mark keeps an arena's first chunk across rewinds. */
    arena_alloc_bytes(scope->config.scratch, 1);
    arena_alloc_bytes(scope->config.temporary_arena, 1);
    scope->empty_mark = arena_get_mark(scope->config.temporary_arena);
    return scope;
}

const Value *scope_expand_text(Scope *scope, Str text, int64_t extra_budget)
{
    scope->generation++;
    scope->config.remaining_budget += extra_budget;
    arena_rewind(scope->config.temporary_arena, scope->empty_mark);
    return view_expand_text(&scope->view, scope->config.temporary_arena, text, (Span){});
}

ScopeMacro *scope_find_macro(Scope *scope, const Reference *reference, Str name)
{
    ScopeMacro *macro = scope->callbacks.find_macro(scope->callbacks.context, name);
    if (!macro && reference->kind == REFERENCE_MACRO && !reference->has_default)
        scope->callbacks.report_undefined(scope->callbacks.context, name);
    return macro;
}

typedef struct {
    Scope *scope;
    ScopeMacro *macro;
    Value unexpanded;
} MacroRequest;

static void expand_scope_macro(void *context)
{
    MacroRequest *request = context;
    Scope *scope = request->scope;
    ScopeMacro *macro = request->macro;
    macro->symbol.expanding_view = &scope->view;
    Expansion *expansion = expansion_open(&scope->view);
    expansion->requested_symbol = &macro->symbol;
    if (!expansion_has_failed(expansion))
        expansion->value = request->unexpanded;
    expansion_expand_value(expansion);
    expansion->substitutions.count = 0; /* nothing reads them, so they are not copied */
    macro->value = expansion_close(expansion, scope->config.temporary_arena);
    macro->symbol.expanding_view = nullptr;
}

const Value *scope_get_value(Scope *scope, ScopeMacro *macro)
{
    if (macro->generation == scope->generation) {
        if (!scope_value_is_random(macro->value))
            return macro->value;
        charge_budget(&scope->config.remaining_budget,
                      COST_PER_RANDOM_VALUE); /* each reference draws again */
    }
    macro->generation = scope->generation;
    Value unexpanded = {macro->raw, macro->raw, &macro->symbol, .flags = VALUE_EXISTS};
    if (str_has_char(macro->raw, '$'))
        expansion_run_nested(&scope->config, expand_scope_macro,
                             &(MacroRequest){scope, macro, unexpanded});
    else
        macro->value = memcpy(arena_alloc_bytes(scope->config.temporary_arena, sizeof unexpanded),
                              &unexpanded, sizeof unexpanded);
    return macro->value;
}
