// SPDX-License-Identifier: MIT
/* tdat listen: collect recordings from the network. */
#include <errno.h>
#include <fcntl.h>

#include "cli/flags.h"
#include "net/listen/connection.h"

#define MAX_SETTING 65535
#define NO_PORT UINT32_MAX

struct args {
	uint32_t port;
	const char *address;
	bool over_vsock;
	struct listen_opts listen;
	struct server_opts server;
};

static struct tdat_error *set_positive(void *target, const char *value)
{
	long long number = 0;
	struct tdat_error *err = parse_number(value, 1, MAX_SETTING, &number);

	*(unsigned int *)target = (unsigned int)number;
	return err;
}

static const struct flag flags[] = {
	{ 'p', "port", "PORT", "the port; 0 picks a free one",
	  FLAG_MEMBER(flag_set_port, uint32_t, struct args, port) },
	{ 'd', "directory", "DIR", "where the files go (default: the current directory)",
	  FLAG_STRING(struct args, listen.directory) },
	{ 'o', NULL, "NAME", "what their names start with (default: trace)",
	  FLAG_STRING(struct args, listen.prefix) },
	{ 0, "bind", "ADDRESS", "the address to listen on (default: 127.0.0.1)",
	  FLAG_STRING(struct args, address) },
	{ 'V', NULL, NULL, "listen on vsock, for this machine's guests",
	  FLAG_BOOL(struct args, over_vsock) },
	{ 'D', NULL, NULL, "go into the background", FLAG_BOOL(struct args, server.detach) },
	{ 'l', NULL, "FILE", "append the messages to FILE",
	  FLAG_STRING(struct args, server.log_path) },
	{ 0, "max-connections", "N", "serve at most N recorders at once (default: 64)",
	  FLAG_MEMBER(set_positive, unsigned int, struct args, server.max_connections) },
	{ 0, "greeting-timeout", "SECONDS", "drop a peer whose stream has not begun (default: 10)",
	  FLAG_MEMBER(set_positive, unsigned int, struct args, listen.greeting_timeout_s) },
	FLAG_LOG_LEVEL,
	FLAG_IGNORED(0, "debug", NULL),
	{ 0 },
};

static struct tdat_error *check_directory(const char *path)
{
	AUTO_CLOSE int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || access(path, W_OK | X_OK))
		return tdat_error_system(errno, "cannot write to %s", path);
	return NULL;
}

static struct tdat_error *choose_places(struct args *args)
{
	struct address_list *places = &args->server.places;

	if (args->over_vsock)
		return array_append(
			places, address_with_port(address_of_vsock(VMADDR_CID_ANY, 0), args->port));
	return tdat_error_prefix(address_resolve(args->address ?: "127.0.0.1", args->port, places),
				 "cannot listen on the address");
}

static enum status run(int argc, char **argv)
{
	struct args args = {
		.port = NO_PORT,
		.listen = { .directory = ".", .prefix = "trace", .greeting_timeout_s = 10 },
		.server = { .max_connections = 64,
			    .serve = connection_serve,
			    .context = &args.listen },
	};
	char **operands;
	enum status status = flags_parse(&listen_command, argc, argv, &args, &operands);

	if (status != STATUS_OK)
		return status;
	if (*operands)
		return cli_usage_error(&listen_command, "unexpected operand '%s'", *operands);
	if (args.port == NO_PORT)
		return cli_usage_error(&listen_command, "name the port with -p PORT");
	if (args.over_vsock && args.address)
		return cli_usage_error(&listen_command, "give only one of -V and --bind");
	if (!*args.listen.prefix || strchr(args.listen.prefix, '/'))
		return cli_usage_error(&listen_command, "-o takes a name; the directory is -d");
	status = cli_finish(check_directory(args.listen.directory) ?: choose_places(&args))
			 ?: serve(&args.server);
	server_opts_release(&args.server);
	return status;
}

const struct command listen_command = {
	.name = "listen",
	.summary = "collect recordings from the network",
	.synopsis = "-p PORT [-d DIR] [--bind ADDRESS] [FLAG...]",
	.examples = "tdat listen -p 7000 -d traces\n"
		    "tdat listen -p 7000 -d traces --bind 192.0.2.1",
	.flags = flags,
	.run = run,
};
