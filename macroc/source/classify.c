/* Each statement votes. One construct of another format decides; otherwise the text is
 * configuration if it has evidence, and at least as much evidence as malformed statements. */
#include "source/classify.h"

#include "host/facts.h"
#include "release/catalog.h"
#include "source/template_marker.h"
#include "syntax/append.h"
#include "syntax/reference.h"

typedef enum {
    VOTE_NEUTRAL,   /* valid in many formats: `NAME = value` with an unknown name */
    VOTE_EVIDENCE,  /* specific to HTCondor configuration */
    VOTE_MALFORMED, /* an error in configuration, or a line of an unrecognized format */
    VOTE_SUSPECT,   /* prose or `name: value`: another format, or a mistake in configuration */
    VOTE_SECTION,
    VOTE_FOREIGN, /* specific to another format */
    VOTE_COUNT,
} Vote;

static constexpr int MIN_PROSE_WORDS = 4;

/* The first word of a line that has no operator, in shell, make, a Dockerfile or a submit file. */
#define FOREIGN_KEYWORDS                                                                           \
    "queue fi done esac then do case for while source exec echo cat ifeq ifneq ifdef ifndef "      \
    "endef define import from"
/* Commands of a submit file, and the attribute that every printed ClassAd has. */
#define SUBMIT_COMMANDS "executable universe MyType"
/* Commands of a submit file that are also assigned in configuration, for SUBMIT_ATTRS. */
#define SUBMIT_DEFAULTS                                                                            \
    "arguments request_cpus request_memory request_disk transfer_input_files "                     \
    "should_transfer_files"
#define MAKE_VARIABLES "CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS LDLIBS DESTDIR MAKEFLAGS"

/* The prefix of every expression tag after mask_template_tags(). */
#define MASKED_EXPRESSION "XXXX"

static bool has_lowercase(Str text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] != uppercase_char(text.ptr[i]))
            return true;
    return false;
}

bool classify_is_distinctive_name(Str name)
{
    if (!name.len || (!str_has_char(name, '_') && has_lowercase(name)))
        return false;
    const Knob *knob = catalog_find_knob(name, str_hash_nocase(name));
    if (str_has_char(name, '_'))
        return knob || fact_is_predefined(name);
    return knob_get_type(knob) == KNOB_EXPR ||
           (knob_get_type(knob) == KNOB_INT && name.len > strlen("MEMORY"));
}

bool classify_has_distinctive_reference(Str value)
{
    for (Reference reference; reference_find_next_nested(&value, &reference);)
        if (reference.kind == REFERENCE_MACRO && classify_is_distinctive_name(reference.name))
            return true;
    return false;
}

bool classify_has_distinctive_placeholder(Str value)
{
    for (size_t start; (start = str_find(value, STR("${"))) != STR_NONE;) {
        value = str_skip(value, start + strlen("${"));
        Str name = str_slice(value, 0, str_skip_class(value, 0, CHAR_WORD));
        if (str_has_prefix(str_skip(value, name.len), STR("}")) && !has_lowercase(name) &&
            classify_is_distinctive_name(name))
            return true;
    }
    return false;
}

/* Returns whether `line` starts with several words that consist of letters only. */
static bool is_prose(Str line)
{
    size_t word_count = 0;
    for (Str word; word_count < MIN_PROSE_WORDS && str_next_item(&line, &word); word_count++)
        if (str_skip_class(word, 0, CHAR_ALPHA) + str_has_suffix(word, STR(".")) < word.len)
            return false;
    return word_count == MIN_PROSE_WORDS;
}

static Vote classify_line_without_operator(const Statement *statement)
{
    Str line = statement->value;
    if (str_has_prefix(line, STR(MASKED_EXPRESSION))) /* a masked tag may render to any lines */
        return VOTE_NEUTRAL;
    if (is_prose(line) || str_has_prefix(line, STR("---")) || str_has_prefix(line, STR("- ")))
        return VOTE_SUSPECT;
    bool is_foreign = list_has_item(STR(FOREIGN_KEYWORDS), statement->name) ||
                      str_has_prefix(line, STR("```")) || str_has_prefix(line, STR("~~~")) ||
                      (str_has_prefix(line, STR("[")) && str_has_suffix(line, STR("]"))) ||
                      str_find(line, STR("<<")) != STR_NONE;
    return is_foreign ? VOTE_FOREIGN : VOTE_MALFORMED;
}

/* `NAME : value` is an obsolete assignment, a YAML member, a make rule or a URL. */
static Vote classify_colon_assignment(const Statement *statement)
{
    /* The configuration that HTCondor used to ship has this line. */
    if (str_equal_nocase(statement->name, STR("RunBenchmarks")))
        return VOTE_EVIDENCE;
    if (str_has_prefix(statement->value, STR("=")) || str_has_prefix(statement->name, STR(".")))
        return VOTE_FOREIGN;
    if (has_lowercase(statement->name) || str_has_prefix(statement->name, STR("-")))
        return VOTE_SUSPECT;
    return statement->qualifier_length && is_knob_name(statement->name) ? VOTE_NEUTRAL
                                                                        : VOTE_MALFORMED;
}

static Vote classify_assignment(const Statement *statement)
{
    Str name = str_slice(statement->name, 0, str_skip_class(statement->name, 0, CHAR_NAME));
    Str words = statement_get_dropped_words(statement);
    Str value = statement->value;
    if (statement->flags & STATEMENT_USES_COLON)
        return classify_colon_assignment(statement);
    if (str_equal(words, STR("?")) || list_has_item(STR(MAKE_VARIABLES), name) ||
        (has_lowercase(name) && list_has_item(STR(SUBMIT_COMMANDS), name)))
        return VOTE_FOREIGN;
    if (is_prose(span_get_text(statement->span)) ||
        (has_lowercase(name) && list_has_item(STR(SUBMIT_DEFAULTS), name)))
        return VOTE_SUSPECT;
    if (!name.len || words.len)
        return VOTE_MALFORMED;
    if (statement->flags & STATEMENT_IS_BLOCK && !(statement->flags & STATEMENT_IS_UNCLOSED))
        return VOTE_EVIDENCE;
    /* Shell scripts and environment files have NAME="value" with the names of knobs. */
    if (!statement->qualifier_length &&
        (str_has_prefix(value, STR("\"")) || str_has_prefix(value, STR("'"))))
        return VOTE_NEUTRAL;
    bool is_evidence =
        classify_is_distinctive_name(name) || classify_has_distinctive_reference(value);
    return is_evidence ? VOTE_EVIDENCE : VOTE_NEUTRAL;
}

static Vote classify_condition(Str condition)
{
    if (str_has_prefix(condition, STR("[")) || str_has_suffix(condition, STR("then")) ||
        str_has_suffix(condition, STR(":")) || str_has_suffix(condition, STR("{")))
        return VOTE_FOREIGN;
    condition = str_trim_left(str_skip(condition, str_has_prefix(condition, STR("!"))));
    Str keyword = str_slice(condition, 0, str_skip_class(condition, 0, CHAR_WORD));
    return list_has_item(STR("defined version"), keyword) ? VOTE_EVIDENCE : VOTE_NEUTRAL;
}

static Vote classify_statement(const Statement *statement)
{
    switch (statement->kind) {
    case STATEMENT_ASSIGN:
        return classify_assignment(statement);
    case STATEMENT_NO_OPERATOR:
        return classify_line_without_operator(statement);
    case STATEMENT_SECTION:
        return VOTE_SECTION;
    case STATEMENT_USE:
        return is_knob_name(statement_get_qualifier(statement)) &&
                       !str_has_prefix(statement->value, STR(":"))
                   ? VOTE_EVIDENCE
                   : VOTE_MALFORMED;
    case STATEMENT_IF:
    case STATEMENT_ELIF:
        return classify_condition(statement->value);
    case STATEMENT_INCLUDE:
        return classify_has_distinctive_reference(statement->value) ? VOTE_EVIDENCE : VOTE_NEUTRAL;
    default:
        return VOTE_NEUTRAL;
    }
}

/* Returns whether `tag`, which starts with `{{`, is a control action or a comment of Go. */
static bool is_go_control_tag(Str tag)
{
    Str body = str_trim_left(str_skip(tag, str_has_prefix(tag, STR("{{-")) ? 3 : 2));
    return str_has_prefix(body, STR("/*")) ||
           list_has_item(STR("if else end range with define"),
                         str_slice(body, 0, str_skip_class(body, 0, CHAR_WORD)));
}

/* Returns whether only whitespace shares a line with the bytes of `text` from `start` to `end`. */
static bool is_alone_on_line(Str text, size_t start, size_t end)
{
    while (start && text.ptr[start - 1] != '\n' && is_space(text.ptr[start - 1]))
        start--;
    while (end < text.len && text.ptr[end] != '\n' && is_space(text.ptr[end]))
        end++;
    return (!start || text.ptr[start - 1] == '\n') && (end == text.len || text.ptr[end] == '\n');
}

/* Returns a copy of `text` in which spaces replace each control tag and comment, and `X` each
 * character of an expression tag. A control tag alone on its line becomes a comment with a final
 * backslash, which preserves a continuation and starts none. Sets `*has_tag` if there was any tag.
 */
static Str mask_template_tags(Arena *arena, Str text, bool *has_tag)
{
    static const char delimiters[][2][3] = {
        {"{{", "}}"}, {"{%", "%}"}, {"{#", "#}"}, {"<%", "%>"}, {"%{", "}"}};
    bool is_unclosed[COUNT(delimiters)] = {};
    char *masked = arena_copy_c_string(arena, text);
    for (size_t offset = 0; offset + 1 < text.len; offset++) {
        size_t kind = 0;
        while (kind < COUNT(delimiters) && memcmp(text.ptr + offset, delimiters[kind][0], 2) != 0)
            kind++;
        if (kind == COUNT(delimiters) || is_unclosed[kind])
            continue;
        Str closer = str_from_c(delimiters[kind][1]);
        size_t body_length = str_find(str_skip(text, offset + 2), closer);
        is_unclosed[kind] = body_length == STR_NONE;
        if (is_unclosed[kind])
            continue;
        Str tag = str_slice(text, offset, offset + 2 + body_length + closer.len);
        bool is_brace_pair = str_has_prefix(tag, STR("{{"));
        bool is_expression =
            is_brace_pair ? !is_go_control_tag(tag) : str_has_prefix(tag, STR("<%="));
        memset(masked + offset, is_expression ? 'X' : ' ', tag.len);
        if (!is_expression && is_alone_on_line((Str){masked, text.len}, offset, offset + tag.len)) {
            masked[offset] = '#';
            masked[offset + tag.len - 1] = '\\';
        }
        offset += tag.len - 1;
        /* {{1, 2}} is a ClassAd list, and %{name} may be an argument of rpm. */
        *has_tag |= tag.ptr[0] != '%' && (!is_brace_pair || template_marker_parse(tag).len);
    }
    return (Str){masked, text.len};
}

static bool is_conventional(const Statement *statement)
{
    return statement->kind != STATEMENT_ASSIGN ||
           (statement->qualifier_length && !has_lowercase(statement->name));
}

/* Returns whether `statement` is like `EXECUTE = ${LOCAL_DIR}/execute`: a knob, with spaces that
 * the shell does not allow, and a mistyped reference to a distinctive name. */
static bool is_knob_with_placeholder(const Statement *statement)
{
    return statement->kind == STATEMENT_ASSIGN && !(statement->flags & STATEMENT_USES_COLON) &&
           is_conventional(statement) && classify_has_distinctive_placeholder(statement->value) &&
           catalog_find_knob(statement->name, str_hash_nocase(statement->name));
}

ContentScore classify_score_content(Arena *arena, Str text, Statements *statements)
{
    ContentScore score = {};
    *statements = (Statements){};
    if (str_has_char(text, '\0') || str_has_prefix(text, STR("#!")))
        return (ContentScore){.foreign_count = 1};
    ConfigFile *file = NEW(arena, ConfigFile);
    file->source.text = mask_template_tags(arena, text, &score.has_tag);
    config_file_parse(arena, file, false);
    *statements = file->statements;
    size_t *const counts[VOTE_COUNT] = {
        [VOTE_NEUTRAL] = &score.neutral_count,     [VOTE_EVIDENCE] = &score.evidence_count,
        [VOTE_MALFORMED] = &score.malformed_count, [VOTE_SUSPECT] = &score.suspect_count,
        [VOTE_SECTION] = &score.section_count,     [VOTE_FOREIGN] = &score.foreign_count,
    };
    VEC_EACH (statement, statements) {
        Vote vote = classify_statement(statement);
        if (vote == VOTE_NEUTRAL && score.has_tag && is_knob_with_placeholder(statement))
            vote = VOTE_EVIDENCE;
        ++*counts[vote];
        score.hole_count += vote == VOTE_NEUTRAL &&
                            str_has_prefix(span_get_text(statement->span), STR(MASKED_EXPRESSION));
        score.conventional_count += vote == VOTE_EVIDENCE && is_conventional(statement);
    }
    return score;
}

ContentKind classify_content(Arena *arena, Str text)
{
    Arena *scratch = arena_create_child(arena);
    ContentScore score = classify_score_content(scratch, text, &(Statements){});
    arena_free(scratch);
    if (score.foreign_count || score.suspect_count || score.section_count ||
        !score.evidence_count || score.evidence_count < score.malformed_count)
        return CONTENT_OTHER;
    return score.has_tag ? CONTENT_TEMPLATE : CONTENT_CONFIG;
}
