#include "slots/slot_type.h"

#include <math.h>

static constexpr double MINIMAL_SHARE = 1.0 / 128;
#define WHITESPACE " \t\r\n"

typedef struct {
    Arena *arena;
    const Resources *resources;
    Version version;
} SlotTypeParser;

/* Returns the number that atof() reads from `text`, and sets `*rest` to the unparsed remainder. */
static double parse_leading_number(Arena *arena, Str text, Str *rest)
{
    const char *start = arena_copy_c_string(arena, text);
    char *end;
    double number = strtod(start, &end);
    *rest = str_trim(str_skip(text, (size_t)(end - start)));
    return isnan(number) ? 0 : fmax(fmin(number, 1e18), -1e18);
}

static void record_defect(SlotTypeItem *item, ItemDefect defect)
{
    bool is_worse = defect >= DEFECT_FIRST_FATAL && item->defect < DEFECT_FIRST_FATAL;
    if (item->defect == DEFECT_NONE || is_worse)
        item->defect = defect;
}

static bool is_minimal(Str text)
{
    return str_equal_nocase(text, STR("min")) || str_equal_nocase(text, STR("minimal"));
}

/* Records `rest`, the text after a number, which the startd ignores. */
static void record_trailing_text(SlotTypeItem *item, Str rest)
{
    if (!rest.len)
        return;
    item->ignored = rest;
    if (rest.len == item->written_amount.len)
        record_defect(item, DEFECT_NOT_A_NUMBER);
    else if (str_has_char(rest, '='))
        record_defect(item, DEFECT_MISSING_COMMA);
    else
        record_defect(item, strchr("+-*/", rest.ptr[0]) ? DEFECT_ARITHMETIC : DEFECT_TRAILING_TEXT);
}

static double parse_ratio(const SlotTypeParser *parser, SlotTypeItem *item, Str text)
{
    Str numerator, after_numerator, after_denominator, denominator = text;
    str_split_first(&denominator, '/', &numerator);
    double dividend = parse_leading_number(parser->arena, numerator, &after_numerator);
    double divisor = parse_leading_number(parser->arena, denominator, &after_denominator);
    if (divisor == 0) {
        record_defect(item, version_has_feature(parser->version, FEATURE_SLOT_FAILURE_MODE)
                                ? DEFECT_NOT_A_NUMBER
                                : DEFECT_ZERO_DENOMINATOR);
        return 0;
    }
    record_trailing_text(item, after_numerator.len
                                   ? str_skip(text, (size_t)(after_numerator.ptr - text.ptr))
                                   : after_denominator);
    if (dividend / divisor > 1)
        record_defect(item, DEFECT_RATIO_ABOVE_ONE);
    return dividend / divisor;
}

/* Returns 1 for K, 2 for M and so on, or 0 if `text` does not start with a unit. */
static int get_unit_exponent(Str text)
{
    size_t at = text.len ? str_find_char(STR("KMGTP"), uppercase_char(text.ptr[0])) : STR_NONE;
    return at == STR_NONE ? 0 : (int)at + 1;
}

static bool is_size_resource(const SlotTypeItem *item)
{
    return item->resource >= RESOURCE_MEMORY && item->resource <= RESOURCE_SWAP;
}

static double parse_quantity(const SlotTypeParser *parser, SlotTypeItem *item, Str text)
{
    Str rest;
    double number = parse_leading_number(parser->arena, text, &rest);
    int power = is_size_resource(item) && rest.len < text.len ? get_unit_exponent(rest) : 0;
    if (!power) {
        record_trailing_text(item, rest);
        return number;
    }
    while (rest.len && is_alpha(rest.ptr[0]))
        rest = str_skip(rest, 1);
    record_trailing_text(item, str_trim(rest));
    power -= item->resource == RESOURCE_MEMORY ? 2 : 1;
    if (power < 0 ||
        (power > 0 && !version_has_feature(parser->version, FEATURE_SLOT_TYPE_UNITS))) {
        record_defect(item, DEFECT_UNIT_IGNORED);
        return number;
    }
    if (power > 0 && number != trunc(number))
        record_defect(item, DEFECT_FRACTION_DROPPED);
    return fmin(ldexp(trunc(number), 10 * power), 1e18);
}

static Amount parse_amount(const SlotTypeParser *parser, SlotTypeItem *item)
{
    Str text = item->written_amount;
    if (str_equal_nocase(text, STR("auto")) || str_equal_nocase(text, STR("automatic")))
        return (Amount){AMOUNT_AUTO, 0};
    if (is_minimal(text))
        return (Amount){AMOUNT_SHARE, MINIMAL_SHARE};
    if (str_has_char(text, '%')) {
        Str rest;
        double percent = parse_leading_number(parser->arena, text, &rest);
        record_trailing_text(item,
                             str_has_prefix(rest, STR("%")) ? str_trim(str_skip(rest, 1)) : rest);
        return (Amount){AMOUNT_SHARE, percent / 100};
    }
    if (str_has_char(text, '/'))
        return (Amount){AMOUNT_SHARE, parse_ratio(parser, item, text)};
    double quantity = parse_quantity(parser, item, text);
    if (quantity < 0) {
        record_defect(item, DEFECT_NEGATIVE);
        return (Amount){AMOUNT_SHARE, version_has_feature(parser->version, FEATURE_SLOT_TYPE_UNITS)
                                          ? 0
                                          : -quantity};
    }
    return (Amount){quantity > 0 ? AMOUNT_ABSOLUTE : AMOUNT_SHARE, quantity};
}

static int find_resource(const Resources *resources, Str name)
{
    static const struct {
        char word[14];
        uint8_t resource;
    } words[] = {{"cpus", RESOURCE_CPUS},          {"ram", RESOURCE_MEMORY},
                 {"memory", RESOURCE_MEMORY},      {"swap", RESOURCE_SWAP},
                 {"virtualmemory", RESOURCE_SWAP}, {"disk", RESOURCE_DISK}};
    int found = resource_find_by_tag(resources, name);
    for (size_t i = 0; i < COUNT(words) && found < 0; i++)
        if (str_has_prefix_nocase(str_from_c(words[i].word), name))
            found = words[i].resource;
    return found < 0 ? ITEM_UNKNOWN : found;
}

static SlotTypeItem parse_bare_item(const SlotTypeParser *parser, Str text)
{
    SlotTypeItem item = {text, str_slice(text, 0, 0), text, .resource = ITEM_BARE};
    item.amount = parse_amount(parser, &item);
    if (item.amount.kind == AMOUNT_ABSOLUTE || item.amount.number > 1)
        record_defect(&item, DEFECT_BARE_NUMBER);
    return item;
}

static SlotTypeItem parse_item(const SlotTypeParser *parser, Str text)
{
    Str name, amount, constraint = text;
    if (!str_split_first(&constraint, '=', &name))
        return parse_bare_item(parser, text);
    str_split_first(&constraint, ':', &amount);
    SlotTypeItem item = {text, str_trim(name), str_trim(amount),
                         .resource = find_resource(parser->resources, str_trim(name))};
    if (!item.written_amount.len) {
        record_defect(&item, DEFECT_EMPTY);
        return item;
    }
    item.amount = parse_amount(parser, &item);
    bool is_absolute = item.amount.kind == AMOUNT_ABSOLUTE;
    if (item.resource == ITEM_UNKNOWN)
        record_defect(&item, is_absolute ? DEFECT_UNKNOWN_RESOURCE : DEFECT_UNKNOWN_IGNORED);
    if (is_absolute && !version_has_feature(parser->version, FEATURE_ABSOLUTE_DISK) &&
        (item.resource == RESOURCE_DISK || item.resource == RESOURCE_SWAP))
        record_defect(&item, DEFECT_ABSOLUTE_DISK);
    return item;
}

static const char *get_separators(Str text, Version version)
{
    if (str_has_char(text, '\n'))
        return "\n";
    if (!version_has_feature(version, FEATURE_SLOT_TYPE_UNITS))
        return "," WHITESPACE;
    return str_has_char(text, ',') ? "," : WHITESPACE;
}

/* The last item for a resource wins, and the last bare one serves the rest. */
static void choose_amounts(Arena *arena, ParsedSlotType *type, size_t resource_count)
{
    const SlotTypeItem **winners = NEW_ARRAY(arena, const SlotTypeItem *, resource_count + 1);
    const SlotTypeItem **named = winners - ITEM_BARE;
    for (size_t i = type->items.count; i-- > 0;) {
        SlotTypeItem *item = &type->items.items[i];
        if (item->defect >= DEFECT_FIRST_FATAL)
            type->bad = item;
        if (item->resource == ITEM_UNKNOWN)
            continue;
        if (named[item->resource])
            record_defect(item, DEFECT_OVERRIDDEN);
        else
            named[item->resource] = item;
    }
    const SlotTypeItem *bare = named[ITEM_BARE];
    type->amounts = NEW_ARRAY(arena, Amount, resource_count);
    for (size_t i = 0; i < resource_count; i++)
        if (named[i] || bare)
            type->amounts[i] = (named[i] ? named[i] : bare)->amount;
    type->names_cpus = named[RESOURCE_CPUS];
    type->names_disk = named[RESOURCE_DISK];
    type->names_memory = named[RESOURCE_MEMORY];
    type->allows_fractional_cpus = bare && is_minimal(bare->text);
}

ParsedSlotType slot_type_parse(Arena *arena, Str text, const Resources *resources, Version version)
{
    SlotTypeParser parser = {arena, resources, version};
    ParsedSlotType type = {.text = text};
    Str rest = str_trim(text), item;
    const char *delimiters = get_separators(rest, version);
    while (str_next_token(&rest, delimiters, &item))
        if (str_trim(item).len)
            VEC_PUSH(arena, &type.items, parse_item(&parser, str_trim(item)));
    choose_amounts(arena, &type, resources->count);
    return type;
}

static Str describe_amount(Arena *arena, Amount amount)
{
    if (amount.kind == AMOUNT_SHARE && amount.number != 0)
        return str_printf(arena, "%.6g%% of the machine's", amount.number * 100);
    return str_printf(arena, "%.15g", amount.number);
}

Str item_describe_defect(Arena *arena, const SlotTypeItem *item)
{
    Str text = format_excerpt(arena, item->text), name = format_excerpt(arena, item->name);
    Str ignored = format_excerpt(arena, item->ignored);
    Str amount = describe_amount(arena, item->amount), tail;
    switch (item->defect) {
    case DEFECT_NONE:
        return STR("");
    case DEFECT_MISSING_COMMA:
        tail = str_printf(arena, "is one item: `%.*s` is lost, and the amount is %.*s",
                          STR_ARG(ignored), STR_ARG(amount));
        break;
    case DEFECT_ARITHMETIC:
        tail = str_printf(arena, "is not evaluated: the amount is %.*s", STR_ARG(amount));
        break;
    case DEFECT_TRAILING_TEXT:
        tail = str_printf(arena, "is read without `%.*s`: the amount is %.*s", STR_ARG(ignored),
                          STR_ARG(amount));
        break;
    case DEFECT_RATIO_ABOVE_ONE:
        tail = str_printf(arena, "is a share, not a division: it requests %.6g machines",
                          item->amount.number);
        break;
    case DEFECT_NOT_A_NUMBER:
        tail = STR("has no valid amount, and counts as 0");
        break;
    case DEFECT_UNIT_IGNORED:
        tail = str_printf(arena, "is read without its unit, as %.*s %s", STR_ARG(amount),
                          item->resource == RESOURCE_MEMORY ? "MiB" : "KiB");
        break;
    case DEFECT_FRACTION_DROPPED:
        tail = str_printf(arena, "loses its fraction before the unit applies: it is %.*s %s",
                          STR_ARG(amount), item->resource == RESOURCE_MEMORY ? "MiB" : "KiB");
        break;
    case DEFECT_NEGATIVE:
        tail = str_printf(arena, "is negative, and is read as %.*s", STR_ARG(amount));
        break;
    case DEFECT_UNKNOWN_IGNORED:
        tail = str_printf(arena, "is ignored: `%.*s` is not a known resource", STR_ARG(name));
        break;
    case DEFECT_OVERRIDDEN:
        tail = STR("is replaced by a later item");
        break;
    case DEFECT_UNKNOWN_RESOURCE:
        tail = str_printf(arena, "requests `%.*s`, which is not a known resource", STR_ARG(name));
        break;
    case DEFECT_EMPTY:
        tail = STR("has no amount; spaces around `=` may have split the item");
        break;
    case DEFECT_BARE_NUMBER:
        tail = STR("has no resource name, and is not a valid share such as 25% or 1/4");
        break;
    case DEFECT_ABSOLUTE_DISK:
        tail = STR("is an absolute amount, and this release takes only a share of disk or swap");
        break;
    default:
        tail = STR("divides by zero");
    }
    return str_printf(arena, "`%.*s` %.*s", STR_ARG(text), STR_ARG(tail));
}
