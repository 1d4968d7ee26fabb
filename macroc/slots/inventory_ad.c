#include "slots/inventory_ad.h"

#include "classad/ad.h"

/* Returns NULL if a line of `text` is not an assignment of a valid expression. */
static const Ad *parse_ad(Arena *arena, AdDialect dialect, Str text)
{
    Ad *ad = ad_create(arena, nullptr);
    for (Str line, name; str_next_token(&text, "\n", &line);) {
        const Expr *expr = str_split_first(&line, '=', &name)
                               ? classad_parse(arena, line, dialect, nullptr)
                               : nullptr;
        if (!expr)
            return nullptr;
        ad_set_expr(ad, str_trim(name), expr);
    }
    return ad;
}

Inventory inventory_parse_ad(Arena *arena, AdDialect dialect, Str tag, Str text)
{
    Evaluation evaluation = {
        .arena = arena, .dialect = dialect, .my = parse_ad(arena, dialect, text)};
    AdValue detected = ad_evaluate_attribute(&evaluation, STR_JOIN(arena, STR("Detected"), tag));
    AdValue offline = ad_evaluate_attribute(&evaluation, STR_JOIN(arena, STR("Offline"), tag));
    Inventory inventory = {.detected = STR(""),
                           .offline = offline.type == AD_STRING ? offline.string : (Str){}};
    double count;
    if (detected.type == AD_STRING)
        inventory.detected = detected.string;
    else if (classad_convert_to_real(detected, &count))
        inventory.detected = str_printf(arena, "%.17g", count);
    return inventory;
}
