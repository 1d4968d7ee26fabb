/* A pool from a directory with a facts file for each host, such as Ansible's fact cache. */
#include "host/facts_file.h"
#include "host/host_source.h"
#include "host/inventory.h"

constexpr int MAX_PREFIX_SAMPLES = 8;

/* Returns true for backup, package manager and documentation files. */
static bool is_ignored_file(Str name)
{
    static const char suffixes[][12] = {
        "~",        "#",        ".bak",       ".backup",   ".old",      ".orig",
        ".rej",     ".save",    ".swp",       ".tmp",      ".disabled", ".rpmnew",
        ".rpmsave", ".rpmorig", ".dpkg-dist", ".dpkg-new", ".dpkg-old"};
    for (size_t i = 0; i < COUNT(suffixes); i++)
        if (str_has_suffix(name, str_from_c(suffixes[i])))
            return true;
    return name.ptr[0] == '.' || str_has_prefix(name, STR("README"));
}

/* Returns a file's name without its extensions. None of them is a top-level domain. */
static Str strip_extension(Str name)
{
    static const char extensions[][9] = {
        "yaml",  "yml",    "json",    "txt",   "text", "out",    "output", "log", "dat",    "fact",
        "facts", "facter", "ansible", "setup", "conf", "config", "cfg",    "ini", "classad"};
    size_t dot = str_find_last_char(name, '.');
    for (size_t i = 0; dot != STR_NONE && i < COUNT(extensions); i++)
        if (str_equal_nocase(str_skip(name, dot + 1), str_from_c(extensions[i])))
            return strip_extension(str_slice(name, 0, dot));
    return name;
}

/* From ansible-core 2.19 on, the files of a fact cache are named s1_HOST. */
#define SCHEMA_PREFIX "s1_"

static bool has_schema_prefix(Str name)
{
    return str_has_prefix(name, STR(SCHEMA_PREFIX)) && strip_extension(name).len == name.len;
}

static Str get_file_path(Arena *arena, const HostSource *source, Str name)
{
    return path_join(arena, source->path, name);
}

/* Files that earlier releases wrote stay in the directory, and then only the content identifies the
 * format. `names` start with a prefix of `prefix_length` bytes. */
static bool is_versioned_cache(const HostSource *source, const StrVec *names, size_t prefix_length)
{
    const Str *sample = nullptr;
    bool has_others = false;
    VEC_EACH (name, names) {
        sample = has_schema_prefix(str_skip(*name, prefix_length)) ? name : sample;
        has_others |= sample != name;
    }
    if (!sample || !has_others)
        return sample != nullptr;
    FileContent content;
    return !provider_read_file(source->provider, source->arena,
                               get_file_path(source->arena, source, *sample), false, &content) &&
           str_find(content.text, STR(ANSIBLE_PAYLOAD_KEY)) != STR_NONE;
}

/* Returns the offset in the file name `name` of the host name that the file reports, or STR_NONE
 * if it is not a report of Ansible or has no such suffix. */
static size_t find_reported_name(const HostSource *source, Arena *arena, Str name)
{
    Findings discarded = {.arena = arena};
    Facts *facts = facts_create_remote(arena);
    const Source *file = source_read_from(source->provider, arena,
                                          get_file_path(arena, source, name), false, &discarded);
    if (!file || str_find(file->text, STR("\"ansible_")) == STR_NONE ||
        !facts_load_source(facts, file, &discarded))
        return STR_NONE;
    const Fact *fact = facts_get(facts, STR("HOSTNAME"));
    fact = fact ? fact : facts_get(facts, STR("UTSNAME_NODENAME"));
    Str label = fact ? str_slice(fact->value, 0, str_find_char(fact->value, '.')) : STR("");
    for (size_t offset = 0; label.len && offset + label.len <= name.len; offset++) {
        size_t end = offset + label.len;
        if (str_has_prefix_nocase(str_skip(name, offset), label) &&
            (end == name.len || name.ptr[end] == '.'))
            return offset;
    }
    return STR_NONE;
}

/* Excludes a common prefix that is probably part of an alias, as in `webnode1` for `node1`. */
static bool is_plausible_prefix(Str prefix)
{
    return prefix.len && (str_has_char(STR("_-.:"), prefix.ptr[prefix.len - 1]) ||
                          str_find_nocase(prefix, STR("fact")) != STR_NONE);
}

/* Returns the length of Ansible's `fact_caching_prefix`: the text that all of the sorted `names`
 * have before the host's name, and before SCHEMA_PREFIX. */
static size_t measure_cache_prefix(const HostSource *source, const StrVec *names)
{
    Str common = names->items[0], last = VEC_LAST(names);
    while (!str_has_prefix(last, common))
        common.len--;
    while (common.len && !is_plausible_prefix(common))
        common.len--;
    Arena *scratch = arena_create_child(source->arena);
    size_t offset = STR_NONE;
    for (size_t i = 0;
         common.len && offset == STR_NONE && i < names->count && i < MAX_PREFIX_SAMPLES; i++)
        offset = find_reported_name(source, scratch, names->items[i]);
    arena_free(scratch);
    /* The hosts of the inventory may be aliases, which only the customary prefix identifies. */
    if (offset == STR_NONE)
        return str_has_prefix(common, STR("ansible_facts_")) ? strlen("ansible_facts_") : 0;
    Str prefix = str_slice(names->items[0], 0, offset);
    if (str_has_suffix(prefix, STR(SCHEMA_PREFIX)))
        prefix.len -= strlen(SCHEMA_PREFIX);
    return prefix.len <= common.len && is_plausible_prefix(prefix) ? prefix.len : 0;
}

static bool is_superseded(Arena *arena, Str name, size_t prefix_length, const StrVec *names)
{
    Str newer = STR_JOIN(arena, str_slice(name, 0, prefix_length), STR(SCHEMA_PREFIX),
                         str_skip(name, prefix_length));
    return bsearch(&newer, names->items, names->count, sizeof newer, str_compare_indirect) !=
           nullptr;
}

static bool has_file_with_stem(const StrVec *names, Str stems)
{
    VEC_EACH (name, names)
        if (list_has_item(stems, strip_extension(*name)))
            return true;
    return false;
}

/* Reports an error if the directory contains Ansible's variables, which may be secrets. */
static bool reject_variable_directory(HostSource *source, const StrVec *names)
{
    Arena *arena = source->arena;
    Str real_path = source->path;
    bool is_resolved = !provider_resolve_links(source->provider, arena, source->path, &real_path);
    Str paths[] = {path_make_absolute(arena, STR("/"), source->path), real_path,
                   path_get_directory(arena, real_path)};
    bool is_rejected = has_file_with_stem(names, STR("all"));
    for (size_t i = 0; i < (is_resolved ? COUNT(paths) : 1); i++)
        is_rejected |= list_has_item(STR("group_vars host_vars"), path_get_basename(paths[i]));
    if (is_rejected)
        finding_add_help(
            validator_report_error(
                &source->validator, (Span){},
                "%s contains Ansible's group_vars or host_vars, and is not a pool",
                source->path.ptr),
            "give --pool the output of `ansible-inventory --list`, which includes them");
    return is_rejected;
}

static bool is_inventory_directory(const HostSource *source, const StrVec *names)
{
    Arena *arena = source->arena;
    return has_file_with_stem(names, STR("hosts inventory")) ||
           provider_is_directory(source->provider, arena,
                                 get_file_path(arena, source, STR("group_vars"))) ||
           provider_is_directory(source->provider, arena,
                                 get_file_path(arena, source, STR("host_vars")));
}

static void add_files(HostSource *source, const StrVec *names)
{
    size_t prefix_length = measure_cache_prefix(source, names);
    bool is_versioned = is_versioned_cache(source, names, prefix_length);
    VEC_EACH (name, names) {
        Str host = str_skip(*name, prefix_length);
        if (is_versioned && has_schema_prefix(host))
            host = str_skip(host, strlen(SCHEMA_PREFIX));
        else if (is_versioned && is_superseded(source->arena, *name, prefix_length, names))
            continue;
        if (!host_source_add_entry(source, (HostEntry){strip_extension(host), .kind = ENTRY_FILE,
                                                       .file_name = name->ptr}))
            return;
    }
}

void host_source_read_directory(HostSource *source)
{
    StrVec listed = {}, names = {};
    int error =
        provider_list_directory(source->provider, source->arena, source->path, LIST_FILES, &listed);
    if (error) {
        validator_report_error(&source->validator, (Span){}, "cannot read %s: %s", source->path.ptr,
                               file_describe_error(error))
            ->rule = RULE_IO;
        return;
    }
    VEC_EACH (name, &listed)
        if (!is_ignored_file(*name))
            VEC_PUSH(source->arena, &names, *name);
    if (is_inventory_directory(source, &names))
        host_source_run_ansible(source);
    else if (!reject_variable_directory(source, &names) && names.count)
        add_files(source, &names);
}

bool host_source_load_file(const HostEntry *entry, Facts *facts, Findings *findings)
{
    const HostSource *source = entry->source;
    Arena *arena = facts_get_arena(facts);
    const Source *file = source_read_from(
        source->provider, arena, get_file_path(arena, source, str_from_c(entry->file_name)), false,
        findings);
    if (!file)
        return false;
    Source *restricted = NEW(arena, Source);
    *restricted = *file;
    source_apply_directory_mode(restricted, source->status.st_mode, source->status.st_gid);
    return facts_load_source(facts, restricted, findings);
}
