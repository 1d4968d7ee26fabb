/* Whole outputs of explain. */
#include "support/transcript.h"

static const char *const paths[] = {
    "tests/explain/transcripts/explain.txt",
    "tests/explain/transcripts/explain-json.txt",
};

static void test_transcript_matches(void **state)
{
    Fixture *fixture = *state;
    const char *const *path = fixture->row;
    check_transcript(fixture, *path, "tests/diff/example");
}

int main(void)
{
    return RUN_ROWS(paths, test_transcript_matches);
}
