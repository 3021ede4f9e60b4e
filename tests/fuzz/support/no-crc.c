// SPDX-License-Identifier: MIT
/* The linker makes each of the library's checksums 0, so that changed bytes reach the parsers. */
#include <stddef.h>

unsigned long no_crc(unsigned long crc, const void *data, size_t size) __asm__("__wrap_crc32_z");

unsigned long no_crc(unsigned long crc, const void *data, size_t size)
{
	return 0;
}
