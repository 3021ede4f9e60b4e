// SPDX-License-Identifier: MIT
/* Write a trace from nothing, for tdat, trace-cmd and KernelShark to show. */
#include <stdio.h>
#include <string.h>
#include <tracedat.h>

#define CPUS 2
#define PID 4242

static struct tdat_span text(const char *string)
{
	return (struct tdat_span){ string, strlen(string) };
}

static struct tdat_error *declare_request(struct tdat_writer *writer, unsigned int *id)
{
	static const struct tdat_field_spec fields[] = {
		{ .name = "number", .kind = TDAT_FIELD_INTEGER, .item_size = 4 },
		{ .name = "path", .kind = TDAT_FIELD_STRING },
	};
	struct tdat_type_spec request = {
		.size = sizeof(request),
		.system = "server",
		.name = "request",
		.fields = fields,
		.field_count = sizeof(fields) / sizeof(fields[0]),
	};

	return tdat_writer_declare_type(writer, &request, id);
}

static struct tdat_error *add_requests(struct tdat_writer *writer, unsigned int id)
{
	struct tdat_error *err = NULL;

	for (unsigned int number = 0; !err && number < 1000; number++) {
		struct tdat_field_value values[] = {
			{ .integer = number },
			{ .bytes = text(number % 10 ? "/index.html" : "/login") },
		};
		struct tdat_event_spec event = {
			.size = sizeof(event),
			.id = id,
			.cpu = number % CPUS,
			.pid = PID,
			.time = 1000000000 + number * UINT64_C(250000),
			.values = values,
		};

		err = tdat_writer_add_event(writer, &event);
	}
	return err;
}

int main(int argc, char **argv)
{
	struct tdat_machine machine = { .size = sizeof(machine), .cpu_count = CPUS };
	const char *path = argc > 1 ? argv[1] : "synthetic.dat";
	struct tdat_writer *writer = NULL;
	struct tdat_error *err;
	unsigned int id;

	if (!(err = tdat_writer_create(path, &machine, NULL, &writer)) &&
	    !(err = tdat_writer_add_lines(writer, TDAT_ID_CMDLINES, text("4242 server\n"))) &&
	    !(err = declare_request(writer, &id)) && !(err = add_requests(writer, id)))
		err = tdat_writer_finish(writer);
	tdat_writer_close(writer);
	if (!err)
		return 0;
	fprintf(stderr, "%s\n", tdat_error_message(err));
	tdat_error_free(err);
	return 1;
}
