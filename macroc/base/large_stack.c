#include "base/large_stack.h"

#include <locale.h>
#include <pthread.h>

constexpr int STACK_BYTES = 160 << 20;

/* Only a new thread can have a stack of a chosen size, and longjmp must not cross threads. */
typedef struct {
    Arena *first_arena, *second_arena;
    void (*callback)(void *context);
    void *context;
    locale_t locale;
    bool succeeded;
} ThreadTask;

static void run_in_second_arena(void *context)
{
    ThreadTask *task = context;
    task->succeeded = arena_try(task->second_arena, task->callback, task->context);
}

static void *run_thread_task(void *context)
{
    ThreadTask *task = context;
    uselocale(task->locale);
    if (!arena_try(task->first_arena, run_in_second_arena, task))
        task->succeeded = false;
    return nullptr;
}

void run_on_large_stack(Arena *first_arena, Arena *second_arena, void (*callback)(void *context),
                        void *context)
{
    ThreadTask task = {first_arena, second_arena, callback, context, uselocale(nullptr), false};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, run_thread_task, &task) == 0)
        pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
    if (!task.succeeded)
        arena_raise_oom(first_arena);
}
