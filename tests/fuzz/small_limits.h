/* small_limits.h - read before every file of a fuzzer, so that it reaches the limits in
 * milliseconds, and a slow input means work that no limit counts. */
#include "base/limits.h"

#define LIMIT_VALUE_BYTES (64 << 10)
#define LIMIT_ALL_VALUES_BYTES (8 << 20)
#define LIMIT_EVALUATION_STEPS (128 << 10)
#define LIMIT_SLOTS 200
#define LIMIT_HOSTS 40
