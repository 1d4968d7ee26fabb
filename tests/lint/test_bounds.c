/* Inputs at which a rule would take minutes, or all memory, if its cost grew with their square. */
#include "support/harness.h"

enum { REPEATS = 50000 };

static const struct BoundCase {
    const char *name;
    /* The second and the fourth are repeated, with each number in turn for `~`. */
    const char *parts[5];
    const char *expected_output;
} bounds[] = {
#define ROOT_CAUSE_AND_MACROS "UID_DOMAIN = x # y\n", "E~ = d~\n"
#define BIG "BIG =", " a~"
    {"blank lines in a string",
     {"A @=end\n\"x\\", "\n\n\n\n\n\n\n\n", "\u201c\n@end\n"},
     "[non-ascii]"},
    {"`else if` nested past the limit", {"if true\n", "else if a\nif b\n"}, "[ignored-text]"},
    {"daemons from many macros",
     {ROOT_CAUSE_AND_MACROS, "DAEMON_LIST =", " $(E~)", "\n"},
     "the daemon `d1` [daemon-list]"},
    {"entries from many macros",
     {ROOT_CAUSE_AND_MACROS, "JOB_TRANSFORM_NAMES =", " $(E~)", "\n"},
     "sets JOB_TRANSFORM_d1 [undefined-list-entry]"},
    {"an ad from many macros",
     {ROOT_CAUSE_AND_MACROS, "EXTENDED_SUBMIT_COMMANDS @=end\n", "a = $(E~) x\n", "@end\n"},
     "[bad-expression]"},
    {"a slot type from many macros",
     {"UID_DOMAIN = x # y\n", "E~ = 1\n", "NUM_SLOTS_TYPE_1 = 1\nSLOT_TYPE_1 = 50%", ", x~=$(E~)%",
      "\n"},
     "[no-effect]"},
    {"a long list that is often replaced",
     {BIG, "\n", "STARTD_ATTRS = $(BIG)\nSTARTD_ATTRS = x\n"},
     "drops a1, a2, a3"},
    {"entries beside a long list that is skipped",
     {"if false\nJOB_TRANSFORM_NAMES =", " older~", "\nendif\n",
      "JOB_TRANSFORM_e~ = SET e~ 1\nW = e~\n", "SUBMIT_REQUIREMENT_One = true\n"},
     "`One` never applies"},
    {"references that are never closed",
     {"JOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET A ", "$($($($($($($($(", "\n"},
     "[bad-expression]"},
    {"a long macro, often in a transform",
     {BIG, "\nJOB_TRANSFORM_NAMES = T\nJOB_TRANSFORM_T = SET A (", "$(BIG) + ", "1\n"},
     "this `(` is never closed"},
    {"a condition with many late names",
     {"if ", "$(A~)", "$(B)\nendif\n", "A~ =\n", "B = true\n"},
     "[late-condition]"},
};

static void test_lint_cost_is_bounded(void **state)
{
    Fixture *fixture = *state;
    const struct BoundCase *row = fixture->row;
    Buf text = {.arena = fixture->arena};
    for (size_t part = 0; part < COUNT(row->parts) && row->parts[part]; part++) {
        for (int number = 1; number <= (part % 2 ? REPEATS : 1); number++) {
            for (const char *c = row->parts[part]; *c; c++)
                *c == '~' ? buf_add_int(&text, number) : buf_add_char(&text, *c);
        }
    }
    write_bytes(fixture, "c", buf_get_str(&text));
    assert_contains(run_shell(fixture, CAP_MEMORY(1048576) "macroc lint c").out,
                    row->expected_output);
}

int main(void)
{
    return RUN_ROWS(bounds, test_lint_cost_is_bounded);
}
