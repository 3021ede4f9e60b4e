# SPDX-License-Identifier: MIT
# The drop-in for libtracecmd. It holds libtracedat, so that it runs from any folder.

COMPAT := $(O)/compat/libtracecmd.so.1
COMPAT_OBJECTS := $(call objects,lib/compat/*.c)
COMPAT_PROBE := $(O)/tests/compat/probe
COMPAT_PROBE_OBJECTS := $(call objects,tests/compat/*.c)

all: $(COMPAT)

$(COMPAT): $(COMPAT_OBJECTS) $(O)/libtracedat.a lib/compat/libtracecmd.map
	@mkdir -p $(@D)
	$(call say,LINK,$@)$(LINK) $(LIB_LIBS) -shared \
		-Wl,-soname,$(@F),--version-script,lib/compat/libtracecmd.map,--no-undefined

# Like any program that the drop-in is for, the probe is built against the system's library.
$(COMPAT_PROBE): $(COMPAT_PROBE_OBJECTS)
	$(call say,LINK,$@)$(LINK) $(call pkg_config,--libs libtracecmd libtraceevent)

check check-cli check-corpus check-host: $(COMPAT) $(COMPAT_PROBE)

.PHONY: bench-kernelshark
bench-kernelshark: $(O)/tdat $(COMPAT)
	$(Q)$(WITH_BUILD) tests/bench/kernelshark '$(or $(TRACE),$(BENCH)/sched.v7-zstd.dat)' \
		$(O)/kernelshark.png

-include $(COMPAT_OBJECTS:.o=.d) $(COMPAT_PROBE_OBJECTS:.o=.d)
