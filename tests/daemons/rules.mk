# Compares macroc with real daemons on loopback; needs root. CONDOR_ROOT names a Debian system with
# the package `condor` (default /), and ONLY keeps the checks whose names hold that text.
.PHONY: check-daemons
check-daemons: $(BUILD)/macroc
	MACROC=$(BUILD)/macroc CONDOR_ROOT=$(CONDOR_ROOT) python3 -B tests/daemons/run.py $(ONLY)
