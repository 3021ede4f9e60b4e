// SPDX-License-Identifier: MIT
#include "net/address.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <stdio.h>

/* ::ffff:127.0.0.1 is another spelling of 127.0.0.1, and must be judged alike. */
static struct address without_mapping(struct address address)
{
	struct address plain = { .ipv4.sin_family = AF_INET };

	if (address.any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address.ipv6.sin6_addr))
		return address;
	plain.ipv4.sin_addr.s_addr = address.ipv6.sin6_addr.s6_addr32[3];
	return plain;
}

struct tdat_error *address_resolve(const char *host, uint32_t port, struct address_list *list)
{
	const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	struct tdat_error *err = NULL;
	struct addrinfo *places;
	int failure = getaddrinfo(host, NULL, &hints, &places);

	if (failure)
		return tdat_error_new(TDAT_ERR_NOT_FOUND, "%s: %s", host, gai_strerror(failure));
	for (const struct addrinfo *place = places; place && !err; place = place->ai_next) {
		struct address address = { 0 };

		memcpy(&address, place->ai_addr, MIN(place->ai_addrlen, sizeof(address)));
		err = array_append(list, address_with_port(without_mapping(address), port));
	}
	freeaddrinfo(places);
	return err;
}

struct address address_of_vsock(uint32_t cid, uint32_t port)
{
	return (struct address){
		.vsock = { .svm_family = AF_VSOCK, .svm_cid = cid, .svm_port = port },
	};
}

/* Both versions of IP keep the port in the same place. */
struct address address_with_port(struct address address, uint32_t port)
{
	if (address.any.sa_family == AF_VSOCK)
		address.vsock.svm_port = port ?: VMADDR_PORT_ANY;
	else
		address.ipv4.sin_port = htons((uint16_t)port);
	return address;
}

uint32_t address_port(const struct address *address)
{
	return address->any.sa_family == AF_VSOCK ? address->vsock.svm_port
						  : ntohs(address->ipv4.sin_port);
}

socklen_t address_size(const struct address *address)
{
	if (address->any.sa_family == AF_VSOCK)
		return sizeof(address->vsock);
	return address->any.sa_family == AF_INET ? sizeof(address->ipv4) : sizeof(address->ipv6);
}

struct endpoint address_text(const struct address *address)
{
	struct endpoint endpoint;
	char host[80] = "@";

	if (address->any.sa_family != AF_VSOCK)
		getnameinfo(&address->any, address_size(address), host, sizeof(host), NULL, 0,
			    NI_NUMERICHOST);
	else if (address->vsock.svm_cid != VMADDR_CID_ANY)
		snprintf(host, sizeof(host), "@%u", address->vsock.svm_cid);
	snprintf(endpoint.text, sizeof(endpoint.text), strchr(host, ':') ? "[%s]:%u" : "%s:%u",
		 host, address_port(address));
	return endpoint;
}

bool address_is_loopback(const struct address *address)
{
	if (address->any.sa_family == AF_INET)
		return ntohl(address->ipv4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
	return IN6_IS_ADDR_LOOPBACK(&address->ipv6.sin6_addr);
}

bool address_same_host(const struct address *a, const struct address *b)
{
	if (a->any.sa_family != b->any.sa_family)
		return false;
	if (a->any.sa_family == AF_VSOCK)
		return a->vsock.svm_cid == b->vsock.svm_cid;
	if (a->any.sa_family == AF_INET)
		return a->ipv4.sin_addr.s_addr == b->ipv4.sin_addr.s_addr;
	return IN6_ARE_ADDR_EQUAL(&a->ipv6.sin6_addr, &b->ipv6.sin6_addr) &&
	       a->ipv6.sin6_scope_id == b->ipv6.sin6_scope_id;
}
