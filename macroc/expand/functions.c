/* $INT, $ENV and the other functions. Each returns false if the call must stay unexpanded, or
 * failed. */
#include "expand/expansion.h"
#include "expand/number.h"
#include "release/features.h"

#include <sys/random.h>

typedef struct {
    Str text;
    bool is_knob;
    bool had_dollar; /* before it was expanded */
} FunctionArgument;

static Arena *get_scratch_arena(const Expansion *expansion)
{
    return expansion->config->scratch;
}

static const Release *get_release(const Expansion *expansion)
{
    return &expansion->config->options.release;
}

static bool reject_call(Expansion *expansion, const char *error_message, Str subject)
{
    Str call = format_excerpt(get_scratch_arena(expansion), expansion->reference.text);
    subject = format_excerpt(get_scratch_arena(expansion), subject);
    Finding *finding =
        subject.ptr
            ? expansion_fail(expansion, "bad-function", "in `%.*s`, `%.*s` %s", STR_ARG(call),
                             STR_ARG(subject), error_message)
            : expansion_fail(expansion, "bad-function", "`%.*s` %s", STR_ARG(call), error_message);
    finding_add_note(finding, (Span){}, "a daemon that expands this exits, or misreads it");
    if (str_has_char(expansion->reference.name, '('))
        finding_add_help(finding,
                         "a call ends at its first `)`; put the text in a macro of its own, "
                         "and give the call that macro's bare name");
    return false;
}

/* A call that reads the clock or a random number is left for the daemon to evaluate. */
static bool allow_nondeterministic_result(Expansion *expansion)
{
    if (expansion->config->options.evaluate_nondeterministic &&
        expansion->view->mode == VIEW_DAEMON)
        return true;
    expansion_mark_unknown(expansion, expansion->reference.text);
    return false;
}

static Str get_final_text(Expansion *expansion, const Value *value)
{
    return value->flags & VALUE_HAS_DOLLAR
               ? text_expand_dollar_macros(get_scratch_arena(expansion), value->text)
               : value->text;
}

/* An argument is a macro's name, or else literal text, which has no `)` and so no reference. */
static bool resolve_argument(Expansion *expansion, Str text, FunctionArgument *argument)
{
    *argument = (FunctionArgument){.text = text, .had_dollar = str_has_char(text, '$')};
    if (!is_knob_name(text))
        return true;
    const Value *value = expansion_use_name(expansion, text);
    if (value && value->flags & VALUE_EXISTS)
        *argument = (FunctionArgument){get_final_text(expansion, value), true,
                                       str_has_char(value->raw, '$')};
    return value != nullptr;
}

/* Charges the cost of `number`. Returns false if it exceeded a limit or must be deferred. */
static bool accept_evaluation(Expansion *expansion, const NumberResult *number)
{
    charge_budget(&expansion->config->remaining_budget, number->cost);
    if (number->limit)
        expansion_fail_at_limit(expansion, number->limit);
    return !number->limit && (!number->is_impure || allow_nondeterministic_result(expansion));
}

static bool read_number(Expansion *expansion, Str text, AdType type, AdValue *value)
{
    FunctionArgument argument;
    if (!resolve_argument(expansion, text, &argument))
        return false;
    ArenaMark mark = arena_get_mark(get_scratch_arena(expansion));
    NumberResult number =
        number_read(get_scratch_arena(expansion), get_release(expansion), argument.text, type);
    arena_rewind(get_scratch_arena(expansion), mark); /* only a number is kept of it */
    *value = number.value;
    if (!accept_evaluation(expansion, &number))
        return false;
    if (number_is_valid(&number))
        return true;
    bool is_undefined = !argument.is_knob && is_knob_name(text);
    if (config_is_fragment(expansion->config) &&
        (is_undefined || expansion->value.flags & VALUE_USES_UNDEFINED)) {
        expansion_mark_unknown(expansion, expansion->reference.text);
        return false;
    }
    if (is_undefined)
        return reject_call(expansion, "is neither a macro nor a number", text);
    return reject_call(expansion, "does not evaluate to a number",
                       argument.text.len ? argument.text : STR(""));
}

static bool format_result(Expansion *expansion, Str format, FormatArgument value, Str *result)
{
    Buf out = {.arena = get_scratch_arena(expansion)};
    const char *error_message = format_function_result(&out, format, value);
    charge_budget(&expansion->config->remaining_budget, (int64_t)out.capacity * 8);
    *result = buf_get_str(&out);
    return !error_message || reject_call(expansion, error_message, format);
}

static bool call_number(Expansion *expansion, Str body, AdType type, Str *result)
{
    Str name;
    bool has_format = str_split_first(&body, ',', &name);
    AdValue value;
    if (!read_number(expansion, name, type, &value))
        return false;
    Buf out = {.arena = get_scratch_arena(expansion)};
    if (has_format && type == AD_INT)
        return format_result(expansion, body, (FormatArgument){'d', .integer = value.integer},
                             result);
    if (has_format)
        return format_result(expansion, body, (FormatArgument){'f', .real = value.real}, result);
    if (type == AD_INT)
        buf_add_int(&out, value.integer);
    else
        buf_printf(&out, "%.16G", value.real);
    *result = buf_get_str(&out);
    return true;
}

static bool evaluate_argument(Expansion *expansion, Str text, FunctionArgument *argument,
                              NumberResult *number)
{
    if (!resolve_argument(expansion, text, argument))
        return false;
    *number = number_evaluate(get_scratch_arena(expansion), get_release(expansion), argument->text);
    return accept_evaluation(expansion, number);
}

static bool call_string(Expansion *expansion, Str body, Str *result)
{
    Str name;
    bool has_format = str_split_first(&body, ',', &name);
    FunctionArgument argument;
    NumberResult number;
    if (!evaluate_argument(expansion, name, &argument, &number))
        return false;
    bool is_string = number.status == NUMBER_EVALUATED && number.value.type == AD_STRING;
    *result = is_string ? number.value.string : argument.text;
    return !has_format ||
           format_result(expansion, body, (FormatArgument){'s', .string = *result}, result);
}

static bool call_eval(Expansion *expansion, Str body, Str *result)
{
    FunctionArgument argument;
    NumberResult number;
    if (!evaluate_argument(expansion, body, &argument, &number))
        return false;
    Buf out = {.arena = get_scratch_arena(expansion)};
    if (number.status == NUMBER_EVALUATED)
        classad_print_result(&out, number.value);
    else if (argument.had_dollar)
        buf_add(&out, argument.text);
    *result = buf_get_str(&out);
    return true;
}

static bool read_position(Expansion *expansion, Str text, int64_t *position)
{
    AdValue value;
    if (!read_number(expansion, text, AD_INT, &value))
        return false;
    *position = value.integer;
    return (*position >= INT32_MIN && *position < INT32_MAX) ||
           reject_call(expansion, "is out of range", text);
}

static bool call_substr(Expansion *expansion, Str body, Str *result)
{
    Str name, from;
    if (!str_split_first(&body, ',', &name))
        return reject_call(expansion, "needs a position", (Str){});
    bool has_length = str_split_first(&body, ',', &from);
    int64_t start;
    int64_t length = INT32_MAX;
    FunctionArgument argument;
    if (!resolve_argument(expansion, name, &argument) || !read_position(expansion, from, &start) ||
        (has_length && !read_position(expansion, body, &length)))
        return false;
    Str text = argument.is_knob ? argument.text : STR("");
    start += start < 0 ? (int64_t)text.len : 0;
    text = str_skip(text, start < 0 ? 0 : (size_t)start);
    length += length < 0 ? (int64_t)text.len : 0;
    *result = str_slice(text, 0, length < 0 ? 0 : (size_t)length);
    return true;
}

typedef enum { KEEP_ALL, DROP_EMPTY, DROP_BLANK } EmptyEntryPolicy;

static StrVec split_at_commas(Arena *arena, Str text, EmptyEntryPolicy policy)
{
    StrVec entries = {};
    for (bool has_more = true; has_more;) {
        Str entry;
        has_more = str_split_first(&text, ',', &entry);
        if (policy == KEEP_ALL || (policy == DROP_EMPTY ? entry : str_trim(entry)).len)
            VEC_PUSH(arena, &entries, str_trim(entry));
    }
    return entries;
}

static bool call_choice(Expansion *expansion, Str body, Str *result)
{
    const Release *release = get_release(expansion);
    EmptyEntryPolicy policy =
        release_has_feature(release, FEATURE_CHOICE_SKIPS_EMPTY_ARGUMENTS) ? DROP_EMPTY : KEEP_ALL;
    StrVec entries = split_at_commas(get_scratch_arena(expansion), body, policy);
    int64_t index;
    if (entries.count < 2)
        return reject_call(expansion, "has nothing to choose from", (Str){});
    if (!read_position(expansion, entries.items[0], &index))
        return false;
    entries = (StrVec){entries.items + 1, entries.count - 1, 0};
    if (entries.count == 1) {
        FunctionArgument list;
        if (!resolve_argument(expansion, entries.items[0], &list))
            return false;
        if (!list.is_knob)
            return reject_call(expansion, "is not a macro name, which a single entry must be",
                               entries.items[0]);
        policy = release_has_feature(release, FEATURE_CHOICE_KEEPS_EMPTY_LIST_ENTRIES) ? KEEP_ALL
                                                                                       : DROP_BLANK;
        entries = split_at_commas(get_scratch_arena(expansion), list.text, policy);
    }
    if (index < 0 || (size_t)index >= entries.count) {
        Str error_message =
            str_printf(get_scratch_arena(expansion), "asks for entry %lld of %zu, counted from 0",
                       (long long)index, entries.count);
        return reject_call(expansion, error_message.ptr, (Str){});
    }
    *result = entries.items[index];
    return true;
}

/* The flat file keeps a random call even if it has one outcome. */
static bool draw_random_index(Expansion *expansion, uint64_t count, uint64_t *index)
{
    expansion->value.flags |= VALUE_IS_DEFERRED;
    *index = 0;
    if (count == 1)
        return expansion->view->mode == VIEW_DAEMON;
    if (!allow_nondeterministic_result(expansion) || getentropy(index, sizeof *index))
        return false;
    *index %= count;
    return true;
}

static bool call_random_choice(Expansion *expansion, Str body, Str *result)
{
    StrVec entries = split_at_commas(get_scratch_arena(expansion), body, DROP_BLANK);
    if (entries.count == 1) {
        FunctionArgument list;
        if (!resolve_argument(expansion, entries.items[0], &list))
            return false;
        const char *separators =
            release_has_feature(get_release(expansion), FEATURE_RANDOM_CHOICE_SPLITS_AT_WHITESPACE)
                ? ", \t\r\n"
                : ",";
        entries.count -= list.is_knob;
        for (Str entry; list.is_knob && str_next_token(&list.text, separators, &entry);)
            if (str_trim(entry).len)
                VEC_PUSH(get_scratch_arena(expansion), &entries, str_trim(entry));
    }
    uint64_t index;
    if (!entries.count)
        return reject_call(expansion, "has nothing to choose from", (Str){});
    if (!draw_random_index(expansion, entries.count, &index))
        return false;
    *result = entries.items[index];
    return true;
}

static bool call_random_integer(Expansion *expansion, Str body, Str *result)
{
    StrVec entries = split_at_commas(get_scratch_arena(expansion), body, DROP_BLANK);
    int64_t numbers[] = {0, 0, 1};
    if (entries.count < 2)
        return reject_call(expansion, "needs a lowest and a highest number", (Str){});
    for (size_t i = 0; i < entries.count && i < COUNT(numbers); i++) {
        const char *start = arena_copy_c_string(get_scratch_arena(expansion), entries.items[i]);
        char *end;
        numbers[i] = strtoll(start, &end, 10);
        if (end == start || numbers[i] < INT32_MIN || numbers[i] > INT32_MAX)
            return reject_call(expansion, "is not a number of 32 bits; no macro is looked up here",
                               entries.items[i]);
    }
    if (numbers[0] > numbers[1] || numbers[2] < 1)
        return reject_call(expansion, "has an empty range, or a step below 1", (Str){});
    uint64_t steps;
    if (!draw_random_index(expansion, (uint64_t)((numbers[1] - numbers[0]) / numbers[2]) + 1,
                           &steps))
        return false;
    *result = number_format(
        get_scratch_arena(expansion),
        (AdValue){.type = AD_INT, .integer = numbers[0] + (int64_t)steps * numbers[2]});
    return true;
}

static bool call_file(Expansion *expansion, Str modifiers, Str name, Str *result)
{
    FunctionArgument argument;
    if (!resolve_argument(expansion, name, &argument))
        return false;
    const char *error_message = function_apply_path_modifiers(get_scratch_arena(expansion),
                                                              modifiers, argument.text, result);
    return !error_message || reject_call(expansion, error_message, argument.text);
}

static bool call_basename(Expansion *expansion, Str body, Str *result)
{
    Str name = body;
    Str suffix = {};
    if (release_has_feature(get_release(expansion), FEATURE_BASENAME_SUFFIX) &&
        str_split_first(&body, ',', &name))
        suffix = str_trim(body);
    if (!call_file(expansion, STR("nx"), name, result))
        return false;
    result->len -= str_has_suffix_nocase(*result, suffix) ? suffix.len : 0;
    return true;
}

static bool call_env(Expansion *expansion, Str *result)
{
    const Reference *reference = &expansion->reference;
    const Facts *facts = expansion->config->facts;
    const Variable *variable = facts_find_variable(facts, reference->name);
    expansion->value.flags |= VALUE_FROM_FACTS;
    if (variable && source_is_private(variable->source))
        expansion->value.flags |= VALUE_IS_PRIVATE;
    if (!variable && !facts_has_full_environment(facts)) {
        expansion_mark_unknown(expansion, reference->text);
        return false;
    }
    *result = variable                 ? variable->value
              : reference->has_default ? reference->default_text
                                       : STR("UNDEFINED");
    return true;
}

static bool dispatch_call(Expansion *expansion, Str *result)
{
    const Reference *reference = &expansion->reference;
    Str body = reference->name;
    switch (reference->kind) {
    case REFERENCE_ENV:
        return call_env(expansion, result);
    case REFERENCE_INT:
        return call_number(expansion, body, AD_INT, result);
    case REFERENCE_REAL:
        return call_number(expansion, body, AD_REAL, result);
    case REFERENCE_STRING:
        return call_string(expansion, body, result);
    case REFERENCE_EVAL:
        return call_eval(expansion, body, result);
    case REFERENCE_SUBSTR:
        return call_substr(expansion, body, result);
    case REFERENCE_CHOICE:
        return call_choice(expansion, body, result);
    case REFERENCE_RANDOM_CHOICE:
        return call_random_choice(expansion, body, result);
    case REFERENCE_RANDOM_INTEGER:
        return call_random_integer(expansion, body, result);
    case REFERENCE_DIRNAME:
        return call_file(expansion, STR("p"), body, result);
    case REFERENCE_BASENAME:
        return call_basename(expansion, body, result);
    default:
        return call_file(expansion, str_skip(reference->head, 1), body, result);
    }
}

bool function_evaluate_call(Expansion *expansion, Str *result)
{
    uint16_t saved_flags = expansion->value.flags & VALUE_ESCAPES_FACT;
    expansion->value.flags &= (uint16_t)~VALUE_ESCAPES_FACT;
    bool has_result = dispatch_call(expansion, result);
    /* The result is searched for references, which the text of a fact must never become. */
    if (has_result && expansion->value.flags & VALUE_ESCAPES_FACT)
        *result = text_escape_references(get_scratch_arena(expansion), *result);
    expansion->value.flags |= saved_flags;
    return has_result;
}
