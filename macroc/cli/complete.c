/* Shell completion. The candidates for an argument follow from its placeholder in the tables of
 * commands and options: KNOB, RULE=LEVEL, FILE|DIR. */
#include "cli/complete.h"

#include "cli/commands.h"
#include "driver/option_table.h"
#include "driver/project.h"
#include "host/predefined.h"
#include "host/probe_library.h"
#include "lint/rule.h"
#include "release/catalog.h"
#include "release/pattern.h"
#include "release/release.h"

typedef struct {
    Buf candidates;
    Str prefix, partial; /* the current word: its fixed prefix, and the part to complete */
    const char *suffix;
    bool accepts_files;
} Completion;

static void add_candidate(Completion *completion, Str word, const char *description)
{
    if (str_has_prefix_nocase(word, completion->partial))
        buf_printf(&completion->candidates, "%.*s%.*s%s%s%s\n", STR_ARG(completion->prefix),
                   STR_ARG(word), completion->suffix, description ? "\t" : "",
                   description ? description : "");
}

/* Adds the items of a `list` in the format of --help: "auto, always or never", "list | import". */
static void complete_list_items(Completion *completion, Str list)
{
    for (Str word; str_next_token(&list, " ,|", &word);)
        if (!str_equal(word, STR("or")))
            add_candidate(completion, word, nullptr);
}

/* Extends the fixed prefix through the first `separator`. Returns false if the word has none. */
static bool consume_prefix(Completion *completion, char separator)
{
    size_t at = str_find_char(completion->partial, separator);
    if (at == STR_NONE)
        return false;
    completion->prefix.len += at + 1;
    completion->partial = str_skip(completion->partial, at + 1);
    return true;
}

static void complete_knobs(Completion *completion)
{
    consume_prefix(completion, '.');
    for (size_t i = 0; i < catalog_count_knobs(); i++) {
        const Knob *knob = catalog_get_knob(i);
        if (!knob_is_family(knob) &&
            knob_get_presence(knob, release_get_newest().version) != KNOB_NO_LONGER_READ)
            add_candidate(completion, knob_get_name(knob), nullptr);
    }
}

static void complete_rules(Completion *completion)
{
    for (size_t i = 0; i < rule_get_count(); i++) {
        Rule rule = rule_get_by_index(i);
        add_candidate(completion, str_from_c(rule.id), rule.summary);
    }
}

static void complete_levels(Completion *completion)
{
    if (!consume_prefix(completion, '=')) {
        completion->suffix = "=";
        complete_rules(completion);
        return;
    }
    for (Severity severity = SEVERITY_NOTE; severity <= SEVERITY_ERROR; severity++)
        add_candidate(completion, str_from_c(severity_get_name(severity)), nullptr);
    add_candidate(completion, STR("off"), nullptr);
}

static void complete_facts(Completion *completion)
{
    completion->suffix = "=";
    for (FactId id = 0; id < ID_NONE; id++)
        add_candidate(completion, predefined_get_name(id), nullptr);
}

static void complete_releases(Completion *completion)
{
    for (size_t i = 0; i < release_count_known(); i++) {
        Version version = release_get_known(i).version;
        add_candidate(completion,
                      str_printf(completion->candidates.arena, "%d.%d.%d", VERSION_ARG(version)),
                      nullptr);
    }
}

static void complete_probes(Completion *completion)
{
    for (const BuiltinProbe *probe = builtin_probes; probe->name.len; probe++)
        add_candidate(completion, probe->name, nullptr);
}

static void complete_roles(Completion *completion)
{
    Arena *arena = completion->candidates.arena;
    Invocation quiet = {arena, {.command = COMMAND_LINT}, .findings = {.arena = arena}};
    if (project_merge_options(&quiet) && quiet.options.roles)
        VEC_EACH (role, quiet.options.roles)
            add_candidate(completion, role->name, nullptr);
}

static void complete_files(Completion *completion)
{
    completion->accepts_files = true;
}

static void complete_placeholder(Completion *completion, Str placeholder)
{
    static const struct {
        const char *name;
        void (*add_candidate)(Completion *completion);
    } kinds[] = {
        {"KNOB", complete_knobs},       {"RULE", complete_rules},   {"RULE=LEVEL", complete_levels},
        {"NAME=VALUE", complete_facts}, {"X.Y", complete_releases}, {"INPUT", complete_files},
        {"FILE", complete_files},       {"DIR", complete_files},    {"PATH", complete_files},
        {"THERE=HERE", complete_files}, {"OLD", complete_files},
    };
    for (Str name; str_next_token(&placeholder, " |[]", &name);) {
        if (str_has_suffix(name, STR("...")))
            name.len -= strlen("...");
        if (name.len && name.ptr[0] != uppercase_char(name.ptr[0]))
            add_candidate(completion, name, nullptr);
        for (size_t i = 0; i < COUNT(kinds); i++)
            if (str_equal(name, str_from_c(kinds[i].name)))
                kinds[i].add_candidate(completion);
    }
}

static void complete_values(Completion *completion, const OptionRow *row, CommandId command)
{
    if (row->offset == offsetof(Options, format))
        complete_list_items(completion, str_from_c(command_rows[command].formats));
    else if (row->offset == offsetof(Options, color))
        complete_list_items(completion, str_from_c(row->help));
    else if (row->offset == offsetof(Options, subsystem))
        complete_list_items(completion, get_subsystem_names());
    else if (row->offset == offsetof(Options, probes))
        complete_probes(completion);
    else if (row->offset == offsetof(Options, role))
        complete_roles(completion);
    complete_placeholder(completion, str_from_c(row->placeholder));
}

static void complete_options(Completion *completion, CommandId command)
{
    for (size_t i = 0; i < option_row_count; i++)
        if (option_is_applicable(&option_rows[i], command))
            add_candidate(completion,
                          str_printf(completion->candidates.arena, "--%s", option_rows[i].name),
                          option_rows[i].help);
}

/* Returns the option of `command` that `word` names if it takes a value, otherwise NULL. */
static const OptionRow *find_option_with_value(Str word, CommandId command)
{
    for (const OptionRow *row = option_rows; row < option_rows + option_row_count; row++) {
        bool is_named = str_has_prefix(word, STR("--"))
                            ? str_equal(str_skip(word, 2), str_from_c(row->name))
                            : word.len == 2 && word.ptr[0] == '-' && word.ptr[1] == row->letter;
        if (is_named && row->kind != OPTION_FLAG && option_is_applicable(row, command))
            return row;
    }
    return nullptr;
}

/* `argv` has the `count` arguments between the command and the word to complete. */
static void complete_command_argument(Completion *completion, CommandId command, size_t count,
                                      char *const *argv)
{
    const OptionRow *pending_option = nullptr;
    bool accepts_options = true;
    for (size_t i = 0; i < count && accepts_options; i++) {
        accepts_options = pending_option || strcmp(argv[i], "--") != 0;
        pending_option =
            pending_option ? nullptr : find_option_with_value(str_from_c(argv[i]), command);
    }
    if (pending_option) {
        complete_values(completion, pending_option, command);
    } else if (!accepts_options || !str_has_prefix(completion->partial, STR("-"))) {
        complete_placeholder(completion, str_from_c(command_rows[command].operands));
    } else if (!consume_prefix(completion, '=')) {
        complete_options(completion, command);
    } else {
        pending_option = find_option_with_value(
            str_slice(completion->prefix, 0, completion->prefix.len - 1), command);
        if (pending_option)
            complete_values(completion, pending_option, command);
    }
}

void complete_write_candidates(Buf *out, size_t count, char *const *argv)
{
    Str word = str_from_c(count ? argv[count - 1] : "");
    Completion completion = {{.arena = out->arena}, {word.ptr, 0}, word, "", false};
    bool expects_command = count <= 1 || (count == 2 && strcmp(argv[0], "help") == 0);
    if (count == 1 && str_has_prefix(word, STR("-")))
        complete_list_items(&completion, STR("--help --version"));
    for (CommandId command = 0; command < COMMAND_COUNT; command++) {
        const char *name = command_get_name(command);
        if (expects_command)
            add_candidate(&completion, str_from_c(name), command_rows[command].summary);
        else if (strcmp(argv[0], name) == 0)
            complete_command_argument(&completion, command, count - 2, argv + 1);
    }
    buf_add_c(out, completion.accepts_files ? "files\n" : "words\n");
    buf_add(out, buf_get_str(&completion.candidates));
}
