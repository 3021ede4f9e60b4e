// SPDX-License-Identifier: MIT
/* tdat snapshot: take, print, clear or free the kernel's snapshot. */
#include <errno.h>

#include "tracefs/control.h"

struct args {
	bool take, clear, free;
	long long cpu;
	const char *instance;
};

static const struct flag flags[] = {
	{ 's', NULL, NULL, "take a snapshot", FLAG_BOOL(struct args, take) },
	{ 'r', NULL, NULL, "empty the snapshot", FLAG_BOOL(struct args, clear) },
	{ 'f', NULL, NULL, "free the snapshot's memory", FLAG_BOOL(struct args, free) },
	{ 'c', NULL, "CPU", "only that of one CPU",
	  FLAG_MEMBER(flag_set_cpu, long long, struct args, cpu) },
	{ 'B', NULL, "NAME", "that of the instance NAME", FLAG_STRING(struct args, instance) },
	{ 0 },
};

/* What the snapshot file takes for the flag, or NULL to print it. */
static const char *request_of(const struct args *args)
{
	if (args->take)
		return "1";
	if (args->clear)
		return "2";
	return args->free ? "0" : NULL;
}

static struct tdat_error *snapshot(const struct args *args)
{
	AUTO_CONTROL struct instance instance = { 0 };
	const char *request = request_of(args);
	struct file_name file;
	struct tdat_error *err;

	if ((err = control_open(&instance, args->instance, request ? W_OK : R_OK)) ||
	    (err = control_buffer_file(&instance, args->cpu, "snapshot", &file)))
		return err;
	if (!request)
		return control_print(&instance, file.text);
	err = instance_write(&instance, file.text, request);
	if (!err || !args->take || args->cpu < 0 || tdat_error_errno(err) != EINVAL)
		return err;
	tdat_error_free(err);
	return tdat_error_new(TDAT_ERR_UNSUPPORTED, "this kernel takes no snapshot of one CPU: "
						    "that needs CONFIG_RING_BUFFER_ALLOW_SWAP");
}

static enum status run(int argc, char **argv)
{
	struct args args = { .cpu = -1 };
	enum status status = control_parse(&snapshot_command, argc, argv, &args);

	if (status != STATUS_OK)
		return status;
	if (args.take + args.clear + args.free > 1)
		return cli_usage_error(&snapshot_command, "give only one of -s, -r and -f");
	if (args.free && args.cpu >= 0)
		return cli_usage_error(&snapshot_command,
				       "-f frees the snapshot of all CPUs, and cannot go with -c");
	return cli_finish(snapshot(&args));
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "take, print, clear or free the kernel's snapshot",
	.synopsis = "[-s | -r | -f] [-c CPU] [-B NAME]",
	.examples = "tdat snapshot -s\n"
		    "tdat snapshot | less",
	.flags = flags,
	.run = run,
};
