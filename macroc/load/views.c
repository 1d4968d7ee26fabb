#include "load/views.h"

#include "load/load_query.h"

constexpr int64_t COST_PER_VIEW = 128;

View *config_get_view(Config *config, DaemonIdentity identity)
{
    if (!identity.subsystem && !identity.local && config->default_view)
        return config->default_view;
    View *view = map_get(&config->views, (Str){(const char *)&identity, sizeof identity});
    if (!view) {
        /* Only the first request evaluates load queries, so they must not reach the scope of any
         * caller but config_load(). config_change_host() revalidates them. */
        DependencyScope scope;
        dependency_scope_begin(&scope, config);
        if (!config->is_loading)
            scope.references = nullptr;
        view = view_clone(view_create(config, config_get_table(config, identity), identity));
        if (config->is_loading)
            dependency_scope_end(&scope);
        else
            dependency_scope_end_isolated(&scope);
        view->daemon_view = view;
        map_put(&config->views, (Str){(const char *)&view->identity, sizeof identity}, view);
    }
    return view;
}

static DaemonIdentity make_identity(Config *config, Str subsystem, Str local_name)
{
    return (DaemonIdentity){subsystem.len ? config_intern_prefix(config, subsystem) : nullptr,
                            local_name.len ? config_intern_prefix(config, local_name) : nullptr};
}

View *config_get_view_by_name(Config *config, Str subsystem, Str local_name)
{
    return config_get_view(config, make_identity(config, subsystem, local_name));
}

static void add_local_names(Config *config, Arena *arena, PrefixMask prefix_mask, Prefixes *found)
{
    for (; prefix_mask; prefix_mask &= prefix_mask - 1)
        VEC_EACH (prefix, &config->locals_by_bit[__builtin_ctzll(prefix_mask)])
            VEC_PUSH(arena, found, *prefix);
}

Views config_list_views_with_prefix(Config *config, Arena *arena, PrefixMask prefix_mask,
                                    const Prefix *required_prefix)
{
    Prefixes subsystems = {};
    Prefixes locals = {};
    Views views = {};
    VEC_PUSH(arena, &subsystems,
             required_prefix && required_prefix->is_subsystem ? required_prefix : nullptr);
    VEC_PUSH(arena, &locals,
             required_prefix && !required_prefix->is_subsystem ? required_prefix : nullptr);
    /* With the budget exhausted the run has failed, and one view is enough to report it. */
    prefix_mask = config->remaining_budget < 0 ? 0 : prefix_mask;
    VEC_EACH (subsystem, &config->subsystems)
        if (!subsystems.items[0] && (*subsystem)->bit & prefix_mask)
            VEC_PUSH(arena, &subsystems, *subsystem);
    if (!locals.items[0])
        add_local_names(config, arena, prefix_mask, &locals);
    charge_budget(&config->remaining_budget,
                  (int64_t)(subsystems.count * locals.count - 1) * COST_PER_VIEW);
    VEC_EACH (local, &locals)
        VEC_EACH (subsystem, &subsystems)
            VEC_PUSH(arena, &views, config_get_view(config, (DaemonIdentity){*subsystem, *local}));
    return views;
}

Views config_list_views(Config *config, Arena *arena, PrefixMask prefix_mask)
{
    return prefix_mask ? config_list_views_with_prefix(config, arena, prefix_mask, nullptr)
                       : (Views){&config->default_view, 1, 1};
}

Views config_list_symbol_views_with_prefix(Config *config, Arena *arena, Symbol *symbol,
                                           const Prefix *required_prefix)
{
    for (PrefixMask prefix_mask = 0;;) {
        Views views = config_list_views_with_prefix(config, arena, prefix_mask, required_prefix);
        PrefixMask reached = prefix_mask;
        VEC_EACH (view, &views)
            reached |= view_get_value(*view, symbol)->prefix_dependencies;
        if (reached == prefix_mask)
            return views;
        prefix_mask = reached;
    }
}

Views config_list_symbol_views(Config *config, Arena *arena, Symbol *symbol)
{
    return view_get_value(config->default_view, symbol)->prefix_dependencies
               ? config_list_symbol_views_with_prefix(config, arena, symbol, nullptr)
               : config_list_views(config, arena, 0);
}
