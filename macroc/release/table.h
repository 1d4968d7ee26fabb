/* table.h - a release's defaults and templates: as a draft that a release file fills, and as the
 * table built from that. The generator and `--release FILE` share this code. */
#ifndef MACROC_RELEASE_TABLE_H
#define MACROC_RELEASE_TABLE_H

#include "release/index.h"
#include "release/release.h"

constexpr int RELEASE_MAX_NAME_BYTES = 128;

typedef struct {
    Str name; /* of a template: CATEGORY:Name */
    Str text;
    bool from_build;
    bool varies_by_release; /* set only for built-in templates */
} DraftEntry;

typedef struct {
    Version version;
    Map defaults, templates; /* to a DraftEntry, or to NULL for a removed one */
} ReleaseDraft;

ReleaseDraft draft_create(Arena *arena);
DraftEntry *draft_put_entry(Map *entries, Str name, Str text);

/* draft_sort_entries() returns the values of `entries` in name order. */
typedef VEC(DraftEntry) DraftEntries;
DraftEntries draft_sort_entries(Arena *arena, const Map *entries);

/* Consumes `*rest` through the next $(NAME) or function argument such as $INT(NAME), and sets
 * `*name`. Returns false if none remains. */
bool find_next_referenced_name(Str *rest, Str *name);

enum : uint8_t {
    ROW_HAS_DEFAULT = 1,
    ROW_FROM_BUILD = 2,
    ROW_IS_LISTED = 4, /* the name has a default, a prefixed default or a referrer */
    ROW_VARIES = 8,    /* see BuiltinDefault.varies_by_release */
};

constexpr int RELEASE_INDEX_BITS = 12;

/* One name over a range of releases. The rows of a name form a linked list, newest range first. */
typedef struct {
    TextId name, text, prefixes, referrers;
    uint32_t flags : 4;
    uint32_t first_release : RELEASE_INDEX_BITS; /* an index into ReleaseTable.releases */
    uint32_t older_row : 16;                     /* the next row, unless `first_release` is 0 */
} BuiltinRow;

typedef struct {
    TextId category, name, text;
    bool varies_by_release;
} TemplateRow;

/* Consecutive rows of ReleaseTable.templates, ordered by category, then name. */
typedef struct {
    uint32_t start, count;
} TemplateRange;

typedef struct {
    Version version;
    TextId auto_uses;
    TemplateRange templates;
} ReleaseRow;

/* One imported release, or all built-in releases. */
struct ReleaseTable {
    const char *pool;
    NameIndex index;
    const BuiltinRow *rows; /* the newest row of each name, in name order; then the older rows */
    size_t name_count;
    const TemplateRow *templates;
    const ReleaseRow *releases; /* in ascending order */
};

/* Builds a table of one release. Tables may share a pool; adding to it leaves the `pool` of earlier
 * ones stale. Returns false if there are more than INDEX_MAX_ROWS names. */
[[nodiscard]] bool table_build(TextPool *pool, const ReleaseDraft *draft, ReleaseTable *table);

/* Generated from stdlib/. These are separate arrays, because pointers would need relocation. */
extern const char builtin_pool[];
extern const uint32_t builtin_slots[], builtin_slot_mask;
extern const BuiltinRow builtin_rows[];
extern const TemplateRow builtin_templates[];
extern const ReleaseRow builtin_releases[];
extern const uint32_t builtin_name_count, builtin_release_count;
extern const TemplateRange macroc_templates;

#endif
