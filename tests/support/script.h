/* script.h - tests that are a shell script, with its exit status and what it prints. */
#ifndef MACROC_TESTS_SCRIPT_H
#define MACROC_TESTS_SCRIPT_H

#include "support/harness.h"

typedef struct {
    const char *name, *script;
    int status;
    const char *out, *err; /* all of stdout; a substring of stderr */
} ScriptCase;

/* Runs the test's row, after whatever the test has put in the scratch directory. */
static inline void check_script(Fixture *fixture)
{
    const ScriptCase *row = fixture->row;
    RunResult run = run_shell(fixture, row->script);
    assert_status(run, row->status);
    assert_string_equal(run.out, row->out);
    assert_contains(run.err, row->err);
}

#endif
