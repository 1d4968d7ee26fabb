/* page.h - the examples of a page of the manual: the fenced blocks of Markdown, and the literal
 * displays of mdoc. */
#ifndef MACROC_TESTS_PAGE_H
#define MACROC_TESTS_PAGE_H

#include "support/harness.h"

/* Returns the examples of the project file `path`. Each of their lines ends in a newline. */
StrVec page_extract_examples(Fixture *fixture, const char *path);

/* Returns true if `example` shows commands with their outputs, as transcript.h describes. */
static inline bool is_transcript(Str example)
{
    return str_has_prefix(example, STR("$ "));
}

#endif
