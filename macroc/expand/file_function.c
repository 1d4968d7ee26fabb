/* $F and its letters: the parts of a path. */
#include "expand/expansion.h"

typedef struct {
    size_t directory_count; /* how many `d` */
    bool path, name, extension, bare, quoted, single_quoted, unix_style, windows_style;
} PathModifiers;

static PathModifiers parse_modifiers(Str text)
{
    PathModifiers modifiers = {};
    for (size_t i = 0; i < text.len; i++) {
        char letter = lowercase_char(text.ptr[i]);
        modifiers.directory_count += letter == 'd';
        modifiers.path |= letter == 'p';
        modifiers.name |= letter == 'n';
        modifiers.extension |= letter == 'x';
        modifiers.bare |= letter == 'b';
        modifiers.quoted |= letter == 'q';
        modifiers.single_quoted |= letter == 'a';
        modifiers.unix_style |= letter == 'u';
        modifiers.windows_style |= letter == 'w';
    }
    return modifiers;
}

static Str normalize_path(Arena *arena, const PathModifiers *modifiers, Str path)
{
    if (str_has_prefix(path, STR("\"")))
        path = str_slice(path, 1, path.len - (path.len > 1 && str_has_suffix(path, STR("\""))));
    else if (path.len > 1 && str_has_prefix(path, STR("'")) && str_has_suffix(path, STR("'")))
        path = str_slice(path, 1, path.len - 1);
    char *copy = arena_copy_c_string(arena, path);
    for (size_t i = 0; i < path.len; i++) {
        if (modifiers->windows_style && copy[i] == '/')
            copy[i] = '\\';
        else if (modifiers->unix_style && !modifiers->windows_style && copy[i] == '\\')
            copy[i] = '/';
    }
    return (Str){copy, path.len};
}

/* Returns the offset of the last `count` directories, or STR_NONE if `path` has fewer. */
static size_t find_directories_start(Str path, size_t name_start, size_t count)
{
    size_t start = name_start;
    for (; count && start; count--)
        start = str_find_last_char(str_slice(path, 0, start - 1), '/') + 1;
    return count ? STR_NONE : start;
}

/* HTCondor quotes the whole path and then slices it, so most empty slices keep only one quote, and
 * a slice that ends in a quote gets no other. */
static Str quote_path_part(Arena *arena, const PathModifiers *modifiers, Str part,
                           bool has_directory, bool is_end_removed)
{
    bool is_sliced =
        modifiers->path || modifiers->directory_count || modifiers->name || modifiers->extension;
    bool keeps_both =
        has_directory ? modifiers->bare && !modifiers->name && !modifiers->extension
                      : modifiers->name || (modifiers->directory_count && !modifiers->extension);
    const char *quote = modifiers->single_quoted ? "'" : "\"";
    bool is_closed = part.len ? is_end_removed && str_has_suffix(part, str_from_c(quote))
                              : is_sliced && !keeps_both;
    return str_printf(arena, "%s%.*s%s", quote, STR_ARG(part), is_closed ? "" : quote);
}

const char *function_apply_path_modifiers(Arena *arena, Str modifier_text, Str path, Str *result)
{
    PathModifiers modifiers = parse_modifiers(modifier_text);
    path = normalize_path(arena, &modifiers, path);
    size_t name = str_find_last_char(path, '/') + 1;
    size_t dot = str_find_last_char(str_skip(path, name), '.');
    bool is_hidden = !dot && (name || !modifiers.quoted);
    size_t extension = dot == STR_NONE || is_hidden ? path.len : name + dot;
    bool selects_file = modifiers.name || modifiers.extension;
    bool selects_directory =
        (modifiers.path || modifiers.directory_count) && (name || !selects_file);

    size_t start = 0;
    size_t end = path.len;
    if (selects_directory && modifiers.directory_count)
        start = name ? find_directories_start(path, name, modifiers.directory_count) : path.len;
    else if (!selects_directory && selects_file)
        start = modifiers.name ? name : extension + modifiers.bare;
    if (start == STR_NONE)
        return "has fewer directories than the call asks for";
    if (modifiers.name && !modifiers.extension)
        end = extension;
    else if (selects_directory && !selects_file)
        end = name - (modifiers.bare && name);

    *result = str_slice(path, start, end);
    if (modifiers.quoted)
        *result = quote_path_part(arena, &modifiers, *result, name > 0, end < path.len);
    return nullptr;
}
