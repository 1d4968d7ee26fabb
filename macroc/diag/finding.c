#include "diag/finding.h"

#include "base/utf8.h"

constexpr int EXCERPT_BYTES = 72;

[[gnu::format(printf, 2, 0)]]
static Str format_text(Arena *arena, const char *format, va_list args)
{
    Buf text = {.arena = arena};
    buf_vprintf(&text, format, args);
    return buf_finish(&text);
}

static Finding *append_finding(Findings *findings, Severity severity, const char *rule, Span span)
{
    Finding *finding = NEW(findings->arena, Finding);
    finding->rule = rule;
    finding->severity = severity;
    finding->span = span_get_outside_templates(span);
    finding->arena = findings->arena;
    VEC_PUSH(findings->arena, &findings->list, finding);
    return finding;
}

Finding *findings_add_v(Findings *findings, Severity severity, const char *rule, Span span,
                        const char *format, va_list args)
{
    Finding *finding = append_finding(findings, severity, rule, span);
    finding->message = format_text(findings->arena, format, args);
    return finding;
}

Finding *findings_add(Findings *findings, Severity severity, const char *rule, Span span,
                      const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Finding *finding = findings_add_v(findings, severity, rule, span, format, args);
    va_end(args);
    return finding;
}

Finding *findings_add_copy(Findings *findings, const Finding *finding)
{
    Arena *arena = findings->arena;
    Finding *copy = append_finding(findings, finding->severity, finding->rule, finding->span);
    copy->message = arena_copy(arena, finding->message);
    if (finding->subject.len)
        finding_set_subject(copy, finding->subject);
    copy->is_host_independent = finding->is_host_independent;
    copy->is_private = finding->is_private;
    VEC_EACH (note, &finding->notes)
        VEC_PUSH(arena, &copy->notes,
                 (DiagnosticNote){note->is_help, note->span, arena_copy(arena, note->text)});
    VEC_EACH (edit, &finding->edits)
        finding_add_edit(copy, edit->span, edit->replacement, finding->edits_are_safe);
    VEC_EACH (host, &finding->hosts)
        VEC_PUSH(arena, &copy->hosts, arena_copy(arena, *host));
    return copy;
}

void finding_set_subject(Finding *finding, Str subject)
{
    finding->subject = arena_copy(finding->arena, subject);
}

void finding_add_note(Finding *finding, Span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Str text = format_text(finding->arena, format, args);
    va_end(args);
    VEC_PUSH(finding->arena, &finding->notes,
             (DiagnosticNote){false, span_get_outside_templates(span), text});
}

void finding_add_help(Finding *finding, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Str text = format_text(finding->arena, format, args);
    va_end(args);
    VEC_PUSH(finding->arena, &finding->notes, (DiagnosticNote){.is_help = true, .text = text});
}

void finding_add_edit(Finding *finding, Span span, Str replacement, bool is_safe)
{
    if (!span.source || span.source->kind == SOURCE_TEMPLATE)
        return;
    finding->edits_are_safe = is_safe && (finding->edits_are_safe || !finding->edits.count);
    VEC_PUSH(finding->arena, &finding->edits,
             (Edit){span, arena_copy(finding->arena, replacement)});
}

size_t findings_count(const Findings *findings, Severity severity)
{
    size_t count = 0;
    VEC_EACH (finding, &findings->list)
        count += (*finding)->severity == severity;
    return count;
}

bool findings_has_rule(const Findings *findings, const char *rule)
{
    VEC_EACH (finding, &findings->list)
        if (strcmp((*finding)->rule, rule) == 0)
            return true;
    return false;
}

static Str get_source_name(Span span)
{
    return span.source ? span.source->name : STR("");
}

static int compare_findings(const void *left, const void *right)
{
    const Finding *a = *(Finding *const *)left;
    const Finding *b = *(Finding *const *)right;
    int order = str_compare(get_source_name(a->span), get_source_name(b->span));
    if (!order)
        order = (a->span.start > b->span.start) - (a->span.start < b->span.start);
    if (!order)
        order = strcmp(a->rule, b->rule);
    if (!order)
        order = (int)b->severity - (int)a->severity;
    if (!order)
        order = str_compare(a->subject, b->subject);
    return order ? order : str_compare(a->message, b->message);
}

void findings_sort(Findings *findings)
{
    VEC_SORT(&findings->list, compare_findings);
    size_t unique_count = 0;
    VEC_EACH (finding, &findings->list)
        if (!unique_count ||
            compare_findings(finding, &findings->list.items[unique_count - 1]) != 0)
            findings->list.items[unique_count++] = *finding;
    findings->list.count = unique_count;
}

const char *severity_get_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

bool severity_parse(Str name, Severity *severity)
{
    for (*severity = SEVERITY_NOTE; *severity <= SEVERITY_ERROR; ++*severity)
        if (str_equal_nocase(name, str_from_c(severity_get_name(*severity))))
            return true;
    return false;
}

Str format_excerpt(Arena *arena, Str text)
{
    return utf8_abbreviate(arena, text, EXCERPT_BYTES);
}
