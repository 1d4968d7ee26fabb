/* The lines and statements of a submit file. */
#include "job/submit.h"

#include "syntax/append.h"

constexpr int MAX_SUBMIT_BYTES = 256 << 20;
constexpr int COST_PER_TEXT = 16;

bool submit_report_error(SubmitParser *submit, Span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!submit->has_failed)
        findings_add_v(submit->jobs->findings, SEVERITY_ERROR, RULE_JOB, span, format, args);
    va_end(args);
    submit->has_failed = true;
    return false;
}

bool submit_charge_budget(SubmitParser *submit, size_t bytes, Span span)
{
    charge_budget(&submit->remaining_budget, (int64_t)bytes + COST_PER_TEXT);
    if (submit->remaining_budget < 0)
        submit_report_error(submit, span,
                            "the total size of values and rows exceeds the limit of %d MiB",
                            MAX_SUBMIT_BYTES >> 20);
    return !submit->has_failed;
}

static bool read_physical_line(SubmitParser *submit, Str *line)
{
    while (submit->rest.len) {
        str_split_first(&submit->rest, '\n', line);
        *line = str_trim(*line);
        if (!str_has_prefix(*line, STR("#")))
            return true;
    }
    return false;
}

bool submit_read_line(SubmitParser *submit, Str *line, Span *span)
{
    Str part = {};
    while (!part.len)
        if (!read_physical_line(submit, &part))
            return false;
    *span = source_get_slice_span(submit->source, part);
    *line = part;
    if (!str_has_suffix(part, STR("\\")))
        return true;
    Buf joined = {.arena = submit->jobs->arena};
    for (bool is_continued = true; is_continued;) {
        is_continued = str_has_suffix(part, STR("\\"));
        buf_add(&joined, str_slice(part, 0, part.len - is_continued));
        is_continued = is_continued && read_physical_line(submit, &part);
    }
    *line = str_trim(buf_finish(&joined));
    return true;
}

/* Returns the separator with which `operator` appends, or a NULL ptr if it replaces the value. */
static Str get_append_separator(SubmitParser *submit, JobCommand command, AppendOperator operator)
{
    if (!release_has_feature(&submit->jobs->defaults->release, FEATURE_APPEND_OPERATOR)) {
        findings_add(submit->jobs->findings, SEVERITY_WARNING, RULE_JOB, command.span,
                     "`%.*s` replaces the value of `%.*s` in this release, and appends nothing",
                     STR_ARG(operator.text), STR_ARG(command.key));
        return (Str){};
    }
    if (command.key.ptr[0] == '+')
        submit_report_error(submit, command.span,
                            "`%.*s` cannot follow `%.*s`: name the attribute with `MY.`",
                            STR_ARG(operator.text), STR_ARG(command.key));
    return operator.separator;
}

static void read_statement(SubmitParser *submit, Str line, Span span)
{
    size_t length = line.ptr[0] == '+';
    while (length < line.len && is_name_char(line.ptr[length]))
        length++;
    Str key = str_slice(line, 0, length), rest = str_trim(str_skip(line, length));
    AppendOperator append = length < line.len && is_space(line.ptr[length])
                                ? append_parse_operator(rest)
                                : (AppendOperator){};
    if (key.len && (append.text.len || str_has_prefix(rest, STR("=")))) {
        JobCommand command = {key, str_trim(str_skip(rest, append.text.len ? append.text.len : 1)),
                              span};
        submit_assign_macro(submit, command,
                            append.text.len ? get_append_separator(submit, command, append)
                                            : (Str){});
    } else if (str_equal_nocase(key, STR("queue"))) {
        submit_parse_queue(submit, rest, span);
    } else if (list_has_item(STR("if elif else endif include use"), key)) {
        submit_report_error(submit, span, "`%.*s` in a submit file is not supported", STR_ARG(key));
    } else {
        submit_report_error(submit, span, "expected `key = value` or `queue`");
    }
}

bool jobs_add_submit_file(Jobs *jobs, const Source *source)
{
    SubmitParser submit = {jobs,
                           source,
                           arena_create_child(jobs->arena),
                           source->text,
                           .macros.arena = jobs->arena,
                           .locator = locator_create(jobs->arena),
                           .reported_names.arena = jobs->arena,
                           .remaining_budget = MAX_SUBMIT_BYTES};
    if (str_has_prefix(submit.rest, STR("\xEF\xBB\xBF")))
        submit.rest = str_skip(submit.rest, 3);
    if (source_has_cr_line_endings(source))
        submit_report_error(&submit, (Span){source, 0, 0},
                            "lines end in a carriage return alone; save the file with newlines");
    submit_init_macros(&submit);
    size_t earlier_batches = jobs->batches.count;
    Str line;
    Span span;
    while (!submit.has_failed && submit_read_line(&submit, &line, &span))
        if (line.len)
            read_statement(&submit, line, span);
    if (jobs->batches.count == earlier_batches)
        submit_report_error(&submit, (Span){source, 0, 0},
                            "the submit file has no `queue` statement");
    return !submit.has_failed;
}
