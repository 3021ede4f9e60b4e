/* SPDX-License-Identifier: MIT */
/*
 * The messages of trace-cmd's protocols, to bytes and back. tdat-protocol(7) has the details.
 *
 *	u32 size of all | u32 type | u32 size of the fields | fields | payload
 *
 * Numbers are big-endian. Nothing in this folder does I/O.
 */
#ifndef TDAT_NET_WIRE_MESSAGE_H
#define TDAT_NET_WIRE_MESSAGE_H

#include "base/buffer.h"

#define MESSAGE_HEADER_SIZE 12U
#define MESSAGE_MAX_SIZE 8192U
#define MESSAGE_MAX_PAYLOAD (MESSAGE_MAX_SIZE - MESSAGE_HEADER_SIZE)
#define MESSAGE_MAX_CPUS 4096U
#define METHOD_NAME_SIZE 16U

enum message_type {
	MESSAGE_CLOSE,
	MESSAGE_INIT,
	MESSAGE_PORTS,
	MESSAGE_DATA,
	MESSAGE_DATA_END,
	MESSAGE_REFUSAL,
	MESSAGE_REQUEST,
	MESSAGE_RESPONSE,
	MESSAGE_CLOSED,
	MESSAGE_SYNC,
	MESSAGE_PROXY_REQUEST,
};

enum message_flag {
	MESSAGE_FLAG_FIFOS = 1 << 0,
	MESSAGE_FLAG_STREAM = 1 << 30, /* our own: the host can take the stream form */
};

/* Each type uses some of the members. _Words_ are strings in a row, each with its NUL. */
struct message {
	uint32_t type;
	uint32_t flags;
	uint32_t cpu_count;
	uint32_t page_size;
	uint64_t trace_id;
	char method[METHOD_NAME_SIZE + 1]; /* of synchronising clocks */
	uint32_t sync_port;
	uint32_t sync_step;
	struct tdat_span options;   /* words */
	struct tdat_span arguments; /* words */
	struct tdat_span methods;   /* words */
	struct tdat_span payload;   /* in PORTS and RESPONSE: a port for each CPU, as words */
};

/* The size of the message that starts with @header. */
struct tdat_error *message_size(const uint8_t header[MESSAGE_HEADER_SIZE], size_t *size);

/* The spans of *@message point into @bytes. */
struct tdat_error *message_decode(struct tdat_span bytes, struct message *message);
struct tdat_error *message_encode(const struct message *message, struct tdat_buffer *bytes);

/* Take the first of *@words, or NULL. */
const char *words_next(struct tdat_span *words);
bool words_have(struct tdat_span words, const char *word);
uint32_t words_count(struct tdat_span words);

/* The next port in the payload of a decoded message. */
uint32_t ports_next(struct tdat_span *ports);
void ports_add(struct tdat_buffer *ports, uint32_t port);

#endif
