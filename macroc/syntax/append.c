#include "syntax/append.h"

static const struct {
    char text[5], separator[5];
} operators[] = {
    {"+=", " "},      {"+,=", ","},     {"+;=", ";"},     {"+|=", "|"},
    {"+&=", "&"},     {"+*=", "*"},     {"+,,=", " ,, "}, {"+;;=", " ;; "},
    {"+||=", " || "}, {"+&&=", " && "}, {"+**=", " ** "},
};

AppendOperator append_parse_operator(Str text)
{
    for (size_t i = 0; i < COUNT(operators); i++) {
        Str candidate = str_from_c(operators[i].text);
        if (str_has_prefix(text, candidate))
            return (AppendOperator){str_slice(text, 0, candidate.len),
                                    str_from_c(operators[i].separator)};
    }
    return (AppendOperator){};
}

AppendOperator statement_find_append_operator(const Statement *statement)
{
    if (!(statement->flags & STATEMENT_HAS_PLUS))
        return (AppendOperator){};
    Str after_name = {statement->name.ptr + statement->name.len, statement->qualifier_length + 1};
    return append_parse_operator(str_skip(after_name, str_find_char(after_name, '+')));
}

Str statement_get_dropped_words(const Statement *statement)
{
    Str words = statement_get_qualifier(statement);
    Str operator = statement_find_append_operator(statement).text;
    return operator.len ? str_trim(str_slice(words, 0, (size_t)(operator.ptr - words.ptr))) : words;
}
