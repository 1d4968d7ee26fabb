/* predefined.h - the macros that HTCondor predefines. */
#ifndef MACROC_HOST_PREDEFINED_H
#define MACROC_HOST_PREDEFINED_H

#include "base/str.h"

/* The required format of an explicit value. */
typedef enum : uint8_t {
    FACT_TYPE_TEXT,
    FACT_TYPE_COUNT,
    FACT_TYPE_NUMBER,
    FACT_TYPE_BOOLEAN,
    FACT_TYPE_VERSION
} FactType;

/* The detector of a fact. One detector may yield several facts. */
typedef enum : uint8_t {
    DETECT_NEVER,
    DETECT_MEMORY,
    DETECT_LOGICAL_CPUS,
    DETECT_PHYSICAL_CPUS,
    DETECT_KERNEL,
    DETECT_DISTRIBUTION,
    DETECT_HOST_NAME,
    DETECT_CONDOR_USER,
} DetectionSource;

#define PREDEFINED_FACTS(X)                                                                        \
    X(ARCH, FACT_TYPE_TEXT, DETECT_KERNEL)                                                         \
    X(CONDOR_VERSION, FACT_TYPE_VERSION, DETECT_NEVER)                                             \
    X(CondorIsAdmin, FACT_TYPE_BOOLEAN, DETECT_NEVER)                                              \
    X(CONFIG_ROOT, FACT_TYPE_TEXT, DETECT_NEVER)                                                   \
    X(DETECTED_CORES, FACT_TYPE_COUNT, DETECT_LOGICAL_CPUS)                                        \
    X(DETECTED_CPUS, FACT_TYPE_COUNT, DETECT_LOGICAL_CPUS)                                         \
    X(DETECTED_CPUS_LIMIT, FACT_TYPE_COUNT, DETECT_NEVER)                                          \
    X(DETECTED_MEMORY, FACT_TYPE_COUNT, DETECT_MEMORY)                                             \
    X(DETECTED_PHYSICAL_CPUS, FACT_TYPE_COUNT, DETECT_PHYSICAL_CPUS)                               \
    X(FULL_HOSTNAME, FACT_TYPE_TEXT, DETECT_HOST_NAME)                                             \
    X(HOSTNAME, FACT_TYPE_TEXT, DETECT_HOST_NAME)                                                  \
    X(IPV4_ADDRESS, FACT_TYPE_TEXT, DETECT_NEVER)                                                  \
    X(IPV6_ADDRESS, FACT_TYPE_TEXT, DETECT_NEVER)                                                  \
    X(IP_ADDRESS, FACT_TYPE_TEXT, DETECT_NEVER)                                                    \
    X(IP_ADDRESS_IS_IPV6, FACT_TYPE_BOOLEAN, DETECT_NEVER)                                         \
    X(LOCALNAME, FACT_TYPE_TEXT, DETECT_NEVER)                                                     \
    X(OPSYS, FACT_TYPE_TEXT, DETECT_KERNEL)                                                        \
    X(OPSYSANDVER, FACT_TYPE_TEXT, DETECT_DISTRIBUTION)                                            \
    X(OPSYSLEGACY, FACT_TYPE_TEXT, DETECT_KERNEL)                                                  \
    X(OPSYSLONGNAME, FACT_TYPE_TEXT, DETECT_DISTRIBUTION)                                          \
    X(OPSYSMAJORVER, FACT_TYPE_NUMBER, DETECT_DISTRIBUTION)                                        \
    X(OPSYSNAME, FACT_TYPE_TEXT, DETECT_DISTRIBUTION)                                              \
    X(OPSYSSHORTNAME, FACT_TYPE_TEXT, DETECT_DISTRIBUTION)                                         \
    X(OPSYSVER, FACT_TYPE_NUMBER, DETECT_DISTRIBUTION)                                             \
    X(PID, FACT_TYPE_NUMBER, DETECT_NEVER)                                                         \
    X(PPID, FACT_TYPE_NUMBER, DETECT_NEVER)                                                        \
    X(REAL_GID, FACT_TYPE_NUMBER, DETECT_NEVER)                                                    \
    X(REAL_UID, FACT_TYPE_NUMBER, DETECT_NEVER)                                                    \
    X(SUBSYSTEM, FACT_TYPE_TEXT, DETECT_NEVER)                                                     \
    X(TILDE, FACT_TYPE_TEXT, DETECT_CONDOR_USER)                                                   \
    X(UNAME_ARCH, FACT_TYPE_TEXT, DETECT_KERNEL)                                                   \
    X(UNAME_OPSYS, FACT_TYPE_TEXT, DETECT_KERNEL)                                                  \
    X(USERNAME, FACT_TYPE_TEXT, DETECT_NEVER)                                                      \
    X(UTSNAME_MACHINE, FACT_TYPE_TEXT, DETECT_KERNEL)                                              \
    X(UTSNAME_NODENAME, FACT_TYPE_TEXT, DETECT_KERNEL)                                             \
    X(UTSNAME_RELEASE, FACT_TYPE_TEXT, DETECT_KERNEL)                                              \
    X(UTSNAME_SYSNAME, FACT_TYPE_TEXT, DETECT_KERNEL)                                              \
    X(UTSNAME_VERSION, FACT_TYPE_TEXT, DETECT_KERNEL)

#define PREDEFINED_ID(name, type, detection_source) ID_##name,
typedef enum { PREDEFINED_FACTS(PREDEFINED_ID) ID_NONE } FactId;

typedef struct {
    char name[23];
    uint8_t length, type, detection_source;
} PredefinedFact;

extern const PredefinedFact predefined_facts[ID_NONE];

/* Returns the id of `name`, or ID_NONE if it is not predefined. */
FactId predefined_find_id(Str name);

static inline Str predefined_get_name(FactId id)
{
    return (Str){predefined_facts[id].name, predefined_facts[id].length};
}

#endif
