/* Faults in the tags of a template, which lowering has recorded. */
#include "lint/rules/checks.h"
#include "source/template_lowering.h"

DEFINE_RULE(TEMPLATE_SYNTAX, LINES, 31, "template-syntax", AS_ERROR, NO_FIX,
            "a tag or a block of a template is not closed, or not opened",
            "The template cannot be rendered, so the deployment fails. For the blocks of ERB and "
            "EPP, whose code macroc does not fully parse, it is a warning.",
            "",
            "include : $(CONFIG_ROOT)/site.conf.j2\n"
            "==> site.conf.j2 <==\nUID_DOMAIN = {{ domain }\n",
            "include : $(CONFIG_ROOT)/site.conf.j2\n"
            "==> site.conf.j2 <==\nUID_DOMAIN = {{ domain }}\n",
            ON_CONFIG(5, check_template_defects));

DEFINE_RULE(JOINED_LINES, LINES, 32, "joined-lines", AS_ERROR, NO_FIX,
            "a tag of a template removes the newline between two statements",
            "In the rendered file, the second line is part of the first one's value or comment. "
            "Ansible removes the newline after every statement tag, and a tag with `-` or `~` "
            "removes the adjacent whitespace.",
            "",
            "include : $(CONFIG_ROOT)/site.conf.erb\n"
            "==> site.conf.erb <==\nCONDOR_HOST = <%= @manager -%>\nUID_DOMAIN = example.org\n",
            "include : $(CONFIG_ROOT)/site.conf.erb\n"
            "==> site.conf.erb <==\nCONDOR_HOST = <%= @manager %>\nUID_DOMAIN = example.org\n");

static void report_joined_lines(Lint *lint, const TemplateDefect *defect)
{
    Finding *finding =
        lint_report_finding(lint, RULE_JOINED_LINES, defect->span,
                            "this tag removes a newline, so `%s` is joined to the previous line",
                            lint_quote_text(lint, span_get_text(defect->joined_line)));
    finding_add_note(finding, defect->joined_line, "HTCondor does not read this as a line");
    Str tag = span_get_text(defect->span);
    bool has_modifier = str_has_char(str_slice(tag, 0, 3), '-') ||
                        has_any_suffix(tag, "-%} -#} -}} -%> ~}") || !str_has_prefix(tag, STR("{"));
    finding_add_help(finding, has_modifier
                                  ? "remove the `-` or `~` from the tag"
                                  : "end the tag with `+%%}`, or add a blank line after it");
}

static void report_defect(Lint *lint, TemplateLanguage language, const TemplateDefect *defect)
{
    static const char *const messages[] = {
        [TEMPLATE_UNCLOSED_TAG] = "tag is not closed",
        [TEMPLATE_UNCLOSED_BLOCK] = "block has no end tag",
        [TEMPLATE_UNMATCHED_TAG] = "tag is not inside a block",
        [TEMPLATE_TOO_DEEP] = "block exceeds the limit of 32 nested blocks, so it was not checked"};
    bool is_certain =
        defect->kind == TEMPLATE_UNCLOSED_TAG ||
        (defect->kind != TEMPLATE_TOO_DEEP && language != LANGUAGE_ERB && language != LANGUAGE_EPP);
    if (defect->kind == TEMPLATE_JOINED_LINES)
        report_joined_lines(lint, defect);
    else
        lint_report_with_severity(lint, is_certain ? SEVERITY_ERROR : SEVERITY_WARNING,
                                  RULE_TEMPLATE_SYNTAX, defect->span, "this %s %s",
                                  template_get_language_name(language), messages[defect->kind]);
}

void check_template_defects(Lint *lint)
{
    for (size_t i = 0; lint->config->has_template && i < lint->files.count; i++) {
        const LoweredTemplate *template =
            ((const Origin *)lint->files.entries[i].value)->file->template;
        if (template)
            VEC_EACH (defect, &template->defects)
                report_defect(lint, template->language, defect);
    }
}
