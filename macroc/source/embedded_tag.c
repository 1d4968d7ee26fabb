#include "source/embedded_tag.h"

/* Bounds the search for the end of an unclosed tag. */
constexpr size_t MAX_TAG_BYTES = 16384;

static const struct {
    Str opener, closer;
    const char *opening_keywords; /* NULL for a comment */
} syntaxes[] = {
    {STR_INIT("{{/*"), STR_INIT("*/"), nullptr},
    {STR_INIT("{{- /*"), STR_INIT("*/"), nullptr},
    {STR_INIT("{#"), STR_INIT("#}"), nullptr},
    {STR_INIT("{{"), STR_INIT("}}"), "if range with define block"},
    {STR_INIT("{%"), STR_INIT("%}"), "if for with macro block filter call raw"},
    {STR_INIT("%{"), STR_INIT("}"), "if for"},
};

static YamlTagKind classify_tag(Str opener, Str body, Str opening_keywords)
{
    bool is_go = str_equal(opener, STR("{{"));
    body = str_trim_left(str_skip(body, body.len && str_has_char(STR("-+~"), body.ptr[0])));
    Str keyword = str_slice(body, 0, str_skip_class(body, 0, CHAR_WORD));
    Str rest = str_trim(str_skip(body, keyword.len));
    bool has_argument = rest.len && !str_equal(rest, STR("-"));
    /* In Jinja2, `{{ block }}`, `{{ range(3) }}` and `{{ end.x }}` are expressions. */
    if (is_go && has_argument && !is_space(body.ptr[keyword.len]))
        return YAML_TAG_EXPRESSION;
    if (list_has_item(opening_keywords, keyword) && (has_argument || !is_go))
        return YAML_TAG_OPEN;
    if (list_has_item(STR("else elif"), keyword))
        return YAML_TAG_ELSE;
    if (is_go ? str_equal(keyword, STR("end")) && !has_argument
              : str_has_prefix(keyword, STR("end")) && !str_equal(keyword, STR("endset")))
        return YAML_TAG_CLOSE;
    bool is_assignment = str_has_prefix(body, STR("$")) && str_find(body, STR("= ")) != STR_NONE;
    return is_go && !is_assignment ? YAML_TAG_EXPRESSION : YAML_TAG_SILENT;
}

/* Returns the offset of `closer` in `body`, or STR_NONE if `opener` or the end comes first. */
static size_t find_closer(Str body, Str opener, Str closer)
{
    for (size_t offset = 0; offset < body.len; offset++) {
        char c = body.ptr[offset];
        if (c == closer.ptr[0] && str_has_prefix(str_skip(body, offset), closer))
            return offset;
        if (c == opener.ptr[0] && str_has_prefix(str_skip(body, offset), opener))
            break;
    }
    return STR_NONE;
}

YamlTag yaml_tag_parse(Str text)
{
    if (!text.len || (text.ptr[0] != '{' && text.ptr[0] != '%'))
        return (YamlTag){};
    for (size_t i = 0; i < COUNT(syntaxes); i++) {
        Str opener = syntaxes[i].opener;
        if (!str_has_prefix(text, opener))
            continue;
        Str body = str_slice(text, opener.len, MAX_TAG_BYTES);
        size_t length = find_closer(body, opener, syntaxes[i].closer);
        if (length == STR_NONE)
            break;
        size_t end = opener.len + length + syntaxes[i].closer.len;
        if (syntaxes[i].opening_keywords)
            return (YamlTag){str_slice(text, 0, end),
                             classify_tag(opener, str_slice(body, 0, length),
                                          str_from_c(syntaxes[i].opening_keywords))};
        if (str_has_prefix(opener, STR("{{")))
            end += str_has_prefix(str_skip(text, end), STR(" -")) ? strlen(" -}}") : strlen("}}");
        return (YamlTag){str_slice(text, 0, end), YAML_TAG_SILENT};
    }
    return (YamlTag){};
}

size_t yaml_tag_get_indentation(YamlTag tag)
{
    int64_t indentation = 0;
    for (size_t offset; (offset = str_find(tag.text, STR("indent "))) != STR_NONE;) {
        tag.text = str_trim_left(str_skip(tag.text, offset + strlen("indent ")));
        if (!str_parse_int(str_slice(tag.text, 0, str_skip_digits(tag.text, 0)), &indentation))
            indentation = 0;
    }
    return (size_t)indentation;
}

bool yaml_tag_fills_line(Str line)
{
    line = str_trim(line);
    for (YamlTag tag; (tag = yaml_tag_parse(line)).text.len;) {
        line = str_trim_left(str_skip(line, tag.text.len));
        if (!line.len)
            return true;
    }
    return false;
}
