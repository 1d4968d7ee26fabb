/* Expressions that parse, but cannot mean what they say. One walk over the tree serves all. */
#include "lint/rules/checks.h"

DEFINE_RULE(BARE_MACRO_NAME, EXPRESSIONS, 40, "bare-macro-name", AS_WARNING, NO_FIX,
            "an expression names a macro without `$( )`",
            "In an expression, a bare name is an attribute of an ad. No ad has the macro unless a "
            "list such as `STARTD_ATTRS` names it, so the name is UNDEFINED.",
            "", "SmallJobsOnly = TARGET.RequestCpus <= 2\nSTART = SmallJobsOnly\n",
            "SmallJobsOnly = TARGET.RequestCpus <= 2\nSTART = $(SmallJobsOnly)\n");

DEFINE_RULE(SUSPICIOUS_COMPARISON, EXPRESSIONS, 50, "suspicious-comparison", AS_WARNING, NO_FIX,
            "a comparison always has the same result",
            "One attribute cannot equal two constants, and always differs from one of them. "
            "`x == undefined` is UNDEFINED whatever x is. In `x isnt defined`, `defined` is just "
            "the name of an attribute, so the test means the opposite.",
            "", "SYSTEM_PERIODIC_HOLD = ProjectName isnt defined\n",
            "SYSTEM_PERIODIC_HOLD = ProjectName is undefined\n");

DEFINE_RULE(
    UNDEFINED_POLICY, EXPRESSIONS, 60, "undefined-policy", AS_WARNING, NO_FIX,
    "an attribute that is often absent makes a policy UNDEFINED",
    "Most operators yield UNDEFINED if an operand is. So `TARGET.Opt != \"x\"` is not true "
    "for a job without Opt, a sum over the jobs of other slots is lost while one is idle, "
    "and a rank that adds `RequestGPUs` is 0 for every job that requests none. Use `=!=`, "
    "or give a default with `?:`.",
    "", "RANK = TARGET.RequestGPUs * 10 + TARGET.RequestCpus\n",
    "use FEATURE : StaticSlots\nRANK = (TARGET.RequestGPUs ?: 0) * 10 + TARGET.RequestCpus\n");

DEFINE_RULE(UNPUBLISHED_SLOT_ATTR, EXPRESSIONS, 70, "unpublished-slot-attr", AS_ERROR, NO_FIX,
            "a policy reads an attribute of another slot, which that slot does not share",
            "`slot1_State` exists only if `STARTD_SLOT_ATTRS` lists `State`, and that list is "
            "empty by default. Otherwise it is always UNDEFINED, and slots that should exclude "
            "each other all run jobs, or none does.",
            "", "START = slot1_State =!= \"Claimed\"\n",
            "STARTD_SLOT_ATTRS = State\nSTART = slot1_State =!= \"Claimed\"\n");

typedef struct {
    const Expr *attribute;
    const char *reason;
} PossiblyUndefinedAttribute;

typedef struct {
    Lint *lint;
    const LintValue *lint_value;
    bool is_slot_policy; /* MY is the slot, and TARGET the job */
    bool is_job_policy;  /* MY is the job */
    bool is_rank;
    /* A node that starts before one of these lies inside a node of that kind. */
    uint32_t guard_end, record_end, sum_end;
    const Expr *chain_parens; /* parentheses that are an operand of `chain_op` */
    Operator chain_op;
    VEC(const Expr *) guarded; /* attributes whose absence is tested somewhere */
    VEC(PossiblyUndefinedAttribute) possibly_undefined;
    Map unpublished;
} PolicyWalk;

static Str get_node_text(const PolicyWalk *walk, const Expr *node)
{
    return str_slice(walk->lint_value->text, node->start, node->end);
}

static Span get_node_span(const PolicyWalk *walk, const Expr *node)
{
    return lint_value_get_span(walk->lint_value, get_node_text(walk, node));
}

static bool is_binary(const Expr *node, Operator op)
{
    return node && node->kind == EXPR_BINARY && node->op == op;
}

static bool is_identity_test(const Expr *node)
{
    return is_binary(node, OP_IS) || is_binary(node, OP_ISNT);
}

/* Returns true if `parent` has a defined result for an undefined `node`, or may not evaluate it. */
static bool is_guarded_by(const Expr *node, const Expr *parent)
{
    if (parent->kind == EXPR_CALL)
        return node == parent->children[0] ? lowercase_char(parent->name.ptr[1]) == 's' &&
                                                 lowercase_char(parent->name.ptr[0]) == 'i'
                                           : str_equal_nocase(parent->name, STR("ifThenElse"));
    if (parent->kind == EXPR_CONDITIONAL)
        return node != parent->children[0];
    return is_identity_test(parent) || (is_binary(parent, OP_ELVIS) && node == parent->children[0]);
}

/* `Site == $(Site)` compares a job's attribute with a macro that was named after it. */
static bool is_compared_with_macro(const PolicyWalk *walk, const Expr *node, const Expr *parent)
{
    if (!parent || parent->kind != EXPR_BINARY || parent->op < OP_EQUAL ||
        parent->op > OP_GREATER_EQUAL)
        return false;
    const Expr *other = parent->children[parent->children[0] == node];
    const Value *macro = lint_get_value(walk->lint, "STARTD", node->name);
    walk->lint->depends_on_literals = true;
    return macro && macro->text.len && other->end - other->start <= macro->text.len + 2 &&
           str_find(get_node_text(walk, other), macro->text) <= 1;
}

static void check_bare_name(PolicyWalk *walk, const Expr *node, const Expr *parent)
{
    Lint *lint = walk->lint;
    const Symbol *macro = map_get_hashed(&lint->config->symbols, node->name, node->hash);
    bool is_set = macro && macro->flags & SYMBOL_IS_SET;
    bool is_builtin = !is_set && node->name.len > 1 && node->name.ptr[1] < 'a' &&
                      name_is_in_class(node->name, CLASS_COMMON_MACRO);
    if (!(is_set || is_builtin) || (is_set && knob_get_type(macro->knob) == KNOB_EXPR) ||
        attribute_match_ad_kinds(node->name) || lint_is_advertised(lint, node->name) ||
        lint->is_incomplete || is_compared_with_macro(walk, node, parent) ||
        lint_get_name_uses(lint, node->name) & NAME_USE_PER_JOB ||
        lint_get_name_uses(lint, STR_JOIN(lint->arena, STR("MACHINE_RESOURCE_"), node->name)))
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_BARE_MACRO_NAME, get_node_span(walk, node),
                            "`%s` is a macro, but here it names an attribute that no ad has",
                            lint_quote_text(lint, node->name));
    if (is_set)
        finding_add_note(finding, assignment_get_span(lint_get_last_assignment(lint, macro)),
                         "the macro is set here");
    Str replacement = STR_JOIN(lint->arena, STR("$("), node->name, STR(")"));
    finding_add_help(finding, "it is UNDEFINED; write `%.*s` for the macro's value",
                     STR_ARG(replacement));
    lint_value_add_edit(finding, walk->lint_value, get_node_text(walk, node), replacement, false);
}

/* Adds a fix that publishes `attribute`. It extends the last assignment of STARTD_SLOT_ATTRS if
 * there is one, and otherwise inserts an assignment above the policy. */
static void suggest_publishing_attribute(PolicyWalk *walk, Finding *finding, Str attribute)
{
    Lint *lint = walk->lint;
    const Assignment *list =
        lint_get_last_assignment(lint, config_find_symbol(lint->config, STR("STARTD_SLOT_ATTRS")));
    const Assignment *at = list ? list : walk->lint_value->value->assignment;
    const Statement *statement = at->statement;
    const Source *source = statement->span.source;
    uint32_t offset = list ? statement->span.end : statement->span.start;
    bool has_crlf = str_has_prefix(str_skip(source->text, statement->span.end), STR("\r"));
    Str text = list ? str_printf(lint->arena, " %.*s", STR_ARG(attribute))
                    : str_printf(lint->arena, "STARTD_SLOT_ATTRS = $(STARTD_SLOT_ATTRS) %.*s%s",
                                 STR_ARG(attribute), has_crlf ? "\r\n" : "\n");
    finding_add_help(finding, "write `STARTD_SLOT_ATTRS = $(STARTD_SLOT_ATTRS) %.*s`",
                     STR_ARG(attribute));
    finding_add_edit(finding, (Span){source, offset, offset}, text, false);
}

static void check_other_slot(PolicyWalk *walk, const Expr *node, Str attribute)
{
    Lint *lint = walk->lint;
    while (attribute.len > 1 && (is_digit(attribute.ptr[0]) || attribute.ptr[0] == '_'))
        attribute = str_skip(attribute, 1); /* of a dynamic slot */
    const ListItemSet *shared =
        lint_get_item_set(lint, name_class_get_members(CLASS_SHARED_ATTRIBUTE_LIST));
    if (item_set_can_contain(shared, attribute) || lint->is_incomplete) {
        bool is_job_attribute = attribute_get_ad_kinds(attribute) == AD_JOB ||
                                name_is_in_class(attribute, CLASS_CLAIM_ATTRIBUTE);
        if (is_job_attribute && node->start >= walk->guard_end &&
            !name_is_in_class(walk->lint_value->name, CLASS_EVICTION_POLICY))
            VEC_PUSH(lint->arena, &walk->possibly_undefined,
                     (PossiblyUndefinedAttribute){node, "while that slot runs no job"});
        return;
    }
    if (lint_is_advertised(lint, node->name) || !map_add(&walk->unpublished, attribute))
        return;
    Finding *finding =
        lint_report_finding(lint, RULE_UNPUBLISHED_SLOT_ATTR, get_node_span(walk, node),
                            "`%s` is always UNDEFINED, since STARTD_SLOT_ATTRS does not list `%s`",
                            lint_quote_text(lint, node->name), lint_quote_text(lint, attribute));
    suggest_publishing_attribute(walk, finding, attribute);
}

/* Returns true if `node` is a custom attribute, which only some jobs have. */
static bool is_optional_attribute(const PolicyWalk *walk, const Expr *node)
{
    bool is_job_attribute = walk->is_job_policy
                                ? node->scope != SCOPE_TARGET
                                : walk->is_slot_policy && node->scope == SCOPE_TARGET;
    bool is_unscoped = walk->is_slot_policy && node->scope == SCOPE_ANY;
    if (node->kind != EXPR_ATTRIBUTE || !(is_job_attribute || is_unscoped) ||
        attribute_match_ad_kinds(node->name) ||
        name_is_in_class(node->name, CLASS_IMPLICIT_JOB_ATTRIBUTE) ||
        is_word_in_list(node->name, "defined null"))
        return false;
    Lint *lint = walk->lint;
    if (lint->is_fragment) /* another file may add the attribute to every job */
        return false;
    if (is_unscoped && (lint->is_incomplete || strip_numbered_prefix(node->name, STR("SLOT")).len ||
                        lint_get_name_uses(lint, STR("STARTD_CRON_JOBLIST")) & NAME_USE_ASSIGNED))
        return false;
    return !lint_is_advertised(lint, node->name) &&
           !(lint_get_name_uses(lint, node->name) & (NAME_USE_PER_JOB | NAME_USE_ASSIGNED));
}

static void record_undefined_operands(PolicyWalk *walk, const Expr *node, const char *reason)
{
    for (size_t i = 0; i < node->count && node->start >= walk->guard_end; i++) {
        const Expr *operand = expr_strip_parens(node->children[i]);
        if (operand->kind != EXPR_ATTRIBUTE)
            continue;
        bool is_request = walk->is_rank && str_equal_nocase(operand->name, STR("RequestGPUs"));
        if (is_request || is_optional_attribute(walk, operand))
            VEC_PUSH(walk->lint->arena, &walk->possibly_undefined,
                     (PossiblyUndefinedAttribute){operand, reason});
    }
}

static void check_attribute(PolicyWalk *walk, const Expr *node, const Expr *parent)
{
    if (node->start < walk->guard_end)
        VEC_PUSH(walk->lint->arena, &walk->guarded, node);
    if (node->scope == SCOPE_TARGET || node->start < walk->record_end)
        return;
    unsigned own_ads = walk->is_slot_policy ? AD_MACHINE : walk->is_job_policy ? AD_JOB : 0;
    check_attribute_release(walk->lint, walk->lint_value, node, parent,
                            node->start < walk->guard_end ? 0 : own_ads);
    Str slot_suffix =
        walk->is_slot_policy ? strip_numbered_prefix(node->name, STR("SLOT")) : STR("");
    const Symbol *macro =
        slot_suffix.len ? config_find_symbol(walk->lint->config, node->name) : nullptr;
    if (slot_suffix.len && !(macro && macro->flags & SYMBOL_IS_SET))
        check_other_slot(walk, node, slot_suffix);
    else if (!slot_suffix.len)
        check_bare_name(walk, node, parent);
}

static bool is_undefined_literal(const Expr *node)
{
    node = expr_strip_parens(node);
    return node->kind == EXPR_LITERAL && node->value.type == AD_UNDEFINED;
}

static void check_comparison(PolicyWalk *walk, const Expr *node)
{
    Lint *lint = walk->lint;
    const Expr *right = node->children[1];
    bool is_positive = node->op == OP_EQUAL || node->op == OP_IS;
    if (is_identity_test(node) && right->kind == EXPR_ATTRIBUTE &&
        str_equal_nocase(right->name, STR("defined"))) {
        Finding *finding = lint_report_finding(
            lint, RULE_SUSPICIOUS_COMPARISON, get_node_span(walk, right),
            "`defined` is just an attribute that no ad has, so this tests the opposite");
        finding_add_help(finding, "write `%s undefined`", is_positive ? "isnt" : "is");
    } else if (!is_identity_test(node) &&
               (is_undefined_literal(node->children[0]) || is_undefined_literal(right))) {
        Finding *finding = lint_report_finding(
            lint, RULE_SUSPICIOUS_COMPARISON, get_node_span(walk, node),
            "`%s undefined` is never true or false, but UNDEFINED", operator_get_text(node->op));
        finding_add_help(finding, "write `%s undefined`", is_positive ? "=?=" : "=!=");
    } else if (node->op == OP_NOT_EQUAL) {
        record_undefined_operands(walk, node, "for a job that does not set it; `=!=` is then true");
    }
}

/* The tests of one `&&` or `||` that compare an attribute with a constant. */
typedef struct {
    PolicyWalk *walk;
    Operator op;
    const Expr *first_test;
    Map first_tests; /* from an attribute's text to its first test */
} ComparisonChain;

static bool is_different_literal(const Expr *a, const Expr *b)
{
    if (a->value.type != b->value.type)
        return false;
    if (a->value.type == AD_STRING)
        return !str_equal_nocase(a->value.string, b->value.string);
    return (a->value.type == AD_INT && a->value.integer != b->value.integer) ||
           (a->value.type == AD_BOOL && a->value.boolean != b->value.boolean);
}

static const Expr *find_operand_by_kind(const Expr *test, ExprKind kind)
{
    const Expr *left = expr_strip_parens(test->children[0]);
    const Expr *right = expr_strip_parens(test->children[1]);
    return left->kind == kind ? left : right->kind == kind ? right : nullptr;
}

static bool visit_chain(void *context, const Expr *node, const Expr *parent)
{
    (void)parent;
    ComparisonChain *chain = context;
    PolicyWalk *walk = chain->walk;
    if (node->kind == EXPR_PARENS || is_binary(node, chain->op))
        return true;
    bool is_and = chain->op == OP_AND;
    if (!is_binary(node, is_and ? OP_EQUAL : OP_NOT_EQUAL) &&
        !is_binary(node, is_and ? OP_IS : OP_ISNT))
        return false;
    const Expr *attribute = find_operand_by_kind(node, EXPR_ATTRIBUTE);
    const Expr *constant = find_operand_by_kind(node, EXPR_LITERAL);
    if (!attribute || !constant || !walk->lint_value->is_exact)
        return false;
    if (!chain->first_test) {
        chain->first_test = node; /* most chains have no second, and need no table */
        return false;
    }
    if (!chain->first_tests.count)
        map_put(&chain->first_tests,
                get_node_text(walk, find_operand_by_kind(chain->first_test, EXPR_ATTRIBUTE)),
                (void *)chain->first_test);
    MapEntry *entry = map_ensure_entry(&chain->first_tests, get_node_text(walk, attribute));
    const Expr *first = entry->value = entry->value ? entry->value : (void *)node;
    walk->lint->depends_on_literals |= first != node;
    if (!is_different_literal(find_operand_by_kind(first, EXPR_LITERAL), constant))
        return false;
    Lint *lint = walk->lint;
    Finding *finding = lint_report_finding(
        lint, RULE_SUSPICIOUS_COMPARISON, get_node_span(walk, node), "`%s` %s `%s` is %s true",
        lint_quote_text(lint, get_node_text(walk, first)), is_and ? "and" : "or",
        lint_quote_text(lint, get_node_text(walk, node)), is_and ? "never" : "always");
    finding_add_help(finding, "join them with `%s`", is_and ? "||" : "&&");
    return false;
}

static void check_binary_operator(PolicyWalk *walk, const Expr *node, const Expr *parent)
{
    Operator op = node->op;
    if (op == OP_AND || op == OP_OR) {
        if (is_binary(parent, op) ||
            (parent && parent == walk->chain_parens && op == walk->chain_op))
            return;
        ComparisonChain chain = {
            .walk = walk, .op = op, .first_tests = {.arena = walk->lint->arena}};
        expr_walk(walk->lint->arena, node, visit_chain, &chain);
        return;
    }
    bool is_arithmetic = op >= OP_ADD && op <= OP_MODULO;
    if (walk->is_rank && (is_arithmetic || (node->start < walk->sum_end && op != OP_ELVIS &&
                                            !is_identity_test(node))))
        record_undefined_operands(walk, node,
                                  "for a job that does not set it, whose rank is then 0");
    if ((op == OP_ADD || op == OP_SUBTRACT) && node->start >= walk->sum_end)
        walk->sum_end = node->end;
    if (op >= OP_EQUAL && op <= OP_ISNT)
        check_comparison(walk, node);
}

static bool visit_policy_node(void *context, const Expr *node, const Expr *parent)
{
    PolicyWalk *walk = context;
    if (node->kind == EXPR_LITERAL)
        return false;
    if (parent && node->start >= walk->guard_end && is_guarded_by(node, parent))
        walk->guard_end = node->end;
    if (node->kind == EXPR_ATTRIBUTE) {
        check_attribute(walk, node, parent);
    } else if (node->kind == EXPR_BINARY) {
        check_binary_operator(walk, node, parent);
    } else if (node->kind == EXPR_PARENS && parent && parent == walk->chain_parens) {
        walk->chain_parens = node;
    } else if (node->kind == EXPR_PARENS && parent && parent->kind == EXPR_BINARY) {
        walk->chain_parens = node;
        walk->chain_op = parent->op;
    } else if (node->kind == EXPR_UNARY && node->op == OP_NOT &&
               is_binary(expr_strip_parens(node->children[0]), OP_EQUAL)) {
        record_undefined_operands(walk, expr_strip_parens(node->children[0]),
                                  "for a job that does not set it; `=!=` is then true");
    } else if (node->kind == EXPR_RECORD && node->start >= walk->record_end) {
        walk->record_end = node->end;
    } else if (node->kind == EXPR_CALL && !is_valid_call(walk->lint, node)) {
        Str name = str_slice(get_node_text(walk, node), 0, node->name.len);
        report_bad_call(walk->lint, node, lint_value_get_span(walk->lint_value, name),
                        lint_report_with_severity);
    }
    return true;
}

static void report_possibly_undefined(PolicyWalk *walk)
{
    Lint *lint = walk->lint;
    Map handled = {.arena = lint->arena};
    VEC_EACH (attribute, &walk->guarded)
        map_add(&handled, (*attribute)->name);
    VEC_EACH (candidate, &walk->possibly_undefined) {
        if (!map_add(&handled, candidate->attribute->name))
            continue;
        const char *name = lint_quote_text(lint, get_node_text(walk, candidate->attribute));
        Finding *finding = lint_report_finding(
            lint, RULE_UNDEFINED_POLICY, get_node_span(walk, candidate->attribute),
            "`%s` makes this UNDEFINED %s", name, candidate->reason);
        finding_add_help(
            finding, "give it a default, as in `(%s ?: 0)`, or compare with `=?=` or `=!=`", name);
        return;
    }
}

void check_policy(Lint *lint, const LintValue *lint_value, const Expr *tree)
{
    const Knob *knob = lint_value->symbol->knob;
    Str daemons = knob_get_type(knob) == KNOB_EXPR ? knob_get_daemons(knob) : STR("");
    PolicyWalk walk = {.lint = lint,
                       .lint_value = lint_value,
                       .is_slot_policy = str_has_prefix(daemons, STR("START")) ||
                                         str_has_suffix(daemons, STR("STARTD")),
                       .unpublished = {.arena = lint->arena}};
    walk.is_job_policy =
        !walk.is_slot_policy && name_is_in_class(lint_value->name, CLASS_JOB_POLICY);
    walk.is_rank = walk.is_slot_policy && str_has_suffix_nocase(lint_value->name, STR("RANK"));
    expr_walk(lint->arena, tree, visit_policy_node, &walk);
    if (walk.possibly_undefined.count && !walk.unpublished.count)
        report_possibly_undefined(&walk);
}
