#include "host/fact_check.h"

#include "base/limits.h"
#include "base/map.h"
#include "host/fact_spelling.h"
#include "host/machine_ad.h"

#include <limits.h>

constexpr int MAX_LINEAR_SEARCH_FACTS = 16; /* up to here, linear search is faster than hashing */

Finding *validator_report_error(FactValidator *validator, Span span, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    Finding *finding =
        findings_add_v(validator->findings, SEVERITY_ERROR, validator->rule, span, format, args);
    va_end(args);
    validator->error_count++;
    return finding;
}

static Str truncate_text(const FactValidator *validator, Str text)
{
    return format_excerpt(validator->findings->arena, text);
}

static bool is_section(Str name)
{
    return str_equal(name, STR("env")) || str_equal(name, STR("commands"));
}

static bool check_name_syntax(FactValidator *validator, Str name, Span span)
{
    bool is_valid = name.len && name.ptr[0] != '.' && name.ptr[name.len - 1] != '.';
    for (size_t i = 0; is_valid && i < name.len; i++)
        is_valid = is_word_char(name.ptr[i]) || name.ptr[i] == '.';
    if (!is_valid) {
        Str truncated = truncate_text(validator, name);
        validator_report_error(
            validator, span,
            "`%.*s` is not a valid fact name: a name has letters, digits, `_` and inner dots",
            STR_ARG(truncated));
    }
    return is_valid;
}

/* Returns the pair of `mapping` whose key is `name` in any letter case, or NULL. */
static const YamlPair *find_fact_pair(const YamlNode *mapping, Str name)
{
    for (size_t i = 0; mapping && i < mapping->count; i++)
        if (str_equal_nocase(mapping->pairs[i].key->text, name))
            return &mapping->pairs[i];
    return nullptr;
}

/* A near miss is deliberate if `mapping`, which may be NULL, also sets the similar fact.
 */
static bool check_name_spelling(FactValidator *validator, Str name, Span span,
                                const YamlNode *mapping)
{
    FactId id = find_misspelled_fact(name);
    if (id == ID_NONE || find_fact_pair(mapping, predefined_get_name(id)))
        return true;
    finding_add_help(validator_report_error(validator, span,
                                            "`%.*s` is not a detected fact; did you mean `%s`?",
                                            STR_ARG(name), predefined_facts[id].name),
                     "to keep `%.*s` as a site fact, give both in one facts file", STR_ARG(name));
    return false;
}

bool check_fact_name(FactValidator *validator, Str name, Span span)
{
    return check_name_syntax(validator, name, span) &&
           check_name_spelling(validator, name, span, nullptr);
}

bool is_decimal_in_range(Str text, int64_t min, int64_t max)
{
    int64_t number;
    return str_parse_int(text, &number) && is_digit(text.ptr[0]) &&
           (text.ptr[0] != '0' || text.len == 1) && number >= min && number <= max;
}

/* Returns NULL if the value is valid for the fact, otherwise a description of the expected
 * value. */
static const char *check_value_type(FactId id, Str value)
{
    Version version;
    switch (id == ID_NONE ? FACT_TYPE_TEXT : predefined_facts[id].type) {
    case FACT_TYPE_COUNT:
        if (is_decimal_in_range(value, 1, INT_MAX))
            return nullptr;
        return id == ID_DETECTED_MEMORY ? "a whole number of MiB, from 1 to 2147483647"
                                        : "a whole number from 1 to 2147483647";
    case FACT_TYPE_NUMBER:
        return is_decimal_in_range(value, 0, UINT32_MAX) ? nullptr : "a whole number";
    case FACT_TYPE_BOOLEAN:
        return str_equal_nocase(value, STR("true")) || str_equal_nocase(value, STR("false"))
                   ? nullptr
                   : "true or false";
    case FACT_TYPE_VERSION:
        return version_parse(value, &version) ? nullptr : "a release number such as 25.7.2";
    default:
        bool is_never_empty = id == ID_FULL_HOSTNAME || id == ID_HOSTNAME || id == ID_IP_ADDRESS ||
                              id == ID_ARCH || id == ID_OPSYS;
        return is_never_empty && !value.len ? "non-empty text" : nullptr;
    }
}

static void suggest_mebibytes(Finding *finding, Str value)
{
    size_t digits = 0;
    while (digits < value.len && is_digit(value.ptr[digits]))
        digits++;
    Str unit = str_trim(str_skip(value, digits));
    size_t power = unit.len ? str_find_char(STR("MGT"), uppercase_char(unit.ptr[0])) : STR_NONE;
    int64_t amount;
    if (power != STR_NONE && digits < 7 && str_parse_int(str_slice(value, 0, digits), &amount))
        finding_add_help(finding, "%lld %ciB is written %lld", (long long)amount, "MGT"[power],
                         (long long)amount << (10 * power));
}

static bool check_text(FactValidator *validator, Str name, Str value, Span span)
{
    bool is_long = value.len > LIMIT_VALUE_BYTES;
    if (!is_long && !str_has_char(value, '\0'))
        return true;
    Str truncated = truncate_text(validator, name);
    validator_report_error(validator, span, "`%.*s` %s", STR_ARG(truncated),
                           is_long ? "exceeds the limit of 16 MiB for a value"
                                   : "contains a NUL byte");
    return false;
}

bool check_fact_value(FactValidator *validator, Str name, Str value, Span span)
{
    FactId id = predefined_find_id(name);
    const char *expected = check_value_type(id, value);
    if (!expected)
        return check_text(validator, name, value, span);
    Str truncated = truncate_text(validator, value);
    Finding *finding = validator_report_error(validator, span, "%.*s must be %s, not `%.*s`",
                                              STR_ARG(name), expected, STR_ARG(truncated));
    if (id == ID_DETECTED_MEMORY)
        suggest_mebibytes(finding, value);
    return false;
}

void check_format_version(FactValidator *validator, const YamlNode *node)
{
    if (is_decimal_in_range(node->text, 1, FORMAT_VERSION))
        return;
    Str truncated = truncate_text(validator, node->text);
    validator_report_error(validator, node_get_span(validator->source, node),
                           "this macroc reads format %d, not `%.*s`", FORMAT_VERSION,
                           STR_ARG(truncated));
}

static bool check_is_scalar(FactValidator *validator, YamlPair pair)
{
    YamlKind kind = pair.value->kind;
    if (kind == YAML_IS_SCALAR || kind == YAML_IS_NULL)
        return true;
    Str name = truncate_text(validator, pair.key->text);
    Finding *finding = validator_report_error(validator, node_get_span(validator->source, pair.key),
                                              "`%.*s` is %s, but must be a single value",
                                              STR_ARG(name), yaml_get_kind_name(kind));
    if (kind == YAML_IS_LIST)
        finding_add_help(finding, "write a list as text: \"a, b, c\"");
    else if (str_equal(name, STR("hosts")) || str_equal(name, STR("defaults")))
        finding_add_help(finding, "give a pool with --pool, and choose its host with --host");
    return false;
}

static bool check_is_mapping(FactValidator *validator, const YamlNode *node, const YamlNode *owner,
                             const char *content)
{
    if (node->kind != YAML_IS_MAPPING && node->kind != YAML_IS_NULL)
        validator_report_error(validator, node_get_span(validator->source, owner),
                               "expected a mapping of %s, but found %s", content,
                               yaml_get_kind_name(node->kind));
    return node->kind == YAML_IS_MAPPING;
}

static void check_section(FactValidator *validator, YamlPair section)
{
    bool is_env = str_equal(section.key->text, STR("env"));
    if (!check_is_mapping(validator, section.value, section.key,
                          is_env ? "variables to values" : "command lines to their output"))
        return;
    for (size_t i = 0; i < section.value->count && validator->error_count < MAX_FACT_ERRORS; i++) {
        YamlPair pair = section.value->pairs[i];
        Str name = pair.key->text;
        if (!name.len || str_has_char(name, '\0') || (is_env && str_has_char(name, '=')))
            validator_report_error(validator, node_get_span(validator->source, pair.key),
                                   "this is not a valid %s",
                                   is_env ? "variable name" : "command line");
        else if (check_is_scalar(validator, pair))
            check_text(validator, name, pair.value->text,
                       node_get_span(validator->source, pair.value));
    }
}

/* YAML's `null` and `~` are text in a site fact, but no detected fact has such a value. */
static bool is_unset(YamlPair pair)
{
    return pair.value->is_json_null || (pair.value->kind == YAML_IS_NULL && pair.value->text.len &&
                                        fact_is_predefined(pair.key->text));
}

static void check_fact_pair(FactValidator *validator, const YamlNode *mapping, YamlPair pair)
{
    Str name = pair.key->text;
    Span span = node_get_span(validator->source, pair.key);
    if (is_section(name))
        check_section(validator, pair);
    else if (str_equal(name, STR(FORMAT_KEY)))
        check_format_version(validator, pair.value);
    else if (check_name_syntax(validator, name, span) &&
             check_name_spelling(validator, name, span, mapping) &&
             check_is_scalar(validator, pair) && !is_unset(pair))
        check_fact_value(validator, name, pair.value->text,
                         node_get_span(validator->source, pair.value));
}

/* Returns the earlier key that names the same fact as the key at `index`, or NULL. */
static const YamlNode *find_duplicate_key(const YamlNode *node, size_t index, Map *seen)
{
    const YamlNode *key = node->pairs[index].key;
    if (is_section(key->text))
        return nullptr;
    if (seen->arena) {
        MapEntry *entry = map_ensure_entry(seen, key->text);
        const YamlNode *earlier = entry->value;
        entry->value = (void *)key;
        return earlier;
    }
    for (size_t i = 0; i < index; i++)
        if (str_equal_nocase(node->pairs[i].key->text, key->text) &&
            !is_section(node->pairs[i].key->text))
            return node->pairs[i].key;
    return nullptr;
}

void check_fact_mapping(FactValidator *validator, const YamlNode *node, const YamlNode *owner)
{
    if (!check_is_mapping(validator, node, owner, "facts, as in `DETECTED_CPUS: 16`"))
        return;
    if (is_machine_ad(node)) {
        finding_add_help(
            validator_report_error(validator, node_get_span(validator->source, owner),
                                   "expected a mapping of facts, but found a machine ad"),
            "give the output of `condor_status -json` itself with --pool");
        return;
    }
    Map seen = {.arena = node->count > MAX_LINEAR_SEARCH_FACTS
                             ? arena_create_child(validator->findings->arena)
                             : nullptr};
    for (size_t i = 0; i < node->count && validator->error_count < MAX_FACT_ERRORS; i++) {
        check_fact_pair(validator, node, node->pairs[i]);
        const YamlNode *key = node->pairs[i].key, *earlier = find_duplicate_key(node, i, &seen);
        if (!earlier)
            continue;
        Str name = truncate_text(validator, key->text);
        finding_add_note(validator_report_error(validator, node_get_span(validator->source, key),
                                                "duplicate fact `%.*s`: names are case-insensitive",
                                                STR_ARG(name)),
                         node_get_span(validator->source, earlier), "it is also given here");
    }
    if (seen.arena)
        arena_free(seen.arena);
}

static void set_section(Facts *facts, const Source *source, YamlPair section)
{
    bool is_env = str_equal(section.key->text, STR("env"));
    for (size_t i = 0; i < section.value->count; i++) {
        Str name = section.value->pairs[i].key->text;
        const YamlNode *value = section.value->pairs[i].value;
        if (value->is_json_null)
            (is_env ? facts_unset_variable : facts_unset_command)(facts, name);
        else
            (is_env ? facts_set_variable
                    : facts_set_command)(facts, (Variable){name, value->text, source});
    }
}

void facts_set_mapping(Facts *facts, const Source *source, const YamlNode *node)
{
    for (size_t i = 0; node && i < node->count; i++) {
        YamlPair pair = node->pairs[i];
        Str name = pair.key->text;
        if (is_section(name))
            set_section(facts, source, pair);
        else if (is_unset(pair))
            facts_unset(facts, name);
        else if (!str_equal(name, STR(FORMAT_KEY)))
            facts_set(facts, (Fact){name, pair.value->text, true, FACT_FILE,
                                    node_get_span(source, pair.key)});
    }
}
