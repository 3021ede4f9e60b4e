// SPDX-License-Identifier: MIT
#include "net/peer/inflow.h"

#include <errno.h>
#include <poll.h>

#include "net/peer/channel.h"
#include "net/sockets.h"
#include "system/clock.h"

/* No datagram is larger. */
#define READ_SIZE ((size_t)64 << 10)
#define DATAGRAM_BACKLOG (32 << 20)
#define FLUSH_MS 500
/* After the end: a socket says when it is done, but other inlets only fall silent. */
#define SOCKET_SILENCE_MS 10000
#define SILENCE_MS 300
#define NS_PER_MS 1000000

struct tdat_error *inflow_init(struct inflow *inflow, enum inflow_kind kind, unsigned int count)
{
	*inflow = (struct inflow){ .kind = kind, .inlets = calloc(count, sizeof(struct inlet)) };
	if (!inflow->inlets)
		return tdat_error_nomem();
	while (inflow->count < count)
		inflow->inlets[inflow->count++].fd = -1;
	return NULL;
}

void inflow_release(struct inflow *inflow)
{
	for (unsigned int i = 0; i < inflow->count; i++) {
		close_variable(&inflow->inlets[i].fd);
		tdat_buffer_release(&inflow->inlets[i].bytes);
	}
	free(inflow->inlets);
	*inflow = (struct inflow){ 0 };
}

/* Nothing holds the sender of datagrams back. Only root may pass the system's limit. */
static void prepare_for_datagrams(int fd)
{
	const int size = DATAGRAM_BACKLOG, on = true;

	if (setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &size, sizeof(size)))
		setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &size, sizeof(size));
	setsockopt(fd, SOL_SOCKET, SO_RXQ_OVFL, &on, sizeof(on));
}

struct tdat_error *inflow_open_ports(struct inflow *inflow, int control, struct tdat_buffer *ports)
{
	const bool datagrams = inflow->kind == INFLOW_DATAGRAMS;
	struct tdat_error *err;
	uint32_t port;

	inflow->peer = socket_peer_address(control);
	for (struct inlet *inlet = inflow->inlets; inlet < inflow->inlets + inflow->count;
	     inlet++) {
		if ((err = socket_open_port(control, datagrams ? SOCK_DGRAM : SOCK_STREAM,
					    &inlet->fd, &port)))
			return err;
		if (datagrams)
			prepare_for_datagrams(inlet->fd);
		inlet->awaits_peer = !datagrams;
		ports_add(ports, port);
	}
	return tdat_buffer_error(ports);
}

/* As read(), but an empty datagram or a stranger's is as good as none. */
static ssize_t read_datagram(const struct inflow *inflow, struct inlet *inlet, void *room)
{
	_Alignas(struct cmsghdr) char notes[CMSG_SPACE(sizeof(inlet->dropped))];
	struct address sender = { 0 };
	struct iovec data = { room, READ_SIZE };
	struct msghdr datagram = {
		.msg_name = &sender,
		.msg_namelen = sizeof(sender),
		.msg_iov = &data,
		.msg_iovlen = 1,
		.msg_control = notes,
		.msg_controllen = sizeof(notes),
	};
	ssize_t size = recvmsg(inlet->fd, &datagram, 0);

	if (size <= 0 || !address_same_host(&sender, &inflow->peer)) {
		errno = EAGAIN;
		return -1;
	}
	if (CMSG_FIRSTHDR(&datagram))
		memcpy(&inlet->dropped, CMSG_DATA((struct cmsghdr *)notes), sizeof(inlet->dropped));
	return size;
}

struct run {
	struct inflow *inflow;
	struct pollfd *fds; /* the inlets, the end and the stop */
	struct tdat_error *breakage;
	bool ending, stopping, unflushed;
	uint64_t now_ms, last_bytes_ms, last_flush_ms;
};

static struct tdat_error *serve_inlet(struct run *run, unsigned int index)
{
	struct inflow *inflow = run->inflow;
	struct inlet *inlet = inflow->inlets + index;
	uint8_t *room;
	ssize_t size;

	if (inlet->awaits_peer) {
		int fd = socket_accept_from(inlet->fd, &inflow->peer);

		if (fd < 0)
			return errno == EAGAIN || errno == ECONNABORTED
				       ? NULL
				       : tdat_error_system(errno, "cannot accept a connection");
		close(inlet->fd);
		*inlet = (struct inlet){ .fd = fd };
	}
	if (!(room = tdat_buffer_reserve(&inlet->bytes, READ_SIZE)))
		return tdat_error_nomem();
	size = inflow->kind == INFLOW_DATAGRAMS ? read_datagram(inflow, inlet, room)
						: read(inlet->fd, room, READ_SIZE);
	if (size > 0) {
		inlet->bytes.size += (size_t)size;
		inflow->reads++;
		run->unflushed = inflow->flush != NULL;
		if (!run->stopping)
			run->last_bytes_ms = run->now_ms;
		return inflow->take(inflow->context, index, inlet);
	}
	if (size < 0 && errno == EAGAIN)
		return NULL;
	if (size < 0 && !run->breakage)
		run->breakage = tdat_error_system(errno, "a data connection broke");
	close_variable(&inlet->fd);
	return NULL;
}

/* How long an inlet may stay silent after the end. 0 if all have ended. */
static uint64_t allowed_silence_ms(const struct run *run)
{
	const struct inflow *inflow = run->inflow;
	uint64_t allowed = 0;

	for (unsigned int i = 0; i < inflow->count; i++) {
		if (inflow->inlets[i].fd < 0)
			continue;
		if (inflow->kind == INFLOW_SOCKETS && !inflow->inlets[i].awaits_peer &&
		    !run->stopping)
			return SOCKET_SILENCE_MS;
		allowed = SILENCE_MS;
	}
	return allowed;
}

/* Sets *@done only after a look that found nothing, since taking the bytes may have been slow. */
static struct tdat_error *step(struct run *run, bool *done)
{
	struct inflow *inflow = run->inflow;
	struct pollfd *end = run->fds + inflow->count, *stop = end + 1;
	const int timeout_ms = run->ending ? SILENCE_MS : run->unflushed ? FLUSH_MS : -1;
	uint64_t allowed_ms, silent_ms;
	struct tdat_error *err;
	long ready;

	for (unsigned int i = 0; i < inflow->count; i++)
		run->fds[i] = (struct pollfd){ .fd = inflow->inlets[i].fd, .events = POLLIN };
	if ((ready = TEMP_FAILURE_RETRY(poll(run->fds, inflow->count + 2, timeout_ms))) < 0)
		return tdat_error_system(errno, "cannot wait for the peer");
	run->now_ms = clock_now_ns(CLOCK_MONOTONIC) / NS_PER_MS;
	if (end->revents || stop->revents) {
		run->ending = true;
		run->stopping = stop->revents != 0;
		run->last_bytes_ms = run->now_ms;
		end->fd = -1;
		stop->fd = run->stopping ? -1 : stop->fd;
	}
	for (unsigned int i = 0; i < inflow->count; i++)
		if (run->fds[i].revents && (err = serve_inlet(run, i)))
			return err;
	allowed_ms = allowed_silence_ms(run);
	silent_ms = run->ending ? run->now_ms - run->last_bytes_ms : 0;
	*done = !allowed_ms || (!ready && silent_ms >= allowed_ms) ||
		silent_ms >= SOCKET_SILENCE_MS;
	if (!run->unflushed || (!*done && run->now_ms - run->last_flush_ms < FLUSH_MS))
		return NULL;
	run->unflushed = false;
	run->last_flush_ms = run->now_ms;
	return inflow->flush(inflow->context);
}

/* Only a connection that has been closed is known to have brought all its data. */
static struct tdat_error *check_ends(const struct run *run)
{
	const struct inflow *inflow = run->inflow;

	for (unsigned int i = 0; inflow->kind == INFLOW_SOCKETS && i < inflow->count; i++) {
		if (inflow->inlets[i].fd < 0)
			continue;
		if (run->stopping)
			return channel_stopped();
		if (!inflow->inlets[i].awaits_peer)
			return tdat_error_new(TDAT_ERR_TRUNCATED, "a data connection has stalled");
		return tdat_error_new(TDAT_ERR_TRUNCATED,
				      "nothing has connected to the port for CPU %u", i);
	}
	return NULL;
}

struct tdat_error *inflow_run(struct inflow *inflow, int end_fd, int stop_fd)
{
	TDAT_AUTO(tdat_freep) struct pollfd *fds = calloc(inflow->count + 2, sizeof(*fds));
	struct run run = { .inflow = inflow, .fds = fds };
	struct tdat_error *err = NULL;
	bool done = false;

	if (!fds)
		return tdat_error_nomem();
	fds[inflow->count] = (struct pollfd){ .fd = end_fd, .events = POLLIN };
	fds[inflow->count + 1] = (struct pollfd){ .fd = stop_fd, .events = POLLIN };
	while (!err && !done)
		err = step(&run, &done);
	return tdat_error_first(err ?: check_ends(&run), run.breakage);
}
