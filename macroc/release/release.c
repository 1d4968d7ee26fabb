#include "release/release.h"

#include "release/release_file.h"

#include <limits.h>

static ReleaseTable get_table(const Release *release)
{
    if (release->table)
        return *release->table;
    return (ReleaseTable){
        .pool = builtin_pool,
        .index = {builtin_slots, builtin_slot_mask},
        .rows = builtin_rows,
        .name_count = builtin_name_count,
        .templates = builtin_templates,
        .releases = builtin_releases,
    };
}

static const ReleaseRow *get_release_row(const Release *release)
{
    return &get_table(release).releases[release->index];
}

size_t release_count_known(void)
{
    return builtin_release_count;
}

Release release_get_known(size_t index)
{
    uint32_t row = builtin_release_count - 1 - (uint32_t)index;
    return (Release){.version = builtin_releases[row].version, .index = row};
}

Release release_get_newest(void)
{
    return release_get_known(0);
}

/* Returns the index of the last built-in release that is not above `version`, or 0 if all are. */
static uint32_t find_floor(Version version)
{
    uint32_t low = 0;
    for (uint32_t high = builtin_release_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (version_compare(builtin_releases[middle].version, version) <= 0)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static bool is_in_series(uint32_t index, Version version)
{
    return index < builtin_release_count &&
           version_has_same_series(builtin_releases[index].version, version);
}

Release release_get_by_version(Version version)
{
    uint32_t index = find_floor(version);
    if (!is_in_series(index, version) && is_in_series(index + 1, version))
        index++;
    return (Release){.version = version, .index = index};
}

bool release_parse(Str text, Release *release)
{
    Version version;
    if (!version_parse(text, &version))
        return false;
    if (str_find_char(text, '.') == str_find_last_char(text, '.')) {
        uint32_t newest = find_floor((Version){version.major, version.minor, INT_MAX});
        if (is_in_series(newest, version))
            version = builtin_releases[newest].version;
    }
    *release = release_get_by_version(version);
    return true;
}

Version release_get_table_version(const Release *release)
{
    return get_release_row(release)->version;
}

bool release_has_exact_table(const Release *release)
{
    return version_compare(release->version, release_get_table_version(release)) == 0;
}

bool release_may_have_newer_names(const Release *release)
{
    Release nearest = release_get_by_version(release->version);
    return version_compare(release->version, release_get_table_version(&nearest)) > 0;
}

bool release_select(Arena *arena, Str argument, Findings *findings, Release *release)
{
    if (release_parse(argument, release))
        return true;
    ReleaseDraft draft = draft_create(arena);
    if (!release_file_read(arena_copy_c_string(arena, argument), &draft, findings))
        return false;
    ReleaseTable *table = NEW(arena, ReleaseTable);
    if (!table_build(text_pool_create(arena), &draft, table)) {
        findings_add(findings, SEVERITY_ERROR, RULE_RELEASE_FILE, (Span){},
                     "the release file `%.*s` has more than %d names", STR_ARG(argument),
                     INDEX_MAX_ROWS);
        return false;
    }
    *release = (Release){.version = draft.version, .table = table};
    return true;
}

/* Follows a name's rows from `row`, its newest, to the one for the release at `release_index`. */
static const BuiltinRow *select_row(const ReleaseTable *table, const BuiltinRow *row,
                                    uint32_t release_index)
{
    while (row->first_release > release_index)
        row = &table->rows[row->older_row];
    return row;
}

static BuiltinDefault get_builtin(const char *pool, const BuiltinRow *row)
{
    return (BuiltinDefault){
        .name = text_pool_get(pool, row->name),
        .text = text_pool_get(pool, row->text),
        .has_default = row->flags & ROW_HAS_DEFAULT,
        .from_build = row->flags & ROW_FROM_BUILD,
        .prefixes = text_pool_get(pool, row->prefixes),
        .referrers = text_pool_get(pool, row->referrers),
        .varies_by_release = row->flags & ROW_VARIES,
    };
}

/* Sets `builtin` only if it returns true. */
static bool find_builtin(const Release *release, Str name, uint32_t hash, BuiltinDefault *builtin)
{
    ReleaseTable table = get_table(release);
    NamedRows rows = {table.rows, sizeof *table.rows, table.pool};
    const BuiltinRow *row = index_find_row(table.index, rows, name, hash);
    if (!row)
        return false;
    row = select_row(&table, row, release->index);
    if (!(row->flags & (ROW_IS_LISTED | ROW_VARIES)))
        return false;
    *builtin = get_builtin(table.pool, row);
    return true;
}

/* An imported table has no history, so `imported` is compared with the newest built-in release. */
static bool is_imported_default_varying(const BuiltinDefault *imported, uint32_t hash)
{
    Release newest = release_get_newest();
    BuiltinDefault known = {};
    find_builtin(&newest, imported->name, hash, &known);
    return known.varies_by_release || known.has_default != imported->has_default ||
           (!known.from_build && !str_equal(known.text, imported->text));
}

bool release_find_builtin(const Release *release, Str name, uint32_t hash, BuiltinDefault *builtin)
{
    bool is_found = find_builtin(release, name, hash, builtin);
    if (!release->table)
        return is_found;
    if (!is_found)
        *builtin = (BuiltinDefault){.name = name};
    builtin->varies_by_release = is_imported_default_varying(builtin, hash);
    return is_found || builtin->varies_by_release;
}

size_t release_count_builtins(const Release *release)
{
    return get_table(release).name_count;
}

BuiltinDefault release_get_builtin(const Release *release, size_t index)
{
    ReleaseTable table = get_table(release);
    BuiltinDefault builtin =
        get_builtin(table.pool, select_row(&table, &table.rows[index], release->index));
    if (release->table)
        builtin.varies_by_release =
            is_imported_default_varying(&builtin, str_hash_nocase(builtin.name));
    return builtin;
}

Str release_get_auto_uses(const Release *release)
{
    return text_pool_get(get_table(release).pool, get_release_row(release)->auto_uses);
}

typedef struct {
    const char *pool;
    const TemplateRow *rows;
    size_t count;
} TemplateTable;

static TemplateTable get_htcondor_templates(const Release *release)
{
    ReleaseTable table = get_table(release);
    TemplateRange range = get_release_row(release)->templates;
    return (TemplateTable){table.pool, table.templates + range.start, range.count};
}

static TemplateTable get_macroc_templates(void)
{
    return (TemplateTable){builtin_pool, builtin_templates + macroc_templates.start,
                           macroc_templates.count};
}

static Template get_template(TemplateTable table, size_t index)
{
    const TemplateRow *row = &table.rows[index];
    return (Template){text_pool_get(table.pool, row->category),
                      text_pool_get(table.pool, row->name), text_pool_get(table.pool, row->text),
                      row->varies_by_release};
}

static bool find_template(TemplateTable table, Str category, Str name, Template *found)
{
    for (size_t low = 0, high = table.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const TemplateRow *row = &table.rows[middle];
        int order = str_compare_nocase(category, text_pool_get(table.pool, row->category));
        if (!order)
            order = str_compare_nocase(name, text_pool_get(table.pool, row->name));
        if (!order) {
            *found = get_template(table, middle);
            return true;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

bool release_find_template(const Release *release, Str category, Str name, Template *found)
{
    return find_template(get_htcondor_templates(release), category, name, found) ||
           find_template(get_macroc_templates(), category, name, found);
}

size_t release_count_templates(const Release *release)
{
    return get_htcondor_templates(release).count + macroc_templates.count;
}

Template release_get_template(const Release *release, size_t index)
{
    TemplateTable htcondor = get_htcondor_templates(release);
    return index < htcondor.count ? get_template(htcondor, index)
                                  : get_template(get_macroc_templates(), index - htcondor.count);
}
