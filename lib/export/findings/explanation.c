// SPDX-License-Identifier: MIT
/* Accounts and sums as JSON. */
#include <tracedat.h>

#include "export/findings/nullable.h"

static void add_text(struct tdat_json *json, const char *key, const char *text)
{
	tdat_json_string(json, key, *text ? text : NULL);
}

static void add_cpu(struct tdat_json *json, const char *key, unsigned int cpu)
{
	add_nullable(json, key, cpu != TDAT_NO_CPU, cpu);
}

static void add_actor(struct tdat_json *json, const char *key, const struct tdat_actor *actor)
{
	if (actor->pid < 0 && !*actor->name) {
		tdat_json_null(json, key);
		return;
	}
	tdat_json_begin_object(json, key);
	tdat_json_string(json, "name", actor->name);
	add_nullable(json, "pid", actor->pid >= 0, (uint64_t)actor->pid);
	if (actor->priority == TDAT_NO_PRIORITY)
		tdat_json_null(json, "priority");
	else
		tdat_json_int(json, "priority", actor->priority);
	tdat_json_end_object(json);
}

static void add_stack(struct tdat_json *json, const char *key, const char *const *stack,
		      size_t size)
{
	tdat_json_begin_array(json, key);
	for (size_t i = 0; i < size; i++)
		tdat_json_string(json, NULL, stack[i]);
	tdat_json_end_array(json);
}

static void add_cause(struct tdat_json *json, const struct tdat_cause *cause, bool is_of_sum)
{
	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "kind", tdat_cause_kind_name(cause->kind));
	tdat_json_string(json, "text", cause->text);
	tdat_json_uint(json, "length", cause->length);
	tdat_json_uint(json, "count", cause->count);
	if (is_of_sum)
		tdat_json_uint(json, "largest_count", cause->largest_count);
	add_actor(json, "task", &cause->task);
	tdat_json_bool(json, "of_waker", cause->is_of_waker);
	tdat_json_bool(json, "waiting", cause->is_waiting);
	add_cpu(json, "cpu", cause->cpu);
	add_actor(json, "other", &cause->other);
	add_text(json, "name", cause->name);
	add_text(json, "syscall", cause->syscall);
	add_text(json, "function", cause->function);
	add_text(json, "last_function", cause->last_function);
	add_text(json, "state", cause->state);
	add_stack(json, "stack", cause->stack, cause->stack_size);
	tdat_json_bool(json, "irqs_off", cause->irqs_off);
	tdat_json_bool(json, "preemption_off", cause->preemption_off);
	tdat_json_bool(json, "inversion", cause->is_inversion);
	add_text(json, "record_flags", cause->record_flags);
	tdat_json_end_object(json);
}

static void add_stretches(struct tdat_json *json, const struct tdat_account *account)
{
	const struct tdat_stretch *stretch;

	tdat_json_begin_array(json, "stretches");
	for (size_t i = 0; (stretch = tdat_account_stretch(account, i)); i++) {
		size_t rank = 0;

		while (tdat_account_cause(account, rank) != stretch->cause)
			rank++;
		tdat_json_begin_object(json, NULL);
		tdat_json_uint(json, "start", stretch->start);
		tdat_json_uint(json, "end", stretch->end);
		tdat_json_uint(json, "cause", rank);
		tdat_json_bool(json, "mixed", stretch->is_mixed);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
}

static void add_wakes(struct tdat_json *json, const struct tdat_account *account)
{
	const struct tdat_wakeup *wake;

	tdat_json_begin_array(json, "wakeups");
	for (size_t i = 0; (wake = tdat_account_wakeup(account, i)); i++) {
		tdat_json_begin_object(json, NULL);
		tdat_json_uint(json, "time", wake->time);
		tdat_json_uint(json, "asleep_since", wake->asleep_since);
		add_actor(json, "task", &wake->task);
		add_text(json, "state", wake->state);
		add_text(json, "syscall", wake->syscall);
		add_stack(json, "stack", wake->stack, wake->stack_size);
		add_stack(json, "user_stack", wake->user_stack, wake->user_stack_size);
		add_actor(json, "waker", &wake->waker);
		add_cpu(json, "cpu", wake->cpu);
		tdat_json_string(json, "text", wake->text);
		tdat_json_uint(json, "depth", wake->depth);
		tdat_json_bool(json, "in_chain", wake->is_in_chain);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
	tdat_json_uint(json, "omitted_wakeups", account->omitted_wakeups);
}

static void add_spans(struct tdat_json *json, const struct tdat_account *account)
{
	const struct tdat_time_span *span;

	tdat_json_begin_array(json, "spans");
	for (size_t i = 0; (span = tdat_account_span(account, i)); i++) {
		tdat_json_begin_object(json, NULL);
		tdat_json_string(json, "kind", tdat_time_span_kind_name(span->kind));
		tdat_json_uint(json, "start", span->start);
		tdat_json_uint(json, "end", span->end);
		add_cpu(json, "cpu", span->cpu);
		add_actor(json, "task", &span->task);
		add_text(json, "name", span->name);
		tdat_json_end_object(json);
	}
	tdat_json_end_array(json);
	tdat_json_uint(json, "omitted_spans", account->omitted_spans);
}

static void add_account(struct tdat_json *json, const struct tdat_account *account,
			const struct tdat_reader *reader)
{
	const struct tdat_cause *cause;

	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "kind",
			 account->view	    ? tdat_latency_kind_info(account->view->kind)->name
			 : *account->tracer ? "tracer"
					    : "task");
	tdat_json_string(json, "name",
			 account->measured  ? account->measured->row->name
			 : *account->tracer ? account->tracer
					    : account->task.name);
	tdat_json_string(json, "instance", tdat_reader_instance(reader, account->instance)->name);
	tdat_json_string(json, "unit", account->in_nanoseconds ? "ns" : "ticks");
	tdat_json_uint(json, "start", account->start);
	tdat_json_uint(json, "end", account->end);
	tdat_json_uint(json, "length", account->end - account->start);
	add_actor(json, "task", &account->task);
	add_cpu(json, "cpu", account->cpu);
	tdat_json_uint(json, "migrations", account->migrations);
	add_cpu(json, "idle_cpu", account->idle_cpu);
	tdat_json_uint(json, "idle_length", account->idle_length);
	add_nullable(json, "irq_latency", account->irq_latency, account->irq_latency);
	add_nullable(json, "previous_irq", account->previous_irq, account->previous_irq);
	add_nullable(json, "ran_at", account->ran_at, account->ran_at);
	tdat_json_begin_array(json, "causes");
	for (size_t i = 0; (cause = tdat_account_cause(account, i)); i++)
		add_cause(json, cause, false);
	tdat_json_end_array(json);
	add_stretches(json, account);
	add_wakes(json, account);
	add_spans(json, account);
	tdat_json_end_object(json);
}

static void add_sum(struct tdat_json *json, const struct tdat_cause_sum *sum,
		    const struct tdat_reader *reader)
{
	const struct tdat_cause *cause;

	tdat_json_begin_object(json, NULL);
	tdat_json_string(json, "kind", tdat_latency_kind_info(sum->view->kind)->name);
	tdat_json_string(json, "instance", tdat_reader_instance(reader, sum->view->instance)->name);
	tdat_json_string(json, "unit", sum->in_nanoseconds ? "ns" : "ticks");
	tdat_json_uint(json, "count", sum->count);
	tdat_json_uint(json, "length", sum->length);
	tdat_json_begin_array(json, "causes");
	for (size_t i = 0; (cause = tdat_sum_cause(sum, i)); i++)
		add_cause(json, cause, true);
	tdat_json_end_array(json);
	tdat_json_end_object(json);
}

void tdat_explanation_print_json(const struct tdat_explanation *explanation,
				 const struct tdat_reader *reader, FILE *stream)
{
	struct tdat_json json = { .stream = stream, .indent = true };
	const struct tdat_account *account;
	const struct tdat_cause_sum *sum;

	tdat_json_begin_object(&json, NULL);
	tdat_json_bool(&json, "damaged", tdat_reader_damaged(reader));
	tdat_json_begin_array(&json, "accounts");
	for (size_t i = 0; (account = tdat_explanation_account(explanation, i)); i++)
		add_account(&json, account, reader);
	tdat_json_end_array(&json);
	tdat_json_begin_array(&json, "sums");
	for (size_t i = 0; (sum = tdat_explanation_sum(explanation, i)); i++)
		add_sum(&json, sum, reader);
	tdat_json_end_array(&json);
	tdat_json_end_object(&json);
}
