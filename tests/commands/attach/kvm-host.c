// SPDX-License-Identifier: MIT
/*
 * kvm-host FILE PID=VCPU...: write a host's trace, in which each PID enters a virtual CPU.
 * $DATE, if it is set, becomes the option DATE.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tracedat.h>

#define START_NS UINT64_C(100000000000)
#define STEP_NS 100000

static void check(struct tdat_error *err)
{
	if (!err)
		return;
	fprintf(stderr, "%s\n", tdat_error_message(err));
	exit(1);
}

int main(int argc, char **argv)
{
	const struct tdat_machine machine = { .size = sizeof(machine), .cpu_count = 1 };
	const struct tdat_field_spec field = { "vcpu_id", TDAT_FIELD_INTEGER, 4, false };
	const struct tdat_type_spec type = { sizeof(type), "kvm", "kvm_entry", &field, 1, NULL };
	struct tdat_field_value vcpu = { 0 };
	struct tdat_event_spec event = { .size = sizeof(event), .time = START_NS, .values = &vcpu };
	const char *date = getenv("DATE");
	struct tdat_writer *writer;

	check(tdat_writer_create(argv[1], &machine, NULL, &writer));
	check(tdat_writer_declare_type(writer, &type, &event.id));
	if (date)
		check(tdat_writer_add_option(writer, TDAT_ID_DATE,
					     (struct tdat_span){ date, strlen(date) + 1 }));
	for (int i = 2; i < argc; i++, event.time += STEP_NS) {
		char *sign;

		event.pid = (int32_t)strtol(argv[i], &sign, 10);
		vcpu.integer = strtoul(sign + 1, NULL, 10);
		check(tdat_writer_add_event(writer, &event));
	}
	check(tdat_writer_finish(writer));
	tdat_writer_close(writer);
	return 0;
}
