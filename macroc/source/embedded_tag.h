/* embedded_tag.h - the template tags that interrupt the structure of a YAML file: those of Go,
 * Jinja2 and Terraform. Only their extent and nesting are recognized. */
#ifndef MACROC_SOURCE_EMBEDDED_TAG_H
#define MACROC_SOURCE_EMBEDDED_TAG_H

#include "base/str.h"

typedef enum : uint8_t {
    YAML_TAG_EXPRESSION, /* prints text */
    YAML_TAG_SILENT,     /* a comment or an assignment */
    YAML_TAG_OPEN,       /* a conditional, a loop or a definition */
    YAML_TAG_ELSE,
    YAML_TAG_CLOSE,
} YamlTagKind;

typedef struct {
    Str text; /* with its delimiters; empty unless a tag was found */
    YamlTagKind kind;
} YamlTag;

/* Returns the tag at the start of `text`. It may span several lines. */
YamlTag yaml_tag_parse(Str text);

/* Returns the N of a Helm `tag` that ends in `indent N` or `nindent N`, or else 0. */
size_t yaml_tag_get_indentation(YamlTag tag);

/* Returns whether `line` consists of one or more tags and whitespace. */
bool yaml_tag_fills_line(Str line);

#endif
