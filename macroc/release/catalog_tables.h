/* catalog_tables.h - the layout of the tables generated from stdlib/knobs.tsv and
 * attributes.tsv. */
#ifndef MACROC_RELEASE_CATALOG_TABLES_H
#define MACROC_RELEASE_CATALOG_TABLES_H

#include "release/catalog.h"
#include "release/index.h"

/* In the order of KnobType, of the bits of KnobNote, and of the bits of AdKind. */
#define KNOB_TYPE_NAMES                                                                            \
    "any", "int", "long", "double", "bool", "expr", "atoi", "size", "duration", "enum", "list",    \
        "path", "string", "regex", "transform", "classad"
#define KNOB_NOTE_NAMES                                                                            \
    "ads_bool", "ads_int", "atof", "attr", "bang", "brackets", "builtin", "bytes",                 \
        "bytes_or_expr", "debug", "expr_or_text", "first_letter", "if_condition",                  \
        "int_or_percent", "lines", "log", "macro", "number_or_ids", "open", "or_bool",             \
        "or_classad", "packaged", "renamed", "script", "slot_type", "soft", "tf_then_bool",        \
        "unread"
#define AD_KIND_NAMES "machine", "job", "submitter"

#define LOSS_CONDITION_NAMES "", "set", "true", "items"

typedef struct {
    uint8_t major, minor, patch;
} PackedVersion;

/* Both ends are inclusive; an open end has `major` 0. The ranges of one name are consecutive in
 * catalog_release_ranges, in ascending order. */
typedef struct {
    PackedVersion since, until;
    bool is_last;
} ReleaseRange;

struct Knob {
    TextId name, choices, daemons, replacement, loss;
    uint32_t notes;
    uint16_t releases; /* index in catalog_release_ranges */
    uint8_t type;
    uint8_t range; /* in catalog_ranges */
    uint8_t loss_condition;
    bool needs_restart;
};

typedef struct {
    TextId name;
    uint16_t ads;
    uint16_t releases; /* index in catalog_release_ranges */
} AttributeRow;

/* Returns the exact row of the attribute `name`, or NULL. */
const AttributeRow *find_attribute_row(Str name);

/* Families are sorted by descending number of literal characters. The first and the last
 * END_CHARACTERS of a name each select a set of candidates; only the intersection is matched. */
constexpr int FAMILY_WORDS = 4;
constexpr int END_CHARACTERS = 4;
constexpr int END_BUCKET_BITS = 8;
constexpr int END_BUCKETS = 1 << END_BUCKET_BITS;

typedef struct {
    TextId pattern;
    uint16_t knob;
    bool has_subsystem;
} KnobFamily;

typedef struct {
    uint64_t words[FAMILY_WORDS];
} FamilySet;

constexpr int CHARACTER_CLASSES = 32;

/* Returns the case-insensitive class of `c`, below CHARACTER_CLASSES. */
static inline unsigned get_character_class(char c)
{
    return (unsigned char)c % CHARACTER_CLASSES;
}

/* Returns `classes` with the class of `c` appended. `classes` encodes up to END_CHARACTERS
 * characters, read from one end of a name inwards. */
static inline uint32_t append_character_class(uint32_t classes, char c)
{
    return classes * CHARACTER_CLASSES + get_character_class(c);
}

static inline uint32_t hash_end_classes(uint32_t classes)
{
    return classes * 0x9e3779b1U >> (32 - END_BUCKET_BITS);
}

/* An n-gram index. By the pigeonhole principle, two edits leave one of three non-adjacent n-grams
 * intact. So a knob is indexed by its head, middle and tail n-grams, or by its length if it is too
 * short for those; and by its stem, the name without its last word. */
constexpr int NGRAM_LENGTH = 3;
constexpr int MIDDLE_START = NGRAM_LENGTH + 1;
constexpr int MIN_NGRAM_NAME_LENGTH = 3 * NGRAM_LENGTH + 2;
constexpr int SIMILARITY_BUCKET_BITS = 11;
constexpr int SIMILARITY_BUCKETS = 1 << SIMILARITY_BUCKET_BITS;
typedef enum { KEY_HEAD, KEY_MIDDLE, KEY_TAIL, KEY_LENGTH, KEY_STEM } SimilarityKey;

typedef struct {
    uint32_t classes; /* of the characters in its name */
    uint16_t knob;
    uint8_t length;
    bool is_stem;
} NearEntry;

static inline uint32_t hash_similarity_key(SimilarityKey key, uint32_t value)
{
    return (value * 8 + key) * 0x9e3779b1U >> (32 - SIMILARITY_BUCKET_BITS);
}

static inline uint32_t hash_ngram(SimilarityKey key, Str name, size_t start)
{
    uint32_t value = 0;
    for (size_t i = start; i < start + NGRAM_LENGTH; i++)
        value = append_character_class(value, name.ptr[i]);
    return hash_similarity_key(key, value);
}

static inline uint32_t compute_class_mask(Str name)
{
    uint32_t classes = 0;
    for (size_t i = 0; i < name.len; i++)
        classes |= 1U << get_character_class(name.ptr[i]);
    return classes;
}

static inline Str get_name_stem(Str name)
{
    size_t end = str_find_last_char(name, '_');
    return str_slice(name, 0, end == STR_NONE ? 0 : end);
}

extern const char catalog_pool[];
extern const Knob catalog_knobs[]; /* the exact rows, then the families */
extern const size_t catalog_knob_count;
extern const NameIndex catalog_index;
extern const KnobRange catalog_ranges[];
extern const ReleaseRange catalog_release_ranges[];

extern const KnobFamily catalog_families[];
extern const size_t catalog_family_count;
extern const FamilySet families_by_head[END_BUCKETS];
extern const FamilySet families_by_tail[END_BUCKETS];

extern const uint16_t near_starts[SIMILARITY_BUCKETS + 1];
extern const NearEntry near_entries[];

extern const AttributeRow attribute_rows[]; /* the exact rows, then the patterns */
extern const size_t attribute_exact_count, attribute_row_count;
extern const NameIndex attribute_index;

#endif
