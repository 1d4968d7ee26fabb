/* Rules for enumerated values, and for quotes around host names and paths. */
#include "lint/holes.h"
#include "lint/rules/checks.h"
#include "lint/value_usage.h"

DEFINE_RULE(BAD_CHOICE, VALUES, 30, "bad-choice", AS_ERROR, NO_FIX,
            "a value is not one of its knob's choices",
            "A daemon exits on an unknown security level. An unknown authentication method is "
            "skipped, which may leave none that works. For `CGROUP_MEMORY_LIMIT_POLICY`, anything "
            "but `hard` lifts the default limit. It is a warning where the word happens to work, "
            "for a debug flag, and for an item that resembles no choice in a list that has valid "
            "ones. GSI beside another method that works between hosts is a note.",
            "", "SEC_DEFAULT_ENCRYPTION = MANDATORY\n", "SEC_DEFAULT_ENCRYPTION = REQUIRED\n",
            ON_PREPARED_VALUE(60, WHEN_HAS_CHOICES, check_choice));

static constexpr unsigned MAX_BAD_ITEMS = 3;

static Str find_nearest_choice(const Knob *knob, Str word)
{
    Str best = STR("");
    unsigned min_distance = word.len > 4 ? 3 : 2;
    Str rest = knob_get_choices(knob);
    for (Str choice; str_next_item(&rest, &choice);) {
        unsigned distance = str_compute_edit_distance(word, choice, 2);
        best = distance < min_distance ? choice : best;
        min_distance = distance < min_distance ? distance : min_distance;
    }
    return best;
}

static Finding *report_bad_choice(Lint *lint, const LintValue *lint_value, Str word,
                                  Severity severity, const char *consequence)
{
    const Knob *knob = lint_value->symbol->knob;
    bool may_be_newer = severity == SEVERITY_ERROR && is_knob_name(word) &&
                        release_may_have_newer_names(lint->release);
    Finding *finding = lint_report_with_severity(
        lint, may_be_newer ? SEVERITY_WARNING : severity, RULE_BAD_CHOICE,
        lint_value_get_span(lint_value, word), "`%s` is not a valid value of %.*s",
        lint_quote_text(lint, word), STR_ARG(lint_value->name));
    finding_set_subject(finding, word);
    finding_add_note(finding, NO_SPAN, "%s%s", may_be_newer ? "unless this release added it, " : "",
                     consequence);
    Str similar = find_nearest_choice(knob, word);
    if (similar.len) {
        finding_add_help(finding, "did you mean `%.*s`?", STR_ARG(similar));
        lint_value_add_edit(finding, lint_value, word, similar, false);
    } else if (!(knob_get_notes(knob) & NOTE_DEBUG)) {
        finding_add_help(finding, "the choices are %.*s", STR_ARG(knob_get_choices(knob)));
    }
    return finding;
}

static bool has_choice_initial(const Knob *knob, Str word)
{
    Str rest = knob_get_choices(knob);
    for (Str choice; str_next_item(&rest, &choice);)
        if (uppercase_char(choice.ptr[0]) == uppercase_char(word.ptr[0]))
            return true;
    return false;
}

static void check_enum(Lint *lint, const LintValue *lint_value)
{
    const Knob *knob = lint_value->symbol->knob;
    Str word = str_trim(lint_value->text);
    bool is_memory_policy = str_equal_nocase(lint_value->name, STR("CGROUP_MEMORY_LIMIT_POLICY"));
    bool has_wrong_case =
        is_memory_policy && str_equal_nocase(word, STR("hard")) && !str_equal(word, STR("hard"));
    if ((knob_has_choice(knob, word) && !has_wrong_case) ||
        (str_equal_nocase(word, STR("standard")) &&
         release_has_feature(lint->release, FEATURE_STANDARD_UNIVERSE)) ||
        (str_equal_nocase(word, STR("vmware")) &&
         release_has_feature(lint->release, FEATURE_VMWARE)))
        return;
    NumberResult flag = number_read(lint->arena, lint->release, word, AD_BOOL);
    if ((knob_get_notes(knob) & NOTE_OR_BOOL && number_is_valid(&flag)) ||
        lint_report_cause_instead(lint, lint_value))
        return;
    bool matches_first_letter = knob_get_notes(knob) & NOTE_FIRST_LETTER;
    bool is_flag = matches_first_letter && !has_any_prefix(lint_value->name, "SEC_");
    if (is_flag && (is_word_in_list(word, "0 no off t f")))
        return;
    if (matches_first_letter && has_choice_initial(knob, word))
        report_bad_choice(lint, lint_value, word, SEVERITY_WARNING,
                          "HTCondor reads only its first letter");
    else if (is_flag)
        report_bad_choice(lint, lint_value, word, SEVERITY_ERROR,
                          "a value that does not start with `t` is false");
    else if (is_memory_policy)
        report_bad_choice(lint, lint_value, word,
                          has_wrong_case ? SEVERITY_WARNING : SEVERITY_ERROR,
                          "anything but `hard` lets jobs use more memory than they requested");
    else
        report_bad_choice(lint, lint_value, word, SEVERITY_ERROR,
                          describe_bad_value_effect(lint, lint_value));
}

/* Debug flags vary between releases, so only a near miss of a known one is reported. */
static bool check_debug_flag(Lint *lint, const LintValue *lint_value, Str item)
{
    const Knob *knob = lint_value->symbol->knob;
    item = str_skip(item, item.ptr[0] == '-' || item.ptr[0] == '+');
    item = str_slice(item, 0, str_find_char(item, ':'));
    if (knob_has_choice(knob, item) || find_nearest_choice(knob, item).len <= strlen("D_PROC") + 1)
        return false;
    if (!lint_get_root_cause(lint, lint_value->value->assignment->statement))
        report_bad_choice(lint, lint_value, item, SEVERITY_WARNING, "the flag is ignored");
    return true;
}

static void report_gsi(Lint *lint, const LintValue *lint_value, Str item)
{
    bool is_alone = item.len == str_trim(lint_value->text).len;
    bool has_remote_method = !lint_value->is_exact;
    for (Str rest = lint_value->text, other; str_next_item(&rest, &other);)
        has_remote_method |=
            knob_has_choice(lint_value->symbol->knob, other) && !str_equal_nocase(other, STR("FS"));
    Finding *finding =
        lint_report_with_severity(lint,
                                  is_alone            ? SEVERITY_ERROR
                                  : has_remote_method ? SEVERITY_NOTE
                                                      : SEVERITY_WARNING,
                                  RULE_BAD_CHOICE, lint_value_get_span(lint_value, item),
                                  "GSI is no longer a valid authentication method");
    finding_add_note(finding, NO_SPAN, "peers that have no other method cannot connect");
    finding_add_help(finding, "use SSL, SCITOKENS or IDTOKENS");
}

/* Returns true if skipping `item` may lose a function: it is a misspelled choice, or no other item
 * of the list is valid. */
static bool is_skipped_item_needed(const LintValue *lint_value, Str item)
{
    const Knob *knob = lint_value->symbol->knob;
    bool has_valid_item = false;
    for (Str rest = lint_value->text, other; str_next_item(&rest, &other);)
        has_valid_item |= knob_has_choice(knob, other) || !lint_value->is_exact;
    return !has_valid_item || find_nearest_choice(knob, item).len;
}

/* Reports `item` and returns true if it is not a valid choice. */
static bool check_item(Lint *lint, const LintValue *lint_value, Str item)
{
    const Knob *knob = lint_value->symbol->knob;
    item = str_skip(item, knob_get_notes(knob) & NOTE_BANG && item.ptr[0] == '!');
    bool is_gsi = str_equal_nocase(item, STR("GSI"));
    if (knob_has_choice(knob, item) || (is_gsi && release_has_feature(lint->release, FEATURE_GSI)))
        return false;
    if (is_gsi)
        report_gsi(lint, lint_value, item);
    else if (!lint_report_misparse_instead(lint, lint_value))
        report_bad_choice(lint, lint_value, item,
                          is_skipped_item_needed(lint_value, item) ? SEVERITY_ERROR
                                                                   : SEVERITY_WARNING,
                          "the daemon skips this item");
    return true;
}

void check_choice(Lint *lint, const LintValue *lint_value)
{
    const Knob *knob = lint_value->symbol->knob;
    /* The items of a list are checked beside those that a template produces. */
    if (!lint_value->is_exact && (!lint->value_has_hole || knob_get_type(knob) == KNOB_ENUM))
        return;
    if (knob_get_type(knob) == KNOB_ENUM) {
        check_enum(lint, lint_value);
        return;
    }
    bool is_debug = knob_get_notes(knob) & NOTE_DEBUG;
    Str rest = lint_value->text;
    unsigned error_count = 0;
    for (Str item; error_count < MAX_BAD_ITEMS &&
                   str_next_token(&rest, is_debug ? ", \t\r\n|" : ", \t\r\n", &item);) {
        if (!lint_value->is_exact && lint_is_masked_text(lint_value, item))
            continue;
        error_count += (is_debug ? check_debug_flag : check_item)(lint, lint_value, item);
        if (item.ptr[0] == '"')
            return; /* the other end of the quotes is the same mistake */
    }
}

DEFINE_RULE(NEEDLESS_QUOTES, VALUES, 40, "needless-quotes", AS_WARNING, WITH_FIX,
            "the quotes around a host, a domain or a path are part of it",
            "Configuration has no quoting. The daemon looks for a host or a file whose name "
            "starts with `\"`. Only knobs that are evaluated, and attributes for ads, take quotes.",
            "", "CONDOR_HOST = \"cm.example.org\"\n", "CONDOR_HOST = cm.example.org\n",
            ON_VALUE(30, WHEN_LIST | WHEN_STRING, check_quotes));

void check_quotes(Lint *lint, LintValue *lint_value)
{
    const Value *value = lint_value->value;
    Str text = str_trim(value->text);
    if (text.len < 2 || (text.ptr[0] != '"' && text.ptr[0] != '\'') ||
        text.ptr[text.len - 1] != text.ptr[0] ||
        !knob_is_address_or_path(lint_value->symbol->knob, lint_value->name) ||
        lint_is_advertised(lint, lint_value->name))
        return;
    /* If they come from another such knob, that one has the finding. */
    const Substitution *first =
        value->substitution_count && value->raw.ptr[0] == '$' ? value->substitutions : nullptr;
    if (first && first->symbol && first->symbol->knob)
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_NEEDLESS_QUOTES, value_get_whole_span(value),
                            "the quotes are part of the value of %.*s", STR_ARG(lint_value->name));
    finding_add_note(finding, NO_SPAN, "nothing will match, or be found under, `%s`",
                     lint_quote_text(lint, text));
    finding_add_help(finding, "remove them");
    const Statement *statement = value->assignment->statement;
    Str written = str_trim(statement->value);
    Str inside = str_slice(written, 1, written.len - 1);
    if (written.len < 2 || written.ptr[0] != text.ptr[0] ||
        written.ptr[written.len - 1] != text.ptr[0] || str_has_char(inside, text.ptr[0]))
        return;
    /* An expression or an argument list that refers to the knob may need the quotes. */
    bool is_safe = !(lint_get_name_uses(lint, lint_value->name) & NAME_USE_EXPRESSION) &&
                   !(lint_get_value_usage(lint, statement) & USAGE_TEXT);
    finding_add_edit(finding, statement_get_value_span(statement, 0, 1), STR(""), is_safe);
    finding_add_edit(finding, statement_get_value_span(statement, written.len - 1, written.len),
                     STR(""), is_safe);
}
