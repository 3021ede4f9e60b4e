/* SPDX-License-Identifier: MIT */
/*
 * Sums over a whole trace: where tasks spent their time, who called what, and who holds memory.
 *
 * tdat-profile(1), tdat-hist(1) and tdat-mem(1) say what is counted. Each call takes a cursor that
 * has one input that is not live, has no selection, and has not moved. The trace may be read more
 * than once. What a result hands out lives until it is freed. It never changes, so any thread may
 * read it.
 */
#ifndef TRACEDAT_PROFILE_H
#define TRACEDAT_PROFILE_H

#include "cursor.h"

enum tdat_profile_sum_kind {
	TDAT_SUM_INSTANCE, /* .number is its index */
	TDAT_SUM_GLOBAL,   /* what belongs to no task and no CPU */
	TDAT_SUM_CPU,	   /* .number is the CPU's */
	TDAT_SUM_TASK,
	TDAT_SUM_GROUP, /* the tasks of one name */
	TDAT_SUM_EVENT,
	TDAT_SUM_CODE, /* a function or a frame of a stack; .number is its address */
};

/** A node of a tree of sums. */
struct tdat_profile_sum {
	enum tdat_profile_sum_kind kind;
	/** As the trace has it, so not always UTF-8. Code without a symbol has its address. */
	const char *name;
	uint64_t number;
	/** The task, if the sum is that of one. Otherwise .comm is NULL. */
	int32_t pid;
	const char *comm;

	uint64_t count;
	/** Whether intervals were counted. Then these are their lengths, and when two ended. */
	bool is_timed;
	uint64_t total, min, max;
	uint64_t min_end, max_end;
	/** Of an instance: the intervals over lost or hidden events, which no sum has. */
	uint64_t left_out;

	/** Instances, CPUs and tasks come by number, groups by name, and the rest largest first. */
	const struct tdat_profile_sum *first_child, *next_sibling;
};

struct tdat_profile;

struct tdat_profile_opts {
	size_t size;
	/** Sum the tasks of one name: `report --profile --by-comm`. */
	bool by_comm;
	/** Give interrupts to CPUs and not to tasks: `-G`. */
	bool irqs_by_cpu;
	/** Further events to pair, as for `-H`, besides the trace's own. A NULL ends the list. */
	const char *const *hooks;
};

/**
 * Time what tasks did. Below each instance are its tasks, below those their events, and below an
 * event the frames of its stacks, from the innermost. A bad hook is TDAT_ERR_ARGUMENT.
 */
TDAT_API struct tdat_error *tdat_profile_tasks(struct tdat_cursor *cursor,
					       const struct tdat_profile_opts *opts,
					       struct tdat_profile **profile);

/**
 * Count events and functions by their callers. Below each instance are the events and functions of
 * each task, or with @all_tasks of all together. Below each of those are its callers.
 */
TDAT_API struct tdat_error *tdat_profile_callers(struct tdat_cursor *cursor, bool all_tasks,
						 struct tdat_profile **profile);

/** The sum of the first instance that has any events, or NULL. The others are its siblings. */
TDAT_API const struct tdat_profile_sum *tdat_profile_first(const struct tdat_profile *profile);

/** Free the profile and its sums. */
TDAT_API void tdat_profile_free(struct tdat_profile *profile);

/** The two events of a hook, as SYSTEM:EVENT or EVENT. The caller sets .size. */
struct tdat_hook_info {
	size_t size;
	struct tdat_span start, end;
	/** The fields that pair them, and the start's PID-FIELD, which may be empty. */
	struct tdat_span start_field, end_field, pid_field;
	bool wants_stack;
};

/** Check the form of a hook without a trace, for a recorder. @info points into @hook. */
TDAT_API struct tdat_error *tdat_hook_describe(const char *hook, struct tdat_hook_info *info);

/** Sizes of allocations, in bytes. It never grows. */
struct tdat_allocated {
	uint64_t requested, given;
};

/** What one function has allocated from the kernel's slabs. */
struct tdat_allocator {
	unsigned int instance;
	/** Without a symbol, the address of the call. */
	const char *function;
	/** What it held at the end of the trace, what it took in all, and the most that it held. */
	struct tdat_allocated held, total, most;
	/** The most that it held without having asked for it. */
	uint64_t most_waste;
	/** Given to objects that may have been freed among lost events, and that .held lacks. */
	uint64_t unknown;
};

struct tdat_allocators;

/** Follow the allocations of the system kmem. Memory grows with the number of their addresses. */
TDAT_API struct tdat_error *tdat_allocators_collect(struct tdat_cursor *cursor,
						    struct tdat_allocators **allocators);

/** The functions by instance, and then by the waste in what they hold. NULL past the last. */
TDAT_API const struct tdat_allocator *tdat_allocators_at(const struct tdat_allocators *allocators,
							 size_t index);

/** Free the result and its items. */
TDAT_API void tdat_allocators_free(struct tdat_allocators *allocators);

#endif
