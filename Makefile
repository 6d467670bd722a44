# Builds build/perf-js, build/libperfjs.so and the npm package in build/node.
# Run scripts/setup first, for the libraries. packaging/packaging.mk has install, dist and deb.

VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g -flto=auto

# SANITIZE=1 is one build, under ASan and UBSan, for both the unit tests and the fuzz targets.
# Give it a BUILD of its own.
ifdef SANITIZE
CC := clang
CFLAGS := -O1 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all
# Unlike gcc, clang warns of {a} for a nested struct, and of a variable that only has a cleanup.
CFLAGS += -Wno-missing-field-initializers -Wno-unused-variable
endif

COMMON_FLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -fno-omit-frame-pointer

# scripts/setup builds libperf here if the system has none.
LIBPERF := .deps/libperf

PACKAGES := glib-2.0 json-c libdw libelf libzstd zlib libtraceevent
TOOL_FLAGS := $(COMMON_FLAGS) -DPERFJS_VERSION='"$(VERSION)"' -Iperf-js -Ijitdump -I$(BUILD)/generated \
	-isystem $(LIBPERF)/include $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES)))
TOOL_LIBS := $(shell pkg-config --libs $(PACKAGES)) -L$(LIBPERF)/lib -lperf -lZydis -liberty -lm
AGENT_FLAGS := $(COMMON_FLAGS) -Ijitdump -fPIC -fvisibility=hidden -ftls-model=initial-exec

# The path of a library's file, if the compiler finds it.
library_file = $(filter /%,$(shell $(CC) -print-file-name=$(1)))

# The command has its libraries inside it if the system has them all as archives, so that it runs
# on other machines and starts sooner. SHARED_LIBRARIES=1 links them as a distribution would.
GLIBC_PARTS := -lm -ldl -lpthread -pthread
ARCHIVE_LIBS := $(filter-out $(GLIBC_PARTS),$(shell pkg-config --static --libs $(PACKAGES)))
MISSING_ARCHIVES := $(strip $(foreach archive,$(patsubst -l%,lib%.a,$(filter -l%,$(ARCHIVE_LIBS))), \
	$(if $(call library_file,$(archive)),,$(archive))))

ifeq ($(SHARED_LIBRARIES)$(SANITIZE)$(MISSING_ARCHIVES),)
COMMAND_LIBS := -Wl,--gc-sections,-Bstatic,--start-group $(ARCHIVE_LIBS) -Wl,--end-group,-Bdynamic \
	$(filter-out $(ARCHIVE_LIBS),$(TOOL_LIBS)) -pthread
else
COMMAND_LIBS := $(TOOL_LIBS)
endif

TOOL_SOURCES := $(sort $(shell find perf-js -name '*.c'))
AGENT_SOURCES := $(sort $(shell find jitdump -name '*.c'))
UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
UNIT_HELPER_SOURCES := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c))
FUZZ_SOURCES := $(wildcard tests/fuzz/*_fuzz.c)
FUZZ_HELPER_SOURCES := $(filter-out $(FUZZ_SOURCES),$(wildcard tests/fuzz/*.c))

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
MAIN_OBJECT := $(call objects,perf-js/cmd/main.c)
TOOL_OBJECTS := $(filter-out $(MAIN_OBJECT),$(call objects,$(TOOL_SOURCES)))
AGENT_OBJECTS := $(call objects,$(AGENT_SOURCES))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(UNIT_SOURCES))

.PHONY: all generated unit-tests test clean print-%
.SECONDARY:
.DELETE_ON_ERROR:

all: $(BUILD)/perf-js $(BUILD)/libperfjs.so

include packaging/packaging.mk

$(BUILD)/perf-js: $(MAIN_OBJECT) $(TOOL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(COMMAND_LIBS)

$(BUILD)/libperfjs.so: $(AGENT_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -shared -Wl,-soname,libperfjs.so,-z,defs,-z,nodelete -o $@ $^

# Link-time optimisation would join the agent's constructors, and call them without their arguments.
$(BUILD)/obj/jitdump/%.o: jitdump/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(AGENT_FLAGS) $(CPPFLAGS) $(CFLAGS) -fno-lto -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(TOOL_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/generated/system_calls.inc:
	@mkdir -p $(@D)
	$(CC) -E -dM -include asm/unistd_64.h -x c /dev/null | \
		sed -n 's/^#define __NR_\([a-z0-9_]*\) \([0-9]*\)$$/[\2] = "\1",/p' > $@

$(call objects,perf-js/base/system_calls.c): $(BUILD)/generated/system_calls.inc

# The HTML report's modules become one inline script, with main.mjs last. So each import takes one
# line, and no two modules have the same name at their top level.
PAGE := perf-js/output/html/page
PAGE_MODULES := $(filter-out %/main.mjs,$(sort $(wildcard $(PAGE)/*.mjs))) $(PAGE)/main.mjs
PAGE_OBJECT := $(call objects,perf-js/output/html/html.c)

$(BUILD)/generated/page.js: $(PAGE_MODULES)
	@mkdir -p $(@D)
	sed -e '/^import .*;$$/d' -e 's/^export //' $^ > $@

$(PAGE_OBJECT): $(PAGE)/page.html $(PAGE)/page.css $(BUILD)/generated/page.js
# The assembler must read the files now: at link time it would not have these folders.
$(PAGE_OBJECT): override CFLAGS += -fno-lto
$(PAGE_OBJECT): TOOL_FLAGS += -Wa,-I$(PAGE),-I$(BUILD)/generated

generated: $(BUILD)/generated/system_calls.inc

# An archive, so that each test links only the modules that it uses.
$(BUILD)/obj/modules.a: $(TOOL_OBJECTS) $(call objects,$(UNIT_HELPER_SOURCES))
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/obj/modules.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS) -lcmocka

$(BUILD)/large-page: $(call objects,tests/e2e/lib/large_page.c) $(TOOL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

# tests/fuzz/fuzz.c stands in for these.
FUZZ_WRAPPERS := $(patsubst %,-Xlinker --wrap=%,open fopen access stat g_file_get_contents mmap munmap)

$(BUILD)/fuzz/%: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(call objects,$(FUZZ_HELPER_SOURCES)) \
		$(TOOL_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -fsanitize=fuzzer $(FUZZ_WRAPPERS) -o $@ $^ $(TOOL_LIBS)

unit-tests: $(UNIT_TESTS)

test:
	scripts/test

clean:
	rm -rf $(BUILD)

# For scripts: `make -s print-TOOL_FLAGS`.
print-%:
	$(info $($*))

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
