/* Findings about macroc's own run, which the stages that meet them report. */
#include "lint/rule_text.h"

DEFINE_RULE(UNMAPPED_PATH, RUN, 10, "unmapped-path", AS_WARNING, NO_FIX,
            "a source lies outside the inputs, and was not read",
            "This machine's `/etc/condor` is not the target's, so macroc does not open it. What "
            "the source sets is unknown, and rules that need all names stay silent. Say where the "
            "path is with `--map`. It is an error for a `LOCAL_CONFIG_DIR`, and for `compile`.",
            "", "include : /etc/condor/site.conf\n",
            "include : $(CONFIG_ROOT)/site.conf\n==> site.conf <==\nUID_DOMAIN = example.org\n");

DEFINE_RULE(NOT_READ, RUN, 20, "not-read", AS_NOTE, NO_FIX, "lint did not follow an include",
            "It never runs a command, and cannot follow a path that needs an unknown fact. A "
            "macro that seems undefined is then only a note. Give the fact, or record the "
            "command's output under `commands:` in a facts file.",
            "", "include command : /usr/local/bin/site-config\n",
            "include : $(CONFIG_ROOT)/site.conf\n==> site.conf <==\nUID_DOMAIN = example.org\n");

DEFINE_RULE(MISSING_FACT, RUN, 30, "missing-fact", AS_ERROR, NO_FIX,
            "a condition, a path or a name needs a fact that is not known",
            "A value can keep a reference for the daemon to resolve, but `compile` must decide "
            "every `if` and `include` itself. Give the fact with `--fact` or in a facts file.",
            "compile --any-host",
            "BIG = $(DETECTED_MEMORY) > 64000\nif $INT(BIG)\n  RESERVED_MEMORY = 4096\nendif\n",
            "RESERVED_MEMORY = ifThenElse($(DETECTED_MEMORY) > 64000, 4096, 0)\n");

DEFINE_RULE(COMMAND, RUN, 40, "command", AS_ERROR, NO_FIX,
            "a command include is not allowed, or fails",
            "macroc runs a command only with `--allow-commands`. HTCondor would use the output of "
            "one that fails, however little of it there is; macroc stops.",
            "compile --any-host", "include command : /bin/echo UID_DOMAIN = example.org\n",
            "UID_DOMAIN = example.org\n");

DEFINE_RULE(BAD_FACTS, RUN, 50, "bad-facts", AS_ERROR, NO_FIX,
            "a facts file or a pool is not valid",
            "Nothing is compiled or checked for a host whose facts cannot be trusted.",
            "--facts host.yaml",
            "RESERVED_MEMORY = 1024\n==> host.yaml <==\nDETECTED_MEMORY: 16 GB\n",
            "RESERVED_MEMORY = 1024\n==> host.yaml <==\nDETECTED_MEMORY: 16384\n");

DEFINE_RULE(PROBE, RUN, 60, "probe", AS_ERROR, NO_FIX, "a probe fails",
            "It raised an error, exceeded a limit, or did not return a table of facts. Nothing is "
            "written, rather than a file with a fact missing.",
            "compile --probe site.lua",
            "UID_DOMAIN = $(SITE)\n==> site.lua <==\nreturn \"example.org\"\n",
            "UID_DOMAIN = $(SITE)\n==> site.lua <==\nreturn { SITE = \"example.org\" }\n");

DEFINE_RULE(NOT_FLAT, RUN, 70, "not-flat", AS_ERROR, NO_FIX,
            "a flat file cannot represent this value",
            "However it were written, HTCondor would read back something else, so nothing is "
            "written. This takes a NUL byte, or text that has to stay a literal reference inside "
            "another.",
            "compile --any-host",
            "LOCAL_CONFIG_DIR = site.d\nJOB_TRANSFORM_NAMES = T\n"
            "JOB_TRANSFORM_T = SET Directory \"$(LOCAL_CONFIG_DIR)\"\n"
            "==> site.d/a.conf <==\nUID_DOMAIN = example.org\n",
            "DIRECTORY = site.d\nLOCAL_CONFIG_DIR = $(DIRECTORY)\nJOB_TRANSFORM_NAMES = T\n"
            "JOB_TRANSFORM_T = SET Directory \"$(DIRECTORY)\"\n"
            "==> site.d/a.conf <==\nUID_DOMAIN = example.org\n");

DEFINE_RULE(LIMIT, RUN, 80, "limit", AS_ERROR, NO_FIX, "the input exceeds a limit",
            "macroc rejects what would take unbounded time or memory, and what HTCondor itself "
            "rejects, such as includes that nest more than 19 deep. The message names the limit.",
            "", "include : $(CONFIG_ROOT)/condor_config\n",
            "include : $(CONFIG_ROOT)/site.conf\n==> site.conf <==\nUID_DOMAIN = example.org\n");

DEFINE_RULE(UNUSED_SUPPRESSION, RUN, 90, "unused-suppression", AS_WARNING, NO_FIX,
            "a `# macroc: ignore` comment suppresses nothing",
            "The finding is gone, or the comment names no rule. If kept, it would suppress the "
            "next mistake on that line.",
            "", "# macroc: ignore open-access\nALLOW_READ = *\n", "ALLOW_READ = *\n");
