/* Views, the order of lookup, and the memory of values. */
#include "expand/view.h"

#include "expand/expansion.h"

static PrefixMask get_identity_prefixes(DaemonIdentity identity)
{
    return (identity.subsystem ? identity.subsystem->bit : 0) |
           (identity.local ? identity.local->bit : 0);
}

View view_create(Config *config, const AssignmentTable *table, DaemonIdentity identity)
{
    return (View){.config = config,
                  .table = table,
                  .identity = identity,
                  .prefixes = get_identity_prefixes(identity),
                  .end_index = FINAL_SNAPSHOT,
                  .memos = {.arena = config->arena}};
}

View *view_clone(View view)
{
    return memcpy(NEW(view.config->arena, View), &view, sizeof view);
}

View *view_get_flat(View *view, ViewMode mode)
{
    View **cached = mode == VIEW_FLAT ? &view->config->flat_view : &view->flat_view;
    if (!*cached) {
        View *base_view = mode == VIEW_FLAT ? view->config->default_view : view;
        *cached = view_clone(view_create(view->config, base_view->table, base_view->identity));
        (*cached)->daemon_view = base_view;
        (*cached)->mode = mode;
        (*cached)->keeps_external = true;
    }
    return *cached;
}

static bool find_entry(const View *view, Symbol *symbol, LookupResult *entry)
{
    const Assignment *latest = assignment_table_get_latest(view->table, symbol);
    entry->symbol = symbol;
    entry->assignment = view->end_index == FINAL_SNAPSHOT
                            ? latest
                            : assignment_find_before(latest, view->end_index);
    entry->exists = entry->assignment || symbol->builtin;
    return entry->exists;
}

static bool find_prefixed_entry(const View *view, const Prefix *prefix, const Symbol *symbol,
                                LookupResult *entry)
{
    Config *config = view->config;
    if (!prefix || !(prefix->bit & symbol->prefix_dependencies))
        return false;
    ArenaMark mark = arena_get_mark(config->scratch);
    Symbol *prefixed = config_intern_symbol_copy(
        config, STR_JOIN(config->scratch, prefix->name, STR("."), symbol->name));
    arena_rewind(config->scratch, mark);
    if (prefixed->flags & SYMBOL_HISTORY_DIFFERS)
        entry->prefix_dependencies |= config->control_prefixes;
    return find_entry(view, prefixed, entry);
}

LookupResult view_look_up_symbol(View *view, Symbol *symbol)
{
    LookupResult entry = {.prefix_dependencies = symbol->prefix_dependencies};
    if (view->end_index != FINAL_SNAPSHOT && symbol->flags & SYMBOL_HISTORY_DIFFERS)
        entry.prefix_dependencies |= view->config->control_prefixes;
    if (!(symbol->prefix_dependencies & view->prefixes) ||
        (!find_prefixed_entry(view, view->identity.local, symbol, &entry) &&
         !find_prefixed_entry(view, view->identity.subsystem, symbol, &entry)))
        find_entry(view, symbol, &entry);
    return entry;
}

static const Memo *get_memo_if_current(const Config *config, const Memo *memo)
{
    return memo && memo->value &&
                   (!memo->host_generation || memo->host_generation == config->host_generation)
               ? memo
               : nullptr;
}

/* Returns true if a flat view and a daemon's view can differ on `value`. */
static bool depends_on_mode(const Config *config, const Value *value)
{
    return config->is_drop_in || value->flags & (VALUE_IS_DEFERRED | VALUE_IS_EXTERNAL);
}

static const Memo *find_memo(View *view, Symbol *symbol)
{
    if (view->end_index == FINAL_SNAPSHOT) {
        const Memo *shared = get_memo_if_current(view->config, &symbol->shared_memo);
        if (shared && (view->mode == VIEW_DAEMON || !depends_on_mode(view->config, shared->value)))
            return shared;
    }
    return get_memo_if_current(view->config,
                               map_get_hashed(&view->memos, symbol->name, symbol->hash));
}

static const Memo *cache_value(View *view, Symbol *symbol, const Value *value, FactUse *fact_uses)
{
    Memo *memo = &symbol->shared_memo;
    if (view->end_index != FINAL_SNAPSHOT || value->prefix_dependencies ||
        (view->mode != VIEW_DAEMON && depends_on_mode(view->config, value))) {
        MapEntry *entry = map_ensure_entry_hashed(&view->memos, symbol->name, symbol->hash);
        memo = entry->value = entry->value ? entry->value : NEW(view->memos.arena, Memo);
    }
    *memo = value->flags & VALUE_FROM_FACTS
                ? (Memo){value, fact_uses, view->config->host_generation}
                : (Memo){.value = value};
    return memo;
}

typedef struct {
    View *view;
    Symbol *symbol;
    const Memo *memo;
} ValueRequest;

static void compute_value(void *context)
{
    ValueRequest *request = context;
    View *view = request->view;
    Symbol *symbol = request->symbol;
    const View *outer = symbol->expanding_view;
    symbol->expanding_view = view;
    /* The caller's scope receives only what the memo replays, as it would on a cache hit. */
    DependencyScope scope;
    dependency_scope_begin(&scope, view->config);
    scope.collects_facts = true;
    if (view->end_index == FINAL_SNAPSHOT)
        scope.references = nullptr;
    Expansion *expansion = expansion_open(view);
    expansion->requested_symbol = symbol;
    expansion_bind_entry(expansion, view_look_up_symbol(view, symbol));
    expansion_expand_value(expansion);
    const Value *value = expansion_close(expansion, nullptr);
    dependency_scope_end_isolated(&scope);
    symbol->expanding_view = outer;
    request->memo = cache_value(view, symbol, value, scope.fact_uses);
}

const Value *view_get_value(View *view, Symbol *symbol)
{
    ValueRequest request = {view, symbol, find_memo(view, symbol)};
    if (!request.memo)
        expansion_run_nested(view->config, compute_value, &request);
    if (request.memo->host_generation)
        config_record_fact_uses(view->config, request.memo->fact_uses);
    return request.memo->value;
}

const Value *view_get_value_by_name(View *view, Str name)
{
    return view_get_value(view, config_intern_symbol_copy(view->config, name));
}

const Value *view_bind_entry(View *view, Arena *arena, LookupResult entry)
{
    Expansion *expansion = expansion_open(view);
    expansion_bind_entry(expansion, entry);
    return expansion_close(expansion, arena);
}

const Value *view_expand_value(View *view, Arena *arena, const Value *bound)
{
    Expansion *expansion = expansion_open(view);
    if (!expansion_has_failed(expansion)) {
        expansion->value = *bound;
        expansion->detail = bound->detail ? *bound->detail : (ValueDetail){};
    }
    expansion_expand_value(expansion);
    return expansion_close(expansion, arena);
}

const Value *view_expand_text(View *view, Arena *arena, Str text, Span span)
{
    Expansion *expansion = expansion_open(view);
    expansion->value.raw = expansion->value.text = text;
    expansion->span = span;
    expansion_expand_value(expansion);
    return expansion_close(expansion, arena);
}

View *view_open_snapshot(SnapshotView *snapshot, const View *current, uint32_t end_index)
{
    Arena *temporary_arena = current->config->temporary_arena;
    snapshot->mark = arena_get_mark(temporary_arena);
    snapshot->view = *current;
    snapshot->view.end_index = end_index;
    snapshot->view.mode = VIEW_DAEMON;
    snapshot->view.keeps_external = false;
    snapshot->view.memos = (Map){.arena = temporary_arena};
    return &snapshot->view;
}

void view_close_snapshot(SnapshotView *snapshot)
{
    arena_rewind(snapshot->view.config->temporary_arena, snapshot->mark);
}
