#include "flat/knob.h"

#include "flat/conditional.h"
#include "flat/escape.h"
#include "flat/memory.h"
#include "flat/per_job.h"
#include "flat/render.h"
#include "resolve/fold.h"
#include "resolve/reachability.h"
#include "syntax/append.h"

/* Returns the append operator that `value` must start with, if any; see
 * SelfSubstitution.keeps_operator. */
static AppendOperator find_kept_operator(const Value *value)
{
    for (size_t i = 0; value->detail && i < value->detail->self_substitution_count; i++)
        if (value->detail->self_substitutions[i].keeps_operator)
            return statement_find_append_operator(
                value->detail->self_substitutions[i].assignment->statement);
    return (AppendOperator){};
}

/* Calls render_knob(), or restores the append operator that the start of `text` represents. */
static bool render_assignment(KnobWriter *writer, Str name, Str text, const Value *value)
{
    AppendOperator append = find_kept_operator(value);
    if (!append.text.len || writer->options.format != FLAT_CONFIG)
        return render_knob(writer->out, writer->options.format, name, text);
    size_t reference_length = str_find_char(value->raw, ')') + 1;
    Str prefix = str_slice(value->raw, 0, reference_length + append.separator.len);
    if (!str_has_prefix(text, prefix))
        return render_knob(writer->out, FLAT_CONFIG, name, text);
    Str appended = str_skip(text, prefix.len);
    if (!appended.len && value->raw.len > prefix.len)
        appended = STR("$()"); /* which keeps the name defined */
    if (!str_has_char(appended, '\n'))
        return escape_write_append(writer->out, name, append.text, appended);
    /* A block cannot append, so the operator adds only the separator. */
    return escape_write_append(writer->out, name, append.text, STR("")) &&
           escape_write_assignment(
               writer->out, name,
               STR_JOIN(writer->arena, str_slice(prefix, 0, reference_length), appended));
}

static void write_line(KnobWriter *writer, Str name, Str text, const Variant *variant)
{
    writer->wrote_private |= (variant->value->flags & VALUE_IS_PRIVATE) != 0;
    if (writer->options.annotates)
        render_origin(writer->out, writer->options.format, variant->value->assignment,
                      &writer->locator);
    text = memory_rewrite_references(writer->config, writer->arena, variant->value->symbol, text);
    if (!render_assignment(writer, name, text, variant->value))
        findings_add(writer->findings, SEVERITY_ERROR, "not-flat", variant_get_span(variant),
                     "the value of %.*s cannot be written so that HTCondor reads it back unchanged",
                     STR_ARG(name));
}

Str knob_make_helper_name(const KnobWriter *writer, Str stem, Str suffix)
{
    Buf name = {.arena = writer->arena};
    buf_add(&name, str_has_prefix(stem, STR("MACROC_")) && suffix.len ? STR("") : STR("MACROC_"));
    for (size_t i = 0; i < stem.len + suffix.len; i++) {
        const char *c = i < stem.len ? stem.ptr + i : suffix.ptr + i - stem.len;
        buf_add(&name, *c == '.' ? STR("__") : (Str){c, 1});
    }
    for (const Symbol *existing;
         (existing = config_find_symbol(writer->config, buf_get_str(&name))) &&
         existing->flags & SYMBOL_IS_SET;)
        buf_add_char(&name, '_');
    return buf_get_str(&name);
}

static bool can_trim_whitespace(KnobType type, Str text)
{
    if (type == KNOB_LIST) /* \v and \f are whitespace, but not list separators */
        return !str_has_char(text, '\v') && !str_has_char(text, '\f');
    return type == KNOB_EXPR || type == KNOB_INT || type == KNOB_LONG || type == KNOB_DOUBLE ||
           type == KNOB_BOOL;
}

static FoldResult fold_variant(KnobWriter *writer, const Symbol *symbol, const Variant *variant,
                               size_t index)
{
    Str helper = {};
    if (fold_is_needed(symbol) && str_has_char(variant->text, '$')) {
        Str suffix = index ? str_printf(writer->arena, "_%zu_AMOUNT", index) : STR("_AMOUNT");
        helper = knob_make_helper_name(writer, symbol->name, suffix);
    }
    return fold_value(writer->config, writer->arena, symbol, variant->value, helper);
}

static bool has_only_references(Arena *arena, Str text)
{
    return !reference_replace_all(arena, text, STR("")).len;
}

/* `defined` and $(NAME:default) test the raw text. Returns true if expansion has removed the part
 * of the variant's raw text that made it nonempty, and something may test it. */
static bool needs_nonempty_escape(const KnobWriter *writer, const Symbol *symbol,
                                  const Variant *variant)
{
    const Value *value = variant->value;
    if (value->flags & VALUE_HAS_UNRESOLVED_SELF)
        return !str_equal(value->raw, value->text) && variant->text.ptr == value->text.ptr &&
               has_only_references(writer->arena, value->text);
    return value->raw.len && !value->text.len && !variant->text.len &&
           (writer->config->is_drop_in ||
            live_references_has_symbol(writer->live_references, symbol));
}

static Str compute_final_text(KnobWriter *writer, const Symbol *symbol, const Variant *variant,
                              size_t index)
{
    Str text = variant->text;
    if (needs_nonempty_escape(writer, symbol, variant))
        return STR_JOIN(writer->arena, text, STR("$()"));
    if (!text.len || variant->is_unassigned)
        return text;
    if (variant->is_verbatim)
        return per_job_redirect_tests(writer, symbol, variant);
    if (!symbol->knob || text.ptr != variant->value->text.ptr)
        return text;
    FoldResult folded = fold_variant(writer, symbol, variant, index);
    VEC_EACH (amount, &folded.deferred_amounts)
        write_line(writer, amount->name, amount->text, variant);
    if (folded.changed && fold_is_needed(symbol))
        return folded.text;
    /* The base tree of a drop-in may append to the text, so outer whitespace is significant. */
    bool can_trim =
        !writer->config->is_drop_in && can_trim_whitespace(knob_get_type(symbol->knob), text);
    Str normalized = folded.changed ? folded.text : can_trim ? str_trim(text) : text;
    /* Whitespace alone is an invalid number, whereas an empty value selects the default. */
    bool is_changed =
        folded.changed || (normalized.len != text.len &&
                           (normalized.len || knob_get_type(symbol->knob) == KNOB_LIST));
    return is_changed && live_references_can_normalize(writer->live_references, symbol) ? normalized
                                                                                        : text;
}

static Str make_prefixed_name(const KnobWriter *writer, const Prefix *prefix, Str name)
{
    return STR_JOIN(writer->arena, prefix->name, STR("."), name);
}

static Str make_reference(const KnobWriter *writer, Str name)
{
    return STR_JOIN(writer->arena, STR("$("), name, STR(")"));
}

static bool has_uniform_text(Variants variants)
{
    for (size_t i = 1; i < variants.count; i++)
        if (!str_equal(variants.items[i].text, variants.items[0].text))
            return false;
    return true;
}

/* Returns the leading variants that have the same local name. */
static Variants get_first_group(Variants variants)
{
    size_t count = 1;
    while (count < variants.count &&
           variants.items[count].identity.local == variants.items[0].identity.local)
        count++;
    return (Variants){variants.items, count};
}

static void write_subsystem_variants(KnobWriter *writer, Str helper, Variants group)
{
    write_line(writer, helper, group.items[0].text, group.items);
    for (size_t i = 1; i < group.count; i++)
        if (!str_equal(group.items[i].text, group.items[0].text))
            write_line(writer,
                       make_prefixed_name(writer, group.items[i].identity.subsystem, helper),
                       group.items[i].text, &group.items[i]);
}

/* Returns true if the assignments for `base` already produce the texts of `group`. */
static bool is_covered_by_base(Variants group, Variants base)
{
    for (size_t i = 0; i < group.count; i++) {
        const Variant *same = base.items;
        for (size_t j = 1; j < base.count; j++)
            if (base.items[j].identity.subsystem == group.items[i].identity.subsystem)
                same = &base.items[j];
        if (!str_equal(same->text, group.items[i].text))
            return false;
    }
    return true;
}

static void write_daemon_variants(KnobWriter *writer, Str helper, Variants variants)
{
    Variants base = get_first_group(variants);
    write_subsystem_variants(writer, helper, base);
    for (size_t written_count = base.count; written_count < variants.count;) {
        Variants group = get_first_group(
            (Variants){variants.items + written_count, variants.count - written_count});
        const Prefix *local = group.items[0].identity.local;
        written_count += group.count;
        if (is_covered_by_base(group, base))
            continue;
        if (has_uniform_text(group)) {
            write_line(writer, make_prefixed_name(writer, local, helper), group.items[0].text,
                       group.items);
            continue;
        }
        /* One name takes one prefix, so the subsystem needs a helper of its own. */
        Str inner = knob_make_helper_name(writer, helper,
                                          STR_JOIN(writer->arena, STR("_FOR_"), local->name));
        write_line(writer, make_prefixed_name(writer, local, helper), make_reference(writer, inner),
                   group.items);
        write_subsystem_variants(writer, inner, group);
    }
}

/* Writes the assignment of `variants.items[index]` under an `if` on a helper macro, which is true
 * for the daemons that have an equal variant. */
static void write_conditional(KnobWriter *writer, const Symbol *symbol, Variants variants,
                              size_t index)
{
    const Variant *variant = &variants.items[index];
    if (writer->options.format != FLAT_CONFIG) {
        finding_add_help(
            findings_add(writer->findings, SEVERITY_ERROR, "not-flat", variant_get_span(variant),
                         "daemons differ on %.*s in a way that needs an `if`, which JSON "
                         "and YAML cannot express",
                         STR_ARG(symbol->name)),
            "use `--format config`, or set it with a prefix instead of the condition");
        return;
    }
    Variants outcomes = {NEW_ARRAY(writer->arena, Variant, variants.count), variants.count};
    for (size_t i = 0; i < variants.count; i++)
        outcomes.items[i] = (Variant){
            variants.items[i].identity, variant->value,
            .text = variants_are_equal(&variants.items[i], variant) ? STR("true") : STR("false")};
    Str helper =
        knob_make_helper_name(writer, symbol->name, str_printf(writer->arena, "_CASE_%zu", index));
    write_daemon_variants(writer, helper, outcomes);
    buf_printf(writer->out, "if $(%.*s)\n", STR_ARG(helper));
    write_line(writer, symbol->name, variant->text, variant);
    buf_add(writer->out, STR("endif\n"));
}

static void write_conditionals(KnobWriter *writer, const Symbol *symbol, Variants variants)
{
    for (size_t i = 0; i < variants.count && writer->config->remaining_budget >= 0; i++) {
        size_t first = 0;
        while (!variants_are_equal(&variants.items[first], &variants.items[i]))
            first++;
        charge_budget(&writer->config->remaining_budget,
                      (int64_t)(variants.count * sizeof(Variant)));
        if (first == i && !variants.items[i].is_unassigned)
            write_conditional(writer, symbol, variants, i);
    }
}

/* Writes NAME = $(BEFORE)$(NAME)$(AFTER), with helper macros for what each daemon puts around the
 * earlier value. Returns false, having written nothing, if some variant has another form or if a
 * test for an empty NAME could tell the difference. */
static bool write_affixes(KnobWriter *writer, const Symbol *symbol, Variants variants)
{
    if (writer->config->is_drop_in || symbol->flags & SYMBOL_HAS_PREFIX || !symbol->builtin ||
        resolve_is_named_by_jobs(writer->config, symbol) ||
        (!symbol->builtin->text.len && live_references_has_symbol(writer->live_references, symbol)))
        return false;
    Variants affixes[2];
    for (size_t side = 0; side < COUNT(affixes); side++)
        affixes[side] =
            (Variants){NEW_ARRAY(writer->arena, Variant, variants.count), variants.count};
    for (size_t i = 0; i < variants.count; i++) {
        affixes[0].items[i] = affixes[1].items[i] = variants.items[i];
        if (find_kept_operator(variants.items[i].value).text.len ||
            !variant_split_at_self(symbol, &variants.items[i], &affixes[0].items[i].text,
                                   &affixes[1].items[i].text))
            return false;
    }
    Str helpers[] = {knob_make_helper_name(writer, symbol->name, STR("_BEFORE")),
                     knob_make_helper_name(writer, symbol->name, STR("_AFTER"))};
    Str texts[COUNT(helpers)];
    for (size_t side = 0; side < COUNT(affixes); side++)
        texts[side] = has_uniform_text(affixes[side]) ? affixes[side].items[0].text
                                                      : make_reference(writer, helpers[side]);
    write_line(writer, symbol->name,
               STR_JOIN(writer->arena, texts[0], make_reference(writer, symbol->name), texts[1]),
               variants.items);
    for (size_t side = 0; side < COUNT(affixes); side++)
        if (!has_uniform_text(affixes[side]))
            write_daemon_variants(writer, helpers[side], affixes[side]);
    return true;
}

static void check_writable(KnobWriter *writer, const Symbol *symbol, const Variant *variant)
{
    const Value *value = variant->value;
    if (value->text.len && !variant->text.len &&
        live_references_has_symbol(writer->live_references, symbol))
        findings_add(writer->findings, SEVERITY_ERROR, "not-flat", variant_get_span(variant),
                     "a flat file leaves %.*s empty, but the daemon still references it; "
                     "assign the path to a separate macro",
                     STR_ARG(symbol->name));
}

static void write_variants(KnobWriter *writer, const Symbol *symbol, Variants variants)
{
    variants = per_job_select_variant(writer, symbol, variants);
    bool needs_conditions = variants_need_conditions(writer->config, variants);
    if (variants.count > 1 && !needs_conditions && has_uniform_text(variants) &&
        !live_references_has_symbol(writer->live_references, symbol))
        variants.count = 1;
    for (size_t i = 0; i < variants.count; i++)
        variants.items[i].text = compute_final_text(writer, symbol, &variants.items[i], i);
    for (size_t i = 0; i < variants.count; i++)
        check_writable(writer, symbol, &variants.items[i]);
    if (needs_conditions || variants_need_conditions(writer->config, variants)) {
        if (!write_affixes(writer, symbol, variants))
            write_conditionals(writer, symbol, variants);
        return;
    }
    if (variants.items[0].is_unassigned)
        return;
    if (has_uniform_text(variants)) {
        write_line(writer, symbol->name, variants.items[0].text, variants.items);
        return;
    }
    Str helper = knob_make_helper_name(writer, symbol->name, STR(""));
    render_knob(writer->out, writer->options.format, symbol->name, make_reference(writer, helper));
    write_daemon_variants(writer, helper, variants);
}

void knob_write_variants(KnobWriter *writer, const Symbol *symbol, Variants variants)
{
    ArenaMark mark = arena_get_mark(writer->arena);
    if (variants.count)
        write_variants(writer, symbol, variants);
    arena_rewind(writer->arena, mark);
}
