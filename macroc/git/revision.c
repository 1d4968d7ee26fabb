/* Conversion between working tree paths, mounted paths and the REV:path names in messages. */
#include "git/revision.h"

#include "base/file.h"
#include "base/str_replace.h"

#include <limits.h>
#include <stdlib.h>

/* Returns the mounted form of the absolute `path`, or an empty string if neither `path` nor its
 * canonical form is in the working tree. */
static Str map_to_mount(const Revision *revision, Arena *arena, Str path)
{
    char real[PATH_MAX];
    if (!path_is_within(path, revision->worktree_root) && realpath(path.ptr, real))
        path = str_from_c(real);
    if (!path_is_within(path, revision->worktree_root))
        return STR("");
    Str relative = str_skip(path, revision->worktree_root.len);
    return path_make_absolute(arena, revision->mount_root,
                              str_skip(relative, str_has_prefix(relative, STR("/"))));
}

Str revision_map_path(const Revision *revision, Arena *arena, Str path)
{
    Str absolute = path_make_absolute(arena, revision->working_directory, path);
    Str mounted = map_to_mount(revision, arena, absolute);
    return mounted.len ? mounted : absolute;
}

static Str rename_paths(const Revision *revision, Arena *arena, Str text)
{
    return replace_text(arena, text, str_printf(arena, "%s/", revision->mount_root.ptr),
                        STR_JOIN(arena, revision->name, STR(":")));
}

Str revision_get_source_name(const Revision *revision, Arena *arena, Str name)
{
    Str path = path_make_absolute(arena, revision->working_directory, name);
    return str_has_prefix(name, STR("<")) || !path_is_within(path, revision->mount_root)
               ? name
               : rename_paths(revision, arena, path);
}

static void rename_span(const Revision *revision, Arena *arena, Span *span)
{
    if (!span->source)
        return;
    Source *source = memcpy(NEW(arena, Source), span->source, sizeof *source);
    source->name = revision_get_source_name(revision, arena, source->name);
    span->source = source;
}

void revision_rename_finding(const Revision *revision, Finding *finding)
{
    rename_span(revision, finding->arena, &finding->span);
    finding->message = rename_paths(revision, finding->arena, finding->message);
    finding->edits.count = 0;
    VEC_EACH (note, &finding->notes) {
        rename_span(revision, finding->arena, &note->span);
        note->text = rename_paths(revision, finding->arena, note->text);
    }
}
