# `make check-schema` needs the Python packages jsonschema and yaml.
.PHONY: check-schema
check-schema: $(BUILD)/macroc
	@tests/docs/schema.py $<

# `make check-new-release` follows the recipe of stdlib/README.md, with the tools in
# $CONDOR_RELEASES.
.PHONY: check-new-release
check-new-release: $(BUILD)/macroc
	@BUILD=$(BUILD) tests/isolated tests/docs/new-release
