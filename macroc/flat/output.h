/* output.h - whether, and with which permissions, a flat file may replace what is at its path. */
#ifndef MACROC_FLAT_OUTPUT_H
#define MACROC_FLAT_OUTPUT_H

#include "base/replace.h"
#include "load/config.h"

/* The read permissions common to all source files of a Config. */
typedef struct {
    const Source *private_source; /* a source that is not world-readable, or NULL */
    bool is_group_readable;       /* of the private ones: one group may read them all */
    uint32_t group, owner;
} SourcePermissions;

/* Returns the permissions of the sources of `config`. Base tree files and facts files count only if
 * `has_private_text` is set; see flat_has_private_text(). */
SourcePermissions output_get_source_permissions(const Config *config, bool has_private_text);

typedef struct {
    bool force;
    bool has_mode;
    mode_t mode, umask;
    StrVec other_inputs; /* input files and directories other than the configuration */
} OutputPolicy;

typedef enum { OUTPUT_UNCHANGED, OUTPUT_CHANGED, OUTPUT_REJECTED } OutputAction;

/* Returns whether `text` may and must replace `existing`, and sets `*permissions` for the new file.
 * With OUTPUT_REJECTED, adds a RULE_IO error to `findings`. */
[[nodiscard]] OutputAction
output_validate_replacement(const Config *config, const SourcePermissions *source_permissions,
                            const OutputPolicy *policy, const ExistingFile *existing, Str text,
                            Permissions *permissions, Findings *findings);

#endif
