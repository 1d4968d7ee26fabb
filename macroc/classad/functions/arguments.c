/* arguments.c - a job's arguments and environment. In version 1 of their syntax nothing is quoted;
 * in version 2 single quotes protect whitespace, and a quote within them is doubled. */
#include "classad/builtins.h"

constexpr int STEPS_PER_ARGUMENT = 32;

/* Returns the version in the second argument, 1 or 2; 0 if it is invalid. */
static int get_syntax_version(const FunctionCall *call)
{
    if (call->count < 2)
        return 2;
    int version = call->args[1].type == AD_INT ? (int32_t)call->args[1].integer : 0;
    return version == 1 || version == 2 ? version : 0;
}

static bool is_argument_separator(char c)
{
    return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

/* Returns false for an unterminated quote. */
static bool split_arguments(const FunctionCall *call, Str text, bool quoting, StrVec *arguments)
{
    for (size_t offset = 0; offset < text.len; offset++) {
        if (is_argument_separator(text.ptr[offset]))
            continue;
        Buf argument = {.arena = call->arena};
        bool quoted = false;
        for (; offset < text.len && (quoted || !is_argument_separator(text.ptr[offset]));
             offset++) {
            if (!quoting || text.ptr[offset] != '\'')
                buf_add_char(&argument, text.ptr[offset]);
            else if (quoted && offset + 1 < text.len && text.ptr[offset + 1] == '\'')
                buf_add_char(&argument, text.ptr[++offset]);
            else
                quoted = !quoted;
        }
        if (quoted || !evaluator_charge_steps(call->evaluator, STEPS_PER_ARGUMENT))
            return false;
        Str finished = buf_finish(&argument);
        VEC_PUSH(call->arena, arguments, finished);
    }
    return true;
}

/* Quotes only the runs that need it. */
static void add_quoted_argument(Buf *out, Str argument)
{
    if (out->len)
        buf_add_char(out, ' ');
    if (!argument.len)
        buf_add_c(out, "''");
    bool quoted = false;
    for (size_t i = 0; i < argument.len; i++) {
        char c = argument.ptr[i];
        if (quoted != (is_argument_separator(c) || c == '\'')) {
            buf_add_char(out, '\'');
            quoted = !quoted;
        }
        buf_add_repeated(out, c, c == '\'' ? 2 : 1);
    }
    if (quoted)
        buf_add_char(out, '\'');
}

static bool add_unquoted_argument(Buf *out, Str argument)
{
    for (size_t i = 0; i < argument.len; i++)
        if (is_argument_separator(argument.ptr[i]))
            return false;
    if (out->len)
        buf_add_char(out, ' ');
    buf_add(out, argument);
    return true;
}

AdValue call_args_to_list(const FunctionCall *call)
{
    int version = get_syntax_version(call);
    StrVec arguments = {};
    if (!version || call->args[0].type != AD_STRING ||
        !split_arguments(call, call->args[0].string, version == 2, &arguments))
        return AD_VALUE_ERROR;
    ListItems items = {};
    VEC_EACH (argument, &arguments)
        list_add_value(call->evaluator, &items, ad_make_string(*argument));
    return list_finish(call->evaluator, &items);
}

AdValue call_list_to_args(const FunctionCall *call)
{
    int version = get_syntax_version(call);
    AdValue list = call->args[0];
    if (!version || list.type != AD_LIST)
        return AD_VALUE_ERROR;
    Buf out = {.arena = call->arena};
    for (size_t i = 0; i < list.list.items->count && call_check_text_length(call, &out); i++) {
        AdValue item = evaluate_item(call->evaluator, list, i);
        if (item.type != AD_STRING || !evaluator_charge_steps(call->evaluator, item.string.len))
            return AD_VALUE_ERROR;
        if (version == 2)
            add_quoted_argument(&out, item.string);
        else if (!add_unquoted_argument(&out, item.string))
            return AD_VALUE_ERROR;
    }
    return call_make_string_result(call, &out);
}

static int compare_keys(const void *a, const void *b)
{
    return str_compare(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

/* Formats NAME=value pairs in version 2 syntax, sorted by name; a name's last value is used. */
static AdValue format_environment(const FunctionCall *call, const StrVec *settings)
{
    Map latest = {.arena = call->arena, .is_case_sensitive = true};
    VEC_EACH (setting, settings) {
        size_t equals = str_find_char(*setting, '=');
        if (!equals || equals == STR_NONE)
            return AD_VALUE_ERROR;
        map_put(&latest, str_slice(*setting, 0, equals), setting);
    }
    if (latest.count)
        qsort(latest.entries, latest.count, sizeof *latest.entries, compare_keys);
    Buf out = {.arena = call->arena};
    for (size_t i = 0; i < latest.count && call_check_text_length(call, &out); i++)
        add_quoted_argument(&out, *(const Str *)latest.entries[i].value);
    return call_make_string_result(call, &out);
}

AdValue call_env_v1_to_v2(const FunctionCall *call)
{
    if (call->args[0].type != AD_STRING)
        return AD_VALUE_ERROR;
    Str text = call->args[0].string;
    char separators[] = ";\n";
    /* The text may begin with a custom separator. */
    if (text.len && str_has_char(STR("!#$%&*+,-/:;<>?@^`|~\x1f"), text.ptr[0]))
        separators[0] = text.ptr[0];
    StrVec settings = {};
    for (Str setting; str_next_token(&text, separators, &setting);) {
        setting = str_trim_left(setting);
        if (setting.len && evaluator_charge_steps(call->evaluator, STEPS_PER_ARGUMENT))
            VEC_PUSH(call->arena, &settings, setting);
    }
    return format_environment(call, &settings);
}

AdValue call_merge_environment(const FunctionCall *call)
{
    StrVec settings = {};
    for (const AdValue *arg = call->args; call->count && arg < call->args + call->count; arg++)
        if (arg->type != AD_UNDEFINED &&
            (arg->type != AD_STRING || !split_arguments(call, arg->string, true, &settings)))
            return AD_VALUE_ERROR;
    return format_environment(call, &settings);
}
