# stdlib/ becomes constant tables. The generator shares the library's code for building them.
GENERATOR := $(BUILD)/generate
GENERATOR_PARTS := $(wildcard macroc/base/*.c macroc/diag/*.c) \
	$(patsubst %,macroc/release/%.c,index pattern release_file table version)
GENERATED_SOURCES += $(BUILD)/generated/catalog_tables.c $(BUILD)/generated/releases_tables.c

$(GENERATOR).a: $(call objects,$(GENERATOR_PARTS))
	$(ARCHIVE) $^

$(GENERATOR): $(call objects,$(wildcard tools/generate/*.c)) $(GENERATOR).a
	$(LINK) -o $@ $^ $(PACKAGE_LIBS)

$(BUILD)/generated/catalog_tables.c: stdlib/knobs.tsv stdlib/attributes.tsv stdlib/name_classes.tsv

# The directories are listed too, so that taking a file away counts as a change.
$(BUILD)/generated/releases_tables.c: $(shell find stdlib/releases stdlib/templates)

$(BUILD)/generated/catalog_tables.c $(BUILD)/generated/releases_tables.c: \
		$(BUILD)/generated/%_tables.c: $(GENERATOR)
	$(call announce,GEN) $(GENERATOR) $* stdlib > $@
