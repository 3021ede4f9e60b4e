// SPDX-License-Identifier: MIT
/* The flags for other machines. */
#include <limits.h>
#include <stdio.h>

#include "cli/traces/input.h"
#include "net/guest/machine.h"
#include "net/wire/message.h"
#include "record/remote/remote.h"
#include "record/sinks/sink.h"
#include "record/ssh/ssh.h"

/* These are about the host's own work, wherever they stand. */
#define HOST_FLAGS                                                                          \
	" A B name o temp user q verbose date ts-offset file-version compression no-fifos " \
	"tsc2nsec nofifos tsync-interval daemonize pidfile N V proxy "

static struct remote_request *request_of(void *plan)
{
	return &((struct plan *)plan)->remote;
}

struct tdat_error *remote_set_listener(void *plan, const char *address)
{
	request_of(plan)->listener = address;
	request_of(plan)->over_vsock = false;
	return NULL;
}

struct tdat_error *remote_set_vsock_listener(void *plan, const char *address)
{
	request_of(plan)->listener = address;
	request_of(plan)->over_vsock = true;
	return NULL;
}

struct tdat_error *remote_add_guest(void *plan, const char *agent)
{
	struct remote_request *request = request_of(plan);

	request->in_guest = true;
	return array_append(&request->guests, (struct guest_request){ .agent = agent });
}

struct tdat_error *remote_name_guest(void *plan, const char *name)
{
	struct remote_request *request = request_of(plan);

	if (!request->in_guest)
		return tdat_error_new(TDAT_ERR_ARGUMENT,
				      "a name must follow the -A that it is for");
	request->guests.items[request->guests.count - 1].name = name;
	return machine_check_name(name);
}

struct tdat_error *remote_set_sync_interval(void *plan, const char *value)
{
	long long ms = 0;
	struct tdat_error *err = parse_number(value, INT_MIN, INT_MAX, &ms);

	request_of(plan)->sync_interval_ms = (int)ms;
	return err;
}

bool flag_is_among(const struct flag *flag, const char *spellings)
{
	char spelling[NAME_MAX];

	if (flag->letter)
		snprintf(spelling, sizeof(spelling), " %c ", flag->letter);
	else
		snprintf(spelling, sizeof(spelling), " %s ", flag->name);
	return strstr(spellings, spelling) != NULL;
}

void flag_put_words(struct tdat_buffer *words, const struct flag *flag, const char *value)
{
	if (flag->letter) {
		tdat_buffer_put_string(words, (char[]){ '-', flag->letter, '\0' });
		if (value)
			tdat_buffer_put_string(words, value);
	} else {
		tdat_buffer_printf(words, "--%s%s", flag->name, value ? "=" : "");
		tdat_buffer_put_string(words, value ?: "");
	}
}

struct tdat_error *words_to_argv(struct tdat_span words, int *argc, char ***argv)
{
	*argc = (int)words_count(words) + 1;
	if (!(*argv = calloc((size_t)*argc + 1, sizeof(**argv))))
		return tdat_error_nomem();
	for (int i = 1; i < *argc; i++)
		(*argv)[i] = (char *)words_next(&words);
	return NULL;
}

bool remote_divert(void *plan, const struct flag *flag, const char *value)
{
	struct remote_request *request = request_of(plan);
	struct guest_request *guest;

	request->in_guest &= flag->letter != 'B';
	if (!request->in_guest || flag_is_among(flag, HOST_FLAGS))
		return false;
	guest = request->guests.items + request->guests.count - 1;
	if (flag->letter == 'C')
		guest->clock = value;
	flag_put_words(&guest->words, flag, value);
	return true;
}

const char *remote_check(const struct plan *plan)
{
	const struct remote_request *request = &plan->remote;

	if (!request->listener && !request->guests.count)
		return NULL;
	if (ssh_is_involved(plan))
		return "-N, -V and -A cannot go with --ssh";
	if (plan->flight.bytes || plan->flight.ns || plan->rotate.bytes || plan->rotate.ns ||
	    plan->max_kb_per_cpu)
		return "-N, -V and -A cannot go with --flight, --stop-on, --rotate or -m";
	if (request->listener &&
	    (request->guests.count || strcmp(plan->output, DEFAULT_TRACE) != 0))
		return "-N and -V cannot go with -A or -o";
	if (sink_is_stream(plan->output))
		return "-A saves a file for each machine, and cannot write a stream";
	tdat_array_for_each(guest, &request->guests)
		if (!guest->words.size)
			return "nothing to record of a guest: put its -e or -p after its -A";
	return NULL;
}
