/* language_case.h - what the tests of recorded language cases share. */
#ifndef MACROC_TESTS_LANGUAGE_CASE_H
#define MACROC_TESTS_LANGUAGE_CASE_H

#include "base/yaml.h"
#include "support/cases.h"

typedef VEC(const char *) ArgumentList;

static inline void write_case_files(Fixture *fixture, const Case *row)
{
    CASE_EACH(file, case_get_member(row, "files"))
    write_bytes(fixture, file->key, (Str){file->text, file->length});
    CASE_EACH(variable, case_get_member(row, "env"))
    VEC_PUSH(fixture->arena, &fixture->environment,
             str_printf(fixture->arena, "%s=%s", variable->key, variable->text));
}

static inline void add_option(Fixture *fixture, ArgumentList *argv, const char *name,
                              const char *value)
{
    if (!value)
        return;
    VEC_PUSH(fixture->arena, argv, name);
    VEC_PUSH(fixture->arena, argv, value);
}

/* Runs `get --native` on `root` for the knobs that `row` names. */
static inline RunResult get_case_knobs(Fixture *fixture, const Case *row, const char *root)
{
    ArgumentList argv = {};
    const char *release = case_get_text(row, "release");
    const char *knob = case_get_text(case_get_member(row, "error"), "knob");
    add_option(fixture, &argv, "get", "--native");
    add_option(fixture, &argv, "--env",
               case_get_member(row, "commands") ? "--allow-commands" : "--env");
    add_option(fixture, &argv, "--release", release ? release : "25.7.2");
    add_option(fixture, &argv, "--format", "json");
    add_option(fixture, &argv, "-c", root);
    add_option(fixture, &argv, "--subsystem", case_get_text(row, "subsystem"));
    add_option(fixture, &argv, "--local-name", case_get_text(row, "local_name"));
    CASE_EACH(expected, case_get_member(row, "expect"))
    VEC_PUSH(fixture->arena, &argv, expected->key);
    if (!case_get_member(row, "expect"))
        VEC_PUSH(fixture->arena, &argv, knob ? knob : "MINUTE");
    VEC_PUSH(fixture->arena, &argv, nullptr);
    return run_macroc(fixture, argv.items);
}

static inline const YamlNode *parse_json_output(Fixture *fixture, RunResult run)
{
    YamlError yaml_error;
    const YamlNode *output =
        yaml_read_document(fixture->arena, str_from_c(run.out), 0, &yaml_error);
    if (!output || output->kind != YAML_IS_MAPPING)
        fail_msg("no JSON: %s%s", run.out, run.err);
    return output;
}

/* Returns the value of `knob` in `output`, or NULL if it is undefined. */
static inline const char *get_output_value(Fixture *fixture, const YamlNode *output,
                                           const char *knob)
{
    const YamlNode *value = yaml_get_member(output, knob);
    assert_non_null(value);
    return value && value->kind == YAML_IS_SCALAR ? arena_copy_c_string(fixture->arena, value->text)
                                                  : nullptr;
}

#endif
