#include "generate/release_history.h"

#include "base/file.h"
#include "base/utf8.h"
#include "generate/generate.h"
#include "release/release_file.h"

#include <glob.h>

/* Differences from releases before this one do not make a name vary by release. */
static const Version oldest_compared = {23, 0, 0};

typedef struct {
    Source source;
    Str remaining;
    unsigned line_number;
    Version version; /* the first field of the current line */
    Str statement;   /* the remainder of the current line, trimmed */
} LineReader;

/* One line of defaults.txt or templates.txt. */
typedef struct {
    Version since;
    Str name;
    DraftEntry *entry; /* NULL for `without` */
    Str revision;      /* equal for two changes of a name if HTCondor's text is equal */
} Change;

typedef VEC(Change) Changes;

static LineReader open_lines(Arena *arena, const char *stdlib, const char *file_name)
{
    Str path = str_printf(arena, "%s/releases/%s", stdlib, file_name);
    Str text = read_input(arena, path.ptr);
    return (LineReader){.source = {.name = path, .text = text},
                        .remaining = str_skip(text, utf8_get_bom_length(text))};
}

[[noreturn]] static void reject_line(const LineReader *reader, Str message)
{
    exit_with_error("%s:%u: %.*s", reader->source.name.ptr, reader->line_number, STR_ARG(message));
}

/* Returns the first whitespace-separated field of `text`, and leaves the others in it. */
static Str consume_field(Str *text)
{
    size_t length = 0;
    while (length < text->len && !is_space(text->ptr[length]))
        length++;
    Str field = str_slice(*text, 0, length);
    *text = str_trim(str_skip(*text, length));
    return field;
}

/* Advances to the next line that is not empty or a comment. Returns false at the end. */
static bool read_next_line(LineReader *reader)
{
    for (Str line; reader->remaining.len;) {
        str_split_first(&reader->remaining, '\n', &line);
        reader->line_number++;
        reader->statement = str_trim(line);
        if (!reader->statement.len || reader->statement.ptr[0] == '#')
            continue;
        if (!version_parse(consume_field(&reader->statement), &reader->version))
            reject_line(reader, STR("expected a release number"));
        return true;
    }
    return false;
}

static void read_versions(Arena *arena, const char *stdlib, ReleaseHistory *history)
{
    LineReader reader = open_lines(arena, stdlib, "versions.txt");
    while (read_next_line(&reader)) {
        if (history->drafts.count &&
            version_compare(VEC_LAST(&history->drafts).version, reader.version) >= 0)
            reject_line(&reader, STR("releases must be in ascending order"));
        ReleaseDraft draft = draft_create(arena);
        draft.version = reader.version;
        VEC_PUSH(arena, &history->drafts, draft);
    }
    if (!history->drafts.count || history->drafts.count > 1 << RELEASE_INDEX_BITS)
        exit_with_error("%s: expected 1 to %d releases", reader.source.name.ptr,
                        1 << RELEASE_INDEX_BITS);
}

static DraftEntry *parse_default(Arena *arena, const LineReader *reader)
{
    Findings findings = {.arena = arena};
    ReleaseDraft draft = draft_create(arena);
    if (!release_file_read_statement(&reader->source, reader->statement, &draft, &findings))
        reject_line(reader, findings.list.items[0]->message);
    if (!draft.defaults.count)
        reject_line(reader, STR("expected `default`, `build` or `without`"));
    return draft.defaults.entries[0].value;
}

static Changes read_changes(Arena *arena, const char *stdlib, bool of_templates)
{
    Changes changes = {};
    Map last_since = {.arena = arena};
    LineReader reader = open_lines(arena, stdlib, of_templates ? "templates.txt" : "defaults.txt");
    while (read_next_line(&reader)) {
        Str fields = reader.statement, keyword = consume_field(&fields);
        Change change = {.since = reader.version, .name = consume_field(&fields)};
        if (str_equal(keyword, STR("without")) && change.name.len && !fields.len) {
            change.revision = keyword;
        } else if (!of_templates) {
            change.entry = parse_default(arena, &reader);
            change.name = change.entry->name;
            change.revision = STR_JOIN(arena, keyword, STR(" "), change.entry->text);
        } else {
            change.revision = consume_field(&fields);
            if (!str_equal(keyword, STR("template")) || !fields.len)
                reject_line(&reader, STR("expected `template NAME DIGEST FILE` or `without NAME`"));
            Str path = str_printf(arena, "%s/templates/%.*s", stdlib, STR_ARG(fields));
            change.entry = NEW(arena, DraftEntry);
            *change.entry = (DraftEntry){.name = change.name, .text = read_input(arena, path.ptr)};
        }
        MapEntry *last = map_ensure_entry(&last_since, change.name);
        if (last->value && version_compare(*(Version *)last->value, change.since) >= 0)
            reject_line(&reader, STR("the lines of a name must be in ascending order"));
        last->value = memcpy(NEW(arena, Version), &change.since, sizeof change.since);
        VEC_PUSH(arena, &changes, change);
    }
    return changes;
}

/* Returns the set of names whose revision changes after `oldest_compared`. */
static Map find_varying_names(Arena *arena, const Changes *changes)
{
    Map varying = {.arena = arena}, previous_changes = {.arena = arena};
    VEC_EACH (change, changes) {
        const Change *previous = map_get(&previous_changes, change->name);
        if (version_compare(change->since, oldest_compared) > 0 &&
            !str_equal(previous ? previous->revision : STR("without"), change->revision)) {
            map_add(&varying, change->name);
            /* $(NAME) reads PREFIX.NAME in that daemon, so it varies as well. */
            Str unprefixed = change->name, prefix;
            if (str_split_first(&unprefixed, '.', &prefix))
                map_add(&varying, unprefixed);
        }
        map_put(&previous_changes, change->name, change);
    }
    return varying;
}

static void apply_changes(const Changes *changes, Version version, Map *entries)
{
    VEC_EACH (change, changes)
        if (version_compare(change->since, version) <= 0)
            map_put(entries, change->name, change->entry);
}

static Map read_macroc_templates(Arena *arena, const char *stdlib)
{
    Map templates = {.arena = arena};
    Str pattern = str_printf(arena, "%s/templates/MACROC/*.conf", stdlib);
    glob_t found;
    if (glob(pattern.ptr, 0, nullptr, &found))
        exit_with_error("%s: no such files", pattern.ptr);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        Str file = path_get_basename(str_from_c(found.gl_pathv[i]));
        Str name = STR_JOIN(arena, STR("MACROC:"), str_slice(file, 0, file.len - strlen(".conf")));
        draft_put_entry(&templates, name, read_input(arena, found.gl_pathv[i]));
    }
    globfree(&found);
    return templates;
}

ReleaseHistory read_release_history(Arena *arena, const char *stdlib)
{
    Changes defaults = read_changes(arena, stdlib, false);
    Changes templates = read_changes(arena, stdlib, true);
    ReleaseHistory history = {.varying_defaults = find_varying_names(arena, &defaults),
                              .macroc_templates = read_macroc_templates(arena, stdlib)};
    Map varying_templates = find_varying_names(arena, &templates);
    VEC_EACH (change, &templates)
        if (change->entry)
            change->entry->varies_by_release = map_get(&varying_templates, change->name);
    read_versions(arena, stdlib, &history);
    VEC_EACH (draft, &history.drafts) {
        apply_changes(&defaults, draft->version, &draft->defaults);
        apply_changes(&templates, draft->version, &draft->templates);
    }
    return history;
}
