/* diff omits no part of a change, explain shows per-job values as written, and both escape text. */
#include "support/script.h"

#include <sys/stat.h>

#define DIFF "macroc diff old new --any-host --no-lint "
#define COUNT_IN_EACH_FORMAT(pattern)                                                              \
    "for format in text markdown; do " DIFF "--format $format | grep -o '" pattern "' | sort -u "  \
    "| wc -l; done"
#define TRANSFORM(text) "printf '%s\\n' 'JOB_TRANSFORM_NAMES = T' " text " >c; "

static const ScriptCase rows[] = {
    {"every clause of a long expression",
     "echo START = true >old; echo START = $(seq -f 'Clause%g &&' 200) Clause0 "
     ">new; " COUNT_IN_EACH_FORMAT("Clause[0-9][0-9]*\\b"),
     0, "201\n201\n", ""},
    {"every word of a new value",
     "echo B = 1 >old; echo A = $(seq -f word%g 500) >new; " COUNT_IN_EACH_FORMAT(
         "word[0-9][0-9]*"),
     0, "500\n500\n", ""},
    {"every item of a list",
     "echo ALLOW_READ = a >old; echo ALLOW_READ = $(seq -f host%g, 300) a "
     ">new; " COUNT_IN_EACH_FORMAT("host[0-9][0-9]*"),
     0, "300\n300\n", ""},
    {"every line of a block",
     "echo A = 1 >old; { echo A @=end; seq -f line%g 99; echo @end; } "
     ">new; " COUNT_IN_EACH_FORMAT("line[0-9][0-9]*"),
     0, "99\n99\n", ""},
    {"a reordered list with a new item",
     "echo ALLOW_READ = a, b >old; echo ALLOW_READ = b, a, c >new; " DIFF
     "| grep -c 'a, b -> b, a, c'",
     0, "1\n", ""},
    {"joined items are not a whitespace change",
     "echo ALLOW_READ = a b >old; echo ALLOW_READ = ab >new; " DIFF "| grep '^ *[-+]'", 0,
     "    - a, b\n    + ab\n", ""},
    {"Markdown marks a change that exceeds a comment",
     "echo A = 1 >old; echo A = $(seq -f word%g 20000) >new; " DIFF "--format markdown >report; "
     "grep -c Truncated report; grep -c '^  ```' report; test $(wc -c <report) -lt 65536",
     0, "1\n2\n", ""},
    {"Markdown marks the omitted lines of a heading",
     "echo A = 1 >old; printf 'A @=end\\nx\\n@end\\n' >new; " DIFF "--format markdown | grep new:1",
     0, "`new:1`: `A =` ...\n", ""},
    {"JSON marks omitted causes",
     "for n in 1 2; do seq -f \"K%g = $n\" 4 >$n; echo 'A = $(K1)$(K2)$(K3)$(K4)' >>$n; done; "
     "macroc diff 1 2 --format json | grep -c more_causes",
     0, "1\n", ""},
    {"a newline in a file name",
     "mkdir old new; echo A = 1 >old/a; echo A = 2 >\"new/$(printf 'a\\n::error::x')\"; " DIFF
     "| head -n 1; macroc explain A -c new | grep -cF 'new/a\\n::error::x:1'",
     0, "new/a\\n::error::x:1: A = 2\n1\n", ""},
    {"a workflow command as a file name",
     "echo A = 1 >old; echo oops >::error::x; echo A = 2 >::warning::x; "
     "macroc lint ::error::x | head -c 14; macroc diff old ::warning::x | head -n 1",
     0, "\\x3a:error::x:\\x3a:warning::x:1: A = 2\n", ""},
    {"a workflow command in a value, but not an IPv6 address",
     "printf 'A @=end\\n::error::x\\n::1 fe80::1\\n@end\\n' >c; macroc explain A -c c | head "
     "-n 3",
     0, "A =\n    \\x3a:error::x\n    ::1 fe80::1\n", ""},
    {"a workflow command in a listing of get, but not in a bare value",
     "printf 'ZZ @=end\\nx\\n::error::x\\n@end\\n' >c; macroc get --match ^ZZ -c c; macroc get ZZ "
     "-c c",
     0, "ZZ = x\n\\x3a:error::x\nx\n::error::x\n", ""},
    {"a workflow command in a wrapped line of slots",
     "echo A = 1 >c; printf 'arguments = %060d ::error::x\\nqueue\\n' 0 >job; macroc slots c "
     "--any-host "
     "--fact DETECTED_CPUS=2 --fact DETECTED_MEMORY=1024 --job job | grep error::",
     0, "        \\x3a:error::x\n", ""},
    {"a transform as written",
     TRANSFORM("'JOB_TRANSFORM_T = SET Home \"/home/$(MY.Owner)/x\"'") "macroc explain "
                                                                       "JOB_TRANSFORM_T -c c "
                                                                       ">report; head -n 1 report; "
                                                                       "macroc explain "
                                                                       "JOB_TRANSFORM_T -c c "
                                                                       "--format json >>report; ! "
                                                                       "grep /home//x report",
     0, "JOB_TRANSFORM_T = SET Home \"/home/$(MY.Owner)/x\"\n", ""},
    {"a macro that a transform expands",
     TRANSFORM("'HOME_PATH = /home/$(MY.Owner)/x' 'JOB_TRANSFORM_T = SET Home "
               "\"$(HOME_PATH)\"'") "for knob in HOME_PATH JOB_TRANSFORM_T; do macroc explain "
                                    "$knob -c c; done >report; "
                                    "head -n 1 report; ! grep /home//x report",
     0, "HOME_PATH = /home/$(MY.Owner)/x\n", ""},
    {"a submit template with a call that needs the job",
     "echo 'SUBMIT_TEMPLATE_T = request_cpus = $INT(cores)' >c; "
     "macroc explain SUBMIT_TEMPLATE_T -c c >report; head -n 1 report; ! grep error report",
     0, "SUBMIT_TEMPLATE_T = request_cpus = $INT(cores)\n", ""},
    {"a route as written",
     "echo 'JOB_ROUTER_ROUTE_R = SET Queue \"$(MY.Queue)\"' >c; "
     "macroc explain JOB_ROUTER_ROUTE_R -c c | head -n 1",
     0, "JOB_ROUTER_ROUTE_R = SET Queue \"$(MY.Queue)\"\n", ""},
};

static void test_preview_output_matches(void **state)
{
    check_script(*state);
}

int main()
{
    umask(022);
    return RUN_ROWS(rows, test_preview_output_matches);
}
