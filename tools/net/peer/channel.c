// SPDX-License-Identifier: MIT
#include "net/peer/channel.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/sockios.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/ioctl.h>

#include "net/sockets.h"
#include "system/clock.h"
#include "system/signals.h"

#define STEP_MS 200
/* How long a peer may do nothing, and how long once a signal has asked us to end. */
#define PATIENCE_MS 60000
#define HURRIED_PATIENCE_MS 10000
#define NS_PER_SECOND UINT64_C(1000000000)

void channel_init(struct channel *channel, int fd, int stop_fd)
{
	channel->fd = fd;
	channel->stop_fd = stop_fd;
	channel->deadline_ns = 0;
	channel->pulse = NULL;
}

void channel_set_deadline(struct channel *channel, unsigned int seconds)
{
	channel->deadline_ns =
		seconds ? clock_now_ns(CLOCK_MONOTONIC) + seconds * NS_PER_SECOND : 0;
}

void channel_await(const struct channel *channel)
{
	struct pollfd fds[] = { { .fd = channel->fd, .events = POLLIN },
				{ .fd = channel->stop_fd, .events = POLLIN } };

	TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1));
}

struct tdat_error *channel_stopped(void)
{
	return tdat_error_new(TDAT_ERR_CANCELED, "a signal has ended the wait for it");
}

/* Where a wait can be stopped, that is how the user says to hurry. */
static int patience_ms(int stop_fd)
{
	return stop_fd < 0 && signals_interrupted() ? HURRIED_PATIENCE_MS : PATIENCE_MS;
}

/* @channel may be NULL. */
static struct tdat_error *wait_for(const struct channel *channel, int fd, short events)
{
	struct pollfd fds[] = { { .fd = fd, .events = events },
				{ .fd = channel ? channel->stop_fd : -1, .events = POLLIN } };
	const uint64_t deadline_ns = channel ? channel->deadline_ns : 0;
	unsigned int pulse = 0;

	for (int waited_ms = 0; waited_ms < patience_ms(fds[1].fd) &&
				(!deadline_ns || clock_now_ns(CLOCK_MONOTONIC) < deadline_ns);
	     waited_ms += STEP_MS) {
		if (poll(fds, ARRAY_SIZE(fds), STEP_MS) > 0)
			return fds[0].revents ? NULL : channel_stopped();
		if (channel && channel->pulse && *channel->pulse != pulse) {
			pulse = *channel->pulse;
			waited_ms = 0;
		}
	}
	return tdat_error_new(TDAT_ERR_TRUNCATED, "the other end has stopped %s",
			      events == POLLOUT ? "reading" : "answering");
}

static struct tdat_error *broken(int errnum)
{
	if (!errnum || errnum == EPIPE || errnum == ECONNRESET)
		return tdat_error_new(TDAT_ERR_TRUNCATED,
				      "the other end has closed the connection");
	return tdat_error_system(errnum, "cannot pass the data on");
}

/* trace-cmd 3.1 holds the rest of a message back until its start has been acknowledged. */
static struct tdat_error *wait_for_more(const struct channel *channel)
{
	setsockopt(channel->fd, IPPROTO_TCP, TCP_QUICKACK, &(int){ true }, sizeof(int));
	return wait_for(channel, channel->fd, POLLIN);
}

struct tdat_error *channel_read(struct channel *channel, void *data, size_t size)
{
	struct tdat_error *err;

	for (size_t done = 0; done < size;) {
		ssize_t got = read(channel->fd, (char *)data + done, size - done);

		if (got > 0)
			done += (size_t)got;
		else if (!got || errno != EAGAIN)
			return broken(got ? errno : 0);
		else if ((err = wait_for_more(channel)))
			return err;
	}
	return NULL;
}

static struct tdat_error *write_all(const struct channel *channel, int fd, struct tdat_span bytes)
{
	struct tdat_error *err;

	for (size_t done = 0; done < bytes.size;) {
		ssize_t written = write(fd, (const char *)bytes.data + done, bytes.size - done);

		if (written >= 0)
			done += (size_t)written;
		else if (errno != EAGAIN)
			return broken(errno);
		else if ((err = wait_for(channel, fd, POLLOUT)))
			return err;
	}
	return NULL;
}

struct tdat_error *channel_write(const struct channel *channel, struct tdat_span bytes)
{
	return write_all(channel, channel->fd, bytes);
}

struct tdat_error *patient_write(int fd, struct tdat_span bytes)
{
	return write_all(NULL, fd, bytes);
}

struct tdat_error *patient_hang_up(int fd)
{
	struct tdat_error *err;
	char unexpected;

	if ((err = patient_drain(fd)))
		return err;
	shutdown(fd, SHUT_WR);
	if ((err = wait_for(NULL, fd, POLLIN)))
		return err;
	return read(fd, &unexpected, 1) < 0 ? broken(errno) : NULL;
}

struct tdat_error *patient_drain(int fd)
{
	int left, before = INT_MAX;

	for (int waited_ms = 0; !ioctl(fd, SIOCOUTQ, &left) && left; before = left) {
		struct pollfd failed = { .fd = fd };

		waited_ms = left < before ? 0 : waited_ms + STEP_MS;
		if (waited_ms >= patience_ms(-1) || poll(&failed, 1, STEP_MS))
			return tdat_error_new(TDAT_ERR_TRUNCATED, "the last data has not arrived");
	}
	return NULL;
}

struct tdat_error *channel_send(const struct channel *channel, const struct message *message)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer bytes = { 0 };

	return message_encode(message, &bytes) ?: channel_write(channel, tdat_buffer_span(&bytes));
}

struct tdat_error *channel_signal(const struct channel *channel, enum message_type type)
{
	return channel_send(channel, &(struct message){ .type = type });
}

struct tdat_error *channel_receive(struct channel *channel, struct message *message)
{
	uint8_t *bytes = channel->received;
	struct tdat_error *err;
	size_t size;

	if ((err = channel_read(channel, bytes, MESSAGE_HEADER_SIZE)) ||
	    (err = message_size(bytes, &size)) ||
	    (err = channel_read(channel, bytes + MESSAGE_HEADER_SIZE,
				size - MESSAGE_HEADER_SIZE)) ||
	    (err = message_decode((struct tdat_span){ bytes, size }, message)))
		return err;
	return NULL;
}

struct tdat_error *message_require(const struct message *message, enum message_type type)
{
	if (message->type == type)
		return NULL;
	if (message->type == MESSAGE_REFUSAL)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED, "the other end refuses");
	if (message->type == MESSAGE_PROXY_REQUEST)
		return tdat_error_new(TDAT_ERR_UNSUPPORTED,
				      "trace-cmd's --proxy is not served: give it -A instead");
	return tdat_error_new(TDAT_ERR_DAMAGED, "a message has type %" PRIu32 ", not %u",
			      message->type, type);
}

struct tdat_error *channel_expect(struct channel *channel, enum message_type type,
				  struct message *message)
{
	return channel_receive(channel, message) ?: message_require(message, type);
}

struct tdat_error *channel_accept(const struct channel *channel, int *fd)
{
	const struct address peer = socket_peer_address(channel->fd);
	const struct channel limits = {
		.stop_fd = channel->stop_fd,
		.deadline_ns = clock_now_ns(CLOCK_MONOTONIC) + PATIENCE_MS / 1000 * NS_PER_SECOND,
	};
	struct tdat_error *err;
	int accepted;

	while ((accepted = socket_accept_from(*fd, &peer)) < 0) {
		if (errno != EAGAIN && errno != ECONNABORTED)
			return broken(errno);
		if ((err = wait_for(&limits, *fd, POLLIN)))
			return err;
	}
	close(*fd);
	*fd = accepted;
	return NULL;
}
