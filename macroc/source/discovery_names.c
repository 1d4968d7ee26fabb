/* What the names of files and directories say about their content, and the names of roles. */
#include "source/discovery_state.h"

#include "base/file.h"

/* Each word of these lists is between two spaces, for has_word(). */
#define TEMPLATE_EXTENSIONS                                                                        \
    " j2 jinja jinja2 erb epp tftpl tpl tmpl templ gotmpl ctmpl template in "
#define EXAMPLE_EXTENSIONS " example sample dist default generic reference "
#define OTHER_EXTENSIONS                                                                           \
    " py c h js ts go json md html cpp hpp cc cxx hh java rs rb pl pm php lua tcl r m cs kt "      \
    "swift "                                                                                       \
    "scala jsx tsx mjs css scss htm xml xsd svg png jpg jpeg gif ico pdf gz xz bz2 zst zip tar "   \
    "tgz "                                                                                         \
    "jar rpm deb whl o a so pyc class mo po woff woff2 ttf sh bash zsh csh ksh fish bat cmd ps1 "  \
    "mk cmake am ac m4 spec pp tf tfvars hcl toml ini service timer socket repo desktop env "      \
    "dockerfile sql csv tsv ipynb markdown rst adoc tex man pod log out err diff patch lock pem "  \
    "crt key sub submit jdl dag map mapfile ad ads bak old orig rej swp disabled rpmsave rpmnew "  \
    "rpmorig dpkg-old dpkg-new dpkg-dist "
#define OTHER_STEMS                                                                                \
    " readme license licence copying changelog changes news notes install todo dockerfile "        \
    "containerfile makefile gnumakefile cmakelists jenkinsfile vagrantfile "
#define GENERIC_COMPONENTS                                                                         \
    " etc usr share opt var lib sv src root rootfs files templates template roles modules image "  \
    "images docker k8s config configs conf configuration local condor htcondor condor_config "     \
    "config.d condor_config.d conf.d condor.d playbooks "

static constexpr int MAX_WORD_BYTES = 16;
static constexpr int MAX_ROLE_COMPONENTS = 2;

/* Returns whether `list`, which is in lowercase, has `word` in any letter case. */
static bool has_word(Str list, Str word)
{
    char needle[MAX_WORD_BYTES + 2] = " ";
    if (!word.len || word.len > MAX_WORD_BYTES || str_has_char(word, ' '))
        return false;
    for (size_t i = 0; i < word.len; i++)
        needle[i + 1] = lowercase_char(word.ptr[i]);
    needle[word.len + 1] = ' ';
    return memmem(list.ptr, list.len, needle, word.len + 2);
}

static Str get_extension(Str path)
{
    Str name = path_get_basename(path);
    size_t dot = str_find_last_char(name, '.');
    return dot == STR_NONE ? STR("") : str_skip(name, dot + 1);
}

static Str strip_extension(Str path, Str extensions)
{
    Str extension = get_extension(path);
    return has_word(extensions, extension) ? str_slice(path, 0, path.len - extension.len - 1)
                                           : path;
}

Str discovery_get_parent(Str path)
{
    size_t slash = str_find_last_char(path, '/');
    return str_slice(path, 0, slash == STR_NONE ? 0 : slash);
}

Str discovery_strip_template_extension(Str path)
{
    return strip_extension(path, STR(TEMPLATE_EXTENSIONS));
}

bool discovery_is_drop_in_directory(Str directory)
{
    Str name = path_get_basename(directory);
    return str_has_suffix(name, STR(".d")) && (str_find_nocase(name, STR("conf")) != STR_NONE ||
                                               str_find_nocase(name, STR("condor")) != STR_NONE);
}

bool discovery_is_example(Str path)
{
    return has_word(STR(EXAMPLE_EXTENSIONS), get_extension(path));
}

Str discovery_get_order_prefix(Str path)
{
    Str name = path_get_basename(path);
    return str_slice(name, 0, str_skip_digits(name, 0));
}

NameClass discovery_classify_name(Str path)
{
    Str name = discovery_strip_template_extension(path_get_basename(path));
    Str stem = str_slice(name, 0, str_find_char(name, '.'));
    Str extension = get_extension(strip_extension(name, STR(EXAMPLE_EXTENSIONS)));
    Str directory = discovery_get_parent(path);
    if (has_word(STR(" yml yaml "), extension))
        return NAME_YAML;
    bool is_named_config = str_has_suffix_nocase(stem, STR("condor_config"));
    /* condor_config.submit is for an access point. */
    if (is_named_config && has_word(STR(" submit sub "), extension))
        return NAME_CONFIGURATION;
    if (has_word(STR(OTHER_EXTENSIONS), extension) || str_has_suffix(name, STR("~")) ||
        str_has_prefix(name, STR("#")) ||
        (has_word(STR(OTHER_STEMS), stem) && !str_has_prefix(extension, STR("conf"))))
        return NAME_OTHER_FORMAT;
    if (!discovery_is_drop_in_directory(directory))
        return is_named_config ? NAME_CONFIGURATION : NAME_NEUTRAL;
    if (!stem.len) /* HTCondor skips hidden files */
        return NAME_OTHER_FORMAT;
    Str directory_name = path_get_basename(directory);
    Str owner = str_equal(directory_name, STR("config.d"))
                    ? path_get_basename(discovery_get_parent(directory))
                    : directory_name;
    return is_named_config || str_find_nocase(owner, STR("condor")) != STR_NONE
               ? NAME_CONFIGURATION
               : NAME_IN_DROP_IN_DIRECTORY;
}

const char *discovery_find_host_kind(Str path)
{
    static const char *const synonyms[] = {
        " manager centralmanager cm master head headnode server collector negotiator ",
        " submit submitter submithost schedd scheduler ap access login ",
        " execute exec executor worker workers workernode wn ep startd compute node client ",
        " personal minicondor standalone ",
    };
    Str name = path_get_basename(path);
    for (Str word; str_next_token(&name, "-_. 0123456789", &word);)
        for (size_t i = 0; i < COUNT(synonyms); i++)
            if (has_word(str_from_c(synonyms[i]), word))
                return synonyms[i];
    return nullptr;
}

/* Returns the distinguishing part of a path component: `worker` for 20-worker.conf.j2. */
static Str simplify_component(Str name)
{
    name = strip_extension(discovery_strip_template_extension(name),
                           STR(" conf config cfg local yml yaml txt "));
    size_t digit_count = str_skip_digits(name, 0);
    if (digit_count && digit_count + 1 < name.len &&
        str_has_char(STR("-_."), name.ptr[digit_count]))
        name = str_skip(name, digit_count + 1);
    static const Str prefixes[] = {STR_INIT("condor_config."), STR_INIT("local.")};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (str_has_prefix(name, prefixes[i]))
            name = str_skip(name, prefixes[i].len);
    return has_word(STR(GENERIC_COMPONENTS), name) ? STR("") : name;
}

/* Returns `text` with one hyphen for each run of characters that a role cannot have. */
static Str sanitize_role(Arena *arena, Str text)
{
    Buf role = {.arena = arena};
    bool needs_hyphen = false;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.ptr[i];
        bool is_valid = is_word_char(c) || (c == '.' && role.len);
        if (is_valid && needs_hyphen)
            buf_add_char(&role, '-');
        if (is_valid)
            buf_add_char(&role, c);
        needs_hyphen = !is_valid && role.len;
    }
    return role.len ? arena_copy_terminated(arena, buf_get_str(&role)) : STR("main");
}

static Str build_short_role(Arena *arena, Str path)
{
    Str role = STR("");
    for (int count = 0; path.len && count < MAX_ROLE_COMPONENTS;
         path = discovery_get_parent(path)) {
        Str component = simplify_component(path_get_basename(path));
        if (component.len && !str_has_prefix(role, component)) {
            role = STR_JOIN(arena, component, STR("-"), role);
            count++;
        }
    }
    return sanitize_role(arena, role);
}

/* A role depends only on its own path, unless two trees have the same short one. */
void discovery_assign_roles(Arena *arena, TreeDrafts *drafts)
{
    Map short_roles = {.arena = arena}, ambiguous_roles = {.arena = arena};
    VEC_EACH (draft, drafts) {
        draft->tree.role = build_short_role(arena, draft->naming_path);
        if (!map_add(&short_roles, draft->tree.role))
            map_add(&ambiguous_roles, draft->tree.role);
    }
    Map roles = {.arena = arena};
    VEC_EACH (draft, drafts) {
        Str base =
            map_get(&ambiguous_roles, draft->tree.role)
                ? sanitize_role(arena, discovery_strip_template_extension(draft->naming_path))
                : draft->tree.role;
        draft->tree.role = base;
        for (size_t number = 2; !map_add(&roles, draft->tree.role); number++)
            draft->tree.role = str_printf(arena, "%.*s-%zu", STR_ARG(base), number);
    }
}
