#include "release/pattern.h"

Str get_subsystem_names(void)
{
    static const char names[] =
#define SUBSYSTEM(name, parents, flags) #name " "
#include "release/subsystems.def"
#undef SUBSYSTEM
        ;
    return (Str){names, sizeof names - sizeof " "};
}

static const Str permissions =
    STR_INIT("DEFAULT READ WRITE DAEMON ADMINISTRATOR NEGOTIATOR CLIENT CONFIG ADVERTISE_STARTD "
             "ADVERTISE_SCHEDD ADVERTISE_MASTER ALLOW OWNER SOAP");

static const Str debug_levels =
    STR_INIT("ALWAYS ERROR STATUS ZKM JOB MACHINE CONFIG PROTOCOL PRIV DAEMONCORE FULLDEBUG "
             "SECURITY COMMAND MATCH NETWORK KEYBOARD PROCFAMILY IDLE THREADS ACCOUNTANT SYSCALLS "
             "CRON HOSTNAME PERF_TRACE LOAD AUDIT TEST STATS MATERIALIZE DYE");

PatternPart pattern_consume_part(Str *pattern)
{
    Str text;
    if (pattern->ptr[0] != '<') {
        text = str_slice(*pattern, 0, str_find_char(*pattern, '<'));
        *pattern = str_skip(*pattern, text.len);
        return (PatternPart){.alternatives = text, .is_literal = true};
    }
    str_split_first(pattern, '>', &text);
    if (str_equal(text, STR("<SUBSYS")))
        return (PatternPart){.alternatives = get_subsystem_names(), .is_subsystem = true};
    if (str_equal(text, STR("<PERM")))
        return (PatternPart){.alternatives = permissions};
    if (str_equal(text, STR("<LEVEL")))
        return (PatternPart){.alternatives = debug_levels};
    return (PatternPart){.kind = str_equal(text, STR("<N")) ? PART_DIGITS : PART_ANY};
}

static bool match_alternatives(Str alternatives, Str pattern, Str name, Str subsystems)
{
    for (Str word; alternatives.len;) {
        str_split_first(&alternatives, ' ', &word);
        if (uppercase_char(name.ptr[0]) == uppercase_char(word.ptr[0]) &&
            str_has_prefix_nocase(name, word) &&
            pattern_match_name(pattern, str_skip(name, word.len), subsystems))
            return true;
    }
    return false;
}

/* Recursion is as deep as the pattern has parts. */
bool pattern_match_name(Str pattern, Str name, Str subsystems)
{
    if (!pattern.len || !name.len)
        return !pattern.len && !name.len;
    PatternPart part = pattern_consume_part(&pattern);
    if (part.kind == PART_ALTERNATIVES)
        return match_alternatives(part.is_subsystem ? subsystems : part.alternatives, pattern, name,
                                  subsystems);
    if (part.kind == PART_ANY && !str_has_char(pattern, '<'))
        return name.len > pattern.len && str_has_suffix_nocase(name, pattern);
    for (size_t len = 1; len <= name.len; len++) {
        if (part.kind == PART_DIGITS && !is_digit(name.ptr[len - 1]))
            return false;
        if (pattern_match_name(pattern, str_skip(name, len), subsystems))
            return true;
    }
    return false;
}
