# The compiler, its options, and the recipes that run it.

# Evaluates $2 on first use and caches it in the variable $1. Variables that depend on installed
# software are lazy, so that `make deps demo` evaluates them after `deps`.
once = $(eval $1 := $2)$($1)

ifeq ($(origin CC),default)
CC = $(call once,CC,$(shell PATH="$(CURDIR)/.toolchain/wrappers:$$PATH" \
	command -v gcc-16 || echo cc))
endif
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wundef -Wvla -Wwrite-strings $(WERROR)

LUA = $(firstword $(foreach name,lua5.4 lua-5.4,$(shell \
	pkg-config --exists $(name) && echo $(name))) lua)
PACKAGES = libpcre2-8 yaml-0.1 yajl $(LUA)
PACKAGE_FLAGS = $(call once,PACKAGE_FLAGS,$(patsubst -I%,-isystem %,$(shell \
	pkg-config --cflags $(PACKAGES))))
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,$(shell pkg-config --libs $(PACKAGES)) -lm)
LANGUAGE = -std=gnu23 -D_GNU_SOURCE -DMACROC_VERSION='"$(VERSION)"' -pthread \
	-Imacroc -Iinclude -Itools -Itests -I$(BUILD)/generated $(PACKAGE_FLAGS)

# Starts a recipe line: creates the target's directory, and prints the label $1 and the target, or
# with V=1 the command itself.
IS_SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
announce = $(if $(V),,@$(if $(IS_SILENT),,printf '%-5s %s\n' $1 $@; ))mkdir -p $(@D) &&

# $1 is the code generation options.
compile = $(call announce,CC) $(CC) $(LANGUAGE) $1 $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c
LINK = $(call announce,LINK) $(CC) -pthread $(CFLAGS) $(LDFLAGS)
ARCHIVE = $(call announce,AR) rm -f $@ && $(AR) qcsD $@

# An order-only prerequisite of every object.
.PHONY: compiler
compiler:
	@.ci/has-compiler $(CC) || { echo 'macroc needs GCC 16 or later, and `$(CC)` is older or' \
		'missing: run `make deps`, or pass CC=/path/to/gcc-16' >&2; exit 1; }

.PHONY: print-language
print-language:
	@echo $(LANGUAGE)
