#include "base/host_ranges.h"
#include "support/harness.h"

static const struct ChangeRow {
    const char *name, *hosts;
    size_t max_length;
    const char *expected;
} rows[] = {
    {"none", "", STR_NONE, ""},
    {"one", "n01.org", STR_NONE, "n01.org"},
    {"unsorted and repeated", "n03.org n01.org n02.org n01.org", STR_NONE, "n[01-03].org"},
    {"gaps", "n1 n2 n4 n6 n7", STR_NONE, "n[1-2,4,6-7]"},
    {"growing width", "n9 n10 n11", STR_NONE, "n[9-11]"},
    {"padding that differs", "n9 n010", STR_NONE, "n[9,010]"},
    {"the number that varies", "r1-n7.dc2 r1-n8.dc2 r1-n9.dc2 r2-n7.dc2", STR_NONE,
     "r2-n7.dc2, r1-n[7-9].dc2"},
    {"addresses", "10.0.0.1 10.0.0.2", STR_NONE, "10.0.0.[1-2]"},
    {"no number", "n n1 cm n2", STR_NONE, "cm, n, n[1-2]"},
    {"a huge number", "n99999999999999999998 n99999999999999999999", STR_NONE,
     "n99999999999999999998, n99999999999999999999"},
    {"cut between families", "aaa bbb ccc ddd", 5, "aaa, bbb and 2 more"},
    {"cut within a family", "n1.x n3.x n5.x n7.x n8.x", 5, "n[1,3].x and 3 more"},
};

static void test_hosts_format_as_ranges(void **state)
{
    Fixture *fixture = *state;
    const struct ChangeRow *row = fixture->row;
    StrVec names = {};
    for (Str rest = str_from_c(row->hosts), name; str_next_item(&rest, &name);)
        VEC_PUSH(fixture->arena, &names, name);
    assert_string_equal(host_ranges_format(fixture->arena, &names, row->max_length).ptr,
                        row->expected);
}

int main(void)
{
    return RUN_ROWS(rows, test_hosts_format_as_ranges);
}
