# `make bench` times every command. With $CONDOR_CONFIG_VAL it times HTCondor beside them, and with
# SITES=DIR each DIR/*/condor_config too. ONLY keeps the rows whose names hold that text.
.PHONY: bench
bench: $(BUILD)/macroc $(BUILD)/bench-api
	@python3 -B tests/bench/run.py --macroc $(BUILD)/macroc --api $(BUILD)/bench-api \
		$(if $(SITES),--sites '$(SITES)') --only '$(ONLY)'

$(BUILD)/bench-api: $(BUILD)/obj/tests/bench/api.o $(LIBRARY) $(BUILD)/linkage
	$(LINK) -o $@ $(filter %.o %.a,$^) $(PROGRAM_LIBS)
