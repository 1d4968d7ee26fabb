/* strings.c - string construction, slicing and comparison. */
#include "classad/builtins.h"
#include "classad/time_text.h"

Str call_convert_to_text(const FunctionCall *call, AdValue value)
{
    if (value.type == AD_STRING)
        return value.string;
    if (evaluator_is_stopped(call->evaluator))
        return STR("");
    Buf text = {.arena = call->arena};
    if (value.type == AD_ABSTIME || value.type == AD_RELTIME)
        time_print(&text, truncate_reltime(value));
    else
        classad_print_value(&text, value);
    /* Printing takes longer than copying. */
    evaluator_charge_steps(call->evaluator, text.len);
    value = call_make_string_result(call, &text);
    return value.type == AD_STRING ? value.string : STR("");
}

AdValue call_string(const FunctionCall *call)
{
    return ad_make_string(call_convert_to_text(call, call->args[0]));
}

AdValue call_strcat(const FunctionCall *call)
{
    Buf text = {.arena = call->arena};
    for (size_t i = 0; i < call->count && call_check_text_length(call, &text); i++) {
        if (is_exceptional(call->args[i]))
            return call->args[i];
        buf_add(&text, call_convert_to_text(call, call->args[i]));
    }
    return call_make_string_result(call, &text);
}

/* join(separator, item...), join(separator, list) or join(list). */
AdValue call_join(const FunctionCall *call)
{
    if (!call->count)
        return ad_make_string(STR(""));
    AdValue last = call->args[call->count - 1];
    bool has_list = call->count <= 2 && last.type == AD_LIST;
    AdValue separator = has_list && call->count == 1 ? ad_make_string(STR("")) : call->args[0];
    bool strict = !dialect_has_feature(call->evaluator->dialect, AD_FEATURE_LISTS_SKIP_UNDEFINED);
    if (separator.type == AD_ERROR || (strict && separator.type == AD_UNDEFINED))
        return separator;
    bool skipped = separator.type == AD_UNDEFINED;
    Str separator_text = skipped ? STR("") : call_convert_to_text(call, separator);
    size_t count = has_list ? last.list.items->count : call->count - 1;
    size_t joined = 0;
    Buf text = {.arena = call->arena};
    for (size_t i = 0; i < count && call_check_text_length(call, &text); i++) {
        AdValue item = has_list ? evaluate_item(call->evaluator, last, i) : call->args[i + 1];
        if (item.type == AD_ERROR || (strict && item.type == AD_UNDEFINED))
            return item;
        if (item.type == AD_UNDEFINED) {
            skipped = true;
            continue;
        }
        Str part = call_convert_to_text(call, item);
        evaluator_charge_steps(call->evaluator, (separator_text.len + part.len) / BYTES_PER_STEP);
        if (strict ? joined : text.len)
            buf_add(&text, separator_text);
        buf_add(&text, part);
        joined++;
    }
    return skipped && !joined ? AD_VALUE_UNDEFINED : call_make_string_result(call, &text);
}

AdValue call_change_case(const FunctionCall *call)
{
    Str source = call_convert_to_text(call, call->args[0]);
    char *changed = arena_copy_c_string(call->arena, source);
    for (size_t i = 0; i < source.len; i++)
        changed[i] =
            (char)(call->variant ? uppercase_char(changed[i]) : lowercase_char(changed[i]));
    return ad_make_string((Str){changed, source.len});
}

AdValue call_substr(const FunctionCall *call)
{
    const AdValue *args = call->args;
    if (args[0].type != AD_STRING || args[1].type != AD_INT ||
        (call->count > 2 && args[2].type != AD_INT))
        return AD_VALUE_ERROR;
    int64_t size = (int64_t)args[0].string.len;
    int64_t start = (int32_t)args[1].integer;
    if (start < 0)
        start = start < -size ? 0 : size + start;
    int64_t length = call->count > 2 ? (int32_t)args[2].integer : size;
    int64_t end = length < 0 ? size + length : start + length;
    return ad_make_string(str_slice(args[0].string, (size_t)start, (size_t)(end < 0 ? 0 : end)));
}

AdValue call_strcmp(const FunctionCall *call)
{
    Str a = call_convert_to_text(call, call->args[0]);
    Str b = call_convert_to_text(call, call->args[1]);
    int order = call->variant ? str_compare_nocase(a, b) : str_compare(a, b);
    return ad_make_int((order > 0) - (order < 0));
}

/* The variant is the index of the part that receives a name without an @. */
AdValue call_split_at(const FunctionCall *call)
{
    Str halves[2] = {STR(""), STR("")};
    Str name = call->args[0].string;
    size_t at = str_find_char(name, '@');
    if (at == STR_NONE) {
        halves[call->variant] = name;
    } else {
        halves[0] = str_slice(name, 0, at);
        halves[1] = str_skip(name, at + 1);
    }
    ListItems items = {};
    list_add_value(call->evaluator, &items, ad_make_string(halves[0]));
    list_add_value(call->evaluator, &items, ad_make_string(halves[1]));
    return list_finish(call->evaluator, &items);
}
