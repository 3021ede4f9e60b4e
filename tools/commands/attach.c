// SPDX-License-Identifier: MIT
/* tdat attach: tie a guest's trace to its host's, when the two were recorded apart. */
#include <errno.h>
#include <limits.h>
#include <sys/random.h>
#include <sys/stat.h>

#include "cli/flags.h"
#include "net/guest/link.h"
#include "net/wire/message.h"

#define MAX_FRACTION_BITS 63

struct trace {
	const char *path;
	struct tdat_reader *reader;
	uint64_t id;
	struct additions additions;
};

/* A thread of the host, and the virtual CPU that it has been seen to run. */
struct runner {
	pid_t pid;
	int64_t vcpu_id; /* -1 until then */
};

struct args {
	long long cpu_count;
	TDAT_ARRAY(struct clock_sample) shifts;
	TDAT_ARRAY(struct runner) runners;
	struct trace host, guest;
};

static struct tdat_error *set_cpu_count(void *args, const char *value)
{
	return parse_number(value, 1, MESSAGE_MAX_CPUS, &((struct args *)args)->cpu_count);
}

static struct tdat_error *add_shift(void *target, const char *value)
{
	uint64_t numbers[] = { 0, 1, 0, 0 };
	struct args *args = target;
	char *rest = (char *)value;

	errno = 0;
	for (size_t i = 0; i < ARRAY_SIZE(numbers) && *rest; i++) {
		if (*rest != ',')
			numbers[i] = strtoull(rest, &rest, 0);
		if (*rest != ',')
			break;
		rest++;
	}
	if (!*value || *rest || errno || (int64_t)numbers[1] <= 0 || numbers[2] > MAX_FRACTION_BITS)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "'%s' is not OFFSET[,SCALE[,BITS[,TIME]]]",
				      value);
	return array_append(&args->shifts, ((struct clock_sample){ numbers[3], (int64_t)numbers[0],
								   numbers[1], numbers[2] }));
}

static const struct flag flags[] = {
	{ 'c', NULL, "N", "the guest's CPUs (default: as many as its trace has)",
	  FLAG_CALL(set_cpu_count) },
	{ 's', NULL, "OFFSET[,SCALE[,BITS[,TIME]]]",
	  "how a CPU's time becomes the host's; the last is for all others", FLAG_CALL(add_shift) },
	{ 0 },
};

/* A file that is compressed as a whole would be replaced by one of another kind. */
static struct tdat_error *check_rewritable(const struct trace *trace)
{
	struct stat status;

	if (!stat(trace->path, &status) && S_ISREG(status.st_mode) &&
	    (uint64_t)status.st_size == tdat_reader_info(trace->reader)->size)
		return NULL;
	return tdat_error_new(TDAT_ERR_ARGUMENT,
			      "%s is not a plain trace.dat file: make one with tdat convert",
			      trace->path);
}

/* A trace that has no id gets one. */
static struct tdat_error *open_trace(struct trace *trace, const char *path)
{
	const struct tdat_open_opts opts = { .size = sizeof(opts), .on_warning = cli_show_warning };
	struct tdat_error *err = tdat_reader_open(path, &opts, &trace->reader);
	const struct tdat_option *id;

	if (err)
		return err;
	trace->path = path;
	if ((err = check_rewritable(trace)))
		return err;
	trace->additions.big_endian = tdat_reader_info(trace->reader)->big_endian;
	if ((id = find_option(trace->reader, TDAT_ID_TRACEID)) &&
	    id->payload.size >= sizeof(trace->id) &&
	    (trace->id = tdat_load64(id->payload.data, trace->additions.big_endian)))
		return NULL;
	if (getrandom(&trace->id, sizeof(trace->id), 0) < 0)
		return tdat_error_system(errno, "cannot make an id for %s", path);
	return add_trace_id(&trace->additions, trace->id);
}

static const char *clock_of(const struct trace *trace)
{
	const char *clock = tdat_reader_instance(trace->reader, 0)->clock;

	return strcmp(clock, "tsc2nsec") ? clock : "x86-tsc";
}

static struct tdat_error *check_pair(const struct args *args)
{
	const char *host = clock_of(&args->host), *guest = clock_of(&args->guest);

	if (args->host.id == args->guest.id)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the two traces are of one recording");
	if (!strcmp(host, "x86-tsc") != !strcmp(guest, "x86-tsc"))
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"the host's clock is %s and the guest's is %s: record both with "
			"-C x86-tsc",
			host, guest);
	if (find_option(args->guest.reader, TDAT_ID_TSC2NSEC) &&
	    !find_option(args->host.reader, TDAT_ID_TSC2NSEC))
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"the guest's times are seconds and the host's are ticks: record the host "
			"with --tsc2nsec");
	return NULL;
}

/* Returns how many threads this has settled. */
static size_t note_runner(struct args *args, const struct tdat_event *event,
			  const struct tdat_field *vcpu_id)
{
	size_t settled = 0;

	tdat_array_for_each(runner, &args->runners) {
		if (runner->pid == tdat_event_pid(event) && runner->vcpu_id < 0) {
			runner->vcpu_id = (uint32_t)tdat_field_uint(vcpu_id, event);
			settled++;
		}
	}
	return settled;
}

static struct tdat_error *watch_runners(struct args *args)
{
	struct tdat_reader *host = args->host.reader;
	size_t missing = MIN(args->runners.count, (size_t)args->cpu_count);
	const struct tdat_field *vcpu_id = NULL;
	const struct tdat_type *type = NULL;
	const struct tdat_event *event;
	struct tdat_cursor *cursor;
	struct tdat_error *err = tdat_reader_find_type(host, NULL, "kvm_entry", &type);

	if (err) {
		tdat_error_free(err);
		err = tdat_reader_find_type(host, NULL, "kvm_exit", &type);
	}
	if (err || (err = tdat_type_find_field(type, "vcpu_id", &vcpu_id)))
		return tdat_error_prefix(err, "the host must be recorded with -e kvm_entry");
	if ((err = tdat_cursor_open(host, NULL, &cursor)))
		return err;
	while (missing && !(err = tdat_cursor_next(cursor, &event)) && event)
		if (tdat_event_is(event, type))
			missing -= MIN(missing, note_runner(args, event, vcpu_id));
	tdat_cursor_close(cursor);
	return err;
}

/* KVM's ids may have gaps. They then tell a CPU's number only by their order among all. */
static struct tdat_error *number_runners(const struct args *args, pid_t *threads)
{
	long long seen = 0;
	bool has_gaps = false;

	tdat_array_for_each(runner, &args->runners) {
		seen += runner->vcpu_id >= 0;
		has_gaps |= runner->vcpu_id >= args->cpu_count;
	}
	if (!seen || (has_gaps && seen != args->cpu_count))
		return tdat_error_new(
			TDAT_ERR_NOT_FOUND,
			"%s shows those threads running %lld of the guest's %lld CPUs",
			args->host.path, seen, args->cpu_count);
	for (long long cpu = 0; cpu < args->cpu_count; cpu++)
		threads[cpu] = -1;
	tdat_array_for_each(runner, &args->runners) {
		size_t rank = 0;

		tdat_array_for_each(other, &args->runners)
			rank += other->vcpu_id >= 0 && other->vcpu_id < runner->vcpu_id;
		if (runner->vcpu_id >= 0)
			threads[has_gaps ? rank : (size_t)runner->vcpu_id] = runner->pid;
	}
	return NULL;
}

static bool knows_guest(const struct trace *host, uint64_t id)
{
	const struct tdat_option *option;

	for (size_t i = 0; (option = tdat_reader_option(host->reader, i)); i++) {
		struct tdat_span rest = option->payload;

		if (option->id == TDAT_ID_GUEST && words_next(&rest) && rest.size >= sizeof(id) &&
		    tdat_load64(rest.data, host->additions.big_endian) == id)
			return true;
	}
	return false;
}

static struct tdat_error *describe_guest(struct args *args)
{
	TDAT_AUTO(tdat_freep) pid_t *threads = calloc((size_t)args->cpu_count, sizeof(*threads));
	struct tdat_error *err;

	if (knows_guest(&args->host, args->guest.id))
		return NULL;
	if (!threads)
		return tdat_error_nomem();
	if ((err = watch_runners(args)) || (err = number_runners(args, threads)))
		return err;
	return add_guest(&args->host.additions, "", args->guest.id, threads,
			 (unsigned int)args->cpu_count);
}

/* Readers ignore the scale of a lone sample, so each CPU gets two that are alike. */
static struct tdat_error *describe_clocks(struct args *args)
{
	const unsigned int traced = tdat_reader_info(args->guest.reader)->cpu_count;
	struct time_shift shift = { .cpu_count = MAX((unsigned int)args->cpu_count, traced) };
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < 2 * (size_t)shift.cpu_count; i++) {
		struct clock_sample sample =
			args->shifts.items[MIN(i % shift.cpu_count, args->shifts.count - 1)];

		sample.time += i / shift.cpu_count;
		err = array_append(&shift.samples, sample);
	}
	if (!err)
		err = add_time_shift(&args->guest.additions, args->host.id, &shift);
	free(shift.samples.items);
	return err
		       ?: add_corrections(&args->guest.additions, args->host.reader,
					  args->guest.reader);
}

static struct tdat_error *rewrite(const struct trace *trace)
{
	const struct tdat_file_info *info = tdat_reader_info(trace->reader);
	const struct tdat_output_opts opts = {
		.size = sizeof(opts),
		.container = info->container,
		.compression = info->compression,
		.on_warning = cli_show_warning,
		.options = trace->additions.options.items,
		.option_count = trace->additions.options.count,
	};

	return opts.option_count ? tdat_convert(trace->reader, trace->path, &opts) : NULL;
}

static struct tdat_error *attach(struct args *args, const char *host, const char *guest)
{
	struct tdat_error *err;

	if ((err = open_trace(&args->host, host)) || (err = open_trace(&args->guest, guest)) ||
	    (err = check_pair(args)))
		return err;
	if (!args->cpu_count)
		args->cpu_count = MAX(tdat_reader_info(args->guest.reader)->cpu_count, 1);
	if ((err = describe_guest(args)) || (err = describe_clocks(args)))
		return err;
	return rewrite(&args->guest) ?: rewrite(&args->host);
}

static enum status check_and_attach(struct args *args, char **operands)
{
	struct tdat_error *err = NULL;
	long long pid;

	if (!operands[0] || !operands[1] || !operands[2])
		return cli_usage_error(
			&attach_command,
			"name the host's trace, the guest's, and the guest's threads");
	if (!args->shifts.count)
		return cli_usage_error(&attach_command, "give the offset of the clocks with -s");
	for (char **word = operands + 2; !err && *word; word++)
		err = parse_number(*word, 1, INT_MAX, &pid)
			      ?: array_append(&args->runners, ((struct runner){ (pid_t)pid, -1 }));
	return cli_conclude(&attach_command, err)
		       ?: cli_finish(attach(args, operands[0], operands[1]));
}

static enum status run(int argc, char **argv)
{
	struct args args = { 0 };
	char **operands;
	enum status status = flags_parse(&attach_command, argc, argv, &args, &operands)
				     ?: check_and_attach(&args, operands);

	tdat_reader_close(args.host.reader);
	tdat_reader_close(args.guest.reader);
	additions_release(&args.host.additions);
	additions_release(&args.guest.additions);
	free(args.shifts.items);
	free(args.runners.items);
	return status;
}

const struct command attach_command = {
	.name = "attach",
	.summary = "tie a guest's trace to its host's",
	.synopsis = "-s OFFSET [FLAG...] HOST-FILE GUEST-FILE PID...",
	.examples = "tdat attach -s 81234567890 host.dat guest.dat $(ls /proc/4242/task)",
	.flags = flags,
	.run = run,
};
