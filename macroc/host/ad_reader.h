/* ad_reader.h - scans the output of `condor_status -json` or `-long`, one ad at a time. It decodes
 * only the attributes that machine_ad.h uses, about a tenth of an ad, and skips the others. */
#ifndef MACROC_HOST_AD_READER_H
#define MACROC_HOST_AD_READER_H

#include "base/map.h"
#include "base/yaml.h"

typedef struct {
    Str text;
    size_t offset;
    bool is_json, is_in_array;
    char newline;
    Map keys;        /* from the name of an attribute to its key node */
    YamlError error; /* has a message after a failure */
} AdReader;

/* Returns whether `text` starts with a daemon's ad in either format. */
bool is_ad_output(Arena *arena, Str text);

/* Returns a reader of `text`. The keys of its ads are allocated in `arena`. */
AdReader ad_reader_open(Arena *arena, Str text);

/* Returns the next ad as a mapping in `arena`, with canonically spelled keys and only literal
 * values. Returns NULL at the end, or after setting `reader->error`. */
const YamlNode *ad_reader_read_next(AdReader *reader, Arena *arena);

#endif
