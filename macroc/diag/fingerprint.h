/* fingerprint.h - an identifier for a finding that is stable under edits elsewhere in its file. It
 * hashes the rule, the file name, the line without whitespace, the number of equal lines before it,
 * and the offset within the line; for a finding with no source, the rule and the subject. Baselines
 * store fingerprints, so the hash function must never change. */
#ifndef MACROC_DIAG_FINGERPRINT_H
#define MACROC_DIAG_FINGERPRINT_H

#include "diag/finding.h"
#include "diag/locator.h"

constexpr int FINGERPRINT_DIGITS = 16;

typedef struct {
    char hex[FINGERPRINT_DIGITS + 1];
} Fingerprint;

/* Caches the line hashes of each source, so the sources must outlive it. */
typedef struct {
    Locator locator;
    Map line_hashes; /* by the address of a source */
    Map issued;
} Fingerprinter;

/* Returns an empty Fingerprinter that allocates in `arena`. */
Fingerprinter fingerprinter_create(Arena *arena);

/* Returns the fingerprint of `finding`. Findings with the same rule and location share it. */
Fingerprint fingerprint_compute(Fingerprinter *fingerprinter, const Finding *finding);

/* Returns a fingerprint of the rule, the file's name and the line number alone. It replaces
 * fingerprint_compute() in a private source, where a hash of the text would let anyone test
 * guesses. */
Fingerprint fingerprint_compute_for_line(Fingerprinter *fingerprinter, const Finding *finding);

/* Returns the fingerprint to publish: that of fingerprint_compute(), or in a private source that of
 * fingerprint_compute_for_line(). A duplicate gets a different one, because code hosts would merge
 * the two. */
Fingerprint fingerprint_compute_unique(Fingerprinter *fingerprinter, const Finding *finding);

/* Returns the hash of `finding->subject`, ignoring whitespace. */
Fingerprint fingerprint_hash_subject(const Finding *finding);

#endif
