/* template_language.h - recognizes the template language of a file. */
#ifndef MACROC_SOURCE_TEMPLATE_LANGUAGE_H
#define MACROC_SOURCE_TEMPLATE_LANGUAGE_H

#include "base/str.h"

typedef enum : uint8_t {
    LANGUAGE_NONE,
    LANGUAGE_JINJA,       /* as Ansible configures it: with trim_blocks */
    LANGUAGE_PLAIN_JINJA, /* trim_blocks is off or unknown, as in Salt */
    LANGUAGE_ERB,
    LANGUAGE_EPP,
    LANGUAGE_GO, /* including Helm */
    LANGUAGE_TERRAFORM,
} TemplateLanguage;

/* Returns the language of the file `path`, whose content is `text`, or LANGUAGE_NONE.
 *
 * The extension decides if it names a language. Otherwise a file is a template if it has a tag and
 * either a generic extension such as `.tmpl` or a directory `templates` in its path, or if it has a
 * whole conditional or loop and is not at a path that HTCondor reads. */
TemplateLanguage template_detect_language(Str path, Str text);

/* Returns the language that the tags in `text` suggest, or LANGUAGE_NONE if it has none. */
TemplateLanguage template_infer_language(Str text);

/* Returns the name of `language` for messages, such as "Jinja2". */
const char *template_get_language_name(TemplateLanguage language);

#endif
