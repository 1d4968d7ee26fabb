/* The families in match order, and the candidate sets that prefilter them. */
#include "generate/generate.h"
#include "release/pattern.h"

#include <inttypes.h>

typedef struct {
    Str pattern;
    size_t knob, literal_length;
    VEC(PatternPart) parts;
} FamilyPattern;

/* One family, seen from one end. */
typedef struct {
    const FamilyPattern *family;
    size_t family_index;
    bool from_tail;
    FamilySet *sets;
} BucketMarker;

static FamilyPattern parse_family_pattern(Arena *arena, Str pattern, size_t knob)
{
    FamilyPattern family = {.pattern = pattern, .knob = knob};
    while (pattern.len) {
        PatternPart part = pattern_consume_part(&pattern);
        family.literal_length += part.is_literal ? part.alternatives.len : 0;
        VEC_PUSH(arena, &family.parts, part);
    }
    return family;
}

static int compare_specificity(const void *left, const void *right)
{
    const FamilyPattern *a = left, *b = right;
    if (a->literal_length != b->literal_length)
        return a->literal_length > b->literal_length ? -1 : 1;
    return str_compare(a->pattern, b->pattern);
}

static void add_to_bucket(const BucketMarker *marker, uint32_t bucket)
{
    marker->sets[bucket].words[marker->family_index / 64] |= UINT64_C(1)
                                                             << marker->family_index % 64;
}

/* Marks the bucket of every continuation of `length` characters by the parts after the first
 * `done`. */
static void mark_buckets(const BucketMarker *marker, size_t part_index, uint32_t classes,
                         size_t length)
{
    size_t count = marker->family->parts.count;
    if (length == END_CHARACTERS || part_index == count) {
        add_to_bucket(marker, hash_end_classes(classes));
        return;
    }
    PatternPart part =
        marker->family->parts.items[marker->from_tail ? count - 1 - part_index : part_index];
    for (uint32_t bucket = 0; part.kind == PART_ANY && bucket < END_BUCKETS; bucket++)
        add_to_bucket(marker, bucket);
    for (char digit = '0'; part.kind == PART_DIGITS && digit <= '9'; digit++) {
        mark_buckets(marker, part_index, append_character_class(classes, digit), length + 1);
        mark_buckets(marker, part_index + 1, append_character_class(classes, digit), length + 1);
    }
    for (Str word; str_next_item(&part.alternatives, &word);) {
        uint32_t extended_classes = classes;
        size_t i = 0;
        for (; i < word.len && length + i < END_CHARACTERS; i++)
            extended_classes = append_character_class(
                extended_classes, word.ptr[marker->from_tail ? word.len - 1 - i : i]);
        mark_buckets(marker, part_index + 1, extended_classes, length + i);
    }
}

static void emit_sets(const FamilyPattern *families, size_t count, bool from_tail)
{
    FamilySet sets[END_BUCKETS] = {};
    for (size_t i = 0; i < count; i++)
        mark_buckets(&(BucketMarker){&families[i], i, from_tail, sets}, 0, 0, 0);
    printf("const FamilySet families_by_%s[] = {\n", from_tail ? "tail" : "head");
    for (size_t i = 0; i < COUNT(sets); i++) {
        printf("{{");
        for (size_t word = 0; word < FAMILY_WORDS; word++)
            printf("%#" PRIx64 ",", sets[i].words[word]);
        printf("}},\n");
    }
    printf("};\n");
}

void generate_families(TextPool *pool, const Knobs *knobs, size_t exact_count)
{
    Arena *arena = pool->bytes.arena;
    VEC(FamilyPattern) families = {};
    for (size_t i = exact_count; i < knobs->count; i++) {
        Str pattern = arena_copy(arena, text_pool_get(pool->bytes.ptr, knobs->items[i].name));
        VEC_PUSH(arena, &families, parse_family_pattern(arena, pattern, i));
        /* A security setting may also be made for one daemon. */
        if (str_has_prefix(pattern, STR("SEC_<PERM>_")))
            VEC_PUSH(arena, &families,
                     parse_family_pattern(arena,
                                          str_printf(arena, "%.*s_<SUBSYS>", STR_ARG(pattern)), i));
    }
    if (families.count > FAMILY_WORDS * 64)
        exit_with_error("%zu families need a larger FAMILY_WORDS", families.count);
    VEC_SORT(&families, compare_specificity);
    printf("const KnobFamily catalog_families[] = {\n");
    VEC_EACH (family, &families)
        printf("{%u,%zu,%d},\n", text_pool_add(pool, family->pattern), family->knob,
               str_find(family->pattern, STR("<SUBSYS>")) != STR_NONE);
    printf("};\nconst size_t catalog_family_count = %zu;\n", families.count);
    emit_sets(families.items, families.count, false);
    emit_sets(families.items, families.count, true);
}
