#include "source/embedded_outline.h"

#include "base/utf8.h"
#include "source/embedded_tag.h"

constexpr int MAX_SEARCHED_MEMBERS = 64;
constexpr int MAX_FLOW_DEPTH = 64;

typedef struct {
    Arena *arena;
    Str text;
    size_t offset;
    OutlineNode *current; /* the last node that may still get a value or children */
    VEC(size_t) branches; /* the ids of the open template branches */
    size_t branch_count;
    Outline outline;
} Scanner;

static Str get_rest(const Scanner *scanner)
{
    return str_skip(scanner->text, scanner->offset);
}

/* Returns the text from `offset` to the end of its line, with the newline. */
static Str get_line(const Scanner *scanner, size_t offset)
{
    Str rest = str_skip(scanner->text, offset);
    size_t end = str_find_char(rest, '\n');
    return end == STR_NONE ? rest : str_slice(rest, 0, end + 1);
}

/* Returns the byte at `offset`; past the end, a newline. */
static char get_char(const Scanner *scanner, size_t offset)
{
    return offset < scanner->text.len ? scanner->text.ptr[offset] : '\n';
}

static size_t count_leading_spaces(Str line)
{
    size_t count = 0;
    while (count < line.len && line.ptr[count] == ' ')
        count++;
    return count;
}

static void skip_blanks(Scanner *scanner)
{
    while (str_has_char(STR(" \t\r"), get_char(scanner, scanner->offset)))
        scanner->offset++;
}

/* Returns whether the scanner is at `indicator` followed by whitespace. */
static bool is_at_indicator(const Scanner *scanner, Str indicator)
{
    return str_has_prefix(get_rest(scanner), indicator) &&
           is_space(get_char(scanner, scanner->offset + indicator.len));
}

static bool is_at_line_end(const Scanner *scanner)
{
    return str_has_char(STR("\n#"), get_char(scanner, scanner->offset));
}

static void track_branch(Scanner *scanner, YamlTag tag)
{
    if (tag.kind == YAML_TAG_OPEN)
        VEC_PUSH(scanner->arena, &scanner->branches, ++scanner->branch_count);
    else if (tag.kind == YAML_TAG_ELSE && scanner->branches.count)
        VEC_LAST(&scanner->branches) = ++scanner->branch_count;
    else if (tag.kind == YAML_TAG_CLOSE && scanner->branches.count)
        scanner->branches.count--;
}

/* Advances over one tag, or else one byte. */
static void skip_token(Scanner *scanner)
{
    YamlTag tag = yaml_tag_parse(get_rest(scanner));
    track_branch(scanner, tag);
    scanner->offset += tag.text.len ? tag.text.len : 1;
}

static void skip_line(Scanner *scanner)
{
    while (get_char(scanner, scanner->offset) != '\n')
        skip_token(scanner);
    scanner->offset++;
}

static OutlineNode *add_node(Scanner *scanner, OutlineNode *parent, Str key, size_t column)
{
    OutlineNode *node = NEW(scanner->arena, OutlineNode);
    *node = (OutlineNode){
        .parent = parent,
        .previous_sibling = parent->last_child,
        .key = key,
        .column = column,
        .branch_id = scanner->branches.count ? VEC_LAST(&scanner->branches) : 0,
    };
    return parent->last_child = node;
}

static void set_scalar(Scanner *scanner, OutlineNode *node, ScalarStyle style, Str raw_text)
{
    node->style = style;
    node->raw_text = raw_text;
    VEC_PUSH(scanner->arena, &scanner->outline.scalars, node);
}

/* Returns whether the line at `offset` is blank or is indented by more than `column`. */
static bool is_continuation_line(const Scanner *scanner, size_t offset, size_t column)
{
    Str line = get_line(scanner, offset);
    return line.len && (!str_trim(line).len || count_leading_spaces(line) > column);
}

/* Returns the plain scalar that ends with its line, at `: `, at a comment, or at one of
 * `terminators`. */
static Str scan_plain_scalar(Scanner *scanner, Str terminators)
{
    size_t start = scanner->offset;
    for (char c; (c = get_char(scanner, scanner->offset)) != '\n'; skip_token(scanner))
        if ((c == ':' && is_at_indicator(scanner, STR(":"))) || str_has_char(terminators, c) ||
            (is_space(c) && get_char(scanner, scanner->offset + 1) == '#'))
            break;
    return str_trim(str_slice(scanner->text, start, scanner->offset));
}

/* Reads a plain or quoted scalar into `*text`. A quoted one continues in lines indented beyond
 * `column`. Returns SCALAR_NONE for an unclosed quote. */
static ScalarStyle scan_inline_scalar(Scanner *scanner, size_t column, Str terminators, Str *text)
{
    char quote = get_char(scanner, scanner->offset);
    size_t start = scanner->offset;
    if (quote != '"' && quote != '\'') {
        *text = scan_plain_scalar(scanner, terminators);
        return SCALAR_PLAIN;
    }
    for (scanner->offset++; scanner->offset < scanner->text.len; skip_token(scanner)) {
        char c = get_char(scanner, scanner->offset);
        char next = get_char(scanner, scanner->offset + 1);
        if (quote == '"' ? c == '\\' && next != '\n' : c == quote && next == quote) {
            scanner->offset++;
        } else if (c == quote) {
            *text = str_slice(scanner->text, start + 1, scanner->offset++);
            return quote == '"' ? SCALAR_DOUBLE_QUOTED : SCALAR_SINGLE_QUOTED;
        } else if (c == '\n' && !is_continuation_line(scanner, scanner->offset + 1, column)) {
            break;
        }
    }
    *text = STR("");
    return SCALAR_NONE;
}

/* Skips the anchors and YAML tags before the value of `node`. */
static void scan_properties(Scanner *scanner, OutlineNode *node)
{
    for (skip_blanks(scanner); str_has_char(STR("&!"), get_char(scanner, scanner->offset));
         skip_blanks(scanner)) {
        node->is_unsafe |= is_at_indicator(scanner, STR("!unsafe"));
        node->is_binary |=
            is_at_indicator(scanner, STR("!!binary")) || is_at_indicator(scanner, STR("!vault"));
        while (!is_space(get_char(scanner, scanner->offset)))
            scanner->offset++;
    }
}

static void scan_block_header(Scanner *scanner, OutlineNode *node)
{
    for (char c; !is_space(c = get_char(scanner, ++scanner->offset));) {
        if (is_digit(c))
            node->indentation = node->column + (size_t)(c - '0');
        else if (c == '-' || c == '+')
            node->chomping = c == '-' ? CHOMP_STRIP : CHOMP_KEEP;
        else
            break;
    }
    skip_line(scanner);
}

/* Advances to the next line, unless a tag ends one of the `outer_depth` branches that were open
 * before the scalar: then stops at that tag and returns false. */
static bool scan_block_line(Scanner *scanner, size_t outer_depth)
{
    for (; get_char(scanner, scanner->offset) != '\n'; skip_token(scanner))
        if (outer_depth && scanner->branches.count == outer_depth &&
            yaml_tag_parse(get_rest(scanner)).kind >= YAML_TAG_ELSE)
            return false;
    scanner->offset++;
    return true;
}

typedef enum { LINE_BLANK, LINE_CONTENT, LINE_CONTROL, LINE_OUTSIDE } BlockLineKind;

/* Classifies the next line of the block scalar `node`. Its first content sets the indentation. */
static BlockLineKind classify_block_line(const Scanner *scanner, OutlineNode *node)
{
    Str line = get_line(scanner, scanner->offset);
    if (!str_trim(line).len)
        return line.len ? LINE_BLANK : LINE_OUTSIDE;
    size_t indentation = count_leading_spaces(line);
    YamlTag tag = yaml_tag_parse(str_skip(get_rest(scanner), indentation));
    bool is_tag_line = indentation + tag.text.len > line.len || yaml_tag_fills_line(line);
    if (tag.text.len && tag.kind != YAML_TAG_EXPRESSION && is_tag_line)
        return LINE_CONTROL;
    if (is_tag_line && yaml_tag_get_indentation(tag))
        indentation = yaml_tag_get_indentation(tag);
    if (!node->indentation && indentation > node->column)
        node->indentation = indentation;
    return node->indentation && indentation >= node->indentation ? LINE_CONTENT : LINE_OUTSIDE;
}

/* Lines of control tags may have any indentation. Those after the last content belong to the scalar
 * only if they close one of its branches, or are indented like it and balanced. */
static void scan_block_scalar(Scanner *scanner, OutlineNode *node)
{
    ScalarStyle style = get_char(scanner, scanner->offset) == '|' ? SCALAR_LITERAL : SCALAR_FOLDED;
    scan_block_header(scanner, node);
    size_t start = scanner->offset;
    size_t end = start;
    size_t outer_depth = scanner->branches.count;
    size_t end_depth = outer_depth;
    for (BlockLineKind kind; (kind = classify_block_line(scanner, node)) != LINE_OUTSIDE;) {
        size_t line_start = scanner->offset;
        bool is_indented = count_leading_spaces(get_rest(scanner)) > node->column;
        bool is_complete = scan_block_line(scanner, outer_depth);
        size_t depth = scanner->branches.count;
        if (kind == LINE_CONTENT || (kind == LINE_BLANK && end == line_start) ||
            depth < end_depth ||
            (kind == LINE_CONTROL && is_complete && is_indented && depth == end_depth)) {
            end = scanner->offset;
            end_depth = depth;
        }
        if (!is_complete) {
            skip_line(scanner);
            break;
        }
    }
    node->has_open_block = end_depth > outer_depth;
    set_scalar(scanner, node, style, str_slice(scanner->text, start, end));
}

static bool is_at_flow_collection(const Scanner *scanner)
{
    return str_has_char(STR("[{"), get_char(scanner, scanner->offset)) &&
           !yaml_tag_parse(get_rest(scanner)).text.len;
}

/* Scans the `[...]` or `{...}` value of `node`, until it is closed or the indentation ends it. */
static void scan_flow_collection(Scanner *scanner, OutlineNode *node)
{
    size_t column = node->column;
    OutlineNode *collection = node->parent;
    OutlineNode *member = node; /* has a key, and no value yet */
    for (int depth = 0; depth < MAX_FLOW_DEPTH && scanner->offset < scanner->text.len;) {
        char c = get_char(scanner, scanner->offset);
        if (c == '\n' && !is_continuation_line(scanner, scanner->offset + 1, column))
            return;
        if (is_space(c) || c == ',' || c == ':') {
            member = c == ',' ? nullptr : member;
            scanner->offset++;
        } else if (c == '#') {
            scanner->offset += str_trim_right(get_line(scanner, scanner->offset)).len;
        } else if (c == ']' || c == '}') {
            scanner->offset++;
            if (!--depth)
                return;
            collection = collection->parent;
            member = nullptr;
        } else if (is_at_flow_collection(scanner)) {
            collection = member ? member : add_node(scanner, collection, STR(""), column);
            member = nullptr;
            scanner->offset++;
            depth++;
        } else {
            Str text;
            ScalarStyle style = scan_inline_scalar(scanner, column, STR(",]}"), &text);
            if (member)
                set_scalar(scanner, member, style, text);
            member = member ? nullptr : add_node(scanner, collection, text, column);
        }
    }
}

/* Adds a member or item at `column` to the innermost node that starts to the left of it. */
static void open_node(Scanner *scanner, Str key, size_t column)
{
    OutlineNode *parent = scanner->current;
    /* A sequence may have the indentation of its key. */
    while (parent->parent && parent->column >= column &&
           !(parent->column == column && parent->key.len && !key.len))
        parent = parent->parent;
    scanner->current = add_node(scanner, parent, key, column);
}

/* Scans the dashes, the key and the value that start in one line. */
static void scan_line(Scanner *scanner)
{
    size_t line_start = scanner->offset;
    bool has_key = false;
    if (is_at_indicator(scanner, STR("---")) || is_at_indicator(scanner, STR("..."))) {
        scanner->current = NEW(scanner->arena, OutlineNode);
        scanner->offset += strlen("---");
    }
    for (skip_blanks(scanner); !is_at_line_end(scanner); skip_blanks(scanner)) {
        OutlineNode *node = scanner->current;
        size_t column = scanner->offset - line_start;
        bool expects_value =
            node->parent && !node->style && !node->last_child && (has_key || column > node->column);
        YamlTag tag = yaml_tag_parse(get_rest(scanner));
        char c = get_char(scanner, scanner->offset);
        if (tag.text.len && tag.kind != YAML_TAG_EXPRESSION && !has_key) {
            skip_token(scanner);
            line_start += tag.text.len;
        } else if (node->style == SCALAR_PLAIN && column > node->column && !tag.text.len) {
            Str text = scan_plain_scalar(scanner, STR(""));
            node->raw_text.len = (size_t)(text.ptr - node->raw_text.ptr) + text.len;
            break;
        } else if (!has_key && is_at_indicator(scanner, STR("-"))) {
            open_node(scanner, STR(""), column);
            scanner->offset++;
        } else if (expects_value && (c == '&' || c == '!')) {
            scan_properties(scanner, node);
        } else if (expects_value && (c == '|' || c == '>')) {
            scan_block_scalar(scanner, node);
            return;
        } else if (expects_value && is_at_flow_collection(scanner)) {
            scan_flow_collection(scanner, node);
            break;
        } else {
            Str text;
            ScalarStyle style = scan_inline_scalar(scanner, node->column, STR(""), &text);
            skip_blanks(scanner);
            if (!has_key && is_at_indicator(scanner, STR(":"))) {
                size_t indentation = yaml_tag_get_indentation(tag);
                open_node(scanner, text, indentation ? indentation : column);
                has_key = true;
                scanner->offset++;
                continue;
            }
            if (expects_value && (has_key || !yaml_tag_fills_line(text)))
                set_scalar(scanner, node, style, text);
            break;
        }
    }
    skip_line(scanner);
}

Outline outline_scan_text(Arena *arena, Str text)
{
    Scanner scanner = {.arena = arena,
                       .text = text,
                       .offset = utf8_get_bom_length(text),
                       .current = NEW(arena, OutlineNode)};
    while (scanner.offset < text.len)
        scan_line(&scanner);
    scanner.outline.has_unclosed_tag = scanner.branches.count;
    return scanner.outline;
}

const OutlineNode *outline_find_member(const OutlineNode *mapping, Str keys)
{
    const OutlineNode *member = mapping ? mapping->last_child : nullptr;
    for (int i = 0; member && i < MAX_SEARCHED_MEMBERS; i++, member = member->previous_sibling)
        if (list_has_item(keys, member->key))
            return member;
    return nullptr;
}
