#include "load/template.h"

#include "release/features.h"
#include "syntax/rewriter.h"

constexpr int SUBSTITUTION_BUDGET = 64 << 20;
constexpr int MAX_EDIT_DISTANCE = 3;

static bool find_builtin(const Release *release, Str category, Str name, Template *found)
{
    if (name.len)
        return release_find_template(release, category, name, found);
    for (size_t i = 0; i < release_count_templates(release); i++) {
        *found = release_get_template(release, i);
        if (str_equal_nocase(found->category, category))
            return true;
    }
    return false;
}

TemplateOwner config_find_template(Config *config, Arena *arena, Str category, Str name,
                                   Template *found, const ConfigFile **file)
{
    bool is_builtin = find_builtin(&config->options.release, category, name, found);
    if (is_builtin && !str_equal_nocase(category, STR("MACROC")))
        return TEMPLATE_HTCONDOR;
    if (config->native)
        return TEMPLATE_NONE;
    const ConfigFile *site_template =
        source_manager_find_template(config->options.source_manager, arena, category, name);
    if (site_template)
        *found = (Template){.category = category, .name = name, .text = site_template->source.text};
    if (file)
        *file = site_template;
    return site_template || is_builtin ? TEMPLATE_EXTENSION : TEMPLATE_NONE;
}

Str config_suggest_template(Config *config, Arena *arena, Str category, Str name)
{
    const Release *release = &config->options.release;
    Str best = {};
    unsigned min_distance = MAX_EDIT_DISTANCE + 1;
    for (size_t i = 0; i < release_count_templates(release); i++) {
        Template known = release_get_template(release, i);
        unsigned distance = str_compute_edit_distance(known.name, name, MAX_EDIT_DISTANCE);
        /* The same name in another category is also a candidate. */
        distance += !str_equal_nocase(known.category, category);
        if (distance < min_distance &&
            !(config->native && str_equal(known.category, STR("MACROC")))) {
            min_distance = distance;
            best = str_printf(arena, "%.*s : %.*s", STR_ARG(known.category), STR_ARG(known.name));
        }
    }
    return best;
}

static size_t find_closing_parenthesis(Str text)
{
    size_t depth = 0;
    for (size_t i = 0; i < text.len; i++) {
        depth += text.ptr[i] == '(';
        if (text.ptr[i] == ')' && !--depth)
            return i;
    }
    return STR_NONE;
}

bool template_parse_next_call(Str *rest, TemplateCall *call)
{
    if (!rest->len)
        return false;
    while (rest->len && (is_space(rest->ptr[0]) || rest->ptr[0] == ','))
        *rest = str_skip(*rest, 1);
    size_t length = 0;
    while (length < rest->len && !is_space(rest->ptr[length]) && rest->ptr[length] != ',' &&
           (rest->ptr[length] != '(' || !length))
        length++;
    if (length)
        call->name = str_slice(*rest, 0, length);
    *rest = str_trim_left(str_skip(*rest, length));
    size_t close = str_has_prefix(*rest, STR("(")) ? find_closing_parenthesis(*rest) : STR_NONE;
    if (close != STR_NONE) {
        call->arguments = str_slice(*rest, 1, close);
        *rest = str_trim_left(str_skip(*rest, close + 1));
    }
    return call->name.len > 0;
}

/* Untrimmed, so that each ends at its comma. */
static StrVec split_arguments(Arena *arena, const Release *release, Str text)
{
    StrVec arguments = {};
    for (Str argument; str_next_token(&text, ",", &argument);)
        if (str_trim(argument).len ||
            !release_has_feature(release, FEATURE_USE_DROPS_BLANK_ARGUMENTS))
            VEC_PUSH(arena, &arguments, argument);
    return arguments;
}

/* $(N+) is all that follows the comma after the argument before it. */
static Str get_remaining_arguments(size_t number, Str all_arguments, const StrVec *arguments)
{
    if (number - 1 > arguments->count)
        return STR("");
    if (number == 1)
        return all_arguments;
    Str before = arguments->items[number - 2];
    return str_skip(all_arguments, (size_t)(before.ptr - all_arguments.ptr) + before.len + 1);
}

static Str get_argument_text(Arena *arena, const Reference *reference, Str all_arguments,
                             const StrVec *arguments)
{
    char form = reference->name.ptr[reference->name.len - 1];
    Str digits = str_slice(reference->name, 0, reference->name.len - !is_digit(form));
    int64_t number = 0;
    if (digits.len && !str_parse_int(digits, &number))
        number = INT64_MAX;
    Str text = !number                              ? str_trim(all_arguments)
               : (size_t)number <= arguments->count ? arguments->items[number - 1]
                                                    : STR("");
    if (form == '?')
        return str_trim(text).len ? STR("1") : STR("0");
    if (!is_digit(form) && !number)
        return str_printf(arena, "%zu", arguments->count);
    if (!is_digit(form))
        text = get_remaining_arguments((size_t)number, all_arguments, arguments);
    return text.len || !reference->has_default ? str_trim(text) : reference->default_text;
}

const char *template_substitute_arguments(Arena *arena, const Release *release, Str text,
                                          Str arguments, Str *result)
{
    StrVec split = split_arguments(arena, release, arguments);
    int64_t remaining_budget = SUBSTITUTION_BUDGET;
    Rewriter rewriter = rewriter_create(arena, text, reference_parse_argument, &remaining_budget);
    for (Reference reference; rewriter_find_reference(&rewriter, &reference);)
        rewriter_replace_reference(&rewriter, &reference,
                                   get_argument_text(arena, &reference, arguments, &split));
    *result = buf_get_str(&rewriter.out);
    return rewriter_get_exceeded_limit(&rewriter);
}
