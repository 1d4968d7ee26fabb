# The rows in these files become the diagnostic registry and the hook dispatchers. The directories
# are prerequisites so that removing a file also regenerates them.
REGISTRY_SOURCES := macroc/lint/rule_text.h $(sort $(wildcard macroc/lint/*.c macroc/lint/rules/*.c))
GENERATED_SOURCES += $(BUILD)/generated/registry.c

$(BUILD)/generated/registry.c: macroc/lint/collect_rules.awk $(REGISTRY_SOURCES) macroc/lint macroc/lint/rules
	$(call announce,GEN) LC_ALL=C awk -f $< $(REGISTRY_SOURCES) >$@

# The page is committed, so that installing it runs nothing; a test fails when it is stale.
.PHONY: rules-page
rules-page: $(BUILD)/macroc
	$< rules --format man >$(BUILD)/macroc-rules.7
	cp $(BUILD)/macroc-rules.7 man/
