#include "driver/invocation.h"

int report_usage_error(Invocation *invocation, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    findings_add_v(&invocation->findings, SEVERITY_ERROR, RULE_USAGE, (Span){}, format, args);
    va_end(args);
    return EXIT_USAGE_OR_IO;
}

int choose_format(Invocation *invocation, const char *const *names)
{
    Str requested = invocation->options.format;
    Buf choices = {.arena = invocation->arena};
    for (int i = 0; names[i]; i++) {
        if (!requested.len || str_equal_nocase(requested, str_from_c(names[i])))
            return i;
        buf_add_c(&choices, !i ? "" : names[i + 1] ? ", " : " or ");
        buf_add_c(&choices, names[i]);
    }
    report_usage_error(invocation, "the format is %s, not `%s`", buf_get_c_string(&choices),
                       requested.ptr);
    return -1;
}

int invocation_get_status(const Invocation *invocation, int status)
{
    const Findings *findings = &invocation->findings;
    if (status == EXIT_USAGE_OR_IO || findings_has_rule(findings, RULE_IO) ||
        findings_has_rule(findings, RULE_USAGE))
        return EXIT_USAGE_OR_IO;
    return findings_count(findings, SEVERITY_ERROR) ? EXIT_BAD_CONFIG : status;
}

OutputStyle invocation_get_output_style(const Invocation *invocation)
{
    return invocation->frontend ? invocation->frontend->get_output_style(&invocation->options)
                                : (OutputStyle){.width = TERMINAL_DEFAULT_WIDTH};
}

TerminalWriter invocation_open_writer(Invocation *invocation)
{
    OutputStyle style = invocation_get_output_style(invocation);
    return terminal_writer_new(&invocation->out, style.width, style.color);
}
