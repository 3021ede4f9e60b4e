# SPDX-License-Identifier: MIT
# Documentation/NAME.SECTION.adoc becomes the man page $(O)/man/NAME.SECTION.

MAN_PAGES := $(patsubst Documentation/%.adoc,$(O)/man/%,$(wildcard Documentation/*.[1-8].adoc))

.PHONY: doc
doc: $(MAN_PAGES)

$(O)/man/%: Documentation/%.adoc VERSION
	$(call say,MAN,$@)asciidoctor --backend manpage --failure-level WARN \
		-a mansource='tdat $(VERSION)' -a manmanual='tdat manual' -o $@ $<
