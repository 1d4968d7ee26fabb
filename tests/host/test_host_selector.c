#include "host/host_pattern.h"
#include "host/host_selector.h"
#include "support/harness.h"

static const struct SelectorRow {
    const char *selector, *name;
    bool expected;
} selector_rows[] = {
    {"node1.example.org", "NODE1.example.org", true},
    {"node1", "node1.example.org", true},
    {"node", "node1.example.org", false},
    {"node1.example", "node1.example.org", false},
    {"10", "10.0.0.1", false},
    {"10.0.0.[1-9]", "10.0.0.1", true},
    {"*.org", "node1.example.org", true},
    {"n*1", "node1.example.org", true},
    {"node?", "node12", false},
    {"node[01-04,07]", "node07.example.org", true},
    {"node[01-04,07]", "node05", false},
    {"node[01-04]", "node1", false},
    {"node[1-20]", "node01", false},
    {"node[1:9:2]", "node4", false},
    {"node[1-20]0", "node100", true},
    {"r[a:c]*", "RB7", true},
    {"r[A:C]", "rd", false},
    {"node[1", "node1", false},
    {"*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false},
};

static void test_selector_matches(void **state)
{
    const struct SelectorRow *row = ((Fixture *)*state)->row;
    assert_int_equal(host_name_matches(str_from_c(row->name), str_from_c(row->selector)),
                     row->expected);
}

static void test_pattern_matches_exactly_its_expansion(void **state)
{
    Arena *arena = ((Fixture *)*state)->arena;
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        unsigned first = generate_random(&seed, 10), last = first + generate_random(&seed, 20);
        unsigned step = 1 + generate_random(&seed, 3), single = 30 + generate_random(&seed, 9);
        Str pattern = str_printf(arena, "n[%02u:%02u:%u,%u]", first, last, step, single);
        size_t count, index = 0;
        assert_null(host_pattern_count_hosts(pattern, &count));
        for (unsigned number = 0; number < 40; number++) {
            Str name = str_printf(arena, "n%02u", number);
            HostName storage;
            if (host_name_matches(name, pattern))
                assert_true(
                    str_equal(host_pattern_get_name(pattern, count, index++, &storage), name));
        }
        assert_int_equal(index, count);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_pattern_matches_exactly_its_expansion)};
    return RUN_ROWS(selector_rows, test_selector_matches) +
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
