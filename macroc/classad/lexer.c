#include "classad/lexer.h"

#include "classad/value.h"

typedef struct {
    uint8_t kind, op;
} TokenSpec;

/* The token of each single byte. */
static const TokenSpec symbols[256] = {
    ['('] = {TOKEN_OPEN_PAREN, OP_NONE},   [')'] = {TOKEN_CLOSE_PAREN, OP_NONE},
    ['['] = {TOKEN_OPEN_BRACKET, OP_NONE}, [']'] = {TOKEN_CLOSE_BRACKET, OP_NONE},
    ['{'] = {TOKEN_OPEN_BRACE, OP_NONE},   ['}'] = {TOKEN_CLOSE_BRACE, OP_NONE},
    [','] = {TOKEN_COMMA, OP_NONE},        [';'] = {TOKEN_SEMICOLON, OP_NONE},
    ['.'] = {TOKEN_DOT, OP_NONE},          ['?'] = {TOKEN_QUESTION, OP_NONE},
    [':'] = {TOKEN_COLON, OP_NONE},        ['='] = {TOKEN_ASSIGN, OP_NONE},
    ['|'] = {TOKEN_OPERATOR, OP_BIT_OR},   ['&'] = {TOKEN_OPERATOR, OP_BIT_AND},
    ['^'] = {TOKEN_OPERATOR, OP_BIT_XOR},  ['~'] = {TOKEN_OPERATOR, OP_BIT_NOT},
    ['<'] = {TOKEN_OPERATOR, OP_LESS},     ['>'] = {TOKEN_OPERATOR, OP_GREATER},
    ['+'] = {TOKEN_OPERATOR, OP_ADD},      ['-'] = {TOKEN_OPERATOR, OP_SUBTRACT},
    ['*'] = {TOKEN_OPERATOR, OP_MULTIPLY}, ['/'] = {TOKEN_OPERATOR, OP_DIVIDE},
    ['%'] = {TOKEN_OPERATOR, OP_MODULO},   ['!'] = {TOKEN_OPERATOR, OP_NOT},
};

#define PAIR(first, second) ((unsigned char)(first) << 8 | (unsigned char)(second))

/* Matches an operator of two or three bytes at the start of the token. */
static Operator match_long_operator(const Lexer *lexer, size_t offset)
{
    char third = lexer_get_char(lexer, offset + 2);
    switch (PAIR(lexer->text.ptr[offset], lexer_get_char(lexer, offset + 1))) {
    case PAIR('|', '|'):
        return OP_OR;
    case PAIR('&', '&'):
        return OP_AND;
    case PAIR('=', '='):
        return OP_EQUAL;
    case PAIR('!', '='):
        return OP_NOT_EQUAL;
    case PAIR('=', '?'):
        return third == '=' ? OP_IS : OP_NONE;
    case PAIR('=', '!'):
        return third == '=' ? OP_ISNT : OP_NONE;
    case PAIR('<', '='):
        return OP_LESS_EQUAL;
    case PAIR('>', '='):
        return OP_GREATER_EQUAL;
    case PAIR('<', '<'):
        return OP_SHIFT_LEFT;
    case PAIR('>', '>'):
        return third == '>' ? OP_SHIFT_RIGHT_UNSIGNED : OP_SHIFT_RIGHT;
    case PAIR('?', ':'):
        return dialect_has_feature(lexer->dialect, AD_FEATURE_TIGHT_ELVIS) ? OP_ELVIS : OP_NONE;
    default:
        return OP_NONE;
    }
}

/* Reads `?` and `:` with whitespace between them as one token. Returns false if the current token
 * is not that, or the dialect reads them as two. */
static bool read_spaced_elvis(Lexer *lexer)
{
    Token *token = &lexer->token;
    if (lexer->text.ptr[token->start] != '?' ||
        !dialect_has_feature(lexer->dialect, AD_FEATURE_SPACED_ELVIS))
        return false;
    Str rest = str_trim_left(str_skip(lexer->text, token->start + 1));
    if (!str_has_prefix(rest, STR(":")))
        return false;
    token->kind = TOKEN_OPERATOR;
    token->op = OP_ELVIS;
    token->end = (uint32_t)(lexer->text.len - rest.len + 1);
    return true;
}

static void read_punctuator(Lexer *lexer)
{
    Token *token = &lexer->token;
    TokenSpec symbol = symbols[(unsigned char)lexer->text.ptr[token->start]];
    Operator op = match_long_operator(lexer, token->start);
    if (op) {
        token->kind = TOKEN_OPERATOR;
        token->op = op;
        token->end = token->start + (operator_get_text(op)[2] ? 3 : 2);
    } else if (symbol.kind) {
        token->kind = symbol.kind;
        token->op = symbol.op;
        token->end = token->start + 1;
    } else {
        lexer_reject_token(lexer, token->start + 1, "invalid character in expression");
    }
}

static const struct Keyword {
    char word[10];
    uint8_t length;
    TokenSpec symbol;
    AdValue value;
} keywords[] = {
    {"true", 4, {TOKEN_LITERAL, OP_NONE}, {.type = AD_BOOL, .boolean = true}},
    {"false", 5, {TOKEN_LITERAL, OP_NONE}, {.type = AD_BOOL, .boolean = false}},
    {"undefined", 9, {TOKEN_LITERAL, OP_NONE}, {.type = AD_UNDEFINED}},
    {"error", 5, {TOKEN_LITERAL, OP_NONE}, {.type = AD_ERROR}},
    {"is", 2, {TOKEN_OPERATOR, OP_IS}, {}},
    {"isnt", 4, {TOKEN_OPERATOR, OP_ISNT}, {}},
};

static const struct Keyword *find_keyword(Str word)
{
    for (const struct Keyword *keyword = keywords; keyword < keywords + COUNT(keywords); keyword++)
        if (word.len == keyword->length && lowercase_char(word.ptr[0]) == keyword->word[0] &&
            str_equal_nocase(word, (Str){keyword->word, keyword->length}))
            return keyword;
    return nullptr;
}

bool is_keyword(Str word)
{
    return find_keyword(word);
}

static void read_identifier(Lexer *lexer)
{
    Token *token = &lexer->token;
    size_t end = token->start + 1;
    while (is_word_char(lexer_get_char(lexer, end)))
        end++;
    token->end = (uint32_t)end;
    Str word = {lexer->text.ptr + token->start, end - token->start};
    const struct Keyword *keyword = find_keyword(word);
    token->kind = keyword ? keyword->symbol.kind : TOKEN_NAME;
    token->op = keyword ? keyword->symbol.op : OP_NONE;
    token->value = keyword ? keyword->value : ad_make_string(word);
}

static size_t skip_digits(const Lexer *lexer, size_t offset)
{
    while (is_digit(lexer_get_char(lexer, offset)))
        offset++;
    return offset;
}

/* Returns the end of the optional fraction and exponent; 0 if either has no digits. */
static size_t skip_real_parts(const Lexer *lexer, size_t offset)
{
    if (lexer_get_char(lexer, offset) == '.') {
        if (!is_digit(lexer_get_char(lexer, ++offset)))
            return 0;
        offset = skip_digits(lexer, offset);
    }
    if (lowercase_char(lexer_get_char(lexer, offset)) != 'e')
        return offset;
    char sign = lexer_get_char(lexer, ++offset);
    offset += sign == '+' || sign == '-';
    return is_digit(lexer_get_char(lexer, offset)) ? skip_digits(lexer, offset) : 0;
}

static void read_integer(Lexer *lexer, Str text)
{
    Token *token = &lexer->token;
    bool negative = text.ptr[0] == '-';
    /* An octal-like literal is rejected. After a minus sign, valid octal digits are read as
     * decimal. */
    if (text.ptr[negative] == '0' && text.len > 1U + negative &&
        (!negative || str_has_char(text, '8') || str_has_char(text, '9'))) {
        lexer_reject_token(lexer, token->end, "an integer cannot start with 0");
        return;
    }
    token->value = ad_make_int(0);
    if (!str_parse_int(text, &token->value.integer) &&
        !dialect_has_feature(lexer->dialect, AD_FEATURE_OVERFLOW_IS_ZERO))
        token->value.integer = negative ? INT64_MIN : INT64_MAX;
}

/* Only a negative hexadecimal literal is accepted, and it is read up to its x. */
static void read_hexadecimal(Lexer *lexer, size_t digits)
{
    size_t end = digits;
    while (str_has_char(STR("0123456789abcdef"), lowercase_char(lexer_get_char(lexer, end))))
        end++;
    lexer->token.end = (uint32_t)end;
    lexer->token.value = ad_make_int(0);
    if (end == digits || lexer_get_char(lexer, end) == '.' ||
        lexer->text.ptr[lexer->token.start] != '-')
        lexer_reject_token(lexer, end, "a number cannot be hexadecimal");
}

static void read_number(Lexer *lexer)
{
    Token *token = &lexer->token;
    size_t first = token->start + (lexer->text.ptr[token->start] == '-');
    size_t integer_end = skip_digits(lexer, first);
    token->kind = TOKEN_LITERAL;
    if (lexer->text.ptr[first] == '0' && lowercase_char(lexer_get_char(lexer, first + 1)) == 'x') {
        read_hexadecimal(lexer, first + 2);
        return;
    }
    size_t end = skip_real_parts(lexer, integer_end);
    if (!end) {
        lexer_reject_token(lexer, integer_end + 1,
                           "missing digits after the decimal point or exponent");
        return;
    }
    token->end = (uint32_t)end;
    Str text = {lexer->text.ptr + token->start, end - token->start};
    if (end == integer_end) {
        read_integer(lexer, text);
    } else {
        token->value = ad_make_real(0);
        read_real(lexer->arena, text, &token->value.real);
    }
    double factor = dialect_has_feature(lexer->dialect, AD_FEATURE_NO_SIZE_SUFFIXES)
                        ? 0
                        : get_size_factor(lexer_get_char(lexer, end));
    double amount;
    if (factor > 0 && token->kind == TOKEN_LITERAL &&
        classad_convert_to_real(token->value, &amount)) {
        token->value = ad_make_real(amount * factor);
        token->end++;
    }
}

/* Skips whitespace and comments. The caller reports an unterminated comment. */
static size_t skip_whitespace(const Lexer *lexer, size_t offset)
{
    for (;;) {
        while (is_space(lexer_get_char(lexer, offset)))
            offset++;
        if (lexer_get_char(lexer, offset) != '/')
            return offset;
        char second = lexer_get_char(lexer, offset + 1);
        if (second != '/' && second != '*')
            return offset;
        Str terminator = second == '/' ? STR("\n") : STR("*/");
        size_t length = str_find(str_skip(lexer->text, offset + 2), terminator);
        if (length == STR_NONE)
            return second == '/' ? lexer->text.len : offset;
        offset += 2 + length + terminator.len;
    }
}

static bool is_number_start(const Lexer *lexer, size_t offset)
{
    char c = lexer_get_char(lexer, offset);
    return is_digit(c) || (c == '.' && is_digit(lexer_get_char(lexer, offset + 1)));
}

void lexer_read_token(Lexer *lexer, bool expects_operand)
{
    Token *token = &lexer->token;
    size_t offset = skip_whitespace(lexer, token->end);
    token->start = token->end = (uint32_t)offset;
    char c = lexer_get_char(lexer, offset);
    if (offset == lexer->text.len)
        token->kind = TOKEN_END;
    else if (is_alpha(c) || c == '_')
        read_identifier(lexer);
    else if (is_number_start(lexer, offset + (expects_operand && c == '-')))
        read_number(lexer);
    else if (c == '"' || c == '\'')
        lexer_read_quoted(lexer);
    else if (c == '/' && lexer_get_char(lexer, offset + 1) == '*')
        lexer_reject_token(lexer, offset + 2, "unterminated comment");
    else if (!read_spaced_elvis(lexer))
        read_punctuator(lexer);
}
