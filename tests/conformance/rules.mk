# `make conformance` compares macroc with the real HTCondor: $CONDOR_CONFIG_VAL is the tool of the
# newest release, and $CONDOR_RELEASES a directory with <version>/bin/condor_config_val for each.
# `make conformance-NAME` runs one program of this directory.
CONFORMANCE := $(patsubst tests/conformance/%,conformance-%, \
	$(filter-out %.py %.mk %/__pycache__,$(wildcard tests/conformance/*)))

.PHONY: conformance $(CONFORMANCE)
conformance: $(CONFORMANCE)
$(CONFORMANCE): conformance-%: $(BUILD)/macroc
	@echo tests/conformance/$*; MACROC=$(abspath $<) tests/isolated tests/conformance/$*
