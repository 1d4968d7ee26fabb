/* template_marker.h - recognize the markers of Jinja2 and ERB in a text. */
#ifndef MACROC_SOURCE_TEMPLATE_MARKER_H
#define MACROC_SOURCE_TEMPLATE_MARKER_H

#include "base/str.h"

/* Returns the `{{ }}`, `{% %}` or `<% %>` marker at the start of `text`, or an empty string. */
Str template_marker_parse(Str text);

#endif
