#include "source/template_language.h"

#include "base/file.h"
#include "source/template_marker.h"

static const struct {
    char extension[8];
    TemplateLanguage language;
} extensions[] = {
    {"j2", LANGUAGE_JINJA},        {"jinja2", LANGUAGE_JINJA}, {"jinja", LANGUAGE_PLAIN_JINJA},
    {"erb", LANGUAGE_ERB},         {"epp", LANGUAGE_EPP},      {"gotmpl", LANGUAGE_GO},
    {"tftpl", LANGUAGE_TERRAFORM}, {"ctmpl", LANGUAGE_GO},
};

static bool contains_text(Str text, const char *needle)
{
    return str_find(text, str_from_c(needle)) != STR_NONE;
}

/* `code` follows `{{`. */
static bool is_go_action(Str code)
{
    code = str_trim_left(str_skip(code, str_has_prefix(code, STR("-"))));
    Str word = str_slice(code, 0, str_skip_class(code, 0, CHAR_WORD));
    if (!word.len)
        return code.len && strchr(".$/", code.ptr[0]);
    Str argument = str_trim_left(str_skip(code, word.len));
    return list_has_item(STR("if end"), word) ||
           (argument.len && strchr(".$\"", argument.ptr[0]) && is_space(code.ptr[word.len]));
}

static TemplateLanguage infer_tag_language(Str text)
{
    if (str_has_prefix(text, STR("%{"))) {
        Str code = str_trim_left(str_skip(text, str_has_prefix(text, STR("%{~")) ? 3 : 2));
        bool is_directive = str_has_prefix(code, STR("if ")) || str_has_prefix(code, STR("for "));
        return is_directive ? LANGUAGE_TERRAFORM : LANGUAGE_NONE;
    }
    if (str_has_prefix(text, STR("<%"))) {
        Str code = str_trim_left(str_skip(text, 3));
        bool is_puppet = str_has_prefix(code, STR("|")) || str_has_prefix(code, STR("$")) ||
                         str_has_prefix(code, STR("if $"));
        return is_puppet ? LANGUAGE_EPP : LANGUAGE_ERB;
    }
    if (str_has_prefix(text, STR("{{")) && is_go_action(str_skip(text, 2)))
        return str_has_prefix(text, STR("{{.")) ? LANGUAGE_NONE : LANGUAGE_GO;
    return template_marker_parse(text).len ? LANGUAGE_JINJA : LANGUAGE_NONE;
}

TemplateLanguage template_infer_language(Str text)
{
    while (text.len) {
        Str line;
        str_split_first(&text, '\n', &line);
        line = str_trim_left(line);
        for (size_t i = 0; i < line.len && line.ptr[0] != '#'; i++) {
            TemplateLanguage language = line.ptr[i] && strchr("{<%", line.ptr[i])
                                            ? infer_tag_language(str_skip(line, i))
                                            : LANGUAGE_NONE;
            if (language)
                return language;
        }
    }
    return LANGUAGE_NONE;
}

static bool has_directory(Str path, Str name)
{
    for (Str directory; str_split_first(&path, '/', &directory);)
        if (str_equal(directory, name))
            return true;
    return false;
}

/* Returns whether `text` has the tag that ends a conditional or a loop. */
static bool has_end_tag(Str text)
{
    for (const char *opener = "{%"; *opener; opener++) {
        Str before;
        for (Str rest = text; str_split_first(&rest, *opener, &before);) {
            size_t length = 0;
            while (length < rest.len && length < 4 && strchr("%{-~ ", rest.ptr[length]))
                length++;
            Str word = str_slice(rest, length, str_skip_class(rest, length, CHAR_WORD));
            bool is_tag = str_has_suffix(before, STR("<")) || str_has_prefix(rest, STR("%")) ||
                          str_has_prefix(rest, STR("{"));
            if (is_tag && (list_has_item(STR("end endif endfor"), word) ||
                           (*opener == '%' && str_has_prefix(str_skip(rest, length), STR("} ")))))
                return true;
        }
    }
    return false;
}

TemplateLanguage template_detect_language(Str path, Str text)
{
    Str name = path_get_basename(path);
    size_t dot = str_find_last_char(name, '.');
    Str extension = dot == STR_NONE ? STR("") : str_skip(name, dot + 1);
    for (size_t i = 0; i < COUNT(extensions); i++)
        if (str_equal_nocase(extension, str_from_c(extensions[i].extension)))
            return extensions[i].language;
    if (str_has_prefix(text, STR("#jinja2:")))
        return LANGUAGE_JINJA;
    if (list_has_item(STR("tmpl templ tpl template in"), extension) ||
        has_directory(path, STR("templates")) || has_directory(path, STR(".templates"))) {
        TemplateLanguage language = template_infer_language(text);
        if (!language && contains_text(text, "{{."))
            return contains_text(text, "--format") ? LANGUAGE_NONE : LANGUAGE_GO;
        bool is_terraform = str_equal_nocase(extension, STR("tpl")) && contains_text(text, "${");
        return !language && is_terraform ? LANGUAGE_TERRAFORM : language;
    }
    bool is_deployed_path = str_has_prefix(name, STR("condor_config")) ||
                            has_directory(path, STR("config.d")) ||
                            has_directory(path, STR("files"));
    return !is_deployed_path && has_end_tag(text) ? template_infer_language(text) : LANGUAGE_NONE;
}

const char *template_get_language_name(TemplateLanguage language)
{
    static const char names[][10] = {[LANGUAGE_NONE] = "plain",
                                     [LANGUAGE_JINJA] = "Jinja2",
                                     [LANGUAGE_PLAIN_JINJA] = "Jinja2",
                                     [LANGUAGE_ERB] = "ERB",
                                     [LANGUAGE_EPP] = "EPP",
                                     [LANGUAGE_GO] = "Go",
                                     [LANGUAGE_TERRAFORM] = "Terraform"};
    return names[language];
}
