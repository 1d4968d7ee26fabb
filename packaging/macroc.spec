# `make rpm` builds and stages the files; this only packs them.
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
%global source_date_epoch_from_changelog 0

Name: macroc
Version: %{macroc_version}
Release: 1%{?dist}
Summary: Compiler and linter for HTCondor configuration
License: %{licences}

%description
Compiles a configuration tree into one validated flat file for a given host.
It needs no HTCondor.

%package -n libmacroc
Summary: C library to read, check and compile HTCondor configuration
License: Apache-2.0

%description -n libmacroc
The shared and the static library, with their header.

%install
mkdir -p "$RPM_BUILD_ROOT"
cd "$RPM_BUILD_ROOT"
cp -a '%{stage}'/. .
strip --strip-unneeded usr/bin/macroc .%{_libdir}/libmacroc.so.%{version}
strip --strip-debug .%{_libdir}/libmacroc.a
gzip -9n usr/share/man/*/*

%files
/usr/bin/macroc
/usr/share/bash-completion/completions/macroc
/usr/share/zsh/site-functions/_macroc
/usr/share/macroc
/usr/share/man/man[157]/*
%doc /usr/share/doc/macroc
%license /usr/share/licenses/macroc

%files -n libmacroc
/usr/include/macroc.h
%{_libdir}/libmacroc.*
%{_libdir}/pkgconfig/macroc.pc
/usr/share/man/man3/*
%license /usr/share/licenses/libmacroc
