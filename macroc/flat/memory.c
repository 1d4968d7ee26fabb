#include "flat/memory.h"

#include "flat/per_job.h"

static bool is_memory_reference(const Reference *reference)
{
    Str item = str_slice(reference->name, 0, str_find_char(reference->name, ','));
    return str_equal_nocase(item, STR("MEMORY")) && !reference->has_default &&
           reference->kind != REFERENCE_ENV && reference->kind != REFERENCE_RANDOM_INTEGER;
}

static bool can_be_set_later(const Config *config, const Symbol *knob, Str text)
{
    return config->is_drop_in || config->memory_symbol->prefix_dependencies ||
           config->memory_symbol->flags & SYMBOL_IS_DEFERRED ||
           per_job_can_set_variable(knob, text, STR("MEMORY"));
}

static Str expand_detected_memory(Config *config, Arena *arena)
{
    return view_expand_text(view_get_flat(config->default_view, VIEW_FLAT), arena,
                            STR("$(DETECTED_MEMORY)"), (Span){})
        ->text;
}

static bool is_empty_for_any_daemon(Config *config, Arena *arena)
{
    Views views = config_list_symbol_views(config, arena, config->memory_symbol);
    VEC_EACH (view, &views)
        if (!view_get_value(*view, config->memory_symbol)->raw.len)
            return true;
    return false;
}

static void add_rewritten_reference(Config *config, Buf *out, const Reference *reference,
                                    bool is_default)
{
    if (reference->kind != REFERENCE_MACRO) {
        Str after = str_skip(reference->name, strlen("MEMORY"));
        buf_printf(out, "$%.*s(%sMEMORY%.*s)", STR_ARG(reference->head),
                   config->memory_symbol->prefix_dependencies ? "" : "DETECTED_", STR_ARG(after));
        return;
    }
    Str amount = expand_detected_memory(config, out->arena);
    int64_t number;
    if (!is_default)
        buf_add(out, amount);
    else
        buf_printf(out, "$(%.*s:%.*s)", STR_ARG(reference->name),
                   STR_ARG(str_parse_int(amount, &number) && number >= 0
                               ? amount
                               : STR("$(DETECTED_MEMORY)")));
}

Str memory_rewrite_references(Config *config, Arena *arena, const Symbol *knob, Str text)
{
    Buf out = {.arena = arena};
    Str pending = text;
    Reference reference;
    bool is_checked = false;
    bool is_default = false;
    for (Str rest = text; !config->native && reference_find_next(&rest, &reference);) {
        if (reference.has_default) /* whose own references count too */
            rest = str_skip(text, (size_t)(reference.default_text.ptr - text.ptr));
        if (!is_memory_reference(&reference))
            continue;
        if (!is_checked && !is_empty_for_any_daemon(config, arena))
            return text;
        is_default = is_checked ? is_default : can_be_set_later(config, knob, text);
        is_checked = true;
        buf_add(&out, str_slice(pending, 0, (size_t)(reference.text.ptr - pending.ptr)));
        add_rewritten_reference(config, &out, &reference, is_default);
        pending = rest;
    }
    if (!is_checked)
        return text;
    buf_add(&out, pending);
    return buf_get_str(&out);
}
