# SPDX-License-Identifier: MIT
# NAME.SECTION.adoc in Documentation/ or its commands/ becomes $(O)/man/manSECTION/NAME.SECTION, and
# include/tracedat/NAME.h becomes tracedat-NAME.3, with an alias for each of its functions.

ASCIIDOCTOR ?= asciidoctor

HEADERS := $(wildcard include/tracedat/*.h)
# arrow.h holds only structs that Apache Arrow documents.
API_PAGES := $(filter-out %-arrow.3,$(HEADERS:include/tracedat/%.h=$(O)/man/man3/tracedat-%.3))
PAGE_SOURCES := $(wildcard Documentation/*.[1-8].adoc Documentation/commands/*.1.adoc)
PAGE_PARTS := $(wildcard Documentation/perf/*.adoc Documentation/format/*.adoc \
	Documentation/commands/*/*.adoc Documentation/examples/*.c Documentation/examples/*.py)
man_page = $(O)/man/man$(subst .,,$(suffix $(basename $(1))))/$(basename $(notdir $(1)))
WRITTEN_PAGES := $(foreach source,$(PAGE_SOURCES),$(call man_page,$(source)))

.PHONY: doc
doc: $(API_PAGES) $(WRITTEN_PAGES)

$(API_PAGES): $(O)/man/man3/tracedat-%.3: include/tracedat/%.h scripts/header-to-man.awk VERSION
	@mkdir -p $(@D)
	$(call say,MAN,$@)awk -f scripts/header-to-man.awk -v out=$(@D) -v version=$(VERSION) $<

$(foreach source,$(PAGE_SOURCES),$(eval $(call man_page,$(source)): $(source)))
$(WRITTEN_PAGES): $(PAGE_PARTS) VERSION
	$(call say,MAN,$@)$(ASCIIDOCTOR) --backend manpage --failure-level WARN \
		-a mansource='tdat $(VERSION)' -a manmanual='tdat manual' \
		-o $@ $(filter %/$(@F).adoc,$^)
