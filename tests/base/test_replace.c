#include "base/replace.h"
#include "support/harness.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { NOBODY = 65534, CANNOT_TEST = 77 };

static const Permissions world_readable = {.mode = 0644};

static const char *stage_file(Replacer *replacer, Arena *arena, const char *path, const char *text,
                              Permissions permissions)
{
    ExistingFile existing;
    const char *error_message = replacer_inspect_path(replacer, arena, str_from_c(path), &existing);
    if (error_message || existing_file_has_content(&existing, str_from_c(text)))
        return error_message;
    return replacer_stage_file(replacer, arena, &existing, str_from_c(text), permissions);
}

/* Replaces one file. Returns the error message, or "". */
static const char *replace_file(Fixture *fixture, const char *name, const char *text,
                                Permissions permissions)
{
    Arena *arena = fixture->arena;
    Arena *run = arena_create_child(arena);
    Replacer *replacer = replacer_create(run, true);
    const char *error_message =
        stage_file(replacer, arena, get_scratch_path(fixture, name), text, permissions);
    error_message = error_message ? error_message : replacer_commit_files(replacer, arena);
    arena_free(run);
    return error_message ? error_message : "";
}

static StrVec list_scratch_entries(Fixture *fixture)
{
    StrVec names = {};
    assert_int_equal(directory_list_files(fixture->arena, fixture->directory, &names), 0);
    return names;
}

static struct stat stat_file(Fixture *fixture, const char *name)
{
    struct stat status;
    assert_int_equal(lstat(get_scratch_path(fixture, name), &status), 0);
    return status;
}

static pid_t start_child(Fixture *fixture, int (*work)(Fixture *fixture))
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child)
        _exit(work(fixture));
    return child;
}

static int wait_for_child(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    if (WIFEXITED(status) && WEXITSTATUS(status) == CANNOT_TEST)
        skip();
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void test_file_is_created_kept_or_replaced(void **state)
{
    Fixture *fixture = *state;
    mode_t mask = umask(077);
    assert_string_equal(replace_file(fixture, "f", "one", (Permissions){.mode = 0664}), "");
    umask(mask);
    struct stat first = stat_file(fixture, "f");
    assert_int_equal(first.st_mode & ALLPERMS, 0664);
    assert_string_equal(replace_file(fixture, "f", "one", world_readable), "");
    assert_int_equal(stat_file(fixture, "f").st_ino, first.st_ino);
    assert_string_equal(replace_file(fixture, "f", "two", world_readable), "");
    assert_string_equal(read_file(fixture, "f"), "two");
    assert_int_equal(stat_file(fixture, "f").st_mode & ALLPERMS, 0664);
    assert_string_equal(
        replace_file(fixture, "f", "", (Permissions){.mode = 0400, .overrides_mode = true}), "");
    assert_int_equal(stat_file(fixture, "f").st_mode & ALLPERMS, 0400);
    assert_int_equal(list_scratch_entries(fixture).count, 1);
}

static void test_owner_and_group_are_preserved(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "old", "one");
    if (chown(get_scratch_path(fixture, "old"), 12, 34))
        skip();
    assert_string_equal(replace_file(fixture, "old", "two", world_readable), "");
    assert_int_equal(stat_file(fixture, "old").st_uid, 12);
    assert_int_equal(stat_file(fixture, "old").st_gid, 34);
    assert_string_equal(replace_file(fixture, "new", "x",
                                     (Permissions){.mode = 0640, .has_group = true, .group = 56}),
                        "");
    assert_int_equal(stat_file(fixture, "new").st_gid, 56);
    assert_int_equal(stat_file(fixture, "new").st_mode & ALLPERMS, 0640);
}

static void test_acls_are_preserved(void **state)
{
    Fixture *fixture = *state;
    /* user::rw- user:7:r-- group::--- mask::r-- other::--- */
    static const char acl[] = "\2\0\0\0"
                              "\1\0\6\0\377\377\377\377\2\0\4\0\7\0\0\0\4\0\0\0\377\377\377\377"
                              "\20\0\4\0\377\377\377\377\40\0\0\0\377\377\377\377";
    const char *access = "system.posix_acl_access";
    const char *path = get_scratch_path(fixture, "f");
    char actual[sizeof acl];
    write_file(fixture, "f", "one");
    write_file(fixture, "plain", "one");
    if (setxattr(path, access, acl, sizeof acl - 1, 0))
        skip();
    assert_string_equal(replace_file(fixture, "f", "two", world_readable), "");
    assert_int_equal(getxattr(path, access, actual, sizeof actual), sizeof acl - 1);
    assert_memory_equal(actual, acl, sizeof acl - 1);
    assert_string_equal(
        replace_file(fixture, "f", "", (Permissions){.mode = 0600, .overrides_mode = true}), "");
    assert_int_equal(getxattr(path, access, actual, sizeof actual), -1);

    assert_int_equal(
        setxattr(fixture->directory, "system.posix_acl_default", acl, sizeof acl - 1, 0), 0);
    assert_string_equal(replace_file(fixture, "plain", "two", world_readable), "");
    assert_int_equal(getxattr(get_scratch_path(fixture, "plain"), access, actual, sizeof actual),
                     -1);
    assert_string_equal(replace_file(fixture, "private", "x", (Permissions){.mode = 0640}), "");
    assert_int_equal(getxattr(get_scratch_path(fixture, "private"), access, actual, sizeof actual),
                     -1);
    assert_string_equal(replace_file(fixture, "open", "x", world_readable), "");
    assert_int_equal(stat_file(fixture, "open").st_mode & ALLPERMS, 0644);
}

static void test_links_are_followed(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "real/f", "one");
    assert_status(run_shell(fixture, "ln -s f real/l; ln -s real/l l; ln -s \"$PWD/real/new\" "
                                     "dangling; ln -s loop loop"),
                  0);
    assert_string_equal(replace_file(fixture, "l", "two", world_readable), "");
    assert_string_equal(replace_file(fixture, "dangling", "three", world_readable), "");
    assert_string_equal(read_file(fixture, "real/f"), "two");
    assert_string_equal(read_file(fixture, "real/new"), "three");
    assert_true(S_ISLNK(stat_file(fixture, "l").st_mode));
    assert_true(S_ISLNK(stat_file(fixture, "real/l").st_mode));
    assert_contains(replace_file(fixture, "loop", "x", world_readable), strerror(ELOOP));
    assert_contains(replace_file(fixture, "real", "x", world_readable), strerror(EISDIR));
    assert_contains(replace_file(fixture, "real/f/g", "x", world_readable), strerror(ENOTDIR));
    assert_contains(replace_file(fixture, "absent/f", "x", world_readable), strerror(ENOENT));
}

static int append_through_standard_output(Fixture *fixture)
{
    int log_file = open(get_scratch_path(fixture, "log"), O_WRONLY | O_CREAT, 0644);
    if (log_file < 0 || dup2(log_file, STDOUT_FILENO) < 0)
        return 1;
    return descriptor_write(STDOUT_FILENO, STR("a")) ||
           *replace_file(fixture, "/dev/stdout", "b", world_readable) ||
           descriptor_write(STDOUT_FILENO, STR("c"));
}

static int write_to_fifo(Fixture *fixture)
{
    return *replace_file(fixture, "fifo", "text", world_readable);
}

static void test_streams_are_not_replaced(void **state)
{
    Fixture *fixture = *state;
    assert_int_equal(wait_for_child(start_child(fixture, append_through_standard_output)), 0);
    assert_string_equal(read_file(fixture, "log"), "abc");
    assert_int_equal(mkfifo(get_scratch_path(fixture, "fifo"), 0600), 0);
    pid_t child = start_child(fixture, write_to_fifo);
    assert_string_equal(run_shell(fixture, "cat fifo").out, "text");
    assert_int_equal(wait_for_child(child), 0);
    assert_true(S_ISFIFO(stat_file(fixture, "fifo").st_mode));
}

static int check_clean_failure(Fixture *fixture, int error)
{
    Buf large = {.arena = fixture->arena};
    buf_add_repeated(&large, 'x', 1 << 20);
    const char *error_message =
        replace_file(fixture, "f", buf_get_c_string(&large), world_readable);
    return !strstr(error_message, strerror(error)) || strcmp(read_file(fixture, "f"), "old") != 0 ||
           list_scratch_entries(fixture).count != 1;
}

static int simulate_full_disk(Fixture *fixture)
{
    if (unshare(CLONE_NEWNS) || mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) ||
        mount("none", fixture->directory, "tmpfs", 0, "size=64k"))
        return CANNOT_TEST;
    write_file(fixture, "f", "old");
    return check_clean_failure(fixture, ENOSPC);
}

static int exceed_file_size_limit(Fixture *fixture)
{
    signal(SIGXFSZ, SIG_IGN);
    return setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, 4096}) ||
           check_clean_failure(fixture, EFBIG);
}

static int write_in_read_only_directory(Fixture *fixture)
{
    if (chmod(fixture->directory, 0555) || (geteuid() == 0 && setuid(NOBODY)))
        return CANNOT_TEST;
    return *replace_file(fixture, "f", "old", world_readable) ||
           check_clean_failure(fixture, EACCES);
}

static int replace_other_users_file(Fixture *fixture)
{
    if (geteuid() != 0 || chmod(fixture->directory, 0777) || setuid(NOBODY))
        return CANNOT_TEST;
    return check_clean_failure(fixture, EPERM);
}

static const struct FailureCase {
    const char *name;
    int (*run)(Fixture *fixture);
} failure_cases[] = {
    {"a full disk", simulate_full_disk},
    {"a write that stops short", exceed_file_size_limit},
    {"a read-only directory", write_in_read_only_directory},
    {"an owner that cannot be kept", replace_other_users_file},
};

static void test_failure_preserves_old_file(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "f", "old");
    assert_int_equal(chmod(get_scratch_path(fixture, "f"), 0644), 0);
    assert_int_equal(
        wait_for_child(start_child(fixture, ((const struct FailureCase *)fixture->row)->run)), 0);
    assert_int_equal(chmod(fixture->directory, 0700), 0);
}

static int kill_during_write(Fixture *fixture)
{
    signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, 4});
    return *replace_file(fixture, "f", "a longer text", world_readable);
}

static void test_stale_temporary_file_is_removed(void **state)
{
    Fixture *fixture = *state;
    write_file(fixture, "f", "old");
    assert_int_equal(wait_for_child(start_child(fixture, kill_during_write)), 128 + SIGXFSZ);
    assert_string_equal(read_file(fixture, "f"), "old");
    StrVec names = list_scratch_entries(fixture);
    assert_int_equal(names.count, 2);
    assert_true(str_has_prefix(names.items[0], STR(".")) &&
                str_has_suffix(names.items[0], STR("~")));
    assert_int_equal(stat_file(fixture, names.items[0].ptr).st_mode & 077, 0);
    write_file(fixture, ".macroc-notes~", "the user's own");
    assert_string_equal(replace_file(fixture, "f", "new", world_readable), "");
    assert_null(read_file(fixture, names.items[0].ptr));
    assert_non_null(read_file(fixture, ".macroc-notes~"));
}

/* The second run times out waiting for the lock, and must not remove the first run's file. */
static void test_active_temporary_file_is_kept(void **state)
{
    Fixture *fixture = *state;
    Replacer *slow = replacer_create(fixture->arena, true);
    assert_null(
        stage_file(slow, fixture->arena, get_scratch_path(fixture, "a"), "a", world_readable));
    assert_string_equal(replace_file(fixture, "b", "b", world_readable), "");
    assert_null(replacer_commit_files(slow, fixture->arena));
    assert_string_equal(read_file(fixture, "a"), "a");
}

enum { THREADS = 4, FILES_PER_THREAD = 50 };

typedef struct {
    Replacer *replacer;
    const char *directory, *text;
    int number;
    bool failed;
} Worker;

static void *stage_worker_files(void *context)
{
    Worker *worker = context;
    for (int i = 0; i < FILES_PER_THREAD; i++) {
        Arena arena = {};
        Str path = str_printf(&arena, "%s%s/%d-%d", worker->directory, i % 2 ? "/." : "",
                              worker->number, i);
        worker->failed |=
            stage_file(worker->replacer, &arena, path.ptr, worker->text, world_readable) != nullptr;
        arena_free(&arena);
    }
    return nullptr;
}

static int run_batch(Fixture *fixture, const char *text, bool commits)
{
    Arena *arena = arena_create_child(fixture->arena);
    Replacer *replacer = replacer_create(arena, true);
    Worker workers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i] = (Worker){replacer, fixture->directory, text, i, false};
        assert_int_equal(pthread_create(&threads[i], nullptr, stage_worker_files, &workers[i]), 0);
    }
    bool failed = false;
    for (int i = 0; i < THREADS; i++)
        failed |= pthread_join(threads[i], nullptr) || workers[i].failed;
    failed |= commits && replacer_commit_files(replacer, arena);
    arena_free(arena);
    return failed;
}

static void assert_all_files_equal(Fixture *fixture, const char *text)
{
    StrVec names = list_scratch_entries(fixture);
    assert_int_equal(names.count, THREADS * FILES_PER_THREAD);
    VEC_EACH (name, &names)
        assert_string_equal(read_file(fixture, name->ptr), text);
}

static void test_batch_is_atomic(void **state)
{
    assert_int_equal(run_batch(*state, "one", true), 0);
    assert_int_equal(run_batch(*state, "two", false), 0);
    assert_all_files_equal(*state, "one");
}

static int run_batch_with_unique_text(Fixture *fixture)
{
    return run_batch(fixture, str_printf(fixture->arena, "%d", getpid()).ptr, true);
}

static void test_concurrent_runs_do_not_conflict(void **state)
{
    Fixture *fixture = *state;
    pid_t first = start_child(fixture, run_batch_with_unique_text);
    pid_t second = start_child(fixture, run_batch_with_unique_text);
    assert_int_equal(wait_for_child(first) | wait_for_child(second), 0);
    assert_all_files_equal(fixture, read_file(fixture, "0-0"));
}

static void test_failed_rename_reports_progress(void **state)
{
    Fixture *fixture = *state;
    Arena *arena = arena_create_child(fixture->arena);
    Replacer *replacer = replacer_create(arena, true);
    assert_null(stage_file(replacer, arena, get_scratch_path(fixture, "a"), "a", world_readable));
    assert_null(stage_file(replacer, arena, get_scratch_path(fixture, "b"), "b", world_readable));
    write_file(fixture, "b/in the way", "");
    assert_contains(replacer_commit_files(replacer, arena), "1 of 2 files were replaced");
    arena_free(arena);
    assert_int_equal(list_scratch_entries(fixture).count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_file_is_created_kept_or_replaced),
        TEST(test_owner_and_group_are_preserved),
        TEST(test_acls_are_preserved),
        TEST(test_links_are_followed),
        TEST(test_streams_are_not_replaced),
        TEST(test_stale_temporary_file_is_removed),
        TEST(test_active_temporary_file_is_kept),
        TEST(test_batch_is_atomic),
        TEST(test_concurrent_runs_do_not_conflict),
        TEST(test_failed_rename_reports_progress),
    };
    return RUN_ROWS(failure_cases, test_failure_preserves_old_file) |
           cmocka_run_group_tests(tests, nullptr, nullptr);
}
