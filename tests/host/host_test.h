/* host_test.h - what the tests of the host layer share. */
#ifndef MACROC_TESTS_HOST_TEST_H
#define MACROC_TESTS_HOST_TEST_H

#include "host/facts.h"
#include "support/harness.h"

/* Alternating paths and contents, ending with NULL. */
typedef const char *Files[25];

static inline void write_files(Fixture *fixture, const char *const *files)
{
    for (; *files; files += 2)
        write_file(fixture, files[0], files[1]);
}

static inline Facts *create_mock_machine(Fixture *fixture, const char *const *files)
{
    write_files(fixture, files);
    return facts_create_at_root(fixture->arena, str_from_c(fixture->directory));
}

/* `expected` is "NAME=value|NAME=value", where the value ? means that the fact is absent. */
static inline void assert_facts(Fixture *fixture, Facts *facts, const char *expected)
{
    assert_non_null(facts);
    Buf actual = {.arena = fixture->arena};
    for (Str rest = str_from_c(expected), item, name; str_next_token(&rest, "|", &item);) {
        str_split_first(&item, '=', &name);
        const Fact *fact = facts_get(facts, name);
        Str value = !fact ? STR("?") : fact->is_known ? fact->value : STR("declared");
        buf_printf(&actual, "%s%.*s=%.*s", actual.len ? "|" : "", STR_ARG(name), STR_ARG(value));
    }
    assert_string_equal(buf_get_c_string(&actual), expected);
}

/* Returns a line "line:column: message; note..." for each finding. */
static inline const char *format_findings(const Findings *findings)
{
    Buf text = {.arena = findings->arena};
    VEC_EACH (item, &findings->list) {
        const Finding *finding = *item;
        if (finding->span.source) {
            Position position = compute_position(finding->span);
            buf_printf(&text, "%u:%u: ", position.line, position.column);
        }
        buf_printf(&text, "%.*s", STR_ARG(finding->message));
        VEC_EACH (note, &finding->notes)
            buf_printf(&text, "; %.*s", STR_ARG(note->text));
        buf_add_char(&text, '\n');
    }
    return buf_get_c_string(&text);
}

#endif
