/* limits.h - the limits above which macroc rejects its input. macroc(1) lists them. */
#ifndef MACROC_BASE_LIMITS_H
#define MACROC_BASE_LIMITS_H

constexpr int LIMIT_SOURCE_BYTES = 64 << 20;
constexpr int LIMIT_STATEMENTS = 2000000; /* in one source */
constexpr int LIMIT_VALUE_BYTES = 16 << 20;
constexpr int LIMIT_ALL_VALUES_BYTES = 1 << 30;
constexpr int LIMIT_DEPTH = 10000;              /* of references, and of parentheses */
constexpr int LIMIT_EXPRESSION_NODES = 2000000; /* operands and operators */
constexpr int LIMIT_EVALUATION_STEPS = 64 << 20;
constexpr int LIMIT_FINDINGS = 200000;     /* of the rules, of each severity */
constexpr int LIMIT_EMBEDDED_TREES = 1000; /* in one YAML file */
constexpr int LIMIT_SLOTS = 100000;
constexpr int LIMIT_HOSTS = 1000000;
constexpr int LIMIT_RUN_SECONDS = 30; /* for a probe, a Lua rule or a command */
constexpr int LIMIT_RUN_BYTES = 256 << 20;

#endif
