/* SPDX-License-Identifier: MIT */
/* A time as report shows it, for the commands that print a few. */
#ifndef TDAT_TIMES_H
#define TDAT_TIMES_H

#include <stdint.h>

enum time_style {
	TIME_TICKS,	   /* a bare number */
	TIME_MICROSECONDS, /* seconds with six decimals, rounded */
	TIME_NANOSECONDS,  /* seconds with nine decimals */
};

struct time_text {
	char text[24];
};

struct time_text time_text(uint64_t time, enum time_style style);

#endif
