#include "source/embedded.h"

#include "base/file.h"
#include "base/map.h"
#include "base/utf8.h"
#include "source/classify.h"
#include "source/embedded_scalar.h"
#include "source/embedded_tag.h"

#define TEMPLATE_EXTENSIONS "j2 jinja jinja2 erb epp tpl tmpl gotmpl tftpl"
#define ANSIBLE_MODULES                                                                            \
    "copy blockinfile lineinfile win_copy win_lineinfile" /* that write their argument */
/* The last word of a key or file name whose value is another format, even if it names knobs. */
#define FOREIGN_SUFFIXES                                                                           \
    "shell command commands cmd run script raw args bootcmd runcmd inline msg description help "   \
    "example examples notes regexp replace when that env envs environment sh bash csh ps1 bat py " \
    "pl ini service repo sub submit dag md rst txt json yaml yml toml mapfile map properties"
#define FOREIGN_DIRECTORIES "sysconfig default profile.d bin sbin systemd"
/* HTCondor's default LOCAL_CONFIG_DIR_EXCLUDE_REGEXP skips these. */
#define EXCLUDED_EXTENSIONS "rpmsave rpmnew dpkg-old dpkg-dist"

/* Of a path or a condition; keeps the time linear if many values share one. */
constexpr size_t MAX_COMPARED_BYTES = 1024;

/* Where a scalar is written. */
typedef struct {
    Str path;
    const OutlineNode *list; /* the mapping or sequence of the files that are written with it */
    const OutlineNode *task; /* the item of `list`, or NULL */
    bool is_ansible;
    bool is_whole_file; /* otherwise it is inserted into a file, with a final newline */
    bool is_one_line;
} Destination;

typedef struct {
    Arena *arena, *scratch;
    Str text;
    Outline outline;
    Map tree_indexes; /* by the key of a config.d */
    Map used_names;   /* the key of a config.d, and a name in it */
    uint32_t tree_count;
    bool mentions_condor;
    EmbeddedRegions regions;
} RegionFinder;

/* Returns what follows the last `separator` of `text`, or all of `text`. */
static Str get_last_part(Str text, char separator)
{
    return str_skip(text, str_find_last_char(text, separator) + 1);
}

static Str remove_last_part(Str text, char separator)
{
    size_t end = str_find_last_char(text, separator);
    return str_slice(text, 0, end == STR_NONE ? 0 : end);
}

static Str remove_template_extension(Str path)
{
    bool has_extension = list_has_item(STR(TEMPLATE_EXTENSIONS), get_last_part(path, '.'));
    return has_extension ? remove_last_part(path, '.') : path;
}

bool embedded_is_yaml_file(Str path, Str text)
{
    path = remove_template_extension(path);
    text = str_skip(text, utf8_get_bom_length(text));
    if (str_has_prefix(text, STR("## template:")))
        text = str_skip(text, str_find_char(text, '\n') + 1);
    return str_has_suffix_nocase(path, STR(".yaml")) || str_has_suffix_nocase(path, STR(".yml")) ||
           str_has_prefix(text, STR("#cloud-config"));
}

static Str get_member_text(const OutlineNode *mapping, Str keys)
{
    const OutlineNode *member = outline_find_member(mapping, keys);
    return member ? str_slice(member->raw_text, 0, MAX_COMPARED_BYTES) : STR("");
}

/* Returns the text of the conditions of `task`, which may be NULL. There may be a list. */
static Str get_task_condition(Arena *arena, const OutlineNode *task)
{
    const OutlineNode *when = outline_find_member(task, STR("when"));
    Buf condition = {.arena = arena};
    for (const OutlineNode *node = when; node && condition.len < MAX_COMPARED_BYTES;
         node = node == when ? when->last_child : node->previous_sibling)
        buf_printf(&condition, "%.*s\n", STR_ARG(str_slice(node->raw_text, 0, MAX_COMPARED_BYTES)));
    return buf_finish(&condition);
}

/* Returns whether the module arguments `mapping` describe something other than text to write. */
static bool has_opaque_content(const OutlineNode *mapping)
{
    Str encoding = get_member_text(mapping, STR("encoding"));
    return str_equal(get_member_text(mapping, STR("state")), STR("absent")) ||
           list_has_item(STR("yes true"), get_member_text(mapping, STR("backrefs"))) ||
           str_find(encoding, STR("64")) != STR_NONE || str_has_prefix(encoding, STR("gz"));
}

/* Sets `*destination` for the member `node`. Returns false if its value is not written as it is. */
static bool find_destination(const OutlineNode *node, Destination *destination)
{
    const OutlineNode *mapping = node->parent;
    bool is_data = list_has_item(STR("data stringData"), mapping->key);
    *destination = (Destination){node->key, is_data ? mapping : nullptr, .is_whole_file = is_data};
    if (is_data || !list_has_item(STR("content block line"), node->key))
        return !str_equal(mapping->key, STR("commands")); /* recorded output, in a facts file */
    Str module = get_last_part(mapping->key, '.');
    Str path = get_member_text(mapping, STR("dest path destfile destination"));
    const OutlineNode *item = mapping->key.len ? mapping->parent : mapping;
    *destination = (Destination){
        .path = path.len ? path : mapping->key,
        .list = item ? item->parent : nullptr,
        .task = item,
        .is_ansible = list_has_item(STR(ANSIBLE_MODULES), module),
        .is_whole_file = str_equal(node->key, STR("content")) &&
                         !str_has_suffix(module, STR("infile")) &&
                         !outline_find_member(mapping, STR("append")),
        .is_one_line = str_equal(node->key, STR("line")),
    };
    return !has_opaque_content(mapping);
}

/* Returns whether HTCondor reads the file `path`, whatever its content. */
static bool is_config_path(Str path)
{
    Str name = get_last_part(path, '/');
    Str directory = remove_last_part(path, '/');
    if (str_equal(name, STR("condor_config")) || str_equal(name, STR("condor_config.local")))
        return true;
    return str_has_suffix(directory, STR("/config.d")) &&
           str_find_nocase(directory, STR("condor")) != STR_NONE &&
           !str_has_prefix(name, STR(".")) && !str_has_suffix(name, STR("~")) &&
           !list_has_item(STR(EXCLUDED_EXTENSIONS), get_last_part(name, '.'));
}

static bool is_foreign_path(Str path)
{
    Str name = remove_template_extension(get_last_part(path, '/'));
    Str suffix = get_last_part(name, '.');
    /* The name of a file in a config.d, such as `50-submit`, describes its settings. */
    if (!name.len || !is_digit(name.ptr[0]))
        suffix = get_last_part(get_last_part(suffix, '_'), '-');
    bool is_role = str_equal_nocase(suffix, STR("submit")) && !str_has_char(name, '.');
    return (list_has_item(STR(FOREIGN_SUFFIXES), suffix) && !is_role) ||
           list_has_item(STR(FOREIGN_DIRECTORIES), get_last_part(remove_last_part(path, '/'), '/'));
}

/* Returns `text` without the lines that have only tags: they are no evidence of any format. */
static Str remove_tag_lines(Arena *arena, Str text)
{
    Buf retained = {.arena = arena};
    while (text.len) {
        Str line;
        str_split_first(&text, '\n', &line);
        if (!yaml_tag_fills_line(line))
            buf_printf(&retained, "%.*s\n", STR_ARG(line));
    }
    return buf_finish(&retained);
}

/* Returns whether `text` has only assignments such as `SITE_NAME = x`: an environment file has no
 * space before `=`, and most other formats have lowercase names. */
static bool has_conventional_assignments(Arena *arena, Str text)
{
    Statements statements = {};
    classify_score_content(arena, text, &statements);
    VEC_EACH (statement, &statements) {
        if (statement->kind != STATEMENT_ASSIGN || statement->flags ||
            statement->qualifier_length == 0 || statement_get_qualifier(statement).len)
            return false;
        for (size_t i = 0; i < statement->name.len; i++)
            if (statement->name.ptr[i] != uppercase_char(statement->name.ptr[i]))
                return false;
    }
    return statements.count > 0;
}

static bool is_configuration(const RegionFinder *finder, const Destination *destination, Str value)
{
    Arena *arena = finder->scratch;
    bool is_config_file = is_config_path(destination->path);
    /* A single line under any other key is usually an environment variable or an argument. */
    if (!is_config_file &&
        (is_foreign_path(destination->path) || (!destination->list && !str_has_char(value, '\n'))))
        return false;
    Str literal_text = remove_tag_lines(arena, value);
    if (is_config_file && !destination->is_one_line && str_has_char(literal_text, '='))
        return true;
    /* A numbered file in a manifest for HTCondor needs no known knob: its one knob may be a typo.
     */
    bool is_numbered = str_skip_digits(get_last_part(destination->path, '/'), 0) > 0;
    return classify_content(arena, literal_text) != CONTENT_OTHER ||
           (is_numbered && finder->mentions_condor &&
            has_conventional_assignments(arena, literal_text));
}

/* Returns the index of the tree of a region. It joins a tree only if both are written to one
 * config.d by one list, under the same conditions, and it does not replace a file of that tree. */
static uint32_t assign_tree(RegionFinder *finder, const OutlineNode *node,
                            const Destination *destination)
{
    Str name = get_last_part(destination->path, '/');
    Str directory = remove_last_part(destination->path, '/');
    Str number = str_slice(name, 0, str_skip_digits(name, 0));
    if (!destination->list || !destination->is_whole_file ||
        (!number.len && !str_has_suffix(directory, STR("config.d"))))
        return finder->tree_count++;
    Str condition = get_task_condition(finder->scratch, destination->task);
    Str key = str_printf(finder->scratch, "%p %zu %.*s\n%.*s", (const void *)destination->list,
                         node->branch_id, STR_ARG(directory), STR_ARG(condition));
    /* Keys such as `50-manager` and `50-worker` are mounted into different pods. */
    if (!map_add(&finder->used_names,
                 STR_JOIN(finder->scratch, key, STR("\n"), directory.len ? name : number)))
        return finder->tree_count++;
    MapEntry *entry = map_ensure_entry(&finder->tree_indexes, key);
    if (!entry->value) {
        entry->value = NEW(finder->scratch, uint32_t);
        *(uint32_t *)entry->value = finder->tree_count++;
    }
    return *(uint32_t *)entry->value;
}

static void add_region(RegionFinder *finder, const OutlineNode *node)
{
    Destination destination;
    if (!node->key.len || node->is_binary ||
        (!str_has_char(node->raw_text, '=') &&
         str_find_nocase(node->raw_text, STR("use")) == STR_NONE) ||
        !find_destination(node, &destination))
        return;
    DecodedScalar scalar = scalar_decode_value(finder->scratch, finder->text, node);
    if (!is_configuration(finder, &destination, buf_get_str(&scalar.text)))
        return;
    scalar = scalar_decode_value(finder->arena, finder->text, node);
    if (!destination.is_whole_file && !str_has_suffix(buf_get_str(&scalar.text), STR("\n")))
        buf_add_char(&scalar.text, '\n');
    VEC_PUSH(finder->arena, &finder->regions,
             (EmbeddedRegion){
                 .text = arena_copy_terminated(finder->arena, buf_get_str(&scalar.text)),
                 .offsets = scalar.offsets,
                 .destination = destination.path,
                 .is_jinja = destination.is_ansible && !node->is_unsafe,
                 .is_verbatim = node->is_unsafe,
                 .has_open_block = node->has_open_block && !finder->outline.has_unclosed_tag,
                 .tree_index = assign_tree(finder, node, &destination)});
}

static int compare_regions(const void *left, const void *right)
{
    const EmbeddedRegion *a = left;
    const EmbeddedRegion *b = right;
    if (a->tree_index != b->tree_index)
        return a->tree_index < b->tree_index ? -1 : 1;
    return str_compare(a->destination, b->destination);
}

EmbeddedRegions embedded_find_regions(Arena *arena, Str text)
{
    if (str_has_char(text, '\0'))
        return (EmbeddedRegions){};
    Arena *scratch = arena_create_child(arena);
    Map empty = {.arena = scratch, .is_case_sensitive = true};
    RegionFinder finder = {arena,
                           scratch,
                           text,
                           outline_scan_text(scratch, text),
                           .tree_indexes = empty,
                           .used_names = empty};
    finder.mentions_condor = str_find_nocase(text, STR("condor")) != STR_NONE;
    VEC_EACH (node, &finder.outline.scalars)
        add_region(&finder, *node);
    arena_free(scratch);
    VEC_SORT(&finder.regions, compare_regions);
    return finder.regions;
}
