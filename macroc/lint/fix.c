#include "lint/fix.h"

#include "source/source_manager.h"

bool finding_is_fixable(const Finding *finding)
{
    if (!finding->edits.count || !finding->edits_are_safe)
        return false;
    const Source *source = finding->edits.items[0].span.source;
    uint32_t consumed = 0;
    VEC_EACH (edit, &finding->edits) {
        if (edit->span.source != source || edit->span.start < consumed)
            return false;
        consumed = edit->span.end;
    }
    return source->kind == SOURCE_FILE && !str_has_prefix(source->text, STR(FLAT_SIGNATURE));
}

typedef struct {
    const Finding *finding;
    const Source *source;
    size_t index;
} Fix;

/* One file may have been read by several paths. */
static int compare_files(const Source *a, const Source *b)
{
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    return (a->inode > b->inode) - (a->inode < b->inode);
}

static int compare_fixes(const void *left, const void *right)
{
    const Fix *a = left;
    const Fix *b = right;
    uint32_t a_start = a->finding->edits.items[0].span.start;
    uint32_t b_start = b->finding->edits.items[0].span.start;
    int order = compare_files(a->source, b->source);
    if (!order)
        order = (a_start > b_start) - (a_start < b_start);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Returns whether the line at `offset`, or else the one before it, ends in CRLF. */
static bool has_crlf_line_ending(Str text, size_t offset)
{
    size_t distance = str_find_char(str_skip(text, offset), '\n');
    size_t newline = distance == STR_NONE ? str_find_last_char(text, '\n') : offset + distance;
    return newline != STR_NONE && newline && text.ptr[newline - 1] == '\r';
}

static void add_replacement(Buf *out, Str text, const Edit *edit)
{
    Str rest = edit->replacement;
    bool needs_crlf = str_has_char(rest, '\n') && has_crlf_line_ending(text, edit->span.start);
    Str line;
    while (str_split_first(&rest, '\n', &line)) {
        buf_add(out, line);
        buf_add_c(out, needs_crlf && !str_has_suffix(buf_get_str(out), STR("\r")) ? "\r\n" : "\n");
    }
    buf_add(out, line);
}

/* Returns the device and inode of `source` as a key that borrows from it. */
static Str get_file_key(const Source *source)
{
    static_assert(offsetof(Source, inode) == offsetof(Source, device) + sizeof source->device);
    return (Str){(const char *)source + offsetof(Source, device),
                 sizeof source->device + sizeof source->inode};
}

static FixedFile *get_fixed_file(Fixes *fixes, const Source *source)
{
    Str key = get_file_key(source);
    FixedFile *file = map_get(&fixes->by_identity, key);
    if (!file) {
        file = NEW(fixes->arena, FixedFile);
        file->original = source;
        map_put(&fixes->by_identity, arena_copy(fixes->arena, key), file);
        VEC_PUSH(fixes->arena, &fixes->files, file);
    }
    return file;
}

static bool apply_file_fixes(Fixes *fixes, const Fix *fix, const Fix *end)
{
    const Source *source = fix->source;
    AppliedEdits applied = {};
    Buf text = {.arena = fixes->arena};
    size_t consumed = 0;
    size_t min_start = 0;
    size_t applied_count = 0;
    for (; fix < end; fix++) {
        if (fix->finding->edits.items[0].span.start < min_start)
            continue;
        VEC_EACH (edit, &fix->finding->edits) {
            buf_add(&text, str_slice(source->text, consumed, edit->span.start));
            size_t new_start = text.len;
            add_replacement(&text, source->text, edit);
            VEC_PUSH(fixes->arena, &applied,
                     (AppliedEdit){edit->span.start, edit->span.end, new_start, text.len});
            consumed = edit->span.end;
            /* Two insertions at one offset overlap too. */
            min_start = consumed + (edit->span.start == consumed);
        }
        applied_count++;
    }
    buf_add(&text, str_skip(source->text, consumed));
    if (str_equal(buf_get_str(&text), source->text))
        return false;
    Str edited = buf_finish(&text);
    FixedFile *file = get_fixed_file(fixes, source);
    file->text = edited;
    file->changed_in_last_pass = true;
    VEC_PUSH(fixes->arena, &file->passes, applied);
    fixes->applied_count += applied_count;
    return true;
}

bool fixes_apply_pass(Fixes *fixes, const Findings *findings)
{
    VEC(Fix) pending = {};
    VEC_EACH (finding, &findings->list)
        if (finding_is_fixable(*finding))
            VEC_PUSH(fixes->arena, &pending,
                     (Fix){*finding, (*finding)->edits.items[0].span.source, pending.count});
    VEC_SORT(&pending, compare_fixes);
    VEC_EACH (file, &fixes->files)
        (*file)->changed_in_last_pass = false;
    bool has_changed = false;
    for (size_t first = 0, end = 0; first < pending.count; first = end) {
        while (end < pending.count &&
               compare_files(pending.items[first].source, pending.items[end].source) == 0)
            end++;
        has_changed |= apply_file_fixes(fixes, pending.items + first, pending.items + end);
    }
    return has_changed;
}

void fixes_merge(Fixes *fixes, const Fixes *later)
{
    VEC_EACH (file, &later->files)
        get_fixed_file(fixes, (*file)->original)->text = (*file)->text;
    fixes->applied_count += later->applied_count;
}

static size_t map_offset_backward(const AppliedEdits *edits, size_t offset)
{
    size_t low = 0;
    for (size_t high = edits->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (edits->items[middle].new_start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return offset;
    const AppliedEdit *edit = &edits->items[low - 1];
    return offset < edit->new_end ? edit->old_start : edit->old_end + offset - edit->new_end;
}

Span fixes_map_to_original(const Fixes *fixes, Span span)
{
    const FixedFile *file = span.source && span.source->kind == SOURCE_FILE
                                ? map_get(&fixes->by_identity, get_file_key(span.source))
                                : nullptr;
    size_t offset = span.start;
    for (size_t pass = file ? file->passes.count : 0; pass--;)
        offset = map_offset_backward(&file->passes.items[pass], offset);
    return (Span){file ? file->original : span.source, (uint32_t)offset, (uint32_t)offset};
}
