// SPDX-License-Identifier: MIT
/* The varints of Protocol Buffers and Thrift, of every length. */
#include "export/output.h"
#include "support/unit.h"

static void check_varint(uint64_t value)
{
	char bytes[MAX_VARINT_SIZE];
	const char *end = tdat_emit_varint(bytes, value), *at = bytes;

	for (; value >= 0x80; value >>= 7)
		ck_assert_uint_eq((uint8_t)*at++, (value & 0x7f) | 0x80);
	ck_assert_uint_eq((uint8_t)*at++, value);
	ck_assert_ptr_eq(at, end);
}

START_TEST(seven_bits_go_in_each_byte)
{
	for (unsigned int shift = 0; shift < 64; shift++) {
		check_varint(UINT64_MAX >> shift);
		check_varint((UINT64_MAX >> shift) + 1);
		check_varint(0xfedcba9876543210 >> shift);
	}
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_test(tests, seven_bits_go_in_each_byte);
}
