# The tests under sanitizers, each in a build directory of its own. ONLY works as for `make check`.
SANITIZER_FLAGS := -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all
# The tests of pools, and those that start threads themselves. ThreadSanitizer defers a signal
# until the next library call, so the timer of test_probe could never end an endless match.
THREAD_TESTS = $(filter-out %/test_limits.c %/test_memory.c %/test_probe.c, \
	$(shell grep -l -e --pool -e pthread_create $(TEST_SOURCES)))
GCOV ?= $(firstword $(wildcard .toolchain/bin/*-gcov) \
	$(patsubst gcc-%,gcov-%,$(filter gcc-%,$(notdir $(CC)))) gcov)

# The tests start the program thousands of times. Undefined behaviour traps, and AddressSanitizer
# reports the trap with its stack, which avoids megabytes of relocated data in every process.
ADDRESS_FLAGS := -fsanitize=address,undefined -fsanitize-trap=undefined
STATIC_RUNTIME = $(if $(findstring clang,$(shell $(CC) --version)),,-static-libasan)

.PHONY: check-sanitized check-threads coverage
# It also counts the lines that run, for `make coverage`.
check-sanitized:
	@mkdir -p $(BUILD)/sanitized && find $(BUILD)/sanitized -name '*.gcda' -delete
	+@$(MAKE) --no-print-directory check BUILD=$(BUILD)/sanitized \
		CFLAGS='$(SANITIZER_FLAGS) $(ADDRESS_FLAGS) --coverage -fprofile-update=single' \
		LDFLAGS='$(LDFLAGS) -no-pie $(STATIC_RUNTIME)'

check-threads:
	@[ $$(nproc) -gt 1 ] || { echo 'a pool starts no threads on one core' >&2; exit 1; }
	+@$(MAKE) --no-print-directory check BUILD=$(BUILD)/threads \
		CFLAGS='$(SANITIZER_FLAGS) -fsanitize=thread' TEST_SOURCES='$(THREAD_TESTS)'

coverage: check-sanitized
	@GCOV=$(GCOV) tests/sanitize/coverage $(BUILD)/sanitized/obj/macroc
