/* SPDX-License-Identifier: MIT */
/* An open trace: its model, and what gives its events meaning. */
#ifndef TDAT_READ_READER_H
#define TDAT_READ_READER_H

#include "format/model.h"
#include "read/clock.h"

struct tdat_reader {
	struct tdat_model *model;
	struct tdat_catalog *catalog;
	struct tdat_clock clock;
};

#endif
