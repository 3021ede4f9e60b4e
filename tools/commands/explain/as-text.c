// SPDX-License-Identifier: MIT
#include <inttypes.h>

#include "cli/output.h"
#include "cli/traces/times.h"
#include "commands/explain/print.h"

#define NS_PER_US 1000
#define MOST_FRAMES 6
#define MOST_HINTS 8
/* Flags that would tell more of a smaller share than one in so many are not worth a line. */
#define HINT_DIVISOR 20

/* The causes of an account or of a sum. */
struct table {
	const struct tdat_account *account;
	const struct tdat_cause_sum *sum;
	uint64_t length;
	bool in_nanoseconds;
};

struct figure {
	char text[32];
};

static const struct tdat_cause *cause_at(const struct table *table, size_t index)
{
	return table->sum ? tdat_sum_cause(table->sum, index)
			  : tdat_account_cause(table->account, index);
}

static const char *unit_of(const struct table *table)
{
	return table->in_nanoseconds ? "us" : "ticks";
}

static struct figure length_text(const struct table *table, uint64_t length)
{
	struct figure out;

	if (table->in_nanoseconds)
		snprintf(out.text, sizeof(out.text), "%" PRIu64 ".%03" PRIu64, length / NS_PER_US,
			 length % NS_PER_US);
	else
		snprintf(out.text, sizeof(out.text), "%" PRIu64, length);
	return out;
}

static double share_of(const struct table *table, uint64_t length)
{
	return 100.0 * (double)length / (double)table->length;
}

static void print_name(const char *name)
{
	output_name(text_span(name));
}

static void print_task(const struct tdat_actor *task)
{
	print_name(task->name);
	printf("-%" PRId32, task->pid);
}

static void print_instance(const struct tdat_reader *reader, unsigned int instance)
{
	const char *name = tdat_reader_instance(reader, instance)->name;

	if (*name) {
		fputs(" in instance ", stdout);
		print_name(name);
	}
}

static void print_figures(const struct table *table, uint64_t length)
{
	printf("  %14s %6.1f%%", length_text(table, length).text, share_of(table, length));
}

static void print_causes(const struct table *table, size_t rows)
{
	const char *counts = table->sum ? "intervals  largest" : "  times";
	const struct tdat_cause *cause;
	uint64_t rest = table->length;
	size_t count = 0;

	printf("\n  %14s %7s %s  cause\n", unit_of(table), "share", counts);
	for (; (cause = cause_at(table, count)); count++) {
		if (count >= rows)
			continue;
		rest -= cause->length;
		print_figures(table, cause->length);
		if (table->sum)
			printf(" %9" PRIu64 " %8" PRIu64 "  ", cause->count, cause->largest_count);
		else
			printf(" %7" PRIu64 "  ", cause->count);
		print_name(cause->text);
		putchar('\n');
	}
	if (count > rows) {
		print_figures(table, rest);
		printf(" %*s  (%zu more; --rows shows them)\n", (int)strlen(counts), "",
		       count - rows);
	}
}

/* One line of flags, each once. @opening comes before the first of the notes. */
static void print_hints(const struct table *table, const char *opening)
{
	struct hint {
		const char *flags;
		uint64_t length;
	} hints[MOST_HINTS] = { 0 };
	const struct tdat_cause *cause;
	bool has_begun = false;

	for (size_t i = 0; (cause = cause_at(table, i)); i++) {
		struct hint *hint = hints;

		while (hint < hints + MOST_HINTS && hint->flags &&
		       strcmp(hint->flags, cause->record_flags) != 0)
			hint++;
		if (*cause->record_flags && hint < hints + MOST_HINTS) {
			hint->flags = cause->record_flags;
			hint->length +=
				cause->kind == TDAT_CAUSE_UNKNOWN ? table->length : cause->length;
		}
	}
	for (size_t i = 0; i < MOST_HINTS && hints[i].flags; i++) {
		if (hints[i].length < table->length / HINT_DIVISOR)
			continue;
		if (!has_begun)
			printf("%s  To see more, record with", opening);
		printf(" %s", hints[i].flags);
		has_begun = true;
	}
	if (has_begun)
		putchar('\n');
}

static void print_stack(const char *label, const char *const *stack, size_t size)
{
	for (size_t i = 0; i < MIN(size, MOST_FRAMES); i++) {
		fputs(i ? " < " : label, stdout);
		print_name(stack[i]);
	}
	if (size)
		puts(size > MOST_FRAMES ? " < ..." : "");
}

static void print_wake(const struct table *table, const struct tdat_wakeup *wake,
		       enum time_unit unit)
{
	printf("    %s  ", time_text(wake->time, unit).text);
	print_task(&wake->task);
	fputs(strcmp(wake->state, "new") == 0 ? " was started by " : " was woken by ", stdout);
	print_name(wake->text);
	if (wake->asleep_since < wake->time)
		printf(", after %s %s in state %s",
		       length_text(table, wake->time - wake->asleep_since).text, unit_of(table),
		       wake->state);
	if (*wake->syscall) {
		fputs(" in ", stdout);
		print_name(wake->syscall);
		fputs(strchr(wake->syscall, ' ') ? "" : "()", stdout);
	}
	putchar('\n');
	print_stack("        at ", wake->stack, wake->stack_size);
	print_stack("        called from ", wake->user_stack, wake->user_stack_size);
}

static const struct tdat_wakeup *find_link(const struct tdat_account *account, unsigned int depth)
{
	const struct tdat_wakeup *wake;

	for (size_t i = 0; (wake = tdat_account_wakeup(account, i)); i++) {
		if (wake->is_in_chain && wake->depth == depth)
			break;
	}
	return wake;
}

static void print_timer_irq(const struct table *table)
{
	const struct tdat_cause *cause;

	printf("\n  IRQ latency: %s %s\n", length_text(table, table->account->irq_latency).text,
	       unit_of(table));
	if (table->account->previous_irq)
		printf("  Previous IRQ interference: up to %s %s\n",
		       length_text(table, table->account->previous_irq).text, unit_of(table));
	for (size_t i = 0; (cause = cause_at(table, i)) && !cause->stack_size; i++)
		continue;
	if (cause)
		puts("  The stack in that interrupt:");
	for (size_t i = 0; cause && i < cause->stack_size; i++) {
		fputs("    ", stdout);
		print_name(cause->stack[i]);
		putchar('\n');
	}
}

static void print_notes(const struct table *table, enum time_unit unit)
{
	const struct tdat_account *account = table->account;
	const struct tdat_wakeup *wake;
	const char *opening = "\n";

	if (account->irq_latency)
		print_timer_irq(table);
	if (account->ran_at)
		printf("\n  The task already ran after %s %s. The tracer missed that switch, so the rest is no wait.\n",
		       length_text(table, account->ran_at).text, unit_of(table));
	if (find_link(account, 0))
		puts(account->view && account->view->kind == TDAT_LATENCY_WAKEUP
			     ? "\n  Before the wait:"
			     : "\n  Its longest sleep:");
	for (unsigned int depth = 0; (wake = find_link(account, depth)); depth++)
		print_wake(table, wake, unit);
	if (account->idle_length) {
		printf("%s  CPU %u stood idle for %s %s of the wait for another CPU.\n", opening,
		       account->idle_cpu, length_text(table, account->idle_length).text,
		       unit_of(table));
		opening = "";
	}
	if (account->migrations) {
		printf("%s  Moves to another CPU: %" PRIu64 "\n", opening, account->migrations);
		opening = "";
	}
	print_hints(table, opening);
}

static void print_headline(const struct table *table)
{
	const struct tdat_account *account = table->account;
	struct figure length =
		length_text(table, account->measured ? account->measured->length : table->length);

	if (*account->tracer) {
		fputs("Worst case of the tracer ", stdout);
		print_name(account->tracer);
		printf(": %s %s, ", length.text, unit_of(table));
		print_task(&account->task);
		printf(" on CPU %u", account->cpu);
		return;
	}
	if (!account->measured) {
		printf("%s %s in the life of ", length.text, unit_of(table));
		print_task(&account->task);
		return;
	}
	printf("%s: %s %s, ", tdat_latency_kind_info(account->view->kind)->title, length.text,
	       account->view->in_nanoseconds && !table->in_nanoseconds ? "ns" : unit_of(table));
	if (account->view->kind == TDAT_LATENCY_WAKEUP)
		print_task(&account->task);
	else
		print_name(account->measured->row->name);
	if (account->view->kind == TDAT_LATENCY_FUNCTION) {
		fputs(" in ", stdout);
		print_task(&account->task);
	}
	if (account->view->kind != TDAT_LATENCY_TIMERLAT &&
	    account->view->kind != TDAT_LATENCY_OSNOISE)
		printf(" on CPU %u", account->cpu);
}

static void print_account(const struct tdat_account *account, const struct tdat_reader *reader,
			  size_t rows)
{
	struct table table = { account, NULL, account->end - account->start,
			       account->in_nanoseconds };
	enum time_unit unit = time_unit_of(reader, TIME_NANOSECONDS);

	print_headline(&table);
	print_instance(reader, account->instance);
	printf("\n  from %s to %s\n", time_text(account->start, unit).text,
	       time_text(account->end, unit).text);
	if (table.length)
		print_causes(&table, rows);
	print_notes(&table, unit);
}

static void print_sum(const struct tdat_cause_sum *sum, const struct tdat_reader *reader,
		      size_t rows)
{
	struct table table = { NULL, sum, sum->length, sum->in_nanoseconds };

	fputs(tdat_latency_kind_info(sum->view->kind)->title, stdout);
	print_instance(reader, sum->view->instance);
	printf(": %" PRIu64 " of %" PRIu64 " over the threshold, %s %s in all\n", sum->count,
	       sum->view->all->count, length_text(&table, sum->length).text, unit_of(&table));
	if (table.length)
		print_causes(&table, rows);
	print_hints(&table, "\n");
}

void explanation_print_text(const struct tdat_explanation *explanation,
			    const struct tdat_reader *reader, size_t rows)
{
	const struct tdat_account *account;
	const struct tdat_cause_sum *sum;
	const char *separator = "";

	for (size_t i = 0; (sum = tdat_explanation_sum(explanation, i)); i++, separator = "\n") {
		fputs(separator, stdout);
		print_sum(sum, reader, rows);
	}
	for (size_t i = 0; (account = tdat_explanation_account(explanation, i));
	     i++, separator = "\n") {
		fputs(separator, stdout);
		print_account(account, reader, rows);
	}
}
