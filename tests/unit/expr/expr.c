// SPDX-License-Identifier: MIT
/* Expressions against the compiler that builds this test: their values, sizes and signs. */
#include "expr/parser.h"
#include "support/unit.h"

/* These expressions are the ones that people get wrong. */
#pragma GCC diagnostic ignored "-Wparentheses"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wtype-limits"

#define ROUNDS 500

/* NOLINTBEGIN */
typedef uint8_t u8;
typedef int8_t s8;
typedef uint16_t u16;
typedef int16_t s16;
typedef uint32_t u32;
typedef int64_t s64;
typedef uint64_t u64;

static struct record {
	u64 q;
	s64 l;
	u32 u;
	int i;
	u16 w;
	s16 h;
	u8 b;
	s8 c;
	u8 slack[8];
} record, *const REC = &record;

#define MEMBER(name)                                                                               \
	{                                                                                          \
#name, offsetof(struct record, name), sizeof(REC->name), (typeof(REC->name))-1 < 0 \
	}

static const struct {
	const char *name;
	uint32_t offset, size;
	bool is_signed;
} members[] = { MEMBER(q), MEMBER(l), MEMBER(u), MEMBER(i),
		MEMBER(w), MEMBER(h), MEMBER(b), MEMBER(c) };

static bool find_field(struct tdat_parser *parser, struct tdat_span name, struct tdat_expr *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		struct tdat_field field = { .offset = members[i].offset,
					    .size = members[i].size,
					    .big_endian = TDAT_HOST_BIG_ENDIAN };

		if (!tdat_span_is(name, members[i].name))
			continue;
		*value = tdat_expr_field(field, tdat_c_integer(field.size, members[i].is_signed),
					 name);
		return true;
	}
	return false;
}

static void check(const char *text, uint64_t value, size_t size, bool is_signed)
{
	TDAT_AUTO(tdat_arena_release) struct tdat_arena arena = { 0 };
	struct tdat_parser parser = {
		.lexer = tdat_lexer_over((struct tdat_span){ text, strlen(text) }, false),
		.arena = &arena,
		.long_size = sizeof(long),
		.big_endian = TDAT_HOST_BIG_ENDIAN,
		.scope = &(struct tdat_scope){ .find_field = find_field },
	};
	struct tdat_evaluation evaluation = { (const uint8_t *)REC,
					      offsetof(struct record, slack),
					      TDAT_HOST_BIG_ENDIAN,
					      false,
					      0,
					      0 };
	struct tdat_expr expr = tdat_parse_expression(&parser);
	uint64_t ours = tdat_evaluate(&expr, &evaluation);

	/* Check's own assertions make a system call each. */
	if (parser.lexer.token.length || tdat_parser_failed(&parser) || evaluation.unknown ||
	    ours != value || expr.type.size != size || expr.type.is_signed != is_signed)
		ck_abort_msg("%s is %#llx, not %#llx %s", text, (unsigned long long)ours,
			     (unsigned long long)value, parser.problem);
}

#define CHECK(...)                                                        \
	check(#__VA_ARGS__, (uint64_t)(__VA_ARGS__), sizeof(__VA_ARGS__), \
	      (typeof(__VA_ARGS__))-1 < 0)

#define CHECK_PAIR(a, b)                             \
	do {                                         \
		CHECK(REC->a < REC->b);              \
		CHECK(REC->a >= REC->b);             \
		CHECK(REC->a == REC->b);             \
		CHECK(REC->a ^ REC->b);              \
		CHECK(REC->a / 2 - REC->b / 4);      \
		CHECK(REC->a / 2 / (REC->b | 1));    \
		CHECK(REC->a / 2 % (REC->b | 1));    \
		CHECK(REC->a >> (REC->b & 31));      \
		CHECK(REC->q & 1 ? REC->a : REC->b); \
		CHECK((typeof(REC->a))REC->b);       \
	} while (0)

#define CHECK_WITH_ALL(a)         \
	do {                      \
		CHECK_PAIR(a, q); \
		CHECK_PAIR(a, l); \
		CHECK_PAIR(a, u); \
		CHECK_PAIR(a, i); \
		CHECK_PAIR(a, w); \
		CHECK_PAIR(a, c); \
	} while (0)

static void check_conversions(void)
{
	CHECK_WITH_ALL(q);
	CHECK_WITH_ALL(l);
	CHECK_WITH_ALL(u);
	CHECK_WITH_ALL(i);
	CHECK_WITH_ALL(h);
	CHECK_WITH_ALL(b);
}

static void check_grouping(void)
{
	CHECK(REC->u & (1 | 8 | 64));
	CHECK(REC->b < (11 - 1));
	CHECK(REC->u | REC->w ^ REC->b & REC->c);
	CHECK(REC->u & 3 == 3);
	CHECK(REC->b + 1 << 2 > REC->w - 3 * REC->b % 7);
	CHECK(REC->b - REC->c - REC->h);
	CHECK(REC->w / 3 * 5 / 2);
	CHECK(REC->c < 0 || REC->h < 0 && REC->i < 0);
	CHECK(!REC->b + ~REC->w - -REC->c + +REC->h);
	CHECK(REC->c < 0 ? 1 : REC->h < 0 ? 2U : 3);
	CHECK(REC->b & 1 ?: REC->l);
	CHECK((s8)REC->u * (u16)REC->c);
	CHECK((u64)(u32)REC->c + (s64)(s16)REC->q);
	CHECK((unsigned long)(REC->i) >> 4);
	CHECK((u8)-REC->w + (bool)REC->h);
	CHECK((long long int)REC->u - (unsigned short)REC->l + (signed char)REC->w);
	CHECK(-REC->u);
	CHECK(~0U << 4 & REC->l);
	CHECK(0xffffffff + REC->c);
	CHECK(4294967295 + REC->c);
	CHECK(0x8000000000000000 >> 010);
	CHECK(-1L < 1U);
	CHECK('a' + '\n' + 1ull);
	CHECK(sizeof(REC->h) + sizeof(u64) + sizeof REC->b + sizeof(char *));
	CHECK(((u8 *)&REC->q)[3] + *((s16 *)&REC->l + 1));
	CHECK(__builtin_bswap32(REC->i) + __builtin_bswap16(REC->c));
	CHECK(_Generic(REC->h, u16 : 1, s16 : 2L, default : 3));
	CHECK(({
		u8 x = REC->h, y = x + 1;
		typeof(REC->i) z = y;
		x > z ? x : -z;
	}));
}
/* NOLINTEND */

START_TEST(values_are_the_compilers)
{
	static const uint64_t edges[] = { 0, UINT64_MAX, 0x8080808080808080, 0x7f7f7f7f7f7f7f7f };
	uint64_t seed = 1, word;

	for (size_t round = 0; round < ROUNDS; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
			word = random_below(&seed, 3) ? next_random(&seed)
						      : edges[random_below(&seed, 4)];
			memcpy((char *)REC + members[i].offset, &word, members[i].size);
		}
		REC->l >>= 1;
		check_conversions();
		check_grouping();
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, values_are_the_compilers);
}
