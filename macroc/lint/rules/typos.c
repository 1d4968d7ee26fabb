/* Names that nothing reads: mistyped knobs, and macros that are left over. */
#include "lint/rules/checks.h"

DEFINE_RULE(
    MISSPELLED_KNOB, NAMES, 70, "misspelled-knob", AS_WARNING, NO_FIX,
    "a name that nothing reads is close to that of a knob",
    "Any name may be set, so HTCondor reports nothing, and the knob that was meant keeps its "
    "default. A name is close if it is within two edits, omits the last word, or is a "
    "plural for `_NAMES`.",
    "", "CGROUP_MEMORY_LIMIT = none\n", "CGROUP_MEMORY_LIMIT_POLICY = none\n",
    ON_SYMBOL(30, WHEN_UNREFERENCED, check_spelling));

DEFINE_RULE(UNUSED_MACRO, NAMES, 80, "unused-macro", AS_NOTE, NO_FIX, "nothing reads this name",
            "It is not an HTCondor knob, and nothing refers to it, tests it or advertises it. It "
            "may be left over, or an invented knob. If a script of the site reads it, name it "
            "with `--declare`.",
            "", "WRAPPER_FOR_EVERY_JOB = /usr/local/bin/wrap\n",
            "USER_JOB_WRAPPER = /usr/local/bin/wrap\n");

static constexpr size_t MAX_DAEMONS = 256;

static Str correct_word(Lint *lint, Str name, Str word)
{
    Str head = str_slice(name, 0, (size_t)(word.ptr - name.ptr));
    Str words = name_class_get_members(CLASS_FAMILY_WORD);
    for (Str other; str_next_item(&words, &other);) {
        unsigned max_edits = other.len < 8 ? 1 : 2;
        unsigned edits = str_compute_edit_distance(word, other, max_edits);
        if (!edits || edits > max_edits)
            continue;
        Str corrected = STR_JOIN(lint->arena, head, other, str_skip(name, head.len + word.len));
        const Knob *knob = catalog_find_knob(corrected, str_hash_nocase(corrected));
        if (knob && knob_get_presence(knob, lint->release->version) != KNOB_NO_LONGER_READ)
            return corrected;
    }
    return STR("");
}

static Str find_similar_family_knob(Lint *lint, Str name)
{
    Str corrected = STR("");
    Str rest = name.len > 2 && name.len < UINT8_MAX && name_is_in_class(name, CLASS_FAMILY_INITIALS)
                   ? name
                   : STR("");
    for (Str word; !corrected.len && str_next_token(&rest, "_", &word);)
        corrected = word.len > 2 ? correct_word(lint, name, word) : corrected;
    return corrected;
}

Str strip_digits(Lint *lint, Str name)
{
    Buf letters = {.arena = lint->arena};
    for (size_t i = 0; i < name.len; i++)
        if (!is_digit(name.ptr[i]))
            buf_add_char(&letters, name.ptr[i]);
    return buf_get_str(&letters);
}

static bool is_likely_typo(Lint *lint, Str name, SimilarKnob similar)
{
    Str other = knob_get_name(similar.knob);
    if (knob_get_presence(similar.knob, lint->release->version) > KNOB_MAY_BE_READ ||
        knob_get_notes(similar.knob) & (NOTE_UNREAD | NOTE_MACRO | NOTE_BUILTIN))
        return false;
    /* CONDOR_HOST2 is named after a knob on purpose. */
    if (!str_equal(name, strip_digits(lint, name)) &&
        str_equal_nocase(strip_digits(lint, name), strip_digits(lint, other)))
        return false;
    if (catalog_find_open_family(name) && name.len < strlen("CGROUP_MEMORY_LIMIT"))
        return false;
    return similar.similarity == SIMILAR_LAST_WORD ? str_has_char(name, '_') : name.len > 3;
}

/* RACK12_POWER and SCHEDD2_NAME are the site's own; HTCondor has only EC2_, S3_ and the like. */
static bool is_numbered_name(Str name)
{
    size_t letters = 0;
    while (letters < name.len && is_alpha(name.ptr[letters]))
        letters++;
    size_t end = letters;
    while (end < name.len && is_digit(name.ptr[end]))
        end++;
    return letters > 3 && end > letters && (end == name.len || name.ptr[end] == '_') &&
           !(letters > 4 && name_is_in_class(name, CLASS_VERSIONED_NAME));
}

static Str find_similar_knob(Lint *lint, Str name)
{
    if (is_numbered_name(name))
        return STR("");
    SimilarKnob similar[4];
    size_t count = catalog_find_similar_knobs(name, similar, COUNT(similar));
    for (size_t i = 0; i < count; i++)
        if (is_likely_typo(lint, name, similar[i]))
            return knob_get_name(similar[i].knob);
    return find_similar_family_knob(lint, name);
}

static bool is_daemon_knob(Lint *lint, Str name)
{
    /* A daemon may have its program and its knobs, and be left off the list. */
    Str stem = str_slice(name, 0, str_find_last_char(name, '_'));
    const Symbol *program = stem.len < name.len ? config_find_symbol(lint->config, stem) : nullptr;
    if (program && program->flags & SYMBOL_IS_SET && catalog_find_daemon_family(name, stem))
        return true;
    const ListItemSet *daemons = lint_get_item_set(lint, name_class_get_members(CLASS_DAEMON_LIST));
    for (size_t i = 0; i < daemons->items.count && i < MAX_DAEMONS; i++) {
        Str daemon = daemons->items.entries[i].key;
        if (catalog_find_daemon_family(name, daemon))
            return true;
    }
    return daemons->items.count > MAX_DAEMONS;
}

static bool is_in_use(Lint *lint, Str name)
{
    const Symbol *symbol = config_find_symbol(lint->config, name);
    return (symbol && symbol->flags & SYMBOL_IS_DEFERRED) ||
           lint_get_name_uses(lint, name) & NAME_USE_READ || is_daemon_knob(lint, name);
}

void report_misspelled_knob(Lint *lint, const Statement *statement, Str suggestion)
{
    Str name = strip_name_prefix(statement->name);
    Span span = statement_get_name_span(statement);
    Finding *finding = lint_report_finding(lint, RULE_MISSPELLED_KNOB, span,
                                           "HTCondor has no knob `%s`, so this line does nothing",
                                           lint_quote_text(lint, statement->name));
    finding_add_help(finding, "did you mean `%s`?", lint_quote_text(lint, suggestion));
    span.start = str_has_char(suggestion, '.') ? span.start : span.end - (uint32_t)name.len;
    if (!(statement->flags & STATEMENT_HAS_BAD_NAME))
        finding_add_edit(finding, span, suggestion, false);
}

static void check_name(Lint *lint, const Statement *statement, Str name, bool reports_unused)
{
    Str suggestion = find_similar_knob(lint, name);
    if ((!suggestion.len && !reports_unused) ||
        (str_has_char(name, '.') && !str_has_prefix_nocase(name, STR("GROUP_"))) ||
        is_in_template(statement) || lint_get_root_cause(lint, statement) || is_in_use(lint, name))
        return;
    if (suggestion.len) {
        report_misspelled_knob(lint, statement, suggestion);
    } else if (!catalog_find_open_family(name)) {
        Finding *finding = lint_report_finding(
            lint, RULE_UNUSED_MACRO, statement_get_name_span(statement),
            "%s is not an HTCondor knob, and nothing refers to it", lint_quote_text(lint, name));
        finding_add_help(finding,
                         "remove it, or name it with --declare if another program reads it");
    }
}

void check_spelling(Lint *lint, Symbol *symbol)
{
    const Assignment *latest = lint_get_last_assignment(lint, symbol);
    if (!latest)
        return;
    const Assignment *first = latest;
    while (first->previous)
        first = first->previous;
    if (first->statement) /* otherwise it is a fact, or declared */
        check_name(lint, latest->statement, symbol_get_plain_name(symbol),
                   !lint->for_compile && !lint->is_incomplete);
}

void check_statement_spelling(Lint *lint, const Statement *statement)
{
    Str name = statement->name;
    const Symbol *symbol = config_find_symbol(lint->config, name);
    if (!(symbol && symbol->flags & SYMBOL_IS_SET) &&
        !catalog_find_knob(name, str_hash_nocase(name)))
        check_name(lint, statement, strip_name_prefix(name), false);
}

/* Any word fits SLOT_TYPE_n_<NAME>, since it may be an attribute of those slots. */
void check_slot_type_spelling(Lint *lint, const Symbol *symbol)
{
    Str name = strip_name_prefix(symbol->name);
    Str word = strip_numbered_prefix(name, STR("SLOT_TYPE_"));
    Str words = word.len ? name_class_get_members(CLASS_SLOT_TYPE_SUFFIX) : STR("");
    for (Str other; str_next_item(&words, &other);) {
        unsigned max_edits = other.len < 8 ? 1 : 2;
        unsigned edits = str_compute_edit_distance(word, other, max_edits);
        const Assignment *latest = lint_get_last_assignment(lint, symbol);
        if (edits && edits <= max_edits && latest && !is_in_use(lint, word) &&
            !is_in_use(lint, name))
            report_misspelled_knob(lint, latest->statement,
                                   str_printf(lint->arena, "%.*s%.*s", (int)(name.len - word.len),
                                              name.ptr, STR_ARG(other)));
    }
}

/* Any prefix is a local name, but one that is nearly a subsystem is seldom meant so. */
void check_prefix_spelling(Lint *lint, const Symbol *symbol, Str prefix, Str name)
{
    Str subsystems = name_class_get_members(CLASS_COMMON_PREFIX);
    const Assignment *latest = lint_get_last_assignment(lint, symbol);
    if (!latest || !str_equal(prefix, strip_digits(lint, prefix)))
        return;
    for (Str other; str_next_item(&subsystems, &other);) {
        if (str_compute_edit_distance(prefix, other, 1) != 1 ||
            resolve_is_referenced(lint->config, symbol) ||
            (lint_get_name_uses(lint, prefix) & NAME_USE_WORD &&
             !catalog_find_knob(prefix, str_hash_nocase(prefix))))
            continue;
        report_misspelled_knob(lint, latest->statement,
                               STR_JOIN(lint->arena, other, STR("."), name));
        return;
    }
}
