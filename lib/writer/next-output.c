// SPDX-License-Identifier: MIT
/* Writers with more than one output. They remember their metadata, to start each output with. */
#include "writer/writer.h"

/* The threads that live are as many however few pages there are, and must not push those out. */
size_t tdat_writer_names_memory(const struct tdat_writer *writer)
{
	return tdat_name_table_memory(&writer->tasks) +
	       tdat_name_table_memory(&writer->user_symbols) +
	       tdat_name_table_expiring_memory(&writer->processes);
}

void tdat_writer_forget(struct tdat_writer *writer, uint64_t round)
{
	tdat_name_table_forget(&writer->tasks, round);
	tdat_name_table_forget(&writer->user_symbols, round);
	tdat_name_table_forget(&writer->processes, round);
}

static struct tdat_error *recall_names(const struct tdat_writer *writer,
				       const struct tdat_name_table *table, uint16_t id,
				       struct tdat_buffer *frames)
{
	TDAT_AUTO(tdat_framer_release) struct tdat_framer framer = { .copy = frames };
	TDAT_AUTO(tdat_buffer_release)
	struct tdat_buffer body = { .big_endian = writer->layout.big_endian };
	struct tdat_packed names;

	tdat_name_table_put(table, id, &body);
	if (body.failed || !body.size)
		return tdat_buffer_error(&body);
	names = tdat_packed_plain(tdat_buffer_span(&body));
	tdat_framer_section(&framer, id, NULL, &names);
	return tdat_buffer_error(frames);
}

/* Unlike the rest of the metadata, these are replaced or forgotten as time goes on. */
static struct tdat_error *recall_texts_and_names(const struct tdat_writer *writer,
						 struct tdat_buffer *frames)
{
	struct tdat_error *err;

	tdat_array_for_each(instance, &writer->instances)
		tdat_buffer_put(frames, instance->text.data, instance->text.size);
	if ((err = tdat_buffer_error(frames)) ||
	    (err = recall_names(writer, &writer->tasks, TDAT_ID_CMDLINES, frames)) ||
	    (err = recall_names(writer, &writer->processes, TDAT_ID_PROCESSES, frames)))
		return err;
	return recall_names(writer, &writer->user_symbols, TDAT_ID_USER_SYMBOLS, frames);
}

struct tdat_error *tdat_writer_recall(const struct tdat_writer *writer, struct tdat_buffer *frames)
{
	tdat_buffer_put(frames, writer->metadata.data, writer->metadata.size);
	return recall_texts_and_names(writer, frames);
}

struct tdat_error *tdat_writer_commit_history(struct tdat_writer *writer)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer names = { 0 };
	struct tdat_history *history = writer->history;
	struct tdat_error *err;

	if (history->journal.fd < 0)
		return NULL;
	if ((writer->has_new_names && (err = recall_texts_and_names(writer, &names))) ||
	    (err = tdat_history_commit(history, tdat_buffer_span(&names), &writer->has_new_names)))
		return err;
	if (history->has_lacked_room && !writer->has_warned_of_room) {
		writer->has_warned_of_room = true;
		tdat_output_warn(
			&writer->opts,
			tdat_error_new(TDAT_ERR_LIMIT,
				       "the history no longer fits its file: if the recorder "
				       "is killed, only what fits can be saved"));
	}
	return NULL;
}

static struct tdat_error *begin_output(struct tdat_writer *writer, int fd)
{
	TDAT_AUTO(tdat_buffer_release) struct tdat_buffer preamble = { 0 };
	struct tdat_error *err;
	struct tdat_sink *next;

	if ((err = tdat_writer_recall(writer, &preamble)) || (err = tdat_sink_open_fd(fd, &next)))
		return tdat_writer_leave(writer, err);
	tdat_sink_close(writer->output);
	writer->framer.sink = writer->output = next;
	tdat_sink_write_buffer(next, &preamble);
	writer->totals.bytes_written = tdat_sink_offset(next);
	return tdat_writer_leave(writer, NULL);
}

struct tdat_error *tdat_writer_rotate(struct tdat_writer *writer, int fd)
{
	struct tdat_error *err;

	if (!writer->remembers || writer->history)
		return tdat_error_new(TDAT_ERR_ARGUMENT, "the writer does not write a series");
	if ((err = tdat_writer_end(writer)))
		return err;
	tdat_writer_forget(writer, writer->round);
	return begin_output(writer, fd);
}

struct tdat_error *tdat_writer_mirror_fd(struct tdat_writer *writer, int fd)
{
	struct tdat_error *err;

	if ((err = tdat_writer_enter_flight(writer)) || (err = tdat_writer_end(writer)))
		return err;
	tdat_sink_close(TDAT_TAKE(writer->output));
	writer->framer.sink = NULL;
	return fd < 0 ? NULL : begin_output(writer, fd);
}
