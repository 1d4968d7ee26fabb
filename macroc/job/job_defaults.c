#include "job/job.h"

static Setting read_required_setting(View *view, Arena *arena, Str name, Str knob,
                                     Findings *findings)
{
    Setting setting = setting_read_knob(view, arena, name, knob);
    if (setting.unknown)
        report_unknown_value(findings, setting.unknown, "what jobs ask for");
    return setting;
}

/* Returns the knob `vanilla` if it is not empty, otherwise the knob `general`. */
static Setting read_vanilla_or_general(View *view, Arena *arena, Str vanilla, Str general,
                                       Findings *findings)
{
    Setting setting = read_required_setting(view, arena, vanilla, vanilla, findings);
    return setting.text.len ? setting
                            : read_required_setting(view, arena, general, general, findings);
}

JobDefaults *job_defaults_read(Config *config, Arena *arena, Findings *findings)
{
    static const char names[][14] = {"RequestCpus", "RequestMemory", "RequestDisk"};
    View *view = config_get_view_by_name(config, STR("SUBMIT"), STR(""));
    JobDefaults *defaults = NEW(arena, JobDefaults);
    defaults->view = view;
    defaults->release = config->options.release;
    for (size_t i = 0; i < COUNT(names); i++)
        defaults->requests[i] =
            read_required_setting(view, arena, str_from_c(names[i]),
                                  str_printf(arena, "JOB_DEFAULT_%s", names[i]), findings);
    defaults->appended_requirements = read_vanilla_or_general(
        view, arena, STR("APPEND_REQ_VANILLA"), STR("APPEND_REQUIREMENTS"), findings);
    defaults->default_rank = read_vanilla_or_general(view, arena, STR("DEFAULT_RANK_VANILLA"),
                                                     STR("DEFAULT_RANK"), findings);
    defaults->appended_rank = read_vanilla_or_general(view, arena, STR("APPEND_RANK_VANILLA"),
                                                      STR("APPEND_RANK"), findings);
    Str listed = read_required_setting(view, arena, STR(""), STR("SUBMIT_ATTRS"), findings).text;
    for (Str knob; str_next_item(&listed, &knob);) {
        Str name = str_skip(knob, knob.ptr[0] == '+');
        VEC_PUSH(arena, &defaults->attributes, setting_read_knob(view, arena, name, name));
    }
    const Value *transforms = view_get_value_by_name(
        config_get_view_by_name(config, STR("SCHEDD"), STR("")), STR("JOB_TRANSFORM_NAMES"));
    /* The transforms that HTCondor adds automatically do not change requests. */
    for (const Assignment *assignment = transforms->assignment; assignment;
         assignment = assignment->previous)
        defaults->has_transforms |=
            assignment->origin->root->kind != ORIGIN_AUTO_USE && transforms->text.len;
    return defaults;
}
