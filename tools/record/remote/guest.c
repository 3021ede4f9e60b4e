// SPDX-License-Identifier: MIT
#include "record/remote/guest.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/file.h>

#include "net/connect.h"
#include "net/guest/machine.h"

#define MAX_FRAME_SIZE (64U << 20)
#define MESSAGE_PREFIX "tdat: "

static bool is_number(const char *text)
{
	return *text && !text[strspn(text, "0123456789")];
}

/* The agent is [NAME]@CID, CID, a machine of libvirt or a host, and then maybe :PORT. */
static struct tdat_error *locate_agent(struct guest *guest)
{
	uint32_t port = AGENT_PORT, known_cid;
	struct tdat_error *err;
	long long cid;
	char *at;

	if ((err = split_host_and_port(guest->request->agent, &guest->name, &port)))
		return err;
	if ((at = strrchr(guest->name, '@')) || is_number(guest->name)) {
		if ((err = parse_number(at ? at + 1 : guest->name, 0, UINT32_MAX, &cid)))
			return err;
		if (at == guest->name)
			memmove(at, at + 1, strlen(at));
		else if (at)
			*at = '\0';
		return array_append(&guest->places, address_of_vsock((uint32_t)cid, port));
	}
	if ((err = machine_check_name(guest->name)))
		return err;
	if (!strpbrk(guest->name, ".:") && machine_find_cid(guest->name, &known_cid))
		return array_append(&guest->places, address_of_vsock(known_cid, port));
	return tdat_error_prefix(address_resolve(guest->name, port, &guest->places),
				 "cannot find the guest or host");
}

/* trace.dat gives trace-NAME.dat. */
struct tdat_error *guest_create_part(struct guest *guest)
{
	const char *output = guest->plan->output, *base = basename(output);
	const char *dot = strrchr(base, '.'),
		   *suffix = dot && dot != base ? dot : strchr(base, '\0');
	struct plan own = *guest->plan;

	if (asprintf(&guest->path, "%.*s-%s%s", (int)(suffix - output), output, guest->name,
		     suffix) < 0) {
		guest->path = NULL;
		return tdat_error_nomem();
	}
	own.output = guest->path;
	return part_file_open(&guest->part, &own);
}

struct tdat_error *guest_open(struct guest *guest, const struct plan *plan,
			      const struct guest_request *request, int stop_fd)
{
	struct tdat_error *err;

	*guest = (struct guest){
		.plan = plan,
		.request = request,
		.part.fd = -1,
		.end_fd = eventfd(0, EFD_CLOEXEC),
		.sync_end_fd = eventfd(0, EFD_CLOEXEC),
	};
	channel_init(&guest->control, -1, stop_fd);
	channel_init(&guest->sync.channel, -1, stop_fd);
	if (guest->end_fd < 0 || guest->sync_end_fd < 0)
		return tdat_error_system(errno, "cannot prepare to wait");
	if ((err = tdat_buffer_error(&request->words)) || (err = locate_agent(guest)))
		return err;
	if (request->name) {
		free(guest->name);
		if (!(guest->name = strdup(request->name)))
			return tdat_error_nomem();
	}
	guest->assembly.name = guest->name;
	return machine_check_name(guest->name);
}

void guest_close(struct guest *guest)
{
	inflow_release(&guest->inflow);
	assembly_release(&guest->assembly);
	tdat_checker_close(guest->checker);
	close_variable(&guest->control.fd);
	close_variable(&guest->sync.channel.fd);
	close_variable(&guest->end_fd);
	close_variable(&guest->sync_end_fd);
	if (guest->part.fd >= 0)
		part_file_dispose(&guest->part, guest->started);
	part_file_close(&guest->part);
	address_list_release(&guest->places);
	free(guest->shift.samples.items);
	free(guest->path);
	free(guest->name);
}

static struct tdat_error *start_thread(struct guest_thread *thread, void *(*work)(void *),
				       struct guest *guest)
{
	int failure = pthread_create(&thread->id, NULL, work, guest);

	thread->runs = !failure;
	return failure ? tdat_error_system(failure, "cannot start a thread") : NULL;
}

static struct tdat_error *end_thread(struct guest_thread *thread, int end_fd)
{
	if (!thread->runs)
		return NULL;
	eventfd_write(end_fd, 1);
	pthread_join(thread->id, NULL);
	thread->runs = false;
	return TDAT_TAKE(thread->failure);
}

/* What an earlier recording has left in a FIFO would pass for the start of this one. */
static struct tdat_error *open_fifos(struct guest *guest)
{
	struct tdat_error *err;
	unsigned int count = 0;
	char stale[PIPE_BUF];

	while (!guest->plan->remote.no_fifos &&
	       !access(machine_fifo(guest->name, count, ".out").text, R_OK))
		count++;
	if (!count || (err = inflow_init(&guest->inflow, INFLOW_FIFOS, count)))
		return count ? err : NULL;
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		const struct fifo_path path = machine_fifo(guest->name, cpu, ".out");
		const int fd = open(path.text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if ((guest->inflow.inlets[cpu].fd = fd) < 0)
			return tdat_error_system(errno, "cannot open %s", path.text);
		if (flock(fd, LOCK_EX | LOCK_NB))
			return tdat_error_new(TDAT_ERR_SYSTEM, "another recording is reading %s",
					      path.text);
		while (read(fd, stale, sizeof(stale)) > 0)
			continue;
	}
	return NULL;
}

/* Guests without a traced host are still brought into line, unless each is to convert its times. */
static bool compares_clocks(const struct plan *plan, const struct stage *stage)
{
	return plan->remote.sync_interval_ms >= 0 &&
	       (stage->writer || (plan->remote.guests.count > 1 && !plan->date && !plan->tsc2nsec));
}

static bool counts_ticks(const char *clock)
{
	static const char *const names[] = { "counter", "uptime", "ppc-tb", TSC_CLOCK,
					     SCALED_TSC_CLOCK };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(clock, names[i]))
			return true;
	return false;
}

/* A shift has no scale. */
static struct tdat_error *check_comparable(const char *own, const char *hosts)
{
	if (!strcmp(own, hosts) || (!counts_ticks(own) && !counts_ticks(hosts)))
		return NULL;
	return tdat_error_new(TDAT_ERR_ARGUMENT,
			      "its clock %s cannot be shifted to the host's %s: leave its -C out, "
			      "or give --tsync-interval -1",
			      own, hosts);
}

/* The flags for the guest's clock, and for what its times do not get from the host's trace. */
static struct tdat_error *put_time_flags(const struct guest *guest, const struct stage *stage,
					 struct tdat_buffer *words)
{
	const struct plan *plan = guest->plan;
	const char *hosts = plan->ftrace.instances.items->clock;
	TDAT_AUTO(tdat_freep) char *clocks = NULL;
	const bool compares = compares_clocks(plan, stage);
	struct tdat_error *err;

	if (stage->instance && (err = instance_read(stage->instance, "trace_clock", &clocks)))
		return err;
	if (clocks && strchr(clocks, '[')) {
		hosts = strchr(clocks, '[') + 1;
		*strchrnul(hosts, ']') = '\0';
	}
	if (hosts && !guest->request->clock) {
		tdat_buffer_put_string(words, "-C");
		tdat_buffer_put_string(words, hosts);
	}
	if (compares && (err = check_comparable(guest->request->clock ?: hosts ?: "local",
						stage->writer && hosts ? hosts : "mono")))
		return err;
	if (compares && stage->writer)
		return NULL;
	if (plan->date)
		tdat_buffer_put_string(words, "--date");
	if (plan->tsc2nsec)
		tdat_buffer_put_string(words, "--tsc2nsec");
	if (plan->time_offset) {
		tdat_buffer_printf(words, "--ts-offset=%" PRId64, plan->time_offset);
		tdat_buffer_put_zeros(words, 1);
	}
	return NULL;
}

static struct tdat_error *send_request(struct guest *guest, const struct stage *stage,
				       struct tdat_buffer *words)
{
	struct message request = {
		.type = MESSAGE_REQUEST,
		.flags = MESSAGE_FLAG_STREAM | (guest->inflow.count ? MESSAGE_FLAG_FIFOS : 0),
		.trace_id = stage->trace_id,
	};

	if (compares_clocks(guest->plan, stage))
		request.methods = HOST_METHODS;
	tdat_buffer_put(words, guest->request->words.data, guest->request->words.size);
	request.arguments = tdat_buffer_span(words);
	return tdat_buffer_error(words) ?: channel_send(&guest->control, &request);
}

static struct tdat_error *connect_inlets(struct guest *guest, const struct message *message,
					 bool uses_fifos)
{
	struct inflow *inflow = &guest->inflow;
	struct tdat_span ports = message->payload;
	struct tdat_error *err;

	if (uses_fifos && inflow->count < message->cpu_count)
		return tdat_error_new(
			TDAT_ERR_ARGUMENT,
			"it has %u CPUs, but there are %u FIFOs: run tdat setup-guest, "
			"or give --no-fifos",
			message->cpu_count, inflow->count);
	if (uses_fifos) {
		while (inflow->count > message->cpu_count)
			close(inflow->inlets[--inflow->count].fd);
		return NULL;
	}
	inflow_release(inflow);
	err = inflow_init(inflow, INFLOW_SOCKETS, message->cpu_count);
	for (unsigned int i = 0; !err && i < inflow->count; i++)
		err = connect_to_port(guest->control.fd, ports_next(&ports), &inflow->inlets[i].fd);
	return err;
}

static struct tdat_error *take_stream(void *context, unsigned int index, struct inlet *inlet)
{
	const struct tdat_span bytes = tdat_buffer_span(&inlet->bytes);
	struct guest *guest = context;

	inlet->bytes.size = 0;
	return tdat_error_prefix(patient_write(guest->part.fd, bytes), "%s", guest->part.path)
		       ?: tdat_checker_feed(guest->checker, bytes);
}

static void *receive(void *context)
{
	struct guest *guest = context;

	guest->receiver.failure = inflow_run(&guest->inflow, guest->end_fd, guest->control.stop_fd);
	/* After a failure, the agent must not wait for us to read. */
	for (unsigned int i = 0; i < guest->inflow.count; i++)
		close_variable(&guest->inflow.inlets[i].fd);
	if (guest->is_expected_to_trace)
		cli_warning("%s: its recording has ended early", guest->name);
	guest->has_ended = true;
	kill(getpid(), SIGCHLD);
	return NULL;
}

static struct tdat_error *receive_stream(struct guest *guest, const struct message *ports)
{
	const struct tdat_checker_opts opts = { sizeof(opts), .max_frame_size = MAX_FRAME_SIZE };
	struct tdat_span first = ports->payload;
	struct tdat_error *err;

	if (ports->cpu_count != 1)
		return tdat_error_new(TDAT_ERR_DAMAGED, "it offers several ports for one stream");
	if ((err = connect_inlets(guest, ports, !ports_next(&first))) ||
	    (err = tdat_checker_create(&opts, &guest->checker)))
		return err;
	guest->inflow.take = take_stream;
	guest->inflow.context = guest;
	return start_thread(&guest->receiver, receive, guest);
}

static struct tdat_error *receive_pages(struct guest *guest)
{
	struct tdat_error *err;

	if ((err = assembly_receive_head(&guest->assembly, &guest->control)) ||
	    (err = assembly_begin(&guest->assembly, &guest->inflow, guest->part.fd)))
		return err;
	return start_thread(&guest->receiver, receive, guest);
}

/* The last round comes after the word to end. */
static void *measure(void *context)
{
	struct guest *guest = context;
	struct pollfd end = { .fd = guest->sync_end_fd, .events = POLLIN };
	struct tdat_error *err = NULL;

	while (!err && !end.revents) {
		poll(&end, 1, guest->plan->remote.sync_interval_ms ?: -1);
		err = sync_measure(&guest->sync, &guest->shift);
	}
	guest->measurer.failure = err ?: sync_dismiss(&guest->sync);
	shutdown(guest->sync.channel.fd, SHUT_RDWR);
	return NULL;
}

static struct tdat_error *start_measuring(struct guest *guest, const struct message *response,
					  const struct stage *stage)
{
	struct tdat_error *err;

	if (!compares_clocks(guest->plan, stage))
		return NULL;
	if (!*response->method) {
		cli_warning("%s: its times stay its own, since its agent does not compare clocks",
			    guest->name);
		return NULL;
	}
	guest->sync.instance = stage->instance;
	guest->sync.clock = stage->writer ? guest->plan->perf.clock : CLOCK_MONOTONIC;
	if ((err = connect_to_port(guest->control.fd, response->sync_port,
				   &guest->sync.channel.fd)) ||
	    (err = sync_measure(&guest->sync, &guest->shift)))
		return tdat_error_prefix(err, "cannot compare the clocks");
	return start_thread(&guest->measurer, measure, guest);
}

/* tdat's agent sends its own messages along, as lines. */
static void relay(const struct guest *guest, struct tdat_span text)
{
	TDAT_AUTO(tdat_freep) char *lines = text.size ? strndup(text.data, text.size) : NULL;

	for (char *rest = lines, *line; (line = next_line(&rest));)
		if (!strncmp(line, MESSAGE_PREFIX, strlen(MESSAGE_PREFIX)))
			cli_message("%s: %s", guest->name, line + strlen(MESSAGE_PREFIX));
}

static struct tdat_error *hear(struct guest *guest, struct message *message)
{
	struct tdat_error *err = channel_receive(&guest->control, message);

	if (err || (message->type != MESSAGE_REFUSAL && message->type != MESSAGE_CLOSED))
		return err;
	relay(guest, message->payload);
	return message->type == MESSAGE_CLOSED
		       ? NULL
		       : tdat_error_new(TDAT_ERR_UNSUPPORTED, "its agent has given up");
}

static struct tdat_error *expect(struct guest *guest, enum message_type type,
				 struct message *message)
{
	return hear(guest, message) ?: message_require(message, type);
}

/* An agent says nothing to a machine that it does not let in. */
static struct tdat_error *ask(struct guest *guest, const struct stage *stage,
			      struct tdat_buffer *words, struct message *answer)
{
	const struct endpoint agent = address_text(guest->places.items);
	struct tdat_error *err;

	if (!(err = connect_to_any(&guest->places, agent.text, &guest->control.fd)) &&
	    !(err = send_request(guest, stage, words)) && !(err = hear(guest, answer)))
		return NULL;
	if (tdat_error_code(err) != TDAT_ERR_TRUNCATED && tdat_error_errno(err) != ECONNRESET)
		return err;
	tdat_error_free(err);
	return tdat_error_new(
		TDAT_ERR_NOT_FOUND,
		"%s gives no answer: is an agent there, and does its -N or -P let this machine in?",
		agent.text);
}

struct tdat_error *guest_start(struct guest *guest, const struct stage *stage)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer words = { 0 };
	struct message message;
	struct tdat_error *err;

	guest->host_id = stage->trace_id;
	if ((err = put_time_flags(guest, stage, &words)) || (err = open_fifos(guest)) ||
	    (err = ask(guest, stage, &words, &message)))
		return err;
	if (message.type == MESSAGE_PORTS)
		err = receive_stream(guest, &message) ?: expect(guest, MESSAGE_RESPONSE, &message);
	else if (!(err = message_require(&message, MESSAGE_RESPONSE)))
		err = connect_inlets(guest, &message, message.flags & MESSAGE_FLAG_FIFOS);
	if (err)
		return err;
	guest->trace_id = message.trace_id;
	guest->shift.cpu_count = message.cpu_count;
	if ((err = start_measuring(guest, &message, stage)))
		return err;
	return guest->checker ? expect(guest, MESSAGE_DATA_END, &message) : receive_pages(guest);
}

void guest_stop(struct guest *guest)
{
	struct tdat_error *err = end_thread(&guest->measurer, guest->sync_end_fd);

	if (err && guest->started && !guest->has_ended)
		cli_warning("%s: its clock was not compared up to the end: %s", guest->name,
			    tdat_error_message(err));
	tdat_error_free(err);
	guest->is_expected_to_trace = false;
	/* An agent that has gone has said why, which is read next. */
	if (guest->receiver.runs)
		tdat_error_free(channel_signal(&guest->control, MESSAGE_CLOSE));
}

struct tdat_error *guest_await_end(struct guest *guest)
{
	struct tdat_error *err = NULL;
	struct message last;

	/* The last message comes after all data, which may take long on a slow link. */
	guest->control.pulse = &guest->inflow.reads;
	if (guest->started)
		err = expect(guest, MESSAGE_CLOSED, &last);
	close_variable(&guest->control.fd);
	err = tdat_error_first(end_thread(&guest->receiver, guest->end_fd), err);
	if (guest->assembly.writer)
		return assembly_end(&guest->assembly, &guest->inflow, err);
	if (!err && guest->started && !tdat_checker_totals(guest->checker)->ended)
		return tdat_error_new(TDAT_ERR_TRUNCATED, "its stream has no end");
	return err;
}
