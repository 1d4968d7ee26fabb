#include "lint/sources.h"

#include "syntax/append.h"
constexpr int MAX_PATTERNS = 64;

/* A name that is computed during expansion: $(HEAD_$(X)_TAIL). */
typedef struct {
    Str prefix, suffix;
} NamePattern;

typedef struct NameUseIndex {
    const Map *symbols;
    uint8_t *by_symbol;
    size_t symbol_count;
    Map others; /* to a uint8_t */
    VEC(NamePattern) patterns;
} NameUseIndex;

static void record_unread_sources(Lint *lint, const AssignmentTable *table)
{
    lint->is_fragment |= config_is_fragment(lint->config) ||
                         (table->is_incomplete && config_allows_missing_sources(lint->config));
    lint->is_incomplete |= lint->is_fragment;
    if (!table->is_incomplete)
        return;
    bool is_template_missing = false;
    bool is_file_missing = false;
    VEC_EACH (finding, &table->findings.list) {
        Str rule = str_from_c((*finding)->rule);
        is_template_missing |= str_equal(rule, STR("unknown-template"));
        is_file_missing |= !is_word_in_list(rule, "unknown-template syntax byte-order-mark");
    }
    lint->is_template_missing |= is_template_missing;
    lint->is_incomplete |= is_file_missing || !is_template_missing;
}

void lint_index_files(Lint *lint)
{
    VEC_EACH (table, &lint->config->tables) {
        record_unread_sources(lint, *table);
        VEC_EACH (origin, &(*table)->origins) {
            if (!(*origin)->file)
                continue;
            MapEntry *entry = map_ensure_entry(&lint->files, ADDRESS_KEY((*origin)->file));
            entry->value = entry->value ? entry->value : (void *)*origin;
        }
    }
}

const Origin *lint_find_origin(const Lint *lint, Span span)
{
    static_assert(offsetof(ConfigFile, source) == 0, "a file has the address of its source");
    return map_get(&lint->files, ADDRESS_KEY(span.source));
}

const Statement *lint_find_statement(const Lint *lint, Span span)
{
    const Origin *origin = lint_find_origin(lint, span);
    if (!origin)
        return nullptr;
    const Statements *statements = &origin->file->statements;
    size_t low = 0;
    for (size_t high = statements->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (statements->items[middle].span.start <= span.start)
            low = middle + 1;
        else
            high = middle;
    }
    bool is_inside = low && span.start <= statements->items[low - 1].span.end;
    return is_inside ? &statements->items[low - 1] : nullptr;
}

bool assignment_has_self_reference(const Assignment *assignment)
{
    if (statement_find_append_operator(assignment->statement).text.len)
        return true;
    Str name = assignment->symbol->name;
    Str rest = assignment->statement->value;
    for (Reference reference; reference_find_next_nested(&rest, &reference);)
        if (str_equal_nocase(reference.name, name) ||
            str_equal_nocase(reference.name, strip_name_prefix(name)))
            return true;
    return false;
}

static void record_statement_use(Lint *lint, const Statement *const *statement, StatementUse use)
{
    MapEntry *entry = map_ensure_entry(&lint->uses, ADDRESS_KEY(*statement));
    entry->value = entry->value ? entry->value : NEW(lint->config->arena, StatementUse);
    StatementUse *known = entry->value;
    *known = use > *known ? use : *known;
}

static void record_history(Lint *lint, const Assignment *assignment)
{
    for (bool is_live = true; assignment && assignment->statement;
         assignment = assignment->previous) {
        record_statement_use(lint, &assignment->statement, is_live ? USE_LIVE : USE_REPLACED);
        is_live = is_live && assignment->previous &&
                  (assignment->origin->is_uncertain || assignment_has_self_reference(assignment));
    }
}

static void record_histories(Lint *lint, const Symbol *symbol)
{
    VEC_EACH (table, &lint->config->tables) {
        record_history(lint, assignment_table_get_latest(*table, symbol));
        if (!(symbol->flags & SYMBOL_HISTORY_DIFFERS))
            return;
    }
}

/* Scans only the history of the name that `statement` sets, and caches the result. */
StatementUse lint_get_statement_use(Lint *lint, const Statement *statement)
{
    Config *config = lint->config;
    if (!lint->uses.arena) {
        lint->uses = (Map){.arena = config->arena, .is_case_sensitive = true};
        lint->indexed_names = (Map){.arena = config->arena};
        VEC_EACH (table, &config->tables)
            VEC_EACH (skipped, &(*table)->skipped)
                record_statement_use(lint, &skipped->statement, USE_SKIPPED);
    }
    const Symbol *symbol = config_find_symbol(config, statement->name);
    if (symbol && map_add(&lint->indexed_names, symbol->name))
        record_histories(lint, symbol);
    const StatementUse *use = map_get(&lint->uses, ADDRESS_KEY(statement));
    return use ? *use : USE_LIVE;
}

/* Returns the NAME_USE_ bits of `name`, or NULL if it is absent and is not to be added. Most words
 * are names that have a symbol. */
static uint8_t *get_use_flags(NameUseIndex *name_uses, Str name, bool should_insert)
{
    uint32_t hash = str_hash_nocase(name);
    const Symbol *symbol = map_get_hashed(name_uses->symbols, name, hash);
    if (symbol && symbol->id < name_uses->symbol_count)
        return &name_uses->by_symbol[symbol->id];
    if (!should_insert)
        return map_get_hashed(&name_uses->others, name, hash);
    MapEntry *entry = map_ensure_entry_hashed(&name_uses->others, name, hash);
    return entry->value = entry->value ? entry->value : NEW(name_uses->others.arena, uint8_t);
}

static size_t get_word_length(Str text)
{
    return str_skip_class(text, 0, CHAR_WORD);
}

/* `body` follows `$(`. */
static void record_name_pattern(NameUseIndex *name_uses, Str body)
{
    Str head = str_slice(body, 0, get_word_length(body));
    Str inner = str_slice(body, head.len, head.len + UINT8_MAX);
    if (!str_has_prefix(inner, STR("$")) || name_uses->patterns.count == MAX_PATTERNS)
        return;
    Str rest = str_skip(inner, str_find_char(inner, ')') + 1);
    Str tail = str_slice(rest, 0, get_word_length(rest));
    if (head.len || tail.len)
        VEC_PUSH(name_uses->others.arena, &name_uses->patterns, (NamePattern){head, tail});
}

/* `own` are the NAME_USE_ bits of the name that the statement sets, or NULL. */
static void record_name_uses(NameUseIndex *name_uses, Str text, const uint8_t *own_flags,
                             unsigned context_flags)
{
    bool is_reference = false;
    for (size_t at = 0; at < text.len;) {
        size_t start = at;
        at = str_skip_class(text, at, CHAR_WORD);
        if (at == start) {
            is_reference = text.ptr[at++] == '(' && start && text.ptr[start - 1] == '$';
            if (is_reference && at < text.len && text.ptr[at] == '$')
                record_name_pattern(name_uses, str_skip(text, at));
            continue;
        }
        while (is_reference && at < text.len && text.ptr[at] == '.' &&
               str_has_prefix_nocase(str_skip(text, start), STR("GROUP_")))
            at += 1 + get_word_length(str_skip(text, at + 1));
        int next = at < text.len ? (uint8_t)text.ptr[at] : 0;
        if (next == '$' && is_reference) {
            record_name_pattern(name_uses, str_skip(text, start));
        } else if (next == '(' && start && text.ptr[start - 1] == '$') { /* $FUNCTION( */
            is_reference = true;
            at++;
        } else if (next == '.' && is_reference) { /* a prefix */
            at++;
        } else if (!is_digit(text.ptr[start])) {
            uint8_t *use_flags =
                get_use_flags(name_uses, (Str){text.ptr + start, at - start}, true);
            if (use_flags != own_flags)
                *use_flags |=
                    (uint8_t)(context_flags | (is_reference ? NAME_USE_REFERENCE : NAME_USE_WORD));
        }
    }
}

static void index_statement_names(Lint *lint, const Statement *statement)
{
    NameUseIndex *name_uses = lint->name_uses;
    uint8_t *own_flags = nullptr;
    unsigned context_flags = 0;
    if (statement->kind == STATEMENT_ASSIGN) {
        own_flags = get_use_flags(name_uses, strip_name_prefix(statement->name), true);
        *own_flags |= NAME_USE_ASSIGNED;
        size_t id = (uintptr_t)own_flags - (uintptr_t)name_uses->by_symbol;
        const Symbol *symbol =
            id < name_uses->symbol_count ? config_get_symbol(lint->config, id) : nullptr;
        KnobType type = symbol && symbol->knob ? knob_get_type(symbol->knob) : KNOB_ANY;
        context_flags =
            type == KNOB_LIST || type == KNOB_PATH || type == KNOB_STRING ? 0 : NAME_USE_EXPRESSION;
        if (type != KNOB_ANY && resolve_is_per_job(symbol, statement->value))
            context_flags |= NAME_USE_PER_JOB;
    } else if (statement->kind == STATEMENT_IF || statement->kind == STATEMENT_ELIF) {
        context_flags = NAME_USE_CONDITION;
    }
    if (statement->flags & STATEMENT_HAS_BAD_NAME)
        record_name_uses(name_uses, statement->name, own_flags, context_flags);
    if (statement->qualifier_length > 1)
        record_name_uses(name_uses, statement_get_qualifier(statement), own_flags, context_flags);
    record_name_uses(name_uses, statement->value, own_flags, context_flags);
}

static void build_name_use_index(Lint *lint)
{
    Config *config = lint->config;
    size_t count = config_count_symbols(config);
    lint->name_uses = NEW(config->arena, NameUseIndex);
    *lint->name_uses = (NameUseIndex){.symbols = &config->symbols,
                                      .by_symbol = NEW_ARRAY(config->arena, uint8_t, count),
                                      .symbol_count = count,
                                      .others = {.arena = config->arena}};
    for (size_t i = 0; i < lint->files.count; i++) {
        const Origin *origin = lint->files.entries[i].value;
        VEC_EACH (statement, &origin->file->statements)
            index_statement_names(lint, statement);
    }
}

unsigned lint_get_name_uses(Lint *lint, Str name)
{
    if (!lint->name_uses)
        build_name_use_index(lint);
    name = strip_name_prefix(name);
    const uint8_t *use_flags = get_use_flags(lint->name_uses, name, false);
    unsigned all = use_flags ? *use_flags : 0;
    VEC_EACH (pattern, &lint->name_uses->patterns)
        if (str_has_prefix_nocase(name, pattern->prefix) &&
            str_has_suffix_nocase(name, pattern->suffix))
            all |= NAME_USE_REFERENCE;
    return all;
}
