# SPDX-License-Identifier: MIT

VERSION := $(shell cat VERSION)
O ?= build
CFLAGS ?= -O2 -g

PACKAGES := libzstd zlib libtraceevent
TDAT_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DTDAT_VERSION='"$(VERSION)"' -Iinclude \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) libtracefs))
TDAT_CFLAGS := -std=gnu11 -pthread -fPIC -fvisibility=hidden -fno-semantic-interposition -MMD -MP \
	-Wall -Wextra -Wno-unused-parameter -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wpointer-arith -Wundef -Wvla -Wwrite-strings $(SANITIZE:%=-fsanitize=%)
LIBS := $(shell pkg-config --libs $(PACKAGES))

objects = $(patsubst %.c,$(O)/%.o,$(wildcard $(1)))
LIB_OBJECTS := $(call objects,lib/*/*.c)
TOOL_OBJECTS := $(call objects,tools/*.c tools/*/*.c)
UNIT_SUPPORT := $(call objects,tests/unit/support/*.c)
UNIT_TESTS := $(patsubst %.c,$(O)/%,$(wildcard tests/unit/*.c))

all: $(O)/libtracedat.a $(if $(TOOL_OBJECTS),$(O)/tdat)

$(O)/lib/%.o: TDAT_CPPFLAGS += -Ilib
$(O)/tools/%.o: TDAT_CPPFLAGS += -Itools
$(O)/tests/%.o: TDAT_CPPFLAGS += -Ilib
$(O)/tests/%.o: TDAT_CFLAGS += -Wno-conversion

$(O)/%.o: %.c
	@mkdir -p $(@D)
	@$(CC) $(TDAT_CPPFLAGS) $(CPPFLAGS) $(TDAT_CFLAGS) $(CFLAGS) -c -o $@ $<

$(O)/libtracedat.a: $(LIB_OBJECTS)
	@rm -f $@ && $(AR) qcs $@ $^

$(O)/tdat: $(TOOL_OBJECTS) $(O)/libtracedat.a
	@$(CC) $(TDAT_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(shell pkg-config --libs libtracefs)

$(UNIT_TESTS): %: %.o $(UNIT_SUPPORT) $(O)/libtracedat.a
	@$(CC) $(TDAT_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(shell pkg-config --libs check)

.PHONY: all
-include $(wildcard $(O)/*/*.d $(O)/*/*/*.d $(O)/*/*/*/*.d)
