// SPDX-License-Identifier: MIT
/* The events that have a layout of their own. */
#include "read/cursor/cursor.h"
#include "support/sketch.h"

enum {
	ALPHA = 0x1000,
	BETA = 0x2000,
	GAMMA = 0x3000,
	BETA_AGAIN = 0x4000,
	NOWHERE = 0x10
};

/* clang-format off */
#define SWITCH_FIELDS \
	FIELD("char prev_comm[8]", 8, 8) FIELD("long prev_pid", 16, 8) FIELD("long prev_prio", 24, 8) \
	FIELD("long prev_state", 32, 8) \
	FIELD("char next_comm[8]", 40, 8) FIELD("long next_pid", 48, 8) FIELD("int next_prio", 56, 4)
#define CALL_FIELDS FIELD("unsigned long ip", 8, 8) FIELD("unsigned long parent_ip", 16, 8)
#define ENTRY_FIELDS FIELD("unsigned long func", 8, 8) FIELD("int depth", 16, 4)
#define EXIT_FIELDS ENTRY_FIELDS FIELD("u64 calltime", 24, 8) FIELD("u64 rettime", 32, 8)
#define TIMER_FIELDS FIELD("void * hrtimer", 8, 8) FIELD("void * function", 16, 8)

/* Each is given random words; a plugin must print the same. */
static const struct twin {
	const char *system, *name, *fields;
} twins[] = {
	{ "kmem", "kfree", FIELD("unsigned long call_site", 8, 8) },
	{ "ftrace", "kernel_stack", FIELD("unsigned long caller[8]", 8, 64) },
	{ "syscalls", "sys_enter_futex",
	  FIELD("int op", 8, 8) FIELD("u32 * uaddr", 16, 8) FIELD("u32 val", 24, 8)
	  FIELD("void * utime", 32, 8) FIELD("u32 * uaddr2", 40, 8) FIELD("u32 val3", 48, 8) },
};
/* clang-format on */

static struct sketch sketch;

static void start_sketch(void)
{
	sketch = (struct sketch){
		.kallsyms = "1000 T alpha\n2000 t beta\n3000 T gamma\n4000 t beta\n5000 T end\n",
	};
}

static void end_sketch(void)
{
	sketch_release(&sketch);
}

static uint16_t ftrace_type(const char *name, const char *fields)
{
	return sketch_type(&sketch, "ftrace", name, fields, "\"\"");
}

START_TEST(state_letters_are_those_of_the_format)
{
	static const uint64_t states[] = { 0, 0x10, 0x80, 0x100, 0x82 };
	uint16_t id =
		sketch_type(&sketch, "sched", "sched_switch", SWITCH_FIELDS,
			    "\"prev_state=%s%s\", REC->prev_state & 0xff ? __print_flags("
			    "REC->prev_state & 0xff, \"|\", { 2, \"D\" }, { 0x10, \"X\" }, "
			    "{ 0x80, \"I\" }) : \"R\", REC->prev_state & 0x100 ? \"+\" : \"\"");

	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		sketch_words(&sketch, id, 'a', 1, 120, states[i], 'b', 2, -1);
	ck_assert_str_eq(sketch_texts(&sketch, NULL), "a:1 [120] R ==> b:2 [-1]\n"
						      "a:1 [120] X ==> b:2 [-1]\n"
						      "a:1 [120] I ==> b:2 [-1]\n"
						      "a:1 [120] R+ ==> b:2 [-1]\n"
						      "a:1 [120] D|I ==> b:2 [-1]\n");
}
END_TEST

START_TEST(early_kernels_have_fixed_state_letters)
{
	uint16_t id = sketch_type(&sketch, "sched", "sched_switch", SWITCH_FIELDS, "\"task\"");

	sketch_words(&sketch, id, 'a', 1, 120, 0x12, 'b', 2, 0);
	ck_assert_str_eq(sketch_texts(&sketch, NULL), "a:1 [120] D|Z ==> b:2 [0]\n");
}
END_TEST

/* _i is the line that names the task: in the first batch, at its end, and in the next. */
START_TEST(task_is_named_from_the_next_line_on)
{
	uint16_t id = sketch_type(&sketch, "sched", "sched_switch", SWITCH_FIELDS, "\"\"");
	const char *line;

	for (int i = 0; i < _i + 3; i++)
		sketch_words(&sketch, id, i > _i ? 'z' : 'a', i < _i ? 1 : SKETCH_PID, 0, 0, 0, 0,
			     0);
	line = sketch_report(&sketch, NULL);
	for (int i = 0; i < _i + 3; i++, line = strchrnul(line, '\n') + 1)
		ck_assert_mem_eq(line + 11, i <= _i ? "<...>-7" : "    a-7", 7);
}
END_TEST

START_TEST(function_is_indented_after_its_callers_name)
{
	uint16_t id = ftrace_type("function", CALL_FIELDS);
	uint16_t repeats =
		ftrace_type("func_repeats",
			    CALL_FIELDS FIELD("u16 count", 24, 2) FIELD("u16 top_delta_ts", 26, 2)
				    FIELD("u32 bottom_delta_ts", 28, 4));

	sketch_words(&sketch, id, BETA, ALPHA + 1);
	sketch_words(&sketch, id, GAMMA, BETA_AGAIN + 1);
	sketch_words(&sketch, id, NOWHERE, GAMMA + 1);
	sketch_words(&sketch, id, ALPHA, NOWHERE);
	sketch_words(&sketch, repeats, GAMMA, BETA + 1, UINT64_C(1000) << 32 | 6);
	sketch.cpu = 1;
	sketch_words(&sketch, id, GAMMA, BETA + 1);
	ck_assert_str_eq(sketch_texts(&sketch, NULL),
			 "beta\n   gamma\n      0x10\nalpha\n"
			 "   gamma (count: 6  last_ts:     0.000003)\ngamma\n");
}
END_TEST

START_TEST(graph_folds_leaves_and_keeps_their_losses)
{
	uint16_t entry = ftrace_type("funcgraph_entry", ENTRY_FIELDS);
	uint16_t exit = ftrace_type("funcgraph_exit", EXIT_FIELDS);

	sketch_words(&sketch, entry, ALPHA, 0);
	sketch_words(&sketch, entry, BETA, 1);
	sketch_loss(&sketch, 4);
	sketch_words(&sketch, exit, BETA, 1, 100, 10101);
	sketch_words(&sketch, entry, NOWHERE, 1);
	sketch_words(&sketch, exit, GAMMA, 1, 0, 7);
	sketch_words(&sketch, exit, ALPHA, -1, 0, 1000000001);
	ck_assert_str_eq(sketch_texts(&sketch, NULL), "             |  alpha() {\n"
						      "+ 10.001 us  |    beta();\n"
						      "CPU:0 [4 EVENTS DROPPED]\n"
						      "             |    10() {\n"
						      "  0.007 us   |    }\n"
						      "$ 1000000 us |  }\n");
}
END_TEST

START_TEST(durations_keep_their_column)
{
	static const uint64_t lengths[] = {
		0, 9999, 10000, 10001, 100000, 100001, 999999, 1000000
	};
	uint16_t exit = ftrace_type("funcgraph_exit", EXIT_FIELDS);

	sketch_words(&sketch, ftrace_type("funcgraph_entry", ENTRY_FIELDS), BETA, 0);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
		sketch_words(&sketch, exit, ALPHA, 0, 5, 5 + lengths[i]);
	ck_assert_str_eq(sketch_texts(&sketch, NULL), "             |  beta() {\n"
						      "  0.000 us   |  }\n"
						      "  9.999 us   |  }\n"
						      "  10.000 us  |  }\n"
						      "+ 10.001 us  |  }\n"
						      "+ 100.000 us |  }\n"
						      "! 100.001 us |  }\n"
						      "! 999.999 us |  }\n"
						      "! 1000.000 us |  }\n");
}
END_TEST

START_TEST(stack_entries_have_the_kernels_size)
{
	uint16_t id = ftrace_type("kernel_stack", FIELD("unsigned long caller[8]", 8, 64));

	sketch.recorder_is_32_bit = true;
	sketch_words(&sketch, id, BETA + 1, 0xffffffff81000000);
	ck_assert_str_eq(sketch_texts(&sketch, NULL),
			 "<stack trace >\n=> beta (2001)\n=> ffffffff81000000\n");
}
END_TEST

START_TEST(deadline_task_wakes_with_priority_minus_one)
{
	uint16_t id = sketch_type(&sketch, "sched", "sched_wakeup",
				  FIELD("char comm[8]", 8, 8) FIELD("pid_t pid", 16, 4)
					  FIELD("int prio", 24, 4) FIELD("int target_cpu", 32, 4),
				  "\"\"");

	sketch_words(&sketch, id, 'a', 9, -1, 1);
	ck_assert_str_eq(sketch_texts(&sketch, NULL), "a:9 [-1] CPU:001\n");
}
END_TEST

START_TEST(timer_has_the_offset_into_its_function)
{
	uint16_t expiry = sketch_type(&sketch, "timer", "hrtimer_expire_entry",
				      TIMER_FIELDS FIELD("s64 now", 24, 8), "\"\"");
	uint16_t start = sketch_type(
		&sketch, "timer", "hrtimer_start",
		TIMER_FIELDS FIELD("s64 expires", 24, 8) FIELD("s64 softexpires", 32, 8), "\"\"");

	sketch_words(&sketch, expiry, 0xab, BETA + 4, 5);
	sketch_words(&sketch, start, 0xab, NOWHERE, 7, 6);
	ck_assert_str_eq(sketch_texts(&sketch, NULL),
			 "hrtimer=0xab now=5 function=beta/0x4\n"
			 "hrtimer=0xab function=0x00000010 expires=7 softexpires=6\n");
}
END_TEST

/* _i chooses the size of the kernel's long. */
START_TEST(flush_has_its_pages_and_reason)
{
	uint16_t id = sketch_type(&sketch, "tlb", "tlb_flush",
				  _i ? FIELD("int reason", 8, 4) FIELD("long pages", 16, 8)
				     : FIELD("int reason", 8, 4) FIELD("long pages", 16, 4),
				  "\"reason %d is new\", REC->reason");

	sketch_words(&sketch, id, 0, -1);
	sketch_words(&sketch, id, 4, 33);
	sketch_words(&sketch, id, 6, 1);
	ck_assert_str_eq(sketch_texts(&sketch, NULL), "pages=-1 reason=flush on task switch (0)\n"
						      "pages=33 reason=remote IPI send (4)\n"
						      "reason 6 is new\n");
}
END_TEST

/* Small numbers and flags, addresses in and out of symbols, and all ones. */
static uint64_t telling_word(uint64_t *seed)
{
	static const uint64_t masks[] = { 0x7, 0x18f, 0x18f, 0x7000, 0x7fff, UINT64_MAX };
	uint32_t choice = random_below(seed, ARRAY_SIZE(masks) + 1);

	return choice < ARRAY_SIZE(masks) ? next_random(seed) & masks[choice] : UINT64_MAX;
}

START_TEST(builtin_prints_what_the_plugin_does)
{
	struct tdat_report_opts opts = { .size = sizeof(opts), .interpret = true };
	uint16_t id = sketch_type(&sketch, twins[_i].system, twins[_i].name, twins[_i].fields,
				  "\"its format\"");
	/* A plugin cuts some numbers to the host's long. */
	uint64_t mask = LONG_MAX > INT_MAX ? UINT64_MAX : INT_MAX;
	uint64_t seed = 1, words[6];
	TDAT_AUTO(tdat_freep) char *ours = NULL;

	for (int event = 0; event < 500; event++) {
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = telling_word(&seed) & mask;
		sketch_event_of_words(&sketch, id, words, ARRAY_SIZE(words));
	}
	ours = strdup(sketch_texts(&sketch, NULL));
	assert_same_lines(ours, sketch_texts(&sketch, &opts));
}
END_TEST

void add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, start_sketch, end_sketch);
	tcase_add_test(tests, state_letters_are_those_of_the_format);
	tcase_add_test(tests, early_kernels_have_fixed_state_letters);
	tcase_add_loop_test(tests, task_is_named_from_the_next_line_on, 0, 2);
	tcase_add_loop_test(tests, task_is_named_from_the_next_line_on, TDAT_BATCH_CAPACITY / 2 - 1,
			    TDAT_BATCH_CAPACITY / 2 + 1);
	tcase_add_test(tests, function_is_indented_after_its_callers_name);
	tcase_add_test(tests, graph_folds_leaves_and_keeps_their_losses);
	tcase_add_test(tests, durations_keep_their_column);
	tcase_add_test(tests, stack_entries_have_the_kernels_size);
	tcase_add_test(tests, deadline_task_wakes_with_priority_minus_one);
	tcase_add_test(tests, timer_has_the_offset_into_its_function);
	tcase_add_loop_test(tests, flush_has_its_pages_and_reason, 0, 2);
	tcase_add_loop_test(tests, builtin_prints_what_the_plugin_does, 0, ARRAY_SIZE(twins));
}
