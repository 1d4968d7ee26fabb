#include "source/template_writer.h"

#include "release/catalog.h"

static void advance_over_text(LineState *state, Str text)
{
    text = str_trim(text);
    if (!text.len)
        return;
    if (!state->has_text)
        state->is_comment = text.ptr[0] == '#' && !state->is_continued;
    state->has_text = true;
    state->last_char = text.ptr[text.len - 1];
    size_t equals = str_find_char(text, '=');
    if (state->block_tag.len) {
        if (text.ptr[0] == '@' && str_equal(str_skip(text, 1), state->block_tag))
            state->block_tag = (Str){};
    } else if (!state->is_comment && equals && equals != STR_NONE && text.ptr[equals - 1] == '@') {
        state->block_tag = str_trim(str_skip(text, equals + 1));
    }
}

void line_state_advance(LineState *state, const TemplateToken *token)
{
    if (token->kind == TAG_TEXT)
        advance_over_text(state, span_get_text(token->span));
    else if (token->kind == TAG_HOLE)
        advance_over_text(state, STR("$"));
    else if (token->kind == TAG_NEWLINE)
        *state = (LineState){.is_continued = state->last_char == '\\' && !state->is_comment,
                             .block_tag = state->block_tag};
}

bool line_state_can_end(const LineState *state)
{
    return !state->block_tag.len && (state->last_char != '\\' || state->is_comment);
}

bool line_state_is_at_boundary(const LineState *state)
{
    return !state->has_text && !state->is_continued && !state->block_tag.len;
}

static void append_segment(TemplateWriter *writer, SegmentKind kind, Span span, Str text)
{
    auto segments = &writer->template->map.segments;
    if (kind == SEGMENT_VERBATIM && segments->count && VEC_LAST(segments).kind == kind &&
        VEC_LAST(segments).end == span.start)
        VEC_LAST(segments).end = span.end;
    else
        VEC_PUSH(writer->arena, segments,
                 (LoweredSegment){(uint32_t)writer->text.len, span.start, span.end, kind});
    buf_add(&writer->text, text);
}

/* Returns whether the current line starts with a hole and is not an assignment. */
static bool is_unknown_line(const TemplateWriter *writer)
{
    return writer->line.has_text && !writer->line_has_operator &&
           str_has_prefix(str_skip(buf_get_str(&writer->text), writer->line_start),
                          STR("$(" HOLE_PREFIX));
}

static void append_newline(TemplateWriter *writer, SegmentKind kind, Span span)
{
    /* Such a line may be any statements, so it becomes a comment. */
    if (is_unknown_line(writer) && writer->line.last_char != '\\') {
        writer->text.ptr[writer->line_start] = '#';
        writer->template->has_unknown_statements = true;
    }
    append_segment(writer, kind, span, STR("\n"));
    line_state_advance(&writer->line, &(TemplateToken){.kind = TAG_NEWLINE});
    writer->trimmed = nullptr;
}

void writer_add_newline(TemplateWriter *writer, Span span)
{
    append_newline(writer, SEGMENT_REPLACEMENT, (Span){span.source, span.end, span.end});
}

void writer_end_statement(TemplateWriter *writer, Span span)
{
    while (writer->line.has_text || writer->line.is_continued)
        writer_add_newline(writer, span);
    writer->line = (LineState){};
}

void writer_add_directive(TemplateWriter *writer, Str line, Span span)
{
    append_segment(writer, SEGMENT_DIRECTIVE, span, line);
}

static void mark_line_start(TemplateWriter *writer, size_t indentation)
{
    if (writer->line.has_text || writer->line.is_continued)
        return;
    writer->line_start = writer->text.len + indentation;
    writer->line_has_operator = false;
}

void writer_add_hole(TemplateWriter *writer, Span span)
{
    Str tag = span_get_text(span);
    Str name = str_printf(writer->arena, HOLE_PREFIX "%06x", str_hash(tag) & 0xffffff);
    MapEntry *entry = map_ensure_entry(&writer->template->map.holes, name);
    if (!entry->value)
        entry->value = memcpy(NEW(writer->arena, Str), &tag, sizeof tag);
    /* `$$(` would not be a reference. */
    if (str_has_suffix(buf_get_str(&writer->text), STR("$")))
        writer->text.ptr[writer->text.len - 1] = '_';
    mark_line_start(writer, 0);
    append_segment(writer, SEGMENT_REPLACEMENT, span, STR("$("));
    buf_add(&writer->text, name);
    buf_add_char(&writer->text, ')');
    line_state_advance(&writer->line, &(TemplateToken){.kind = TAG_HOLE});
}

/* Returns whether the output from `token` on evidently starts an assignment or a `use`. */
static bool starts_statement(const TemplateToken *token)
{
    bool has_hole = false;
    for (; token->kind == TAG_HOLE || token->kind == TAG_TEXT; token++) {
        Str text = span_get_text(token->span);
        has_hole |= token->kind == TAG_HOLE;
        text = has_hole ? text : str_trim_left(text);
        Str name = str_slice(text, 0, str_skip_class(text, 0, CHAR_NAME));
        Str rest = str_trim_left(str_skip(text, name.len));
        if (token->kind == TAG_HOLE || !rest.len)
            continue;
        if (!has_hole && str_equal_nocase(name, STR("use")))
            return str_has_char(rest, ':');
        rest = str_skip(rest, str_has_prefix(rest, STR("@=")));
        if (rest.ptr[0] != '=' || (rest.len > 1 && strchr("=?!", rest.ptr[1])))
            return false;
        /* `name=value` may be an item of an environment or a slot type. */
        return (name.len && name.len < text.len && is_space(text.ptr[name.len])) ||
               (has_hole && is_space(text.ptr[0])) ||
               (str_has_char(name, '_') && catalog_find_knob(name, str_hash_nocase(name)));
    }
    return false;
}

/* Before the output of `token`, restores a trimmed newline that separates two statements. */
static void check_joined_line(TemplateWriter *writer, const TemplateToken *token)
{
    const TemplateToken *trimmed = writer->trimmed;
    writer->trimmed = nullptr;
    if (!trimmed || !writer->line.has_text)
        return;
    if (is_unknown_line(writer)) {
        writer_add_newline(writer, trimmed->span);
        return;
    }
    Str text = str_trim(span_get_text(token->span));
    bool is_comment = token->kind == TAG_TEXT && text.ptr[0] == '#' && !writer->line.is_comment;
    bool expects_more = !writer->line.is_comment && strchr("\\,;[(", writer->line.last_char);
    if (expects_more || !(is_comment || starts_statement(token)))
        return;
    VEC_PUSH(writer->arena, &writer->template->defects,
             (TemplateDefect){TEMPLATE_JOINED_LINES, trimmed->span,
                              source_get_slice_span(token->span.source, text)});
    writer_add_newline(writer, trimmed->span);
}

static void add_text(TemplateWriter *writer, const TemplateToken *token)
{
    Str text = span_get_text(token->span);
    Str content = str_trim_left(text);
    if (content.len) {
        check_joined_line(writer, token);
        mark_line_start(writer, text.len - content.len);
    }
    writer->line_has_operator |= str_has_char(text, '=') || str_has_char(text, ':');
    append_segment(writer, SEGMENT_VERBATIM, token->span, text);
    line_state_advance(&writer->line, token);
}

void writer_add_token(TemplateWriter *writer, const TemplateToken *token)
{
    if (token->kind == TAG_TEXT) {
        add_text(writer, token);
    } else if (token->kind == TAG_HOLE) {
        check_joined_line(writer, token);
        writer_add_hole(writer, token->span);
    } else if (token->kind == TAG_NEWLINE) {
        bool is_literal = token->span.end == token->span.start + 1;
        append_newline(writer, is_literal ? SEGMENT_VERBATIM : SEGMENT_REPLACEMENT, token->span);
    } else if (token->kind == TAG_TRIMMED && !writer->trimmed && writer->line.has_text) {
        writer->trimmed = token;
    }
}
