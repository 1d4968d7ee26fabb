/* embedded.h - find the HTCondor configuration inside a YAML file: a ConfigMap, a Helm chart or its
 * values, an Ansible task, or cloud-init's `write_files`. The file need not be valid YAML.
 *
 * `macroc lint FILE` handles such a file by itself: it lints each tree of the file separately, as a
 * fragment. A caller only has to pass the file as an input. */
#ifndef MACROC_SOURCE_EMBEDDED_H
#define MACROC_SOURCE_EMBEDDED_H

#include "base/vec.h"
#include "diag/source.h"

/* One scalar that is configuration. */
typedef struct {
    Str text;            /* the scalar's value: unindented, folded and unescaped; tags remain */
    OffsetMap offsets;   /* from `text` to the YAML file */
    Str destination;     /* the path or key that names it, as written */
    bool is_jinja;       /* Ansible renders it */
    bool is_verbatim;    /* tagged `!unsafe`, so nothing renders it */
    bool has_open_block; /* a template's conditional or loop ends after the scalar */
    /* Regions with the same index evidently share one config.d. Indexes have no gaps. */
    uint32_t tree_index;
} EmbeddedRegion;

typedef VEC(EmbeddedRegion) EmbeddedRegions;

/* Returns whether `path` has a YAML extension, possibly before that of a template (`.yaml.j2`), or
 * `text` has cloud-init's header. `text` may be empty or only the start of the file. */
bool embedded_is_yaml_file(Str path, Str text);

/* Returns the regions of `text`, the content of a YAML file, allocated in `arena`. They are sorted
 * by tree, and within a tree in the order in which HTCondor reads them. Never fails. */
EmbeddedRegions embedded_find_regions(Arena *arena, Str text);

#endif
