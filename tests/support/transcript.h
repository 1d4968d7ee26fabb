/* transcript.h - commands with their whole outputs. `$ ` starts a command, and `> ` or a final
 * backslash continues it. Other lines are its output, on both streams, and then its exit status
 * in brackets unless that is 0. A `cd` applies to the commands after it. */
#ifndef MACROC_TESTS_TRANSCRIPT_H
#define MACROC_TESTS_TRANSCRIPT_H

#include "support/harness.h"

/* Runs a .txt file of the project, or the transcripts among a page's examples, in a copy of the
 * project's `directory`. */
void check_transcript(Fixture *fixture, const char *path, const char *directory);

#endif
