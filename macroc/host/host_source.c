#include "host/host_source.h"

#include "base/limits.h"
#include "host/host_pattern.h"

/* Returns why `name`, a file's name without its known extensions, is not a host's; or NULL. */
static const char *find_file_name_problem(Str name)
{
    Str stem = str_slice(name, 0, str_find_last_char(name, '.'));
    if (str_has_suffix_nocase(stem, STR(".yaml")) || str_has_suffix_nocase(stem, STR(".yml")) ||
        str_has_suffix_nocase(stem, STR(".json")))
        return "it has an unknown file extension";
    return str_has_char(name, '[') ? "a file describes one host" : nullptr;
}

void host_source_report_limit(HostSource *source, Span span)
{
    validator_report_error(&source->validator, span,
                           "the pool exceeds the limit of 1,000,000 hosts");
}

bool host_source_add_entry(HostSource *source, HostEntry entry)
{
    size_t count;
    bool is_file = entry.kind == ENTRY_FILE;
    const char *error_message = is_file ? find_file_name_problem(entry.pattern) : nullptr;
    error_message = error_message ? error_message : host_pattern_count_hosts(entry.pattern, &count);
    if (error_message) {
        Str name = format_excerpt(source->arena, entry.pattern);
        Finding *finding = validator_report_error(&source->validator, entry.span,
                                                  "`%.*s` is not a valid host name: %s",
                                                  STR_ARG(name), error_message);
        if (is_file)
            finding_add_note(finding, (Span){}, "it is the name of a file in %s", source->path.ptr);
    } else if (source->host_count + count > LIMIT_HOSTS) {
        host_source_report_limit(source, entry.span);
        return false;
    } else {
        entry.is_range = str_has_char(entry.pattern, '[');
        entry.pattern = host_pattern_simplify(source->arena, entry.pattern);
        entry.host_count = (uint32_t)count;
        entry.source = source;
        source->host_count += count;
        VEC_PUSH(source->arena, &source->entries, entry);
    }
    return source->validator.error_count < MAX_FACT_ERRORS;
}

bool is_host_name_key(Str text)
{
    return list_has_item(
        STR("name host hostname host_name full_hostname fqdn machine node nodename node_name"),
        text);
}

Source *source_redact(Arena *arena, const Source *source)
{
    Source *redacted = NEW(arena, Source);
    char *text = arena_copy_c_string(arena, source->text);
    for (size_t i = 0; i < source->text.len; i++)
        text[i] = text[i] == '\n' ? '\n' : ' ';
    *redacted = *source;
    redacted->text.ptr = text;
    return redacted;
}
