#include "flat/per_job.h"

#include "flat/conditional.h"
#include "resolve/per_job.h"

/* Returns the variant of `daemon` among those with the local name `local`, or else the first. */
static const Variant *find_daemon_variant(Variants variants, const Prefix *local, Str daemon)
{
    const Variant *found = nullptr;
    for (size_t i = 0; i < variants.count; i++) {
        DaemonIdentity identity = variants.items[i].identity;
        if (identity.local == local &&
            (!found || (identity.subsystem && str_equal(identity.subsystem->name, daemon))))
            found = &variants.items[i];
    }
    return found;
}

Variants per_job_select_variant(KnobWriter *writer, const Symbol *symbol, Variants variants)
{
    bool is_per_job = false;
    for (size_t i = 0; i < variants.count && variants.count > 1; i++)
        is_per_job |= variants.items[i].text.len && !variants.items[i].is_unassigned &&
                      resolve_is_per_job(symbol, variants.items[i].value->raw);
    if (!is_per_job || (writer->config->is_drop_in && writer->options.format == FLAT_CONFIG &&
                        variants_need_conditions(writer->config, variants)))
        return variants;
    Str daemons = knob_get_daemons(symbol->knob);
    Str daemon;
    str_next_item(&daemons, &daemon);
    const Variant *chosen = find_daemon_variant(variants, variants.items[0].identity.local, daemon);
    for (size_t i = 1; i < variants.count; i++) {
        const Prefix *local = variants.items[i].identity.local;
        const Variant *other = local != variants.items[i - 1].identity.local
                                   ? find_daemon_variant(variants, local, daemon)
                                   : chosen;
        if (str_equal(other->text, chosen->text))
            continue;
        Finding *finding =
            findings_add(writer->findings, SEVERITY_ERROR, "not-flat",
                         variant_get_span(other->text.len ? other : chosen),
                         "a flat file cannot give %.*s another text under the local name %.*s",
                         STR_ARG(symbol->name), STR_ARG(local->name));
        finding_add_help(finding, "set `%.*s.%.*s` instead of the condition", STR_ARG(local->name),
                         STR_ARG(symbol->name));
        break;
    }
    return (Variants){variants.items + (chosen - variants.items), 1};
}

bool per_job_can_set_variable(const Symbol *symbol, Str text, Str name)
{
    if (knob_get_type(symbol->knob) != KNOB_TRANSFORM)
        return resolve_is_per_job(symbol, text); /* a submit file may set anything */
    for (Str line; str_next_token(&text, "\n", &line);) {
        Str word;
        if (str_has_prefix_nocase(line, STR("EVALMACRO")))
            line = str_skip(line, strlen("EVALMACRO"));
        if (str_next_token(&line, " \t=", &word) && str_equal_nocase(word, name))
            return true;
    }
    return false;
}

static bool is_empty_for_some_daemons(KnobWriter *writer, Symbol *symbol)
{
    if (!(symbol->flags & SYMBOL_VALUE_DIFFERS) || symbol->flags & SYMBOL_IS_DEFERRED)
        return false;
    Findings ignored_findings = {.arena = writer->arena};
    Variants variants = variants_compute(writer->config, writer->arena, symbol, &ignored_findings);
    size_t empty_count = 0;
    for (size_t i = 0; i < variants.count; i++)
        empty_count += !variants.items[i].value->raw.len;
    return empty_count && empty_count < variants.count &&
           !variants_need_conditions(writer->config, variants);
}

static bool has_prefixed_setting(Config *config, Arena *arena, Symbol *symbol)
{
    Views views = config_list_views(config, arena, symbol->prefix_dependencies);
    VEC_EACH (view, &views)
        if (view_look_up_symbol(*view, symbol).symbol != symbol)
            return true;
    return false;
}

/* Returns true if `text` tests the name at [`start`, `end`) for emptiness. */
static bool is_emptiness_test(Str text, size_t start, size_t end)
{
    Str before = str_slice(text, 0, start);
    if (str_has_suffix(before, STR("$(")) && !str_has_suffix(before, STR("$$(")))
        return str_has_prefix(str_skip(text, end), STR(":"));
    Str trimmed = str_trim_right(before);
    return str_has_suffix_nocase(trimmed, STR(" defined")) ||
           str_has_suffix_nocase(trimmed, STR("!defined"));
}

Str per_job_redirect_tests(KnobWriter *writer, const Symbol *symbol, const Variant *variant)
{
    Config *config = writer->config;
    Str text = variant->text;
    if (!resolve_can_jobs_reach_differences(config))
        return text;
    Buf out = {.arena = writer->arena};
    for (size_t start = 0, end; start < text.len; start = end) {
        end = str_skip_class(text, start, CHAR_NAME);
        end += end == start;
        Str word = str_slice(text, start, end);
        Symbol *tested =
            is_emptiness_test(text, start, end) ? config_find_symbol(config, word) : nullptr;
        if (!tested || !is_empty_for_some_daemons(writer, tested)) {
            buf_add(&out, word);
            continue;
        }
        if (per_job_can_set_variable(symbol, text, word) ||
            has_prefixed_setting(config, writer->arena, tested))
            finding_add_help(
                findings_add(
                    writer->findings, SEVERITY_ERROR, "not-flat",
                    value_get_raw_span(variant->value, start, end),
                    "a flat file cannot leave %.*s empty for only some daemons, as this test needs",
                    STR_ARG(word)),
                "set it with a prefix instead of the condition");
        buf_add(&out, knob_make_helper_name(writer, tested->name, STR("")));
    }
    return buf_get_str(&out);
}
