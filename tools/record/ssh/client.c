// SPDX-License-Identifier: MIT
/*
 * ssh must stay in our process group to ask for a password, so Ctrl-C reaches it too. It inherits
 * our blocked signals, and so lives on to carry the end of the trace.
 */
#include "record/ssh/client.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "record/ssh/ssh.h"

#define STEP_MS 10
/* As a shell tells of a death by a signal. */
#define SIGNAL_STATUS_BASE 128

static struct tdat_error *add_pair(struct string_list *words, const char *first, const char *second)
{
	return string_list_add(words, first) ?: string_list_add(words, second);
}

/*
 * A terminal would garble the trace. A new master connection would outlive us, with its signals
 * blocked; one that exists is still used.
 */
static struct tdat_error *list_words(const struct ssh_request *request, const char *line,
				     struct string_list *words)
{
	struct tdat_error *err =
		add_pair(words, "ssh", "-T") ?: add_pair(words, "-o", "ControlMaster=no");

	tdat_array_for_each(option, &request->options)
		err = err ?: add_pair(words, "-o", *option);
	return err ?: add_pair(words, "--", request->host) ?: string_list_add(words, line);
}

/* The pipe is made to hold all of the @arguments, so that writing them never waits for ssh. */
static struct tdat_error *spawn(struct ssh_client *client, char *const *words,
				struct tdat_span arguments)
{
	int input[2] = { -1, -1 }, output[2] = { -1, -1 }, failure;
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC) ||
	    fcntl(input[1], F_SETPIPE_SZ, (int)arguments.size) < 0 ||
	    write(input[1], arguments.data, arguments.size) < 0)
		failure = errno;
	else if (!(failure = posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO)) &&
		 !(failure = posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO)))
		failure = posix_spawnp(&client->pid, *words, &actions, NULL, words, environ);
	posix_spawn_file_actions_destroy(&actions);
	close_variable(&input[0]);
	close_variable(&output[1]);
	client->input = input[1];
	client->output = output[0];
	if (!failure)
		return NULL;
	close_variable(&client->input);
	close_variable(&client->output);
	if (failure == ENOENT)
		return tdat_error_new(TDAT_ERR_NOT_FOUND,
				      "--ssh needs the program ssh in the PATH");
	return tdat_error_system(failure, "cannot run ssh");
}

struct tdat_error *ssh_client_start(struct ssh_client *client, const struct plan *plan)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer line = { 0 }, arguments = { 0 };
	struct string_list words = { 0 };
	struct tdat_error *err;

	tdat_buffer_printf(&line, "%s record --" SSH_FAR_END_FLAG " -o -",
			   plan->ssh.tdat ?: "tdat");
	if (!(err = tdat_buffer_error(&line)) && !(err = ssh_encode_arguments(plan, &arguments)) &&
	    !(err = list_words(&plan->ssh, buffer_text(&line), &words)))
		err = spawn(client, (char *const *)words.items, tdat_buffer_span(&arguments));
	free(words.items);
	return err;
}

int ssh_client_end(struct ssh_client *client, unsigned int patience_ms)
{
	int status = 0;

	close_variable(&client->input);
	close_variable(&client->output);
	for (unsigned int waited_ms = 0; !waitpid(client->pid, &status, WNOHANG);
	     waited_ms += STEP_MS) {
		if (waited_ms >= patience_ms) {
			/* It is not blocked, and at a prompt ssh turns the echo back on first. */
			kill(client->pid, SIGALRM);
			return SSH_ABANDONED;
		}
		poll(NULL, 0, STEP_MS);
	}
	return WIFEXITED(status) ? WEXITSTATUS(status) : SIGNAL_STATUS_BASE + WTERMSIG(status);
}
