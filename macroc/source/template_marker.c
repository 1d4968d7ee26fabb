#include "source/template_marker.h"

static constexpr int MAX_MARKER_BYTES = 200;

static Str parse_delimited(Str text, Str closer)
{
    size_t at = str_find(str_slice(text, 2, MAX_MARKER_BYTES), closer);
    return str_slice(text, 0, at == STR_NONE ? 0 : 2 + at + closer.len);
}

/* {{1, 2}} and {{"a"}} are ClassAd lists, and {{.Id}} is an argument of docker. */
static Str parse_jinja_variable(Str text)
{
    Str marker = parse_delimited(text, STR("}}"));
    Str inside = str_trim(str_slice(marker, 2, marker.len - 2));
    if (!inside.len || str_has_char(inside, '{') || str_has_char(inside, '}'))
        return STR("");
    bool has_filter = str_has_char(inside, '|') && str_find(inside, STR("||")) == STR_NONE;
    bool is_list = str_has_char(inside, ',') && !str_has_char(inside, '(');
    bool starts_name = is_alpha(inside.ptr[0]) || inside.ptr[0] == '_' || inside.ptr[0] == '-' ||
                       (inside.ptr[0] == '.' && marker.ptr[2] == ' ');
    return has_filter || (starts_name && !is_list) ? marker : STR("");
}

Str template_marker_parse(Str text)
{
    if (str_has_prefix(text, STR("{%")))
        return parse_delimited(text, STR("%}"));
    if (str_has_prefix(text, STR("<%")))
        return parse_delimited(text, STR("%>"));
    return str_has_prefix(text, STR("{{")) ? parse_jinja_variable(text) : STR("");
}
