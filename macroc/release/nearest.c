/* Approximate lookup of knob names; catalog_tables.h describes the index. */
#include "release/catalog_tables.h"

constexpr int MIN_LENGTH_FOR_TWO_EDITS = 8;
constexpr int MAX_NAME_LENGTH = UINT8_MAX + 2;

typedef struct {
    Str name;
    uint32_t classes;
    unsigned max_edits;
    SimilarKnob *found;
    size_t count, capacity;
} SimilaritySearch;

static bool is_more_similar(SimilarKnob a, SimilarKnob b)
{
    return a.similarity != b.similarity ? a.similarity < b.similarity : a.knob < b.knob;
}

static void insert_candidate(SimilaritySearch *search, SimilarKnob candidate)
{
    SimilarKnob *found = search->found;
    size_t index = 0;
    while (index < search->count && found[index].knob != candidate.knob)
        index++;
    if (index == search->count && search->count < search->capacity)
        search->count++;
    else if (index == search->count ? !is_more_similar(candidate, found[--index])
                                    : !is_more_similar(candidate, found[index]))
        return;
    for (; index > 0 && is_more_similar(candidate, found[index - 1]); index--)
        found[index] = found[index - 1];
    found[index] = candidate;
}

static bool has_over_two_bits(uint32_t bits)
{
    bits &= bits - 1;
    return bits & (bits - 1);
}

static void search_edits(SimilaritySearch *search, uint32_t bucket)
{
    for (size_t i = near_starts[bucket]; i < near_starts[bucket + 1]; i++) {
        const NearEntry *entry = &near_entries[i];
        /* An edit changes the length by at most one, and adds or removes at most one character. */
        if (entry->length + 2 - search->name.len > 4 || entry->is_stem ||
            has_over_two_bits(entry->classes & ~search->classes) ||
            has_over_two_bits(search->classes & ~entry->classes))
            continue;
        const Knob *knob = &catalog_knobs[entry->knob];
        unsigned edits =
            str_compute_edit_distance(search->name, knob_get_name(knob), search->max_edits);
        if (edits && edits <= search->max_edits)
            insert_candidate(
                search, (SimilarKnob){knob, edits == 1 ? SIMILAR_ONE_EDIT : SIMILAR_TWO_EDITS});
    }
}

static void search_stem(SimilaritySearch *search, Str stem, SimilarityKind similarity)
{
    uint32_t bucket = hash_similarity_key(KEY_STEM, str_hash_nocase(stem));
    for (size_t i = near_starts[bucket]; i < near_starts[bucket + 1]; i++) {
        if (!near_entries[i].is_stem || near_entries[i].length != stem.len)
            continue;
        const Knob *knob = &catalog_knobs[near_entries[i].knob];
        Str name = knob_get_name(knob);
        if (str_has_prefix_nocase(name, stem) &&
            (similarity != SIMILAR_PLURAL || str_has_suffix(name, STR("_NAMES"))))
            insert_candidate(search, (SimilarKnob){knob, similarity});
    }
}

size_t catalog_find_similar_knobs(Str name, SimilarKnob *found, size_t capacity)
{
    if (!name.len || name.len > MAX_NAME_LENGTH || !capacity)
        return 0;
    unsigned max_edits = name.len < MIN_LENGTH_FOR_TWO_EDITS ? 1 : 2;
    SimilaritySearch search = {name, compute_class_mask(name), max_edits, found, 0, capacity};
    for (size_t len = name.len - max_edits;
         len <= name.len + max_edits && len < MIN_NGRAM_NAME_LENGTH; len++)
        search_edits(&search, hash_similarity_key(KEY_LENGTH, (uint32_t)len));
    if (name.len + max_edits >= MIN_NGRAM_NAME_LENGTH) {
        search_edits(&search, hash_ngram(KEY_HEAD, name, 0));
        search_edits(&search, hash_ngram(KEY_TAIL, name, name.len - NGRAM_LENGTH));
        for (size_t start = MIDDLE_START - 1; start <= MIDDLE_START + 1; start++)
            search_edits(&search, hash_ngram(KEY_MIDDLE, name, start));
    }
    search_stem(&search, name, SIMILAR_LAST_WORD);
    if (uppercase_char(name.ptr[name.len - 1]) == 'S')
        search_stem(&search, str_slice(name, 0, name.len - 1), SIMILAR_PLURAL);
    return search.count;
}
