# make setup demo     install what the build needs, build, and convert the sample
# make setup test     install what the tests need too, and run them
# Other targets: quick, lint, check, fuzz, slurm-test, compare, bench, install, uninstall, dist, clean.
# Add V=1 to see the compiler's commands.

VERSION := 2.0.0-dev
prefix ?= /usr/local
PREFIX ?= $(prefix)
BUILD ?= build
CFLAGS ?= -O2 -g
# Debian's Python packages belong to this interpreter, whichever python3 comes first on PATH.
PYTHON ?= /usr/bin/python3

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wformat=2 -Wvla
# Some libraries are loaded when first needed, by their sonames. These are looked up once, after
# `setup` has run.
SONAME_OF = $(shell objdump -p "$$($(CC) -print-file-name=lib$(1).so)" 2>/dev/null | sed -n 's/^ *SONAME *//p')
SONAMES = $(eval SONAMES := -DTIFF_SONAME='"$(call SONAME_OF,tiff)"' \
	-DZIP_SONAME='"$(call SONAME_OF,zip)"' -DWEBP_SONAME='"$(call SONAME_OF,webp)"' \
	-DMESHOPT_SONAME='"$(call SONAME_OF,meshoptimizer)"')$(SONAMES)
LANGUAGE = -std=c11 -D_GNU_SOURCE -Isrc -Icl -DRGBD2PLY_VERSION='"$(VERSION)"' $(SONAMES)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -pthread
LIBRARIES = -lOpenCL -lpng -ljpeg $(EXR_LIBRARY) -ldeflate -ljansson -lyaml -lexpat -llz4 -lzstd -lbz2 \
	-lsqlite3 -lm
# OpenEXRCore came with OpenEXR 3.1. Without it, EXR files are refused by name. This is looked up
# only when linking, as `setup` may install it first.
EXR_LIBRARY = $(if $(shell $(COMPILE) -E -dM -x c src/image/exr_library.h | grep HAS_OPENEXR),-lOpenEXRCore)

# Starts a recipe line. It prints a short line in place of the command, or nothing under make -s.
IS_SILENT = $(findstring s,$(firstword -$(MAKEFLAGS)))
BRIEFLY = $(if $(filter 1,$(V)),,@$(if $(IS_SILENT),,echo '$(1)';))

SOURCES := $(wildcard src/*/*.c)
KERNELS := $(sort $(wildcard cl/*/*.h cl/*/*.cl))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/kernel_sources.o
BINARY := $(BUILD)/rgbd2ply

.PHONY: all setup demo install uninstall dist clean
.DELETE_ON_ERROR:

all: $(BINARY)

# With `setup` among the goals, nothing is compiled before the packages are there.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

$(BINARY): $(BUILD)/src/main.o $(OBJECTS)
	$(call BRIEFLY,LD $@) $(COMPILE) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/%.o: %.c Makefile | $(AFTER_SETUP)
	@mkdir -p $(@D)
	$(call BRIEFLY,CC $<) $(COMPILE) -MMD -MP -c -o $@ $<

%/kernel_sources.o: %/kernel_sources.c | $(AFTER_SETUP)
	$(call BRIEFLY,CC $<) $(COMPILE) -c -o $@ $<

# The unit tests' table holds kernels of their own too.
$(BUILD)/kernel_sources.c $(BUILD)/tests/unit/kernel_sources.c: $(KERNELS) Makefile
	@mkdir -p $(@D)
	$(call BRIEFLY,GEN $@) { echo '#include "device/kernel_sources.h"'; \
	  echo 'const KernelSource kernel_sources[] = {'; \
	  for file in $(filter-out Makefile,$^); do \
	    name=$${file#cl/}; echo "{\"$${name%.*}\", \"$$name\","; \
	    sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$file; echo '},'; \
	  done; echo '{0}};'; } >$@

-include $(wildcard $(BUILD)/src/*.d $(BUILD)/src/*/*.d $(BUILD)/tests/*/*.d)

PACKAGES := gcc libc6-dev ocl-icd-opencl-dev pocl-opencl-icd libpng-dev libjpeg-dev libtiff-dev \
	libopenexr-dev libdeflate-dev libjansson-dev libyaml-dev libexpat1-dev liblz4-dev libzstd-dev libbz2-dev \
	libsqlite3-dev libstb-dev libwebp-dev libzip-dev libmeshoptimizer-dev

# It installs what the other goals on the command line need, and no more.
setup:
	@missing=; for package in $(sort $(PACKAGES) $(foreach goal,$(MAKECMDGOALS),$(PACKAGES_$(goal)))); do \
	  dpkg-query -W -f '$${Status}\n' $$package 2>/dev/null | grep -q 'ok installed' || \
	    missing="$$missing $$package"; \
	done; \
	if [ -n "$$missing" ]; then \
	  echo "Installing:$$missing"; \
	  [ "$$(id -u)" = 0 ] || sudo=sudo; \
	  $$sudo apt-get update -qq || exit; \
	  for package in $(OPTIONAL_PACKAGES); do \
	    apt-cache show $$package >/dev/null 2>&1 || missing=$$(echo "$$missing" | sed "s/ $$package\b//"); \
	  done; \
	  $$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $$missing; \
	fi

demo: $(BINARY)
	$(BINARY) samples/lounge -o $(BUILD)/lounge.glb --preview $(BUILD)/lounge.png
	@echo "The sample's model is in $(BUILD)/lounge.glb, and a picture of it in $(BUILD)/lounge.png."

ROOT := $(DESTDIR)$(PREFIX)
COMPLETION := share/bash-completion/completions/rgbd2ply

install: $(BINARY)
	install -D -m 755 -t "$(ROOT)/bin" $(BINARY) samples/meshlab-stdin
	install -D -m 644 -t "$(ROOT)/share/man/man1" man/rgbd2ply.1
	install -D -m 644 -t "$(ROOT)/share/man/man5" man/rgbd2ply-formats.5
	install -D -m 644 -t "$(ROOT)/share/doc/rgbd2ply" man/CHANGELOG.md
	install -D -m 644 $(BUILD)/completion.bash "$(ROOT)/$(COMPLETION)"

all install: $(BUILD)/completion.bash
$(BUILD)/completion.bash: $(BINARY)
	$(call BRIEFLY,GEN $@) $(BINARY) --bash-completion >$@

uninstall:
	for file in bin/rgbd2ply bin/meshlab-stdin share/man/man1/rgbd2ply.1 \
		share/man/man5/rgbd2ply-formats.5 share/doc/rgbd2ply/CHANGELOG.md $(COMPLETION); do \
		rm -f "$(ROOT)/$$file"; done

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/rgbd2ply-$(VERSION).tar.gz --transform 's,^,rgbd2ply-$(VERSION)/,' \
		--owner=0 --group=0 --sort=name --exclude=__pycache__ \
		Makefile README.md .clang-format .clang-tidy .ruff.toml cl man samples src tests

clean:
	rm -rf $(BUILD)

-include tests/targets.mk
