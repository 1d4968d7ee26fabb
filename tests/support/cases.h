/* cases.h - files of test cases with one JSON value on each line, as in tests/cases. */
#ifndef MACROC_TESTS_CASES_H
#define MACROC_TESTS_CASES_H

#include "support/harness.h"

typedef enum { CASE_NULL, CASE_SCALAR, CASE_SEQUENCE, CASE_MAP } CaseKind;

typedef struct Case {
    CaseKind kind;
    const char *key;    /* in the parent map, else NULL */
    const char *text;   /* of a scalar, else NULL; numbers and booleans stay as written */
    size_t length;      /* of the text, which may contain a NUL */
    bool quoted;        /* the scalar was a string */
    struct Case *items; /* of a sequence or a map, in order */
    size_t count;
} Case;

/* `item` points at each item of a sequence or map in turn. `node` may be NULL. */
#define CASE_EACH(item, node)                                                                      \
    for (const Case *item##_owner = (node), *item = item##_owner ? item##_owner->items : nullptr;  \
         item && item < item##_owner->items + item##_owner->count; item++)

/* Returns the lines of `path` as a sequence. Exits if the file cannot be read. */
const Case *cases_load_file(Arena *arena, const char *path);

/* Returns the member `key`, or NULL if `map` is NULL or has no such member. */
const Case *case_get_member(const Case *map, const char *key);

/* Returns the text of the member `key`, or NULL if it is absent or null. */
const char *case_get_text(const Case *map, const char *key);

/* Runs `test` once for each line of the file, named by the scalar under `name_key`. */
int run_cases(const char *path, const char *name_key, CMUnitTestFunction test);

/* Returns the case of the current run_cases() test. */
const Case *fixture_get_case(const Fixture *fixture);

#endif
