/* format.h - the formatting of locations, daemons and statements for explain and diff. Results are
 * allocated in `arena`, so they outlive the Config that they describe. */
#ifndef MACROC_EXPLAIN_FORMAT_H
#define MACROC_EXPLAIN_FORMAT_H

#include "base/json.h"
#include "base/utf8.h"
#include "diag/locator.h"
#include "expand/view.h"

/* An empty `file` means no location. */
typedef struct {
    Str file;
    uint32_t line;
} FileLine;

/* Returns the location of `span`. For a span in one of HTCondor's templates, returns that of its
 * `use`, if there is one. */
FileLine file_line_resolve_span(Locator *locator, Arena *arena, Span span);

/* Returns "file:line" with the file name escaped for display, or "" for an empty `location`. */
Str file_line_format(Arena *arena, FileLine location);

/* Writes the members "file" and "line", which are null if `location` is empty. */
void file_line_write_json(JsonWriter *json, FileLine location);

/* Returns "STARTD", "SCHEDD2" or "SCHEDD2 (SCHEDD)", or "" for an unnamed daemon. */
Str format_identity(Arena *arena, DaemonIdentity identity);

/* Returns the text of `statement`, such as "use ROLE : Execute", "if defined X" or "A = 1". */
Str format_statement(Arena *arena, const Statement *statement);

/* Returns `version` as "MAJOR.MINOR.PATCH". */
Str format_version_number(Arena *arena, Version version);

/* Returns "A, B, C". Items after the first `max_items` are summarized as " and 4 more". */
Str format_list(Arena *arena, const StrVec *items, size_t max_items);

/* The value of $(SUBSYSTEM) for an unnamed daemon. */
#define DEFAULT_SUBSYSTEM_NAME "DAEMON"

/* Returns `real` with enough digits to show the effect of truncation. */
Str format_real(Arena *arena, double real);

/* Returns whether HTCondor reads `knob`: false for NULL and for a name that is only a macro. */
static inline bool knob_is_read(const Knob *knob)
{
    return knob && !(knob_get_notes(knob) & (NOTE_MACRO | NOTE_BUILTIN));
}

/* Returns the daemons and tools that read `knob`, or an empty list if any may. */
StrVec knob_list_consumers(Arena *arena, const Knob *knob);

/* Returns `count` and `noun`, as in "1 host" or "2 hosts". */
Str format_count(Arena *arena, size_t count, const char *noun);

/* Calls `visit` with `context` for each name that a condition, include or `use` may look up. */
void statement_visit_name_uses(const Statement *statement, void (*visit)(void *, NameUse),
                               void *context);

/* Writes `text` as a string, or null if it is empty. */
void json_write_text_or_null(JsonWriter *json, Str text);

/* Writes `texts` as an array of strings. */
void json_write_strings(JsonWriter *json, const StrVec *texts);

/* Accessors for a case-sensitive `map` whose keys are pairs of pointers, or single pointers. The
 * getters return NULL for an absent key. */
void *map_get_by_pair(const Map *map, const void *first, const void *second);
void map_put_by_pair(Map *map, const void *first, const void *second, void *value);

static inline void *map_get_by_pointer(const Map *map, const void *pointer)
{
    return map_get_by_pair(map, pointer, nullptr);
}

static inline void map_put_by_pointer(Map *map, const void *pointer, void *value)
{
    map_put_by_pair(map, pointer, nullptr, value);
}

#endif
