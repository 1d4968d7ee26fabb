/* source_manager_state.h - the private state that the source_manager*.c files share. */
#ifndef MACROC_SOURCE_SOURCE_MANAGER_STATE_H
#define MACROC_SOURCE_SOURCE_MANAGER_STATE_H

#include "base/map.h"
#include "source/overlay.h"
#include "source/source_manager.h"

#include <pthread.h>

struct SourceManager {
    SourceOptions options;           /* `maps`, `overridden_path` and `output` are absolute */
    StrVec allowed_directories;      /* under confinement; each as named and in canonical form */
    SourceManager *complete_manager; /* set only in a public manager */
    pthread_mutex_t lock;
    Arena arena; /* `lock` protects this member and the following ones */
    Map files, directories, commands, texts, directory_statuses;
    VEC(const Source *) sources;
    Overlay *overlay; /* created by the first source_manager_set_overlay() */
    Buf last_missing; /* a one-entry negative cache: optional files are requested repeatedly */
    bool has_used_override;
};

/* Initializes `manager->options` and `manager->allowed_directories` from `options`. */
void source_manager_normalize_paths(SourceManager *manager, Arena *arena,
                                    const SourceOptions *options);

/* Returns `path` resolved lexically against the working directory. An empty `path` stays empty. */
Str source_manager_make_absolute(const SourceManager *manager, Arena *arena, Str path);

/* Returns SOURCE_ERROR_UNMAPPED if a symbolic link takes `location` outside the allowed
 * directories, an errno value if it cannot be resolved, and otherwise 0. */
[[nodiscard]] int source_manager_check_links(const SourceManager *manager, Arena *arena,
                                             ResolvedPath location);

/* Restricts the mode of `source`, which was read from the absolute, NUL-terminated `path`, by the
 * modes of its directories, except those above the inputs. Requires the lock. */
void source_manager_apply_directory_modes(SourceManager *manager, Str path, bool may_be_link,
                                          Source *source);

/* Returns `path` for messages: relative to the working directory if it is below it. */
Str source_manager_get_display_name(const SourceManager *manager, Str path);

#endif
