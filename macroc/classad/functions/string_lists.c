/* string_lists.c - delimited string lists. The separators differ between the functions. */
#include "classad/builtins.h"

#include <float.h>

constexpr int STEPS_PER_ITEM = 16;

StringList string_list_create(Str text, Str separators)
{
    StringList list = {.rest = text};
    for (size_t i = 0; i < separators.len; i++)
        list.is_separator[(unsigned char)separators.ptr[i]] = true;
    return list;
}

/* Consumes a leading run of separators, or of other bytes. */
static Str consume_run(StringList *list, bool separators)
{
    size_t length = 0;
    while (length < list->rest.len &&
           list->is_separator[(unsigned char)list->rest.ptr[length]] == separators)
        length++;
    Str run = str_slice(list->rest, 0, length);
    list->rest = str_skip(list->rest, length);
    return run;
}

bool string_list_next_item(StringList *list, Str *item)
{
    do {
        consume_run(list, true);
        *item = consume_run(list, false);
        if (!list->keeps_spaces)
            *item = str_trim(*item);
    } while (!item->len && list->rest.len);
    return item->len;
}

/* A repeated separator, with only whitespace in between, delimits an empty item. */
static void add_empty_items(const FunctionCall *call, ListItems *items, Str separators)
{
    char previous = 0;
    for (size_t i = 0; i < separators.len; i++) {
        char c = separators.ptr[i];
        if (is_space(c))
            continue;
        if (c == previous)
            list_add_value(call->evaluator, items, ad_make_string(STR("")));
        previous = c;
    }
}

AdValue call_split(const FunctionCall *call)
{
    StringList list =
        string_list_create(call->args[0].string, call_get_optional_string(call, 1, STR(", \t")));
    ListItems items = {};
    while (list.rest.len) {
        add_empty_items(call, &items, consume_run(&list, true));
        if (list.rest.len)
            list_add_value(call->evaluator, &items, ad_make_string(consume_run(&list, false)));
    }
    return list_finish(call->evaluator, &items);
}

static StringList make_first_argument_list(const FunctionCall *call)
{
    return string_list_create(call->args[0].string, call_get_optional_string(call, 1, STR(", ")));
}

AdValue call_string_list_size(const FunctionCall *call)
{
    StringList list = make_first_argument_list(call);
    int64_t count = 0;
    for (Str item; string_list_next_item(&list, &item);)
        count++;
    return ad_make_int(count);
}

static bool is_integer_text(Str item)
{
    for (size_t i = 0; i < item.len; i++)
        if (!is_digit(item.ptr[i]) && item.ptr[i] != '+' && item.ptr[i] != '-')
            return false;
    return true;
}

AdValue call_string_list_reduce(const FunctionCall *call)
{
    StringList list = make_first_argument_list(call);
    bool adding = call->variant == REDUCE_SUM || call->variant == REDUCE_AVERAGE;
    /* HTCondor starts a maximum from the smallest positive float, so it is never negative. */
    double result = adding ? 0 : call->variant == REDUCE_MIN ? FLT_MAX : FLT_MIN;
    bool is_integer = true;
    size_t count = 0;
    for (Str item; string_list_next_item(&list, &item); count++) {
        double number;
        if (!evaluator_charge_steps(call->evaluator, STEPS_PER_ITEM) ||
            !read_real(call->arena, item, &number))
            return AD_VALUE_ERROR;
        is_integer &= is_integer_text(item);
        if (adding)
            result += number;
        else if (call->variant == REDUCE_MIN ? number < result : number > result)
            result = number;
    }
    if (!count)
        return adding ? ad_make_real(0) : AD_VALUE_UNDEFINED;
    if (call->variant == REDUCE_AVERAGE)
        result /= (double)count;
    return is_integer ? ad_make_int(truncate_real(result)) : ad_make_real(result);
}

typedef struct {
    Str first, second, separators;
} ListPair;

/* Treats an undefined string as empty, unless both are. Returns false if `result` is final. */
static bool read_list_pair(const FunctionCall *call, ListPair *pair, AdValue *result)
{
    bool strict = !dialect_has_feature(call->evaluator->dialect, AD_FEATURE_LISTS_SKIP_UNDEFINED);
    Str texts[] = {STR(""), STR(""), strict ? STR(", ") : STR(", \t\r\n")};
    *result = AD_VALUE_ERROR;
    for (size_t i = 0; i < call->count && i < COUNT(texts); i++) {
        if (call->args[i].type == AD_STRING)
            texts[i] = call->args[i].string;
        else if (strict || call->args[i].type != AD_UNDEFINED)
            return false;
    }
    *pair = (ListPair){texts[0], texts[1], texts[2]};
    *result = AD_VALUE_UNDEFINED;
    return call->args[0].type == AD_STRING || call->args[1].type == AD_STRING;
}

/* In this and the next, the variant says whether letter case is ignored. */
AdValue call_string_list_member(const FunctionCall *call)
{
    ListPair pair;
    AdValue result;
    if (!read_list_pair(call, &pair, &result))
        return result;
    StringList list = string_list_create(pair.second, pair.separators);
    for (Str item; string_list_next_item(&list, &item);)
        if (call->variant ? str_equal_nocase(item, pair.first) : str_equal(item, pair.first))
            return ad_make_bool(true);
    return ad_make_bool(false);
}

typedef struct {
    size_t common_count, missing_count;
} Overlap;

/* Counts the items of the first list that are in the second, and those that are not. */
static Overlap find_overlap(const FunctionCall *call, ListPair pair, bool is_case_sensitive,
                            bool keeps_spaces)
{
    ArenaMark mark = arena_get_mark(call->arena);
    Map second_items = {.arena = call->arena, .is_case_sensitive = is_case_sensitive};
    StringList list = string_list_create(pair.second, pair.separators);
    list.keeps_spaces = keeps_spaces;
    Str item;
    while (string_list_next_item(&list, &item) &&
           evaluator_charge_steps(call->evaluator, STEPS_PER_ITEM))
        map_add(&second_items, item);
    Overlap overlap = {};
    list.rest = pair.first;
    while (string_list_next_item(&list, &item) &&
           evaluator_charge_steps(call->evaluator, STEPS_PER_ITEM))
        ++*(map_get(&second_items, item) ? &overlap.common_count : &overlap.missing_count);
    arena_rewind(call->arena, mark);
    return overlap;
}

AdValue call_string_list_subset(const FunctionCall *call)
{
    ListPair pair;
    AdValue result;
    if (!read_list_pair(call, &pair, &result))
        return result;
    Overlap overlap = find_overlap(call, pair, !call->variant, false);
    return ad_make_bool(!pair.first.len || (overlap.common_count && !overlap.missing_count));
}

AdValue call_string_lists_intersect(const FunctionCall *call)
{
    if (!call_has_string_arguments(call, 0))
        return AD_VALUE_ERROR;
    Str separators = call_get_optional_string(call, 2, STR(""));
    ListPair pair = {call->args[0].string, call->args[1].string,
                     separators.len ? separators : STR(", ")};
    return ad_make_bool(find_overlap(call, pair, true, true).common_count);
}
