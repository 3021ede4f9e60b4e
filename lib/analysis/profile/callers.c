// SPDX-License-Identifier: MIT
/*
 * Events and functions by their callers, which stacks or the function graph tell. The function
 * tracer gives one caller for each call, and the chain is pieced together from those.
 */
#include "analysis/profile/sums.h"
#include "read/reader.h"

enum {
	IP,
	PARENT_IP
};

/* What the function tracer has shown of one task in one context. */
struct chain {
	TDAT_ARRAY(uint64_t) functions; /* the outermost first */
	bool is_uncounted;		/* the last has called no other so far */
	unsigned int instance;
	int32_t pid;
	uint64_t time;
};

struct pass {
	struct tdat_summing summing;
	bool all_tasks;
	TDAT_MAP(struct chain) chains;
};

/* Count an event or a function. */
static struct tdat_profile_sum *count(struct pass *pass, unsigned int instance, int32_t pid,
				      enum tdat_profile_sum_kind kind, uint64_t number)
{
	struct tdat_profile_sum *all = tdat_sum_of_instance(&pass->summing, instance);
	struct tdat_profile_sum *sum = tdat_sum_child(
		&pass->summing, all,
		(struct tdat_sum_key){ kind, pass->all_tasks ? 0 : (uint32_t)pid, number });

	if (!pass->all_tasks)
		tdat_sum_set_task(sum, pid);
	if (!sum->name && kind == TDAT_SUM_CODE)
		tdat_sum_name_code(&pass->summing, sum, "", number, "");
	tdat_sum_add(all, NULL);
	tdat_sum_add(sum, NULL);
	return sum;
}

static struct tdat_profile_sum *count_caller(struct pass *pass, struct tdat_profile_sum *callee,
					     uint64_t function)
{
	struct tdat_profile_sum *sum = tdat_sum_child(
		&pass->summing, callee, (struct tdat_sum_key){ TDAT_SUM_CODE, .number = function });

	if (!sum->name)
		tdat_sum_name_code(&pass->summing, sum, "", function, "");
	tdat_sum_add(sum, NULL);
	return sum;
}

static struct tdat_error *take_call(void *context, const struct tdat_interval *interval)
{
	struct pass *pass = context;
	const struct tdat_call *stack = interval->call.stack;
	size_t size = interval->call.stack_size;
	struct tdat_profile_sum *sum = count(
		pass, interval->instance, interval->pid, TDAT_SUM_CODE,
		tdat_summing_function(&pass->summing, interval->instance, interval->call.function));

	for (size_t i = size; i > 1 && !stack[i - 1].lacks_callers && size - i < TDAT_MOST_CALLERS;
	     i--)
		sum = count_caller(pass, sum,
				   tdat_summing_function(&pass->summing, interval->instance,
							 stack[i - 2].function));
	return NULL;
}

/* Count the last function of the chain, if that is still to do. Otherwise NULL. */
static struct tdat_profile_sum *count_last(struct pass *pass, struct chain *chain)
{
	if (!chain->is_uncounted)
		return NULL;
	chain->is_uncounted = false;
	return count(pass, chain->instance, chain->pid, TDAT_SUM_CODE,
		     chain->functions.items[chain->functions.count - 1]);
}

static void count_chain(struct pass *pass, struct chain *chain)
{
	struct tdat_profile_sum *sum = count_last(pass, chain);

	for (size_t i = chain->functions.count; sum && i > 1; i--)
		sum = count_caller(pass, sum, chain->functions.items[i - 2]);
}

/* How much of the chain leads to @caller. */
static size_t depth_of(const struct pass *pass, const struct chain *chain,
		       const struct tdat_match *match, uint64_t caller)
{
	size_t depth = chain->functions.count;

	if (depth > TDAT_MOST_CALLERS ||
	    tdat_gaps_overlap(&tdat_intervals_coverage(pass->summing.intervals)->gaps,
			      match->instance, chain->time, match->time))
		return 0;
	while (depth && chain->functions.items[depth - 1] != caller)
		depth--;
	return depth;
}

static struct tdat_error *handle_function(void *context, const struct tdat_match *match)
{
	struct pass *pass = context;
	/* The lowest bit keeps it from being 0. */
	uint64_t key = tdat_key_of_pair(match->instance << 8 | tdat_context_of(match->event) | 1,
					tdat_task_or_idle(match->pid, match->cpu));
	struct chain *chain = tdat_map_get(&pass->chains, key);
	uint64_t caller = tdat_summing_caller(&pass->summing, match->instance,
					      tdat_match_uint(match, PARENT_IP));
	size_t depth;

	if (!chain || !tdat_array_reserve(&chain->functions, chain->functions.count + 2))
		return tdat_error_nomem();
	depth = depth_of(pass, chain, match, caller);
	if (depth < chain->functions.count)
		count_chain(pass, chain);
	if (!depth)
		chain->functions.items[depth++] = caller;
	chain->functions.items[depth++] =
		tdat_summing_function(&pass->summing, match->instance, tdat_match_uint(match, IP));
	chain->functions.count = depth;
	chain->is_uncounted = true;
	chain->instance = match->instance;
	chain->pid = match->pid;
	chain->time = match->time;
	pass->summing.owner->key = key;
	return NULL;
}

static struct tdat_error *handle_stack(void *context, const struct tdat_match *match)
{
	struct pass *pass = context;
	struct tdat_callers_list *stack = &pass->summing.stack;
	struct chain *chain = tdat_map_find(&pass->chains, pass->summing.last_owner.key);
	struct tdat_error *err = tdat_summing_read_stack(&pass->summing, match);
	struct tdat_profile_sum *sum;
	size_t first = 0;

	if (err || pass->summing.last_owner.pid != match->pid ||
	    !(sum = chain ? count_last(pass, chain) : pass->summing.last_owner.sum))
		return err;
	tdat_array_for_each(address, stack)
		*address = tdat_summing_caller(&pass->summing, match->instance, *address);
	/* A function's stack starts with the tracer's own frames, and then has that function. */
	for (size_t i = 0; chain && !first && i < stack->count; i++)
		first = stack->items[i] == sum->number ? i + 1 : 0;
	for (size_t i = first; i < stack->count; i++)
		sum = count_caller(pass, sum, stack->items[i]);
	return NULL;
}

static const struct tdat_handler handlers[] = {
	{ "ftrace", "function", { "ip", "parent_ip" }, handle_function },
	{ "ftrace", "funcgraph_entry", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "fgraph_retaddr_entry", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "funcgraph_exit", { 0 }, tdat_summing_pass_over },
	{ "ftrace", "kernel_stack", TDAT_STACK_FIELDS, handle_stack },
	{ "ftrace", "user_stack", { 0 }, tdat_summing_pass_over },
	{ 0 },
};

static struct tdat_error *see(void *context, struct tdat_match *match)
{
	struct pass *pass = context;
	const struct tdat_type *type;
	struct tdat_profile_sum *sum;
	struct tdat_error *err;

	if (tdat_dispatch_handles(&pass->summing.dispatch, match->event))
		return tdat_dispatch(&pass->summing.dispatch, match);
	if ((err = tdat_catalog_find_id(pass->summing.reader->catalog, match->event->id, &type)) ||
	    !type)
		return err;
	sum = count(pass, match->instance, match->pid, TDAT_SUM_EVENT, type->id);
	if (!sum->name)
		tdat_sum_name(&pass->summing, sum, "%s", type->name);
	pass->summing.owner->sum = sum;
	return NULL;
}

static void pass_release(struct pass *pass)
{
	tdat_summing_release(&pass->summing);
	tdat_array_for_each(chain, &pass->chains)
		free(chain->functions.items);
	tdat_map_release(&pass->chains);
}

struct tdat_error *tdat_profile_callers(struct tdat_cursor *cursor, bool all_tasks,
					struct tdat_profile **profile)
{
	TDAT_AUTO(pass_release) struct pass pass = { .all_tasks = all_tasks };
	struct tdat_error *err;

	if ((err = tdat_profile_check_cursor(cursor)) ||
	    (err = tdat_summing_start(&pass.summing, cursor, TDAT_INTERVAL_CALL, take_call,
				      handlers, &pass)) ||
	    (err = tdat_summing_run(&pass.summing, see, &pass)))
		return err;
	tdat_array_for_each(chain, &pass.chains)
		count_chain(&pass, chain);
	return tdat_summing_finish(&pass.summing, profile);
}
