/* print.c - trees and values as text, byte for byte as HTCondor prints them. */
#include "classad/print.h"

#include "base/limits.h"
#include "base/vec.h"
#include "classad/expr.h"
#include "classad/lexer.h"
#include "classad/time_text.h"
#include "classad/value.h"

#include <math.h>

constexpr int LIST_INDENT = 3;
constexpr int RECORD_INDENT = 4;

/* A node or a record that is partly printed. */
typedef struct {
    const Expr *node;
    const Ad *record;
    AdCursor cursor;
    uint32_t child_index;
} PrintFrame;

typedef enum { STYLE_DEFAULT, STYLE_MULTILINE, STYLE_PLAIN } PrintStyle;

typedef struct {
    Buf *out;
    VEC(PrintFrame) frames;
    PrintStyle style;
    size_t indent;
} ExprPrinter;

static void print_quoted_text(Buf *out, Str text, char quote)
{
    buf_add_char(out, quote);
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.ptr[i];
        if (c >= '\a' && c <= '\r') {
            buf_add(out, (Str){(char[]){'\\', "abtnvfr"[c - '\a']}, 2});
        } else if (c < ' ' || c > '~') {
            char code[] = {'\\', (char)('0' + c / 64), (char)('0' + c / 8 % 8),
                           (char)('0' + c % 8)};
            buf_add(out, (Str){code, sizeof code});
        } else {
            if (c == '\\' || c == (unsigned char)quote)
                buf_add_char(out, '\\');
            buf_add_char(out, (char)c);
        }
    }
    buf_add_char(out, quote);
}

static void print_name(Buf *out, Str name)
{
    bool plain = name.len && !is_digit(name.ptr[0]) && !is_keyword(name) &&
                 !str_equal_nocase(name, STR("parent"));
    for (size_t i = 0; plain && i < name.len; i++)
        plain = is_word_char(name.ptr[i]);
    if (plain)
        buf_add(out, name);
    else
        print_quoted_text(out, name, '\'');
}

static void print_reference(Buf *out, const Expr *node)
{
    if (node->scope == SCOPE_ANY) {
        print_name(out, node->name);
        return;
    }
    const char *scope = node->scope == SCOPE_MY       ? "my"
                        : node->scope == SCOPE_TARGET ? "target"
                                                      : "";
    for (size_t i = 0; scope[i]; i++)
        buf_add_char(out,
                     (char)(node->scope_capitals >> i & 1 ? uppercase_char(scope[i]) : scope[i]));
    buf_add_char(out, '.');
    if (node->scope == SCOPE_ROOT)
        print_name(out, node->name);
    else
        buf_add(out, node->name);
}

static void print_plain_real(Buf *out, double real)
{
    size_t start = out->len;
    buf_printf(out, "%.16G", real);
    Str added = str_skip(buf_get_str(out), start);
    if (!str_has_char(added, '.') && !str_has_char(added, 'E'))
        buf_add_c(out, ".0");
}

static void print_real(Buf *out, double real, PrintStyle style)
{
    if (real == 0)
        buf_add_c(out, signbit(real) ? "-0.0" : "0.0");
    else if (isnan(real))
        buf_add_c(out, "real(\"NaN\")");
    else if (isinf(real))
        buf_add_c(out, real < 0 ? "real(\"-INF\")" : "real(\"INF\")");
    else if (style == STYLE_PLAIN)
        print_plain_real(out, real);
    else
        buf_printf(out, "%.15E", real);
}

static void print_scalar(Buf *out, AdValue value, PrintStyle style)
{
    switch (value.type) {
    case AD_BOOL:
        buf_add_c(out, value.boolean ? "true" : "false");
        break;
    case AD_INT:
        buf_add_int(out, value.integer);
        break;
    case AD_REAL:
        print_real(out, value.real, style);
        break;
    case AD_STRING:
        print_quoted_text(out, value.string, '"');
        break;
    case AD_ABSTIME:
    case AD_RELTIME:
        buf_add_c(out, value.type == AD_ABSTIME ? "absTime(\"" : "relTime(\"");
        time_print(out, value);
        buf_add_c(out, "\")");
        break;
    default:
        buf_add_c(out, classad_get_type_name(value.type));
    }
}

/* Prints a leaf, or pushes the node for later steps. If the node is NULL, does so for `value`. */
static void begin_node(ExprPrinter *printer, const Expr *node, AdValue value)
{
    Arena *arena = printer->out->arena;
    if (node && node->kind == EXPR_LITERAL) {
        value = node->value;
        node = nullptr;
    }
    if (!node && value.type == AD_LIST)
        node = value.list.items;
    if (node ? node->kind == EXPR_RECORD : value.type == AD_RECORD)
        VEC_PUSH(arena, &printer->frames, {.record = node ? node->fields : value.record});
    else if (!node)
        print_scalar(printer->out, value, printer->style);
    else if (node->kind == EXPR_ATTRIBUTE)
        print_reference(printer->out, node);
    else
        VEC_PUSH(arena, &printer->frames, {.node = node});
}

static void break_line(ExprPrinter *printer, const char *separator)
{
    buf_add_c(printer->out, printer->style == STYLE_MULTILINE ? "\n" : separator);
    if (printer->style == STYLE_MULTILINE)
        buf_add_repeated(printer->out, ' ', printer->indent);
}

/* Prints the punctuation before an item of a list or record, or after the last item. */
static void print_item_punctuation(ExprPrinter *printer, bool record, uint32_t index, bool is_end)
{
    size_t indent_width = record ? RECORD_INDENT : LIST_INDENT;
    if (!index) {
        printer->indent += indent_width;
        break_line(printer, "");
        buf_add_char(printer->out, record ? '[' : '{');
        printer->indent += indent_width;
        if (!is_end || printer->style != STYLE_MULTILINE)
            break_line(printer, " ");
    } else if (!is_end) {
        buf_add_c(printer->out, record ? "; " : ",");
        break_line(printer, "");
    }
    if (is_end) {
        printer->indent -= indent_width;
        break_line(printer, " ");
        buf_add_char(printer->out, record ? ']' : '}');
        printer->indent -= indent_width;
    }
}

static const char *get_operator_spelling(Operator op, PrintStyle style)
{
    if (style == STYLE_PLAIN)
        return operator_get_text(op);
    return op == OP_IS ? "is" : op == OP_ISNT ? "isnt" : operator_get_text(op);
}

/* Prints the punctuation before a child, or after the last child. */
static void print_punctuation(ExprPrinter *printer, const Expr *node, uint32_t index)
{
    Buf *out = printer->out;
    bool is_end = index == node->count;
    switch (node->kind) {
    case EXPR_SELECT:
        if (is_end) {
            buf_add_char(out, '.');
            buf_add(out, node->name);
        }
        break;
    case EXPR_PARENS:
        buf_add_char(out, is_end ? ')' : '(');
        break;
    case EXPR_UNARY:
    case EXPR_BINARY:
        if (index + 1 == node->count) {
            buf_add_char(out, ' ');
            buf_add_c(out, get_operator_spelling(node->op, printer->style));
            buf_add_c(out, index ? " " : "");
        }
        break;
    case EXPR_CONDITIONAL:
        buf_add_c(out, index == 1 ? " ? " : index == 2 ? " : " : "");
        break;
    case EXPR_SUBSCRIPT:
        buf_add_c(out, index == 1 ? "[" : is_end ? "]" : "");
        break;
    case EXPR_CALL:
        if (!index) {
            buf_add(out, node->name);
            buf_add_char(out, '(');
        }
        buf_add_c(out, is_end ? ")" : index ? "," : "");
        break;
    case EXPR_FIELD:
        if (!index) {
            print_name(out, node->name);
            buf_add_c(out, " = ");
        }
        break;
    default:
        print_item_punctuation(printer, false, index, is_end);
    }
}

static void print_next_child(ExprPrinter *printer)
{
    PrintFrame *frame = &VEC_LAST(&printer->frames);
    uint32_t index = frame->child_index++;
    if (frame->node) {
        print_punctuation(printer, frame->node, index);
        if (index < frame->node->count)
            begin_node(printer, frame->node->children[index], AD_VALUE_UNDEFINED);
        else
            printer->frames.count--;
        return;
    }
    const AdAttribute *attribute = ad_next_attribute(frame->record, &frame->cursor);
    print_item_punctuation(printer, true, index, !attribute);
    if (!attribute) {
        printer->frames.count--;
        return;
    }
    print_name(printer->out, attribute->name);
    buf_add_c(printer->out, " = ");
    begin_node(printer, attribute->expr, attribute->value);
}

static void print_tree(Buf *out, const Expr *node, AdValue value, PrintStyle style)
{
    PrintFrame inline_frames[32];
    ExprPrinter printer = {out, {inline_frames, 0, COUNT(inline_frames)}, style, 0};
    size_t start = out->len;
    begin_node(&printer, node, value);
    while (printer.frames.count && out->len - start <= LIMIT_VALUE_BYTES)
        print_next_child(&printer);
}

void classad_print_expr(Buf *out, const Expr *expr)
{
    print_tree(out, expr, AD_VALUE_UNDEFINED, STYLE_DEFAULT);
}

void classad_print_value(Buf *out, AdValue value)
{
    print_tree(out, nullptr, value, STYLE_DEFAULT);
}

void classad_print_plain_expr(Buf *out, const Expr *expr)
{
    print_tree(out, expr, AD_VALUE_UNDEFINED, STYLE_PLAIN);
}

void classad_print_plain_value(Buf *out, AdValue value)
{
    print_tree(out, nullptr, value, STYLE_PLAIN);
}

void classad_print_result(Buf *out, AdValue value)
{
    if (value.type == AD_STRING)
        buf_add(out, value.string);
    else
        classad_print_value(out, value);
}

void print_attribute_multiline(Buf *out, const AdAttribute *attribute)
{
    print_tree(out, attribute->expr, attribute->value, STYLE_MULTILINE);
}
