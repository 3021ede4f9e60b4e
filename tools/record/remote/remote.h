/* SPDX-License-Identifier: MIT */
/* Recordings that involve other machines: the flags of tdat record for them, and their courses. */
#ifndef TDAT_RECORD_REMOTE_REMOTE_H
#define TDAT_RECORD_REMOTE_REMOTE_H

#include "net/server.h"
#include "record/plan.h"

/* clang-format off */
#define REMOTE_FLAGS                                                                               \
	{ 'N', NULL, "HOST:PORT", "send the trace to tdat listen or trace-cmd listen",             \
	  FLAG_CALL(remote_set_listener) },                                                        \
	{ 'V', NULL, "CID:PORT", "the same over vsock",                                            \
	  FLAG_CALL(remote_set_vsock_listener) },                                                  \
	{ 'A', NULL, "AGENT", "trace the guest of AGENT too, with the flags after it",             \
	  FLAG_CALL(remote_add_guest) },                                                           \
	{ 0, "name", "NAME", "what to call the guest of the -A before it",                         \
	  FLAG_CALL(remote_name_guest) },                                                          \
	{ 0, "no-fifos", NULL, "take guests' data from sockets, even if they have FIFOs",          \
	  FLAG_BOOL(struct plan, remote.no_fifos) },                                               \
	{ 0, "nofifos", NULL, NULL, FLAG_BOOL(struct plan, remote.no_fifos) },                     \
	{ 0, "tsync-interval", "MS", "compare guests' clocks this often; -1 is never",             \
	  FLAG_CALL(remote_set_sync_interval) },                                                   \
	{ 0, "proxy", "AGENT", NULL, FLAG_CALL(remote_add_guest) },                                \
	FLAG_IGNORED('t', NULL, NULL)
/* clang-format on */

flag_fn remote_set_listener, remote_set_vsock_listener, remote_add_guest, remote_name_guest,
	remote_set_sync_interval;

/* The .divert of a command with those flags: it keeps the flags after -A for that guest. */
bool remote_divert(void *plan, const struct flag *flag, const char *value);

/* What is wrong with @plan as to other machines, or NULL. */
const char *remote_check(const struct plan *plan);

/* Whether @flag is one of the @spellings, such as " e f date ". */
bool flag_is_among(const struct flag *flag, const char *spellings);

/* Append the words, each with its NUL, that give @flag and its @value to another recorder. */
void flag_put_words(struct tdat_buffer *words, const struct flag *flag, const char *value);

/* Make a command line of such words. The caller frees *@argv, which points into them. */
struct tdat_error *words_to_argv(struct tdat_span words, int *argc, char ***argv);

/* Failure gets its message in these. */
enum status record_for_listener(const struct plan *plan);
enum status record_with_guests(const struct plan *plan);

/* Serve one host as its agent. @record is the command whose flags the host may send. */
enum status record_for_host(const struct command *record, struct connection *connection);

#endif
