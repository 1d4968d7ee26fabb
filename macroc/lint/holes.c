#include "lint/holes.h"

#include "diag/source_map.h"

/* Rules about literal text around a hole, whose findings are true for any value of it. */
#define STRUCTURAL_RULES                                                                           \
    "bad-expression bad-type comment-in-continuation inline-comment limit needless-quotes "        \
    "non-ascii precedence swallowed-line syntax"

constexpr size_t PLACEHOLDER_LENGTH = HOLE_NAME_LENGTH + sizeof "$()" - 1;

static bool is_hole_at(Str text, size_t offset)
{
    return str_has_prefix(str_skip(text, offset), STR("$(" HOLE_PREFIX)) &&
           offset + PLACEHOLDER_LENGTH <= text.len;
}

static bool is_operand_char(char c)
{
    return is_word_char(c) || c == '.';
}

/* Returns the end of the run of holes at `offset`, with the words that touch them. */
static size_t skip_holes(Str text, size_t offset)
{
    for (size_t next = offset; is_hole_at(text, next);
         next = str_skip_class(text, offset, CHAR_SPACE))
        for (offset = next + PLACEHOLDER_LENGTH;
             offset < text.len && is_operand_char(text.ptr[offset]);)
            offset++;
    return offset;
}

static bool ends_with_operand(Str text)
{
    text = str_trim_right(text);
    return text.len &&
           (is_word_char(text.ptr[text.len - 1]) || strchr(")]}\"'", text.ptr[text.len - 1])) &&
           !str_has_suffix_nocase(text, STR(" is")) && !str_has_suffix_nocase(text, STR(" isnt"));
}

/* `text` has no leading whitespace. */
static bool starts_with_operand(Str text)
{
    Str word = str_slice(text, 0, str_skip_class(text, 0, CHAR_WORD));
    if (word.len)
        return !is_word_in_list(word, "is isnt");
    return text.len && strchr("\"'{(!$", text.ptr[0]) && !str_has_prefix(text, STR("!="));
}

/* Fills `length` bytes at `hole`, between the texts `before` and `after`. */
static void fill_hole(char *hole, size_t length, Str before, Str after)
{
    before = str_trim_right(before);
    after = str_trim_left(after);
    bool follows_operand = ends_with_operand(before);
    bool precedes_operand = starts_with_operand(after);
    bool is_record_member = str_has_suffix(before, STR(";")) ||
                            (str_has_suffix(before, STR("[")) &&
                             !ends_with_operand(str_slice(before, 0, before.len - 1)));
    bool is_operand = is_record_member
                          ? str_has_prefix(after, STR("="))
                          : !follows_operand && (!precedes_operand || after.ptr[0] == '(');
    memset(hole, is_operand ? 'x' : ' ', length);
    if (follows_operand && precedes_operand)
        hole[length / 2] = '+';
}

static bool has_hole_in_reference(Str text)
{
    size_t depth = 0; /* of parentheses, within a reference */
    for (size_t i = 0; i < text.len; i++) {
        if (is_hole_at(text, i)) {
            if (depth)
                return true;
            i += PLACEHOLDER_LENGTH - 1;
        } else if (text.ptr[i] == '$') {
            size_t end = str_skip_class(text, i + 1, CHAR_WORD);
            depth += !depth && end < text.len && text.ptr[end] == '(';
            i = depth && end < text.len && text.ptr[end] == '(' ? end : i;
        } else if (depth && text.ptr[i] == ')') {
            depth--;
        }
    }
    return false;
}

bool lint_mask_holes(Lint *lint, Str *text)
{
    if (has_hole_in_reference(*text))
        return false;
    char *bytes = arena_copy_c_string(lint->arena, *text);
    Str masked = {bytes, text->len};
    size_t masked_length = 0;
    bool in_string = false;
    for (size_t start = 0; start < masked.len; start++) {
        in_string ^= is_quote_at(masked, start);
        if (!is_hole_at(masked, start))
            continue;
        size_t end = in_string ? start + PLACEHOLDER_LENGTH : skip_holes(masked, start);
        while (!in_string && start && is_operand_char(bytes[start - 1]))
            start--;
        if (in_string)
            memset(bytes + start, 'x', end - start);
        else
            fill_hole(bytes + start, end - start, str_slice(masked, 0, start),
                      str_skip(masked, end));
        masked_length += end - start;
        start = end - 1;
    }
    bool has_other_text = masked_length < str_trim(*text).len;
    *text = masked;
    return has_other_text;
}

bool lint_is_masked_text(const LintValue *lint_value, Str part)
{
    size_t start = (size_t)(part.ptr - lint_value->text.ptr);
    return !str_equal(part, str_slice(lint_value->value->text, start, start + part.len));
}

bool lint_has_hole_argument(const Lint *lint, const Expr *call)
{
    for (size_t i = 0; lint->value_has_hole && i < call->count; i++)
        if (call->children[i]->kind == EXPR_ATTRIBUTE &&
            str_has_prefix(call->children[i]->name, STR("xxxxxxxx")))
            return true;
    return false;
}

bool lint_depends_on_hole(const Lint *lint, const char *rule, Severity severity, Span span)
{
    if (!lint->config->has_template || !span.source)
        return false;
    Str id = str_from_c(rule);
    Str text = span_get_text(span);
    if (span.source->map && span_is_directive(span))
        return !str_equal(id, STR("limit"));
    /* In a template, a marker that remains is in a raw block or is escaped. */
    if (span.source->map && str_equal(id, STR("template-residue")))
        return has_any_prefix(text, "{ <");
    /* The hole may contain the colon. */
    if (str_equal(id, STR("syntax")) && has_any_prefix(text, "use include") && text_has_hole(text))
        return true;
    bool overlaps_hole = span.source->map && span_overlaps_hole(span);
    if (!overlaps_hole && !(lint->value_has_hole && str_has_char(text, '$')))
        return false;
    if (overlaps_hole && text.len <= PLACEHOLDER_LENGTH &&
        (is_hole_at(text, 0) || !str_has_char(text, '$')))
        return true;
    /* As a warning, unquoted-string is about a single word, such as a masked hole. */
    return !is_word_in_list(id, STRUCTURAL_RULES) &&
           !(str_equal(id, STR("unquoted-string")) && severity == SEVERITY_ERROR);
}
