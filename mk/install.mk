# `make install` and `make uninstall`, each also for one part: -program or -library.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/macroc

PROGRAM := $(BUILD)/macroc
SCHEMA := $(BUILD)/macroc.schema.json
DOCUMENTS = $(wildcard README.md CHANGELOG.md LICENSE NOTICE docs/*.md stdlib/README.md) \
	$(shell find samples -type f)

# Each list calls the function $1 with a file, its installed path and its mode, and $2 with the
# text of a link and its path.
define program_files
$(call $1,$(PROGRAM),$(BINDIR)/macroc,755)
$(call $1,packaging/completion.bash,$(DATADIR)/bash-completion/completions/macroc,644)
$(call $1,packaging/completion.zsh,$(DATADIR)/zsh/site-functions/_macroc,644)
$(call $1,$(SCHEMA),$(DATADIR)/macroc/macroc.schema.json,644)
$(foreach page,$(wildcard man/*.[157]),$(call manual_page,$1,$(page)))
$(foreach file,$(DOCUMENTS),$(call $1,$(file),$(DOCDIR)/$(file),644))
endef

define library_files
$(call $1,include/macroc.h,$(INCLUDEDIR)/macroc.h,644)
$(call $1,$(BUILD)/libmacroc.a,$(LIBDIR)/libmacroc.a,644)
$(call $1,$(SHARED_LIBRARY),$(LIBDIR)/$(notdir $(SHARED_LIBRARY)),755)
$(call $2,$(notdir $(SHARED_LIBRARY)),$(LIBDIR)/$(SONAME))
$(call $2,$(SONAME),$(LIBDIR)/libmacroc.so)
$(call $1,$(BUILD)/macroc.pc,$(LIBDIR)/pkgconfig/macroc.pc,644)
$(call manual_page,$1,man/libmacroc.3)
endef

manual_page = $(call $1,$2,$(MANDIR)/man$(subst .,,$(suffix $2))/$(notdir $2),644)

# The empty last lines separate the commands.
define copy_file
install -D -m $3 $1 '$(DESTDIR)$2'

endef
define make_link
ln -sf $1 '$(DESTDIR)$2'

endef
define remove_file
rm -f '$(DESTDIR)$2'

endef

.PHONY: install install-program install-library uninstall uninstall-program uninstall-library
install: install-program install-library
uninstall: uninstall-program uninstall-library

$(SCHEMA): $(PROGRAM)
	$(call announce,GEN) $< init --schema >$@

install-program: $(PROGRAM) $(SCHEMA)
	$(call program_files,copy_file)

install-library: libraries $(BUILD)/macroc.pc
	$(call library_files,copy_file,make_link)

uninstall-program:
	$(call program_files,remove_file)
	[ ! -d '$(DESTDIR)$(DOCDIR)' ] || find '$(DESTDIR)$(DOCDIR)' -type d -empty -delete
	[ ! -d '$(DESTDIR)$(DATADIR)/macroc' ] || find '$(DESTDIR)$(DATADIR)/macroc' -type d -empty -delete

uninstall-library:
	$(call library_files,remove_file,remove_file)

# Always regenerated, because it contains the installation directories.
$(BUILD)/macroc.pc: always
	$(call announce,GEN) rm -f $@ && printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' \
		'' 'Name: macroc' \
		'Description: Read, check and compile HTCondor configuration' 'Version: $(VERSION)' \
		'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -lmacroc' \
		'Libs.private: $(strip $(STATIC_PACKAGE_LIBS)) -pthread' >$@
