/* discovery_state.h - what the stages of discovery share. In order, they list the files, filter
 * them, classify the remaining ones, group those into trees, and name the trees. Unless stated
 * otherwise, a path is relative to the searched directory, whose own path is empty. */
#ifndef MACROC_SOURCE_DISCOVERY_STATE_H
#define MACROC_SOURCE_DISCOVERY_STATE_H

#include "base/map.h"
#include "source/classify.h"
#include "source/discovery.h"

constexpr int MAX_DISCOVERED_BYTES = 16 << 20;

/* A file that is, or may be, configuration. */
typedef struct {
    Str path;
    DiscoveredKind kind;
    ContentScore score;
    Statements statements; /* with template tags masked */
    bool is_accepted;      /* it is configuration, by its content or by its neighbors */
    bool is_in_tree;
} Candidate;

typedef VEC(Candidate *) Candidates;

typedef struct {
    Arena *arena;
    Findings *findings;
    Str directory; /* as typed; empty for the working directory */
    int descriptor;
    StrVec allowed_directories; /* real paths in which a symbolic link may end */
    Candidates candidates;      /* sorted by directory, then by name */
    Map candidates_by_path;
    StrVec unmatched_paths; /* listed, but rejected by the filter; sorted on demand */
    bool are_paths_sorted;
} DiscoverySearch;

/* A tree under construction. */
typedef struct {
    DiscoveredTree tree; /* with paths for the caller */
    Str naming_path;     /* the file or directory from which the role is derived */
} TreeDraft;

typedef VEC(TreeDraft) TreeDrafts;

/* discovery.c */

/* Returns the file at `path`, which another file names as a source, or else a template that renders
 * to `path`. Returns NULL if there is none, or it is ignored or has another format. */
Candidate *discovery_find_source(DiscoverySearch *search, Str path);

/* discovery_list.c */

/* Returns the NUL-terminated paths of the files and symbolic links that are not ignored. */
StrVec discovery_list_files(const DiscoverySearch *search);

/* Returns `path` relative to the working directory, in a form that is not an option. */
Str discovery_get_local_path(const DiscoverySearch *search, Str path);

/* Returns whether `path` exists and resolves to a path in an allowed directory. */
bool discovery_is_confined(const DiscoverySearch *search, Str path);

/* Adds a warning that `path` was skipped because of `reason`. */
void discovery_report_skipped(const DiscoverySearch *search, Str path, const char *reason);

/* discovery_filter.c */

/* Returns those of `paths` that may be configuration, and adds the others to
 * `search->unmatched_paths`. Reads the files in parallel, each only as far as needed. */
StrVec discovery_filter_files(DiscoverySearch *search, const StrVec *paths);

/* discovery_names.c */

typedef enum : uint8_t {
    NAME_OTHER_FORMAT, /* such as source code, documentation, a backup or a submit file */
    NAME_YAML,
    NAME_NEUTRAL,
    NAME_IN_DROP_IN_DIRECTORY, /* directly in a directory such as config.d */
    NAME_CONFIGURATION,        /* such as condor_config.local or condor/config.d/10-site */
} NameClass;

/* Returns what the name and the directory of `path` say about its content. */
NameClass discovery_classify_name(Str path);

/* Returns the directory of `path`, without a final slash. */
Str discovery_get_parent(Str path);

/* Returns `path` without the extension of a template language, such as `.j2`. */
Str discovery_strip_template_extension(Str path);

/* Returns whether the name of `directory` says that all its files are read, as config.d does. */
bool discovery_is_drop_in_directory(Str directory);

/* Returns whether the name of `path` marks it as an example that is not installed as it is. */
bool discovery_is_example(Str path);

/* Returns the leading digits of the name of `path`. */
Str discovery_get_order_prefix(Str path);

/* Returns the kind of host that the name of `path` mentions, such as "execute" for
 * 20-worker.conf, or NULL. Synonyms return the same pointer. */
const char *discovery_find_host_kind(Str path);

/* Sets a unique `tree.role` in each of `drafts`. */
void discovery_assign_roles(Arena *arena, TreeDrafts *drafts);

/* discovery_trees.c */

/* Returns the trees of the accepted candidates. */
TreeDrafts discovery_build_trees(DiscoverySearch *search);

/* Returns whether some of `files`, which are in one directory, are for different hosts. */
bool discovery_has_alternatives(Arena *arena, Candidates files);

/* discovery_references.c */

/* Returns the tree of `members`, which are in reading order, and of the sources that they name.
 * `has_root` means that the first member is a root file. */
DiscoveredTree discovery_follow_references(DiscoverySearch *search, const Candidates *members,
                                           bool has_root);

#endif
