#include "diag/locator.h"

#include "base/utf8.h"
#include "base/vec.h"

constexpr int STRIDE = 512;

/* marks[n] is the last character to start at or before byte n * STRIDE. Computed lazily. */
typedef struct {
    VEC(LineColumn) checkpoints;
} PositionIndex;

static LineColumn advance_position(Str text, LineColumn position, size_t target)
{
    for (size_t length;
         (length = str_find_char(str_slice(text, position.offset, target), '\n')) != STR_NONE;) {
        uint32_t start = position.offset + (uint32_t)length + 1;
        position = (LineColumn){start, start, position.line + 1, 1, 1};
    }
    while (position.offset < target) {
        uint32_t code = (unsigned char)text.ptr[position.offset];
        size_t size = code < 0x80 ? 1 : utf8_decode(str_skip(text, position.offset), &code);
        size += !size;
        if (position.offset + size > target)
            break;
        position.offset += (uint32_t)size;
        position.column++;
        position.utf16_column += code > 0xffff ? 2 : 1;
    }
    return position;
}

static PositionIndex *get_position_index(Locator *locator, const Source *source)
{
    uintptr_t address = (uintptr_t)source;
    Str key = {(const char *)&address, sizeof address};
    PositionIndex *index = map_get(&locator->indexes, key);
    if (index)
        return index;
    Arena *arena = locator->indexes.arena;
    uint32_t first = (uint32_t)utf8_get_bom_length(source->text);
    index = NEW(arena, PositionIndex);
    VEC_PUSH(arena, &index->checkpoints, (LineColumn){first, first, 1, 1, 1});
    map_put(&locator->indexes, arena_copy(arena, key), index);
    return index;
}

LineColumn locator_get_position(Locator *locator, const Source *source, size_t offset)
{
    PositionIndex *index = get_position_index(locator, source);
    offset = offset < source->text.len ? offset : source->text.len;
    while (index->checkpoints.count <= offset / STRIDE)
        VEC_PUSH(locator->indexes.arena, &index->checkpoints,
                 advance_position(source->text, VEC_LAST(&index->checkpoints),
                                  index->checkpoints.count * STRIDE));
    return advance_position(source->text, index->checkpoints.items[offset / STRIDE], offset);
}

Str source_get_line_suffix(const Source *source, size_t offset, size_t max_bytes,
                           bool *is_truncated)
{
    Str rest = str_slice(source->text, offset, offset + max_bytes + 2);
    Str line = str_slice(rest, 0, str_find_char(rest, '\n'));
    line.len -= str_has_suffix(line, STR("\r"));
    if (is_truncated)
        *is_truncated = line.len > max_bytes;
    return utf8_truncate(line, max_bytes);
}

Str source_get_line_prefix(const Source *source, LineColumn position, size_t max_bytes,
                           bool *is_truncated)
{
    Str line = str_slice(source->text, position.line_start, position.offset);
    if (is_truncated)
        *is_truncated = line.len > max_bytes;
    if (line.len <= max_bytes)
        return line;
    line = str_skip(line, line.len - max_bytes);
    while (line.len && max_bytes - line.len < 3 && utf8_is_continuation(line.ptr[0]))
        line = str_skip(line, 1);
    return line;
}
