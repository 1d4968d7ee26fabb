/* Splits the tokens into units, each the shortest run after which every path is between two
 * statements. A block whose arms consist of whole units becomes a conditional. Any other block is
 * found by backtracking, and is expanded within its unit (template_variants.h). */
#include "source/template_lowering.h"

#include "base/utf8.h"
#include "source/template_variants.h"

/* Bounds the lowered text, whose offsets have 32 bits. */
constexpr size_t MAX_TEMPLATE_BYTES = 16 << 20;

typedef struct {
    TemplateWriter writer;
    bool *starts_with_newline; /* by token: on every path, the next nonblank output is a newline */
    ArmCoverage *coverage;
} Lowering;

static bool is_block_start(const TemplateToken *token)
{
    return token->kind == TAG_IF || token->kind == TAG_LOOP;
}

static bool is_blank_token(const TemplateToken *token)
{
    return token->kind == TAG_NONE || token->kind == TAG_TRIMMED ||
           (token->kind == TAG_TEXT && !str_trim(span_get_text(token->span)).len);
}

/* Returns whether a path may skip every arm of the block at `index`. */
static bool can_skip_block(const TemplateToken *tokens, size_t index)
{
    size_t arm = index;
    while (tokens[arm].next_arm != tokens[index].partner)
        arm = tokens[arm].next_arm;
    return arm == index || tokens[arm].condition.len;
}

/* A backward data-flow analysis. Its second pass follows the back edges of loops. */
static void find_leading_newlines(Lowering *lowering, size_t token_count)
{
    const TemplateToken *tokens = lowering->writer.tokens;
    bool *result = lowering->starts_with_newline;
    memset(result, true, token_count + 1);
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = token_count; i--;) {
            size_t partner = tokens[i].partner;
            if (is_block_start(&tokens[i])) {
                result[i] = result[partner + 1] || !can_skip_block(tokens, i);
                for (size_t arm = i; arm != partner; arm = tokens[arm].next_arm)
                    result[i] &= result[arm + 1];
            } else if (tokens[i].kind == TAG_ELSE) {
                result[i] = result[partner];
            } else if (tokens[i].kind == TAG_END) {
                result[i] =
                    result[i + 1] && (tokens[partner].kind == TAG_IF || result[partner + 1]);
            } else {
                result[i] =
                    tokens[i].kind == TAG_NEWLINE || (is_blank_token(&tokens[i]) && result[i + 1]);
            }
        }
    }
}

/* Returns a state that is within a statement if `a` or `b` is. */
static LineState merge_line_states(LineState a, LineState b)
{
    return (LineState){.has_text = a.has_text || b.has_text,
                       .is_comment = a.is_comment && b.is_comment,
                       .is_continued = a.is_continued || b.is_continued,
                       .last_char = a.last_char == '\\' ? a.last_char : b.last_char,
                       .block_tag = a.block_tag.len ? a.block_tag : b.block_tag};
}

/* Advances `state` over the token or the whole block at `index`. Returns the next index. */
static size_t advance_over_item(const TemplateToken *tokens, size_t index, LineState *state)
{
    if (!is_block_start(&tokens[index])) {
        line_state_advance(state, &tokens[index]);
        return index + 1;
    }
    LineState entry = *state;
    bool has_path = tokens[index].kind == TAG_IF && can_skip_block(tokens, index);
    for (size_t arm = index; arm != tokens[index].partner; arm = tokens[arm].next_arm) {
        LineState exit = entry;
        for (size_t i = arm + 1; i < tokens[arm].next_arm;)
            i = advance_over_item(tokens, i, &exit);
        *state = has_path ? merge_line_states(*state, exit) : exit;
        has_path = true;
    }
    return tokens[index].partner + 1;
}

/* Returns the end of the unit that starts at `index`, or STR_NONE if it extends beyond `end`. */
static size_t find_unit_end(const Lowering *lowering, size_t index, size_t end)
{
    const TemplateToken *tokens = lowering->writer.tokens;
    for (LineState state = {}; index < end;) {
        index = advance_over_item(tokens, index, &state);
        /* Helm's `{{- if` moves the newline of a line into the following arm. */
        bool precedes_newline = (index == end || is_block_start(&tokens[index])) &&
                                lowering->starts_with_newline[index] && state.has_text &&
                                line_state_can_end(&state);
        if (precedes_newline || line_state_is_at_boundary(&state))
            return index;
    }
    return STR_NONE;
}

/* Writes the line that starts a branch. `first` is the number of its conditional's first one. */
static void open_branch(TemplateWriter *writer, size_t first, Span span)
{
    auto branches = &writer->template->branches;
    bool is_first = branches->count == first;
    VEC_PUSH(writer->arena, branches, (TemplateBranch){.offset = (uint32_t)writer->text.len});
    writer_add_directive(
        writer, is_first ? STR("if $(" CONDITION_HOLE ")\n") : STR("elif $(" CONDITION_HOLE ")\n"),
        span);
}

static void close_branch(TemplateWriter *writer, size_t number)
{
    writer->template->branches.items[number].end = (uint32_t)writer->template->branches.count;
}

static void close_conditional(TemplateWriter *writer, size_t first, Span span)
{
    auto branches = &writer->template->branches;
    for (size_t number = first; number < branches->count; number = branches->items[number].end)
        branches->items[number].group_end = (uint32_t)branches->count;
    writer_add_directive(writer, STR("endif\n"), span);
}

static void lower_unit(Lowering *lowering, size_t start, size_t end)
{
    TemplateWriter *writer = &lowering->writer;
    Variants variants = variants_create(writer, lowering->coverage, start, end);
    if (!variants.has_choices) {
        variants_write_next(&variants);
        return;
    }
    size_t first = writer->template->branches.count;
    for (bool has_next = true; has_next;) {
        open_branch(writer, first, writer->tokens[start].span);
        has_next = variants_write_next(&variants);
        close_branch(writer, writer->template->branches.count - 1);
    }
    variants_find_joined_lines(&variants);
    close_conditional(writer, first, writer->tokens[end - 1].span);
}

static bool lower_sequence(Lowering *lowering, size_t start, size_t end, bool is_arm);

/* Returns false, and writes nothing, if an arm of the block at `index` ends within a statement. */
static bool try_lower_block(Lowering *lowering, size_t index)
{
    TemplateWriter *writer = &lowering->writer;
    LoweredTemplate *template = writer->template;
    const TemplateToken *tokens = writer->tokens;
    size_t text_length = writer->text.len;
    size_t segment_count = template->map.segments.count;
    size_t defect_count = template->defects.count;
    size_t first = template->branches.count;
    for (size_t arm = index; arm != tokens[index].partner; arm = tokens[arm].next_arm) {
        size_t number = template->branches.count;
        open_branch(writer, first, tokens[arm].span);
        if (!lower_sequence(lowering, arm + 1, tokens[arm].next_arm, true)) {
            writer->text.len = text_length;
            template->map.segments.count = segment_count;
            template->defects.count = defect_count;
            template->branches.count = first;
            return false;
        }
        close_branch(writer, number);
    }
    close_conditional(writer, first, tokens[tokens[index].partner].span);
    return true;
}

/* Lowers the tokens from `start` up to `end`. Returns false if `is_arm` and they end within a
 * statement. */
static bool lower_sequence(Lowering *lowering, size_t start, size_t end, bool is_arm)
{
    const TemplateToken *tokens = lowering->writer.tokens;
    while (start < end) {
        if (is_blank_token(&tokens[start])) {
            start++;
        } else if (is_block_start(&tokens[start]) && try_lower_block(lowering, start)) {
            start = tokens[start].partner + 1;
        } else {
            size_t unit_end = find_unit_end(lowering, start, end);
            if (unit_end == STR_NONE && is_arm)
                return false;
            lower_unit(lowering, start, unit_end < end ? unit_end : end);
            start = unit_end;
        }
    }
    return true;
}

static void lower_file(Arena *arena, ConfigFile *file, TemplateLanguage language, bool is_slice)
{
    LoweredTemplate *template = NEW(arena, LoweredTemplate);
    *template = (LoweredTemplate){.map = {.original = file->source, .holes = {.arena = arena}},
                                  .language = language};
    Span range = {&template->map.original, (uint32_t)utf8_get_bom_length(file->source.text),
                  (uint32_t)file->source.text.len};
    TokenList list = {.arena = arena, .template = template, .is_slice = is_slice};
    template_tokenize(&list, range);
    token_list_add(&list, TAG_NEWLINE, (Span){range.source, range.end, range.end});
    size_t token_count = list.tokens.count;
    Lowering lowering = {{arena, template, list.tokens.items, .text = {.arena = arena}},
                         NEW_ARRAY(arena, bool, token_count + 1),
                         NEW_ARRAY(arena, ArmCoverage, token_count + 1)};
    find_leading_newlines(&lowering, token_count);
    lower_sequence(&lowering, 0, token_count, false);
    /* Every offset, including that of the end, must be in a segment. */
    writer_add_newline(&lowering.writer, range);
    file->source.text = buf_finish(&lowering.writer.text);
    file->source.map = &template->map;
    file->template = template;
}

static bool has_tag_opener(Str text, TemplateLanguage language)
{
    if (language == LANGUAGE_ERB || language == LANGUAGE_EPP)
        return str_find(text, STR("<%")) != STR_NONE;
    return language && (str_has_char(text, '{') || str_has_prefix(text, STR("#jinja2:")));
}

static void parse_template(Arena *arena, ConfigFile *file, TemplateLanguage language, bool native,
                           bool is_slice)
{
    Str text = file->source.text;
    file->source.is_unrendered = language != LANGUAGE_NONE;
    if (has_tag_opener(text, language) && !str_has_char(text, '\0') &&
        text.len <= MAX_TEMPLATE_BYTES)
        lower_file(arena, file, language, is_slice);
    config_file_parse(arena, file, native);
}

void template_parse_file(Arena *arena, ConfigFile *file, TemplateLanguage language, bool native)
{
    parse_template(arena, file, language, native, false);
}

void template_parse_slice(Arena *arena, ConfigFile *file, TemplateLanguage language, bool native)
{
    parse_template(arena, file, language, native, true);
}
