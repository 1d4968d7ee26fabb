#include "source/template_variants.h"

constexpr size_t MAX_VARIANTS = 16;

typedef enum : uint8_t { TRUTH_FALSE, TRUTH_TRUE, TRUTH_UNKNOWN } Truth;

/* A condition in the form `[not] subject [== constant]`. */
typedef struct {
    Str subject, constant;
    bool is_negated;
} Predicate;

static Predicate parse_predicate(Str condition)
{
    Predicate predicate = {.subject = condition};
    if (str_find(condition, STR(" and ")) != STR_NONE ||
        str_find(condition, STR(" or ")) != STR_NONE || str_has_char(condition, '&') ||
        str_find(condition, STR("||")) != STR_NONE)
        return predicate;
    predicate.is_negated =
        str_has_prefix(condition, STR("not ")) || str_has_prefix(condition, STR("!"));
    if (predicate.is_negated)
        predicate.subject = condition =
            str_trim_left(str_skip(condition, condition.ptr[0] == '!' ? 1 : strlen("not")));
    size_t operator = str_find(condition, STR("=="));
    operator = operator == STR_NONE ? str_find(condition, STR("!=")) : operator;
    if (operator != STR_NONE) {
        predicate.is_negated ^= condition.ptr[operator] == '!';
        predicate.subject = str_trim(str_slice(condition, 0, operator));
        predicate.constant = str_trim(str_skip(condition, operator + 2));
    } else if (str_has_prefix(condition, STR("eq ")) || str_has_prefix(condition, STR("ne "))) {
        predicate.is_negated ^= condition.ptr[0] == 'n';
        predicate.constant = str_skip(condition, strlen("eq "));
        str_split_first(&predicate.constant, ' ', &predicate.subject);
    }
    return predicate;
}

/* Returns the result of a test for the first or the last iteration; otherwise TRUTH_UNKNOWN. */
static Truth evaluate_position(const Variants *variants, Predicate predicate)
{
    bool is_first = !variants->iteration;
    if (predicate.constant.len)
        return TRUTH_UNKNOWN;
    if (str_equal(predicate.subject, STR("loop.first")))
        return is_first != predicate.is_negated;
    if (str_equal(predicate.subject, STR("loop.last")))
        return (variants->iteration + 1 == variants->iteration_count) != predicate.is_negated;
    return list_has_item(STR("$i $idx $index"), predicate.subject)
               ? is_first == predicate.is_negated
               : TRUTH_UNKNOWN;
}

static Str build_condition_key(const Variants *variants, Predicate predicate)
{
    return STR_JOIN(variants->writer->arena, predicate.subject, STR("=="), predicate.constant);
}

static Truth evaluate_condition(const Variants *variants, Str condition)
{
    if (!condition.len)
        return TRUTH_TRUE;
    Predicate predicate = parse_predicate(condition);
    Truth position = evaluate_position(variants, predicate);
    if (position != TRUTH_UNKNOWN)
        return position;
    const bool *result = map_get(&variants->conditions, build_condition_key(variants, predicate));
    if (result)
        return *result != predicate.is_negated;
    bool equals_other = predicate.constant.len && map_get(&variants->subjects, predicate.subject);
    return equals_other ? predicate.is_negated : TRUTH_UNKNOWN;
}

static void assume_condition(Variants *variants, Str condition, bool is_true)
{
    Predicate predicate = parse_predicate(condition);
    bool *result = NEW(variants->writer->arena, bool);
    *result = is_true != predicate.is_negated;
    map_put(&variants->conditions, build_condition_key(variants, predicate), result);
    if (*result && predicate.constant.len)
        map_add(&variants->subjects, predicate.subject);
}

/* Returns whether the arm at `index`, in a loop, may be meant for some iterations only. */
static bool depends_on_iteration(const TemplateToken *tokens, size_t index)
{
    Str word;
    for (Str rest = tokens[index].condition; str_next_token(&rest, " .()$!=<>+-|?_", &word);)
        if (list_has_item(STR("i j n idx index index0 revindex first last length size len count"),
                          word))
            return true;
    /* A separator, such as `||`. */
    const TemplateToken *body = &tokens[index + 1];
    Str text = body->kind == TAG_TEXT ? span_get_text(body->span) : STR("x");
    return tokens[index].next_arm <= index + 3 && body[1].kind != TAG_HOLE &&
           !str_next_token(&text, " \t\r\\|&+,;", &word);
}

/* A chain of comparisons is presumed exhaustive, and some iteration to satisfy a condition. */
static bool has_implicit_else(const Variants *variants, size_t index)
{
    const TemplateToken *first = &variants->writer->tokens[index];
    Predicate predicate = parse_predicate(first->condition);
    return !variants->loop_depth && first->next_arm == first->partner &&
           (!predicate.constant.len || predicate.is_negated);
}

Variants variants_create(TemplateWriter *writer, ArmCoverage *coverage, size_t start, size_t end)
{
    Variants variants = {writer, start, end, coverage, .iteration_count = 1};
    const TemplateToken *tokens = writer->tokens;
    bool has_loop = false;
    bool is_repeatable = true;
    size_t loop_end = 0;
    for (size_t i = start; i < end; i++) {
        coverage[i] = ARM_UNVISITED;
        Str condition = tokens[i].condition;
        bool is_in_loop = i < loop_end;
        if (tokens[i].kind == TAG_LOOP) {
            has_loop = true;
            is_repeatable &= !is_in_loop && str_find(condition, STR(" if ")) == STR_NONE;
            loop_end = is_in_loop ? loop_end : tokens[i].next_arm;
        } else if ((tokens[i].kind == TAG_IF || tokens[i].kind == TAG_ELSE) && !is_in_loop) {
            variants.has_choices = true;
        } else if (condition.len &&
                   evaluate_position(&variants, parse_predicate(condition)) == TRUTH_UNKNOWN) {
            is_repeatable = false;
            variants.has_opaque_loops |= depends_on_iteration(tokens, i);
        }
    }
    variants.can_repeat = has_loop && is_repeatable;
    variants.has_choices |= has_loop && !variants.has_opaque_loops;
    return variants;
}

/* Returns the index of the arm to write of the conditional at `index`, or that of its TAG_END. */
static size_t choose_arm(Variants *variants, size_t index)
{
    const TemplateToken *tokens = variants->writer->tokens;
    size_t end = tokens[index].partner;
    size_t choice = end;
    size_t arm = index;
    for (; arm != end; arm = tokens[arm].next_arm) {
        Truth truth = evaluate_condition(variants, tokens[arm].condition);
        bool is_pending = truth != TRUTH_FALSE && variants->coverage[arm] != ARM_COMPLETE;
        if (is_pending || (truth != TRUTH_FALSE && choice == end))
            choice = arm;
        if (is_pending || truth == TRUTH_TRUE)
            break;
    }
    if (arm == end && variants->coverage[end] != ARM_COMPLETE && has_implicit_else(variants, index))
        choice = end;
    for (arm = index; arm <= choice && arm != end; arm = tokens[arm].next_arm)
        assume_condition(variants, tokens[arm].condition, arm == choice);
    return choice;
}

static bool write_tokens(Variants *variants, size_t start, size_t end);

static void write_arm(Variants *variants, size_t arm)
{
    const TemplateToken *token = &variants->writer->tokens[arm];
    size_t previous_visit_count = variants->visit_count;
    variants->visit_count += variants->coverage[arm] == ARM_UNVISITED;
    bool is_complete = token->kind == TAG_END || write_tokens(variants, arm + 1, token->next_arm);
    /* Without progress, the remaining nested arms contradict an assumption. */
    variants->coverage[arm] =
        is_complete || variants->visit_count == previous_visit_count ? ARM_COMPLETE : ARM_VISITED;
}

/* Writes one arm. Returns whether all arms are complete. */
static bool write_conditional(Variants *variants, size_t index)
{
    const TemplateToken *tokens = variants->writer->tokens;
    size_t end = tokens[index].partner;
    write_arm(variants, choose_arm(variants, index));
    if (evaluate_position(variants, parse_predicate(tokens[index].condition)) != TRUTH_UNKNOWN)
        return true;
    for (size_t arm = index; arm != end; arm = tokens[arm].next_arm)
        if (variants->coverage[arm] != ARM_COMPLETE)
            return false;
    return variants->coverage[end] == ARM_COMPLETE || !has_implicit_else(variants, index);
}

/* Writes a hole, and a newline if some line of the loop at `index` is not continued. */
static void write_opaque_loop(Variants *variants, size_t index)
{
    const TemplateToken *tokens = variants->writer->tokens;
    Span span = tokens[index].span;
    span.end = tokens[tokens[index].partner].span.end;
    writer_add_hole(variants->writer, span);
    LineState line = {};
    for (size_t i = index; i < tokens[index].partner; i++) {
        if (tokens[i].kind == TAG_NEWLINE && line.has_text &&
            (line.last_char != '\\' || tokens[i - 1].kind == TAG_END)) {
            writer_add_newline(variants->writer, span);
            return;
        }
        line_state_advance(&line, &tokens[i]);
    }
}

/* Writes the body, or once that is complete the `else` arm. Returns whether both are complete. */
static bool write_loop(Variants *variants, size_t index)
{
    const TemplateToken *loop = &variants->writer->tokens[index];
    bool has_else = loop->next_arm != loop->partner;
    if (variants->has_opaque_loops) {
        write_opaque_loop(variants, index);
        return true;
    }
    if (has_else && variants->coverage[index] == ARM_COMPLETE && variants->iteration_count == 1) {
        write_arm(variants, loop->next_arm);
    } else {
        variants->loop_depth++;
        for (unsigned i = 0; i < variants->iteration_count; i++) {
            variants->iteration = i;
            write_arm(variants, index);
        }
        variants->loop_depth--;
    }
    return variants->coverage[index] == ARM_COMPLETE &&
           (!has_else || variants->coverage[loop->next_arm] == ARM_COMPLETE);
}

/* Returns whether all blocks from `start` up to `end` are complete. */
static bool write_tokens(Variants *variants, size_t start, size_t end)
{
    const TemplateToken *tokens = variants->writer->tokens;
    bool is_complete = true;
    for (size_t i = start; i < end; i++) {
        if (tokens[i].kind == TAG_IF || tokens[i].kind == TAG_LOOP) {
            is_complete &= (tokens[i].kind == TAG_IF ? write_conditional : write_loop)(variants, i);
            i = tokens[i].partner;
        } else {
            writer_add_token(variants->writer, &tokens[i]);
        }
    }
    return is_complete;
}

bool variants_write_next(Variants *variants)
{
    TemplateWriter *writer = variants->writer;
    size_t previous_visit_count = variants->visit_count;
    variants->conditions = variants->subjects =
        (Map){.arena = writer->arena, .is_case_sensitive = true};
    if (variants->is_complete) {
        variants->iteration_count = 2;
        variants->can_repeat = false;
    }
    bool is_complete = write_tokens(variants, variants->start, variants->end);
    writer_end_statement(writer, writer->tokens[variants->end - 1].span);
    variants->is_complete |= is_complete || variants->visit_count == previous_visit_count ||
                             ++variants->variant_count == MAX_VARIANTS;
    return !variants->is_complete || variants->can_repeat;
}

void variants_find_joined_lines(Variants *variants)
{
    TemplateWriter *writer = variants->writer;
    const TemplateToken *tokens = writer->tokens;
    size_t text_length = writer->text.len;
    size_t segment_count = writer->template->map.segments.count;
    for (int parity = 0; parity < 2; parity++) {
        bool takes_first_arm = parity;
        for (size_t i = variants->start; i < variants->end; i++) {
            if (tokens[i].kind != TAG_IF)
                continue;
            size_t arm = i;
            while (!takes_first_arm && tokens[arm].next_arm != tokens[i].partner)
                arm = tokens[arm].next_arm;
            variants->coverage[takes_first_arm || arm != i ? arm : tokens[i].partner] =
                ARM_UNVISITED;
            takes_first_arm = !takes_first_arm;
        }
        variants->is_complete = false;
        variants_write_next(variants);
        writer->text.len = text_length;
        writer->template->map.segments.count = segment_count;
    }
}
