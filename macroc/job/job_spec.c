/* The text of --job: submit commands with commas between them, and `count`. */
#include "job/job.h"

/* Returns the length of `key` if `text` starts with `key =`, otherwise 0. */
static size_t get_key_length(Str text)
{
    size_t length = text.len && text.ptr[0] == '+';
    while (length < text.len && (is_word_char(text.ptr[length]) || text.ptr[length] == '.'))
        length++;
    Str rest = str_trim_left(str_skip(text, length));
    return str_has_prefix(rest, STR("=")) && !str_has_prefix(rest, STR("==")) ? length : 0;
}

/* Returns the length of the first command. It ends at a comma that precedes `key=` and is outside
 * strings, parentheses, brackets and braces. */
static size_t get_command_length(Str text)
{
    int64_t depth = 0;
    bool in_string = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        if (in_string && c == '\\')
            i++;
        else if (c == '"')
            in_string = !in_string;
        else if (!in_string)
            depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
        if (c != ',' || in_string || depth > 0)
            continue;
        Str next = str_trim_left(str_skip(text, i + 1));
        if (!next.len || get_key_length(next))
            return i;
    }
    return text.len;
}

static bool report_invalid_spec(Jobs *jobs, Span span, const char *reason)
{
    Str text = format_excerpt(jobs->arena, span_get_text(span));
    Finding *finding = findings_add(jobs->findings, SEVERITY_ERROR, RULE_JOB, span, "`%.*s` %s",
                                    STR_ARG(text), reason);
    finding_add_help(finding,
                     "a job is written like request_memory=2GB,request_cpus=4,count=16; the "
                     "other keys are request_RESOURCE, requirements, rank, arguments, "
                     "universe, accounting_group and +ATTRIBUTE");
    return false;
}

bool jobs_add_spec(Jobs *jobs, Str spec)
{
    Source *source = NEW(jobs->arena, Source);
    *source = (Source){.kind = SOURCE_STREAM, .name = STR("--job"), .text = spec, .mode = 0644};
    JobCommands commands = {};
    int64_t count = 1;
    for (Str rest = str_trim(spec); rest.len;) {
        size_t length = get_command_length(rest);
        Str text = str_trim(str_slice(rest, 0, length));
        rest = str_trim(str_skip(rest, length + 1));
        Str key = str_slice(text, 0, get_key_length(text));
        if (!key.len)
            return report_invalid_spec(jobs, source_get_slice_span(source, text),
                                       "is not of the form key=value");
        Str value = str_trim(str_skip(text, str_find_char(text, '=') + 1));
        if (!value.len)
            return report_invalid_spec(jobs, source_get_slice_span(source, text), "has no value");
        if (is_relevant_command(key))
            VEC_PUSH(jobs->arena, &commands, {key, value, source_get_slice_span(source, value)});
        else if (!str_equal_nocase(key, STR("count")))
            return report_invalid_spec(jobs, source_get_slice_span(source, key),
                                       "is not a valid key of --job");
        else if (!str_parse_int(value, &count) || count < 0)
            return report_invalid_spec(jobs, source_get_slice_span(source, value),
                                       "is not a valid job count: expected a non-negative integer");
    }
    VEC_PUSH(jobs->arena, &jobs->batches, {.label = spec});
    return jobs_add_to_batch(jobs, &commands, count, source_get_slice_span(source, spec));
}
