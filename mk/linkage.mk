# How the program is linked. Loading shared libraries takes longer than a whole compile, so
# LINKAGE=auto uses every static archive that there is. `static` insists, and `shared` uses none.
INSTRUMENTED = $(filter -fsanitize=% --coverage -fprofile-arcs,$(CC) $(CFLAGS) $(LDFLAGS))
LINKAGE ?= $(if $(INSTRUMENTED),shared,auto)
ifeq ($(filter auto static shared,$(LINKAGE)),)
$(error LINKAGE is auto, static or shared, not "$(LINKAGE)")
endif

# The archive for an option -lNAME, or nothing.
archive = $(firstword $(wildcard \
	$(patsubst -L%,%/$(1:-l%=lib%.a),$(filter -L%,$(LDFLAGS) $(PACKAGE_LIBS))) \
	$(shell $(CC) -print-file-name=$(1:-l%=lib%.a))))
# YAJL's archive has another name than its shared library.
STATIC_PACKAGE_LIBS = $(patsubst -lyajl,$(if \
	$(call archive,-lyajl_s),-lyajl_s,-lyajl),$(PACKAGE_LIBS))
MISSING_ARCHIVES = $(strip \
	$(foreach option,-lc $(filter -l%,$(STATIC_PACKAGE_LIBS)),$(if \
		$(call archive,$(option)),,$(option))))
# The static libm works only with the static libc.
PARTLY_STATIC = $(foreach option,$(STATIC_PACKAGE_LIBS), \
	$(or $(if $(filter-out -lm -ldl,$(filter -l%,$(option))),$(call archive,$(option))),$(option)))

LIBS_shared = $(PACKAGE_LIBS)
# GCC's static start files can register the unwind tables, which scans all of them on every start.
# Wrapping leaves those weak references undefined; an unwinder uses the linker's index instead.
NO_FRAME_REGISTRY := -Xlinker --eh-frame-hdr \
	-Xlinker --wrap=__register_frame_info -Xlinker --wrap=__deregister_frame_info
LIBS_static = -static -no-pie $(NO_FRAME_REGISTRY) $(STATIC_PACKAGE_LIBS)
LIBS_auto = $(if $(MISSING_ARCHIVES),-no-pie $(PARTLY_STATIC),$(LIBS_static))
PROGRAM_LIBS = $(call once,PROGRAM_LIBS,-Xlinker --gc-sections $(LIBS_$(LINKAGE)))

# Changes only with the way of linking, so that the program is then linked again.
.PHONY: always
$(BUILD)/linkage: always
	@mkdir -p $(@D)
	@echo '$(PROGRAM_LIBS)' | cmp -s - $@ || echo '$(PROGRAM_LIBS)' >$@

# What becomes part of the program, and so needs its licence in a package.
LINKED_ARCHIVES = $(filter %.a,$(PROGRAM_LIBS)) $(if $(filter -static,$(PROGRAM_LIBS)), \
	$(foreach option,-lc $(filter -l%,$(PROGRAM_LIBS)),$(call archive,$(option))))
