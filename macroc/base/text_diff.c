/* Patience diff: lines that are unique in both texts, and in the same order, are matched first. The
 * gaps between them use Myers' algorithm, which takes its furthest point after MAX_EDITS edits. */
#include "base/text_diff.h"

#include "base/map.h"
#include "base/vec.h"

constexpr int CONTEXT_LINES = 3;
constexpr int MAX_EDITS = 96;

/* Shared by all lines with one text. */
typedef struct {
    size_t old_count, new_count, last_new;
} LineClass;

typedef struct {
    Str text; /* including its newline */
    const LineClass *line_class;
    bool is_matched;
} DiffLine;

typedef struct {
    DiffLine *lines;
    ptrdiff_t count;
} DiffSide;

typedef struct {
    ptrdiff_t old_line, new_line;
} DiffPoint;

/* [d][k + MAX_EDITS + 1]: the furthest old line that d edits reach where Point.old - Point.now is
 * k, or -1. */
typedef ptrdiff_t Frontier[2 * MAX_EDITS + 3];

static DiffSide slice_side(DiffSide side, ptrdiff_t start, ptrdiff_t end)
{
    return (DiffSide){side.lines + start, end - start};
}

static DiffSide split_lines(Map *line_classes, Str text, bool is_new)
{
    size_t max_lines = 1;
    for (size_t i = 0; i < text.len; i++)
        max_lines += text.ptr[i] == '\n';
    DiffSide side = {NEW_ARRAY(line_classes->arena, DiffLine, max_lines), 0};
    while (text.len) {
        size_t end = str_find_char(text, '\n');
        Str line = str_slice(text, 0, end == STR_NONE ? end : end + 1);
        text = str_skip(text, line.len);
        MapEntry *entry = map_ensure_entry(line_classes, line);
        LineClass *line_class = entry->value ? entry->value : NEW(line_classes->arena, LineClass);
        entry->value = line_class;
        line_class->old_count += !is_new;
        line_class->new_count += is_new;
        line_class->last_new = (size_t)side.count;
        side.lines[side.count++] = (DiffLine){line, line_class, false};
    }
    return side;
}

/* Returns the point on diagonal `k` after one more edit, and the diagonal that it comes from. */
static ptrdiff_t extend_diagonal(const ptrdiff_t *frontier, ptrdiff_t k, DiffPoint end,
                                 ptrdiff_t *from)
{
    ptrdiff_t removed =
        frontier[k - 1] >= 0 && frontier[k - 1] < end.old_line ? frontier[k - 1] + 1 : -1;
    ptrdiff_t added =
        frontier[k + 1] >= 0 && frontier[k + 1] - k <= end.new_line ? frontier[k + 1] : -1;
    *from = removed > added ? k - 1 : k + 1;
    return removed > added ? removed : added;
}

static void mark_matched_path(Frontier *frontiers, DiffSide old_side, DiffSide new_side,
                              ptrdiff_t edits, ptrdiff_t k)
{
    for (; edits >= 0; edits--) {
        ptrdiff_t from = 0;
        ptrdiff_t start = edits
                              ? extend_diagonal(frontiers[edits - 1] + MAX_EDITS + 1, k,
                                                (DiffPoint){old_side.count, new_side.count}, &from)
                              : 0;
        for (ptrdiff_t i = start; i < frontiers[edits][k + MAX_EDITS + 1]; i++)
            old_side.lines[i].is_matched = new_side.lines[i - k].is_matched = true;
        k = from;
    }
}

/* Matches lines from the start of both sides, and returns the point reached. */
static DiffPoint match_leading_lines(Frontier *frontiers, DiffSide old_side, DiffSide new_side)
{
    DiffPoint end = {old_side.count, new_side.count};
    for (ptrdiff_t edits = 0;; edits++) {
        ptrdiff_t *frontier = memset(frontiers[edits], 0xff, sizeof(Frontier));
        DiffPoint best = {-1, -1};
        for (ptrdiff_t k = -edits, from; k <= edits; k += 2) {
            ptrdiff_t i =
                edits ? extend_diagonal(frontiers[edits - 1] + MAX_EDITS + 1, k, end, &from) : 0;
            if (i < 0)
                continue;
            while (i < old_side.count && i - k < new_side.count &&
                   old_side.lines[i].line_class == new_side.lines[i - k].line_class)
                i++;
            frontier[k + MAX_EDITS + 1] = i;
            if (2 * i - k > best.old_line + best.new_line)
                best = (DiffPoint){i, i - k};
        }
        if (edits == MAX_EDITS ||
            (best.old_line == end.old_line && best.new_line == end.new_line)) {
            mark_matched_path(frontiers, old_side, new_side, edits, best.old_line - best.new_line);
            return best;
        }
    }
}

static void match_gap(Frontier *frontiers, DiffSide old_side, DiffSide new_side)
{
    while (old_side.count && new_side.count) {
        DiffPoint reached = match_leading_lines(frontiers, old_side, new_side);
        old_side = slice_side(old_side, reached.old_line, old_side.count);
        new_side = slice_side(new_side, reached.new_line, new_side.count);
    }
}

/* Computes the longest increasing subsequence of the unique lines. Returns its first old line;
 * `next` links the rest, and -1 ends the list. */
static ptrdiff_t chain_unique_lines(Arena *arena, DiffSide old_side, ptrdiff_t *next)
{
    ptrdiff_t *heads = NEW_ARRAY(arena, ptrdiff_t, (size_t)old_side.count + 1);
    size_t longest = 0;
    for (ptrdiff_t i = old_side.count - 1; i >= 0; i--) {
        const LineClass *line_class = old_side.lines[i].line_class;
        if (line_class->old_count != 1 || line_class->new_count != 1)
            continue;
        size_t low = 0;
        for (size_t high = longest; low < high;) {
            size_t middle = (low + high) / 2;
            if (old_side.lines[heads[middle]].line_class->last_new > line_class->last_new)
                low = middle + 1;
            else
                high = middle;
        }
        next[i] = low ? heads[low - 1] : -1;
        heads[low] = i;
        longest += low == longest;
    }
    return longest ? heads[longest - 1] : -1;
}

static void match_lines(Arena *arena, DiffSide old_side, DiffSide new_side)
{
    Frontier *frontiers = arena_alloc_bytes(arena, (MAX_EDITS + 1) * sizeof(Frontier));
    ptrdiff_t *next = NEW_ARRAY(arena, ptrdiff_t, (size_t)old_side.count + 1);
    DiffPoint done = {0, 0};
    for (ptrdiff_t i = chain_unique_lines(arena, old_side, next); i >= 0; i = next[i]) {
        ptrdiff_t j = (ptrdiff_t)old_side.lines[i].line_class->last_new;
        match_gap(frontiers, slice_side(old_side, done.old_line, i),
                  slice_side(new_side, done.new_line, j));
        old_side.lines[i].is_matched = new_side.lines[j].is_matched = true;
        done = (DiffPoint){i + 1, j + 1};
    }
    match_gap(frontiers, slice_side(old_side, done.old_line, old_side.count),
              slice_side(new_side, done.new_line, new_side.count));
}

static ptrdiff_t count_matched_lines(DiffSide old_side, DiffSide new_side, DiffPoint position)
{
    ptrdiff_t matched_count = 0;
    while (position.old_line + matched_count < old_side.count &&
           position.new_line + matched_count < new_side.count &&
           old_side.lines[position.old_line + matched_count].is_matched &&
           new_side.lines[position.new_line + matched_count].is_matched)
        matched_count++;
    return matched_count;
}

static ptrdiff_t skip_changed_lines(DiffSide side, ptrdiff_t position)
{
    while (position < side.count && !side.lines[position].is_matched)
        position++;
    return position;
}

static DiffPoint advance_point(DiffPoint point, ptrdiff_t lines)
{
    return (DiffPoint){point.old_line + lines, point.new_line + lines};
}

static void add_line(Buf *out, char sign, Str text)
{
    buf_add_char(out, sign);
    buf_add(out, text);
    if (!str_has_suffix(text, STR("\n")))
        buf_add_c(out, "\n\\ No newline at end of file\n");
}

static void add_range(Buf *out, char sign, ptrdiff_t start, ptrdiff_t end)
{
    buf_printf(out, " %c%td", sign, start + (end > start));
    if (end - start != 1)
        buf_printf(out, ",%td", end - start);
}

static void add_hunk(Buf *out, DiffSide old_side, DiffSide new_side, DiffPoint position,
                     DiffPoint end)
{
    buf_add_c(out, "@@");
    add_range(out, '-', position.old_line, end.old_line);
    add_range(out, '+', position.new_line, end.new_line);
    buf_add_c(out, " @@\n");
    while (position.old_line < end.old_line || position.new_line < end.new_line) {
        if (position.old_line < end.old_line && !old_side.lines[position.old_line].is_matched) {
            add_line(out, '-', old_side.lines[position.old_line++].text);
        } else if (!new_side.lines[position.new_line].is_matched) {
            add_line(out, '+', new_side.lines[position.new_line++].text);
        } else {
            add_line(out, ' ', old_side.lines[position.old_line].text);
            position = advance_point(position, 1);
        }
    }
}

static void add_hunks(Buf *out, DiffSide old_side, DiffSide new_side)
{
    DiffPoint position = advance_point((DiffPoint){0, 0},
                                       count_matched_lines(old_side, new_side, (DiffPoint){0, 0}));
    DiffPoint start = advance_point(position, position.old_line < CONTEXT_LINES ? -position.old_line
                                                                                : -CONTEXT_LINES);
    for (bool is_last = false; !is_last;) {
        DiffPoint end = {skip_changed_lines(old_side, position.old_line),
                         skip_changed_lines(new_side, position.new_line)};
        ptrdiff_t matched_count = count_matched_lines(old_side, new_side, end);
        position = advance_point(end, matched_count);
        is_last = position.old_line == old_side.count && position.new_line == new_side.count;
        if (!is_last && matched_count <= 2 * CONTEXT_LINES)
            continue;
        add_hunk(out, old_side, new_side, start,
                 advance_point(end, matched_count < CONTEXT_LINES ? matched_count : CONTEXT_LINES));
        start = advance_point(position, -CONTEXT_LINES);
    }
}

/* patch(1) expects a name with special characters as a C string literal. */
static void add_name(Buf *out, const char *sign, Str name)
{
    bool is_plain = true;
    for (size_t i = 0; i < name.len; i++)
        is_plain &= (unsigned char)name.ptr[i] >= ' ' && name.ptr[i] != '"' && name.ptr[i] != '\\';
    if (is_plain) {
        buf_printf(out, "%s %.*s%s\n", sign, STR_ARG(name), str_has_char(name, ' ') ? "\t" : "");
        return;
    }
    buf_printf(out, "%s \"", sign);
    for (size_t i = 0; i < name.len; i++) {
        unsigned char c = (unsigned char)name.ptr[i];
        if (c < ' ' || c == '"' || c == '\\')
            buf_printf(out, "\\%03o", c);
        else
            buf_add_char(out, name.ptr[i]);
    }
    buf_add_c(out, "\"\n");
}

void text_diff_write_unified(Buf *out, Str old_name, Str old_text, Str new_name, Str new_text)
{
    if (str_equal(old_text, new_text))
        return;
    Arena *arena = arena_create_child(out->arena);
    Map line_classes = {.arena = arena, .is_case_sensitive = true};
    DiffSide old_side = split_lines(&line_classes, old_text, false);
    DiffSide new_side = split_lines(&line_classes, new_text, true);
    match_lines(arena, old_side, new_side);
    add_name(out, "---", old_name);
    add_name(out, "+++", new_name);
    add_hunks(out, old_side, new_side);
    arena_free(arena);
}
