// SPDX-License-Identifier: MIT
/*
 * Without a terminal, neither Ctrl-C nor a hangup gets through ssh, and under sudo no shell could
 * signal us either. What does arrive in both cases is the end of our input.
 */
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <sys/utsname.h>

#include "record/recording.h"
#include "record/remote/remote.h"
#include "record/ssh/ssh.h"

static void *interrupt_at_end(void *input)
{
	char byte;

	while (TEMP_FAILURE_RETRY(read((int)(intptr_t)input, &byte, 1)) > 0)
		continue;
	kill(getpid(), SIGINT);
	return NULL;
}

/* The input is ours alone: the traced command gets an empty one. */
static struct tdat_error *watch_input(void)
{
	AUTO_CLOSE int empty = open("/dev/null", O_RDONLY | O_CLOEXEC);
	const intptr_t input = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
	sigset_t all, original;
	pthread_t thread;
	int failure;

	if (empty < 0 || input < 0 || dup2(empty, STDIN_FILENO) < 0)
		return tdat_error_system(errno, "cannot watch standard input");
	/* An sshd that a script has started in the background may pass it on ignored. */
	signal(SIGINT, SIG_DFL);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &original);
	failure = pthread_create(&thread, NULL, interrupt_at_end, (void *)input) /* NOLINT */
			  ?: pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &original, NULL);
	return failure ? tdat_error_system(failure, "cannot start a thread") : NULL;
}

static enum status record_for_near_end(const struct plan *plan)
{
	struct utsname machine;
	struct tdat_error *err;
	struct sink *sink;

	if ((err = watch_input()) || (err = sink_open_stream(plan, &sink)))
		return cli_finish(err);
	/* The summary is read at the near end. */
	if (!uname(&machine))
		sink->name = machine.nodename;
	return record_into(plan, sink);
}

enum status ssh_serve(const struct plan *plan)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer words = { 0 };
	TDAT_AUTO(tdat_freep) char **argv = NULL;
	struct tdat_error *err;
	int argc;

	for (int i = 1; i < plan->argc; i++)
		tdat_buffer_put_string(&words, plan->argv[i]);
	if ((err = ssh_read_arguments(&words)) ||
	    (err = words_to_argv(tdat_buffer_span(&words), &argc, &argv)))
		return cli_finish(err);
	optind = 0;
	return plan_run(&record_command, argc, argv, record_for_near_end);
}
