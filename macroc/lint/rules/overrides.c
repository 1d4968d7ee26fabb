/* Assignments that undo others by accident. */
#include "base/file.h"
#include "lint/rules/checks.h"

DEFINE_RULE(LOST_APPEND, OVERRIDES, 10, "lost-append", AS_WARNING, NO_FIX,
            "a list is reassigned, and loses what earlier lines added",
            "Daemons, attributes, transforms or cron jobs that another file or a template put in "
            "the list disappear, with no message. To clear a list on purpose, set it to nothing "
            "first.",
            "", "use ROLE : Submit\nDAEMON_LIST = MASTER STARTD\n",
            "use ROLE : Submit\nDAEMON_LIST = $(DAEMON_LIST) STARTD\n");

DEFINE_RULE(
    OVERRIDDEN, OVERRIDES, 20, "overridden", AS_WARNING, NO_FIX,
    "a value is replaced before anything reads it",
    "The last assignment wins, so an edit of the earlier line changes nothing. It is "
    "reported within one file, and for a route or transform that two files define. Other "
    "overrides across files are how configuration is layered.",
    "", "CERTIFICATE_MAPFILE = /etc/condor/ssl.map\nCERTIFICATE_MAPFILE = /etc/condor/krb.map\n",
    "CERTIFICATE_MAPFILE = /etc/condor/krb.map\n",
    ON_SYMBOL(20, WHEN_REASSIGNED, check_assignment_history));

DEFINE_RULE(
    FILE_ORDER, OVERRIDES, 30, "file-order", AS_WARNING, NO_FIX,
    "the numbers of two files do not say which one wins",
    "HTCondor reads a directory in byte order, so `9-x` comes after `10-y`, and of two files "
    "with one number the rest of the name decides. It is reported only where the files "
    "give a knob different values.",
    "",
    "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\n"
    "==> config.d/9-defaults <==\nUPDATE_INTERVAL = 300\n"
    "==> config.d/10-site <==\nUPDATE_INTERVAL = 60\n",
    "LOCAL_CONFIG_DIR = $(CONFIG_ROOT)/config.d\n"
    "==> config.d/09-defaults <==\nUPDATE_INTERVAL = 300\n"
    "==> config.d/10-site <==\nUPDATE_INTERVAL = 60\n");

DEFINE_RULE(SHADOWED_BY_PREFIX, OVERRIDES, 40, "shadowed-by-prefix", AS_WARNING, NO_FIX,
            "a knob is set after its only reader got a value of its own",
            "`SUBSYS.KNOB` overrides `KNOB` in either order, so the later line does nothing.", "",
            "NEGOTIATOR.NEGOTIATOR_CYCLE_DELAY = 5\nNEGOTIATOR_CYCLE_DELAY = 30\n",
            "NEGOTIATOR_CYCLE_DELAY = 30\n");

static constexpr size_t MAX_SCANNED_NAMES = 64;
static constexpr size_t MAX_SCANNED_LIST_BYTES = 1 << 20;

typedef struct {
    Lint *lint;
    View *view;
    Symbol *symbol;
    Map *final_items;     /* of a list, once they are needed */
    size_t scanned_bytes; /* of the lists that were replaced, which may each be long */
} HistoryCheck;

static const Origin *get_file_origin(const Assignment *assignment)
{
    const Origin *origin = assignment->origin;
    while (origin->parent && (!origin->file || origin->file->source.kind == SOURCE_TEMPLATE))
        origin = origin->parent;
    return origin;
}

static bool is_appended_list(const Symbol *symbol)
{
    Str name = strip_name_prefix(symbol->name);
    return knob_get_type(symbol->knob) == KNOB_LIST && name_is_in_class(name, CLASS_APPENDED_LIST);
}

static void add_list_items(Map *set, Str list)
{
    for (Str item; str_next_item(&list, &item);)
        map_add(set, item);
}

static bool check_lost_items(HistoryCheck *history, const Assignment *earlier,
                             const Assignment *later)
{
    Lint *lint = history->lint;
    const Value *final = view_get_value(history->view, history->symbol);
    if (!later->statement->value.len || final->flags & (VALUE_UNKNOWN | VALUE_FAILED) ||
        history->scanned_bytes > MAX_SCANNED_LIST_BYTES)
        return false;
    if (!history->final_items) {
        history->final_items = NEW(lint->arena, Map);
        history->final_items->arena = lint->arena;
        add_list_items(history->final_items, final->text);
        add_list_items(history->final_items,
                       history->symbol->builtin ? history->symbol->builtin->text : STR(""));
    }
    const Value *bound = view_bind_entry(history->view, lint->arena, lookup_result_create(earlier));
    Str rest = view_expand_value(history->view, lint->arena, bound)->text;
    history->scanned_bytes += rest.len;
    Buf lost = {.arena = lint->arena};
    for (Str item; str_next_item(&rest, &item);)
        if (!str_has_char(item, '$') && map_add(history->final_items, item))
            buf_printf(&lost, "%s%.*s", lost.len ? ", " : "", STR_ARG(item));
    if (!lost.len)
        return false;
    Str name = history->symbol->name;
    Finding *finding = lint_report_finding(lint, RULE_LOST_APPEND, assignment_get_span(later),
                                           "this replaces %.*s, and so drops %s", STR_ARG(name),
                                           lint_quote_text(lint, buf_get_str(&lost)));
    finding_set_subject(finding, buf_get_str(&lost));
    finding_add_note(finding, assignment_get_span(earlier), "the list was last added to here");
    if (is_in_template(later->statement)) {
        finding_add_help(finding, "move this line above the other");
        return true;
    }
    finding_add_help(finding, "write `%.*s = $(%.*s) ...`", STR_ARG(name), STR_ARG(name));
    finding_add_edit(finding, statement_get_value_span(later->statement, 0, 0),
                     str_printf(lint->arena, "$(%.*s) ", STR_ARG(name)), false);
    return true;
}

/* Conditions, includes, templates and computed names read values while the files are read. */
static bool can_be_read_between(HistoryCheck *history, const Assignment *earlier,
                                const Assignment *later)
{
    const AssignmentTable *table = history->view->table;
    size_t low = 0;
    for (size_t high = table->origins.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->origins.items[middle]->assignment_index <= earlier->index)
            low = middle + 1;
        else
            high = middle;
    }
    bool has_load_query =
        low < table->origins.count && table->origins.items[low]->assignment_index <= later->index;
    for (size_t index = earlier->index + 1;
         index < later->index && index < earlier->index + MAX_SCANNED_NAMES; index++) {
        const Statement *statement = table->assignments.items[index]->statement;
        has_load_query |= statement && statement->flags & STATEMENT_HAS_BAD_NAME;
    }
    return has_load_query &&
           lint_get_name_uses(history->lint, history->symbol->name) & NAME_USE_READ;
}

static void report_overridden_value(Lint *lint, const Assignment *earlier, const Assignment *later)
{
    Finding *finding = lint_report_finding(lint, RULE_OVERRIDDEN, assignment_get_span(earlier),
                                           "this value of %s is never used",
                                           lint_quote_text(lint, earlier->symbol->name));
    finding_add_note(finding, assignment_get_span(later), "this line replaces it");
    finding_add_help(finding, "remove one of the two");
}

/* Returns the number at the start of `name`, or -1. */
static int64_t parse_leading_number(Str name)
{
    int64_t number;
    return str_parse_int(str_slice(name, 0, str_skip_digits(name, 0)), &number) ? number : -1;
}

static void check_file_order(Lint *lint, const Assignment *earlier, const Assignment *later)
{
    const Origin *first = get_file_origin(earlier);
    const Origin *second = get_file_origin(later);
    if (first->kind != second->kind ||
        (first->kind != ORIGIN_LOCAL_DIR && first->kind != ORIGIN_INPUT))
        return;
    Str earlier_name = path_get_basename(first->label);
    Str later_name = path_get_basename(second->label);
    if (!str_equal(str_slice(first->label, 0, first->label.len - earlier_name.len),
                   str_slice(second->label, 0, second->label.len - later_name.len)) ||
        str_compare(earlier_name, later_name) >= 0 || parse_leading_number(later_name) < 0 ||
        parse_leading_number(later_name) > parse_leading_number(earlier_name))
        return;
    Finding *finding = lint_report_finding(
        lint, RULE_FILE_ORDER, assignment_get_span(later),
        "this value of %s wins over that of `%s`, %s", lint_quote_text(lint, later->symbol->name),
        lint_quote_text(lint, earlier_name),
        parse_leading_number(later_name) == parse_leading_number(earlier_name)
            ? "whose number is the same"
            : "whose number is higher");
    finding_add_note(finding, assignment_get_span(earlier),
                     "files are read in byte order, and this one first");
    finding_add_help(finding, "give the files different numbers of equal width");
}

static bool has_same_value(const Assignment *a, const Assignment *b)
{
    Str first = str_trim(a->statement->value);
    Str second = str_trim(b->statement->value);
    if (a->statement->flags & STATEMENT_HAS_PLUS && a->symbol == b->symbol)
        return false; /* `b` discards what `a` was appended to */
    return str_equal(first, second) ||
           (str_equal_nocase(first, second) && is_word_in_list(first, "true false"));
}

static void check_replacement(HistoryCheck *history, const Assignment *later, bool is_final)
{
    Lint *lint = history->lint;
    const Assignment *earlier = later->previous;
    if ((!earlier->statement->value.len && !assignment_has_self_reference(earlier)) ||
        has_same_value(earlier, later) || lint_get_root_cause(lint, later->statement) ||
        lint_get_root_cause(lint, earlier->statement) ||
        is_stray_origin(lint, earlier->origin->root) ||
        is_stray_origin(lint, later->origin->root) || later->origin->is_uncertain ||
        (later->origin->is_assumed && earlier->origin->is_uncertain) ||
        !get_file_origin(later)->file || !get_file_origin(earlier)->file)
        return;
    bool by_templates = is_in_template(earlier->statement) && is_in_template(later->statement);
    if (is_appended_list(history->symbol) && !by_templates &&
        check_lost_items(history, earlier, later))
        return;
    if (is_in_template(earlier->statement) || is_in_template(later->statement))
        return;
    if (earlier->origin == later->origin) {
        if (!is_appended_list(history->symbol) && !can_be_read_between(history, earlier, later))
            report_overridden_value(lint, earlier, later);
    } else if (get_file_origin(earlier)->file != get_file_origin(later)->file && is_final) {
        if (knob_get_type(history->symbol->knob) == KNOB_TRANSFORM && later->statement->value.len)
            report_overridden_value(lint, earlier, later);
        else
            check_file_order(lint, earlier, later);
    }
}

void check_assignment_history(Lint *lint, Symbol *symbol)
{
    Config *config = lint->config;
    VEC_EACH (table, &config->tables) {
        const Assignment *later = assignment_table_get_latest(*table, symbol);
        if (later && later->previous) {
            HistoryCheck history = {lint, config_get_view(config, (*table)->identity),
                                    .symbol = symbol};
            for (bool is_final = true; later->previous && later->previous->statement;
                 later = later->previous) {
                if (!later->statement || assignment_has_self_reference(later))
                    continue;
                check_replacement(&history, later, is_final);
                is_final = false;
            }
        }
        if (!(symbol->flags & SYMBOL_HISTORY_DIFFERS))
            return;
    }
}

void check_shadowing(Lint *lint, const Symbol *prefixed, Str subsystem, Str name)
{
    const AssignmentTable *table = config_get_view_by_name(lint->config, subsystem, STR(""))->table;
    const Symbol *plain = config_find_symbol(lint->config, name);
    const Assignment *prefixed_assignment = assignment_table_get_latest(table, prefixed);
    const Assignment *plain_assignment =
        plain ? assignment_table_get_latest(table, plain) : nullptr;
    if (!prefixed_assignment || !plain_assignment || !prefixed_assignment->statement ||
        !plain_assignment->statement || plain_assignment->index < prefixed_assignment->index ||
        !plain->knob || prefixed_assignment->origin->is_uncertain ||
        !str_equal_nocase(knob_get_daemons(plain->knob), subsystem) ||
        has_same_value(prefixed_assignment, plain_assignment) ||
        lint_get_name_uses(lint, name) & NAME_USE_REFERENCE)
        return;
    Finding *finding = lint_report_finding(
        lint, RULE_SHADOWED_BY_PREFIX, statement_get_name_span(plain_assignment->statement),
        "this line does nothing: the only daemon that reads %.*s has a value of its own",
        STR_ARG(name));
    finding_add_note(finding, assignment_get_span(prefixed_assignment),
                     "a prefixed name takes precedence in either order");
    finding_add_help(finding, "set %.*s here, or remove the other line", STR_ARG(prefixed->name));
}
