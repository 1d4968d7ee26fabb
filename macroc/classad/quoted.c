/* quoted.c - strings and quoted names, by the two sets of rules that HTCondor has for them. */
#include "classad/lexer.h"

/* In a knob, a backslash is literal, except before a quote that does not end the line. Each read
 * function returns the offset after the closing quote, or 0 if there is none. */
static size_t read_raw_string(const Lexer *lexer, size_t offset, char quote, Str *result)
{
    Buf joined = {.arena = lexer->arena};
    for (size_t from = offset;;) {
        size_t length = str_find_char(str_skip(lexer->text, offset), quote);
        if (length == STR_NONE)
            return 0;
        size_t found = offset + length;
        offset = found + 1;
        bool escaped = length && lexer->text.ptr[found - 1] == '\\' && offset < lexer->text.len &&
                       lexer->text.ptr[offset] != '\n';
        *result = str_slice(lexer->text, from, found - escaped);
        if (escaped || joined.ptr) {
            buf_reserve(&joined, 1);
            buf_add(&joined, *result);
            *result = buf_get_str(&joined);
        }
        if (!escaped)
            return offset;
        from = found;
    }
}

static bool is_octal(char c)
{
    return c >= '0' && c <= '7';
}

/* Reads the escape sequence that follows a backslash, and advances the offset past it. */
static char read_escape(const Lexer *lexer, size_t *offset)
{
    char c = lexer_get_char(lexer, (*offset)++);
    if (!is_octal(c)) {
        size_t index = str_find_char(STR("abfnrtv"), c);
        return (char)(index == STR_NONE ? c : "\a\b\f\n\r\t\v"[index]);
    }
    int code = c - '0';
    for (int remaining = c <= '3' ? 2 : 1; remaining && is_octal(lexer_get_char(lexer, *offset));
         remaining--)
        code = code * 8 + lexer->text.ptr[(*offset)++] - '0';
    return (char)code;
}

static size_t read_escaped_string(const Lexer *lexer, size_t offset, char quote, Str *result)
{
    Buf joined = {.arena = lexer->arena};
    for (;;) {
        char c = lexer_get_char(lexer, offset++);
        if (c == quote) {
            size_t next = offset;
            while (is_space(lexer_get_char(lexer, next)))
                next++;
            if (lexer_get_char(lexer, next) != quote)
                break;
            offset = next + 1;
            continue;
        }
        if (c == '\\')
            c = read_escape(lexer, &offset);
        if (!c)
            return 0;
        buf_add_char(&joined, c);
    }
    *result = buf_finish(&joined);
    return offset;
}

void lexer_read_quoted(Lexer *lexer)
{
    Token *token = &lexer->token;
    char quote = lexer->text.ptr[token->start];
    token->value.type = AD_STRING;
    size_t end = (lexer->has_c_escapes ? read_escaped_string : read_raw_string)(
        lexer, token->start + 1, quote, &token->value.string);
    token->kind = quote == '"' ? TOKEN_LITERAL : TOKEN_NAME;
    token->end = (uint32_t)end;
    if (!end)
        lexer_reject_token(lexer, lexer->text.len, "missing closing quote");
}
