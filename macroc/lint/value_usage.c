/* Usage bits start at knobs and conditions, and propagate along references with a worklist. */
#include "lint/value_usage.h"

#include "lint/values.h"
#include "syntax/reference.h"

typedef struct UsageNode {
    unsigned usage;
    VEC(struct UsageNode *) references; /* those outside string literals */
} UsageNode;

/* The state of a scan over the references of one statement. */
typedef struct {
    Map *nodes;
    UsageNode *owner;
    Str value;
    size_t offset;
    bool in_string; /* at `offset` */
} ReferenceScan;

bool knob_is_address_or_path(const Knob *knob, Str name)
{
    return knob_get_type(knob) == KNOB_PATH ||
           has_any_suffix(name, "_HOST _HOSTS _DOMAIN _DOMAIN_NAME _HOSTNAME _INTERFACE "
                                "_DIR _CAFILE _CERTFILE _KEYFILE") ||
           has_any_prefix(name, "ALLOW_ DENY_ FLOCK_ CCB_ADDRESS CONDOR_ADMIN");
}

static unsigned get_knob_usage(Str name)
{
    const Knob *knob = name.len ? catalog_find_knob(name, str_hash_nocase(name)) : nullptr;
    if (!knob)
        return 0;
    switch (knob_get_type(knob)) {
    case KNOB_PATH:
        return USAGE_PATH;
    case KNOB_REGEX:
        return USAGE_TEXT;
    case KNOB_ANY:
    case KNOB_STRING:
        bool is_parsed =
            knob_is_address_or_path(knob, name) ||
            knob_get_notes(knob) & (NOTE_SLOT_TYPE | NOTE_TF_THEN_BOOL | NOTE_ATTR | NOTE_DEBUG);
        return is_parsed ? USAGE_PARSED : USAGE_TEXT;
    default:
        return USAGE_PARSED;
    }
}

static UsageNode *get_node(Map *nodes, Str name)
{
    name = strip_name_prefix(name);
    MapEntry *entry = map_ensure_entry(nodes, name);
    if (!entry->value) {
        UsageNode *node = entry->value = NEW(nodes->arena, UsageNode);
        node->usage = get_knob_usage(name);
    }
    return entry->value;
}

static void add_reference(void *context, NameUse mention)
{
    ReferenceScan *scan = context;
    for (; scan->offset < scan->value.len && scan->value.ptr + scan->offset < mention.name.ptr;
         scan->offset++)
        scan->in_string ^= is_quote_at(scan->value, scan->offset);
    UsageNode *node = get_node(scan->nodes, mention.name);
    if (mention.kind == REFERENCE_INT || mention.kind == REFERENCE_REAL ||
        mention.kind == REFERENCE_EVAL)
        node->usage |= USAGE_PARSED;
    else if (scan->in_string)
        node->usage |= USAGE_TEXT;
    else
        VEC_PUSH(scan->nodes->arena, &scan->owner->references, node);
}

static void add_statement(Map *nodes, const Statement *statement)
{
    bool is_assignment = statement->kind == STATEMENT_ASSIGN;
    if (statement->kind == STATEMENT_ERROR || statement->kind == STATEMENT_WARNING)
        return;
    /* Conditions, includes and `use` share the node with the empty name. */
    ReferenceScan scan = {.nodes = nodes,
                          .owner = get_node(nodes, is_assignment ? statement->name : STR("")),
                          .value = statement->value};
    scan.owner->usage |= is_assignment ? 0 : USAGE_PARSED;
    reference_visit_name_uses(statement->value, add_reference, &scan);
    if (is_assignment && is_attribute_list_name(strip_name_prefix(statement->name)))
        for (Str rest = statement->value, item; str_next_item(&rest, &item);)
            get_node(nodes, item)->usage |= USAGE_PARSED;
}

static void compute_usages(Lint *lint)
{
    Map *nodes = &lint->value_usages;
    nodes->arena = lint->config->arena;
    for (size_t i = 0; i < lint->files.count; i++)
        VEC_EACH (statement, &((const Origin *)lint->files.entries[i].value)->file->statements)
            add_statement(nodes, statement);
    VEC(UsageNode *) worklist = {};
    for (size_t i = 0; i < nodes->count; i++)
        VEC_PUSH(nodes->arena, &worklist, (UsageNode *)nodes->entries[i].value);
    while (worklist.count) {
        const UsageNode *node = worklist.items[--worklist.count];
        VEC_EACH (target, &node->references) {
            if (!(node->usage & ~(*target)->usage))
                continue;
            (*target)->usage |= node->usage;
            VEC_PUSH(nodes->arena, &worklist, *target);
        }
    }
}

unsigned lint_get_value_usage(Lint *lint, const Statement *statement)
{
    if (statement->kind != STATEMENT_ASSIGN)
        return USAGE_PARSED;
    if (!lint->value_usages.arena)
        compute_usages(lint);
    return get_node(&lint->value_usages, statement->name)->usage;
}

bool lint_is_used_as_text(Lint *lint, const LintValue *subject)
{
    return lint_get_value_usage(lint, subject->value->assignment->statement) & USAGE_TEXT;
}
