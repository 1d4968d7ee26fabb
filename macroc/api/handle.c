#include "api/handle.h"

#include "diag/locator.h"
#include "diag/text.h"

static_assert((long)MACROC_BAD_CONFIG == EXIT_BAD_CONFIG &&
                  (long)MACROC_TROUBLE == EXIT_USAGE_OR_IO,
              "macroc_status must match ExitStatus");
static_assert((long)MACROC_WARNING == SEVERITY_WARNING && (long)MACROC_ERROR == SEVERITY_ERROR,
              "macroc_severity must match Severity");

typedef struct {
    macroc *handle;
    HandleCallback *callback;
    void *arguments;
    macroc_status status;
} ApiCall;

static void create_arenas(void *context)
{
    macroc *handle = context;
    handle->inputs_arena = arena_create_child(&handle->arena);
    handle->opened.arena = arena_create_child(&handle->arena);
    handle->daemon.arena = arena_create_child(&handle->arena);
    handle->call_arena = arena_create_child(&handle->arena);
}

macroc *macroc_new(void)
{
    macroc *handle = calloc(1, sizeof *handle);
    if (!handle)
        return nullptr;
    handle->invocation.options.command = COMMAND_COMPILE;
    handle->locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (handle->locale && arena_try(&handle->arena, create_arenas, handle))
        return handle;
    macroc_free(handle);
    return nullptr;
}

void macroc_free(macroc *handle)
{
    if (!handle)
        return;
    arena_free(&handle->arena);
    if (handle->locale)
        freelocale(handle->locale);
    free(handle);
}

void handle_close_target(macroc *handle)
{
    arena_free(handle->daemon.arena);
    arena_free(handle->opened.arena);
    handle->daemon.config = nullptr;
    handle->opened.is_open = false;
}

static macroc_finding convert_finding(Arena *arena, Locator *locator, const Finding *finding)
{
    macroc_finding converted = {.severity = (macroc_severity)finding->severity,
                                .rule = arena_copy_c_string(arena, str_from_c(finding->rule)),
                                .message = arena_copy_c_string(arena, finding->message)};
    VEC_EACH (note, &finding->notes)
        if (note->is_help && !converted.help)
            converted.help = arena_copy_c_string(arena, note->text);
    if (finding->span.source) {
        LineColumn position =
            locator_get_position(locator, finding->span.source, finding->span.start);
        converted.file = arena_copy_c_string(arena, finding->span.source->name);
        converted.line = position.line;
        converted.column = position.column;
    }
    return converted;
}

static void publish_findings(macroc *handle, Findings *findings)
{
    Arena *arena = handle->call_arena;
    Locator locator = locator_create(arena);
    Buf report = {.arena = arena};
    findings_sort(findings);
    VEC_EACH (finding, &findings->list)
        VEC_PUSH(arena, &handle->findings, convert_finding(arena, &locator, *finding));
    findings_render_text(&report, findings, false);
    handle->report = buf_get_c_string(&report);
}

static void run_call(void *context)
{
    ApiCall *call = context;
    Invocation *invocation = &call->handle->invocation;
    macroc_status status = call->callback(call->handle, call->arguments);
    call->status = (macroc_status)invocation_get_status(invocation, (int)status);
    if (invocation->findings.list.count)
        publish_findings(call->handle, &invocation->findings);
}

static void reset_call_state(macroc *handle)
{
    arena_rewind(handle->call_arena, (ArenaMark){});
    memset(&handle->findings, 0, sizeof handle->findings);
    handle->report = nullptr;
    handle->invocation.arena = handle->call_arena;
    handle->invocation.findings = (Findings){.arena = handle->call_arena};
}

macroc_status handle_run_call(macroc *handle, HandleCallback *callback, void *arguments)
{
    ApiCall call = {handle, callback, arguments, MACROC_OK};
    locale_t caller_locale = uselocale(handle->locale);
    reset_call_state(handle);
    if (!arena_try(&handle->arena, run_call, &call)) {
        reset_call_state(handle);
        arena_free(handle->call_arena);
        handle_close_target(handle); /* it may be partially updated */
        call.status = MACROC_NO_MEMORY;
    }
    uselocale(caller_locale);
    return call.status;
}

const macroc_finding *macroc_finding_at(const macroc *handle, size_t index)
{
    return index < handle->findings.count ? &handle->findings.items[index] : nullptr;
}

const char *macroc_report(const macroc *handle)
{
    return handle->report ? handle->report : "";
}

const char *macroc_version(void)
{
    return MACROC_VERSION;
}
