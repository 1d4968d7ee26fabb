/* host_source.h - one argument of --pool, read into a list of entries. Private to host/: pool.c
 * indexes and merges the entries, and each format has a reader declared here. A reader counts its
 * errors in `HostSource.validator`. */
#ifndef MACROC_HOST_HOST_SOURCE_H
#define MACROC_HOST_HOST_SOURCE_H

#include "host/fact_check.h"
#include "host/pool.h"

typedef enum : uint8_t { ENTRY_FACTS, ENTRY_FILE, ENTRY_AD, ENTRY_INVENTORY } HostEntryKind;

typedef struct HostSource HostSource;

/* One host or range, as a source lists it. Ranges are never expanded. */
typedef struct {
    Str pattern;
    Span span; /* of `pattern`; it has no source for a file of a directory */
    HostEntryKind kind;
    union {
        const YamlNode *mapping; /* validated facts (may be NULL), or an ad */
        const char *file_name;
        const struct InventoryHost *inventory_host;
    };
    /* host_source_add_entry() sets the following. */
    bool is_range;
    uint32_t host_count;
    const HostSource *source;
} HostEntry;

struct HostSource {
    Arena *arena;
    const PoolOptions *options;
    FileProvider *provider;
    Str path;                /* NUL-terminated */
    struct stat status;      /* of `path` */
    FactValidator validator; /* its `source` is NULL for a directory */
    const YamlNode *defaults;
    const struct Inventory *inventory;
    bool allows_duplicates; /* it lists only names, so a repeated one is not ambiguous */
    VEC(HostEntry) entries;
    size_t host_count;
};

/* Appends `entry`, or reports that its pattern is invalid. Returns false if reading must stop. */
bool host_source_add_entry(HostSource *source, HostEntry entry);

/* Reports that the pool exceeds LIMIT_HOSTS at `span`. */
void host_source_report_limit(HostSource *source, Span span);

/* Returns whether `text` is the title of a column, or a key, that contains host names. */
bool is_host_name_key(Str text);

/* Detects the format of `source->path` and reads it. */
void host_source_read(HostSource *source);

/* Reads a directory with a facts file for each host. */
void host_source_read_directory(HostSource *source);

/* Sets `facts` from the file of `entry`. Returns false after adding errors. */
[[nodiscard]] bool host_source_load_file(const HostEntry *entry, Facts *facts, Findings *findings);

/* Reads `root` as a pool file, or as the list of its `hosts`. */
void host_source_read_pool_file(HostSource *source, const YamlNode *root);

/* Reads the ads that condor_status printed. */
void host_source_read_ads(HostSource *source);

/* Returns whether `text` has the header of a CSV file. */
bool has_table_header(Arena *arena, Str text);

/* Reads a CSV file with a header, or else a list with one name on each line. */
void host_source_read_table(HostSource *source);

/* Reads `root`, the output of `ansible-inventory --list` in `original`. `validator.source` must be
 * the result of source_redact() for `original`. */
void host_source_read_inventory(HostSource *source, const Source *original, const YamlNode *root,
                                bool has_private_variables);

/* Reads the output of ansible-inventory for `source->path`, or reports the command to run. */
void host_source_run_ansible(HostSource *source);

/* Returns a copy of `source` with a writable text, in which all but newlines are spaces. A
 * diagnostic in it has the right line and no excerpt. */
Source *source_redact(Arena *arena, const Source *source);

#endif
