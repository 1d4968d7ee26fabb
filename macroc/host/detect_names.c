/* The host's full name and the home directory of the user condor. A static executable cannot load
 * NSS modules, so this reads the files when they determine the result, and otherwise runs
 * getent(1). */
#include "host/detect.h"

#include "base/passwd.h"
#include "base/process.h"

#include <sys/socket.h>

constexpr int GETENT_TIMEOUT_MS = 4000;
constexpr int GETENT_NOT_FOUND = 2;

typedef struct {
    bool files_come_first, has_other_sources;
} NameServiceSources;

/* Consumes the next line of `rest`, and strips its comment. */
static Str consume_line(Str *rest)
{
    Str line;
    str_split_first(rest, '\n', &line);
    return str_slice(line, 0, str_find_char(line, '#'));
}

/* Without a line for the database, the C library tries its files, and for hosts DNS too. */
static NameServiceSources read_name_sources(Machine *machine, Str database)
{
    Str text = machine_read_file(machine, "/etc/nsswitch.conf"), name;
    while (text.len) {
        Str line = consume_line(&text);
        if (!str_split_first(&line, ':', &name) || !str_equal(str_trim(name), database))
            continue;
        NameServiceSources sources = {};
        for (Str source; str_next_item(&line, &source);) {
            if (str_equal(source, STR("files")) || str_equal(source, STR("compat")))
                sources.files_come_first |= !sources.has_other_sources;
            else
                sources.has_other_sources = true;
        }
        return sources;
    }
    return (NameServiceSources){true, true};
}

/* Returns a field of getent's first output line; `if_absent` if the entry does not exist. */
static Str run_getent(Machine *machine, Str database, Str key, char separator, size_t field,
                      Str if_absent)
{
    if (machine->root.len)
        return (Str){};
    Str argv[] = {STR("getent"), database, STR("--"), key};
    Command command = {.argv = {argv, COUNT(argv), COUNT(argv)}, .timeout_ms = GETENT_TIMEOUT_MS};
    ProcessResult result = process_run(machine->arena, &command);
    if (result.termination == PROCESS_EXITED && result.code == GETENT_NOT_FOUND)
        return if_absent;
    Str line, value = {};
    str_split_first(&result.out, '\n', &line);
    for (size_t i = 0; i <= field; i++) {
        line = str_trim_left(line);
        str_split_first(&line, separator, &value);
    }
    return process_has_succeeded(&result) && value.len ? value : (Str){};
}

/* Returns whether a lookup in `family` uses a line of /etc/hosts with `address`. For IPv4, the C
 * library converts the IPv6 loopback address and IPv4-mapped addresses. */
static bool is_in_family(Str address, int family)
{
    bool is_ipv6 = str_has_char(address, ':');
    if (family == AF_INET)
        return !is_ipv6 || str_equal(address, STR("::1")) ||
               str_has_prefix_nocase(address, STR("::ffff:"));
    return is_ipv6 || family == AF_UNSPEC;
}

/* Returns the first name on the first line of `family` that lists the host. */
static Str find_canonical_name(Machine *machine, Str host, int family)
{
    Str text = machine_read_file(machine, "/etc/hosts");
    while (text.len) {
        Str line = consume_line(&text), address, first = {};
        if (!str_next_item(&line, &address) || !is_in_family(address, family))
            continue;
        for (Str name; str_next_item(&line, &name);) {
            first = first.ptr ? first : name;
            if (str_equal_nocase(name, host))
                return first;
        }
    }
    return (Str){};
}

Str detect_full_host_name(Machine *machine, Str node_name, int family)
{
    if (!node_name.len)
        return (Str){};
    NameServiceSources sources = read_name_sources(machine, STR("hosts"));
    Str name = sources.files_come_first ? find_canonical_name(machine, node_name, family) : (Str){};
    if (name.ptr)
        return name;
    if (!sources.has_other_sources)
        return node_name;
    /* `getent ahostsv6` also returns mapped IPv4 addresses, which HTCondor does not request. */
    if (family == AF_INET6)
        return (Str){};
    return run_getent(machine, family == AF_INET ? STR("ahostsv4") : STR("ahosts"), node_name, ' ',
                      2, node_name);
}

/* Most machines that compile have no such user, so its absence from the file starts no program:
 * TILDE then stays a reference. */
Str detect_condor_home(Machine *machine)
{
    Str home =
        passwd_find_home(machine->arena, machine_read_file(machine, PASSWD_FILE), STR("condor"));
    if (!home.ptr || read_name_sources(machine, STR("passwd")).files_come_first)
        return home;
    return run_getent(machine, STR("passwd"), STR("condor"), ':', 5, (Str){});
}
