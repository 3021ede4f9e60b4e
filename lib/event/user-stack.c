// SPDX-License-Identifier: MIT
#include "event/user-stack.h"

#include <string.h>

static void read_frames(const struct tdat_field *caller, const struct tdat_event *event,
			struct tdat_user_stack *stack)
{
	struct tdat_span frames;
	uint64_t ones;
	size_t size;

	if (!tdat_field_locate(caller, event, &frames))
		return;
	size = frames.size / TDAT_USER_STACK_FRAMES;
	if (size != sizeof(uint32_t) && size != sizeof(uint64_t))
		return;
	ones = UINT64_MAX >> (64 - 8 * size);
	for (; stack->count < TDAT_USER_STACK_FRAMES; stack->count++) {
		const uint64_t address =
			tdat_load((const uint8_t *)frames.data + stack->count * size, size,
				  caller->big_endian);

		if (!address || address == ones)
			break;
		stack->addresses[stack->count] = address;
	}
}

static size_t count_covered(struct tdat_user_symbols *symbols, const struct tdat_user_stack *stack)
{
	size_t covered = 0;

	for (size_t i = 0; i < stack->count; i++)
		covered += tdat_user_stack_symbol(symbols, stack, i) != NULL;
	return covered;
}

static bool is_same_text(struct tdat_span a, struct tdat_span b)
{
	return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

static bool names_differ(struct tdat_user_symbols *symbols, const struct tdat_user_stack *one,
			 const struct tdat_user_stack *other)
{
	for (size_t i = 0; i < one->count; i++) {
		const struct tdat_user_symbol *a = tdat_user_stack_symbol(symbols, one, i);
		const struct tdat_user_symbol *b = tdat_user_stack_symbol(symbols, other, i);

		if (a && b &&
		    !(is_same_text(a->info.name, b->info.name) &&
		      is_same_text(a->info.module, b->info.module)))
			return true;
	}
	return false;
}

struct tdat_user_stack tdat_user_stack_in(struct tdat_user_symbols *symbols,
					  const struct tdat_field *tgid,
					  const struct tdat_field *caller,
					  const struct tdat_event *event)
{
	struct tdat_user_stack best = { 0 }, tried;
	const struct tdat_process_space *spaces;
	size_t count, most = 0;
	bool is_in_doubt = false;

	if (tgid->size != sizeof(uint32_t) || !tdat_field_fits(tgid, event))
		return best;
	spaces = tdat_user_symbols_spaces_of(symbols, tdat_field_number(tgid, event), &count);
	if (count)
		read_frames(caller, event, &best);
	tried = best;
	for (size_t i = 0; i < count; i++) {
		size_t covered;

		tried.space = spaces[i].space;
		covered = count_covered(symbols, &tried);
		if (covered > most) {
			most = covered;
			best.space = tried.space;
			is_in_doubt = false;
		} else if (covered == most) {
			is_in_doubt = is_in_doubt || names_differ(symbols, &best, &tried);
		}
	}
	if (is_in_doubt)
		best.space = 0;
	return best;
}
