/* Finds the block structure in the code of statement tags. Nothing is evaluated. */
#include "source/template_tokens.h"

static bool is_keyword(Str word, const char *keywords)
{
    Str keyword;
    for (Str rest = str_from_c(keywords); str_next_item(&rest, &keyword);)
        if (str_equal(word, keyword))
            return true;
    return false;
}

/* Removes the first word of `*code`, and returns it. */
static Str consume_word(Str *code)
{
    Str word = str_slice(*code, 0, str_skip_class(*code, 0, CHAR_WORD));
    *code = str_trim_left(str_skip(*code, word.len));
    return word;
}

/* Terraform's directives are a subset of these. */
void template_parse_jinja_statement(TokenList *list, Str code)
{
    Str keyword = consume_word(&code);
    Str target = str_slice(code, 0, str_find_char(code, '|'));
    if (is_keyword(keyword, "if"))
        token_list_open_block(list, BLOCK_IF, code);
    else if (is_keyword(keyword, "for"))
        token_list_open_block(list, BLOCK_LOOP, code);
    else if (is_keyword(keyword, "elif else"))
        token_list_add_arm(list, code);
    else if (is_keyword(keyword, "block with autoescape raw trans"))
        token_list_open_block(list, BLOCK_SCOPE, code);
    else if (is_keyword(keyword, "macro") ||
             (is_keyword(keyword, "set") && !str_has_char(target, '=')))
        token_list_open_block(list, BLOCK_DEFINITION, code);
    else if (is_keyword(keyword, "filter call"))
        token_list_open_block(list, BLOCK_FILTER, code);
    else if (is_keyword(keyword, "endif endfor endblock endwith endautoescape endraw endtrans "
                                 "endmacro endset endfilter endcall"))
        token_list_close_block(list);
    else if (is_keyword(keyword, "include extends"))
        token_list_add(list, TAG_HOLE, list->tag);
}

static bool is_go_assignment(Str code)
{
    Str rest = str_skip(code, 1);
    consume_word(&rest);
    return str_has_prefix(code, STR("$")) &&
           (str_has_prefix(rest, STR(":=")) || str_has_prefix(rest, STR("=")));
}

void template_parse_go_action(TokenList *list, Str code)
{
    Str rest = code;
    Str keyword = consume_word(&rest);
    if (is_keyword(keyword, "if with")) {
        token_list_open_block(list, BLOCK_IF, rest);
    } else if (is_keyword(keyword, "range")) {
        token_list_open_block(list, BLOCK_LOOP, rest);
    } else if (is_keyword(keyword, "else")) {
        consume_word(&rest);
        token_list_add_arm(list, rest);
    } else if (is_keyword(keyword, "define block")) {
        token_list_open_block(list, keyword.ptr[0] == 'd' ? BLOCK_DEFINITION : BLOCK_SCOPE, rest);
    } else if (is_keyword(keyword, "end")) {
        token_list_close_block(list);
    } else if (!is_keyword(keyword, "break continue fail") && !is_go_assignment(code)) {
        token_list_add_expression(list, code);
    }
}

/* Scans Ruby or Puppet code. */
typedef struct {
    Str code;
    size_t offset;
    bool expects_operand; /* before the last lexeme: `/` starts a regular expression */
    Str lexeme;
} CodeScanner;

/* Advances to the next word, literal, newline or other character. Returns false at the end. */
static bool scan_lexeme(CodeScanner *scanner)
{
    Str code = scanner->code;
    Str previous = scanner->lexeme;
    scanner->expects_operand = !previous.len ||
                               is_keyword(previous, "then else do when if unless") ||
                               (previous.len == 1 && strchr("\n;=(,|&!~{", previous.ptr[0]));
    size_t start = scanner->offset;
    while (start < code.len && code.ptr[start] != '\n' && is_space(code.ptr[start]))
        start++;
    if (start < code.len && code.ptr[start] == '#')
        while (start < code.len && code.ptr[start] != '\n')
            start++;
    if (start == code.len)
        return false;
    char c = code.ptr[start];
    size_t end = start + 1;
    if (c == '"' || c == '\'' || (c == '/' && scanner->expects_operand))
        end = template_skip_string(code, start);
    else if (is_word_char(c) || c == '.' || c == ':' || c == '@' || c == '$')
        end = str_skip_class(code, end, CHAR_WORD); /* `x.end` and `:if` are not keywords */
    /* Nor is the label in `end: 1`. */
    if (is_word_char(c) && str_has_prefix(str_skip(code, end), STR(": ")))
        end++;
    scanner->offset = end == STR_NONE ? start + 1 : end;
    scanner->lexeme = str_slice(code, start, scanner->offset);
    return true;
}

/* Returns the code after the current lexeme, up to the end of its line, `;` or `{`. */
static Str peek_condition(const CodeScanner *scanner)
{
    constexpr size_t MAX_CONDITION_BYTES = 256;
    Str rest = str_slice(scanner->code, scanner->offset, scanner->offset + MAX_CONDITION_BYTES);
    size_t end = 0;
    while (end < rest.len && !strchr("\n;{", rest.ptr[end]))
        end++;
    rest = str_trim(str_slice(rest, 0, end));
    return str_has_suffix(rest, STR(" then")) ? str_slice(rest, 0, rest.len - strlen("then"))
                                              : rest;
}

/* Returns the condition after the keyword that `scanner` is at, negated for `unless`. */
static Str read_condition(TokenList *list, const CodeScanner *scanner)
{
    Str condition = peek_condition(scanner);
    return is_keyword(scanner->lexeme, "unless") ? STR_JOIN(list->arena, STR("!"), condition)
                                                 : condition;
}

void template_parse_ruby_code(TokenList *list, Str code)
{
    bool is_loop_header = false; /* its `do` is optional */
    for (CodeScanner scanner = {.code = code}; scan_lexeme(&scanner);) {
        Str word = scanner.lexeme;
        if (scanner.expects_operand && is_keyword(word, "if unless")) {
            token_list_open_block(list, BLOCK_IF, read_condition(list, &scanner));
        } else if (scanner.expects_operand && is_keyword(word, "while until for")) {
            token_list_open_block(list, BLOCK_LOOP, STR(""));
            is_loop_header = true;
        } else if (is_keyword(word, "{") || (is_keyword(word, "do") && !is_loop_header)) {
            token_list_open_block(list, BLOCK_LOOP, STR(""));
        } else if (is_keyword(word, "case begin def")) {
            token_list_open_block(list,
                                  word.ptr[0] == 'c'   ? BLOCK_CASE
                                  : word.ptr[0] == 'b' ? BLOCK_IF
                                                       : BLOCK_DEFINITION,
                                  word);
        } else if (is_keyword(word, "elsif when else rescue")) {
            token_list_add_arm(list, is_keyword(word, "else rescue") ? STR("")
                                                                     : peek_condition(&scanner));
        } else if (is_keyword(word, "end }")) {
            token_list_close_block(list);
        }
        is_loop_header &= word.ptr[0] != '\n' && word.ptr[0] != ';';
    }
}

static bool is_innermost_block(const TokenList *list, BlockKind kind)
{
    return list->blocks.count && VEC_LAST(&list->blocks).kind == kind;
}

static bool is_before_else(CodeScanner scanner)
{
    while (scan_lexeme(&scanner))
        if (scanner.lexeme.ptr[0] != '\n')
            return is_keyword(scanner.lexeme, "else elsif");
    return false;
}

void template_parse_puppet_code(TokenList *list, Str code)
{
    Str keyword = {}, condition = {}; /* of the next `{` */
    for (CodeScanner scanner = {.code = code}; scan_lexeme(&scanner);) {
        Str word = scanner.lexeme;
        if (is_keyword(word, "if unless elsif else case default default:")) {
            keyword = word;
            condition = read_condition(list, &scanner);
        } else if (is_keyword(word, "}") && !is_before_else(scanner)) {
            token_list_close_block(list);
        } else if (is_keyword(word, "{")) {
            if (is_innermost_block(list, BLOCK_CASE) || is_innermost_block(list, BLOCK_ARMS)) {
                token_list_add_arm(list, is_keyword(keyword, "default default:") ? STR("") : code);
                token_list_open_block(list, BLOCK_SCOPE, STR(""));
            } else if (is_keyword(keyword, "elsif else")) {
                token_list_add_arm(list, condition);
            } else {
                token_list_open_block(list,
                                      is_keyword(keyword, "if unless") ? BLOCK_IF
                                      : is_keyword(keyword, "case")    ? BLOCK_CASE
                                                                       : BLOCK_LOOP,
                                      condition);
            }
            keyword = condition = (Str){};
        }
    }
}
