/* The `queue` statement: queue [COUNT] [NAMES] [in LIST | from FILE | from (LINES)]. */
#include "base/file.h"
#include "base/limits.h"
#include "expand/number.h"
#include "job/submit.h"

typedef struct {
    int64_t count; /* for each row */
    StrVec names, rows;
    Span span;
} QueueStatement;

static bool is_keyword(Str word)
{
    return str_equal_nocase(word, STR("in")) || str_equal_nocase(word, STR("from")) ||
           str_equal_nocase(word, STR("matching"));
}

/* Returns the keyword in `text`, or empty text, and sets `before` and `after` to its two sides. */
static Str find_keyword(Str text, Str *before, Str *after)
{
    *before = text;
    for (Str rest = text, word; str_next_token(&rest, " \t(", &word);) {
        if (is_keyword(word)) {
            *before = str_trim(str_slice(text, 0, (size_t)(word.ptr - text.ptr)));
            *after = str_trim(str_skip(text, (size_t)(word.ptr - text.ptr) + word.len));
            return word;
        }
    }
    return STR("");
}

static bool read_count_and_names(SubmitParser *submit, Str text, bool has_rows,
                                 QueueStatement *queue)
{
    Str count = text;
    if (has_rows) {
        count.len = 0;
        if (text.len && !is_alpha(text.ptr[0]) && text.ptr[0] != '_')
            str_next_item(&text, &count);
        for (Str name; str_next_item(&text, &name);)
            VEC_PUSH(submit->jobs->arena, &queue->names, name);
        if (!queue->names.count)
            VEC_PUSH(submit->jobs->arena, &queue->names, STR("Item"));
    }
    if (!count.len)
        return true;
    count = submit_expand_text(submit, count, queue->span);
    NumberResult number =
        number_read(submit->scratch, &submit->jobs->defaults->release, count, AD_INT);
    if (!number_is_valid(&number) || number.value.integer < 0)
        return submit_report_error(submit, queue->span,
                                   "invalid queue count `%.*s`: expected a non-negative integer",
                                   STR_ARG(format_excerpt(submit->scratch, count)));
    queue->count = number.value.integer;
    return true;
}

static void add_rows(SubmitParser *submit, Str text, bool are_lines, QueueStatement *queue)
{
    for (Str row; str_next_token(&text, are_lines ? "\n" : ", \t\r\n", &row) &&
                  submit_charge_budget(submit, row.len, queue->span);)
        if (str_trim(row).len && str_trim(row).ptr[0] != '#')
            VEC_PUSH(submit->jobs->arena, &queue->rows, str_trim(row));
}

static bool read_parenthesized_rows(SubmitParser *submit, Str line, bool are_lines,
                                    QueueStatement *queue)
{
    if (str_has_suffix(line, STR(")"))) {
        add_rows(submit, str_slice(line, 0, line.len - 1), are_lines, queue);
        return true;
    }
    Span span;
    while (!str_has_prefix(line, STR(")"))) {
        add_rows(submit, line, are_lines, queue);
        if (!submit_read_line(submit, &line, &span))
            return submit_report_error(submit, queue->span, "the list is missing its closing `)`");
    }
    return true;
}

static bool read_rows(SubmitParser *submit, Str keyword, Str text, QueueStatement *queue)
{
    Arena *arena = submit->jobs->arena;
    bool are_lines = str_equal_nocase(keyword, STR("from"));
    if (str_equal_nocase(keyword, STR("matching")) || str_has_prefix(text, STR("[")) ||
        str_has_suffix(text, STR("|")))
        return submit_report_error(
            submit, queue->span, "`queue` with `matching`, a slice or a command is not supported");
    if (str_has_prefix(text, STR("(")))
        return read_parenthesized_rows(submit, str_skip(text, 1), are_lines, queue);
    text = arena_copy(arena, submit_expand_text(submit, text, queue->span));
    if (are_lines) {
        FileContent content;
        int error =
            file_read(arena, arena_copy_c_string(arena, text), LIMIT_SOURCE_BYTES, &content);
        if (error)
            return submit_report_error(submit, queue->span, "cannot read %.*s: %s", STR_ARG(text),
                                       file_describe_error(error));
        text = content.text;
        submit_charge_budget(submit, text.len, queue->span);
    }
    add_rows(submit, text, are_lines, queue);
    return true;
}

/* Assigns the items of `row` to the loop variables; the last receives the remainder. */
static void define_row(SubmitParser *submit, const QueueStatement *queue, Str row)
{
    VEC_EACH (name, &queue->names) {
        Str value = row;
        if (name != &VEC_LAST(&queue->names) && !str_next_item(&row, &value))
            value = STR("");
        while (row.len && (row.ptr[0] == ',' || is_space(row.ptr[0])))
            row = str_skip(row, 1);
        submit_charge_budget(submit, name->len, queue->span);
        submit_define_macro(submit, (JobCommand){*name, value, queue->span});
    }
}

/* Queues the jobs of the current row: individually if they can differ, otherwise as one run. A
 * command is expanded again only if it depends on the job's index. */
static bool queue_row_jobs(SubmitParser *submit, const QueueStatement *queue)
{
    ArenaMark row_mark = arena_get_mark(submit->scratch);
    size_t command_count = submit->relevant.count;
    JobCommands commands = {NEW_ARRAY(submit->scratch, JobCommand, command_count), command_count,
                            command_count};
    bool *is_constant = NEW_ARRAY(submit->scratch, bool, command_count);
    for (submit->step = 0; submit->step < queue->count && !submit->has_failed;) {
        ArenaMark job_mark = arena_get_mark(submit->scratch);
        bool do_jobs_differ = false;
        for (size_t i = 0; i < command_count; i++) {
            const SubmitMacro *macro = submit->relevant.items[i];
            if (is_constant[i]) {
                submit_charge_budget(submit, commands.items[i].value.len, macro->span);
                continue;
            }
            submit->depends_on_job_index = false;
            Str value = submit_expand_text(submit, macro->macro.raw, macro->span);
            commands.items[i] = (JobCommand){macro->key, value, macro->span};
            is_constant[i] = !submit->depends_on_job_index;
            do_jobs_differ |= submit->depends_on_job_index;
            if (is_constant[i])
                job_mark = arena_get_mark(submit->scratch); /* keeps `value` for the row */
        }
        bool is_too_many = queue->count > LIMIT_JOBS;
        int64_t count = do_jobs_differ && !is_too_many ? 1 : queue->count - submit->step;
        if (!submit->has_failed && !jobs_add_to_batch(submit->jobs, &commands, count, queue->span))
            submit->has_failed = true;
        submit->step += count;
        submit->process += is_too_many ? 0 : count;
        arena_rewind(submit->scratch, job_mark);
    }
    arena_rewind(submit->scratch, row_mark);
    return !submit->has_failed;
}

bool submit_parse_queue(SubmitParser *submit, Str text, Span span)
{
    Jobs *jobs = submit->jobs;
    QueueStatement queue = {.count = 1, .span = span};
    Str before, after = {}, keyword = find_keyword(text, &before, &after);
    if (!read_count_and_names(submit, before, keyword.len, &queue) ||
        (keyword.len && !read_rows(submit, keyword, after, &queue)))
        return false;
    if (!keyword.len)
        VEC_PUSH(jobs->arena, &queue.rows, STR(""));
    Str label = str_printf(jobs->arena, "%.*s:%u", STR_ARG(submit->source->name),
                           locator_get_line(&submit->locator, span));
    VEC_PUSH(jobs->arena, &jobs->batches, {.label = label});
    submit->row = 0;
    VEC_EACH (row, &queue.rows) {
        define_row(submit, &queue, *row);
        if (!queue_row_jobs(submit, &queue))
            return false;
        submit->row++;
    }
    return true;
}
