#include "driver/checker.h"

#include "driver/option_table.h"

Checker *checker_create_from_options(Invocation *invocation, const Options *options)
{
    CheckOptions check = {
        .ignore = options->ignore,
        .severities = options->severities,
        .site_rules = options->rules,
        .baseline = options->baseline,
        .strict = options->strict,
        .marks_private = options->command == COMMAND_DIFF,
        .for_compile = options->command != COMMAND_LINT && !options->from_release.len,
        .for_baseline = options->command == COMMAND_LINT && options->write_baseline,
        .whole_pool = options->pools.count && !options->host.len};
    return checker_create(invocation->arena, &check, &invocation->findings);
}

static bool have_equal_policy(const Options *left, const Options *right)
{
    return are_lists_equal(&left->ignore, &right->ignore) &&
           are_lists_equal(&left->severities, &right->severities);
}

Checker **checkers_create_for_targets(Invocation *invocation, const Targets *targets)
{
    Checker **checkers = NEW_ARRAY(invocation->arena, Checker *, targets->count);
    for (size_t i = 0; i < targets->count; i++) {
        const Options *options = targets->items[i].options;
        checkers[i] = i && have_equal_policy(options, targets->items[i - 1].options)
                          ? checkers[i - 1]
                          : checker_create_from_options(invocation, options);
        if (!checkers[i])
            return nullptr;
    }
    return checkers;
}
