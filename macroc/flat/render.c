#include "flat/render.h"

#include "base/json.h"
#include "flat/escape.h"
#include "load/drop_in.h"

#define JSON_SIGNATURE "{\n  \"generator\": \"macroc\",\n"

bool flat_is_generated(Str text)
{
    return str_has_prefix(text, STR(FLAT_SIGNATURE)) || str_has_prefix(text, STR(JSON_SIGNATURE));
}

/* In a comment, text must not start a line of its own, nor continue this one. */
static void add_comment_text(Buf *out, Str text)
{
    bool is_plain = text.len > 0;
    for (size_t i = 0; i < text.len && is_plain; i++)
        is_plain =
            text.ptr[i] > ' ' && text.ptr[i] <= '~' && text.ptr[i] != '\\' && text.ptr[i] != '"';
    (is_plain ? buf_add : json_quote_string)(out, text);
}

static void add_member(Buf *out, Str name, Str text)
{
    json_quote_string(out, name);
    buf_add(out, STR(": "));
    json_quote_string(out, text);
}

static void add_comment_header(Buf *out, Config *config, const FactList *facts)
{
    buf_add(out, config->is_drop_in ? STR(DROP_IN_SIGNATURE) : STR(FLAT_SIGNATURE));
    buf_add(out, STR(" for HTCondor "));
    version_write(out, config->options.release.version);
    buf_add(out, STR(". Edit the sources, not this file.\n"));
    if (!release_has_exact_table(&config->options.release))
        buf_printf(out, "# macroc has no table for this release, and used that of %d.%d.%d.\n",
                   VERSION_ARG(release_get_table_version(&config->options.release)));
    if (config->is_drop_in)
        buf_add(out,
                drop_in_format_sources(config->temporary_arena,
                                       source_manager_get_options(config->options.source_manager)));
    VEC_EACH (fact, facts) {
        buf_add(out, STR("# Fact: "));
        buf_add(out, (*fact)->name);
        buf_add_char(out, '=');
        add_comment_text(out, format_excerpt(config->temporary_arena, (*fact)->value));
        buf_add_char(out, '\n');
    }
}

static void add_data_header(Buf *out, bool is_json, Config *config, const FactList *facts)
{
    buf_add(out, is_json
                     ? STR(JSON_SIGNATURE "  \"release\": \"")
                     : STR(FLAT_SIGNATURE
                           ". Edit the sources, not this file.\ngenerator: macroc\nrelease: \""));
    version_write(out, config->options.release.version);
    if (!release_has_exact_table(&config->options.release)) {
        buf_add(out, is_json ? STR("\",\n  \"release_table\": \"") : STR("\"\nrelease_table: \""));
        version_write(out, release_get_table_version(&config->options.release));
    }
    buf_add(out, is_json ? STR("\",\n  \"facts\": {") : STR("\"\nfacts: {"));
    VEC_EACH (fact, facts) {
        buf_add(out, fact == facts->items ? STR("") : STR(", "));
        add_member(out, (*fact)->name, (*fact)->value);
    }
    buf_add(out, is_json ? STR("},\n  \"knobs\": {\n") : STR("}\nknobs:\n"));
}

void render_header(Buf *out, FlatFormat format, Config *config, FactUse *fact_uses)
{
    ArenaMark mark = arena_get_mark(config->temporary_arena);
    FactList facts = fact_uses_list_facts(fact_uses, config->temporary_arena);
    if (format == FLAT_CONFIG)
        add_comment_header(out, config, &facts);
    else
        add_data_header(out, format == FLAT_JSON, config, &facts);
    arena_rewind(config->temporary_arena, mark);
}

bool render_knob(Buf *out, FlatFormat format, Str name, Str text)
{
    if (format == FLAT_CONFIG)
        return escape_write_assignment(out, name, text);
    buf_add(out, format == FLAT_JSON ? STR("    ") : STR("  "));
    add_member(out, name, text);
    buf_add(out, format == FLAT_JSON ? STR(",\n") : STR("\n"));
    return true;
}

void render_origin(Buf *out, FlatFormat format, const Assignment *assignment, Locator *locator)
{
    if (format == FLAT_JSON || !assignment)
        return;
    buf_add(out, format == FLAT_YAML ? STR("  # ") : STR("# "));
    Span span = assignment->statement ? assignment->statement->span : (Span){};
    const Origin *origin = assignment->origin;
    while (origin->kind == ORIGIN_BRANCH)
        origin = origin->parent;
    span = span_get_outside_templates(span);
    if (span.source && span.source->kind != SOURCE_TEMPLATE) {
        add_comment_text(out, span.source->name);
        buf_printf(out, ":%u", locator_get_line(locator, span));
    } else {
        buf_add(out, assignment->statement ? STR("built in") : STR("a fact"));
    }
    if (origin->kind == ORIGIN_USE || origin->kind == ORIGIN_AUTO_USE) {
        buf_add(out, origin->kind == ORIGIN_USE ? STR(", use ") : STR(", "));
        add_comment_text(out, origin->label);
    }
    buf_add_char(out, '\n');
}

void render_footer(Buf *out, FlatFormat format, size_t knobs_start)
{
    bool is_empty = out->len == knobs_start;
    if (format == FLAT_JSON) {
        out->len -= is_empty ? 0 : strlen(",\n");
        buf_add(out, is_empty ? STR("  }\n}\n") : STR("\n  }\n}\n"));
    } else if (format == FLAT_YAML && is_empty) {
        buf_add(out, STR("  {}\n"));
    }
}
