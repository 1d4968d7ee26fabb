/* Operator precedence errors from textual substitution. With X = a || b, `$(X) && c` parses as a ||
 * (b && c). They are found in the tree of the expanded value: an operator inside a substituted
 * region has an operand that extends outside it. */
#include "lint/rules/checks.h"
#include "syntax/append.h"

DEFINE_RULE(PRECEDENCE, MACROS, 30, "precedence", AS_WARNING, NO_FIX,
            "an operator next to `$(X)` takes only a part of X",
            "A reference is replaced by text, without parentheses. After `START = a || b`, "
            "`$(START) && c` means `a || (b && c)`, and the new condition does not apply to a. In "
            "a number whose two groupings differ, it is an error.\n"
            "Also reported: a test that is a `?:` as a whole and yields a number, which counts as "
            "true. `x > y is undefined ? 60 : y` does not compare x with 60.",
            "",
            "START = TARGET.Owner == \"alice\" || TARGET.Owner == \"bob\"\n"
            "START = $(START) && TARGET.RequestCpus <= 4\n",
            "START = TARGET.Owner == \"alice\" || TARGET.Owner == \"bob\"\n"
            "START = ($(START)) && TARGET.RequestCpus <= 4\n");

static constexpr size_t BASE_REGION_LIMIT = 64;
static constexpr size_t MAX_REGIONS = 1 << 18;
static constexpr size_t MAX_CONSTANT_LENGTH = 1 << 16;

/* The text substituted for one reference. */
typedef struct Region {
    uint32_t start, end; /* offsets in the expanded text */
    uint32_t serial;     /* of two that are equal, the outer has the lower */
    bool is_reported;
    struct Region *parent;
    const Value *owner;
    const Substitution *substitution;          /* or else */
    const SelfSubstitution *self_substitution; /* a self-reference */
    bool is_appended; /* the appended value of `self_substitution`, not the earlier one */
} Region;

/* From `start` up to the next one, the innermost region is this; NULL for none. */
typedef struct {
    uint32_t start;
    Region *region;
} Segment;

typedef struct {
    Lint *lint;
    const LintValue *lint_value;
    bool is_number;
    unsigned report_count;
    VEC(Region) regions;
    VEC(Segment) segments;
} PrecedenceCheck;

/* Returns true if `text` is a number, a name, or one pair of parentheses with none nested. */
static bool is_single_operand(Str text)
{
    size_t at = 0;
    while (at < text.len && (is_word_char(text.ptr[at]) || text.ptr[at] == '.'))
        at++;
    return at == text.len || (text.ptr[at] == '(' && str_find_char(text, ')') == text.len - 1);
}

static void add_region(PrecedenceCheck *search, Region region)
{
    region.serial = (uint32_t)search->regions.count;
    if (region.start < region.end)
        VEC_PUSH(search->lint->arena, &search->regions, region);
}

/* Returns the offset in the expanded text for `raw_offset`, which is outside any reference. */
static uint32_t map_to_expanded_offset(const Value *value, uint32_t raw_offset)
{
    size_t low = 0;
    for (size_t high = value->substitution_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (!value->substitutions[middle].is_indirect &&
            value->substitutions[middle].raw_end <= raw_offset)
            low = middle + 1;
        else
            high = middle;
    }
    const Substitution *substitution = low ? &value->substitutions[low - 1] : nullptr;
    return substitution ? substitution->end + (raw_offset - substitution->raw_end) : raw_offset;
}

/* If self-substitution `index` is the earlier value of an append, adds a region for the appended
 * value. */
static void add_appended_region(PrecedenceCheck *search, const Value *value, uint32_t base,
                                size_t index)
{
    const ValueDetail *detail = value->detail;
    const SelfSubstitution *self_substitution = &detail->self_substitutions[index];
    if (self_substitution->source_end)
        return;
    Str separator =
        statement_get_separator(self_substitution->assignment->statement, search->lint->release);
    size_t outer = index + 1;
    while (outer < detail->self_substitution_count &&
           detail->self_substitutions[outer].previous != self_substitution->assignment)
        outer++;
    uint32_t start = self_substitution->end + (uint32_t)separator.len;
    uint32_t end = outer < detail->self_substitution_count ? detail->self_substitutions[outer].end
                                                           : (uint32_t)value->raw.len;
    if (start < end)
        add_region(search, (Region){.start = base + map_to_expanded_offset(value, start),
                                    .end = base + map_to_expanded_offset(value, end),
                                    .owner = value,
                                    .self_substitution = self_substitution,
                                    .is_appended = true});
}

static void add_value_regions(PrecedenceCheck *search, const Value *value, uint32_t base)
{
    for (size_t i = value->detail ? value->detail->self_substitution_count : 0; i-- > 0;) {
        const SelfSubstitution *self_substitution = &value->detail->self_substitutions[i];
        add_region(search,
                   (Region){.start = base + map_to_expanded_offset(value, self_substitution->start),
                            .end = base + map_to_expanded_offset(value, self_substitution->end),
                            .owner = value,
                            .self_substitution = self_substitution});
        add_appended_region(search, value, base, i);
    }
    for (size_t p = 0; p < value->substitution_count; p++) {
        const Substitution *substitution = &value->substitutions[p];
        if (substitution->is_indirect || substitution->kind != REFERENCE_MACRO ||
            substitution->outcome != SUBSTITUTION_VALUE || !substitution->value ||
            substitution->value->text.len != substitution->end - substitution->start ||
            (!substitution->value->substitution_count && !substitution->value->detail &&
             is_single_operand(substitution->value->text)))
            continue;
        add_region(search, (Region){.start = base + substitution->start,
                                    .end = base + substitution->end,
                                    .owner = value,
                                    .substitution = substitution});
    }
}

static int compare_regions(const void *left, const void *right)
{
    const Region *a = left;
    const Region *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    return a->serial < b->serial ? -1 : 1;
}

/* Closes the regions that end before `end`, and returns the innermost that remains open. */
static Region *close_regions(PrecedenceCheck *search, Region *open, uint32_t end)
{
    for (; open && open->end < end; open = open->parent)
        VEC_PUSH(search->lint->arena, &search->segments, (Segment){open->end, open->parent});
    return open;
}

/* Beyond two regions per byte, most are aliases of the same text. */
static bool has_region_capacity(const PrecedenceCheck *search)
{
    size_t count = search->regions.count;
    return count < BASE_REGION_LIMIT + 2 * search->lint_value->text.len && count < MAX_REGIONS;
}

static void find_regions(PrecedenceCheck *search)
{
    add_value_regions(search, search->lint_value->value, 0);
    for (size_t i = 0; i < search->regions.count && has_region_capacity(search); i++)
        if (search->regions.items[i].substitution)
            add_value_regions(search, search->regions.items[i].substitution->value,
                              search->regions.items[i].start);
    VEC_SORT(&search->regions, compare_regions);
    Region *open = nullptr;
    VEC_EACH (region, &search->regions) {
        region->parent = close_regions(search, open, region->end);
        open = region;
        VEC_PUSH(search->lint->arena, &search->segments, (Segment){region->start, region});
    }
    close_regions(search, open, UINT32_MAX);
}

static bool is_offset_in_region(const Region *region, uint32_t offset)
{
    return region->start <= offset && offset < region->end;
}

static Region *find_innermost_region(const PrecedenceCheck *search, uint32_t offset)
{
    size_t low = 0;
    for (size_t high = search->segments.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (search->segments.items[middle].start <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? search->segments.items[low - 1].region : nullptr;
}

static bool is_operation(const Expr *node)
{
    return node->kind == EXPR_UNARY || node->kind == EXPR_BINARY || node->kind == EXPR_CONDITIONAL;
}

static uint32_t find_operator_offset(Str text, const Expr *node)
{
    uint32_t at = node->kind == EXPR_UNARY ? node->start : node->children[0]->end;
    return (uint32_t)str_skip_class(text, at, CHAR_SPACE);
}

static const char *get_operator_text(const Expr *node)
{
    return node->kind == EXPR_CONDITIONAL ? "? :" : operator_get_text(node->op);
}

/* Returns true if applying `inner` before `outer`, instead of after it, can change the result. */
static bool is_order_significant(const Expr *outer, const Expr *inner)
{
    if (outer->kind == EXPR_UNARY)
        return false;
    if (inner->kind == EXPR_UNARY && inner->op != OP_NOT)
        return outer->op != OP_MULTIPLY && outer->op != OP_DIVIDE;
    if (expr_get_precedence(inner) != expr_get_precedence(outer))
        return true;
    return inner->op != OP_AND && inner->op != OP_OR && inner->op != OP_ADD &&
           inner->op != OP_MULTIPLY && inner->op != OP_ELVIS && inner->kind != EXPR_CONDITIONAL;
}

static Span get_region_span(const Region *region)
{
    if (region->substitution)
        return value_get_raw_span(region->owner, region->substitution->raw_start,
                                  region->substitution->raw_end);
    const Statement *statement = region->self_substitution->assignment->statement;
    if (region->is_appended)
        return statement_get_value_span(statement, 0, statement->value.len);
    if (!region->self_substitution->source_end)
        return statement_get_name_span(statement);
    return statement_get_value_span(statement, region->self_substitution->source_start,
                                    region->self_substitution->source_end);
}

static Str format_value(Arena *arena, AdValue value)
{
    Buf text = {.arena = arena};
    if (value.type == AD_REAL)
        buf_printf(&text, "%.10g", value.real);
    else
        classad_print_value(&text, value);
    return buf_get_str(&text);
}

/* Sets `results` to the value without and with parentheses around `region`. Returns false unless
 * both are constants. */
static bool evaluate_both_groupings(const PrecedenceCheck *search, const Region *region,
                                    Str results[2])
{
    Lint *lint = search->lint;
    Str text = search->lint_value->text;
    if (text.len > MAX_CONSTANT_LENGTH || !search->lint_value->is_exact)
        return false;
    Str parenthesized = str_printf(lint->arena, "%.*s(%.*s)%.*s", (int)region->start, text.ptr,
                                   (int)(region->end - region->start), text.ptr + region->start,
                                   STR_ARG(str_skip(text, region->end)));
    KnobType type = knob_get_type(search->lint_value->symbol->knob);
    for (size_t i = 0; i < 2; i++) {
        Str variant = i ? parenthesized : text;
        NumberResult number = type == KNOB_INT || type == KNOB_LONG
                                  ? number_read(lint->arena, lint->release, variant, AD_INT)
                                  : number_evaluate(lint->arena, lint->release, variant);
        if (!number_is_valid(&number) || number.references_attribute || number.is_impure)
            return false;
        results[i] = format_value(lint->arena, number.value);
    }
    return true;
}

static bool is_whole_expression(Lint *lint, Str text)
{
    return text.len > MAX_CONSTANT_LENGTH ||
           classad_parse(lint->arena, text, lint->dialect, nullptr);
}

static void report_precedence(PrecedenceCheck *search, Region *region, const Expr *outer,
                              const Expr *inner)
{
    Lint *lint = search->lint;
    const LintValue *lint_value = search->lint_value;
    Span span = get_region_span(region);
    Str substituted = str_slice(lint_value->value->text, region->start, region->end);
    Str results[2];
    region->is_reported = true;
    search->report_count++;
    /* Text that is not a valid expression alone is a fragment, meant to join the adjacent text. */
    if (!span.source || span.source->kind == SOURCE_TEMPLATE ||
        !is_whole_expression(lint, str_slice(lint_value->text, region->start, region->end)))
        return;
    lint->depends_on_literals = true;
    bool is_constant = evaluate_both_groupings(search, region, results);
    if (is_constant && str_equal(results[0], results[1]))
        return;
    Finding *finding = lint_report_with_severity(
        lint, is_constant && search->is_number ? SEVERITY_ERROR : SEVERITY_WARNING, RULE_PRECEDENCE,
        span,
        "`%s` is substituted without parentheses, so the `%s` beside it is applied before its own "
        "`%s`",
        lint_quote_text(lint, span_get_text(span)), get_operator_text(inner),
        get_operator_text(outer));
    if (!str_equal(span_get_text(span), substituted))
        finding_add_note(finding, NO_SPAN, "it expands to `%s`",
                         lint_quote_text(lint, substituted));
    if (is_constant)
        finding_add_note(finding, NO_SPAN, "%.*s is %.*s, and would be %.*s with parentheses",
                         STR_ARG(lint_value->symbol->name), STR_ARG(results[0]),
                         STR_ARG(results[1]));
    if (region->self_substitution && !region->self_substitution->source_end &&
        !region->is_appended) {
        const Statement *statement = region->self_substitution->assignment->statement;
        finding_add_help(finding, "write `%.*s = ($(%.*s))%.*s%s`", STR_ARG(statement->name),
                         STR_ARG(statement->name),
                         STR_ARG(statement_get_separator(statement, lint->release)),
                         lint_quote_text(lint, statement->value));
        return;
    }
    finding_add_help(finding, "write `(%s)`", lint_quote_text(lint, span_get_text(span)));
    finding_add_edit(finding, span, STR_JOIN(lint->arena, STR("("), span_get_text(span), STR(")")),
                     false);
}

static bool visit_operation(void *context, const Expr *node, const Expr *parent)
{
    PrecedenceCheck *search = context;
    if (!parent || !is_operation(node) || !is_operation(parent))
        return node->count > 0;
    Str text = search->lint_value->text;
    Region *region = find_innermost_region(search, find_operator_offset(text, parent));
    uint32_t inner = find_operator_offset(text, node);
    bool crosses_boundary = region && node->start < region->end && node->end > region->start;
    if (!crosses_boundary || search->report_count >= MAX_FINDINGS_PER_STATEMENT ||
        is_offset_in_region(region, inner) || !is_order_significant(parent, node))
        return true;
    while (region->parent && !is_offset_in_region(region->parent, inner))
        region = region->parent;
    if (!region->is_reported)
        report_precedence(search, region, parent, node);
    return true;
}

void check_precedence(Lint *lint, const LintValue *lint_value, const Expr *tree, bool is_number)
{
    if (lint_value->value->flags & (VALUE_HAS_DOLLAR | VALUE_NEEDS_RESCAN))
        return;
    PrecedenceCheck search = {.lint = lint, .lint_value = lint_value, .is_number = is_number};
    find_regions(&search);
    if (search.regions.count && !tree)
        tree = classad_parse(lint->arena, lint_value->text, lint->dialect, nullptr);
    if (search.regions.count && tree)
        expr_walk(lint->arena, tree, visit_operation, &search);
}

static bool is_numeric_result(const Expr *node)
{
    node = expr_strip_parens(node);
    bool is_sum = node->kind == EXPR_BINARY && !node->is_nonconstant && node->op >= OP_ADD &&
                  node->op <= OP_DIVIDE;
    return is_sum || (node->kind == EXPR_LITERAL &&
                      ((node->value.type == AD_INT && node->value.integer > 1) ||
                       (node->value.type == AD_REAL && node->value.real > 0)));
}

void check_conditional_result(Lint *lint, const LintValue *lint_value, const Expr *tree)
{
    tree = expr_strip_parens(tree);
    if (tree->kind != EXPR_CONDITIONAL || !is_boolean_knob(lint_value->symbol, lint_value->name))
        return;
    lint->depends_on_literals = true;
    const Expr *amount =
        is_numeric_result(tree->children[1]) ? tree->children[1] : tree->children[2];
    if (!is_numeric_result(amount))
        return;
    Str part = str_slice(lint_value->text, amount->start, amount->end);
    uint32_t question_offset = find_operator_offset(lint_value->text, tree);
    Finding *finding = lint_report_finding(
        lint, RULE_PRECEDENCE,
        lint_value_get_span(lint_value,
                            str_slice(lint_value->text, question_offset, question_offset + 1)),
        "all of %.*s is one `? :`, and its result `%s` counts as true",
        STR_ARG(lint_value->symbol->name),
        lint_quote_text(lint, lint_value->is_exact ? part : STR("a number")));
    finding_add_note(finding, NO_SPAN, "`?` takes everything on its left as the condition");
    finding_add_help(finding, "put parentheses around the `? :` that is meant to yield the number");
}
