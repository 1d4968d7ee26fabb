/* builtins.h - the implementations of the built-in functions, and their helpers. The argument count
 * is validated before each call. functions/table.def maps names to implementations. */
#ifndef MACROC_CLASSAD_BUILTINS_H
#define MACROC_CLASSAD_BUILTINS_H

#include "base/regex.h"
#include "classad/evaluator.h"
#include "classad/function.h"
#include "classad/value.h"

typedef enum {
    CALL_EAGER,           /* its arguments are evaluated first */
    CALL_STRICT,          /* eager; an error argument propagates, else an undefined one */
    CALL_UNDEFINED_FIRST, /* eager; an undefined argument propagates, else an error */
    CALL_STRINGS,         /* eager; the result is error unless all are strings */
    CALL_LAZY,            /* the handler evaluates its own arguments */
    CALL_BRANCHING,       /* the evaluator treats it as a conditional */
} CallStyle;

typedef struct {
    Evaluator *evaluator;
    Arena *arena;
    const Expr *node;
    const AdValue *args;
    size_t count;
    int variant; /* distinguishes functions that share a handler */
} FunctionCall;

CallStyle call_get_style(const Expr *node);
AdValue call_function(Evaluator *evaluator, const Expr *node, const AdValue *args);

static inline void call_mark_impure(const FunctionCall *call)
{
    call->evaluator->evaluation->was_impure = true;
}

/* Returns the string argument at `index`, or `default_value` if `call` has fewer arguments. */
static inline Str call_get_optional_string(const FunctionCall *call, size_t index,
                                           Str default_value)
{
    return index < call->count ? call->args[index].string : default_value;
}

/* Returns whether every argument from the index `first` on is a string. */
bool call_has_string_arguments(const FunctionCall *call, size_t first);

/* Stops the evaluation and returns false if `text` exceeds LIMIT_VALUE_BYTES. */
[[nodiscard]] bool call_check_text_length(const FunctionCall *call, const Buf *text);

/* Returns `text` as a string value, or error if it exceeds LIMIT_VALUE_BYTES. */
AdValue call_make_string_result(const FunctionCall *call, Buf *text);

/* Returns `value` converted as by string(). */
Str call_convert_to_text(const FunctionCall *call, AdValue value);

/* Converts `value` as real() does. Returns false if the result would be undefined or error. */
[[nodiscard]] bool convert_to_real(const FunctionCall *call, AdValue value, double *real);

/* An iterator over the items of a string list. */
typedef struct {
    Str rest;
    bool is_separator[256];
    bool keeps_spaces;
} StringList;
StringList string_list_create(Str text, Str separators);
bool string_list_next_item(StringList *list, Str *item);

/* Returns `pattern` compiled and cached for the evaluation, or NULL if it is invalid. */
[[nodiscard]] Regex *compile_pattern(const FunctionCall *call, Str pattern, uint32_t options);

/* Returns whether `regex` matches `subject`; false if the search stops the evaluation. */
bool call_match_pattern(const FunctionCall *call, Regex *regex, Str subject);

enum { ROUND_DOWN, ROUND_UP, ROUND_TO_EVEN };
enum { REDUCE_SUM, REDUCE_AVERAGE, REDUCE_MIN, REDUCE_MAX };
enum { SUBSTITUTE_WHOLE = 1, SUBSTITUTE_ALL = 2 };
enum {
    FIELD_YEAR,
    FIELD_MONTH,
    FIELD_DAY_OF_YEAR,
    FIELD_DAY_OF_MONTH,
    FIELD_DAY_OF_WEEK,
    FIELD_DAYS,
    FIELD_HOURS,
    FIELD_MINUTES,
    FIELD_SECONDS
};

typedef AdValue FunctionHandler(const FunctionCall *call);

/* arguments.c */
FunctionHandler call_args_to_list, call_list_to_args, call_env_v1_to_v2, call_merge_environment;
/* context.c */
FunctionHandler call_eval, call_debug, call_unparse, call_unresolved, call_in_each_context,
    call_user_home, call_user_map, call_daemon_function;
/* lists.c */
FunctionHandler call_member, call_reduce, call_compare_each, call_size;
/* numbers.c */
FunctionHandler call_is_type, call_int, call_real, call_bool, call_round, call_pow, call_quantize,
    call_random;
/* patterns.c */
FunctionHandler call_regexp, call_regexp_member, call_string_list_regexp_member, call_substitute;
/* string_lists.c */
FunctionHandler call_split, call_string_list_size, call_string_list_reduce, call_string_list_member,
    call_string_list_subset, call_string_lists_intersect;
/* strings.c */
FunctionHandler call_string, call_strcat, call_join, call_change_case, call_substr, call_strcmp,
    call_split_at;
/* times.c */
FunctionHandler call_time, call_current_time, call_day_time, call_time_zone_offset, call_abs_time,
    call_rel_time, call_time_field, call_split_time, call_format_time, call_interval;
/* versions.c */
FunctionHandler call_versioncmp, call_version_in_range;

#endif
