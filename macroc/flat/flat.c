/* Writes the flat file. The text of host-independent knobs is cached; only the knobs that depend on
 * facts are rewritten for each host. */
#include "flat/flat.h"

#include "flat/drop_in.h"
#include "flat/host_identity_check.h"
#include "flat/knob.h"
#include "flat/render.h"
#include "resolve/resolve.h"

typedef struct {
    Symbol *symbol;
    Variants variants;
    bool depends_on_facts;
} FlatKnob;

typedef VEC(FlatKnob) FlatKnobs;

/* A knob that is rewritten for each host, and its insertion offset in `fixed_text`. */
typedef struct {
    Symbol *symbol;
    size_t offset;
} HostSpecificKnob;

struct FlatWriter {
    Config *config;
    FlatOptions options;
    Arena *arena; /* owns the plan, which is the remaining fields */
    bool has_plan;
    LiveReferences live_references;
    Buf fixed_text;
    Findings fixed_findings;
    bool fixed_is_private, is_private;
    VEC(HostSpecificKnob) host_knobs;
    Str host_knob_uses; /* names that `host_knobs` reference; a change invalidates the plan */
};

FlatWriter *flat_create_writer(Config *config, const FlatOptions *options)
{
    FlatWriter *flat = NEW(config->arena, FlatWriter);
    flat->config = config;
    flat->options = *options;
    flat->arena = arena_create_child(config->arena);
    return flat;
}

typedef enum { SECTION_LOCAL_NAME, SECTION_SUBSYSTEM, SECTION_OTHER, SECTION_COUNT } Section;

/* STARTD.X = $(X) y may preserve its reference to an unknown or external value, and must then
 * precede the assignment of X. For the same reason, a local name's X must precede STARTD.X. */
static Section get_section(Config *config, const Symbol *symbol)
{
    if (!(symbol->flags & SYMBOL_HAS_PREFIX))
        return SECTION_OTHER;
    const Symbol *plain = config_get_base_symbol(config, symbol);
    if (!config->is_drop_in && !(plain->flags & SYMBOL_DEFAULT_VARIES) &&
        !(plain->builtin && plain->builtin->from_build))
        return SECTION_OTHER;
    return config_get_symbol_prefix(config, symbol)->is_subsystem ? SECTION_SUBSYSTEM
                                                                  : SECTION_LOCAL_NAME;
}

/* Returns the emitted knobs, ordered by section and then by first assignment. */
static FlatKnobs list_knobs(Config *config, Arena *arena)
{
    FlatKnobs sections[SECTION_COUNT] = {};
    bool *is_listed = NEW_ARRAY(arena, bool, config_count_symbols(config));
    VEC_RESERVE(arena, &sections[SECTION_OTHER], config_count_symbols(config));
    VEC_EACH (table, &config->tables) {
        size_t start = (*table)->is_fork ? (*table)->before_auto_use.assignments : 0;
        for (size_t i = start; i < (*table)->assignments.count; i++) {
            const Assignment *assignment = (*table)->assignments.items[i];
            Symbol *symbol = assignment->symbol;
            if (is_listed[symbol->id] || !assignment_is_emitted(assignment))
                continue;
            is_listed[symbol->id] = true;
            FlatKnobs *section = &sections[get_section(config, symbol)];
            VEC_PUSH(arena, section, (FlatKnob){.symbol = symbol});
        }
    }
    if (!sections[SECTION_LOCAL_NAME].count && !sections[SECTION_SUBSYSTEM].count)
        return sections[SECTION_OTHER];
    FlatKnobs knobs = {};
    for (Section section = 0; section < SECTION_COUNT; section++)
        VEC_EACH (knob, &sections[section])
            VEC_PUSH(arena, &knobs, *knob);
    return knobs;
}

static void record_name_use(void *context, NameUse use)
{
    buf_add(context, use.name);
    buf_add_char(context, (char)(2 * use.kind + use.is_prefix));
}

static void record_name_uses(Buf *uses, Variants variants)
{
    for (size_t i = 0; i < variants.count; i++)
        reference_visit_name_uses(variants.items[i].text, record_name_use, uses);
}

static void move_findings(Findings *from, Findings *to)
{
    VEC_EACH (finding, &from->list)
        findings_add_copy(to, *finding);
    from->list.count = 0;
}

/* Reports the expansion errors of `knob`. The caller keeps them only if it is host-independent. */
static void check_knob(FlatWriter *flat, Arena *arena, FlatKnob *knob, Findings *findings)
{
    DependencyScope scope;
    dependency_scope_begin(&scope, flat->config);
    resolve_check_expansion(flat->config, arena, knob->symbol, findings);
    knob->depends_on_facts |= dependency_scope_end(&scope);
}

static void commit_findings(FlatWriter *flat, const FlatKnob *knob, Findings *findings)
{
    if (knob->depends_on_facts)
        findings->list.count = 0;
    else
        move_findings(findings, &flat->fixed_findings);
}

static bool is_knob_set(const Config *config, Str name)
{
    const Symbol *symbol = config_find_symbol(config, name);
    return symbol && symbol->flags & SYMBOL_IS_SET;
}

/* Writes the assignments that stop the daemon from applying templates and local sources again. */
static void write_disabling_assignments(FlatWriter *flat)
{
    Config *config = flat->config;
    Map written = {.arena = config->host_arena};
    VEC_EACH (table, &config->tables) {
        for (size_t i = (*table)->before_auto_use.origins; i < (*table)->origins.count; i++) {
            const Origin *origin = (*table)->origins.items[i];
            if (origin->kind == ORIGIN_AUTO_USE && origin->is_emitted &&
                !(origin->statement && is_knob_set(config, origin->label)) &&
                map_add(&written, origin->label))
                render_knob(&flat->fixed_text, flat->options.format, origin->label, STR("false"));
        }
    }
    if (config->is_drop_in)
        return;
    Str names = STR("LOCAL_CONFIG_DIR LOCAL_CONFIG_FILE");
    for (Str name; str_next_item(&names, &name);) {
        const BuiltinDefault *builtin = config_intern_symbol(config, name)->builtin;
        if (builtin && builtin->text.len && !is_knob_set(config, name))
            render_knob(&flat->fixed_text, flat->options.format, name, STR(""));
    }
    /* Otherwise the daemon would set CONFIG_ROOT to the flat file's directory. */
    Symbol *root = config_find_symbol(config, STR("CONFIG_ROOT"));
    if (root && !(root->flags & SYMBOL_IS_SET) &&
        live_references_has_symbol(&flat->live_references, root) &&
        facts_is_local_host(config->facts))
        render_knob(&flat->fixed_text, flat->options.format, root->name,
                    view_get_value(config->default_view, root)->text);
}

static KnobWriter make_knob_writer(FlatWriter *flat, Buf *out, Findings *findings)
{
    return (KnobWriter){.config = flat->config,
                        .options = flat->options,
                        .live_references = &flat->live_references,
                        .arena = flat->config->temporary_arena,
                        .out = out,
                        .findings = findings,
                        .locator = locator_create(findings->arena)};
}

static void write_fixed_knobs(FlatWriter *flat, const FlatKnobs *knobs, Findings *findings)
{
    Config *config = flat->config;
    KnobWriter writer = make_knob_writer(flat, &flat->fixed_text, findings);
    VEC_EACH (knob, knobs) {
        size_t start = flat->fixed_text.len;
        DependencyScope scope;
        dependency_scope_begin(&scope, config);
        if (!knob->depends_on_facts)
            knob_write_variants(&writer, knob->symbol, knob->variants);
        knob->depends_on_facts |= dependency_scope_end(&scope);
        commit_findings(flat, knob, findings);
        if (knob->depends_on_facts) {
            flat->fixed_text.len = start;
            VEC_PUSH(flat->arena, &flat->host_knobs, (HostSpecificKnob){knob->symbol, start});
        }
    }
    flat->fixed_is_private = writer.wrote_private;
    write_disabling_assignments(flat);
}

/* Rebuilds the cached plan. `arena` is for temporary values. */
static void make_plan(FlatWriter *flat, Arena *arena)
{
    Config *config = flat->config;
    arena_rewind(flat->arena, (ArenaMark){});
    *flat = (FlatWriter){config,
                         flat->options,
                         flat->arena,
                         true,
                         {config, flat->arena, {}, {}},
                         .fixed_text = {.arena = flat->arena},
                         .fixed_findings = {.arena = flat->arena}};
    Findings findings = {.arena = arena};
    FlatKnobs knobs = list_knobs(config, arena);
    VEC_EACH (knob, &knobs) {
        if (config->remaining_budget < 0)
            return;
        check_knob(flat, arena, knob, &findings);
        commit_findings(flat, knob, &findings);
    }
    size_t size = 0;
    VEC_EACH (knob, &knobs) {
        if (config->remaining_budget < 0)
            return;
        DependencyScope scope;
        dependency_scope_begin(&scope, config);
        knob->variants = variants_compute(config, arena, knob->symbol, &findings);
        knob->depends_on_facts |= dependency_scope_end(&scope);
        commit_findings(flat, knob, &findings);
        for (size_t i = 0; i < knob->variants.count; i++) {
            if (!knob->variants.items[i].is_verbatim && !knob->variants.items[i].is_unassigned)
                live_references_add_text(&flat->live_references, knob->variants.items[i].text);
            size += knob->symbol->name.len + knob->variants.items[i].text.len + 16;
        }
    }
    if (config->remaining_budget < 0)
        return;
    live_references_add_unemitted(&flat->live_references);
    buf_reserve(&flat->fixed_text, size);
    write_fixed_knobs(flat, &knobs, &findings);
    if (config->is_drop_in)
        flat_check_drop_in(config, arena, &flat->fixed_findings);
}

static Variants *compute_host_variants(FlatWriter *flat, Findings *findings, Str *uses)
{
    Arena *arena = flat->config->host_arena;
    Variants *variants = NEW_ARRAY(arena, Variants, flat->host_knobs.count);
    Buf use_buffer = {.arena = arena};
    for (size_t i = 0; i < flat->host_knobs.count; i++) {
        resolve_check_expansion(flat->config, arena, flat->host_knobs.items[i].symbol, findings);
        variants[i] =
            variants_compute(flat->config, arena, flat->host_knobs.items[i].symbol, findings);
        record_name_uses(&use_buffer, variants[i]);
    }
    *uses = buf_get_str(&use_buffer);
    return variants;
}

static Variants *update_host_plan(FlatWriter *flat, Findings *findings)
{
    Str uses;
    if (flat->has_plan) {
        size_t finding_count = findings->list.count;
        Variants *variants = compute_host_variants(flat, findings, &uses);
        if (str_equal(uses, flat->host_knob_uses))
            return variants;
        findings->list.count = finding_count;
    }
    Arena *temporary_arena = arena_create_child(flat->config->host_arena);
    make_plan(flat, temporary_arena);
    arena_free(temporary_arena);
    Variants *variants = compute_host_variants(flat, findings, &uses);
    flat->host_knob_uses = arena_copy(flat->arena, uses);
    return variants;
}

void flat_write_file(FlatWriter *flat, Buf *out, Findings *findings)
{
    Config *config = flat->config;
    DependencyScope scope;
    dependency_scope_begin(&scope, config);
    scope.collects_facts = true;
    config_record_fact_uses(config, config->load_fact_uses);
    Variants *variants = update_host_plan(flat, findings);
    VEC_EACH (finding, &flat->fixed_findings.list)
        findings_add_copy(findings, *finding);
    flat_check_host_identity(config, findings);

    Buf host_text = {.arena = config->host_arena};
    size_t *ends = NEW_ARRAY(config->host_arena, size_t, flat->host_knobs.count + 1);
    KnobWriter writer = make_knob_writer(flat, &host_text, findings);
    for (size_t i = 0; i < flat->host_knobs.count; i++) {
        knob_write_variants(&writer, flat->host_knobs.items[i].symbol, variants[i]);
        ends[i + 1] = host_text.len;
    }
    flat->is_private = flat->fixed_is_private || writer.wrote_private;

    dependency_scope_end(&scope);

    buf_reserve(out, flat->fixed_text.len + host_text.len + 1024);
    render_header(out, flat->options.format, config, scope.fact_uses);
    size_t knobs_start = out->len;
    size_t copied_length = 0;
    for (size_t i = 0; i < flat->host_knobs.count; i++) {
        buf_add(out, str_slice(buf_get_str(&flat->fixed_text), copied_length,
                               flat->host_knobs.items[i].offset));
        buf_add(out, str_slice(buf_get_str(&host_text), ends[i], ends[i + 1]));
        copied_length = flat->host_knobs.items[i].offset;
    }
    buf_add(out, str_skip(buf_get_str(&flat->fixed_text), copied_length));
    render_footer(out, flat->options.format, knobs_start);
    config_report_budget_error(config, findings);
}

bool flat_has_private_text(const FlatWriter *flat)
{
    return flat->is_private;
}
