/* SPDX-License-Identifier: MIT */
/*
 * What gives a trace's events their meaning: types, symbols and printk formats.
 *
 * Each part is loaded when it is first asked for, by any thread, and lives as long as the catalog.
 */
#ifndef TDAT_EVENT_CATALOG_H
#define TDAT_EVENT_CATALOG_H

#include "event/type.h"
#include "format/model.h"

struct tdat_catalog;
struct tdat_printk;
struct tdat_symbols;

/* Reads nothing. @model must outlive the catalog. */
struct tdat_error *tdat_catalog_new(struct tdat_model *model, struct tdat_catalog **catalog);
void tdat_catalog_free(struct tdat_catalog *catalog);

struct tdat_model *tdat_catalog_model(const struct tdat_catalog *catalog);

/* All types by rising id, not necessarily parsed. Of several with one id, the first is kept. */
struct tdat_error *tdat_catalog_types(struct tdat_catalog *catalog, struct tdat_type **types,
				      size_t *count);

/* Make one of the catalog's types ready. A format that makes no sense is not an error. */
struct tdat_error *tdat_catalog_parse(struct tdat_catalog *catalog, struct tdat_type *type);

/* Find a type and make it ready; *@type is NULL if there is none. A NULL @system means any. */
struct tdat_error *tdat_catalog_find_id(struct tdat_catalog *catalog, unsigned int id,
					const struct tdat_type **type);
struct tdat_error *tdat_catalog_find_name(struct tdat_catalog *catalog, const char *system,
					  const char *name, const struct tdat_type **type);

struct tdat_error *tdat_catalog_symbols(struct tdat_catalog *catalog,
					const struct tdat_symbols **symbols);
struct tdat_error *tdat_catalog_printk(struct tdat_catalog *catalog,
				       const struct tdat_printk **printk);

#endif
