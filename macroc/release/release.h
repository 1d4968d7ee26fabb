/* release.h - the built-in defaults and templates of an HTCondor release. All data is immutable
 * once loaded, so threads may share it. Names are case-insensitive. */
#ifndef MACROC_RELEASE_RELEASE_H
#define MACROC_RELEASE_RELEASE_H

#include "base/vec.h"
#include "diag/finding.h"
#include "release/version.h"

typedef struct ReleaseTable ReleaseTable;

typedef struct {
    Version version; /* as requested; tested by `if version` */
    uint32_t index;  /* of the release, within the table, whose defaults and templates apply */
    const ReleaseTable *table; /* an imported table, or NULL for the built-in one */
} Release;

Release release_get_newest(void);

/* Returns `version` with its own built-in table. If it has none, the table is that of the nearest
 * lower release of its series (X.Y), else the first of its series, else the nearest lower release,
 * else the oldest. */
Release release_get_by_version(Version version);

/* Parses "X.Y.Z", or "X.Y" as the newest known release of that series (X.Y.0 if none is known).
 * Returns false, leaving `release` unchanged, if `text` is neither. */
[[nodiscard]] bool release_parse(Str text, Release *release);

/* Enumerate the releases that have a built-in table, newest first. */
size_t release_count_known(void);
Release release_get_known(size_t index);

/* Returns the version from which the defaults and templates of `release` were taken. */
Version release_get_table_version(const Release *release);

/* Returns true if the defaults and templates are those of `release->version` itself, built in or
 * imported; false if they were taken from another release, and may therefore be wrong. */
bool release_has_exact_table(const Release *release);

/* Returns true if `release`, imported or not, is higher than the nearest built-in release. It may
 * then have knobs, choices and functions that macroc does not know. */
bool release_may_have_newer_names(const Release *release);

/* The diagnostic id, and the help text, for a result that needs a table that macroc does not have.
 */
#define RULE_UNKNOWN_RELEASE "unknown-release"
#define RELEASE_IMPORT_HELP                                                                        \
    "run `macroc release import -o FILE` where that release is installed, and pass FILE as the "   \
    "release"

/* Sets `*release` from the `argument` of --release: a version, or a file written by `macroc release
 * import`. Returns false after adding an error to `findings`. */
[[nodiscard]] bool release_select(Arena *arena, Str argument, Findings *findings, Release *release);

/* Sets `*version` to the release installed on this machine, without running any of its programs.
 * Returns false if none is found. */
[[nodiscard]] bool release_find_installed(Arena *arena, Version *version);

/* Like release_find_installed(), with `root` as the root directory. */
[[nodiscard]] bool release_find_installed_under(Arena *arena, Str root, Version *version);

/* Queries `program`, a condor_config_val, for its defaults and templates, and sets `*text` to the
 * content of a file for release_select(). Reads no local configuration. Returns false after adding
 * an error to `findings`. */
[[nodiscard]] bool release_import(Arena *arena, Str program, Findings *findings, Str *text);

typedef struct {
    Str name;         /* HTCondor's spelling */
    Str text;         /* raw; may be empty */
    bool has_default; /* false for a name that has only prefixed defaults, or referrers */
    bool from_build;  /* its default depends on how HTCondor was built, and `text` is empty */
    Str prefixes;     /* each P, separated by spaces, for which P.name has a default */
    Str referrers;    /* space-separated names whose defaults refer to this one */
    /* The default's text, or whether it exists, differs among the built-in releases from 23.0 on,
     * or between those and the selected release if that is an imported one. */
    bool varies_by_release;
} BuiltinDefault;

/* Sets `*builtin` to the entry of `name`, which may have a prefix (MASTER.IsMaster), or returns
 * false if there is none. A name that varies by release is found in every release, with or without
 * a default. `hash` is str_hash_nocase(name). */
bool release_find_builtin(const Release *release, Str name, uint32_t hash, BuiltinDefault *builtin);

/* Enumerate the entries in name order. Names that only other releases have are included, without a
 * default. */
size_t release_count_builtins(const Release *release);
BuiltinDefault release_get_builtin(const Release *release, size_t index);

/* Returns the space-separated names of the AUTO_USE_ knobs that have a default. */
Str release_get_auto_uses(const Release *release);

typedef struct {
    Str category, name; /* in their usual spelling */
    Str text;           /* configuration text; $(1) and similar refer to the arguments */
    /* Its text, or whether it exists, differs among the built-in releases from 23.0 on. */
    bool varies_by_release;
} Template;

/* Sets `*found` to the template `category`:`name`, or returns false if there is none. macroc's own
 * templates are in the category MACROC. */
[[nodiscard]] bool release_find_template(const Release *release, Str category, Str name,
                                         Template *found);
size_t release_count_templates(const Release *release);
Template release_get_template(const Release *release, size_t index);

#endif
