# The objects of `make static` and the packages, built with profile-guided optimisation: an
# instrumented program runs packaging/training, and its profile guides a second compilation.
# PROFILE= uses the objects of `make` instead.
PROFILE ?= yes

ifeq ($(PROFILE),)
RELEASE_OBJECTS := $(PROGRAM_OBJECTS)
RELEASE_FLAGS := $(PROGRAM_FLAGS)
else
# With a profile, -O3 enlarges only the code that runs often.
LTO_LEVEL = $(if $(filter -O2,$(CFLAGS)),-O3)
RELEASE_OBJECTS := $(call program_objects,guided)
RELEASE_FLAGS := $(LTO_FLAGS) $(LTO_LEVEL)

# Code that the profile does not cover, or that has changed since, is optimised as usual.
COMPILE_GUIDED = $(call compile,$(LTO_FLAGS)) $(LTO_LEVEL) -fprofile-use -fprofile-correction \
	-fprofile-partial-training -Wno-missing-profile -Wno-coverage-mismatch -o $@ $<
$(BUILD)/guided/%.o: %.c
	$(COMPILE_GUIDED)
$(BUILD)/guided/generated/%.o: $(BUILD)/generated/%.c
	$(COMPILE_GUIDED)

# GCC names a profile after the object, so the instrumented object is compiled under the guided
# one's path and then moved.
GUIDED_PATH = $(@:$(BUILD)/instrumented/%=$(BUILD)/guided/%)
define compile_instrumented
@mkdir -p $(dir $(GUIDED_PATH))
$(call compile,$(LTO_FLAGS)) $(LTO_LEVEL) -fprofile-generate -MT $@ -MF $(@:.o=.d) \
	-o $(GUIDED_PATH) $<
@mv $(GUIDED_PATH) $@
endef
$(BUILD)/instrumented/%.o: %.c | compiler
	$(compile_instrumented)
$(BUILD)/instrumented/generated/%.o: $(BUILD)/generated/%.c
	$(compile_instrumented)

$(BUILD)/instrumented/program: $(call program_objects,instrumented)
	$(LINK) $(RELEASE_FLAGS) -fprofile-generate -o $@ $^ $(PACKAGE_LIBS) -no-pie

$(BUILD)/guided/profile: $(BUILD)/instrumented/program $(wildcard packaging/training/*)
	@rm -f $(RELEASE_OBJECTS:.o=.gcda)
	$(call announce,RUN) packaging/training/run $(abspath $<) $(BUILD)/training
	@touch $@

$(RELEASE_OBJECTS): $(BUILD)/guided/profile
endif
