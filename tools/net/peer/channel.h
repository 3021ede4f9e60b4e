/* SPDX-License-Identifier: MIT */
/* A connection that carries messages, and does not wait for ever for a peer that has stalled. */
#ifndef TDAT_NET_PEER_CHANNEL_H
#define TDAT_NET_PEER_CHANNEL_H

#include <stdatomic.h>

#include "net/wire/message.h"

struct channel {
	int fd;
	int stop_fd;	      /* waiting ends when it is readable or hangs up; may be -1 */
	uint64_t deadline_ns; /* 0 for none */
	/* Optional: the peer has not stalled while this changes. */
	const atomic_uint *pulse;
	uint8_t received[MESSAGE_MAX_SIZE];
};

/* @fd must not block, and stays the caller's. */
void channel_init(struct channel *channel, int fd, int stop_fd);

/* Give up @seconds from now, even if bytes still trickle in. 0 takes that away. */
void channel_set_deadline(struct channel *channel, unsigned int seconds);

/* Wait as long as it takes for something to read, or for the stop. */
void channel_await(const struct channel *channel);

/* The error of a wait that .stop_fd has ended. */
struct tdat_error *channel_stopped(void);

struct tdat_error *channel_read(struct channel *channel, void *data, size_t size);
struct tdat_error *channel_write(const struct channel *channel, struct tdat_span bytes);

struct tdat_error *channel_send(const struct channel *channel, const struct message *message);
/* A message that is nothing but its type. */
struct tdat_error *channel_signal(const struct channel *channel, enum message_type type);

/* *@message lives until the next one is received. */
struct tdat_error *channel_receive(struct channel *channel, struct message *message);
struct tdat_error *channel_expect(struct channel *channel, enum message_type type,
				  struct message *message);
struct tdat_error *message_require(const struct message *message, enum message_type type);

/* Replace the port *@fd by the first connection to it from the host of @channel's peer. */
struct tdat_error *channel_accept(const struct channel *channel, int *fd);

/* Write to another descriptor, with the same patience. */
struct tdat_error *patient_write(int fd, struct tdat_span bytes);

/* Wait until all that was written to @fd has reached the other machine, if that can be told. */
struct tdat_error *patient_drain(int fd);

/* Wait for a peer to read all that was written to the socket @fd, and to close it. */
struct tdat_error *patient_hang_up(int fd);

#endif
