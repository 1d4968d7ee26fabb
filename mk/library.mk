# `make libraries` builds libmacroc. Only what macroc.h declares has default visibility.
SONAME := libmacroc.so.0
SHARED_LIBRARY := $(BUILD)/libmacroc.so.$(VERSION)
API_OBJECTS := $(call objects,macroc/api/calls.c macroc/api/handle.c)

.PHONY: libraries
libraries: $(SHARED_LIBRARY) $(BUILD)/libmacroc.a

# It is never unloaded, as the signal handler that times Lua would be left dangling.
$(SHARED_LIBRARY): $(API_OBJECTS) $(LIBRARY)
	$(LINK) -shared -Wl,-soname,$(SONAME),--gc-sections,-z,nodelete -o $@ $^ $(PACKAGE_LIBS)

# Linked into one object, the internal names can be made local, and so cannot clash with a caller's.
OBJCOPY ?= objcopy
$(BUILD)/libmacroc.a: $(API_OBJECTS) $(LIBRARY)
	$(call announce,LINK) $(CC) -r -nostdlib -Wl,--force-group-allocation \
		-o $(BUILD)/obj/libmacroc.o $^
	@$(OBJCOPY) --localize-hidden $(BUILD)/obj/libmacroc.o
	$(ARCHIVE) $(BUILD)/obj/libmacroc.o
