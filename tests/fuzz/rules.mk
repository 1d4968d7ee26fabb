# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS, and `make fuzz-config` one; they need
# clang and Python. What they find is left in $(BUILD)/fuzzing/found. Once it is fixed, it goes to
# tests/fuzz/inputs/TARGET, which `make check` replays.
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang-22
FUZZ_RUNS := $(addprefix fuzz-,template config classad embedded slots hosts fix discovery)
FUZZ_OBJECTS := $(call objects,$(filter-out %/libfuzzer.c %/test_replay.c macroc/cli/main.c, \
	$(wildcard tests/fuzz/*.c) $(PROGRAM_SOURCES)))

$(BUILD)/tests/fuzz/test_replay: $(call objects,tests/fuzz/test_replay.c) $(FUZZ_OBJECTS) \
	$(HARNESS) $(LIBRARY)
	$(LINK) -o $@ $^ $(PACKAGE_LIBS) -lcmocka

$(BUILD)/libfuzzer: $(call objects,tests/fuzz/libfuzzer.c) $(FUZZ_OBJECTS) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(PACKAGE_LIBS)

.PHONY: fuzz fuzzer $(FUZZ_RUNS)
fuzz: $(FUZZ_RUNS)
fuzzer:
	+@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzzing CC=$(FUZZ_CC) $(BUILD)/fuzzing/libfuzzer \
		CPPFLAGS='-include tests/fuzz/small_limits.h' \
		CFLAGS='$(SANITIZER_FLAGS) -fsanitize=address,undefined,fuzzer-no-link'

$(FUZZ_RUNS): fuzz-%: fuzzer
	tests/fuzz/run $(BUILD)/fuzzing $* -max_total_time=$(FUZZ_SECONDS)
