# The program, built with link-time optimisation. WHOLE_PROGRAM= links it from the objects of the
# tests instead, which rebuilds faster.
WHOLE_PROGRAM ?= $(if $(filter shared,$(LINKAGE)),,yes)
LTO_FLAGS := -flto=auto -fno-pie

# Every object of the program, in the directory $1 of $(BUILD).
program_objects = $(patsubst %.c,$(BUILD)/$1/%.o, \
	$(PROGRAM_SOURCES) $(LIBRARY_SOURCES) $(GENERATED_SOURCES:$(BUILD)/%=%))

ifeq ($(WHOLE_PROGRAM),)
PROGRAM_OBJECTS := $(call objects,$(PROGRAM_SOURCES)) $(LIBRARY)
else
PROGRAM_OBJECTS := $(call program_objects,lto)
PROGRAM_FLAGS := $(LTO_FLAGS)
endif

$(BUILD)/lto/%.o: %.c | compiler
	$(call compile,$(LTO_FLAGS)) -o $@ $<
$(BUILD)/lto/generated/%.o: $(BUILD)/generated/%.c
	$(call compile,$(LTO_FLAGS)) -o $@ $<

# The linker leaves its output cached in small pages, from which it starts more slowly than a copy.
$(BUILD)/macroc: $(PROGRAM_OBJECTS) $(BUILD)/linkage
	$(LINK) $(PROGRAM_FLAGS) -o $@.linked $(PROGRAM_OBJECTS) $(PROGRAM_LIBS)
	@rm -f $@ && cp $@.linked $@ && rm $@.linked
