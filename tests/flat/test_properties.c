/* Seeded random trees: the flat file reads as its sources do, and a pool gives each host the file
 * that it would get alone. */
#include "support/harness.h"

enum { TREES = 60, HOSTS = 24 };

static const char *pick_random_choice(uint64_t *seed, const char *const *choices, size_t count)
{
    return choices[generate_random(seed, (uint32_t)count)];
}

#define PICK(seed, ...)                                                                            \
    pick_random_choice(seed, (const char *const[]){__VA_ARGS__},                                   \
                       COUNT(((const char *const[]){__VA_ARGS__})))

/* A knob refers only to itself and to those after it, so cycles cannot occur. */
static void add_value(Buf *text, uint64_t *seed, char own)
{
    for (uint32_t pieces = generate_random(seed, 4); pieces--;) {
        char later = (char)(own + 1 + (char)generate_random(seed, 3));
        switch (generate_random(seed, 7)) {
        case 0:
            buf_printf(text, "$(K%c)", own);
            break;
        case 1:
            buf_printf(text, "$(K%c)", later);
            break;
        case 2:
            buf_printf(text, "$(K%c:d)", later);
            break;
        case 3:
            buf_printf(text, "$Fn(K%c)", later);
            break;
        case 4:
            buf_add_c(text, PICK(seed, "$(RACK)", "$(MEMORY)", "$(HOSTNAME)", "$(NUM_CPUS)",
                                 "$(IsStartd)", "$(K_$(RACK))"));
            break;
        default:
            buf_add_c(text,
                      PICK(seed, "1", " x ", "2+2", "a/b.c", "$$(M)", "$(DOLLAR)(KZ)", "\\ #"));
        }
    }
}

static const char *generate_random_config(Arena *arena, uint64_t *seed)
{
    Buf text = {.arena = arena};
    buf_add_c(&text, "K_1 = one\nVM_MEMORY = $(MEMORY) / 2\ninclude ifexist : $(HOSTNAME).own\n");
    for (unsigned open = 0, lines = 14; lines || open; lines -= lines > 0) {
        uint32_t roll = lines ? generate_random(seed, 10) : 1;
        if (roll == 0) {
            buf_printf(&text, "if %s\n",
                       PICK(seed, "$(IsStartd)", "!$(IsSchedd)", "defined KB", "defined RACK",
                            "$(BIG:0)", "defined KD"));
            open++;
        } else if (roll <= 2 && open) {
            buf_add_c(&text, "endif\n");
            open--;
        } else {
            char own = (char)('A' + generate_random(seed, 5));
            buf_printf(&text, "%sK%c = ", PICK(seed, "", "", "", "", "STARTD.", "two."), own);
            add_value(&text, seed, own);
            buf_add_char(&text, '\n');
        }
    }
    return buf_get_c_string(&text);
}

static void write_pool(Fixture *fixture, uint64_t *seed)
{
    Buf pool = {.arena = fixture->arena};
    buf_add_c(&pool, "hosts:\n");
    for (unsigned host = 0; host < HOSTS; host++)
        buf_printf(&pool, "  h%u: {DETECTED_CPUS: %u%s%s%s}\n", host, 1 + generate_random(seed, 3),
                   PICK(seed, ", DETECTED_MEMORY: 4096", ", DETECTED_MEMORY: 9000", ""),
                   PICK(seed, "", ", RACK: 1", ", RACK: 2", ", RACK: ''"),
                   PICK(seed, "", ", BIG: 0", ", BIG: 1"));
    write_file(fixture, "pool.yaml", buf_get_c_string(&pool));
    write_file(fixture, "h3.own", "KE = own\n");
    write_file(fixture, "h7.own", "NUM_CPUS = 9\n");
}

static void test_pool_output_matches_single_host(void **state)
{
    Fixture *fixture = *state;
    for (uint64_t tree = 0, seed = 1; tree < TREES / 3; tree++) {
        write_pool(fixture, &seed);
        write_file(fixture, "c", generate_random_config(fixture->arena, &seed));
        assert_status(
            MACROC(fixture, "compile", "--no-lint", "c", "--pool", "pool.yaml", "-o", "out"), 0);
        for (unsigned host = 0; host < HOSTS; host++) {
            const char *name = str_printf(fixture->arena, "h%u", host).ptr;
            RunResult single_host =
                MACROC(fixture, "compile", "--no-lint", "c", "--pool", "pool.yaml", "--host", name);
            assert_string_equal(
                read_file(fixture, str_printf(fixture->arena, "out/%s.conf", name).ptr),
                single_host.out);
        }
    }
}

static const char *get_knob_values(Fixture *fixture, const char *root, const char *dialect,
                                   const char *subsystem, const char *local_name)
{
    return MACROC(fixture, "get", "-c", root, dialect, "--subsystem", subsystem, "--local-name",
                  local_name, "--fact=DETECTED_MEMORY=4096", "--fact=RACK=1", "--format=json", "KA",
                  "KB", "KC", "KD", "KE")
        .out;
}

static void test_flat_file_matches_sources(void **state)
{
    static const char *const daemons[][2] = {{"TOOL", "TOOL"},
                                             {"STARTD", "STARTD"},
                                             {"SCHEDD", "SCHEDD"},
                                             {"STARTD", "two"},
                                             {"SCHEDD", "two"}};
    Fixture *fixture = *state;
    for (uint64_t tree = 0, seed = 2; tree < TREES; tree++) {
        const char *sources = generate_random_config(fixture->arena, &seed);
        write_file(fixture, "c", sources);
        assert_status(MACROC(fixture, "compile", "--no-lint", "c", "-o", "flat",
                             "--fact=DETECTED_MEMORY=4096", "--fact=RACK=1"),
                      0);
        for (size_t i = 0; i < COUNT(daemons); i++) {
            const char *expected =
                get_knob_values(fixture, "c", "--color=never", daemons[i][0], daemons[i][1]);
            const char *actual =
                get_knob_values(fixture, "flat", "--native", daemons[i][0], daemons[i][1]);
            assert_contains(expected, "KA");
            if (strcmp(actual, expected) != 0)
                fail_msg("as %s %s:\n%s%s%s", daemons[i][0], daemons[i][1], sources, expected,
                         actual);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_pool_output_matches_single_host),
                                       TEST(test_flat_file_matches_sources)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
