# `make static` builds build/static/macroc, which needs nothing on a host but the kernel.
.PHONY: static deb rpm
static: $(BUILD)/static/macroc

$(BUILD)/static/macroc: $(RELEASE_OBJECTS)
	$(if $(MISSING_ARCHIVES),$(error missing static archive for $(MISSING_ARCHIVES)))
	$(LINK) $(RELEASE_FLAGS) -s -o $@ $^ -Xlinker --gc-sections $(LIBS_static)

$(BUILD)/packaged/macroc: $(RELEASE_OBJECTS) $(BUILD)/linkage
	$(LINK) $(RELEASE_FLAGS) -o $@ $(RELEASE_OBJECTS) $(PROGRAM_LIBS)

# The program of the packages is that of `make static`, unless it is linked in another way.
PACKAGED_PROGRAM = $(BUILD)/$(if $(filter -static,$(PROGRAM_LIBS)),static,packaged)/macroc

# `make deb` and `make rpm` put the packages macroc and libmacroc in build/packages.
MAINTAINER ?= The macroc project
deb rpm: $(RELEASE_OBJECTS) libraries
	+@MAKE='$(MAKE) PROGRAM=$(PACKAGED_PROGRAM)' VERSION=$(VERSION) MAINTAINER='$(MAINTAINER)' \
		packaging/$@ $(BUILD)/packages $(LINKED_ARCHIVES)
