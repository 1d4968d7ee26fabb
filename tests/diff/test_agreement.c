/* `diff` reports a knob exactly when `get` differs: on random sites and edits, for each host of a
 * pool, a daemon chosen at random, and every name that has a value, the defaults among them. */
#include "base/map.h"
#include "base/yaml.h"
#include "support/harness.h"

#ifndef SEEDS
#define SEEDS 60
#endif

/* Excludes the knob whose default draws a random number. */
#define PLAIN_NAMES "^(?!PERIODIC_CHECKPOINT$)[^.]*$"

enum { LINES = 14 };

/* A value refers only to earlier names, or to its own, so cycles cannot occur. */
static const char *const names[] = {
    "N0",        "N1",         "MEMORY", "N2",        "NUM_CPUS", "N3", "MAX_DEFAULT_LOG",
    "VM_MEMORY", "UID_DOMAIN", "START",  "LOCAL_DIR",
};
static const char *const hosts[] = {"ant", "bee", "cow", "dog"};
static const char *const daemons[] = {"TOOL", "STARTD", "SCHEDD"};
static const char *const conditions[] = {"defined N1", "defined RACK", "$(IsStartd)",
                                         "$INT(BIG)",  "true",         "version >= 24.0"};
static const char *const others[] = {"# a comment",
                                     "use ROLE : Submit",
                                     "use POLICY : Always_Run_Jobs",
                                     "NETWORK_HOSTNAME = h.example.org",
                                     "COUNT_HYPERTHREAD_CPUS = false",
                                     "RESERVED_MEMORY = 0",
                                     "RACK = $(RACK:7)",
                                     "RACK = 1",
                                     "N0 ="};

#define PICK(seed, array) (array)[generate_random(seed, COUNT(array))]

static void add_term(Buf *line, uint64_t *seed, uint32_t own)
{
    static const char *const leaves[] = {
        "1", "2", "16", "$(DETECTED_CPUS)", "$(RACK:3)", "$INT(DETECTED_MEMORY)"};
    uint32_t form = generate_random(seed, 5);
    if (form < 2)
        buf_add_c(line, PICK(seed, leaves));
    else
        buf_printf(line, form == 2 ? "$(%s:4)" : "$(%s)", names[generate_random(seed, own + 1)]);
}

static const char *generate_random_line(Arena *arena, uint64_t *seed)
{
    if (!generate_random(seed, 5))
        return PICK(seed, others);
    Buf line = {.arena = arena};
    bool is_conditional = !generate_random(seed, 4);
    if (is_conditional)
        buf_printf(&line, "if %s\n", PICK(seed, conditions));
    uint32_t own = generate_random(seed, COUNT(names));
    bool has_prefix = own && !generate_random(seed, 5);
    if (has_prefix)
        buf_printf(&line, "%s.", PICK(seed, daemons));
    buf_printf(&line, "%s = ", names[own]);
    for (uint32_t terms = 1 + generate_random(seed, 2); terms--;) {
        add_term(&line, seed, own - has_prefix);
        buf_add_c(&line, terms ? " * " : "");
    }
    buf_add_c(&line, is_conditional ? "\nendif" : "");
    return buf_get_c_string(&line);
}

static void write_site(Fixture *fixture, const char *name, const char *const *lines)
{
    Buf text = {.arena = fixture->arena};
    buf_add_c(&text, "BIG = $(DETECTED_MEMORY) > 2500\n");
    for (size_t i = 0; i < LINES; i++)
        buf_printf(&text, "%s\n", lines[i]);
    write_file(fixture, name, buf_get_c_string(&text));
}

static void write_sites(Fixture *fixture, uint64_t *seed)
{
    const char *lines[LINES];
    for (size_t i = 0; i < LINES; i++)
        lines[i] = generate_random_line(fixture->arena, seed);
    write_site(fixture, "old", lines);
    for (uint32_t edits = 1 + generate_random(seed, 3); edits--;) {
        const char **line = &PICK(seed, lines), **other = &PICK(seed, lines);
        const char *replaced = *line;
        *line = generate_random(seed, 3) ? generate_random_line(fixture->arena, seed) : *other;
        *other = *line == *other ? replaced : *other;
    }
    write_site(fixture, "new", lines);
}

static const YamlNode *parse_run_output(Fixture *fixture, RunResult run)
{
    YamlError yaml_error;
    assert_status(run, 0);
    const YamlNode *node = yaml_read_document(fixture->arena, str_from_c(run.out), 0, &yaml_error);
    assert_non_null(node);
    return node;
}

static Str get_node_text(const YamlNode *node)
{
    return node && node->kind == YAML_IS_SCALAR ? node->text : STR("");
}

static bool has_list_item(const YamlNode *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (str_equal(list->items[i]->text, str_from_c(name)))
            return true;
    return false;
}

static bool is_member_true(const YamlNode *row, const char *key)
{
    return str_equal(yaml_get_member(row, key)->text, STR("true"));
}

static bool has_host(const YamlNode *row, const char *host)
{
    return str_find(yaml_get_member(row, "hosts")->text, str_from_c(host)) != STR_NONE;
}

/* By knob, the row or variant with its old and new values. */
static Map collect_reported_changes(Arena *arena, const YamlNode *changes, const char *host,
                                    const char *daemon)
{
    Map found = {.arena = arena};
    for (size_t i = 0; i < changes->count; i++) {
        const YamlNode *row = changes->items[i], *texts = row;
        const YamlNode *variants = yaml_get_member(row, "variants");
        if (!has_host(row, host) || (is_member_true(row, "general")
                                         ? has_list_item(yaml_get_member(row, "except"), daemon)
                                         : !has_list_item(yaml_get_member(row, "daemons"), daemon)))
            continue;
        assert_true(yaml_get_member(row, "causes")->count > 0);
        for (size_t v = 0; variants && v < variants->count; v++)
            texts = has_host(variants->items[v], host) ? variants->items[v] : texts;
        assert_null(map_get(&found, yaml_get_member(row, "knob")->text));
        map_put(&found, yaml_get_member(row, "knob")->text, (void *)texts);
    }
    return found;
}

static Map get_knob_values(Fixture *fixture, const char *site, const char *host, const char *daemon)
{
    const YamlNode *all = parse_run_output(
        fixture, MACROC(fixture, "get", "--match", PLAIN_NAMES, "-c", site, "--pool", "pool.yaml",
                        "--host", host, "--subsystem", daemon, "--format", "json"));
    Map values = {.arena = fixture->arena};
    for (size_t i = 0; i < all->count; i++)
        map_put(&values, all->pairs[i].key->text, (void *)all->pairs[i].value);
    return values;
}

/* Returns the number of knobs that differ. */
static size_t check_host(Fixture *fixture, const YamlNode *changes, const char *host,
                         const char *daemon)
{
    Map values[] = {get_knob_values(fixture, "old", host, daemon),
                    get_knob_values(fixture, "new", host, daemon)};
    Map rows = collect_reported_changes(fixture->arena, changes, host, daemon);
    const Map *all[] = {&values[0], &values[1], &rows};
    for (size_t m = 0; m < COUNT(all); m++) {
        for (size_t i = 0; i < all[m]->count; i++) {
            Str name = all[m]->entries[i].key;
            Str old = get_node_text(map_get(&values[0], name)),
                new_text = get_node_text(map_get(&values[1], name));
            const YamlNode *row = map_get(&rows, name);
            if (row ? str_equal(old, get_node_text(yaml_get_member(row, "old"))) &&
                          str_equal(new_text, get_node_text(yaml_get_member(row, "new"))) &&
                          !str_equal(old, new_text)
                    : str_equal(old, new_text))
                continue;
            print_error("old:\n%s\n", read_file(fixture, "old"));
            print_error("new:\n%s\n", read_file(fixture, "new"));
            fail_msg("%.*s for %s on %s: get says `%.*s` and `%.*s`, and diff %s", STR_ARG(name),
                     daemon, host, STR_ARG(old), STR_ARG(new_text), row ? "otherwise" : "nothing");
        }
    }
    return rows.count;
}

static void test_diff_agrees_with_get(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "pool.yaml",
               "defaults: {DETECTED_PHYSICAL_CPUS: 1}\n"
               "hosts:\n"
               "  ant: {DETECTED_CPUS: 1, DETECTED_MEMORY: 16, RACK: 1}\n"
               "  bee: {DETECTED_CPUS: 2, DETECTED_MEMORY: 2000, RACK: 2}\n"
               "  cow: {DETECTED_CPUS: 16, DETECTED_MEMORY: 2000, RACK: ''}\n"
               "  dog: {DETECTED_CPUS: 2, DETECTED_MEMORY: 4000}\n");
    size_t differences = 0, unchanged_hosts = 0;
    for (uint64_t round = 0; round < SEEDS; round++) {
        ArenaMark mark = arena_get_mark(fixture->arena);
        uint64_t seed = round;
        write_sites(fixture, &seed);
        const YamlNode *report =
            parse_run_output(fixture, MACROC(fixture, "diff", "old", "new", "--pool", "pool.yaml",
                                             "--no-lint", "--format", "json"));
        for (size_t i = 0; i < COUNT(hosts); i++) {
            size_t count = check_host(fixture, yaml_get_member(report, "changes"), hosts[i],
                                      PICK(&seed, daemons));
            differences += count;
            unchanged_hosts += !count;
        }
        arena_rewind(fixture->arena, mark);
    }
    assert_true(differences > SEEDS && unchanged_hosts > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(test_diff_agrees_with_get)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
