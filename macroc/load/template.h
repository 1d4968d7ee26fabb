/* template.h - finds the template of a `use`, and substitutes its arguments. */
#ifndef MACROC_LOAD_TEMPLATE_H
#define MACROC_LOAD_TEMPLATE_H

#include "load/config.h"

typedef enum { TEMPLATE_NONE, TEMPLATE_HTCONDOR, TEMPLATE_EXTENSION } TemplateOwner;

/* Stores the template `category`:`name` in `found`, and returns its owner or TEMPLATE_NONE.
 * Searches HTCondor's templates and then, unless --native, the site's and macroc's. An empty `name`
 * matches any template of the category. For a site's template, sets `*file` unless `file` is
 * NULL. */
TemplateOwner config_find_template(Config *config, Arena *arena, Str category, Str name,
                                   Template *found, const ConfigFile **file);

/* Returns the CATEGORY:Name most similar to `category`:`name`, or an empty string. */
Str config_suggest_template(Config *config, Arena *arena, Str category, Str name);

typedef struct {
    Str name;
    Str arguments;
} TemplateCall;

/* Consumes the next call of `rest`, the right side of a `use`; returns false if there is none. On
 * entry `call` must be the previous call: HTCondor repeats it after a trailing comma, and reuses
 * its arguments for a call that has none. */
[[nodiscard]] bool template_parse_next_call(Str *rest, TemplateCall *call);

/* Stores in `result` the template `text` with `arguments` substituted. Returns NULL, or a
 * description of the exceeded limit, as for an argument that contains its own $(1). */
[[nodiscard]] const char *template_substitute_arguments(Arena *arena, const Release *release,
                                                        Str text, Str arguments, Str *result);

#endif
