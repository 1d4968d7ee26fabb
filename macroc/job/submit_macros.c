/* The macros of a submit file, as a Scope of the expander. */
#include "job/submit.h"

constexpr size_t MAX_TEXT_LENGTH = 1 << 20;

/* Added to the expander's budget for each text, so that LIMIT_JOBS ordinary jobs fit. */
constexpr int64_t BUDGET_PER_TEXT = 1024;

static Str get_macro_name(SubmitParser *submit, Str key)
{
    return key.ptr[0] == '+' ? STR_JOIN(submit->jobs->arena, STR("MY."), str_skip(key, 1)) : key;
}

static SubmitMacro *ensure_macro(SubmitParser *submit, Str key)
{
    MapEntry *entry = map_ensure_entry(&submit->macros, get_macro_name(submit, key));
    if (!entry->value) {
        SubmitMacro *macro = entry->value = NEW(submit->jobs->arena, SubmitMacro);
        macro->macro.symbol.name = entry->key;
        if (is_relevant_command(key))
            VEC_PUSH(submit->jobs->arena, &submit->relevant, macro);
    }
    return entry->value;
}

static SubmitMacro *set_macro(SubmitParser *submit, JobCommand command)
{
    SubmitMacro *macro = ensure_macro(submit, command.key);
    macro->macro.raw = command.value;
    macro->key = command.key;
    macro->span = command.span;
    macro->counter = nullptr;
    return macro;
}

void submit_define_macro(SubmitParser *submit, JobCommand command)
{
    set_macro(submit, command);
}

/* Defines and returns `name` if it is one of the few knobs that condor_submit copies from its
 * configuration, and its value is known. Otherwise returns NULL. */
static SubmitMacro *import_knob(SubmitParser *submit, Str name)
{
    if (!list_has_item(STR("ARCH OPSYS OPSYSANDVER OPSYSMAJORVER OPSYSVER SPOOL"), name))
        return nullptr;
    const Value *value = view_get_value_by_name(submit->jobs->defaults->view, name);
    if (!value_is_known(value) || value->flags & VALUE_IS_PRIVATE)
        return nullptr;
    return set_macro(submit, (JobCommand){arena_copy(submit->jobs->arena, name), value->text, {}});
}

static ScopeMacro *find_macro(void *context, Str name)
{
    SubmitParser *submit = context;
    SubmitMacro *macro = map_get(&submit->macros, name);
    macro = macro ? macro : import_knob(submit, name);
    if (macro && macro->counter) {
        Buf digits = {.arena = submit->scratch};
        buf_add_int(&digits, *macro->counter);
        macro->macro.raw = buf_finish(&digits);
        submit->depends_on_job_index |= macro->counter != &submit->row;
    }
    return macro ? &macro->macro : nullptr;
}

/* Returns true the first time that it is called with `name`. */
static bool add_reported_name(SubmitParser *submit, Str name)
{
    return !map_get(&submit->reported_names, name) &&
           map_add(&submit->reported_names, arena_copy(submit->jobs->arena, name));
}

static void report_undefined(void *context, Str name)
{
    SubmitParser *submit = context;
    if (add_reported_name(submit, name))
        findings_add(submit->jobs->findings, SEVERITY_WARNING, RULE_JOB, submit->expansion_span,
                     "`%.*s` is not defined in the submit file, so it expands to nothing",
                     STR_ARG(name));
}

void submit_init_macros(SubmitParser *submit)
{
    Jobs *jobs = submit->jobs;
    submit->scope =
        scope_create(jobs->arena, &jobs->defaults->release, jobs->defaults->view->config->facts,
                     (ScopeCallbacks){find_macro, report_undefined, submit});
    ensure_macro(submit, STR("Process"))->counter = &submit->process;
    ensure_macro(submit, STR("ProcId"))->counter = &submit->process;
    ensure_macro(submit, STR("Step"))->counter = &submit->step;
    ensure_macro(submit, STR("Row"))->counter = &submit->row;
    ensure_macro(submit, STR("ItemIndex"))->counter = &submit->row;
    ensure_macro(submit, STR("Cluster"))->macro.raw = STR("1");
    ensure_macro(submit, STR("ClusterId"))->macro.raw = STR("1");
    ensure_macro(submit, STR("JobId"))->macro.raw = STR("$(ClusterId).$(ProcId)");
    ensure_macro(submit, STR("SUBMIT_FILE"))->macro.raw =
        text_escape_references(jobs->arena, submit->source->name);
}

/* Reports an error and returns false if `value` cannot be used; otherwise reports any warning. */
static bool check_value(SubmitParser *submit, const Value *value, Span span)
{
    Findings *findings = submit->jobs->findings;
    if (value->flags & VALUE_IS_PRIVATE)
        return submit_report_error(submit, span,
                                   "`$ENV` reads a variable of a facts file that is not "
                                   "world-readable, and the report could reveal it");
    if (value->flags & VALUE_FAILED)
        return submit_report_error(submit, span, "%.*s", STR_ARG(value->detail->failure->message));
    if (value->text.len > MAX_TEXT_LENGTH)
        return submit_report_error(submit, span, "the expanded value exceeds the limit of %zu MiB",
                                   MAX_TEXT_LENGTH >> 20);
    if (value->flags & VALUE_UNKNOWN && add_reported_name(submit, value->detail->missing))
        findings_add(findings, SEVERITY_WARNING, RULE_JOB, span,
                     "`%.*s` is not known for the submit host, so it stays unexpanded",
                     STR_ARG(value->detail->missing));
    if (scope_value_is_random(value) && add_reported_name(submit, STR("$RANDOM")))
        findings_add(findings, SEVERITY_NOTE, RULE_JOB, span,
                     "this value is random, so the result can differ between runs");
    return true;
}

Str submit_expand_text(SubmitParser *submit, Str text, Span span)
{
    if (str_has_char(text, '$') && !submit->has_failed) {
        submit->expansion_span = span;
        const Value *value = scope_expand_text(submit->scope, text, BUDGET_PER_TEXT);
        if (!check_value(submit, value, span))
            return STR("");
        submit->depends_on_job_index |= scope_value_is_random(value);
        text = value->flags & VALUE_HAS_DOLLAR
                   ? text_expand_dollar_macros(submit->scratch, value->text)
                   : arena_copy(submit->scratch, value->text);
    }
    return submit_charge_budget(submit, text.len, span) ? str_trim(text) : STR("");
}

/* Returns the value of `command` with each `$(name)` replaced by `previous`, and each `$F(name)`
 * evaluated. */
static Str substitute_self_references(SubmitParser *submit, JobCommand command, Str name,
                                      Str previous)
{
    Buf out = {.arena = submit->jobs->arena};
    Str text = command.value;
    Reference reference;
    for (Str rest = text; out.len <= MAX_TEXT_LENGTH && reference_find_next(&rest, &reference);) {
        if ((reference.kind != REFERENCE_MACRO && reference.kind != REFERENCE_FILE) ||
            !str_equal_nocase(reference.name, name))
            continue;
        buf_add(&out, str_slice(text, 0, (size_t)(reference.text.ptr - text.ptr)));
        if (reference.kind == REFERENCE_FILE)
            buf_add(&out, submit_expand_text(submit, reference.text, command.span));
        else
            buf_add(&out, previous.len ? previous : reference.default_text);
        text = rest;
    }
    if (text.len == command.value.len)
        return text;
    buf_add(&out, text);
    submit_charge_budget(submit, out.len, command.span);
    if (out.len > MAX_TEXT_LENGTH)
        submit_report_error(submit, command.span, "`%.*s` exceeds the limit of %zu MiB",
                            STR_ARG(command.key), MAX_TEXT_LENGTH >> 20);
    return buf_finish(&out);
}

void submit_assign_macro(SubmitParser *submit, JobCommand command, Str separator)
{
    Str name = get_macro_name(submit, command.key);
    const ScopeMacro *macro = find_macro(submit, name);
    Str previous = macro ? macro->raw : STR("");
    if (separator.ptr && previous.len)
        command.value =
            STR_JOIN(submit->jobs->arena, STR("$("), name, STR(")"), separator, command.value);
    command.value = substitute_self_references(submit, command, name, previous);
    set_macro(submit, command);
}
