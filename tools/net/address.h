/* SPDX-License-Identifier: MIT */
/* Addresses of IPv4, IPv6 and vsock, as one type. */
#ifndef TDAT_NET_ADDRESS_H
#define TDAT_NET_ADDRESS_H

#include <netinet/in.h>
#include <sys/socket.h>

#include <linux/vm_sockets.h>

#include "cli/util.h"

struct address {
	union {
		struct sockaddr any;
		struct sockaddr_in ipv4;
		struct sockaddr_in6 ipv6;
		struct sockaddr_vm vsock;
	};
};

struct address_list {
	struct address *items;
	size_t count, capacity;
};

static inline void address_list_release(struct address_list *list)
{
	free(list->items);
}

/* An address as tdat record takes it: 127.0.0.1:80, [::1]:80 or @3:80. */
struct endpoint {
	char text[96];
};

/* Append each address of @host. */
struct tdat_error *address_resolve(const char *host, uint32_t port, struct address_list *list);

struct address address_of_vsock(uint32_t cid, uint32_t port);
struct address address_with_port(struct address address, uint32_t port);

uint32_t address_port(const struct address *address);
socklen_t address_size(const struct address *address);
struct endpoint address_text(const struct address *address);

/* For IP only. */
bool address_is_loopback(const struct address *address);

bool address_same_host(const struct address *a, const struct address *b);

#endif
