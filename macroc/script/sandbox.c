#include "script/sandbox.h"

#include "base/limits.h"

#include <errno.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

constexpr int RETRY_NANOSECONDS = 10000000;
constexpr int MALLOC_OVERHEAD = 16;
constexpr int MAX_NOTES = 100;
constexpr int MIN_GARBAGE_BYTES = 8 << 20;

#define CHUNK_NAME "script"

/* All of Lua's allocations are on one list, so an interrupted state can be freed without running
 * any Lua code. */
typedef struct AllocationHeader {
    struct AllocationHeader *next, *previous;
} AllocationHeader;

struct Sandbox {
    Arena *arena;
    const Source *script;
    const char *rule;
    int timeout_ms;
    lua_State *lua;
    AllocationHeader blocks;
    size_t bytes;
    size_t min_bytes;              /* since the last collection that was forced */
    size_t failed_allocation_size; /* of a failed allocation that no retry has satisfied */
    bool is_out_of_memory;         /* the system allocator failed, not the limit */
    bool is_poisoned;
    /* Of the current run. */
    void (*callback)(lua_State *lua, void *context);
    void *context;
    Findings *findings;
    size_t note_count;
    int line;
    const char *stop_reason;
    bool has_timer, succeeded;
    timer_t timer;
    sigjmp_buf exit;
    volatile sig_atomic_t is_timeout_deferred, is_expired;
};

static Sandbox *get_sandbox(lua_State *lua)
{
    return *(Sandbox **)lua_getextraspace(lua);
}

static void link_block(AllocationHeader *head, AllocationHeader *block)
{
    *block = (AllocationHeader){head->next, head};
    head->next = head->next->previous = block;
}

static void *resize_block(Sandbox *sandbox, AllocationHeader *block, size_t old_size, size_t size)
{
    size_t overhead = sizeof(AllocationHeader) + MALLOC_OVERHEAD;
    size_t other_bytes = sandbox->bytes - (block ? old_size + overhead : 0);
    if (size && (size > LIMIT_RUN_BYTES || other_bytes + size + overhead > LIMIT_RUN_BYTES)) {
        sandbox->is_out_of_memory = false;
        return nullptr;
    }
    if (block) {
        block->previous->next = block->next;
        block->next->previous = block->previous;
    }
    if (!size) {
        free(block);
        sandbox->bytes = other_bytes;
        return nullptr;
    }
    AllocationHeader *moved = realloc(block, sizeof(AllocationHeader) + size);
    if (moved || block)
        link_block(&sandbox->blocks, moved ? moved : block);
    if (moved)
        sandbox->bytes = other_bytes + size + overhead;
    else
        sandbox->is_out_of_memory = true;
    return moved ? moved + 1 : nullptr;
}

/* After a failed allocation Lua collects garbage and retries, so only a repeated failure counts. */
static void *allocate_memory(void *context, void *bytes, size_t old_size, size_t size)
{
    Sandbox *sandbox = context;
    sig_atomic_t was_deferred = sandbox->is_timeout_deferred;
    sandbox->is_timeout_deferred = true;
    void *result =
        resize_block(sandbox, bytes ? (AllocationHeader *)bytes - 1 : nullptr, old_size, size);
    if (size && !result)
        sandbox->failed_allocation_size = size;
    else if (size && size == sandbox->failed_allocation_size)
        sandbox->failed_allocation_size = 0;
    sandbox->is_timeout_deferred = was_deferred;
    return result;
}

static void stop_timer(Sandbox *sandbox)
{
    sandbox->is_timeout_deferred = true;
    if (sandbox->has_timer)
        timer_delete(sandbox->timer);
    sandbox->has_timer = false;
}

static void free_sandbox(void *object)
{
    Sandbox *sandbox = object;
    stop_timer(sandbox);
    for (AllocationHeader *block = sandbox->blocks.next, *next; block != &sandbox->blocks;
         block = next) {
        next = block->next;
        free(block);
    }
}

Sandbox *sandbox_open(Arena *arena, const Source *script, const char *rule, int timeout_ms)
{
    Sandbox *sandbox = NEW(arena, Sandbox);
    sandbox->arena = arena;
    sandbox->script = script;
    sandbox->rule = rule;
    sandbox->timeout_ms = timeout_ms ? timeout_ms : LIMIT_RUN_SECONDS * 1000;
    sandbox->blocks = (AllocationHeader){&sandbox->blocks, &sandbox->blocks};
    arena_defer(arena, free_sandbox, sandbox);
    return sandbox;
}

/* A hook cannot end a pattern match, or any other loop inside Lua's library; a signal can. That
 * library calls nothing with a lock or state of its own, except the allocator, which defers the
 * timeout. */
static void handle_timer_signal(int number, siginfo_t *details, void *interrupted)
{
    (void)number;
    (void)interrupted;
    if (details->si_code != SI_TIMER)
        return;
    Sandbox *sandbox = details->si_value.sival_ptr;
    sandbox->is_expired = true;
    if (!sandbox->is_timeout_deferred) {
        sandbox->is_timeout_deferred = true;
        siglongjmp(sandbox->exit, 1);
    }
}

static bool start_timer(Sandbox *sandbox)
{
    int number = SIGRTMIN + 7;
    struct sigaction action = {.sa_sigaction = handle_timer_signal,
                               .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = number, .sigev_value.sival_ptr = sandbox};
    event._sigev_un._tid = gettid();
    struct itimerspec schedule = {
        .it_interval.tv_nsec = RETRY_NANOSECONDS,
        .it_value = {sandbox->timeout_ms / 1000, sandbox->timeout_ms % 1000 * 1000000L}};
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, number);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    sandbox->has_timer = sigaction(number, &action, nullptr) == 0 &&
                         timer_create(CLOCK_MONOTONIC, &event, &sandbox->timer) == 0;
    return sandbox->has_timer && timer_settime(sandbox->timer, 0, &schedule, nullptr) == 0;
}

int sandbox_get_remaining_ms(lua_State *lua)
{
    Sandbox *sandbox = get_sandbox(lua);
    struct itimerspec remaining;
    timer_gettime(sandbox->timer, &remaining);
    if (sandbox->is_expired)
        sandbox_stop(lua, nullptr);
    return (int)(remaining.it_value.tv_sec * 1000 + remaining.it_value.tv_nsec / 1000000 + 1);
}

void sandbox_stop(lua_State *lua, const char *reason)
{
    Sandbox *sandbox = get_sandbox(lua);
    sandbox->is_timeout_deferred = true;
    sandbox->stop_reason = reason;
    siglongjmp(sandbox->exit, 1);
}

static void enforce_limits(lua_State *lua)
{
    if (get_sandbox(lua)->is_expired || get_sandbox(lua)->failed_allocation_size)
        sandbox_stop(lua, nullptr);
}

/* Lua collects garbage and retries when allocating an object fails, but not for a library buffer.
 * So garbage may use only half of the remaining memory. */
static void collect_excess_garbage(lua_State *lua)
{
    Sandbox *sandbox = get_sandbox(lua);
    if (sandbox->bytes < sandbox->min_bytes)
        sandbox->min_bytes = sandbox->bytes;
    size_t growth = sandbox->bytes - sandbox->min_bytes;
    if (growth > MIN_GARBAGE_BYTES && growth > LIMIT_RUN_BYTES - sandbox->bytes) {
        lua_gc(lua, LUA_GCCOLLECT);
        sandbox->min_bytes = sandbox->bytes;
    }
}

static void handle_line_hook(lua_State *lua, lua_Debug *event)
{
    enforce_limits(lua);
    get_sandbox(lua)->line = event->currentline;
    collect_excess_garbage(lua);
}

static Span get_line_span(const Source *script, int64_t number)
{
    Str rest = script->text, line;
    while (str_split_first(&rest, '\n', &line) && rest.len && --number > 0)
        ;
    return source_get_slice_span(script, str_trim(line));
}

Span sandbox_get_span(lua_State *lua)
{
    return get_line_span(get_sandbox(lua)->script, get_sandbox(lua)->line);
}

void *sandbox_get_context(lua_State *lua)
{
    return get_sandbox(lua)->context;
}

void sandbox_add_note(lua_State *lua, Str text)
{
    Sandbox *sandbox = get_sandbox(lua);
    if (sandbox->note_count++ < MAX_NOTES)
        findings_add(sandbox->findings, SEVERITY_NOTE, sandbox->rule, sandbox_get_span(lua), "%.*s",
                     STR_ARG(sandbox_truncate_text(sandbox->findings->arena, text)));
}

/* Like lua_pcall(), with the timeout deferred or not during the call, as specified. */
static bool call_protected_function(lua_State *lua, int argument_count, int result_count,
                                    bool defers_timeout)
{
    Sandbox *sandbox = get_sandbox(lua);
    sig_atomic_t was_deferred = sandbox->is_timeout_deferred;
    sandbox->is_timeout_deferred = defers_timeout;
    int status = lua_pcall(lua, argument_count, result_count, 0);
    sandbox->is_timeout_deferred = was_deferred;
    enforce_limits(lua);
    return status == LUA_OK;
}

void sandbox_call_function(lua_State *lua, int argument_count, int result_count)
{
    if (!call_protected_function(lua, argument_count, result_count, false))
        lua_error(lua);
}

static int call_deferring_timeout(lua_State *lua)
{
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    if (call_protected_function(lua, lua_gettop(lua) - 1, LUA_MULTRET, true))
        return lua_gettop(lua);
    /* Lua has no name for a function that was called from C. */
    if (lua_type(lua, -1) == LUA_TSTRING)
        luaL_gsub(lua, lua_tostring(lua, -1), "'?'", lua_tostring(lua, lua_upvalueindex(2)));
    return lua_error(lua);
}

void sandbox_push_function(lua_State *lua, const char *name, lua_CFunction function)
{
    lua_pushcfunction(lua, function);
    lua_pushfstring(lua, "'%s'", name);
    lua_pushcclosure(lua, call_deferring_timeout, 2);
}

void sandbox_push_library(lua_State *lua, const luaL_Reg *functions, size_t count)
{
    lua_createtable(lua, 0, (int)count);
    for (size_t i = 0; i < count; i++) {
        sandbox_push_function(lua, functions[i].name, functions[i].func);
        lua_setfield(lua, -2, functions[i].name);
    }
}

void sandbox_run_script(lua_State *lua)
{
    Sandbox *sandbox = get_sandbox(lua);
    Str text = sandbox->script->text;
    text = str_skip(text, utf8_get_bom_length(text));
    if (str_has_prefix(text, STR("#!")))
        text = str_skip(text, str_find_char(text, '\n'));
    if (has_utf16_bom(text))
        luaL_error(lua, "this is UTF-16 text; save it as UTF-8");
    sandbox->is_timeout_deferred = false;
    int status = luaL_loadbufferx(lua, text.ptr, text.len, "=" CHUNK_NAME, "t");
    sandbox->is_timeout_deferred = true;
    if (status != LUA_OK)
        lua_error(lua);
    sandbox_call_function(lua, 0, 1);
}

static int run_callback(lua_State *lua)
{
    Sandbox *sandbox = get_sandbox(lua);
    if (!lua_gethook(lua)) {
        sandbox_set_globals(lua);
        lua_sethook(lua, handle_line_hook, LUA_MASKLINE, 0);
    }
    sandbox->callback(lua, sandbox->context);
    return 0;
}

static void report_error(Sandbox *sandbox, int64_t line, Str message)
{
    findings_add(sandbox->findings, SEVERITY_ERROR, sandbox->rule,
                 get_line_span(sandbox->script, line), "%.*s",
                 STR_ARG(sandbox_truncate_text(sandbox->findings->arena, message)));
}

static void report_lua_error(Sandbox *sandbox)
{
    lua_State *lua = sandbox->lua;
    Str message = STR("the script raised an error that is not a string");
    if (lua_type(lua, -1) == LUA_TSTRING)
        message.ptr = lua_tolstring(lua, -1, &message.len);
    int64_t line = sandbox->line;
    Str rest = str_skip(message, sizeof CHUNK_NAME), number;
    while (str_has_prefix(message, STR(CHUNK_NAME ":")) && str_split_first(&rest, ':', &number) &&
           str_parse_int(number, &line)) {
        message = str_trim_left(rest);
        rest = str_skip(message, sizeof CHUNK_NAME);
    }
    report_error(sandbox, line, message);
    lua_settop(lua, 0);
}

static void report_stop(Sandbox *sandbox)
{
    if (sandbox->failed_allocation_size && sandbox->is_out_of_memory)
        arena_raise_oom(sandbox->arena);
    Str reason = STR(SANDBOX_TOO_LARGE);
    if (sandbox->stop_reason)
        reason = str_from_c(sandbox->stop_reason);
    else if (!sandbox->failed_allocation_size)
        reason = str_printf(sandbox->arena, "the script exceeded the time limit of %g s",
                            sandbox->timeout_ms / 1000.0);
    report_error(sandbox, sandbox->line, reason);
}

static void run_with_timeout(void *context)
{
    Sandbox *sandbox = context;
    if (sigsetjmp(sandbox->exit, false)) {
        stop_timer(sandbox);
        report_stop(sandbox);
        return;
    }
    if (!start_timer(sandbox))
        sandbox_stop(sandbox->lua,
                     str_printf(sandbox->arena, "cannot time the script: %s", strerror(errno)).ptr);
    lua_pushcfunction(sandbox->lua, run_callback);
    sandbox->succeeded = call_protected_function(sandbox->lua, 0, 0, true);
    stop_timer(sandbox);
    sandbox->is_poisoned = false;
    if (!sandbox->succeeded)
        report_lua_error(sandbox);
}

bool sandbox_run(Sandbox *sandbox, void (*callback)(lua_State *lua, void *context), void *context,
                 Findings *findings)
{
    sandbox->findings = findings;
    if (sandbox->is_poisoned) {
        report_stop(sandbox);
        return false;
    }
    sandbox->is_timeout_deferred = true;
    if (!sandbox->lua) {
        sandbox->lua = lua_newstate(allocate_memory, sandbox);
        if (!sandbox->lua)
            arena_raise_oom(sandbox->arena);
        *(Sandbox **)lua_getextraspace(sandbox->lua) = sandbox;
    }
    sandbox->callback = callback;
    sandbox->context = context;
    sandbox->note_count = 0;
    sandbox->succeeded = false;
    sandbox->is_expired = false;
    sandbox->is_poisoned = true; /* unless the run completes */
    if (!arena_try(sandbox->arena, run_with_timeout, sandbox)) {
        stop_timer(sandbox);
        arena_raise_oom(sandbox->arena);
    }
    return sandbox->succeeded;
}
