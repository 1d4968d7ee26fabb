/* macroc.yaml: the long options, for every command or under a command's name. */
#include "driver/project.h"

#include "driver/command.h"
#include "driver/option_table.h"
#include "driver/project_output.h"
#include "host/document.h"
#include "host/host_pattern.h"

#include <unistd.h>

typedef struct {
    Invocation *invocation;
    const Source *source;
    Options options; /* those of the project, or of the role that is being read */
    Roles roles;
    bool is_valid;
} ProjectFileParser;

static void report_project_error(ProjectFileParser *project, const YamlNode *node,
                                 const char *format, ...) PRINTF_LIKE(3);

static void report_project_error(ProjectFileParser *project, const YamlNode *node,
                                 const char *format, ...)
{
    va_list args;
    va_start(args, format);
    findings_add_v(&project->invocation->findings, SEVERITY_ERROR, RULE_USAGE,
                   node_get_span(project->source, node), format, args);
    va_end(args);
    project->is_valid = false;
}

static void set_option(ProjectFileParser *project, const OptionRow *row, Str value, bool applies)
{
    Arena *arena = project->invocation->arena;
    if (applies && option_is_applicable(row, project->options.command))
        option_set(arena, &project->options, row, arena_copy_terminated(arena, value));
}

static void read_flag(ProjectFileParser *project, const OptionRow *row, const YamlNode *value,
                      bool applies)
{
    Str text = value->kind == YAML_IS_SCALAR ? value->text : STR("");
    if (str_equal_nocase(text, STR("true")) || str_equal_nocase(text, STR("yes")))
        set_option(project, row, text, applies);
    else if (!str_equal_nocase(text, STR("false")) && !str_equal_nocase(text, STR("no")))
        report_project_error(project, value, "`%s` is true or false", row->name);
    else if (applies)
        *(bool *)((char *)&project->options + row->offset) = false;
}

static void read_item(ProjectFileParser *project, const OptionRow *row, const YamlNode *value,
                      bool applies)
{
    if (value->kind == YAML_IS_SCALAR && value->text.len && !str_has_char(value->text, '\0'))
        set_option(project, row, value->text, applies);
    else
        report_project_error(project, value, "`%s` takes %s, not %s", row->name, row->placeholder,
                             yaml_get_kind_name(value->kind));
}

static void read_pairs(ProjectFileParser *project, const OptionRow *row, const YamlNode *mapping,
                       bool applies)
{
    for (size_t i = 0; i < mapping->count; i++) {
        const YamlPair *pair = &mapping->pairs[i];
        Str value = pair->value->kind == YAML_IS_SCALAR ? pair->value->text : STR("");
        if (pair->value->kind == YAML_IS_LIST || pair->value->kind == YAML_IS_MAPPING)
            report_project_error(project, pair->value, "this must be one value, not %s",
                                 yaml_get_kind_name(pair->value->kind));
        else
            set_option(project, row,
                       str_printf(project->invocation->arena, "%.*s=%.*s", STR_ARG(pair->key->text),
                                  STR_ARG(value)),
                       applies);
    }
}

static const OptionRow *find_option(Str key)
{
    return option_find(str_equal(key, STR("inputs")) ? STR("config") : key);
}

static void read_option(ProjectFileParser *project, const YamlPair *pair, bool applies)
{
    Str name = pair->key->text;
    const OptionRow *row = find_option(name);
    const OptionRow *similar =
        str_equal(name, STR("input")) ? nullptr : option_find_nearest(name, COMMAND_COUNT);
    const YamlNode *value = pair->value;
    if (!row)
        report_project_error(project, pair->key, "unknown option `%.*s`; %s`%s`%s", STR_ARG(name),
                             similar ? "did you mean " : "the keys are the long options, and ",
                             similar ? similar->name : "inputs", similar ? "?" : "");
    else if (row->is_command_line_only)
        report_project_error(project, pair->key, "--%s can be given only on the command line%s",
                             row->name,
                             row->offset == offsetof(Options, probes)
                                 ? "; for lint, name the probe's facts under `declare:`"
                                 : "");
    else if (row->kind == OPTION_FLAG)
        read_flag(project, row, value, applies);
    else if (row->kind == OPTION_LIST && value->kind == YAML_IS_LIST)
        for (size_t i = 0; i < value->count; i++)
            read_item(project, row, value->items[i], applies);
    else if (row->kind == OPTION_LIST && value->kind == YAML_IS_MAPPING &&
             strchr(row->placeholder, '='))
        read_pairs(project, row, value, applies);
    else
        read_item(project, row, value, applies);
}

/* `facts`, `rules`, `release` and `diff` are options too; only a mapping makes them a section. */
static CommandId find_section_command(const YamlPair *pair)
{
    CommandId command = 0;
    while (command < COMMAND_COUNT &&
           (pair->value->kind != YAML_IS_MAPPING ||
            !str_equal(pair->key->text, str_from_c(command_get_name(command)))))
        command++;
    return command;
}

static Options copy_options(Arena *arena, const Options *options)
{
    Options copy = *options;
    for (size_t i = 0; i < option_row_count; i++)
        option_copy_value(arena, &copy, options, &option_rows[i]);
    return copy;
}

/* Returns why `selector` is not a host name with ranges and wildcards, or NULL. */
static const char *validate_host_selector(Arena *arena, Str selector)
{
    Buf pattern = {.arena = arena};
    for (size_t i = 0; i < selector.len; i++)
        buf_add_char(&pattern, str_has_char(STR("*?"), selector.ptr[i]) ? 'x' : selector.ptr[i]);
    return host_pattern_count_hosts(buf_get_str(&pattern), &(size_t){});
}

/* Returns the names in the `hosts` or `groups` of a role. */
static StrVec read_selectors(ProjectFileParser *project, const YamlPair *pair, bool are_hosts)
{
    Arena *arena = project->invocation->arena;
    StrVec selectors = {};
    bool is_list = pair->value->kind == YAML_IS_LIST;
    for (size_t i = 0; i < (is_list ? pair->value->count : 1); i++) {
        const YamlNode *item = is_list ? pair->value->items[i] : pair->value;
        const char *error_message;
        if (item->kind != YAML_IS_SCALAR || !item->text.len)
            report_project_error(project, item, "`%.*s` takes names, not %s",
                                 STR_ARG(pair->key->text), yaml_get_kind_name(item->kind));
        else if (are_hosts && (error_message = validate_host_selector(arena, item->text)))
            report_project_error(project, item, "`%.*s` is not a valid host pattern: %s",
                                 STR_ARG(item->text), error_message);
        else
            VEC_PUSH(arena, &selectors, item->text);
    }
    return selectors;
}

static void read_role_member(ProjectFileParser *project, Role *role, const YamlPair *pair)
{
    Str key = pair->key->text;
    const OptionRow *row = find_option(key);
    if (str_equal(key, STR("hosts")))
        role->hosts = read_selectors(project, pair, true);
    else if (str_equal(key, STR("groups")))
        role->groups = read_selectors(project, pair, false);
    else if (row && row->is_per_role)
        read_option(project, pair, true);
    else {
        Buf keys = {.arena = project->invocation->arena};
        for (size_t i = 0; i < option_row_count; i++)
            if (option_rows[i].is_per_role && option_rows[i].letter != 'c')
                buf_printf(&keys, ", %s", option_rows[i].name);
        report_project_error(project, pair->key, "a role cannot have the key `%.*s`", STR_ARG(key));
        finding_add_help(VEC_LAST(&project->invocation->findings.list),
                         "its keys are inputs, hosts, groups%s", buf_get_c_string(&keys));
    }
}

static bool is_role_name(Str name)
{
    for (size_t i = 0; i < name.len; i++)
        if (!is_word_char(name.ptr[i]) && name.ptr[i] != '.' && name.ptr[i] != '-')
            return false;
    return name.len > 0;
}

static void read_role(ProjectFileParser *project, const YamlPair *pair)
{
    Arena *arena = project->invocation->arena;
    Role role = {arena_copy_terminated(arena, pair->key->text),
                 .span = node_get_span(project->source, pair->key)};
    if (!is_role_name(role.name))
        report_project_error(project, pair->key,
                             "`%s` is not a valid role name: expected letters, digits, `.`, `_` "
                             "and `-`",
                             role.name.ptr);
    if (pair->value->kind != YAML_IS_MAPPING) {
        report_project_error(project, pair->key, "the role `%s` must be a mapping, not %s",
                             role.name.ptr, yaml_get_kind_name(pair->value->kind));
        return;
    }
    Options shared = project->options;
    project->options = copy_options(arena, &shared);
    for (size_t i = 0; i < pair->value->count; i++)
        read_role_member(project, &role, &pair->value->pairs[i]);
    role.options = project->options;
    project->options = shared;
    if (project->is_valid && !role.options.inputs.count && !role.options.base.len &&
        option_is_applicable(find_option(STR("inputs")), shared.command))
        report_project_error(project, pair->key, "the role `%s` has no `inputs`", role.name.ptr);
    VEC_PUSH(arena, &project->roles, role);
}

static void read_roles(ProjectFileParser *project, const YamlNode *roles)
{
    if (roles->kind != YAML_IS_MAPPING || !roles->count) {
        report_project_error(project, roles, "`roles` must map at least one name to its options");
        return;
    }
    for (size_t i = 0; i < roles->count; i++)
        read_role(project, &roles->pairs[i]);
}

static void read_project(ProjectFileParser *project, const YamlNode *root)
{
    const YamlNode *version = yaml_get_member(root, "version");
    if (root->kind != YAML_IS_MAPPING && root->kind != YAML_IS_NULL)
        report_project_error(project, root, PROJECT_FILE " must be a mapping of options, not %s",
                             yaml_get_kind_name(root->kind));
    else if (version && !(version->kind == YAML_IS_SCALAR && str_equal(version->text, STR("1"))))
        report_project_error(project, version,
                             "this macroc reads only version 1 of " PROJECT_FILE
                             "; HTCondor's version is `release`");
    if (!project->is_valid || root->kind == YAML_IS_NULL)
        return;
    for (size_t i = 0; i < root->count; i++)
        if (find_section_command(&root->pairs[i]) == COMMAND_COUNT &&
            !str_equal(root->pairs[i].key->text, STR("version")) &&
            !str_equal(root->pairs[i].key->text, STR("roles")))
            read_option(project, &root->pairs[i], true);
    for (size_t i = 0; i < root->count; i++) {
        CommandId command = find_section_command(&root->pairs[i]);
        for (size_t j = 0; command != COMMAND_COUNT && j < root->pairs[i].value->count; j++)
            read_option(project, &root->pairs[i].value->pairs[j],
                        command == project->options.command);
    }
    const YamlNode *roles = yaml_get_member(root, "roles");
    if (roles)
        read_roles(project, roles);
}

static bool replaces_inputs(const Options *command_line)
{
    return command_line->inputs.count > (command_line->as.len ? 1U : 0U);
}

/* Merges `command_line` into `merged`: it replaces the inputs, the host selection and the scalar
 * options, and appends to the other lists. */
static void merge_command_line(Arena *arena, Options *merged, const Options *command_line)
{
    if (replaces_inputs(command_line))
        merged->inputs = (StrVec){};
    if (command_line->facts_file.len || command_line->pools.count || command_line->any_host) {
        merged->facts_file = merged->host = (Str){};
        merged->pools = (StrVec){};
        merged->any_host = false;
    }
    for (size_t i = 0; i < option_row_count; i++) {
        const OptionRow *row = &option_rows[i];
        const void *field = (const char *)command_line + row->offset;
        if (row->kind == OPTION_LIST)
            VEC_EACH (item, (const StrVec *)field)
                option_set(arena, merged, row, *item);
        else if (option_is_set(command_line, row))
            option_set(arena, merged, row,
                       row->kind == OPTION_TEXT ? *(const Str *)field : (Str){});
    }
    merged->arguments = command_line->arguments;
}

static bool are_paths_equal(Arena *arena, const StrVec *left, const StrVec *right)
{
    for (size_t i = 0; i < left->count && left->count == right->count; i++)
        if (!are_local_paths_equal(arena, left->items[i], right->items[i]))
            return false;
    return left->count == right->count;
}

/* Returns whether `roles` apply with the inputs of `command_line`. Inputs that are exactly one
 * role's select it, and `lint .` means all roles; `command_line` is adjusted for both. */
static bool select_roles_by_inputs(Arena *arena, const Roles *roles, Options *command_line)
{
    bool has_operand_inputs =
        command_line->command == COMMAND_DIFF && command_line->arguments.count;
    if (!replaces_inputs(command_line))
        return !has_operand_inputs || command_line->role.len || command_line->host.len;
    if (command_line->command == COMMAND_LINT &&
        are_paths_equal(arena, &command_line->inputs, &(StrVec){&STR("."), 1, 1})) {
        command_line->inputs = (StrVec){};
        return true;
    }
    if (command_line->role.len || command_line->host.len)
        return true;
    const Role *selected = nullptr;
    VEC_EACH (role, roles) {
        if (!are_paths_equal(arena, &command_line->inputs, &role->options.inputs))
            continue;
        if (selected)
            return false;
        selected = role;
    }
    command_line->role = selected ? selected->name : (Str){};
    return selected != nullptr;
}

static void merge_project(ProjectFileParser *project, Options *command_line)
{
    Arena *arena = project->invocation->arena;
    Options *merged = &project->invocation->options;
    bool has_roles =
        project->roles.count && select_roles_by_inputs(arena, &project->roles, command_line);
    *merged = copy_options(arena, &project->options);
    if (project->roles.count && (!has_roles || command_line->host.len))
        merged->role = (Str){};
    merge_command_line(arena, merged, command_line);
    merged->has_project_inputs =
        merged->inputs.count && are_paths_equal(arena, &merged->inputs, &project->options.inputs);
    if (!has_roles)
        return;
    VEC_EACH (role, &project->roles)
        merge_command_line(arena, &role->options, command_line);
    merged->roles = memcpy(NEW(arena, Roles), &project->roles, sizeof project->roles);
}

static bool apply_project(Invocation *invocation, bool protects_output)
{
    if (invocation->options.command == COMMAND_RELEASE ||
        invocation->options.command == COMMAND_INIT)
        return true;
    bool has_yaml = !access(PROJECT_FILE, F_OK), has_yml = !access(PROJECT_FILE_YML, F_OK);
    if (has_yaml && has_yml)
        return !report_usage_error(invocation, "both " PROJECT_FILE " and " PROJECT_FILE_YML
                                               " exist; remove one");
    if (!has_yaml && !has_yml)
        return true;
    ProjectFileParser project = {invocation, .options = {.command = invocation->options.command},
                                 .is_valid = true};
    project.source =
        source_read(invocation->arena, has_yml ? STR(PROJECT_FILE_YML) : STR(PROJECT_FILE), false,
                    &invocation->findings);
    Document document;
    if (!project.source || !document_parse(invocation->arena, project.source, 0, RULE_USAGE,
                                           &invocation->findings, &document))
        return false;
    read_project(&project, document.root);
    /* `facts` reports on a host by itself, so the project's pool is its subject only with --host.
     */
    if (project.options.command == COMMAND_FACTS && !invocation->options.host.len) {
        project.options.pools = (StrVec){};
        project.options.host = (Str){};
    }
    Options command_line = invocation->options;
    merge_project(&project, &command_line);
    return project.is_valid &&
           (!protects_output ||
            project_protect_output(invocation, &project.options, &command_line));
}

bool project_apply_options(Invocation *invocation)
{
    return apply_project(invocation, true);
}

bool project_merge_options(Invocation *invocation)
{
    return apply_project(invocation, false);
}
