/* The layout as lint and diff use it. */
#include "load/config.h"
#include "slots/layout.h"
#include "support/harness.h"

#include <math.h>

#define TYPE(n, text, count) "SLOT_TYPE_" #n " = " text "\nNUM_SLOTS_TYPE_" #n " = " #count "\n"

/* With no facts if `cpus` is NULL. */
static SlotLayout *compute_layout(Fixture *fixture, const char *text, const char *cpus,
                                  Version version)
{
    Arena *arena = fixture->arena;
    write_file(fixture, "config", text);
    SourceOptions tree = {.working_directory = str_from_c(fixture->directory), .native = true};
    VEC_PUSH(arena, &tree.inputs, str_from_c(get_scratch_path(fixture, "config")));
    Facts *facts = facts_create_remote(arena);
    if (cpus) {
        facts_set(facts, (Fact){STR("DETECTED_CPUS"), str_from_c(cpus), .is_known = true});
        facts_set(facts, (Fact){STR("DETECTED_MEMORY"), STR("8192"), .is_known = true});
    }
    ConfigOptions options = {source_manager_create(arena, &tree), release_get_by_version(version),
                             .allow_unknown_values = true};
    return layout_compute(startd_new(config_load(arena, &options, facts)), arena);
}

static const Version newest = {25, 14, 1}, older = {23, 9, 6};

static const struct Description {
    const char *name, *config, *cpus, *description, *overcommit;
} descriptions[] = {
    {"default", "", "4", "1 partitionable slot (4 CPUs, 8192 MiB)", ""},
    {"none", "NUM_SLOTS = 0", "4", "no slots", ""},
    {"runs", "MACHINE_RESOURCE_Tapes = 1\nNUM_SLOTS_TYPE_1 = 3", "3",
     "1 static slot (1 CPU, 2730 MiB, 1 Tapes), 2 static slots (1 CPU, 2730 MiB)", ""},
    {"broken", TYPE(1, "100%", 1) TYPE(2, "cpus=1, memory=1, disk=0, swap=0", 1), "4",
     "1 static slot (4 CPUs, 8192 MiB), 1 broken slot",
     "1 slot of type 2 and the types before need 5 CPUs, and the machine has 4 CPUs"},
    {"missing", TYPE(1, "cpus=1, memory=3000", 3), "4", "2 static slots (1 CPU, 3000 MiB)",
     "3 slots of type 1 need 9000 MiB of memory, and the machine has 8192 MiB"},
    {"exits", "MEMORY = 4GB", "4", "the startd exits: MEMORY is `4GB`, which is not a valid number",
     ""},
    {"exits on any host", "MEMORY = 4GB", nullptr,
     "the startd exits: MEMORY is `4GB`, which is not a valid number", ""},
    {"no facts", TYPE(1, "cpus=64, memory=1/3", 3), nullptr, "unknown without DETECTED_CPUS", ""},
    {"shares that no host has", TYPE(1, "cpus=1, memory=40%", 3), nullptr,
     "unknown without DETECTED_CPUS", "3 slots of type 1 need 120% of the machine's memory"},
    {"tenths add up", TYPE(1, "10%", 10), nullptr, "unknown without DETECTED_CPUS", ""},
};

static void test_layout_is_described(void **state)
{
    Fixture *fixture = *state;
    const struct Description *row = fixture->row;
    const SlotLayout *layout = compute_layout(fixture, row->config, row->cpus, newest);
    assert_str(fixture, layout_format_summary(layout, fixture->arena), row->description);
    assert_str(fixture, layout_describe_overcommit(layout, fixture->arena), row->overcommit);
}

static const struct Comparison {
    const char *name, *a, *b;
    bool is_equal;
} comparisons[] = {
    {"other words", "", "use FEATURE : PartitionableSlot", true},
    {"other types", TYPE(1, "1/4", 4), TYPE(2, "25%", 1) TYPE(5, "1/4", 3), true},
    {"kind", "", TYPE(1, "100%", 1), false},
    {"count", TYPE(1, "1/4", 4), TYPE(1, "1/4", 3), false},
    {"memory", "", "RESERVED_MEMORY = 1", false},
    {"a resource", "", "MACHINE_RESOURCE_Tapes = 1", false},
    {"none of it", "", "MACHINE_RESOURCE_Tapes = 0", true},
    {"ids", TYPE(1, "1/4", 1), TYPE(1, "1/4", 1) TYPE(2, "1/4", 1) "SLOT_TYPE_1_HIDDEN = true",
     false},
    {"one exits", "NUM_SLOTS = 0", "MEMORY = x", false},
};

static void test_layouts_are_compared(void **state)
{
    Fixture *fixture = *state;
    const struct Comparison *row = fixture->row;
    const SlotLayout *a = compute_layout(fixture, row->a, "4", newest),
                     *b = compute_layout(fixture, row->b, "4", newest);
    assert_int_equal(layout_is_equal(a, b), row->is_equal);
    assert_int_equal(layout_is_equal(b, a), row->is_equal);
}

static void test_items_have_source_spans(void **state)
{
    Fixture *fixture = *state;
    const SlotLayout *layout =
        compute_layout(fixture, "M = memory=4*2\n" TYPE(1, "cpus=1, $(M)", 1), "4", newest);
    const SlotType *type = layout->types.items;
    const SlotTypeItem *item = &type->parsed.items.items[1];
    assert_int_equal(item->defect, DEFECT_ARITHMETIC);
    Span span = slot_type_get_span(type, item->ignored);
    assert_str(fixture, span_get_text(span), "*2");
    assert_int_equal(compute_position(span).line, 1);
    assert_true(layout_has_static(layout) && !layout_has_partitionable(layout));
}

static const char *generate_random_config(Arena *arena, uint64_t *seed)
{
    static const char *const pieces[] = {"cpus=", "memory=", "disk=", "tapes=", "1",    "2",
                                         "0",     "1/8",     "25%",   "auto",   "min",  ", ",
                                         ", ",    " ",       "G",     "-",      "1e99", "nan",
                                         "inf",   "/",       "%",     ":",      "=",    "."};
    Buf text = {.arena = arena};
    buf_add_c(&text, "DISK = 100000\nMACHINE_RESOURCE_Tapes = a b c\n");
    for (int type = 1; type <= 3; type++) {
        buf_printf(&text, "\nNUM_SLOTS_TYPE_%d = %u\nSLOT_TYPE_%d = ", type,
                   generate_random(seed, 3), type);
        for (uint32_t left = generate_random(seed, 5); left; left--)
            buf_add_c(&text, pieces[generate_random(seed, COUNT(pieces))]);
    }
    return buf_get_c_string(&text);
}

static void test_allocation_never_exceeds_totals(void **state)
{
    Fixture *fixture = *state;
    int with_slots = 0;
    for (uint64_t round = 1, seed = 1; round <= 1500; round++) {
        ArenaMark mark = arena_get_mark(fixture->arena);
        const SlotLayout *layout =
            compute_layout(fixture, generate_random_config(fixture->arena, &seed), "16",
                           round % 2 ? newest : older);
        with_slots += layout->slot_count > 0;
        for (size_t i = 0; i < layout->resources.count; i++) {
            double allocated = 0;
            VEC_EACH (run, &layout->runs) {
                assert_true(run->amounts[i] >= 0 || !layout->resources.items[i].is_known);
                allocated += run->amounts[i] * (double)run->count;
            }
            /* Older releases round each slot's disk up. */
            double tolerance = i == RESOURCE_DISK ? (double)layout->slot_count : 0;
            if (i == RESOURCE_CPUS)
                allocated =
                    floor(allocated); /* `minimal` slots get a fraction that is not charged */
            assert_true(!layout->resources.items[i].is_known ||
                        allocated <= (double)layout->resources.items[i].total + tolerance);
        }
        assert_true(layout_is_equal(layout, layout_clone(layout, fixture->arena)));
        arena_rewind(fixture->arena, mark);
    }
    assert_true(with_slots > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_items_have_source_spans),
                                       TEST(test_allocation_never_exceeds_totals)};
    return RUN_ROWS(descriptions, test_layout_is_described) |
           RUN_ROWS(comparisons, test_layouts_are_compared) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
