#include "host/document.h"

#include "base/file.h"
#include "base/limits.h"

const Source *source_read(Arena *arena, Str path, bool is_argument, Findings *findings)
{
    return source_read_from(nullptr, arena, path, is_argument, findings);
}

const Source *source_read_from(FileProvider *provider, Arena *arena, Str path, bool is_argument,
                               Findings *findings)
{
    const char *name = arena_copy_c_string(arena, path);
    FileContent content;
    int error = provider_read_file(provider, arena, (Str){name, path.len}, is_argument, &content);
    if (error) {
        findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){}, "cannot read %s: %s", name,
                     file_describe_error(error));
        return nullptr;
    }
    return source_create_from_content(arena, (Str){name, path.len}, &content,
                                      is_argument && str_equal(path, STR("-")));
}

const Source *source_create_from_content(Arena *arena, Str path, const FileContent *content,
                                         bool is_input)
{
    bool is_file = !is_input && S_ISREG(content->status.st_mode);
    Source *source = NEW(arena, Source);
    *source = (Source){.kind = is_file ? SOURCE_FILE : SOURCE_STREAM,
                       .name = is_input ? STR("<stdin>") : path,
                       .text = content->text,
                       .mode = is_file ? content->status.st_mode & 07777 : 0644,
                       .owner = content->status.st_uid,
                       .group = content->status.st_gid,
                       .device = content->status.st_dev,
                       .inode = content->status.st_ino};
    return source;
}

StrVec list_lua_scripts(Arena *arena, Str directory, const char *purpose, Findings *findings)
{
    StrVec names = {}, paths = {};
    int error = directory_list_files(arena, directory.ptr, &names);
    VEC_EACH (name, &names)
        if (!error && name->ptr[0] != '.' && str_has_suffix(*name, STR(".lua")))
            VEC_PUSH(arena, &paths, path_join(arena, directory, *name));
    if (!paths.count)
        findings_add(findings, SEVERITY_ERROR, RULE_IO, (Span){}, "cannot %s in %s: %s", purpose,
                     directory.ptr, error ? file_describe_error(error) : "it has no .lua file");
    return paths;
}

bool document_parse(Arena *arena, const Source *source, size_t offset, const char *rule,
                    Findings *findings, Document *document)
{
    YamlError error;
    *document = (Document){source, yaml_read_document(arena, source->text, offset, &error)};
    if (!document->root)
        findings_add(findings, SEVERITY_ERROR, rule, (Span){source, error.start, error.end}, "%.*s",
                     STR_ARG(error.message));
    return document->root != nullptr;
}
