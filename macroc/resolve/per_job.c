#include "resolve/per_job.h"

bool resolve_has_per_job_name(const Symbol *symbol)
{
    return symbol->knob && (knob_get_type(symbol->knob) == KNOB_TRANSFORM ||
                            str_equal(knob_get_name(symbol->knob), STR("SUBMIT_TEMPLATE_<NAME>")));
}

bool resolve_is_per_job(const Symbol *symbol, Str raw)
{
    return resolve_has_per_job_name(symbol) && !str_has_prefix(str_trim_left(raw), STR("["));
}

bool resolve_is_always_per_job(const Config *config, const Symbol *symbol)
{
    const Assignment *latest = assignment_table_get_latest(config->default_view->table, symbol);
    if (!symbol->knob || symbol->prefix_dependencies || !latest || !latest->statement ||
        latest->statement->flags & STATEMENT_HAS_PLUS)
        return false;
    Str source_text = latest->statement->value;
    return source_text.len && source_text.ptr[0] != '$' && resolve_is_per_job(symbol, source_text);
}
