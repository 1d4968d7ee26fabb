# `make check-install` tries what is installed and packaged, in scratch directories. It needs
# the static archives, a C++ compiler, zsh, dpkg-dev and rpm.
INSTALL_CHECKS := $(addprefix check-install-,prefix library static packages completion)

# `make check-fresh` installs Debian in a scratch directory, and tries the package and
# a clone of the last commit there. It needs root, debootstrap, and the mirror that apt uses.
.PHONY: check-install $(INSTALL_CHECKS) check-fresh
check-install: $(INSTALL_CHECKS)

RUN_INSTALL_CHECK = BUILD=$(abspath $(BUILD)) MAKE='$(MAKE) -s' CC='$(CC)' VERSION=$(VERSION)

# One at a time, as each of them runs make in this tree.
$(INSTALL_CHECKS): check-install-%: $(BUILD)/macroc $(BUILD)/static/macroc libraries
	+@$(RUN_INSTALL_CHECK) flock $(BUILD) tests/install/$*

check-fresh: deb
	+@$(RUN_INSTALL_CHECK) tests/install/fresh-debian
