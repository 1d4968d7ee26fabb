/* From submit commands to a job's ad, as condor_submit makes it. */
#include "job/job.h"

#include "expand/number.h"

#include <math.h>

#define REQUEST STR("request_")

/* The attributes of a small idle job. */
static const char default_attributes[][2][24] = {
    {"Owner", "\"user\""}, {"User", "\"user@pool\""}, {"JobUniverse", "5"},
    {"JobStatus", "1"},    {"JobPrio", "0"},          {"NumJobStarts", "0"},
    {"ImageSize", "100"},  {"DiskUsage", "100"},      {"TransferInputSizeMB", "1"},
    {"ClusterId", "1"},    {"ProcId", "0"},
};

typedef struct {
    Jobs *jobs;
    const JobCommands *commands;
    Arena *arena;
    JobClass *class;
    bool has_failed;
} JobAdBuilder;

Jobs *jobs_new(Arena *arena, const JobDefaults *defaults, Findings *findings)
{
    Jobs *jobs = NEW(arena, Jobs);
    *jobs = (Jobs){arena, defaults, findings, .identifiers.map.arena = arena,
                   .classes = {.arena = arena, .is_case_sensitive = true}};
    return jobs;
}

/* Returns X for a `key` of +X or MY.X, otherwise empty text. */
static Str get_attribute_name(Str key)
{
    if (key.len && key.ptr[0] == '+')
        return str_skip(key, 1);
    return str_has_prefix_nocase(key, STR("MY.")) ? str_skip(key, 3) : STR("");
}

/* Returns X for a `key` of request_X, or of RequestX if X is a built-in resource; otherwise empty
 * text. */
static Str get_resource_name(Str key)
{
    if (str_has_prefix_nocase(key, REQUEST))
        return str_skip(key, REQUEST.len);
    Str known = STR("RequestCpus RequestMemory RequestDisk RequestGPUs");
    for (Str name; str_next_item(&known, &name);)
        if (str_equal_nocase(key, name))
            return str_skip(name, REQUEST.len - 1);
    return STR("");
}

bool is_relevant_command(Str key)
{
    Str keys = STR("requirements rank arguments universe accounting_group accounting_group_user "
                   "vm_memory vm_vcpus require_gpus");
    return list_has_item(keys, key) || get_attribute_name(key).len || get_resource_name(key).len;
}

static JobCommand find_command(const JobCommands *commands, Str key)
{
    for (size_t i = commands->count; i-- > 0;)
        if (str_equal_nocase(commands->items[i].key, key))
            return commands->items[i];
    return (JobCommand){.key = key};
}

static void report_invalid_command(JobAdBuilder *builder, const JobCommand *command,
                                   const char *reason)
{
    Str value = format_excerpt(builder->arena, command->value);
    findings_add(builder->jobs->findings, SEVERITY_ERROR, RULE_JOB, command->span,
                 "%.*s is `%.*s`, which %s", STR_ARG(command->key), STR_ARG(value), reason);
    builder->has_failed = true;
}

static const Expr *parse_expression(JobAdBuilder *builder, Str text)
{
    Jobs *jobs = builder->jobs;
    text = arena_copy(builder->arena, text);
    identifier_set_add_text(&jobs->identifiers, text);
    return classad_parse(builder->arena, text, release_get_dialect(&jobs->defaults->release),
                         nullptr);
}

static void set_expression(JobAdBuilder *builder, Str name, const JobCommand *command)
{
    const Expr *expr = command->value.len ? parse_expression(builder, command->value) : nullptr;
    if (expr)
        ad_set_expr(builder->class->ad, arena_copy(builder->arena, name), expr);
    else if (command->value.len)
        report_invalid_command(builder, command, "is not a valid ClassAd expression");
}

/* Parses `text`, such as "1.5GB" or "512 M", into `size`, in units of 1024^`power` bytes and
 * rounded up. A bare number is in those units. Returns false if it is not a size. */
static bool parse_size(Arena *arena, Str text, int power, int64_t *size)
{
    size_t digits = 0;
    while (digits < text.len && (is_digit(text.ptr[digits]) || text.ptr[digits] == '.'))
        digits++;
    Str unit = str_trim(str_skip(text, digits));
    size_t letter =
        unit.len ? str_find_char(STR("KMGT"), uppercase_char(unit.ptr[0])) : (size_t)power - 1;
    Str after = str_skip(unit, 1);
    const char *start = arena_copy_c_string(arena, str_slice(text, 0, digits));
    char *end;
    double number = strtod(start, &end);
    if (!digits || *end || letter == STR_NONE || (after.len && !str_equal_nocase(after, STR("B"))))
        return false;
    *size = (int64_t)fmin(ceil(ldexp(number, 10 * ((int)letter + 1 - power))), 1e18);
    return true;
}

static void set_request(JobAdBuilder *builder, Str resource, const JobCommand *command)
{
    int power = str_equal_nocase(resource, STR("memory")) ? 2
                : str_equal_nocase(resource, STR("disk")) ? 1
                                                          : 0;
    Str name = str_printf(builder->arena, "Request%c%.*s", uppercase_char(resource.ptr[0]),
                          STR_ARG(str_skip(resource, 1)));
    int64_t size;
    if (power && parse_size(builder->arena, command->value, power, &size))
        ad_set_value(builder->class->ad, name, ad_make_int(size));
    else if (str_parse_int(command->value, &size) && size < 0)
        report_invalid_command(builder, command, "is negative");
    else if (power && command->value.len && !parse_expression(builder, command->value))
        report_invalid_command(builder, command,
                               "is neither a size, such as 1500 or 2GB, nor a ClassAd expression");
    else
        set_expression(builder, name, command);
    if (!power && !str_equal_nocase(resource, STR("cpus")) && command->value.len)
        VEC_PUSH(builder->arena, &builder->class->custom_requests, name);
}

/* Sets the attribute `name` to the expressions `own` and `site`, joined by `operator_symbol`. */
static void set_combined_expression(JobAdBuilder *builder, Str name, JobCommand own,
                                    const char *operator_symbol, Setting site)
{
    set_expression(builder, name, &own);
    if (!site.text.len || builder->has_failed)
        return;
    JobCommand joined = {site.name, site.text, own.span};
    if (own.value.len)
        joined.value = str_printf(builder->arena, "(%.*s) %s (%.*s)", STR_ARG(own.value),
                                  operator_symbol, STR_ARG(site.text));
    set_expression(builder, name, &joined);
}

static void set_universe(JobAdBuilder *builder)
{
    static const struct {
        char name[10];
        int number;
    } universes[] = {{"vanilla", 5}, {"docker", 5},    {"container", 5},
                     {"java", 10},   {"parallel", 11}, {"vm", 13}};
    JobCommand universe = find_command(builder->commands, STR("universe"));
    for (size_t i = 0; i < COUNT(universes); i++) {
        if (str_equal_nocase(universe.value, str_from_c(universes[i].name))) {
            ad_set_value(builder->class->ad, STR("JobUniverse"), ad_make_int(universes[i].number));
            return;
        }
    }
    if (universe.value.len)
        report_invalid_command(builder, &universe, "is not a universe whose jobs run in slots");
}

static void set_group(JobAdBuilder *builder)
{
    Str group = find_command(builder->commands, STR("accounting_group")).value;
    Str user = find_command(builder->commands, STR("accounting_group_user")).value;
    if (!group.len)
        return;
    user = user.len ? arena_copy(builder->arena, user) : STR("user");
    Ad *ad = builder->class->ad;
    ad_set_value(ad, STR("AcctGroup"), ad_make_string(arena_copy(builder->arena, group)));
    ad_set_value(ad, STR("AcctGroupUser"), ad_make_string(user));
    ad_set_value(ad, STR("AccountingGroup"),
                 ad_make_string(STR_JOIN(builder->arena, group, STR("."), user)));
}

static void set_defaults(JobAdBuilder *builder)
{
    const JobDefaults *defaults = builder->jobs->defaults;
    Ad *ad = builder->class->ad;
    for (size_t i = 0; i < COUNT(default_attributes); i++)
        ad_set_expr(ad, str_from_c(default_attributes[i][0]),
                    parse_expression(builder, str_from_c(default_attributes[i][1])));
    for (size_t i = 0; i < COUNT(defaults->requests); i++) {
        const Setting *request = &defaults->requests[i];
        JobCommand command = {
            str_printf(builder->arena, "the default %.*s", STR_ARG(request->name)),
            request->text,
            {}};
        set_request(builder, get_resource_name(request->name), &command);
    }
    VEC_EACH (attribute, &defaults->attributes) {
        const Expr *expr = parse_expression(builder, attribute->text);
        if (expr)
            ad_set_expr(ad, attribute->name, expr);
    }
}

static JobClass *build_class(Jobs *jobs, const JobCommands *commands)
{
    JobAdBuilder builder = {jobs, commands, jobs->arena, .class = NEW(jobs->arena, JobClass)};
    const JobDefaults *defaults = jobs->defaults;
    if (!jobs->base_ad) {
        jobs->base_ad = builder.class->ad = ad_create(jobs->arena, nullptr);
        set_defaults(&builder);
    }
    builder.class->ad = ad_create(jobs->arena, jobs->base_ad);
    set_universe(&builder);
    set_group(&builder);
    JobCommand vm_memory = find_command(commands, STR("vm_memory"));
    JobCommand vm_cpus = find_command(commands, STR("vm_vcpus"));
    set_request(&builder, STR("memory"), &vm_memory);
    set_request(&builder, STR("cpus"), &vm_cpus);
    set_combined_expression(&builder, STR("Requirements"),
                            find_command(commands, STR("requirements")), "&&",
                            defaults->appended_requirements);
    JobCommand rank = find_command(commands, STR("rank"));
    if (!rank.value.len)
        rank = (JobCommand){defaults->default_rank.name, defaults->default_rank.text, {}};
    set_combined_expression(&builder, STR("Rank"), rank, "+", defaults->appended_rank);
    VEC_EACH (command, commands)
        if (get_resource_name(command->key).len)
            set_request(&builder, get_resource_name(command->key), command);
    VEC_EACH (command, commands)
        if (get_attribute_name(command->key).len)
            set_expression(&builder, get_attribute_name(command->key), command);
    JobCommand properties = find_command(commands, STR("require_gpus"));
    if (properties.value.len)
        findings_add(jobs->findings, SEVERITY_WARNING, RULE_NOT_MODELLED, properties.span,
                     "require_gpus is not checked: only a running startd knows what its GPUs are");
    return builder.has_failed ? nullptr : builder.class;
}

static JobClass *find_class(Jobs *jobs, const JobCommands *commands)
{
    Buf key = {.arena = jobs->arena};
    ArenaMark mark = arena_get_mark(jobs->arena);
    VEC_EACH (command, commands) {
        if (str_equal_nocase(command->key, STR("arguments")))
            continue;
        const uint32_t lengths[] = {(uint32_t)command->key.len, (uint32_t)command->value.len};
        buf_add(&key, (Str){(const char *)lengths, sizeof lengths});
        buf_add(&key, command->key);
        buf_add(&key, command->value);
    }
    JobClass *class = map_get(&jobs->classes, buf_get_str(&key));
    if (class) {
        arena_rewind(jobs->arena, mark);
        return class;
    }
    Str stored_key = buf_finish(&key);
    class = build_class(jobs, commands);
    map_put(&jobs->classes, stored_key, class);
    return class;
}

bool jobs_add_to_batch(Jobs *jobs, const JobCommands *commands, int64_t count, Span span)
{
    if (count > LIMIT_JOBS - jobs->count) {
        findings_add(jobs->findings, SEVERITY_ERROR, RULE_JOB, span,
                     "the number of jobs exceeds the limit of %d", LIMIT_JOBS);
        return false;
    }
    JobClass *class = find_class(jobs, commands);
    if (!class)
        return false;
    JobBatch *batch = &VEC_LAST(&jobs->batches);
    Str arguments = arena_copy(jobs->arena, find_command(commands, STR("arguments")).value);
    bool reads_slot = str_find(arguments, SLOT_REFERENCE) != STR_NONE;
    if (reads_slot)
        identifier_set_add_text(&jobs->identifiers, arguments);
    VEC_PUSH(jobs->arena, &batch->runs, {class, count, arguments, reads_slot});
    batch->count += count;
    jobs->count += count;
    return true;
}
