/* job.h - jobs as matching sees them, from the text of --job or from a submit file. */
#ifndef MACROC_JOB_JOB_H
#define MACROC_JOB_JOB_H

#include "job/identifier_set.h"
#include "job/setting.h"

#define RULE_JOB "bad-job"
#define RULE_NOT_MODELLED "not-modelled"

#define SLOT_REFERENCE STR("$$(")

constexpr int LIMIT_JOBS = 1000000;

/* What the configuration of the submitting host adds to every job. */
typedef struct {
    Release release;
    View *view;          /* of condor_submit; borrowed, and read only by jobs_add_submit_file() */
    Setting requests[3]; /* JOB_DEFAULT_REQUEST of CPUs, memory and disk */
    Setting appended_requirements, default_rank, appended_rank;
    Settings attributes; /* those of SUBMIT_ATTRS */
    bool has_transforms;
} JobDefaults;

/* Returns the defaults of `config`, allocated in `arena`, and adds an error to `findings` for each
 * unknown one. `config` must keep its host until the submit files are read. */
JobDefaults *job_defaults_read(Config *config, Arena *arena, Findings *findings);

/* Jobs with equal ads. */
typedef struct JobClass {
    Ad *ad;
    StrVec custom_requests;  /* RequestGPUs and the like */
    struct Ranking *ranking; /* owned by the placer */
} JobClass;

/* Consecutive jobs that are equal. */
typedef struct {
    JobClass *class;
    int64_t count;
    Str arguments;
    bool reads_slot; /* its arguments have a $$() */
} JobRun;

/* The jobs of one --job, or of one `queue` statement. */
typedef struct {
    Str label;
    int64_t count;
    VEC(JobRun) runs;
} JobBatch;

typedef struct {
    Arena *arena;
    const JobDefaults *defaults;
    Findings *findings;
    VEC(JobBatch) batches;
    int64_t count;
    IdentifierSet identifiers;
    Map classes;
    const Ad *base_ad; /* the parent of every job ad */
} Jobs;

/* Returns an empty job list in `arena`. It borrows `defaults` and reports to `findings`. */
Jobs *jobs_new(Arena *arena, const JobDefaults *defaults, Findings *findings);

/* Adds a batch for `spec`, such as "request_memory=2GB,count=4". Returns false after reporting an
 * error. */
[[nodiscard]] bool jobs_add_spec(Jobs *jobs, Str spec);

/* Adds a batch for each `queue` statement of `source`. Returns false after reporting an error. */
[[nodiscard]] bool jobs_add_submit_file(Jobs *jobs, const Source *source);

/* A submit command. */
typedef struct {
    Str key, value;
    Span span;
} JobCommand;

typedef VEC(JobCommand) JobCommands;

/* Returns true if the command `key` affects where a job runs, or its arguments. */
bool is_relevant_command(Str key);

/* Adds `count` jobs to the last batch. Of two `commands` with one key, the later applies. Returns
 * false after reporting an error. */
[[nodiscard]] bool jobs_add_to_batch(Jobs *jobs, const JobCommands *commands, int64_t count,
                                     Span span);

#endif
