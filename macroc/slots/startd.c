#include "slots/startd.h"

static constexpr size_t MAX_TYPE_DIGITS = 9;

/* Consumes a decimal number without leading zeros from the start of `*name`. */
static bool consume_number(Str *name, int *number)
{
    size_t digits = 0;
    while (digits < name->len && is_digit(name->ptr[digits]))
        digits++;
    int64_t value;
    if (digits > MAX_TYPE_DIGITS || (digits > 1 && name->ptr[0] == '0') ||
        !str_parse_int(str_slice(*name, 0, digits), &value))
        return false;
    *number = (int)value;
    *name = str_skip(*name, digits);
    return true;
}

static bool consume_prefix(Str *name, Str prefix)
{
    bool found = str_has_prefix_nocase(*name, prefix);
    if (found)
        *name = str_skip(*name, prefix.len);
    return found;
}

/* Records the type, possibly as a duplicate, if the knob `name` has an effect on its own. */
static void record_slot_type(Startd *startd, Str name)
{
    int number;
    if ((consume_prefix(&name, STR("SLOT_TYPE_")) ||
         consume_prefix(&name, STR("NUM_SLOTS_TYPE_"))) &&
        consume_number(&name, &number) && (!name.len || str_equal_nocase(name, STR("_BACKFILL"))))
        VEC_PUSH(startd->config->arena, &startd->types, (TypeKnobs){.number = number});
}

static void add_custom_resource(Startd *startd, Str tag)
{
    VEC_EACH (custom, &startd->custom_resources)
        if (str_equal_nocase(custom->tag, tag))
            return;
    if (startd->custom_resources.count <= LIMIT_RESOURCES)
        VEC_PUSH(startd->config->arena, &startd->custom_resources, (CustomKnobs){.tag = tag});
}

/* The startd lists the plain names, so one that is set only with a prefix is not found. */
static void record_custom_resource(Startd *startd, const Symbol *symbol)
{
    Str tag = symbol->name;
    if (!consume_prefix(&tag, STR("MACHINE_RESOURCE_")) || str_equal_nocase(tag, STR("NAMES")) ||
        !assignment_table_get_latest(startd->view->table, symbol))
        return;
    consume_prefix(&tag, STR("INVENTORY_"));
    if (tag.len)
        add_custom_resource(startd, tag);
}

static Symbol *find_joined_symbol(Config *config, const char *prefix, Str middle,
                                  const char *suffix)
{
    ArenaMark mark = arena_get_mark(config->scratch);
    Buf name = {.arena = config->scratch};
    buf_add_c(&name, prefix);
    buf_add(&name, middle);
    buf_add_c(&name, suffix);
    Symbol *symbol = config_find_symbol(config, buf_get_str(&name));
    arena_rewind(config->scratch, mark);
    return symbol;
}

static int compare_types(const void *a, const void *b)
{
    return ((const TypeKnobs *)a)->number - ((const TypeKnobs *)b)->number;
}

static void find_type_knobs(Startd *startd)
{
    Config *config = startd->config;
    VEC_SORT(&startd->types, compare_types);
    size_t kept_count = 0;
    VEC_EACH (type, &startd->types) {
        if (kept_count && startd->types.items[kept_count - 1].number == type->number)
            continue;
        Buf digits = {.arena = config->arena};
        buf_add_int(&digits, type->number);
        Str n = buf_finish(&digits);
        startd->types.items[kept_count++] = (TypeKnobs){
            .number = type->number,
            .text = find_joined_symbol(config, "SLOT_TYPE_", n, ""),
            .count = find_joined_symbol(config, "NUM_SLOTS_TYPE_", n, ""),
            .partitionable = find_joined_symbol(config, "SLOT_TYPE_", n, "_PARTITIONABLE"),
            .backfill = find_joined_symbol(config, "SLOT_TYPE_", n, "_BACKFILL"),
            .hidden = find_joined_symbol(config, "SLOT_TYPE_", n, "_HIDDEN"),
            .name_prefix = find_joined_symbol(config, "SLOT_TYPE_", n, "_NAME_PREFIX"),
        };
    }
    startd->types.count = kept_count;
}

static void find_custom_knobs(Startd *startd)
{
    Config *config = startd->config;
    VEC_EACH (custom, &startd->custom_resources) {
        custom->amount = find_joined_symbol(config, "MACHINE_RESOURCE_", custom->tag, "");
        custom->inventory =
            find_joined_symbol(config, "MACHINE_RESOURCE_INVENTORY_", custom->tag, "");
        custom->offline = find_joined_symbol(config, "OFFLINE_MACHINE_RESOURCE_", custom->tag, "");
        custom->detected =
            config_intern_symbol(config, STR_JOIN(config->arena, STR("DETECTED_"), custom->tag));
    }
}

Startd *startd_new(Config *config)
{
    Startd *startd = NEW(config->arena, Startd);
    *startd = (Startd){
        .config = config,
        .view = config_get_view_by_name(config, STR("STARTD"), config->options.local_name),
        .num_cpus = config_intern_symbol(config, STR("NUM_CPUS")),
        .detected_memory = config_intern_symbol(config, STR("DETECTED_MEMORY")),
        .memory = config_find_symbol(config, STR("MEMORY")),
        .reserved_memory = config_find_symbol(config, STR("RESERVED_MEMORY")),
        .disk = config_find_symbol(config, STR("DISK")),
        .resource_names = config_find_symbol(config, STR("MACHINE_RESOURCE_NAMES")),
        .num_slots = config_find_symbol(config, STR("NUM_SLOTS")),
        .max_slot_types = config_find_symbol(config, STR("MAX_SLOT_TYPES")),
        .failure_mode = config_find_symbol(config, STR("SLOT_CONFIG_FAILURE_MODE")),
        .daemon_ad = config_find_symbol(config, STR("ENABLE_STARTD_DAEMON_AD")),
        .gpu_count = config_find_symbol(config, STR("GPU_COUNT")),
    };
    VEC_PUSH(config->arena, &startd->types, (TypeKnobs){.number = 0});
    add_custom_resource(startd, STR("GPUs"));
    for (size_t id = 0; id < config_count_symbols(config); id++) {
        const Symbol *symbol = config_get_symbol(config, id);
        if (symbol->name.len <= STR("SLOT_TYPE_").len)
            continue;
        char first = uppercase_char(symbol->name.ptr[0]);
        if (first == 'S' || first == 'N')
            record_slot_type(startd, symbol->name);
        else if (first == 'M')
            record_custom_resource(startd, symbol);
    }
    find_type_knobs(startd);
    find_custom_knobs(startd);
    return startd;
}
