/* Renders an Explanation as text. Each section has a size limit, and reports what it omits. */
#include "diag/terminal_escape.h"
#include "report/explain.h"

constexpr size_t MAX_VALUE_BYTES = 2000;
constexpr size_t MAX_SETTING_BYTES = 400;
constexpr size_t MAX_PART_BYTES = 120;
constexpr size_t FIRST_SETTINGS = 5;
constexpr size_t LAST_SETTINGS = 25;
constexpr size_t MAX_STEPS = 6;
constexpr size_t MAX_NODES = 60;
constexpr size_t MAX_TREE_DEPTH = 8;
constexpr size_t MAX_ROWS = 12;

static void add_heading(TerminalWriter *writer, const char *heading)
{
    terminal_add_blank_line(writer);
    terminal_begin_indented(writer, 0, 0);
    terminal_add_text(writer, STYLE_BOLD, str_from_c(heading));
}

static void add_omitted_count(TerminalWriter *writer, size_t count, const char *noun)
{
    terminal_begin_indented(writer, 2, 4);
    terminal_printf(writer, STYLE_FAINT, "... and %s, which --format json lists",
                    format_count(writer->arena, count, noun).ptr);
}

static void add_right_aligned(TerminalWriter *writer, TextStyle style, Str text)
{
    terminal_align_right(writer, terminal_measure_width(writer, text));
    terminal_add_text(writer, style, text);
}

static Str format_source(Arena *arena, Str source, FileLine location)
{
    Str separator = source.len && location.file.len ? STR(", ") : STR("");
    return STR_JOIN(arena, terminal_escape_copy(arena, source), separator,
                    file_line_format(arena, location));
}

/* Returns `text` with each run of whitespace collapsed to a space, truncated to MAX_PART_BYTES. */
static Str abbreviate_text(Arena *arena, Str text)
{
    Buf brief = {.arena = arena};
    for (Str word; brief.len <= MAX_PART_BYTES && str_next_token(&text, " \t\n", &word);) {
        buf_add_c(&brief, brief.len ? " " : "");
        buf_add(&brief, str_slice(word, 0, MAX_PART_BYTES + 1));
    }
    return utf8_abbreviate(arena, buf_get_str(&brief), MAX_PART_BYTES);
}

static void write_value(TerminalWriter *writer, const Explanation *explanation)
{
    Str text = explanation->text;
    terminal_begin_indented(writer, 0, 4);
    terminal_add_text(writer, STYLE_BOLD, explanation->symbol->name);
    if (explanation->value->flags & VALUE_FAILED && !explanation->is_per_job) {
        terminal_add_text(writer, STYLE_RED, STR(" cannot be expanded"));
    } else if (!text.len) {
        terminal_add_text(writer, STYLE_PLAIN,
                          explanation->value->flags & VALUE_EXISTS ? STR(" is empty")
                                                                   : STR(" is not set"));
    } else {
        terminal_add_text(writer, STYLE_PLAIN, str_has_char(text, '\n') ? STR(" =\n") : STR(" = "));
        /* `macroc get` cannot print a per-job value as written, so it is not truncated. */
        size_t max_length = explanation->is_per_job ? text.len : MAX_VALUE_BYTES;
        terminal_add_text(writer, STYLE_GREEN, utf8_abbreviate(writer->arena, text, max_length));
        if (text.len > max_length)
            terminal_printf(writer, STYLE_FAINT, "\n(%zu bytes, which `macroc get` prints)",
                            text.len);
    }
}

static void write_knob_metadata(TerminalWriter *writer, const Explanation *explanation)
{
    const Knob *knob = explanation->symbol->knob;
    const Release *release = &explanation->view->config->options.release;
    Str daemon_name = format_identity(writer->arena, explanation->view->identity);
    terminal_begin_indented(writer, 2, 2);
    if (explanation->other_values.count || !str_equal(daemon_name, STR("TOOL")))
        terminal_printf(writer, STYLE_PLAIN, "As %.*s sees it. ", STR_ARG(daemon_name));
    if (knob_get_notes(knob) & NOTE_BUILTIN) {
        terminal_add_text(writer, STYLE_PLAIN, STR("A macro that HTCondor sets by itself."));
        return;
    }
    if (!knob_is_read(knob)) {
        terminal_add_text(writer, STYLE_PLAIN,
                          STR("A macro: HTCondor is not known to read it by itself."));
        return;
    }
    terminal_printf(writer, STYLE_PLAIN, "Type %s", knob_get_type_name(knob_get_type(knob)));
    if (knob_get_presence(knob, release->version) >= KNOB_NOT_YET_READ) {
        terminal_printf(writer, STYLE_YELLOW, ", but HTCondor %s does not read it.",
                        format_version_number(writer->arena, release->version).ptr);
        return;
    }
    StrVec consumers = knob_list_consumers(writer->arena, knob);
    if (consumers.count)
        terminal_printf(writer, STYLE_PLAIN, ", read by %.*s",
                        STR_ARG(format_list(writer->arena, &consumers, MAX_ROWS)));
    bool needs_restart = knob_is_restart_required(knob);
    terminal_add_text(writer, STYLE_PLAIN, STR(". A change needs a "));
    terminal_add_text(writer, needs_restart ? STYLE_YELLOW : STYLE_PLAIN,
                      needs_restart ? STR("restart.") : STR("reconfig."));
}

static void write_step(TerminalWriter *writer, const char *word, const OriginStep *step)
{
    terminal_begin_indented(writer, 6, 10);
    terminal_printf(writer, STYLE_FAINT, "%s %.*s", word,
                    STR_ARG(abbreviate_text(writer->arena, step->text)));
    if (step->outcome.len)
        terminal_printf(writer, STYLE_FAINT, " (%.*s)",
                        STR_ARG(terminal_escape_copy(writer->arena, step->outcome)));
    if (step->location.file.len)
        terminal_printf(writer, STYLE_FAINT, " at %s",
                        file_line_format(writer->arena, step->location).ptr);
}

static void write_setting(TerminalWriter *writer, const ExplainedSetting *setting,
                          const OriginStep *previous)
{
    static const TextStyle styles[] = {STYLE_GREEN, STYLE_GREEN, STYLE_YELLOW, STYLE_FAINT,
                                       STYLE_FAINT};
    terminal_begin_indented(writer, 2, 4);
    terminal_add_text(writer, STYLE_CYAN,
                      format_source(writer->arena, setting->source, setting->location));
    add_right_aligned(writer, styles[setting->status],
                      str_from_c(setting_get_status_name(setting->status)));
    terminal_begin_indented(writer, 4, 8);
    terminal_add_text(writer, STYLE_PLAIN,
                      utf8_abbreviate(writer->arena, setting->text, MAX_SETTING_BYTES));
    if (setting->skipped_by)
        write_step(writer, "skipped by", setting->skipped_by);
    const OriginStep *step = setting->via;
    if (step && step->parent && step == previous) {
        terminal_begin_indented(writer, 6, 10);
        terminal_add_text(writer, STYLE_FAINT, STR("via the same way"));
        return;
    }
    for (size_t shown = 0; step; step = step->parent, shown++) {
        if (shown < MAX_STEPS || !step->parent) {
            write_step(writer, "via", step);
        } else if (shown == MAX_STEPS) {
            terminal_begin_indented(writer, 6, 10);
            terminal_add_text(writer, STYLE_FAINT, STR("via ..."));
        }
    }
}

static void write_settings(TerminalWriter *writer, const Explanation *explanation)
{
    size_t count = explanation->settings.count, omitted_count = 0;
    const OriginStep *previous = nullptr;
    if (count)
        add_heading(writer, "Assignments, in order");
    for (size_t i = 0; i < count; i++) {
        const ExplainedSetting *setting = &explanation->settings.items[i];
        if (i >= FIRST_SETTINGS && i + LAST_SETTINGS < count &&
            setting->status != SETTING_IN_EFFECT) {
            omitted_count++;
            continue;
        }
        if (omitted_count)
            add_omitted_count(writer, omitted_count, "more assignment");
        write_setting(writer, setting, previous);
        previous = setting->via;
        omitted_count = 0;
    }
}

static void write_node(TerminalWriter *writer, const ExpansionNode *node, bool is_shown_above)
{
    terminal_add_text(writer, STYLE_BOLD, abbreviate_text(writer->arena, node->name));
    bool shows_raw = node->raw.len && !is_shown_above;
    if (shows_raw)
        terminal_printf(writer, STYLE_PLAIN, " = %.*s",
                        STR_ARG(abbreviate_text(writer->arena, node->raw)));
    if (node->has_failed)
        terminal_add_text(writer, STYLE_RED, STR(" => error"));
    else if (node->depth && !str_equal(node->text, shows_raw ? node->raw : STR("")) &&
             !str_equal(node->text, node->name))
        terminal_printf(
            writer, STYLE_GREEN, " => %.*s",
            STR_ARG(node->text.len ? abbreviate_text(writer->arena, node->text) : STR("(empty)")));
    add_right_aligned(writer, STYLE_CYAN,
                      is_shown_above ? STR("see above")
                                     : format_source(writer->arena, node->source, node->location));
}

/* Returns a flag for each node: true for as many complete levels as fit in MAX_NODES, or for the
 * first nodes of level 1 if it does not fit. */
static bool *choose_nodes(Arena *arena, const Explanation *explanation)
{
    size_t counts[MAX_TREE_DEPTH + 1] = {};
    VEC_EACH (node, &explanation->nodes)
        if (node->depth <= MAX_TREE_DEPTH)
            counts[node->depth]++;
    size_t max_depth = 1, capacity = MAX_NODES;
    for (size_t total = 1 + counts[1];
         max_depth < MAX_TREE_DEPTH && total + counts[max_depth + 1] <= capacity;)
        total += counts[++max_depth];
    bool *is_shown = NEW_ARRAY(arena, bool, explanation->nodes.count);
    for (size_t i = 0; i < explanation->nodes.count && capacity; i++)
        capacity -= is_shown[i] = explanation->nodes.items[i].depth <= max_depth;
    return is_shown;
}

/* Returns the depth of the first shown node after `index` whose depth is at most `depth`, or 0. */
static uint32_t find_next_depth(const Explanation *explanation, const bool *is_shown, size_t index,
                                uint32_t depth)
{
    while (++index < explanation->nodes.count)
        if (is_shown[index] && explanation->nodes.items[index].depth <= depth)
            return explanation->nodes.items[index].depth;
    return 0;
}

static void write_hidden_facts(TerminalWriter *writer, const Explanation *explanation,
                               const bool *is_shown)
{
    Map seen = {.arena = writer->arena};
    for (size_t i = 0; i < explanation->nodes.count && seen.count < MAX_ROWS; i++) {
        const ExpansionNode *node = &explanation->nodes.items[i];
        if (is_shown[i] || !node->is_fact || !map_add(&seen, node->name))
            continue;
        terminal_begin_line(writer, STR("  ... "), STR("          "));
        write_node(writer, node, false);
    }
}

static void write_tree(TerminalWriter *writer, const Explanation *explanation)
{
    if (explanation->nodes.count < 2)
        return;
    add_heading(writer, "Expansion");
    const bool *is_shown = choose_nodes(writer->arena, explanation);
    Buf tree_prefix = {.arena = writer->arena};
    size_t omitted_count = 0;
    for (size_t i = 0; i < explanation->nodes.count; i++) {
        const ExpansionNode *node = &explanation->nodes.items[i];
        omitted_count += !is_shown[i];
        if (!is_shown[i])
            continue;
        uint32_t depth = node->depth;
        bool has_sibling = find_next_depth(explanation, is_shown, i, depth) == depth;
        bool has_child = find_next_depth(explanation, is_shown, i, depth + 1) > depth;
        tree_prefix.len = depth ? 3 * (depth - 1) : 0;
        Str first_line_prefix = str_printf(writer->arena, "  %s%s", buf_get_c_string(&tree_prefix),
                                           !depth        ? ""
                                           : has_sibling ? "|- "
                                                         : "`- ");
        buf_add_c(&tree_prefix, !depth ? "" : has_sibling ? "|  " : "   ");
        terminal_begin_line(writer, first_line_prefix,
                            str_printf(writer->arena, "  %s%s", buf_get_c_string(&tree_prefix),
                                       has_child ? "|   " : "    "));
        write_node(writer, node, node->first_index != i && is_shown[node->first_index]);
    }
    if (omitted_count)
        add_omitted_count(writer, omitted_count, "more reference");
    write_hidden_facts(writer, explanation, is_shown);
}

static void write_deferred_parts(TerminalWriter *writer, const Explanation *explanation)
{
    size_t count = explanation->deferred_parts.count;
    if (!count)
        return;
    add_heading(writer, "Left for the daemon");
    if (explanation->deferred_text.len) {
        terminal_begin_indented(writer, 2, 6);
        terminal_printf(
            writer, STYLE_PLAIN, "%.*s =%c%.*s", STR_ARG(explanation->symbol->name),
            str_has_char(explanation->deferred_text, '\n') ? '\n' : ' ',
            STR_ARG(utf8_abbreviate(writer->arena, explanation->deferred_text, MAX_SETTING_BYTES)));
    }
    for (size_t i = 0; i < count && i < MAX_ROWS; i++) {
        const DeferredPart *part = &explanation->deferred_parts.items[i];
        terminal_begin_indented(writer, 2, 6);
        terminal_add_text(writer, STYLE_BOLD, abbreviate_text(writer->arena, part->name));
        terminal_printf(writer, STYLE_PLAIN, ": %.*s", STR_ARG(part->reason));
    }
    if (count > MAX_ROWS)
        add_omitted_count(writer, count - MAX_ROWS, "more reference");
}

static void write_other_values(TerminalWriter *writer, const Explanation *explanation)
{
    size_t count = explanation->other_values.count;
    if (count)
        add_heading(writer, "Other daemons see");
    for (size_t i = 0; i < count && i < MAX_ROWS; i++) {
        const DaemonValue *other = &explanation->other_values.items[i];
        terminal_begin_indented(writer, 2, 6);
        terminal_add_text(writer, STYLE_BOLD,
                          other->daemons.count
                              ? format_list(writer->arena, &other->daemons, MAX_ROWS)
                              : STR("the rest"));
        terminal_printf(writer, STYLE_PLAIN, ": %.*s",
                        STR_ARG(other->text.len ? abbreviate_text(writer->arena, other->text)
                                                : STR("(unset)")));
        add_right_aligned(writer, STYLE_CYAN, file_line_format(writer->arena, other->location));
    }
    if (count > MAX_ROWS)
        add_omitted_count(writer, count - MAX_ROWS, "more value");
}

static void write_referrers(TerminalWriter *writer, const Explanation *explanation)
{
    StrVec defaults = {};
    size_t count = 0;
    if (explanation->referrers.count)
        add_heading(writer, "Used by");
    VEC_EACH (referrer, &explanation->referrers) {
        if (!referrer->location.file.len) {
            VEC_PUSH(writer->arena, &defaults, referrer->name);
        } else if (count++ < MAX_ROWS) {
            terminal_begin_indented(writer, 2, 6);
            terminal_add_text(writer, STYLE_PLAIN, abbreviate_text(writer->arena, referrer->name));
            add_right_aligned(writer, STYLE_CYAN,
                              file_line_format(writer->arena, referrer->location));
        }
    }
    if (count > MAX_ROWS)
        add_omitted_count(writer, count - MAX_ROWS, "more use");
    if (defaults.count) {
        terminal_begin_indented(writer, 2, 6);
        terminal_printf(writer, STYLE_PLAIN, "the default%s of %.*s", defaults.count > 1 ? "s" : "",
                        STR_ARG(format_list(writer->arena, &defaults, MAX_ROWS)));
    }
}

void explanation_write_text(TerminalWriter *writer, const Explanation *explanation)
{
    write_value(writer, explanation);
    if (!explanation->is_unknown)
        write_knob_metadata(writer, explanation);
    write_settings(writer, explanation);
    write_tree(writer, explanation);
    if (explanation->evaluation.len) {
        add_heading(writer, "Evaluation");
        terminal_begin_indented(writer, 2, 6);
        terminal_add_text(writer, STYLE_PLAIN,
                          utf8_abbreviate(writer->arena, explanation->evaluation, MAX_VALUE_BYTES));
    }
    write_deferred_parts(writer, explanation);
    write_other_values(writer, explanation);
    write_referrers(writer, explanation);
    terminal_end_line(writer);
}
