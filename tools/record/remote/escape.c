// SPDX-License-Identifier: MIT
#include "record/remote/escape.h"

#include <errno.h>
#include <poll.h>
#include <sys/eventfd.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "system/signals.h"

#define NOTICE_MS 2000

struct tdat_error *escape_open(struct escape *escape)
{
	sigset_t ending;

	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGHUP);
	*escape = (struct escape){
		.stop_fd = eventfd(0, EFD_CLOEXEC),
		.signal_fd = signalfd(-1, &ending, SFD_NONBLOCK | SFD_CLOEXEC),
		.withdrawn_fd = eventfd(0, EFD_CLOEXEC),
	};
	if (escape->stop_fd < 0 || escape->signal_fd < 0 || escape->withdrawn_fd < 0)
		return tdat_error_system(errno, "cannot prepare to wait for guests");
	return NULL;
}

void escape_close(struct escape *escape)
{
	close_variable(&escape->stop_fd);
	close_variable(&escape->signal_fd);
	close_variable(&escape->withdrawn_fd);
}

static void *watch(void *context)
{
	const struct escape *escape = context;
	struct pollfd fds[] = { { .fd = escape->withdrawn_fd, .events = POLLIN },
				{ .fd = escape->signal_fd, .events = POLLIN } };
	struct signalfd_siginfo early;

	if (escape->notice) {
		if (poll(fds, 1, NOTICE_MS))
			return NULL;
		while (signals_take(escape->signal_fd, &early))
			continue;
		if (*escape->notice)
			cli_message("%s", escape->notice);
	}
	if (TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) > 0 && fds[1].revents)
		eventfd_write(escape->stop_fd, 1);
	return NULL;
}

void escape_offer(struct escape *escape, const char *notice)
{
	escape->notice = notice;
	escape->is_offered = !pthread_create(&escape->thread, NULL, watch, escape);
}

void escape_withdraw(struct escape *escape)
{
	eventfd_t count;

	if (!escape->is_offered)
		return;
	eventfd_write(escape->withdrawn_fd, 1);
	pthread_join(escape->thread, NULL);
	eventfd_read(escape->withdrawn_fd, &count);
	escape->is_offered = false;
}
