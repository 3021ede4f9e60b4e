/* SPDX-License-Identifier: MIT */
/* Reading all the data connections of one peer, on one thread. */
#ifndef TDAT_NET_PEER_INFLOW_H
#define TDAT_NET_PEER_INFLOW_H

#include <stdatomic.h>

#include "net/address.h"

enum inflow_kind {
	INFLOW_SOCKETS,
	INFLOW_DATAGRAMS,
	INFLOW_FIFOS,
};

struct inlet {
	int fd;		  /* -1 once it has ended */
	bool awaits_peer; /* .fd is a port that nobody has connected to */
	struct tdat_buffer bytes;
	uint32_t dropped; /* datagrams for which this machine had no room, so far */
};

struct inflow {
	enum inflow_kind kind;
	struct inlet *inlets;
	unsigned int count;
	struct address peer; /* for ports: the only host that is heard */
	atomic_uint reads;   /* that brought bytes; another thread may watch this */

	/* Inlet @index has new bytes, or one datagram. What this leaves in its buffer stays. */
	struct tdat_error *(*take)(void *context, unsigned int index, struct inlet *inlet);
	/* Optional: called within a second after each .take. */
	struct tdat_error *(*flush)(void *context);
	void *context;
};

/* The inlets have no descriptors yet. The caller may set them, and the inflow then owns them. */
struct tdat_error *inflow_init(struct inflow *inflow, enum inflow_kind kind, unsigned int count);
void inflow_release(struct inflow *inflow);

/* Give each inlet a port for the peer of @control, and list them for a message. */
struct tdat_error *inflow_open_ports(struct inflow *inflow, int control, struct tdat_buffer *ports);

/*
 * Read until all connections have ended, or until @end_fd is readable and then what is still under
 * way. @stop_fd, as in a channel, cuts that short. A failure of one connection is told when the
 * others have ended.
 */
struct tdat_error *inflow_run(struct inflow *inflow, int end_fd, int stop_fd);

#endif
