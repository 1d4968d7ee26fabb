/* The index behind catalog_find_similar_knobs(). */
#include "generate/generate.h"

typedef VEC(NearEntry) SimilarityBucket;

static void index_knob(Arena *arena, SimilarityBucket *buckets, Str name, uint16_t knob)
{
    NearEntry entry = {compute_class_mask(name), knob, (uint8_t)name.len, false};
    if (name.len < MIN_NGRAM_NAME_LENGTH) {
        VEC_PUSH(arena, &buckets[hash_similarity_key(KEY_LENGTH, entry.length)], entry);
    } else {
        VEC_PUSH(arena, &buckets[hash_ngram(KEY_HEAD, name, 0)], entry);
        VEC_PUSH(arena, &buckets[hash_ngram(KEY_MIDDLE, name, MIDDLE_START)], entry);
        VEC_PUSH(arena, &buckets[hash_ngram(KEY_TAIL, name, name.len - NGRAM_LENGTH)], entry);
    }
    Str stem = get_name_stem(name);
    if (stem.len)
        VEC_PUSH(arena, &buckets[hash_similarity_key(KEY_STEM, str_hash_nocase(stem))],
                 (NearEntry){0, knob, (uint8_t)stem.len, true});
}

void generate_near_index(const TextPool *pool, const Knob *knobs, size_t exact_count)
{
    Arena *arena = pool->bytes.arena;
    SimilarityBucket *buckets = NEW_ARRAY(arena, SimilarityBucket, SIMILARITY_BUCKETS);
    for (size_t i = 0; i < exact_count; i++)
        index_knob(arena, buckets, text_pool_get(pool->bytes.ptr, knobs[i].name), (uint16_t)i);
    printf("const uint16_t near_starts[] = {0,\n");
    for (size_t i = 0, start = 0; i < SIMILARITY_BUCKETS; i++) {
        start += buckets[i].count;
        if (start > UINT16_MAX)
            exit_with_error("too many knobs for the index of near names");
        printf("%zu,\n", start);
    }
    printf("};\nconst NearEntry near_entries[] = {\n");
    for (size_t i = 0; i < SIMILARITY_BUCKETS; i++)
        VEC_EACH (entry, &buckets[i])
            printf("{%#x,%d,%d,%d},\n", entry->classes, entry->knob, entry->length, entry->is_stem);
    printf("};\n");
}
