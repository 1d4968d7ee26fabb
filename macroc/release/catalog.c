/* Lookup of catalogue rows by name. */
#include "release/catalog_tables.h"
#include "release/pattern.h"

static const Knob *match_family(size_t family_index, Str name, Str subsystems, bool is_open)
{
    const KnobFamily *family = &catalog_families[family_index];
    const Knob *knob = &catalog_knobs[family->knob];
    bool matches =
        is_open == ((knob->notes & NOTE_OPEN) != 0) &&
        pattern_match_name(text_pool_get(catalog_pool, family->pattern), name, subsystems);
    return matches ? knob : nullptr;
}

static const Knob *find_family(Str name, bool is_open)
{
    uint32_t first = 0, last = 0;
    for (size_t i = 0; i < END_CHARACTERS && i < name.len; i++) {
        first = append_character_class(first, name.ptr[i]);
        last = append_character_class(last, name.ptr[name.len - 1 - i]);
    }
    const FamilySet *head = &families_by_head[hash_end_classes(first)];
    const FamilySet *tail = &families_by_tail[hash_end_classes(last)];
    for (size_t word = 0; word < FAMILY_WORDS; word++) {
        for (uint64_t remaining = head->words[word] & tail->words[word]; remaining;
             remaining &= remaining - 1) {
            size_t family_index = word * 64 + (size_t)__builtin_ctzll(remaining);
            const Knob *knob = match_family(family_index, name, get_subsystem_names(), is_open);
            if (knob)
                return knob;
        }
    }
    return nullptr;
}

const Knob *catalog_find_knob(Str name, uint32_t hash)
{
    size_t full_length = name.len;
    for (size_t dot; (dot = str_find_char(name, '.')) != STR_NONE; name = str_skip(name, dot + 1)) {
        const Knob *knob =
            str_has_prefix_nocase(name, STR("GROUP_")) ? find_family(name, false) : nullptr;
        if (knob && str_has_prefix(knob_get_name(knob), STR("GROUP_")))
            return knob;
    }
    if (name.len != full_length)
        hash = str_hash_nocase(name);
    NamedRows rows = {catalog_knobs, sizeof(Knob), catalog_pool};
    const Knob *knob = index_find_row(catalog_index, rows, name, hash);
    return knob ? knob : find_family(name, false);
}

const Knob *catalog_find_open_family(Str name)
{
    size_t dot = str_find_last_char(name, '.');
    return find_family(dot == STR_NONE ? name : str_skip(name, dot + 1), true);
}

const Knob *catalog_find_daemon_family(Str name, Str daemon)
{
    if (!daemon.len || str_find_nocase(name, daemon) == STR_NONE || catalog_is_subsystem(daemon))
        return nullptr;
    for (size_t family_index = 0; family_index < catalog_family_count; family_index++) {
        if (!catalog_families[family_index].has_subsystem)
            continue;
        const Knob *knob = match_family(family_index, name, daemon, false);
        if (knob)
            return knob;
    }
    return nullptr;
}

bool catalog_is_subsystem(Str word)
{
    return list_has_item(get_subsystem_names(), word);
}

size_t catalog_count_knobs(void)
{
    return catalog_knob_count;
}

const Knob *catalog_get_knob(size_t index)
{
    return &catalog_knobs[index];
}

const AttributeRow *find_attribute_row(Str name)
{
    NamedRows rows = {attribute_rows, sizeof(AttributeRow), catalog_pool};
    return index_find_row(attribute_index, rows, name, str_hash_nocase(name));
}

unsigned attribute_get_ad_kinds(Str name)
{
    const AttributeRow *row = find_attribute_row(name);
    return row ? row->ads : 0;
}

unsigned attribute_match_ad_kinds(Str name)
{
    unsigned ads = attribute_get_ad_kinds(name);
    for (size_t i = attribute_exact_count; i < attribute_row_count; i++)
        if (pattern_match_name(text_pool_get(catalog_pool, attribute_rows[i].name), name, STR("")))
            ads |= attribute_rows[i].ads;
    return ads;
}
