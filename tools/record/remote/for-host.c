// SPDX-License-Identifier: MIT
/*
 * One session of tdat agent. The main thread records. Another answers the host's measurements of
 * the clock, and then waits for its CLOSE, which it turns into the signal that ends a recording.
 */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>

#include "net/guest/clock-sync.h"
#include "net/guest/machine.h"
#include "net/sockets.h"
#include "record/plan-flags.h"
#include "record/recording.h"
#include "record/remote/page-sender.h"
#include "record/remote/remote.h"
#include "system/files.h"

#define REQUEST_TIMEOUT_S 10

/* All that a host may ask for. None runs a program, names a file or outlasts the session. */
#define ALLOWED_FLAGS                                                                         \
	" e f R v i T p l n g d D P c C b M O S H r s a q module func-stack max-graph-depth " \
	"subbuf-size cmdlines-size preset profile date ts-offset tsc2nsec poll no-filter "    \
	"recorder-cpus file-version compression verbose debug nosplice notimeout nofifos t "  \
	"tsync-interval "

struct session {
	struct observer observer;
	struct connection *connection;
	struct channel control;
	struct message request; /* its spans last until the next message is received */
	struct plan plan;
	bool sends_stream;
	struct page_sender sender;
	bool uses_fifos;

	const char *method;
	struct clock_sync sync;
	pthread_t thread;
	bool has_thread;
	bool was_closed;	 /* the recording has ended because the host asked for that */
	struct channel farewell; /* the control connection, as that thread reads it */
};

static struct tdat_error *refuse_flag(void *plan, const char *value)
{
	return tdat_error_new(TDAT_ERR_UNSUPPORTED, "an agent does not take this flag");
}

static enum status parse_request(struct session *session, const struct command *record)
{
	TDAT_AUTO(tdat_freep) char **argv = NULL;
	TDAT_AUTO(tdat_freep) struct flag *flags = NULL;
	struct command allowed = *record;
	size_t count = 0;
	int argc;

	if (cli_finish(words_to_argv(session->request.arguments, &argc, &argv)))
		return STATUS_FAILED;
	while (record->flags[count].set)
		count++;
	if (!(flags = calloc(count + 1, sizeof(*flags))))
		return cli_finish(tdat_error_nomem());
	for (size_t i = 0; i < count; i++) {
		flags[i] = record->flags[i];
		if (!flag_is_among(flags + i, ALLOWED_FLAGS))
			flags[i].set = refuse_flag;
	}
	allowed.flags = flags;
	allowed.divert = NULL;
	optind = 0;
	return plan_parse(&allowed, argc, argv, &session->plan);
}

static struct tdat_error *check_plan(const struct plan *plan)
{
	if (plan->command)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "an agent runs no command");
	if (config_has_probes(&plan->ftrace))
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "an agent defines no probes");
	if (config_is_empty(&plan->ftrace))
		return tdat_error_new(TDAT_ERR_ARGUMENT, "nothing to record: there is no -e or -p");
	return NULL;
}

/* All of them or none. */
static bool open_fifos(const struct session *session, int *fds, unsigned int count)
{
	char path[PATH_MAX];

	if (!(session->request.flags & MESSAGE_FLAG_FIFOS))
		return false;
	for (unsigned int cpu = 0; cpu < count; cpu++) {
		snprintf(path, sizeof(path), GUEST_FIFO_DIRECTORY "/" FIFO_NAME "%u", cpu);
		if ((fds[cpu] = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) >= 0)
			continue;
		while (cpu)
			close_variable(&fds[--cpu]);
		return false;
	}
	return true;
}

/* Open FIFOs or ports for the data, and list them for the host. A FIFO is port 0. */
static struct tdat_error *open_outlets(struct session *session, int *fds, unsigned int count,
				       struct tdat_buffer *ports)
{
	struct tdat_error *err = NULL;
	uint32_t port = 0;

	session->uses_fifos = open_fifos(session, fds, count);
	for (unsigned int i = 0; !err && i < count; i++) {
		if (!session->uses_fifos)
			err = socket_open_port(session->control.fd, SOCK_STREAM, fds + i, &port);
		ports_add(ports, port);
	}
	return err ?: tdat_buffer_error(ports);
}

static struct tdat_error *accept_outlets(struct session *session, int *fds, unsigned int count)
{
	struct tdat_error *err = NULL;

	for (unsigned int i = 0; !err && !session->uses_fifos && i < count; i++)
		err = channel_accept(&session->control, fds + i);
	return err;
}

static struct tdat_error *open_stream(struct session *session, struct sink **sink)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer ports = { 0 };
	struct message message = { .type = MESSAGE_PORTS, .cpu_count = 1 };
	int fd = -1;
	struct tdat_error *err = open_outlets(session, &fd, 1, &ports);

	message.payload = tdat_buffer_span(&ports);
	if (err || (err = channel_send(&session->control, &message)) ||
	    (err = accept_outlets(session, &fd, 1))) {
		close_variable(&fd);
		return err;
	}
	session->plan.container = 0;
	return sink_open_stream_fd(&session->plan, fd, "the host", sink);
}

/* trace-cmd measures the clock again after its CLOSE, and tracefs must not be put back before. */
static void *attend(void *context)
{
	struct session *session = context;
	struct message close;
	struct tdat_error *err = NULL;

	if (*session->method && (err = sync_serve(&session->sync, session->method)))
		cli_warning("the clocks are no longer compared: %s", tdat_error_message(err));
	tdat_error_free(err);
	shutdown(session->sync.channel.fd, SHUT_RDWR);
	channel_await(&session->farewell);
	if ((err = channel_expect(&session->farewell, MESSAGE_CLOSE, &close)))
		cli_message("the recording ends before the host has asked for that");
	session->was_closed = !err;
	tdat_error_free(err);
	kill(getpid(), SIGTERM);
	return NULL;
}

static struct tdat_error *start_attending(struct session *session, const struct stage *stage)
{
	struct tdat_error *err;
	int failure;

	session->sync.instance = stage->instance;
	if (*session->method &&
	    (err = channel_accept(&session->control, &session->sync.channel.fd)))
		return err;
	channel_init(&session->farewell, session->control.fd, session->control.stop_fd);
	if ((failure = pthread_create(&session->thread, NULL, attend, session)))
		return tdat_error_system(failure, "cannot start a thread");
	session->has_thread = true;
	return NULL;
}

static void stop_attending(struct session *session)
{
	if (!session->has_thread)
		return;
	shutdown(session->sync.channel.fd, SHUT_RDWR);
	shutdown(session->control.fd, SHUT_RD);
	pthread_join(session->thread, NULL);
}

static struct tdat_error *respond(struct session *session, const struct stage *stage)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer head = { 0 }, ports = { 0 };
	const struct instance *top = stage->instance;
	struct page_sender *sender = &session->sender;
	struct message response = {
		.type = MESSAGE_RESPONSE,
		.cpu_count = top->cpus[top->cpu_count - 1] + 1,
		.trace_id = stage->trace_id,
	};
	struct tdat_error *err;

	if (session->sends_stream)
		for (unsigned int cpu = 0; cpu < response.cpu_count; cpu++)
			ports_add(&ports, 0);
	else if ((err = page_sender_make_head(sender, &head)) ||
		 (err = open_outlets(session, sender->fds, sender->cpu_count, &ports)))
		return err;
	if ((err = instance_page_size(top, &response.page_size)) ||
	    (*session->method &&
	     (err = socket_open_port(session->control.fd, SOCK_STREAM, &session->sync.channel.fd,
				     &response.sync_port))))
		return err;
	snprintf(response.method, sizeof(response.method), "%s", session->method);
	response.flags = session->uses_fifos ? MESSAGE_FLAG_FIFOS : 0;
	response.payload = tdat_buffer_span(&ports);
	if ((err = channel_send(&session->control, &response)) ||
	    (err = start_attending(session, stage)))
		return err;
	return send_head(&session->control, &head);
}

static struct tdat_error *reach(struct observer *observer, const struct stage *stage)
{
	struct session *session = (struct session *)observer;
	struct page_sender *sender = &session->sender;

	if (stage->name == STAGE_DECLARED)
		return respond(session, stage);
	/* The host goes on when the head has ended, so that waits until nothing can be missed. */
	if (stage->name == STAGE_STARTED)
		return channel_signal(&session->control, MESSAGE_DATA_END)
			       ?: accept_outlets(session, sender->fds, sender->cpu_count);
	stop_attending(session);
	return NULL;
}

static struct tdat_error *see_pages(struct observer *observer, unsigned int cpu,
				    struct tdat_span pages)
{
	return page_sender_send(&((struct session *)observer)->sender, cpu, pages);
}

static enum status fulfil(struct session *session, const struct command *record)
{
	struct plan *plan = &session->plan;
	struct sink *sink = &session->sender.sink;
	enum status status;

	if ((status = parse_request(session, record)) || (status = cli_finish(check_plan(plan))))
		return status;
	session->method =
		sync_choose_method(session->request.methods, plan->ftrace.instances.items->clock);
	session->observer = (struct observer){ reach, session->sends_stream ? NULL : see_pages };
	plan->observer = &session->observer;
	plan->quiet = true;
	status = cli_finish(session->sends_stream
				    ? open_stream(session, &sink)
				    : page_sender_init(&session->sender, plan, "the host"));
	return status ?: record_into(plan, sink);
}

/* trace-cmd stops reading the data at once when it hears of the end. */
static void await_delivery(struct session *session)
{
	struct page_sender *sender = &session->sender;

	for (unsigned int cpu = 0; cpu < sender->cpu_count; cpu++)
		if (cli_finish(patient_drain(sender->fds[cpu])))
			break;
	page_sender_release(sender);
}

/* Whoever has asked for the recording is the one to see its warnings and errors. */
static struct tdat_error *serve_request(struct session *session, const struct command *record)
{
	AUTO_CLOSE int log = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	AUTO_CLOSE int notes = memfd_create("messages", MFD_CLOEXEC);
	TDAT_AUTO(tdat_freep) char *text = NULL;
	struct message last = { .type = MESSAGE_REFUSAL };
	struct tdat_error *err;
	size_t size;

	if (log < 0 || notes < 0 || dup2(notes, STDERR_FILENO) < 0)
		return tdat_error_system(errno, "cannot keep the messages");
	if (fulfil(session, record) == STATUS_OK) {
		await_delivery(session);
		last.type = session->was_closed ? MESSAGE_CLOSED : MESSAGE_REFUSAL;
	}
	page_sender_release(&session->sender);
	dup2(log, STDERR_FILENO);
	lseek(notes, 0, SEEK_SET);
	if ((err = file_read_fd(notes, "the messages", &text, &size)))
		return err;
	fputs(text, stderr);
	cli_message("%s: %s", session->connection->name.text,
		    last.type == MESSAGE_CLOSED ? "done" : "failed");
	last.payload = (struct tdat_span){ text, MIN(size, MESSAGE_MAX_PAYLOAD) };
	return channel_send(&session->control, &last);
}

enum status record_for_host(const struct command *record, struct connection *connection)
{
	struct session session = { .connection = connection };
	struct tdat_error *err;

	plan_init(&session.plan);
	channel_init(&session.sync.channel, -1, connection->stop_fd);
	channel_init(&session.control, connection->fd, connection->stop_fd);
	channel_set_deadline(&session.control, REQUEST_TIMEOUT_S);
	if (!(err = channel_expect(&session.control, MESSAGE_REQUEST, &session.request))) {
		channel_set_deadline(&session.control, 0);
		session.sends_stream = session.request.flags & MESSAGE_FLAG_STREAM;
		cli_message("%s: asks for a recording", connection->name.text);
		err = serve_request(&session, record);
	}
	if (err)
		cli_message("%s: dropped: %s", connection->name.text, tdat_error_message(err));
	else
		socket_acknowledge(connection->fd);
	tdat_error_free(err);
	close_variable(&session.sync.channel.fd);
	plan_release(&session.plan);
	return STATUS_OK;
}
