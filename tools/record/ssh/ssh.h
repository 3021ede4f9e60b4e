/* SPDX-License-Identifier: MIT */
/*
 * Recording on another machine. The near end runs `ssh HOST tdat record --ssh-far-end -o -`, and
 * all goes over ssh's three descriptors:
 *
 *	input	the arguments; its end asks the far end to finish
 *	output	the trace in the stream form, perhaps among the words of login scripts
 *	error	the far end's messages, and the traced command's output
 */
#ifndef TDAT_RECORD_SSH_SSH_H
#define TDAT_RECORD_SSH_SSH_H

#include "record/plan-flags.h"

/* clang-format off */
#define PLAN_SSH_FLAGS                                                                             \
	{ 0, "ssh", "HOST", "record on HOST, and save the trace here",                             \
	  FLAG_MEMBER(plan_set_text, const char *, struct plan, ssh.host) },                       \
	{ 0, "ssh-tdat", "COMMAND", "how to run tdat there, such as 'sudo /opt/tdat'",             \
	  FLAG_MEMBER(plan_set_text, const char *, struct plan, ssh.tdat) },                       \
	{ 0, "ssh-option", "OPTION", "an option of ssh_config(5), such as Port=2222",              \
	  FLAG_MEMBER(plan_add_text, struct string_list, struct plan, ssh.options) },              \
	{ 0, SSH_FAR_END_FLAG, NULL, NULL, FLAG_BOOL(struct plan, ssh.is_far_end) }
/* clang-format on */

/* Whether the plan has any of these flags. */
static inline bool ssh_is_involved(const struct plan *plan)
{
	return plan->ssh.host || plan->ssh.tdat || plan->ssh.options.count || plan->ssh.is_far_end;
}

/* The near end and the far one. Failure gets its message in these. */
enum status ssh_record(const struct plan *plan);
enum status ssh_serve(const struct plan *plan);

/* arguments.c: what the near end sends. */
struct tdat_error *ssh_encode_arguments(const struct plan *plan, struct tdat_buffer *bytes);

/* Read that from standard input, and append its words. */
struct tdat_error *ssh_read_arguments(struct tdat_buffer *words);

#endif
