/* site.h - a small site that gives every command something to do, on hosts that differ. */
#ifndef MACROC_TESTS_SITE_H
#define MACROC_TESTS_SITE_H

#include "support/harness.h"

static inline void write_site(Fixture *fixture)
{
    write_file(fixture, "old", "use ROLE : Execute\nVM_MEMORY = $(MEMORY) / 4\n");
    write_file(
        fixture, "c",
        "use ROLE : Execute\nVM_MEMORY = $(MEMORY) / 2\nLOCAL_CONFIG_DIR = d\n"
        "if $(BIG:false)\nuse FEATURE : StaticSlots\n"
        "endif\nN = regexp(\"^a[0-9]*7$\", \"$(HOSTNAME)\") ? 1 : 2\nNUM_CPUS = $INT(N) * 2\n"
        "# macroc: ignore undefined-macro\nB = $(NOWHERE)\nSTART = Memroy > $(RACK)\n");
    write_file(fixture, "d/10-rack", "include ifexist : own/$(HOSTNAME)\nSTARTD.B = $(RACK)\n");
    write_file(fixture, "own/a20", "RESERVED_MEMORY = 100\n");
    write_file(fixture, "own/b90", "NUM_SLOTS = 1\n");
    write_file(fixture, "rules/small.lua",
               "return {severity = 'warning', summary = 'small', check = function(config)\n"
               "for _, slot in ipairs(config.slots() or {}) do\n"
               "if slot.resources.Memory < 3000 then config.report('NUM_CPUS', 'small') end\n"
               "end end}\n");
    write_file(fixture, "pool.yaml",
               "defaults: {OPSYS: LINUX, DETECTED_CPUS: 4}\nhosts:\n"
               "  a[1-150]: {DETECTED_MEMORY: 4000, RACK: 1}\n"
               "  b[1-150]: {DETECTED_MEMORY: 9000, RACK: 2, BIG: true}\n"
               "  c[1-150]: {DETECTED_MEMORY: 7000, RACK: 3, CONDOR_VERSION: 23.0.3}\n");
}

#endif
