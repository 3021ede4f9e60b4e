// SPDX-License-Identifier: MIT
/* tdat agent: let a host trace this machine. */
#include "net/guest/link.h"
#include "record/remote/remote.h"

/* Only one can trace at a time. The others learn why they cannot. */
#define MAX_SESSIONS 4

struct args {
	uint32_t port;
	const char *client;
	struct server_opts server;
};

static struct tdat_error *allow_cid(void *allowed, const char *value)
{
	long long cid;

	return parse_number(value, 0, VMADDR_CID_ANY - 1, &cid)
		       ?: array_append((struct address_list *)allowed,
				       address_of_vsock((uint32_t)cid, 0));
}

static const struct flag flags[] = {
	{ 'p', "port", "PORT", "the port (default: 823); 0 picks a free one",
	  FLAG_MEMBER(flag_set_port, uint32_t, struct args, port) },
	{ 'N', NULL, "CLIENT", "use TCP, not vsock, and let the host CLIENT in",
	  FLAG_STRING(struct args, client) },
	{ 'P', NULL, "CID", "on vsock, let in the machine CID instead of the host",
	  FLAG_MEMBER(allow_cid, struct address_list, struct args, server.allowed) },
	{ 'D', NULL, NULL, "go into the background", FLAG_BOOL(struct args, server.detach) },
	{ 'l', NULL, "FILE", "append the messages to FILE",
	  FLAG_STRING(struct args, server.log_path) },
	FLAG_LOG_LEVEL,
	FLAG_IGNORED(0, "debug", NULL),
	FLAG_IGNORED(0, "notimeout", NULL),
	{ 0 },
};

/* Loopback is not let in unasked: any user of this machine could trace all of it. */
static struct tdat_error *admit_over_vsock(struct server_opts *server, uint32_t port)
{
	struct tdat_error *err;

	if (!server->allowed.count &&
	    (err = array_append(&server->allowed, address_of_vsock(VMADDR_CID_HOST, 0))))
		return err;
	return array_append(&server->places,
			    address_with_port(address_of_vsock(VMADDR_CID_ANY, 0), port));
}

/* IPv4 is preferred, as in trace-cmd. For a client on loopback, the port stays on loopback. */
static struct tdat_error *admit_client(struct server_opts *server, const char *name, uint32_t port)
{
	struct tdat_error *err = address_resolve(name, port, &server->allowed);
	const struct address *client = server->allowed.items;
	bool ipv4;

	if (err)
		return tdat_error_prefix(err, "cannot find the client");
	tdat_array_for_each(address, &server->allowed)
		if (address->any.sa_family == AF_INET)
			client = address;
	ipv4 = client->any.sa_family == AF_INET;
	if (address_is_loopback(client))
		return address_resolve(ipv4 ? "127.0.0.1" : "::1", port, &server->places);
	return address_resolve(ipv4 ? "0.0.0.0" : "::", port, &server->places);
}

static enum status serve_host(const void *record, struct connection *connection)
{
	return record_for_host(record, connection);
}

static enum status check_and_serve(struct args *args, char **operands)
{
	if (*operands)
		return cli_usage_error(&agent_command, "unexpected operand '%s'", *operands);
	if (args->client && args->server.allowed.count)
		return cli_usage_error(&agent_command, "give only one of -N and -P");
	return cli_finish(args->client ? admit_client(&args->server, args->client, args->port)
				       : admit_over_vsock(&args->server, args->port))
		       ?: serve(&args->server);
}

static enum status run(int argc, char **argv)
{
	struct args args = {
		.port = AGENT_PORT,
		.server = { .max_connections = MAX_SESSIONS,
			    .serve = serve_host,
			    .context = &record_command },
	};
	char **operands;
	enum status status = flags_parse(&agent_command, argc, argv, &args, &operands)
				     ?: check_and_serve(&args, operands);

	server_opts_release(&args.server);
	return status;
}

const struct command agent_command = {
	.name = "agent",
	.summary = "let a host trace this machine",
	.synopsis = "[-p PORT] [-N CLIENT | -P CID...] [-D]",
	.examples = "tdat agent\n"
		    "tdat agent -N 192.0.2.1 -p 7000",
	.flags = flags,
	.run = run,
};
