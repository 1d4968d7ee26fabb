/* A query on a Config does not change the result of a later query. */
#include "resolve/resolve.h"
#include "support/harness.h"

constexpr uint32_t NAME_COUNT = 12;
constexpr uint32_t SEED_COUNT = 150;

static Facts *create_facts(Arena *arena, const char *cpu_count, const char *rack)
{
    Facts *facts = facts_create_remote(arena);
    facts_set(facts, (Fact){STR("DETECTED_CPUS"), str_from_c(cpu_count), .is_known = true});
    facts_set(facts, (Fact){STR("DETECTED_MEMORY"), STR("8192"), .is_known = true});
    facts_set(facts, (Fact){STR("RACK"), str_from_c(rack), .is_known = true});
    return facts;
}

static Config *load_config(Fixture *fixture, Facts *facts)
{
    SourceOptions sources = {.working_directory = str_from_c(fixture->directory)};
    VEC_PUSH(fixture->arena, &sources.inputs, str_from_c(get_scratch_path(fixture, "config")));
    ConfigOptions options = {source_manager_create(fixture->arena, &sources),
                             release_get_by_version((Version){25, 14, 1}),
                             .allow_unknown_values = true};
    return config_load(fixture->arena, &options, facts);
}

static Str format_facts(Arena *arena, FactUse *uses)
{
    Buf text = {.arena = arena};
    FactList facts = fact_uses_list_facts(uses, arena);
    VEC_EACH (fact, &facts)
        buf_printf(&text, "%.*s=%.*s;", STR_ARG((*fact)->name), STR_ARG((*fact)->value));
    return buf_get_str(&text);
}

/* Appends one term of the value of K`index`. It refers only to later names, so cycles cannot occur.
 */
static void add_random_term(Buf *text, uint64_t *seed, uint32_t index)
{
    static const char *const leaves[] = {" 7",
                                         " $(RACK)",
                                         " $(DETECTED_CPUS)",
                                         " $(DETECTED_MEMORY)",
                                         " $(FULL_HOSTNAME)",
                                         " $(SUBSYSTEM)",
                                         " $(LEAF_$(RACK))"};
    uint32_t target = index + 1 + generate_random(seed, NAME_COUNT - index);
    switch (generate_random(seed, 6)) {
    case 0:
        buf_printf(text, " $(STARTD.K%u)", target);
        break;
    case 1:
        buf_printf(text, " $(LEAF_1:$(K%u))", target);
        break;
    case 2:
    case 3:
        buf_printf(text, " $(K%u)", target);
        break;
    default:
        buf_add(text, str_from_c(leaves[generate_random(seed, COUNT(leaves))]));
    }
}

static void write_random_config(Fixture *fixture, uint64_t *seed)
{
    Buf text = {.arena = fixture->arena};
    buf_add(&text, STR("LEAF_1 = one\nLEAF_2 = two\n"));
    for (uint32_t i = 0; i < 2 * NAME_COUNT; i++) {
        uint32_t index = generate_random(seed, NAME_COUNT);
        bool is_conditional = !generate_random(seed, 6);
        if (is_conditional)
            buf_add(&text, generate_random(seed, 2) ? STR("if $(DETECTED_CPUS)\n")
                                                    : STR("if $(IsStartd)\n"));
        buf_printf(&text, "%sK%u =", generate_random(seed, 4) ? "" : "STARTD.", index);
        for (uint32_t count = generate_random(seed, 3); count; count--)
            add_random_term(&text, seed, index);
        buf_add(&text, is_conditional ? STR("\nendif\n") : STR("\n"));
    }
    buf_printf(&text, "JOB_TRANSFORM_A = SET A $(K%u)\n", generate_random(seed, NAME_COUNT));
    write_bytes(fixture, "config", buf_get_str(&text));
}

typedef enum {
    GET_DEFAULT_VALUE,
    GET_STARTD_VALUE,
    GET_FLAT_VALUE,
    TEST_REFERENCED,
    TEST_PREFIXED_REFERENCED,
    TEST_REACHED_BY_JOBS,
    QUERY_KIND_COUNT,
} QueryKind;

constexpr uint32_t QUERY_COUNT = NAME_COUNT * QUERY_KIND_COUNT;

/* Returns the result of query number `query_index`, followed by its dependencies. */
static const char *run_query(Arena *arena, Config *config, uint32_t query_index)
{
    QueryKind kind = query_index % QUERY_KIND_COUNT;
    Buf name = {.arena = arena};
    buf_printf(&name, "%sK%u", kind == TEST_PREFIXED_REFERENCED ? "STARTD." : "",
               query_index / QUERY_KIND_COUNT);
    Symbol *symbol = config_intern_symbol_copy(config, buf_get_str(&name));
    Buf result = {.arena = arena};
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    scope.collects_facts = true;
    if (kind == TEST_REACHED_BY_JOBS) {
        buf_printf(&result, "%d", resolve_is_reached_by_jobs(config, symbol));
    } else if (kind >= TEST_REFERENCED) {
        buf_printf(&result, "%d", resolve_is_referenced(config, symbol));
    } else {
        View *view = config_get_view_by_name(
            config, kind == GET_STARTD_VALUE ? STR("STARTD") : STR(""), STR(""));
        const Value *value =
            view_get_value(kind == GET_FLAT_VALUE ? view_get_flat(view, VIEW_FLAT) : view, symbol);
        buf_add(&result, value->text);
    }
    bool depends_on_facts = dependency_scope_end(&scope);
    Str facts = format_facts(arena, scope.fact_uses);
    buf_printf(&result, " [query %u, %d, %.*s]", query_index, depends_on_facts, STR_ARG(facts));
    return arena_copy_c_string(arena, buf_get_str(&result));
}

static void assert_random_queries(Fixture *fixture, Config *config, uint64_t *seed,
                                  const char *const *expected)
{
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        uint32_t query_index = generate_random(seed, QUERY_COUNT);
        assert_string_equal(run_query(fixture->arena, config, query_index), expected[query_index]);
    }
}

static void test_query_order_changes_no_result(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = fixture->arena;
    for (uint64_t first_seed = 1; first_seed <= SEED_COUNT; first_seed++) {
        uint64_t seed = first_seed;
        write_random_config(fixture, &seed);
        Facts *facts = create_facts(arena, "4", "1");
        Config *config = load_config(fixture, facts);
        const char *expected[QUERY_COUNT];
        for (uint32_t i = 0; i < QUERY_COUNT; i++)
            expected[i] = run_query(arena, config, i);
        assert_random_queries(fixture, load_config(fixture, facts), &seed, expected);

        Config *reused = load_config(fixture, create_facts(arena, "8", "2"));
        for (uint32_t i = 0; i < QUERY_COUNT / 2; i++)
            run_query(arena, reused, generate_random(&seed, QUERY_COUNT));
        assert_true(config_change_host(reused, facts));
        assert_random_queries(fixture, reused, &seed, expected);
    }
}

static void test_cached_value_replays_its_facts(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "config", "A = $(B) $(RACK) $(B)\nB = $(DETECTED_CPUS)\n");
    Config *config = load_config(fixture, create_facts(fixture->arena, "4", "1"));
    for (int i = 0; i < 2; i++) {
        DependencyScope scope;
        dependency_scope_begin(&scope, config);
        scope.collects_facts = true;
        assert_str(fixture, view_get_value_by_name(config->default_view, STR("A"))->text, "4 1 4");
        assert_true(dependency_scope_end(&scope));
        assert_str(fixture, format_facts(fixture->arena, scope.fact_uses),
                   "DETECTED_CPUS=4;RACK=1;");
    }
}

static void test_inner_scope_propagates_unless_isolated(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "config", "A = $(RACK)\n");
    Config *config = load_config(fixture, create_facts(fixture->arena, "4", "1"));
    for (int is_isolated = 0; is_isolated < 2; is_isolated++) {
        DependencyScope outer, inner;
        dependency_scope_begin(&outer, config);
        dependency_scope_begin(&inner, config);
        assert_str(fixture, view_get_value_by_name(config->default_view, STR("A"))->text, "1");
        assert_true(is_isolated ? dependency_scope_end_isolated(&inner)
                                : dependency_scope_end(&inner));
        assert_int_equal(dependency_scope_end(&outer), !is_isolated);
    }
}

static void test_references_need_no_earlier_query(void **state)
{
    Fixture *fixture = *state;
    write_file(
        fixture, "config",
        "A = $(DIRECT) $(FIXED_$(N))\nB = $(VARYING_$(RACK))\nif defined TESTED\nendif\n"
        "JOB_TRANSFORM_A = SET A $(PER_JOB)\n"
        "N = 1\nDIRECT =\nFIXED_1 =\nFIXED_2 =\nVARYING_2 =\nTESTED =\nPER_JOB =\nUNUSED =\n");
    Config *config = load_config(fixture, create_facts(fixture->arena, "4", "1"));
    Str names = STR("DIRECT FIXED_1 VARYING_2 TESTED PER_JOB");
    for (Str name; str_next_item(&names, &name);)
        assert_true(resolve_is_referenced(config, config_find_symbol(config, name)));
    names = STR("A FIXED_2 UNUSED");
    for (Str name; str_next_item(&names, &name);)
        assert_false(resolve_is_referenced(config, config_find_symbol(config, name)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_query_order_changes_no_result),
        TEST(test_cached_value_replays_its_facts),
        TEST(test_inner_scope_propagates_unless_isolated),
        TEST(test_references_need_no_earlier_query),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
