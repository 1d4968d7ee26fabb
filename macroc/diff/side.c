#include "diff/side.h"

#include "load/privacy.h"

bool side_is_private_span(const ComparisonSide *side, Span span)
{
    const Source *source = span_get_outside_templates(span).source;
    return source_is_private(source) || (side->has_private_source && source_is_generated(source));
}

Str get_overridden_facts(Str knob)
{
    if (!list_has_item(STR(DETECTION_OVERRIDE_KNOBS), knob))
        return STR("");
    if (str_equal_nocase(knob, STR("COUNT_HYPERTHREAD_CPUS")))
        return STR("DETECTED_CPUS DETECTED_CPUS_LIMIT");
    if (list_has_item(STR("NETWORK_INTERFACE ENABLE_IPV4 ENABLE_IPV6"), knob))
        return STR(
            "HOSTNAME FULL_HOSTNAME IP_ADDRESS IP_ADDRESS_IS_IPV6 IPV4_ADDRESS IPV6_ADDRESS");
    return STR("HOSTNAME FULL_HOSTNAME");
}

ComparisonSide *side_create(Config *config, const Revision *revision, uint64_t serial)
{
    ComparisonSide *side = NEW(config->arena, ComparisonSide);
    Map empty = {.arena = config->arena, .is_case_sensitive = true};
    *side = (ComparisonSide){config,           revision,
                             serial,           locator_create(config->arena),
                             .indexes = empty, .pair_caches = empty};
    side->has_private_source = config_has_private_input(config);
    return side;
}

FileLine side_get_location(ComparisonSide *side, Arena *arena, Span span)
{
    FileLine location = file_line_resolve_span(&side->locator, arena, span);
    if (side->revision && location.file.len)
        location.file = revision_get_source_name(side->revision, arena, location.file);
    return location;
}

bool side_has_private_facts(const ComparisonSide *side)
{
    const Facts *facts = side->config->facts;
    for (size_t i = 0; i < facts_count_explicit(facts); i++) {
        const Fact *fact = facts_get_explicit(facts, i);
        if (fact->origin == FACT_FILE && source_is_private(fact->span.source))
            return true;
    }
    return false;
}

bool side_is_value_private(const ComparisonSide *side, const Value *value)
{
    return value->flags & VALUE_IS_PRIVATE ||
           (value->flags & VALUE_FROM_FACTS && side_has_private_facts(side));
}
