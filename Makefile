# `make` builds build/macroc; V=1 prints each command. The other rules are in mk/ and each rules.mk.
VERSION := 0.1.0
BUILD ?= build
.DEFAULT_GOAL := all
include mk/compiler.mk

# The usual goals use every core, unless -j is given.
ifeq ($(MAKELEVEL)$(filter-out all check demo deps,$(MAKECMDGOALS)),0)
MAKEFLAGS += -j$(shell nproc)
endif

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(patsubst $(BUILD)/%,%,$1))
PROGRAM_SOURCES := $(wildcard macroc/cli/*.c)
LIBRARY_SOURCES := $(filter-out macroc/cli/%,$(wildcard macroc/*/*.c macroc/*/*/*.c))
TEST_SOURCES := $(wildcard tests/*/test_*.c)
TEST_PROGRAMS := $(TEST_SOURCES:%.c=$(BUILD)/%)
LIBRARY := $(BUILD)/libmacroc-internal.a
HARNESS := $(call objects,$(wildcard tests/support/*.c))

.PHONY: all check check-layers clean demo deps
.DELETE_ON_ERROR:
.SECONDARY:
all: $(BUILD)/macroc

# A rules.mk may add C files under $(BUILD)/generated to GENERATED_SOURCES.
GENERATED_SOURCES :=
include $(wildcard macroc/*/rules.mk tools/*/rules.mk)
include $(patsubst %,mk/%.mk,linkage program profile library install packages)
include $(wildcard tests/*/rules.mk)

# One set of objects serves libmacroc, the tests and the generator.
LIBRARY_FLAGS := -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections
$(BUILD)/obj/%.o: %.c | compiler
	$(call compile,$(LIBRARY_FLAGS)) -o $@ $<
$(BUILD)/obj/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(LIBRARY_FLAGS)) -o $@ $<

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES) $(GENERATED_SOURCES))
	$(ARCHIVE) $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(HARNESS) $(LIBRARY)
	$(LINK) -o $@ $^ $(PACKAGE_LIBS) -lcmocka

# `make check ONLY=classad` runs the test programs whose path contains that text.
SELECTED_TESTS = $(foreach test,$(TEST_PROGRAMS),$(if $(findstring $(ONLY),$(test))$(if $(ONLY),,all),$(test)))
check: $(BUILD)/macroc $(SELECTED_TESTS)
	@MACROC=$(BUILD)/macroc tests/run $(SELECTED_TESTS)

check-layers: $(call objects,$(PROGRAM_SOURCES) $(LIBRARY_SOURCES))
	@.ci/layers $^

# If it is a goal, everything else waits for it, also under -j.
deps:
	@.ci/deps && .ci/install-gcc
compiler $(BUILD)/linkage $(GENERATED_SOURCES): | $(filter deps,$(MAKECMDGOALS))

demo: $(BUILD)/macroc
	@echo; echo '$$ cat samples/vm-memory/condor_config'; cat samples/vm-memory/condor_config
	@echo; echo '$$ $< compile samples/vm-memory'; $< compile samples/vm-memory

clean:
	rm -rf $(BUILD)

-include $(wildcard $(foreach objects,obj lto instrumented guided, \
	$(addprefix $(BUILD)/$(objects)/,*/*.d */*/*.d */*/*/*.d)))
