#include "flat/conditional.h"

bool variants_are_equal(const Variant *first, const Variant *second)
{
    if (first->is_unassigned || second->is_unassigned)
        return first->is_unassigned == second->is_unassigned;
    return str_equal(first->text, second->text) &&
           !first->value->raw.len == !second->value->raw.len;
}

bool variants_need_conditions(const Config *config, Variants variants)
{
    bool is_different = false;
    bool prevents_helper = false;
    for (size_t i = 0; i < variants.count; i++) {
        const Variant *variant = &variants.items[i];
        is_different |= !variants_are_equal(variant, variants.items);
        prevents_helper |= variant->is_unassigned ||
                           variant->value->flags & VALUE_HAS_UNRESOLVED_SELF ||
                           (config->is_drop_in && !variant->value->raw.len);
    }
    return is_different && prevents_helper;
}

bool variant_split_at_self(const Symbol *symbol, const Variant *variant, Str *before, Str *after)
{
    Reference reference;
    *after = variant->text;
    if (!(variant->value->flags & VALUE_HAS_UNRESOLVED_SELF) ||
        !reference_find_next(after, &reference))
        return false;
    *before = str_slice(variant->text, 0, (size_t)(reference.text.ptr - variant->text.ptr));
    return reference.kind == REFERENCE_MACRO && !reference.has_default &&
           str_equal_nocase(reference.name, symbol->name) && !str_has_char(*before, '$') &&
           !str_has_char(*after, '$');
}
