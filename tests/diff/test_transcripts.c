/* Whole outputs of diff, and the examples of docs/preview.md. */
#include "support/transcript.h"

static const struct Transcript {
    const char *path;
    bool needs_git;
} transcripts[] = {
    {"docs/preview.md", true},
    {"tests/diff/transcripts/diff.txt", false},
    {"tests/diff/transcripts/diff-causes.txt", false},
    {"tests/diff/transcripts/diff-formats.txt", false},
    {"tests/diff/transcripts/diff-pool.txt", false},
    {"tests/diff/transcripts/upgrade.txt", false},
    {"tests/diff/transcripts/diff-git.txt", true},
    {"tests/diff/transcripts/diff-git-clones.txt", true},
};

static void test_transcript_matches(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    const struct Transcript *row = fixture->row;
    if (row->needs_git && run_shell(fixture, "command -v git").status)
        skip();
    Str variables = STR("GIT_AUTHOR_NAME=test GIT_AUTHOR_EMAIL=test@example.org "
                        "GIT_COMMITTER_NAME=test GIT_COMMITTER_EMAIL=test@example.org "
                        "GIT_CONFIG_NOSYSTEM=1");
    for (Str variable; str_next_item(&variables, &variable);)
        VEC_PUSH(arena, &fixture->environment, variable);
    check_transcript(fixture, row->path, "tests/diff/example");
}

int main(void)
{
    return RUN_ROWS(transcripts, test_transcript_matches);
}
