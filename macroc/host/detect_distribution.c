/* The line that describes the distribution, OPSYSLONGNAME; the other OPSYS macros are derived from
 * it.
 */
#include "host/derive.h"
#include "host/detect.h"

constexpr int MAX_BANNER_LENGTH = 199;

/* Returns a login banner's first line, without the trailing host name and terminal escapes. */
static Str parse_banner_line(Str text)
{
    Str line;
    str_split_first(&text, '\n', &line);
    line = str_trim_right(str_slice(line, 0, MAX_BANNER_LENGTH));
    while (line.len > 2 && (str_has_suffix(line, STR("\\n")) || str_has_suffix(line, STR("\\l"))))
        line = str_trim_right(str_slice(line, 0, line.len - 2));
    return line;
}

/* HTCondor takes the first line that mentions the name, and only a value in double quotes. */
static Str parse_pretty_name(Str text)
{
    for (Str line, before, name; text.len;) {
        str_split_first(&text, '\n', &line);
        if (str_find(line, STR("PRETTY_NAME")) != STR_NONE &&
            str_split_first(&line, '"', &before)) {
            str_split_first(&line, '"', &name);
            return name;
        }
    }
    return (Str){};
}

Str detect_distribution(Machine *machine)
{
    static const char banners[][20] = {"/etc/issue", "/etc/redhat-release", "/etc/system-release",
                                       "/etc/issue.net"};
    bool detects_almalinux = machine_has_feature(machine, FEATURE_DETECTS_ALMALINUX);
    for (size_t i = 0; i < COUNT(banners); i++) {
        Str line = parse_banner_line(machine_read_file(machine, banners[i]));
        Str name = identify_distribution(line);
        if (!str_equal(name, STR("LINUX")) &&
            (detects_almalinux || !str_equal(name, STR("AlmaLinux"))))
            return line;
    }
    Str name = machine_has_feature(machine, FEATURE_READS_OS_RELEASE)
                   ? parse_pretty_name(machine_read_file(machine, "/etc/os-release"))
                   : (Str){};
    return name.len ? name : STR("Unknown");
}
