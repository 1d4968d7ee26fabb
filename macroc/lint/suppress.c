#include "lint/suppress.h"

#include "base/limits.h"
#include "base/utf8.h"
#include "diag/container.h"
#include "diag/source_map.h"
#include "expand/view.h"
#include "lint/policy.h"
#include "lint/report.h"
#include "lint/state.h"

#include <pthread.h>

#define DIRECTIVE_PREFIX "macroc:"
#define RULE_UNUSED "unused-suppression"

struct SuppressionStore {
    const SiteRules *site_rules;
    pthread_mutex_t mutex;
    Arena arena;
    Map files;
};

typedef struct {
    SuppressionStore *store;
    const ConfigFile *file;
    Suppressions *found;
    size_t next_statement;
    size_t comment_block_end; /* of the line that follows the current run of comments */
} CommentScanner;

static Suppressions *find_file(const Map *files, const Source *file)
{
    const void *source = source_get_original(file);
    return map_get(files, ADDRESS_KEY(source));
}

static void put_file(Map *files, const Source *file, Suppressions *suppressions)
{
    const void *source = source_get_original(file);
    map_put(files, arena_copy(files->arena, ADDRESS_KEY(source)), suppressions);
}

static bool is_comment(Str line)
{
    return str_has_prefix(str_trim_left(line), STR("#"));
}

/* Returns the first statement that ends after `offset`, or NULL. `offset` must not decrease from
 * one call to the next. */
static const Statement *find_next_statement(CommentScanner *scanner, uint32_t offset)
{
    const Statements *statements = &scanner->file->statements;
    while (scanner->next_statement < statements->count &&
           statements->items[scanner->next_statement].span.end <= offset)
        scanner->next_statement++;
    return scanner->next_statement < statements->count ? &statements->items[scanner->next_statement]
                                                       : nullptr;
}

/* Returns whether `comment` is between the first and the last line of an `@=` value. */
static bool is_inside_block(CommentScanner *scanner, Span comment)
{
    const Statement *statement = find_next_statement(scanner, comment.start);
    return statement && statement->flags & STATEMENT_IS_BLOCK &&
           statement->span.start < comment.start;
}

/* Returns the statement that contains the comment, or that follows it after only other comments. */
static const Statement *find_target_statement(CommentScanner *scanner, Span comment)
{
    if (comment.start >= scanner->comment_block_end) {
        Str rest = str_skip(comment.source->text, comment.start);
        Str line;
        while (str_split_first(&rest, '\n', &line) && is_comment(line))
            continue;
        scanner->comment_block_end = source_get_slice_span(comment.source, line).end;
    }
    const Statement *statement = find_next_statement(scanner, comment.start);
    if (!statement || statement->span.start >= scanner->comment_block_end)
        return nullptr;
    while (statement < &VEC_LAST(&scanner->file->statements) && span_is_directive(statement->span))
        statement++;
    return statement;
}

static Str consume_word(Str *rest)
{
    *rest = str_trim_left(*rest);
    size_t length = 0;
    while (length < rest->len && (is_word_char(rest->ptr[length]) || rest->ptr[length] == '-'))
        length++;
    Str word = str_slice(*rest, 0, length);
    *rest = str_trim_left(str_skip(*rest, length));
    return word;
}

/* A word after a comma is a rule id. After a space, a word that is not one starts the reason. */
static void add_rules(CommentScanner *scanner, Suppression entry, Str words)
{
    size_t before = scanner->found->count;
    for (bool must_be_rule = true;;) {
        Str rule = consume_word(&words);
        if (!rule.len || rule.ptr[0] == '-' ||
            !(must_be_rule || is_known_rule(scanner->store->site_rules, rule)))
            break;
        entry.rule = rule;
        entry.span = source_get_slice_span(entry.span.source, rule);
        VEC_PUSH(&scanner->store->arena, scanner->found, entry);
        must_be_rule = str_has_prefix(words, STR(","));
        words = str_skip(words, must_be_rule);
    }
    if (scanner->found->count == before)
        VEC_PUSH(&scanner->store->arena, scanner->found, entry);
}

/* Other comments that start with "macroc:" are prose. */
static bool is_ignore_directive(Str verb)
{
    return str_compute_edit_distance(str_slice(verb, 0, strlen("ignore")), STR("ignore"), 2) <= 2 ||
           str_has_prefix_nocase(verb, STR("disable"));
}

static void scan_line(CommentScanner *scanner, Str line, uint32_t line_start)
{
    Str comment = str_trim(line);
    Str words = comment;
    while (str_has_prefix(words, STR("#")))
        words = str_trim_left(str_skip(words, 1));
    if (words.len == comment.len || !str_has_prefix_nocase(words, STR(DIRECTIVE_PREFIX)))
        return;
    words = str_skip(words, strlen(DIRECTIVE_PREFIX));
    Str verb = consume_word(&words);
    Suppression entry = {.span = source_get_slice_span(&scanner->file->source, comment)};
    if (!is_ignore_directive(verb) || is_inside_block(scanner, entry.span))
        return;
    entry.is_whole_file = str_equal_nocase(verb, STR("ignore-file"));
    entry.is_malformed = !entry.is_whole_file && !str_equal_nocase(verb, STR("ignore"));
    entry.last_offset = UINT32_MAX;
    if (!entry.is_whole_file) {
        entry.statement = find_target_statement(scanner, entry.span);
        Span scope = entry.statement ? entry.statement->span : entry.span;
        entry.first_offset = scope.start < line_start ? scope.start : line_start;
        entry.last_offset = scope.end;
    }
    add_rules(scanner, entry, entry.is_malformed ? STR("") : words);
}

static int compare_rule_and_end(const Suppression *a, Str rule, uint32_t last)
{
    int order = str_compare_nocase(a->rule, rule);
    return order ? order : (a->last_offset > last) - (a->last_offset < last);
}

static int compare_suppressions(const void *left, const void *right)
{
    const Suppression *a = left;
    const Suppression *b = right;
    int order = compare_rule_and_end(a, b->rule, b->last_offset);
    return order ? order : (a->span.start > b->span.start) - (a->span.start < b->span.start);
}

static void map_suppression_to_original(Suppression *entry)
{
    if (!entry->is_whole_file) {
        Span scope =
            span_get_original((Span){entry->span.source, entry->first_offset, entry->last_offset});
        entry->first_offset = scope.start;
        /* Another arm of a conditional may end later in the line. */
        size_t distance = str_find_char(str_skip(scope.source->text, scope.end), '\n');
        entry->last_offset =
            scope.end + (uint32_t)(entry->span.source->map && distance != STR_NONE ? distance : 0);
    }
    entry->span = span_get_original(entry->span);
}

static void scan_file(void *context)
{
    CommentScanner *scanner = context;
    const Source *source = &scanner->file->source;
    scanner->found = find_file(&scanner->store->files, source);
    if (scanner->found)
        return;
    scanner->found = NEW(&scanner->store->arena, Suppressions);
    Str rest = str_skip(source->text, utf8_get_bom_length(source->text));
    for (uint32_t line_start = 0; rest.len;
         line_start = source_get_slice_span(source, rest).start) {
        Str line;
        str_split_first(&rest, '\n', &line);
        scan_line(scanner, line, line_start);
    }
    VEC_EACH (entry, scanner->found)
        map_suppression_to_original(entry);
    VEC_SORT(scanner->found, compare_suppressions);
    put_file(&scanner->store->files, source, scanner->found);
}

static void release_store(void *store)
{
    arena_free(&((SuppressionStore *)store)->arena);
}

SuppressionStore *suppression_store_create(Arena *arena, const SiteRules *site_rules)
{
    SuppressionStore *store = NEW(arena, SuppressionStore);
    *store = (SuppressionStore){.site_rules = site_rules,
                                .mutex = PTHREAD_MUTEX_INITIALIZER,
                                .files = {.arena = &store->arena, .is_case_sensitive = true}};
    arena_defer(arena, release_store, store);
    return store;
}

/* Colons are rare in configuration, and memchr is fast. */
static bool has_directive_prefix(Str text)
{
    for (Str before; str_split_first(&text, ':', &before);)
        if (str_has_suffix_nocase(before, STR("macroc")))
            return true;
    return false;
}

Map suppressions_collect_for_config(SuppressionStore *store, Config *config)
{
    Map files = {.arena = config->arena, .is_case_sensitive = true};
    VEC_EACH (table, &config->tables) {
        VEC_EACH (origin, &(*table)->origins) {
            const ConfigFile *file = (*origin)->file;
            if (!file || file->source.kind == SOURCE_TEMPLATE || (*origin)->kind == ORIGIN_USE ||
                find_file(&files, &file->source) || !has_directive_prefix(file->source.text))
                continue;
            CommentScanner scanner = {.store = store, .file = file};
            pthread_mutex_lock(&store->mutex);
            bool succeeded = arena_try(&store->arena, scan_file, &scanner);
            pthread_mutex_unlock(&store->mutex);
            if (!succeeded)
                arena_raise_oom(config->arena);
            put_file(&files, &file->source, scanner.found);
        }
    }
    return files;
}

const Map *suppressions_get_all(const SuppressionStore *store)
{
    return &store->files;
}

/* Returns the first suppression of `rule` that extends to the end of the range, if it also covers
 * its start; else NULL. */
static Suppression *find_suppression(const Suppressions *file, Str rule, uint32_t last,
                                     uint32_t offset)
{
    size_t low = 0;
    for (size_t high = file->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_rule_and_end(&file->items[middle], rule, last) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == file->count)
        return nullptr;
    Suppression *found = &file->items[low];
    return str_equal_nocase(found->rule, rule) && found->first_offset <= offset ? found : nullptr;
}

bool suppressions_match_finding(const Map *suppressions, const Finding *finding)
{
    const Suppressions *file = find_file(suppressions, finding->span.source);
    if (!file)
        return false;
    Str rule = str_from_c(finding->rule);
    uint32_t offset = span_get_original(finding->span).start;
    Suppression *suppression = find_suppression(file, rule, offset, offset);
    suppression = suppression ? suppression : find_suppression(file, rule, UINT32_MAX, offset);
    if (suppression && !suppression->is_used)
        suppression->is_used = true;
    return suppression != nullptr;
}

static void add_unevaluated_statement(Map *unevaluated, const void *statement)
{
    map_add(unevaluated, arena_copy(unevaluated->arena, ADDRESS_KEY(statement)));
}

static bool has_suppressions(const Map *suppressions, const Statement *statement)
{
    return statement && find_file(suppressions, statement->span.source);
}

/* Returns the statements that were skipped or whose value is unknown, which most rules ignore. */
static Map find_unevaluated_statements(const Map *suppressions, Config *config, Arena *arena)
{
    Map unevaluated = {.arena = arena, .is_case_sensitive = true};
    VEC_EACH (table, &config->tables) {
        VEC_EACH (skipped, &(*table)->skipped)
            if (has_suppressions(suppressions, skipped->statement))
                add_unevaluated_statement(&unevaluated, skipped->statement);
        VEC_EACH (each, &(*table)->assignments) {
            const Assignment *assignment = *each;
            if (has_suppressions(suppressions, assignment->statement) &&
                (assignment->origin->is_uncertain ||
                 view_get_value(config->default_view, assignment->symbol)->flags & VALUE_UNKNOWN))
                add_unevaluated_statement(&unevaluated, assignment->statement);
        }
    }
    return unevaluated;
}

void suppressions_mark_evaluated(const Map *suppressions, Config *config)
{
    if (!suppressions->count)
        return;
    Arena *arena = arena_create_child(config->arena);
    Map unevaluated = find_unevaluated_statements(suppressions, config, arena);
    for (size_t i = 0; i < suppressions->count; i++) {
        VEC_EACH (entry, (Suppressions *)suppressions->entries[i].value) {
            const void *statement = entry->statement;
            if (!map_get(&unevaluated, ADDRESS_KEY(statement)))
                entry->was_evaluated = true;
        }
    }
    arena_free(arena);
}

/* Returns a key that is equal for one comment, whichever tree read it and by whichever path. */
static Str build_comment_key(Arena *arena, Span span)
{
    return str_printf(arena, "%ju %ju %u", (uintmax_t)span.source->device,
                      (uintmax_t)span.source->inode, span_map_to_container(span).start);
}

void suppressions_merge_usage(Arena *scratch, SuppressionStore *const *stores, size_t count,
                              bool has_all_trees)
{
    Map used_comments = {.arena = scratch, .is_case_sensitive = true};
    VEC(Suppression *) unused = {};
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < stores[i]->files.count; j++) {
            VEC_EACH (entry, (Suppressions *)stores[i]->files.entries[j].value) {
                if (!entry->is_used)
                    VEC_PUSH(scratch, &unused, entry);
                else if (entry->span.source->kind == SOURCE_FILE)
                    map_add(&used_comments, build_comment_key(scratch, entry->span));
            }
        }
    }
    VEC_EACH (entry, &unused) {
        (*entry)->is_used = map_get(&used_comments, build_comment_key(scratch, (*entry)->span));
        (*entry)->was_evaluated = has_all_trees && (*entry)->was_evaluated;
    }
}

/* A rule whose example needs facts may report only on hosts that were not checked. */
static bool is_fact_dependent_rule(Str id)
{
    Rule rule;
    return rule_find_by_id(id, &rule) && strstr(rule.options, "--fact");
}

static void report_unused_suppression(const Suppression *entry, Findings *findings)
{
    Finding *finding = findings_add(findings, SEVERITY_WARNING, RULE_UNUSED, entry->span,
                                    "unused suppression: no `%.*s` finding matches this comment",
                                    STR_ARG(entry->rule));
    if (entry->statement || entry->is_whole_file)
        finding_add_help(finding, "remove it, or it may hide a later mistake");
    else
        finding_add_help(finding,
                         "put it directly above the statement, with no blank line between");
}

static void report_unknown_rule(const SuppressionStore *store, const Suppression *entry,
                                Findings *findings)
{
    if (!entry->rule.len) {
        finding_add_help(findings_add(findings, SEVERITY_WARNING, RULE_UNUSED, entry->span,
                                      entry->is_malformed
                                          ? "unknown directive in a `# macroc:` comment"
                                          : "this comment names no rule to ignore"),
                         "write `# macroc: ignore RULE`, or `# macroc: ignore-file RULE`");
        return;
    }
    Str nearest = find_nearest_rule(store->site_rules, entry->rule);
    Finding *finding = add_unknown_rule(findings, RULE_UNUSED, entry->span, entry->rule, nearest);
    finding->severity = SEVERITY_WARNING;
    if (nearest.len)
        finding_add_edit(finding, entry->span, nearest, false);
}

void suppressions_report_unused(const SuppressionStore *store, bool checked_all_hosts,
                                Findings *findings)
{
    size_t max_count = findings->list.count + LIMIT_FINDINGS;
    for (size_t i = 0; i < store->files.count; i++) {
        VEC_EACH (entry, (Suppressions *)store->files.entries[i].value) {
            if (entry->is_used || str_equal_nocase(entry->rule, STR(RULE_UNUSED)))
                continue;
            size_t count = findings->list.count;
            if (!is_known_rule(store->site_rules, entry->rule))
                report_unknown_rule(store, entry, findings);
            else if (entry->was_evaluated &&
                     (checked_all_hosts || !is_fact_dependent_rule(entry->rule)))
                report_unused_suppression(entry, findings);
            if (findings->list.count > count &&
                suppressions_match_finding(&store->files, VEC_LAST(&findings->list)))
                findings->list.count = count;
            if (findings->list.count > max_count) {
                findings->list.count = max_count;
                report_finding_limit(findings, SEVERITY_WARNING, entry->span);
                return;
            }
        }
    }
}
