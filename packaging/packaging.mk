# The npm package, and make install, uninstall, dist and deb. See docs/install.md.

PREFIX ?= /usr/local
LDCONFIG ?= ldconfig

.PHONY: install uninstall dist deb

# Debian has no archive of Zydis, so the npm package and the tarball bring the shared library.
ZYDIS := $(call library_file,libZydis.so)
ZYDIS_NAME := $(if $(ZYDIS),$(shell objdump -p $(ZYDIS) | sed -n 's/^ *SONAME *//p'))

LIBRARY_NOTICES := $(wildcard $(patsubst %,/usr/share/doc/%/copyright,libglib2.0-dev libpcre2-dev \
	libjson-c-dev libdw-dev libzstd-dev zlib1g-dev liblzma-dev libbz2-dev libtraceevent-dev \
	libiberty-dev libzydis-dev) /usr/share/common-licenses/GPL-2 /usr/share/common-licenses/LGPL-2.1)

PACKAGE_SOURCES := $(wildcard $(addprefix jitdump/api/node/*.,cjs mjs ts md))

all: $(addprefix $(BUILD)/node/,$(notdir $(PACKAGE_SOURCES)) package.json LICENSE NOTICE \
	perf-js libperfjs.so $(ZYDIS_NAME))

$(BUILD)/node/%: jitdump/api/node/%
	install -D -m 644 $< $@

$(BUILD)/node/package.json: jitdump/api/node/package.json.in Makefile
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@

$(BUILD)/node/LICENSE: LICENSE
	install -D -m 644 $< $@

$(BUILD)/node/NOTICE: packaging/NOTICE
	@mkdir -p $(@D)
	{ cat $<; $(if $(LIBRARY_NOTICES),tail -v -n +1 $(LIBRARY_NOTICES);) } > $@

$(BUILD)/node/libperfjs.so: $(BUILD)/libperfjs.so
	install -D $< $@

$(BUILD)/node/libZydis.so.%: $(ZYDIS)
	install -D -m 644 $< $@

# This copy looks for Zydis where the npm package and the tarball have it.
$(BUILD)/node/perf-js: $(MAIN_OBJECT) $(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,-rpath,'$$ORIGIN:$$ORIGIN/../lib/perf-js' -o $@ $^ $(COMMAND_LIBS)

# By way of the environment, a path may have any character in it.
install uninstall dist deb: export PERFJS_BUILD = $(BUILD)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export DESTDIR := $(DESTDIR)
install uninstall: export LDCONFIG := $(LDCONFIG)

install: all
	packaging/install

uninstall:
	packaging/install --remove

dist deb: all
	packaging/package $@ $(VERSION)
