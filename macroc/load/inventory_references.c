#include "load/inventory_references.h"

#include "expand/view.h"
#include "load/views.h"
#include "symbols/dependency_scope.h"
#include "syntax/reference.h"

typedef struct {
    Config *config;
    ReferencedNames *referenced;
    Arena *scratch;
    Str text;             /* that is being scanned */
    Map name_prefixes;    /* the literal starts of computed names */
    SymbolSet expanded;   /* the names that the texts with computed names look up */
    bool needs_expansion; /* `text` has a computed name */
    bool has_computed_name;
} ReferenceScan;

static void add_name_use(void *context, NameUse use)
{
    ReferenceScan *scan = context;
    const char *after = use.name.ptr + use.name.len;
    if (use.is_prefix)
        map_add(&scan->name_prefixes, use.name);
    else
        referenced_names_add(scan->referenced, use.name,
                             after < scan->text.ptr + scan->text.len && *after == ':');
    scan->needs_expansion |= use.is_prefix;
}

/* Adds the items of the expanded `list`, which are names. */
static void add_list_items(ReferenceScan *scan, Str list)
{
    for (Str item; str_next_item(&list, &item);)
        referenced_names_add(scan->referenced, item, false);
}

/* Expands `text` for each daemon that it can differ for, and records the names that are looked up.
 */
static void expand_text(ReferenceScan *scan, Str text, Span span, bool is_name_list)
{
    Config *config = scan->config;
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    scope.references = &scan->expanded;
    const Value *value = view_expand_text(config->default_view, scan->scratch, text, span);
    Views views = config_list_views(config, scan->scratch, value->prefix_dependencies);
    VEC_EACH (view, &views) {
        value = view_expand_text(*view, scan->scratch, text, span);
        if (is_name_list && !(value->flags & VALUE_FAILED))
            add_list_items(scan, value_get_text(config, value));
    }
    scan->has_computed_name |= dependency_scope_end_isolated(&scope) || !is_name_list;
}

static void scan_text(ReferenceScan *scan, Str text, Span span)
{
    scan->text = text;
    scan->needs_expansion = false;
    reference_visit_name_uses(text, add_name_use, scan);
    if (scan->needs_expansion)
        expand_text(scan, text, span, false);
}

/* Adds the name in a condition of the form `defined NAME`. */
static void scan_defined_test(ReferenceScan *scan, Str condition, Span span)
{
    Str word;
    if (!str_next_token(&condition, " \t!", &word) || !str_equal_nocase(word, STR("defined")) ||
        !str_next_item(&condition, &word))
        return;
    size_t dollar = str_find_char(word, '$');
    if (dollar == STR_NONE) {
        referenced_names_add(scan->referenced, word, true);
    } else {
        map_add(&scan->name_prefixes, str_slice(word, 0, dollar));
        expand_text(scan, word, span, false);
    }
}

static void scan_assignment(ReferenceScan *scan, const Assignment *assignment)
{
    const Statement *statement = assignment->statement;
    Str name = assignment->symbol->name;
    scan_text(scan, statement->name, statement->span);
    scan_text(scan, statement->value, statement->span);
    /* A daemon publishes the macros that these lists name. */
    if ((str_has_suffix_nocase(name, STR("_ATTRS")) ||
         str_has_suffix_nocase(name, STR("_EXPRS"))) &&
        assignment->symbol->knob)
        expand_text(scan, statement->value, statement->span, true);
}

static void scan_control_statements(ReferenceScan *scan, const ConfigFile *file)
{
    VEC_EACH (statement, &file->statements) {
        if (statement->kind == STATEMENT_ASSIGN)
            continue;
        scan_text(scan, statement->value, statement->span);
        scan_text(scan, statement_get_qualifier(statement), statement->span);
        if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_ELIF)
            scan_defined_test(scan, statement->value, statement->span);
    }
}

static void add_computed_names(ReferenceScan *scan)
{
    Config *config = scan->config;
    for (size_t id = 0; scan->name_prefixes.count && id < config_count_symbols(config); id++) {
        const Symbol *symbol = config_get_symbol(config, id);
        if (!symbol_set_contains(&scan->expanded, symbol) &&
            !symbol_set_contains(&config->load_references, symbol))
            continue;
        for (size_t i = 0; i < scan->name_prefixes.count; i++)
            if (str_has_prefix_nocase(symbol->name, scan->name_prefixes.entries[i].key))
                referenced_names_add(scan->referenced, symbol->name, true);
    }
}

bool config_collect_references(Config *config, ReferencedNames *referenced)
{
    Arena *scratch = arena_create_child(config->host_arena);
    ReferenceScan scan = {config, referenced, scratch, .name_prefixes = {.arena = scratch},
                          .expanded = {.arena = scratch}};
    /* An expansion may load another table. */
    for (size_t i = 0; i < config->tables.count; i++) {
        const AssignmentTable *table = config->tables.items[i];
        VEC_EACH (assignment, &table->assignments)
            if ((*assignment)->statement)
                scan_assignment(&scan, *assignment);
        VEC_EACH (origin, &table->origins)
            if ((*origin)->file)
                scan_control_statements(&scan, (*origin)->file);
    }
    add_computed_names(&scan);
    arena_free(scratch);
    return scan.has_computed_name;
}

bool facts_have_same_names(Facts *a, Facts *b)
{
    bool is_equal = facts_count_explicit(a) == facts_count_explicit(b);
    for (size_t i = 0; is_equal && i < facts_count_explicit(a); i++)
        is_equal = facts_get(b, facts_get_explicit(a, i)->name) != nullptr;
    return is_equal;
}
