# The Lua files of stdlib/probes become the table builtin_probes. The checksum in the generated
# source keeps compiler caches that do not track #embed from reusing a stale object.
PROBES := $(sort $(wildcard stdlib/probes/*.lua))
GENERATED_SOURCES += $(BUILD)/generated/probes.c

$(BUILD)/generated/probes.c: $(PROBES) stdlib/probes macroc/host/rules.mk
	$(call announce,GEN) { echo '#include "host/probe_library.h"'; index=0; rows=; \
	  for file in $(PROBES); do \
	    text=text_$$((index += 1)); \
	    echo "static const unsigned char $$text[] = { /* $$(cksum <$$file) */"; \
	    echo "#embed \"$$(realpath --relative-to=$(@D) $$file)\" suffix(,)"; \
	    echo '0};'; \
	    rows="$$rows{STR_INIT(\"$$(basename $$file .lua)\"), {(const char *)$$text, sizeof $$text - 1}}, "; \
	  done; \
	  echo "const BuiltinProbe builtin_probes[] = {$$rows{}};"; } >$@
