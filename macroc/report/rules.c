#include "report/rules.h"

#include "base/json.h"
#include "diag/terminal_escape.h"
#include "lint/manual.h"
#include "report/terminal_writer.h"

void rules_write_list(Buf *out, const Rules *rules)
{
    size_t width = 0;
    VEC_EACH (rule, rules)
        width = strlen(rule->id) > width ? strlen(rule->id) : width;
    const char *family = "";
    VEC_EACH (rule, rules) {
        if (strcmp(rule->family, family) != 0)
            buf_printf(out, "%s%s\n", *family ? "\n" : "", rule->family);
        family = rule->family;
        buf_printf(out, "  %-*s  %-7s  %-3s  ", (int)width, rule->id,
                   severity_get_name(rule->severity), rule->has_safe_fix ? "fix" : "");
        terminal_escape_text(out, str_from_c(rule->summary));
        buf_add_char(out, '\n');
    }
}

void rules_write_description(Buf *out, const Rule *rule)
{
    buf_printf(out, "%s (%s%s): ", rule->id, severity_get_name(rule->severity),
               rule->has_safe_fix ? ", has a safe fix" : "");
    terminal_escape_text(out, str_from_c(rule->summary));
    buf_add_char(out, '\n');
    TerminalWriter writer = terminal_writer_new(out, TERMINAL_DEFAULT_WIDTH, false);
    for (Str rest = str_from_c(rule->description), text; str_next_token(&rest, "\n", &text);) {
        terminal_add_blank_line(&writer);
        terminal_add_text(&writer, STYLE_PLAIN, text);
    }
    terminal_end_line(&writer);
    if (!*rule->bad)
        return;
    buf_add_c(out, "\nBad:\n");
    example_write_files(out, rule->bad, "    ");
    buf_add_c(out, "\nGood:\n");
    example_write_files(out, rule->good, "    ");
    if (*rule->options || rule->is_compile_only)
        buf_printf(out, "\nChecked with:\n    %s\n", example_format_command(out->arena, rule).ptr);
}

void rules_write_json(Buf *out, const Rules *rules)
{
    JsonWriter json = {.out = out};
    json_open(&json, '{');
    json_open(json_write_key(&json, "rules"), '[');
    VEC_EACH (rule, rules) {
        const char *const fields[][2] = {
            {"rule", rule->id},
            {"severity", severity_get_name(rule->severity)},
            {"family", rule->family},
            {"summary", rule->summary},
            {"description", rule->description},
            {"bad", rule->bad},
            {"good", rule->good},
        };
        json_open(&json, '{');
        for (size_t i = 0; i < COUNT(fields); i++)
            json_write_string(json_write_key(&json, fields[i][0]), str_from_c(fields[i][1]));
        json_write_bool(json_write_key(&json, "fix"), rule->has_safe_fix);
        json_close(&json, '}');
    }
    json_close(&json, ']');
    json_close(&json, '}');
}
