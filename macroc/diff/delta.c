#include "diff/delta.h"

#include "base/text_diff.h"
#include "base/utf8.h"

static constexpr int LONG_LINE_BYTES = 150;
static constexpr int CONTEXT_BYTES = 30;
static constexpr int SHORT_BYTES = 70;

Str change_get_display_text(const Change *change, int side)
{
    return change->texts[side].len ? change->texts[side]
           : change->fails[side]   ? STR("(error)")
                                   : STR("(unset)");
}

const char *change_format_presence(const Change *change)
{
    return !change->texts[OLD_SIDE].len && !change->fails[OLD_SIDE]   ? "(was unset)"
           : !change->texts[NEW_SIDE].len && !change->fails[NEW_SIDE] ? "(now unset)"
                                                                      : "";
}

/* A site's macro is treated as a list if it has commas and no expression syntax. */
static bool is_list(const Change *change)
{
    KnobType type = knob_get_type(change->knob);
    if (type != KNOB_ANY)
        return type == KNOB_LIST;
    bool has_comma = false;
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        has_comma |= str_has_char(change->texts[side], ',');
        for (const char *c = "(\"=\n"; *c; c++)
            if (str_has_char(change->texts[side], *c))
                return false;
    }
    return has_comma;
}

bool change_diff_list_items(Arena *arena, const Change *change, StrVec exclusive_items[2])
{
    exclusive_items[OLD_SIDE] = exclusive_items[NEW_SIDE] = (StrVec){};
    if (change->kind != CHANGE_KNOB || change->fails[OLD_SIDE] || change->fails[NEW_SIDE] ||
        !is_list(change))
        return false;
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        Map seen = {.arena = arena, .is_case_sensitive = true};
        Str item;
        for (Str rest = change->texts[!side]; str_next_item(&rest, &item);)
            map_add(&seen, item);
        for (Str rest = change->texts[side]; str_next_item(&rest, &item);)
            if (map_add(&seen, item))
                VEC_PUSH(arena, &exclusive_items[side], item);
    }
    return exclusive_items[OLD_SIDE].count || exclusive_items[NEW_SIDE].count;
}

static void add_line(Arena *arena, Delta *delta, char sign, Str text)
{
    VEC_PUSH(arena, delta, (DeltaLine){sign, text});
}

static void add_items(Arena *arena, Delta *delta, char sign, const StrVec *items)
{
    if (items->count)
        add_line(arena, delta, sign, format_list(arena, items, items->count));
}

/* Returns whether the items that both `texts` contain occur in the same order and equally often.
 * `exclusive_items` are those that only one side contains. */
static bool has_same_item_order(Arena *arena, const Str texts[2], const StrVec exclusive_items[2])
{
    Buf common_items[] = {{.arena = arena}, {.arena = arena}};
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        Map excluded = {.arena = arena, .is_case_sensitive = true};
        VEC_EACH (item, &exclusive_items[side])
            map_add(&excluded, *item);
        for (Str rest = texts[side], item; str_next_item(&rest, &item);)
            if (!map_get(&excluded, item))
                buf_printf(&common_items[side], "%.*s,", STR_ARG(item));
    }
    return str_equal(buf_get_str(&common_items[OLD_SIDE]), buf_get_str(&common_items[NEW_SIDE]));
}

/* Returns the unified diff without its two header lines. */
static Str compute_line_diff(Arena *arena, Str old_text, Str new_text)
{
    Buf diff = {.arena = arena};
    text_diff_write_unified(&diff, STR("a"), old_text, STR("b"), new_text);
    Str rest = buf_get_str(&diff), line;
    str_split_first(&rest, '\n', &line);
    str_split_first(&rest, '\n', &line);
    return rest;
}

static Str append_newline(Arena *arena, Str text)
{
    Buf terminated = {.arena = arena};
    buf_add(&terminated, text);
    buf_add_c(&terminated, text.len ? "\n" : "");
    return buf_finish(&terminated);
}

/* Returns `text` with one word on each line, followed by its whitespace or comma. */
static Str split_words_into_lines(Arena *arena, Str text)
{
    Buf lines = {.arena = arena};
    for (size_t i = 0; i < text.len; i++) {
        buf_add_char(&lines, text.ptr[i]);
        if (i + 1 == text.len ||
            ((is_space(text.ptr[i]) || text.ptr[i] == ',') && !is_space(text.ptr[i + 1])))
            buf_add_char(&lines, '\n');
    }
    return buf_finish(&lines);
}

/* Returns the number of leading bytes to omit from two `parts` with a long common prefix. */
static size_t compute_omitted_prefix(const Str parts[2])
{
    size_t common = 0;
    while (common < parts[OLD_SIDE].len && common < parts[NEW_SIDE].len &&
           /* NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): an empty Buf's "" has length 0 */
           parts[OLD_SIDE].ptr[common] == parts[NEW_SIDE].ptr[common])
        common++;
    size_t start = common > LONG_LINE_BYTES ? common - CONTEXT_BYTES : 0;
    while (start && start < parts[OLD_SIDE].len && utf8_is_continuation(parts[OLD_SIDE].ptr[start]))
        start--;
    return start;
}

static void add_hunk(Arena *arena, Delta *delta, const Str parts[2], const Str texts[2])
{
    size_t start = compute_omitted_prefix(parts);
    for (int side = OLD_SIDE; side <= NEW_SIDE; side++) {
        Str shown = str_trim(str_skip(parts[side], start));
        if (shown.len)
            add_line(
                arena, delta, side == OLD_SIDE ? '-' : '+',
                STR_JOIN(arena,
                         start || !str_has_prefix(texts[side], parts[side]) ? STR("... ") : STR(""),
                         shown, str_has_suffix(texts[side], parts[side]) ? STR("") : STR(" ...")));
    }
}

static void add_changed_words(Arena *arena, Delta *delta, const Str texts[2])
{
    Str rest = compute_line_diff(arena, split_words_into_lines(arena, texts[OLD_SIDE]),
                                 split_words_into_lines(arena, texts[NEW_SIDE]));
    for (Str line; str_split_first(&rest, '\n', &line);) { /* the hunk header */
        Buf parts[] = {{.arena = arena}, {.arena = arena}};
        while (!str_has_prefix(rest, STR("@")) && str_split_first(&rest, '\n', &line)) {
            if (line.ptr[0] != '+')
                buf_add(&parts[OLD_SIDE], str_skip(line, 1));
            if (line.ptr[0] != '-')
                buf_add(&parts[NEW_SIDE], str_skip(line, 1));
        }
        add_hunk(arena, delta,
                 (Str[]){buf_get_str(&parts[OLD_SIDE]), buf_get_str(&parts[NEW_SIDE])}, texts);
    }
}

static void add_changed_lines(Arena *arena, Delta *delta, const Str texts[2])
{
    Str rest = compute_line_diff(arena, append_newline(arena, texts[OLD_SIDE]),
                                 append_newline(arena, texts[NEW_SIDE]));
    for (Str line, next; str_split_first(&rest, '\n', &line);) {
        if (line.ptr[0] == '-' && line.len > LONG_LINE_BYTES && str_has_prefix(rest, STR("+")) &&
            str_split_first(&rest, '\n', &next))
            add_changed_words(arena, delta, (Str[]){str_skip(line, 1), str_skip(next, 1)});
        else if (line.ptr[0] == '-' || line.ptr[0] == '+')
            add_line(arena, delta, line.ptr[0], str_trim(str_skip(line, 1)));
    }
}

/* Returns whether `old_text` and `new_text` have the same words on the same lines. */
static bool is_whitespace_only_change(Str old_text, Str new_text)
{
    while (old_text.len || new_text.len) {
        Str old_line, new_line;
        str_split_first(&old_text, '\n', &old_line);
        str_split_first(&new_text, '\n', &new_line);
        for (bool has_word = true; has_word;) {
            Str old_word, new_word;
            has_word = str_next_token(&old_line, " \t", &old_word);
            if (has_word != str_next_token(&new_line, " \t", &new_word) ||
                (has_word && !str_equal(old_word, new_word)))
                return false;
        }
    }
    return true;
}

Delta compute_delta(Arena *arena, const Change *change, size_t max_width)
{
    Delta delta = {};
    const Str *texts = change->texts;
    StrVec exclusive_items[2];
    bool has_lines = str_has_char(texts[OLD_SIDE], '\n') || str_has_char(texts[NEW_SIDE], '\n');
    if (change->is_deferred) {
        add_line(arena, &delta, ' ', STR("keeps its text, but a macro left in it changes"));
    } else if (change->kind == CHANGE_SLOTS && str_equal(texts[OLD_SIDE], texts[NEW_SIDE])) {
        add_line(arena, &delta, ' ', STR("the slots keep their sizes, but not their names or IDs"));
    } else if (change->kind == CHANGE_KNOB && !str_equal(texts[OLD_SIDE], texts[NEW_SIDE]) &&
               !change->fails[OLD_SIDE] && !change->fails[NEW_SIDE] &&
               is_whitespace_only_change(texts[OLD_SIDE], texts[NEW_SIDE])) {
        add_line(arena, &delta, ' ', STR("only its whitespace changes"));
    } else if (texts[OLD_SIDE].len && texts[NEW_SIDE].len &&
               change_diff_list_items(arena, change, exclusive_items) &&
               has_same_item_order(arena, texts, exclusive_items)) {
        add_items(arena, &delta, '-', &exclusive_items[OLD_SIDE]);
        add_items(arena, &delta, '+', &exclusive_items[NEW_SIDE]);
    } else if (has_lines) {
        add_changed_lines(arena, &delta, texts);
    } else if (change_get_display_text(change, OLD_SIDE).len +
                   change_get_display_text(change, NEW_SIDE).len + 4 <=
               max_width) {
        return delta;
    } else if (change->kind == CHANGE_KNOB && texts[OLD_SIDE].len && texts[NEW_SIDE].len &&
               (texts[OLD_SIDE].len > SHORT_BYTES || texts[NEW_SIDE].len > SHORT_BYTES)) {
        add_changed_words(arena, &delta, texts);
    }
    for (int side = OLD_SIDE, is_empty = !delta.count; side <= NEW_SIDE && is_empty; side++)
        if (texts[side].len || change->fails[side])
            add_line(arena, &delta, side == OLD_SIDE ? '-' : '+',
                     change_get_display_text(change, side));
    return delta;
}
