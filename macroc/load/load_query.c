#include "load/load_query.h"

#include "load/sources.h"
#include "release/features.h"

#include <errno.h>

typedef struct QueryDependency {
    LoadQuery query;
    uint32_t assignment_index;
    ConditionResult status;
    Str comparison_key;
    bool from_facts;
    PrefixMask prefix_dependencies;
} QueryDependency;

static QueryResult make_query_result(Config *config, const Value *value)
{
    QueryResult result = {.text = value_get_text(config, value),
                          .from_facts = value->flags & VALUE_FROM_FACTS,
                          .is_private = value->flags & VALUE_IS_PRIVATE,
                          .prefix_dependencies = value->prefix_dependencies};
    result.status = value->flags & VALUE_FAILED    ? CONDITION_FAILED
                    : value->flags & VALUE_UNKNOWN ? CONDITION_UNKNOWN
                                                   : CONDITION_TRUE;
    if (value->detail) {
        result.missing = value->detail->missing;
        result.failure = value->detail->failure;
    }
    return result;
}

static QueryResult evaluate_condition_query(View *view, const LoadQuery *query)
{
    Config *config = view->config;
    Str text = query->text;
    const Value *bound = nullptr;
    if (query->knob) {
        bound = view_get_value(view, query->knob);
        text = value_get_text(config, bound);
        if (bound->flags & (VALUE_FAILED | VALUE_UNKNOWN))
            return make_query_result(config, bound);
    }
    Condition condition = condition_evaluate(view, config->temporary_arena, text, query->span);
    QueryResult result = make_query_result(config, &condition.value);
    result.status = condition.result;
    result.missing = condition.missing;
    result.error_message = condition.error_message;
    if (bound) {
        result.from_facts |= (bound->flags & VALUE_FROM_FACTS) != 0;
        result.prefix_dependencies |= bound->prefix_dependencies;
    }
    return result;
}

static QueryResult evaluate_query(View *view, const LoadQuery *query)
{
    Config *config = view->config;
    if (query->kind == QUERY_CONDITION)
        return evaluate_condition_query(view, query);
    if (query->kind == QUERY_RECORDED_OUTPUT) {
        const Variable *recorded = facts_find_command(config->facts, query->text);
        return (QueryResult){recorded ? CONDITION_TRUE : CONDITION_FALSE,
                             recorded ? recorded->value : STR(""), .from_facts = true,
                             .is_private = recorded && source_is_private(recorded->source)};
    }
    QueryResult result =
        make_query_result(config, query->knob ? view_get_value(view, query->knob)
                                              : view_expand_text(view, config->temporary_arena,
                                                                 query->text, query->span));
    result.prefix_dependencies =
        query->kind == QUERY_IGNORING_PREFIXES ? 0 : result.prefix_dependencies;
    return result;
}

bool source_list_next_path(const Config *config, Str *rest, Str *path)
{
    if (release_has_feature(&config->options.release, FEATURE_SOURCE_LIST_SPLITS_AT_WHITESPACE))
        return str_next_item(rest, path);
    while (str_next_token(rest, ", ", path))
        if ((*path = str_trim(*path)).len)
            return true;
    return false;
}

static void add_existing_path(Config *config, Buf *comparison_key, Str path)
{
    SourceManager *manager = config->options.source_manager;
    const ConfigFile *file;
    if (source_manager_read_file(
            manager, config->temporary_arena,
            source_manager_resolve_path(manager, config->temporary_arena, path), &file) != ENOENT)
        buf_add(comparison_key, path);
    buf_add_char(comparison_key, '\n');
}

/* Returns the part of the result's text that affects loading. */
static Str build_comparison_key(Config *config, const LoadQuery *query, const QueryResult *result)
{
    Buf comparison_key = {.arena = config->temporary_arena};
    Str text = result->text;
    if (query->kind == QUERY_CONDITION && result->status <= CONDITION_TRUE)
        return STR("");
    if (query->kind == QUERY_IS_EMPTY)
        return text.len ? STR("set") : STR("");
    if (result->status != CONDITION_TRUE || str_has_char(text, '|'))
        return text;
    if (query->kind == QUERY_OPTIONAL_FILE)
        add_existing_path(config, &comparison_key, str_trim(text));
    else if (query->kind != QUERY_OPTIONAL_FILES)
        return text;
    else
        for (Str path; source_list_next_path(config, &text, &path);)
            add_existing_path(config, &comparison_key, path);
    return buf_get_str(&comparison_key);
}

static View *open_loading_view(SnapshotView *snapshot, Config *config, const AssignmentTable *table,
                               DaemonIdentity identity, uint32_t end_index)
{
    View current = view_create(config, table, identity);
    current.is_loading = true;
    return view_open_snapshot(snapshot, &current, end_index);
}

QueryResult load_query_evaluate(Config *config, AssignmentTable *table, LoadQuery query)
{
    Arena *arena = config->arena;
    uint32_t assignment_index = (uint32_t)table->assignments.count;
    SnapshotView snapshot;
    QueryResult result = evaluate_query(
        open_loading_view(&snapshot, config, table, table->identity, assignment_index), &query);
    if (result.from_facts || result.prefix_dependencies) {
        QueryDependency *dependency = NEW(arena, QueryDependency);
        Str comparison_key = arena_copy(arena, build_comparison_key(config, &query, &result));
        *dependency =
            (QueryDependency){query,          assignment_index,  result.status,
                              comparison_key, result.from_facts, result.prefix_dependencies};
        VEC_PUSH(arena, &table->dependencies, dependency);
        config->control_prefixes |= result.prefix_dependencies;
    }
    result.text = arena_copy(arena, result.text);
    result.missing = arena_copy(arena, result.missing);
    view_close_snapshot(&snapshot);
    return result;
}

static bool is_valid_for_daemon(Config *config, const AssignmentTable *table,
                                QueryDependency *dependency, DaemonIdentity identity)
{
    SnapshotView snapshot;
    View *view =
        open_loading_view(&snapshot, config, table, identity, dependency->assignment_index);
    QueryResult result = evaluate_query(view, &dependency->query);
    bool is_valid = result.status == dependency->status &&
                    str_equal(build_comparison_key(config, &dependency->query, &result),
                              dependency->comparison_key);
    view_close_snapshot(&snapshot);
    dependency->from_facts |= result.from_facts;
    dependency->prefix_dependencies |= result.prefix_dependencies;
    config->control_prefixes |= result.prefix_dependencies;
    return is_valid;
}

/* Returns the number of leading dependencies of `table` that are valid for `identity`. */
static size_t count_valid_dependencies(Config *config, const AssignmentTable *table,
                                       DaemonIdentity identity)
{
    PrefixMask prefixes = view_create(config, table, identity).prefixes |
                          view_create(config, table, table->identity).prefixes;
    for (size_t i = 0; i < table->dependencies.count; i++) {
        charge_budget(&config->remaining_budget, 1);
        QueryDependency *dependency = table->dependencies.items[i];
        if (dependency->prefix_dependencies & prefixes &&
            !is_valid_for_daemon(config, table, dependency, identity))
            return i;
    }
    return table->dependencies.count;
}

const AssignmentTable *config_get_table(Config *config, DaemonIdentity identity)
{
    const AssignmentTable *same_sources = nullptr;
    if (config->remaining_budget < 0 && config->tables.count)
        return config->tables.items[0];
    for (size_t i = 0; i < config->tables.count; i++) {
        const AssignmentTable *table = config->tables.items[i];
        size_t valid_count = count_valid_dependencies(config, table, identity);
        if (valid_count == table->dependencies.count)
            return table;
        if (valid_count >= table->before_auto_use.dependencies)
            same_sources = table;
    }
    AssignmentTable *table = sources_load_table(config, identity, same_sources);
    VEC_PUSH(config->arena, &config->tables, table);
    return table;
}

static bool is_valid_for_all_daemons(Config *config, const AssignmentTable *table,
                                     QueryDependency *dependency)
{
    if (!is_valid_for_daemon(config, table, dependency, table->identity))
        return false;
    for (size_t i = 0; dependency->prefix_dependencies && i < config->views.count; i++) {
        const View *view = config->views.entries[i].value;
        if (view->table == table && view->prefixes & dependency->prefix_dependencies &&
            !is_valid_for_daemon(config, table, dependency, view->identity))
            return false;
    }
    return true;
}

bool config_revalidate_dependencies(Config *config)
{
    VEC_EACH (table, &config->tables) {
        /* A forked table shares its first dependencies with its base table. */
        for (size_t i = 0; i < (*table)->dependencies.count; i++) {
            QueryDependency *dependency = (*table)->dependencies.items[i];
            bool is_shared = (*table)->is_fork && i < (*table)->before_auto_use.dependencies;
            if (dependency->from_facts && (!is_shared || dependency->prefix_dependencies) &&
                !is_valid_for_all_daemons(config, *table, dependency))
                return false;
        }
    }
    return true;
}
