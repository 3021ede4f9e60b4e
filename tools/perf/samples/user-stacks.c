// SPDX-License-Identifier: MIT
/*
 * ftrace's clock may be one that perf lacks, so the stacks cannot be put in order with perf's
 * records. Instead, a stack is named in each space that its process has between two checkpoints.
 * A reader takes the space that fits the stack best: see tracedat.dat(5).
 */
#include "perf/samples/user-stacks.h"

#include <kbuffer.h>
#include <stdio.h>

#include "base/map.h"
#include "perf/event-names.h"
#include "perf/samples/processes.h"

/* The kernel's FTRACE_STACK_ENTRIES. */
#define FRAMES 8
#define TGID_OFFSET 8
#define RING_KIB 512
/* Samples count their spaces from 1. */
#define FIRST_SPACE (UINT32_C(1) << 31)

struct stack {
	uint64_t pid; /* without padding, the whole makes a key */
	uint64_t count;
	uint64_t addresses[FRAMES];
};

struct user_stacks {
	unsigned int id, frames_offset, frame_size; /* of the event */
	struct kbuffer *walker;
	struct rings rings;
	struct timeline timeline;
	struct processes processes;
	TDAT_MAP(struct stack) seen; /* since the last checkpoint */
	/* Those of the checkpoint before. Some may have come after its time. */
	TDAT_ARRAY(struct stack) waiting;
};

static struct tdat_error *read_layout(struct user_stacks *stacks, const char *format)
{
	const char *id = strstr(format, "\nID:"), *frames = strstr(format, " caller");
	const char *offset = frames ? strstr(frames, "offset:") : NULL;
	const char *size = offset ? strstr(offset, "size:") : NULL;

	if (id && size) {
		stacks->id = (unsigned int)strtoul(id + strlen("\nID:"), NULL, 10);
		stacks->frames_offset = (unsigned int)strtoul(offset + strlen("offset:"), NULL, 10);
		stacks->frame_size =
			(unsigned int)strtoul(size + strlen("size:"), NULL, 10) / FRAMES;
	}
	if (stacks->frame_size != sizeof(uint32_t) && stacks->frame_size != sizeof(uint64_t))
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "user_stack has an unknown format");
	stacks->walker = kbuffer_alloc(
		stacks->frame_size == sizeof(uint64_t) ? KBUFFER_LSIZE_8 : KBUFFER_LSIZE_4,
		TDAT_HOST_BIG_ENDIAN ? KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	return stacks->walker ? NULL : tdat_error_nomem();
}

static struct tdat_error *watch_processes(struct user_stacks *stacks)
{
	struct perf_event_attr attr = perf_attr(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr.clockid = CLOCK_MONOTONIC;
	processes_ask_for_records(&attr);
	stacks->processes.timeline = &stacks->timeline;
	return rings_open_everywhere(&stacks->rings, RING_KIB, &attr)
		       ?: symbolizer_create(FIRST_SPACE, &stacks->processes.symbolizer)
		       ?: processes_scan(&stacks->processes, &(struct int_array){ 0 });
}

struct tdat_error *user_stacks_open(const char *format, struct user_stacks **out)
{
	struct user_stacks *stacks = calloc(1, sizeof(*stacks));
	struct tdat_error *err;

	if (!stacks)
		return tdat_error_nomem();
	if ((err = timeline_open(&stacks->timeline, CLOCK_MONOTONIC)) ||
	    (err = read_layout(stacks, format)) || (err = watch_processes(stacks)))
		user_stacks_close(stacks);
	else
		*out = stacks;
	return err;
}

void user_stacks_close(struct user_stacks *stacks)
{
	if (!stacks)
		return;
	kbuffer_free(stacks->walker);
	rings_close(&stacks->rings);
	timeline_close(&stacks->timeline);
	processes_release(&stacks->processes);
	tdat_map_release(&stacks->seen);
	free(stacks->waiting.items);
	free(stacks);
}

static struct tdat_error *note_stack(struct user_stacks *stacks, const uint8_t *event)
{
	struct stack stack = { .pid = tdat_load32(event + TGID_OFFSET, TDAT_HOST_BIG_ENDIAN) };
	const uint8_t *frame = event + stacks->frames_offset;
	struct stack *known;

	while (stack.count < FRAMES && (stack.addresses[stack.count] = tdat_load(
						frame, stacks->frame_size, TDAT_HOST_BIG_ENDIAN))) {
		stack.count++;
		frame += stacks->frame_size;
	}
	known = tdat_map_get(&stacks->seen,
			     tdat_key_of_text((struct tdat_span){ &stack, sizeof(stack) }));
	if (!known)
		return tdat_error_nomem();
	*known = stack;
	return NULL;
}

static struct tdat_error *see_page(struct user_stacks *stacks, const uint8_t *page)
{
	const unsigned int size = stacks->frames_offset + FRAMES * stacks->frame_size;
	struct kbuffer *walker = stacks->walker;
	struct tdat_error *err = NULL;

	kbuffer_load_subbuffer(walker, (void *)(uintptr_t)page);
	for (const uint8_t *event = kbuffer_read_event(walker, NULL); !err && event;
	     event = kbuffer_next_event(walker, NULL))
		if ((unsigned int)kbuffer_event_size(walker) >= size &&
		    tdat_load(event, sizeof(uint16_t), TDAT_HOST_BIG_ENDIAN) == stacks->id)
			err = note_stack(stacks, event);
	return err;
}

struct tdat_error *user_stacks_see(struct user_stacks *stacks, struct tdat_span pages,
				   uint32_t page_size)
{
	struct tdat_error *err = NULL;

	for (size_t at = 0; stacks && !err && at < pages.size; at += page_size)
		err = see_page(stacks, (const uint8_t *)pages.data + at);
	return err;
}

static struct tdat_error *name_stack(struct user_stacks *stacks, const struct stack *stack)
{
	return symbolizer_need_stack(stacks->processes.symbolizer, (pid_t)stack->pid,
				     stack->addresses, (size_t)stack->count);
}

static int by_process(const void *left, const void *right)
{
	return tdat_compare(((const struct stack *)left)->pid, ((const struct stack *)right)->pid);
}

static struct tdat_error *name_stacks_of(struct user_stacks *stacks, pid_t pid)
{
	const struct stack key = { .pid = (uint32_t)pid }, *first = stacks->waiting.items, *stack;
	const size_t count = stacks->waiting.count;
	struct tdat_error *err = NULL;

	if (!count || !(stack = bsearch(&key, first, count, sizeof(key), by_process)))
		return NULL;
	while (stack > first && stack[-1].pid == key.pid)
		stack--;
	for (; !err && stack < first + count && stack->pid == key.pid; stack++)
		err = name_stack(stacks, stack);
	return err;
}

/* Any record may end the space of its process. */
static struct tdat_error *deliver(void *context, uint64_t time, struct tdat_span item)
{
	struct user_stacks *stacks = context;

	return name_stacks_of(stacks, record_trailer(item.data)->pid)
		       ?: processes_follow(&stacks->processes, time, item.data);
}

static struct tdat_error *post(void *context, struct ring *ring,
			       const struct perf_event_header *record)
{
	struct user_stacks *stacks = context;

	return timeline_post(&stacks->timeline, deliver, stacks, record_trailer(record)->time,
			     (struct tdat_span){ record, record->size });
}

static struct tdat_error *await_seen(struct user_stacks *stacks)
{
	if (!tdat_array_reserve(&stacks->waiting, stacks->waiting.count + stacks->seen.count))
		return tdat_error_nomem();
	tdat_array_for_each(stack, &stacks->seen)
		stacks->waiting.items[stacks->waiting.count++] = *stack;
	if (stacks->waiting.count)
		qsort(stacks->waiting.items, stacks->waiting.count, sizeof(struct stack),
		      by_process);
	return NULL;
}

struct tdat_error *user_stacks_name(struct user_stacks *stacks, uint64_t time, bool is_last,
				    struct tdat_writer *writer)
{
	struct tdat_error *err;

	if (!stacks)
		return NULL;
	if ((err = await_seen(stacks)) || (err = rings_read(&stacks->rings, post, stacks)) ||
	    (err = timeline_release(&stacks->timeline, time)))
		return err;
	tdat_array_for_each(stack, &stacks->waiting)
		if ((err = name_stack(stacks, stack)))
			return err;
	stacks->waiting.count = 0;
	err = await_seen(stacks);
	tdat_map_release(&stacks->seen);
	if (is_last)
		symbolizer_stop(stacks->processes.symbolizer);
	return err ?: symbolizer_flush(stacks->processes.symbolizer, writer);
}
