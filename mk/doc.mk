# SPDX-License-Identifier: MIT
# Documentation/NAME.SECTION.adoc becomes the man page $(O)/man/manSECTION/NAME.SECTION, and
# include/tracedat/NAME.h becomes tracedat-NAME.3, with an alias for each of its functions.

ASCIIDOCTOR ?= asciidoctor

HEADERS := $(wildcard include/tracedat/*.h)
API_PAGES := $(HEADERS:include/tracedat/%.h=$(O)/man/man3/tracedat-%.3)
WRITTEN_PAGES := $(foreach page,$(basename $(notdir $(wildcard Documentation/*.[1-8].adoc))), \
	$(O)/man/man$(subst .,,$(suffix $(page)))/$(page))

.PHONY: doc
doc: $(API_PAGES) $(WRITTEN_PAGES)

$(API_PAGES): $(O)/man/man3/tracedat-%.3: include/tracedat/%.h scripts/header-to-man.awk VERSION
	@mkdir -p $(@D)
	$(call say,MAN,$@)awk -f scripts/header-to-man.awk -v out=$(@D) -v version=$(VERSION) $<

$(O)/man/man3/libtracedat.3: Documentation/examples/count-events.c

$(foreach page,$(WRITTEN_PAGES),$(eval $(page): Documentation/$(notdir $(page)).adoc))
$(WRITTEN_PAGES): $(wildcard Documentation/*/*.adoc Documentation/examples/*.c)
$(WRITTEN_PAGES): VERSION
	$(call say,MAN,$@)$(ASCIIDOCTOR) --backend manpage --failure-level WARN \
		-a mansource='tdat $(VERSION)' -a manmanual='tdat manual' -o $@ Documentation/$(@F).adoc
