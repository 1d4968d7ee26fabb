/* json_parser.h - builds the tree of yaml.h from the events of YAJL. Callers use
 * yaml_read_document(). */
#ifndef MACROC_BASE_JSON_PARSER_H
#define MACROC_BASE_JSON_PARSER_H

#include "base/yaml_builder.h"

/* Parses `input` from the byte `offset` on, where an object or an array must start. A number keeps
 * its text, and an unpaired surrogate escape becomes U+FFFD. Returns NULL after setting the error
 * of `builder`. Sets `*has_syntax_error` to whether parsing failed with a syntax error. */
[[nodiscard]] const YamlNode *json_parse_document(YamlBuilder builder, Str input, size_t offset,
                                                  bool *has_syntax_error);

#endif
