// SPDX-License-Identifier: MIT
#include "net/listen/pages.h"

#include "net/peer/assembly.h"
#include "net/sockets.h"
#include "system/files.h"

static struct tdat_error *offer_ports(struct channel *control, struct inflow *inflow)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer ports = { 0 };
	struct message message;
	struct tdat_error *err;
	bool connects;

	if ((err = channel_expect(control, MESSAGE_INIT, &message)))
		return err;
	connects = words_have(message.options, "tcp") || words_have(message.options, "vsock");
	raise_file_limit();
	if ((err = inflow_init(inflow, connects ? INFLOW_SOCKETS : INFLOW_DATAGRAMS,
			       message.cpu_count)) ||
	    (err = inflow_open_ports(inflow, control->fd, &ports)))
		return err;
	message = (struct message){
		.type = MESSAGE_PORTS,
		.cpu_count = inflow->count,
		.payload = tdat_buffer_span(&ports),
	};
	return channel_send(control, &message);
}

struct tdat_error *receive_pages(struct channel *control, const struct connection *connection,
				 open_file_fn *open_file, void *context)
{
	TDAT_AUTO(assembly_release) struct assembly assembly = { .name = connection->name.text };
	TDAT_AUTO(inflow_release) struct inflow inflow = { 0 };
	struct message farewell;
	struct tdat_error *err;
	int fd;

	if ((err = offer_ports(control, &inflow)))
		return err;
	channel_set_deadline(control, 0);
	if ((err = assembly_receive_head(&assembly, control)) || (err = open_file(context, &fd)) ||
	    (err = assembly_begin(&assembly, &inflow, fd)))
		return err;
	err = inflow_run(&inflow, control->fd, control->stop_fd);
	if (!err && !(err = channel_expect(control, MESSAGE_CLOSE, &farewell)))
		socket_acknowledge(control->fd);
	return assembly_end(&assembly, &inflow, err);
}
