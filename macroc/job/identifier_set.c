#include "job/identifier_set.h"

static bool is_subscripted_ad(Str identifier, Str rest)
{
    return (str_equal_nocase(identifier, STR("MY")) ||
            str_equal_nocase(identifier, STR("TARGET"))) &&
           str_has_prefix(str_trim_left(rest), STR("["));
}

void identifier_set_add_text(IdentifierSet *set, Str text)
{
    for (size_t start = 0, end; start < text.len; start = end + 1) {
        end = str_skip_class(text, start, CHAR_WORD);
        Str identifier = str_slice(text, start, end);
        if (identifier.len && !is_digit(identifier.ptr[0]))
            map_add(&set->map,
                    is_subscripted_ad(identifier, str_skip(text, end)) ? STR("eval") : identifier);
    }
}

bool identifier_set_has_name(const IdentifierSet *set, Str identifier)
{
    uint32_t hash = str_hash_nocase(identifier);
    while (set && !map_get_hashed(&set->map, identifier, hash))
        set = set->parent;
    return set;
}

bool identifier_set_can_reference(const IdentifierSet *set, Str name)
{
    return identifier_set_has_name(set, name) || identifier_set_has_name(set, STR("eval"));
}

/* Consumes a leading number and underscore, such as "12_". Returns the number, or 0 if there is
 * none. */
static int64_t consume_number(Str *rest)
{
    Str digits;
    int64_t number;
    return str_split_first(rest, '_', &digits) && str_parse_int(digits, &number) ? number : 0;
}

void identifier_set_find_slots(const IdentifierSet *set, Str prefix, NamedSlots *named)
{
    for (; set; set = set->parent) {
        for (size_t i = 0; i < set->map.count; i++) {
            Str identifier = set->map.entries[i].key, rest = str_skip(identifier, prefix.len);
            int64_t id = str_has_prefix_nocase(identifier, prefix) ? consume_number(&rest) : 0;
            named->last_id = id > named->last_id ? id : named->last_id;
            named->has_dynamic |= id && consume_number(&rest);
        }
    }
}
