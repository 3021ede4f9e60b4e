// SPDX-License-Identifier: MIT
#include "record/sinks/sender.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "net/connect.h"
#include "system/signals.h"

#define STEP_MS 50
/* How long a socket may take nothing, and any reader once a signal asks us to end. */
#define PATIENCE_MS 60000
#define HURRIED_PATIENCE_MS 3000
#define CLOSE_WAIT_MS 3000

/* No write fails with this errno. */
#define STALLED ETIME

/* A pipe may lead to a pager, which can wait for as long as its user likes. */
static bool out_of_patience(const struct sender *sender, unsigned int waited_ms)
{
	if (!signals_interrupted())
		return S_ISSOCK(sender->target_mode) && waited_ms >= PATIENCE_MS;
	return waited_ms >= (sender->is_patient ? PATIENCE_MS : HURRIED_PATIENCE_MS);
}

/* Standard output is shared with other processes, so O_NONBLOCK is not ours to set. */
static ssize_t write_without_waiting(const struct sender *sender, const char *bytes, size_t size)
{
	struct pollfd room = { .fd = sender->target, .events = POLLOUT };

	if (S_ISSOCK(sender->target_mode))
		return send(sender->target, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (!S_ISFIFO(sender->target_mode))
		return write(sender->target, bytes, size);
	if (poll(&room, 1, 0) > 0)
		return write(sender->target, bytes, size < PIPE_BUF ? size : PIPE_BUF);
	errno = EAGAIN;
	return -1;
}

/* Returns an errno. */
static int pass_on(const struct sender *sender, const char *bytes, size_t size)
{
	struct pollfd room = { .fd = sender->target, .events = POLLOUT };
	unsigned int waited_ms = 0;

	for (size_t done = 0; done < size;) {
		ssize_t written = write_without_waiting(sender, bytes + done, size - done);

		if (written >= 0) {
			done += (size_t)written;
			waited_ms = 0;
		} else if (errno != EAGAIN && errno != EINTR) {
			return errno;
		} else if (!poll(&room, 1, STEP_MS) &&
			   out_of_patience(sender, waited_ms += STEP_MS)) {
			return STALLED;
		}
	}
	return 0;
}

/* Whatever a peer says is dropped: left unread, it would turn our close into a reset. */
static void discard_answer(int fd)
{
	char answer[PIPE_BUF];
	int waiting;

	/* With nothing to read, recv() would take the socket's error instead. */
	if (!ioctl(fd, SIOCINQ, &waiting) && waiting)
		recv(fd, answer, sizeof(answer), MSG_DONTWAIT);
}

static void *carry(void *context)
{
	struct sender *sender = context;
	char bytes[64 << 10];
	sigset_t signals;
	ssize_t size;

	sigfillset(&signals);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	while ((size = TEMP_FAILURE_RETRY(read(sender->source, bytes, sizeof(bytes)))) > 0) {
		if (!sender->failure)
			sender->failure = pass_on(sender, bytes, (size_t)size);
		if (S_ISSOCK(sender->target_mode))
			discard_answer(sender->target);
	}
	return NULL;
}

struct tdat_error *sender_start(struct sender *sender)
{
	struct stat status;
	int ends[2], failure;

	if (fstat(sender->target, &status) || pipe2(ends, O_CLOEXEC))
		return tdat_error_system(errno, "cannot write to %s", sender->name);
	sender->target_mode = status.st_mode;
	sender->source = ends[0];
	sender->input = ends[1];
	if ((failure = pthread_create(&sender->thread, NULL, carry, sender))) {
		close(sender->source);
		close(sender->input);
		return tdat_error_system(failure, "cannot start a thread");
	}
	sender->running = true;
	return NULL;
}

void sender_stop(struct sender *sender)
{
	if (!sender->running)
		return;
	close(sender->input);
	pthread_join(sender->thread, NULL);
	close(sender->source);
	sender->running = false;
}

/* Returns an errno. A peer that has only closed its own direction, as nc may, still reads. */
static int await_acknowledgement(const struct sender *sender)
{
	const int fd = sender->target;
	int failure, unacknowledged, before = INT_MAX;
	unsigned int waited_ms = 0;

	while (!(failure = socket_failure(fd)) && !ioctl(fd, SIOCOUTQ, &unacknowledged) &&
	       unacknowledged) {
		waited_ms = unacknowledged < before ? 0 : waited_ms + STEP_MS;
		if (out_of_patience(sender, waited_ms))
			return STALLED;
		before = unacknowledged;
		poll(NULL, 0, STEP_MS);
	}
	return failure;
}

/* Returns an errno. A peer that closes before it has read all resets the connection. */
static int await_close(const struct sender *sender)
{
	struct pollfd closed = { .fd = sender->target, .events = POLLRDHUP };
	int failure;

	poll(&closed, 1, CLOSE_WAIT_MS);
	if ((failure = socket_failure(sender->target)))
		return failure;
	discard_answer(sender->target);
	if (!closed.revents)
		cli_warning("%s has received all, but may not have read it yet", sender->name);
	return 0;
}

void sender_confirm(struct sender *sender)
{
	int failure = sender->failure;

	if (!failure && shutdown(sender->target, SHUT_WR))
		failure = ECONNRESET;
	if (!failure)
		failure = await_acknowledgement(sender);
	sender->failure = failure ? failure : await_close(sender);
}

struct tdat_error *sender_error(const struct sender *sender)
{
	int failure = sender->failure;
	const char *what;

	if (!failure)
		return NULL;
	if (failure == STALLED)
		what = "the other end has stopped reading";
	else if (failure == EPIPE || failure == ECONNRESET)
		what = "the other end has closed the connection";
	else
		return tdat_error_system(failure, "cannot write to %s", sender->name);
	return tdat_error_new(TDAT_ERR_TRUNCATED, "%s: %s, so the recording is cut short",
			      sender->name, what);
}
