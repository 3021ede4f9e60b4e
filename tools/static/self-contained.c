// SPDX-License-Identifier: MIT
/*
 * Linked into the static tool alone. It must load no shared library: one that it finds on another
 * machine was built for another C library, and could crash it.
 */
#include <nss.h>
#include <stddef.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name */
void *__wrap_dlopen(const char *path, int flags);

/* libtraceevent goes on without its plugins. */
void *__wrap_dlopen(const char *path, int flags)
{
	return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Whatever nsswitch.conf says, use only the sources of names that are built into glibc. */
__attribute__((constructor)) static void use_built_in_lookups(void)
{
	__nss_configure_lookup("passwd", "files");
	__nss_configure_lookup("group", "files");
	__nss_configure_lookup("initgroups", "files");
	__nss_configure_lookup("services", "files");
	__nss_configure_lookup("hosts", "files dns");
}
