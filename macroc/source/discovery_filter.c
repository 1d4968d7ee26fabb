/* The first filter of discovery: a line scan, in parallel and without allocation, for one line
 * that is specific to HTCondor. It stops early in a file that starts like another format. */
#include "source/discovery_state.h"

#include "source/embedded.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

static constexpr int FIRST_READ_BYTES = 4 << 10;
static constexpr int BUFFER_BYTES = 64 << 10;
static constexpr int MAX_EXCESS_FOREIGN_LINES = 12; /* beyond the number of assignments */
static constexpr int BATCH_SIZE = 256;
static constexpr int MAX_THREADS = 8;

typedef enum : uint8_t { SCAN_CONTINUE, SCAN_MATCH, SCAN_REJECT } ScanResult;

typedef struct {
    bool allows_foreign_lines; /* it is YAML or a template, or has a block */
    bool is_continued;
    int foreign_line_balance;
} LineScanner;

typedef struct {
    int directory;
    const StrVec *paths;
    bool *matches;
    atomic_size_t next_index;
} FilterJob;

/* Returns whether a distinctive name precedes an `=` in `line`, at any column. */
static bool has_distinctive_assignment(Str line)
{
    for (Str before; str_split_first(&line, '=', &before);) {
        before.len -= str_has_suffix(before, STR("@")) || str_has_suffix(before, STR("+"));
        before = str_trim_right(before);
        size_t start = before.len;
        while (start && is_word_char(before.ptr[start - 1]))
            start--;
        /* In a quoted YAML scalar, the name may follow the escape sequence of a newline. */
        start += start && before.ptr[start - 1] == '\\';
        if (classify_is_distinctive_name(str_skip(before, start)))
            return true;
    }
    return false;
}

/* Returns whether `line` has a template category before a colon, as `use ROLE : Submit` does. */
static bool has_use_statement(Str line)
{
    for (Str before; str_split_first(&line, ':', &before);) {
        before = str_trim_right(before);
        size_t start = before.len;
        while (start && is_alpha(before.ptr[start - 1]))
            start--;
        if (start > 3 && is_space(before.ptr[start - 1]) &&
            str_has_suffix_nocase(str_trim_right(str_slice(before, 0, start)), STR("use")))
            return true;
    }
    return false;
}

static ScanResult scan_line(LineScanner *scanner, Str line)
{
    line = str_trim(line);
    if (!line.len || line.ptr[0] == '#')
        return SCAN_CONTINUE;
    if (has_distinctive_assignment(line) || has_use_statement(line) ||
        (str_has_char(line, '$') &&
         (classify_has_distinctive_reference(line) || classify_has_distinctive_placeholder(line))))
        return SCAN_MATCH;
    if (scanner->allows_foreign_lines)
        return SCAN_CONTINUE;
    size_t operator_offset = str_skip_class(line, str_skip_class(line, 0, CHAR_NAME), CHAR_SPACE);
    Str rest = str_skip(line, operator_offset);
    scanner->allows_foreign_lines =
        str_has_prefix(rest, STR("@=")) || str_has_prefix(line, STR("<%")) ||
        (line.len > 1 && line.ptr[0] == '{' && str_has_char(STR("{%#"), line.ptr[1]));
    if (!scanner->is_continued)
        scanner->foreign_line_balance += str_has_prefix(rest, STR("=")) ? -1 : 1;
    scanner->is_continued = str_has_suffix(line, STR("\\"));
    return scanner->foreign_line_balance > MAX_EXCESS_FOREIGN_LINES ? SCAN_REJECT : SCAN_CONTINUE;
}

/* pread() fails on a FIFO without consuming its data, so no fstat() is needed. */
static bool scan_file(int descriptor, bool is_yaml)
{
    char buffer[BUFFER_BYTES];
    LineScanner scanner = {};
    size_t offset = 0;
    for (size_t size = FIRST_READ_BYTES; offset < MAX_DISCOVERED_BYTES; size = BUFFER_BYTES) {
        ssize_t byte_count = pread(descriptor, buffer, size, (off_t)offset);
        Str text = {buffer, byte_count > 0 ? (size_t)byte_count : 0};
        is_yaml |= !offset && embedded_is_yaml_file(STR(""), text);
        if (str_has_char(text, '\0') || (!offset && !is_yaml && str_has_prefix(text, STR("#!"))))
            return false;
        /* A destination such as /etc/condor/config.d suffices for embedded configuration. */
        if (is_yaml && str_find(text, STR("condor")) != STR_NONE)
            return true;
        scanner.allows_foreign_lines |= is_yaml;
        bool is_last = text.len < size;

        /* The next read starts with the incomplete last line, unless that fills the buffer. */
        size_t last_newline = is_last ? STR_NONE : str_find_last_char(text, '\n');
        text = str_slice(text, 0, last_newline == STR_NONE ? text.len : last_newline + 1);
        offset += text.len;
        while (text.len) {
            Str line = str_slice(text, 0, str_find_char(text, '\n'));
            text = str_skip(text, line.len + 1);
            ScanResult result = scan_line(&scanner, line);
            if (result != SCAN_CONTINUE)
                return result == SCAN_MATCH;
        }
        if (is_last)
            break;
    }
    return false;
}

static bool is_candidate(int directory, Str path)
{
    NameClass name_class = discovery_classify_name(path);
    if (name_class != NAME_YAML && name_class != NAME_NEUTRAL)
        return name_class != NAME_OTHER_FORMAT;
    /* The target of a symbolic link is listed under its own path. */
    int descriptor =
        openat(directory, path.ptr, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | O_NOFOLLOW);
    if (descriptor < 0) /* the next stage reports the error */
        return errno == EACCES && str_find_nocase(path, STR("condor")) != STR_NONE;
    bool is_match = scan_file(descriptor, name_class == NAME_YAML);
    close(descriptor);
    return is_match;
}

static void *filter_batches(void *context)
{
    FilterJob *job = context;
    for (size_t first;
         (first = atomic_fetch_add(&job->next_index, BATCH_SIZE)) < job->paths->count;)
        for (size_t i = first; i < first + BATCH_SIZE && i < job->paths->count; i++)
            job->matches[i] = is_candidate(job->directory, job->paths->items[i]);
    return nullptr;
}

StrVec discovery_filter_files(DiscoverySearch *search, const StrVec *paths)
{
    FilterJob job = {search->descriptor, paths,
                     .matches = NEW_ARRAY(search->arena, bool, paths->count + 1)};
    cpu_set_t cores;
    size_t core_count = sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
    pthread_t threads[MAX_THREADS - 1];
    size_t thread_count = 0;
    /* If a thread cannot be created, the others process its batches. */
    while (thread_count < COUNT(threads) && thread_count + 1 < core_count &&
           (thread_count + 1) * BATCH_SIZE < paths->count &&
           !pthread_create(&threads[thread_count], nullptr, filter_batches, &job))
        thread_count++;
    filter_batches(&job);
    while (thread_count)
        pthread_join(threads[--thread_count], nullptr);
    StrVec matches = {};
    for (size_t i = 0; i < paths->count; i++)
        VEC_PUSH(search->arena, job.matches[i] ? &matches : &search->unmatched_paths,
                 paths->items[i]);
    return matches;
}
