// SPDX-License-Identifier: MIT
#include "symbols/symbolizer.h"

#include <ctype.h>
#include <dlfcn.h>
#include <inttypes.h>

#include "symbols/images.h"
#include "symbols/jit-map.h"
#include "symbols/kernel-names.h"
#include "symbols/memory-map.h"

/* The demangler keeps its work on the stack. */
#define MAX_MANGLED_LENGTH 1024

struct space {
	uint32_t number;       /* 0 until a sample needs one */
	struct ranges named;   /* what its lines cover */
	struct ranges waiting; /* addresses of generated code, for the JIT's next lines to name */
};

struct process {
	struct range key; /* at its pid */
	pid_t pid;
	struct ranges areas;
	struct space space;
	struct jit_map *jit; /* NULL until a sample falls outside all files */
	bool has_new_waiting;
	uint64_t losses; /* the symbolizer's, when .areas were last known to be right */
};

struct symbolizer {
	struct ranges processes;
	uint32_t last_space;
	uint64_t losses;
	bool has_stopped;
	struct images images;
	struct kernel_names kernel;
	char *(*cxa_demangle)(const char *name, char *buffer, size_t *size, int *status);
	bool has_sought_demangler;
	/* For the next flush. */
	struct tdat_buffer user_lines, kernel_lines;
	struct tdat_buffer ended_spaces; /* their numbers */
	struct tdat_error *error;
};

static void clear_space(struct space *space)
{
	ranges_clear(&space->named, free);
	ranges_clear(&space->waiting, free);
	space->number = 0;
}

static void end_space(struct symbolizer *symbolizer, struct space *space)
{
	if (space->number)
		tdat_buffer_put(&symbolizer->ended_spaces, &space->number, sizeof(space->number));
	clear_space(space);
}

static void free_process(void *member)
{
	struct process *process = member;

	ranges_clear(&process->areas, free);
	clear_space(&process->space);
	jit_map_free(process->jit);
	free(process);
}

struct tdat_error *symbolizer_create(uint32_t first_space, struct symbolizer **symbolizer)
{
	*symbolizer = calloc(1, sizeof(**symbolizer));
	if (!*symbolizer)
		return tdat_error_nomem();
	(*symbolizer)->last_space = first_space - 1;
	return NULL;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	ranges_clear(&symbolizer->processes, free_process);
	images_release(&symbolizer->images);
	kernel_names_release(&symbolizer->kernel);
	tdat_buffer_release(&symbolizer->user_lines);
	tdat_buffer_release(&symbolizer->kernel_lines);
	tdat_buffer_release(&symbolizer->ended_spaces);
	tdat_error_free(symbolizer->error);
	free(symbolizer);
}

/* A tab or newline would end the name. */
static void add_name(struct tdat_buffer *lines, const char *name)
{
	for (; *name; name++)
		tdat_buffer_put_number(lines, 1,
				       (uint8_t)(iscntrl((unsigned char)*name) ? '?' : *name));
}

/* @file may be NULL. Within a space, the first meaning of an address stays. */
static struct tdat_error *add_line(struct symbolizer *symbolizer, struct space *space,
				   struct range extent, const char *name, const char *file)
{
	struct tdat_buffer *lines = &symbolizer->user_lines;

	if (ranges_find(&space->named, extent))
		return NULL;
	tdat_buffer_printf(lines, "%" PRIx32 " %" PRIx64 " %" PRIx64 " ", space->number,
			   extent.start, extent.end - extent.start);
	add_name(lines, name);
	if (file) {
		tdat_buffer_put_number(lines, 1, '\t');
		add_name(lines, file);
	}
	tdat_buffer_put_number(lines, 1, '\n');
	return ranges_add_plain(&space->named, extent);
}

struct jit_naming {
	struct symbolizer *symbolizer;
	struct process *process;
	struct ranges still_waiting;
};

static struct tdat_error *name_waiting(void *context, void *member)
{
	struct jit_naming *naming = context;
	const struct range *place = member;
	const struct jit_symbol *symbol = jit_map_find(naming->process->jit, place->start);

	if (!symbol)
		return ranges_add_plain(&naming->still_waiting, *place);
	return add_line(naming->symbolizer, &naming->process->space, symbol->extent, symbol->name,
			NULL);
}

/*
 * A JIT's lines have no times. They are read after the samples that may need them, and so a range
 * that they reuse keeps its old name up to here.
 */
static struct tdat_error *follow_jit(struct symbolizer *symbolizer, struct process *process,
				     bool is_last)
{
	struct jit_naming naming = { .symbolizer = symbolizer, .process = process };
	struct space *space = &process->space;
	struct tdat_error *err;
	struct jit_news news;

	if (!process->jit)
		return NULL;
	if ((err = jit_map_update(process->jit, is_last, &space->named, &news)))
		return err;
	if (news.any || process->has_new_waiting) {
		err = ranges_for_each(&space->waiting, name_waiting, &naming);
		ranges_clear(&space->waiting, free);
		space->waiting = naming.still_waiting;
		process->has_new_waiting = false;
	}
	if (news.reuses_watched)
		end_space(symbolizer, space);
	return err;
}

static struct process *find_process(const struct symbolizer *symbolizer, pid_t pid)
{
	return ranges_find(&symbolizer->processes, range_at((uint32_t)pid));
}

void symbolizer_exit(struct symbolizer *symbolizer, pid_t pid)
{
	struct process *process = find_process(symbolizer, pid);

	if (!process)
		return;
	symbolizer->error =
		tdat_error_first(symbolizer->error, follow_jit(symbolizer, process, true));
	end_space(symbolizer, &process->space);
	ranges_remove(&symbolizer->processes, process);
	free_process(process);
}

/* One without memory, in place of any that had @pid. */
static struct tdat_error *start_process(struct symbolizer *symbolizer, pid_t pid,
					struct process **process)
{
	symbolizer_exit(symbolizer, pid);
	if (!(*process = malloc(sizeof(**process))))
		return tdat_error_nomem();
	**process = (struct process){ .key = range_at((uint32_t)pid),
				      .pid = pid,
				      .losses = symbolizer->losses };
	return ranges_add(&symbolizer->processes, *process);
}

/* Some address has come to mean something else, so later samples need a new space. */
static struct tdat_error *leave_space(struct symbolizer *symbolizer, struct process *process)
{
	struct tdat_error *err = follow_jit(symbolizer, process, false);

	end_space(symbolizer, &process->space);
	return err;
}

static struct tdat_error *get_process(struct symbolizer *symbolizer, pid_t pid,
				      struct process **out)
{
	struct process *process = *out = find_process(symbolizer, pid);
	bool upsets_space = false;
	struct tdat_error *err;

	if (process && process->losses == symbolizer->losses)
		return NULL;
	if (!process && (err = start_process(symbolizer, pid, out)))
		return err;
	process = *out;
	process->losses = symbolizer->losses;
	err = memory_map_read(&process->areas, pid, process->space.number, &upsets_space);
	return err || !upsets_space ? err : leave_space(symbolizer, process);
}

void symbolizer_lose(struct symbolizer *symbolizer)
{
	symbolizer->losses++;
}

struct tdat_error *symbolizer_watch(struct symbolizer *symbolizer, pid_t pid)
{
	struct process *process;

	return get_process(symbolizer, pid, &process);
}

struct tdat_error *symbolizer_fork(struct symbolizer *symbolizer, pid_t parent, pid_t child)
{
	struct process *original, *copy;
	struct tdat_error *err;

	/* A new thread. */
	if (parent == child)
		return NULL;
	if ((err = get_process(symbolizer, parent, &original)) ||
	    (err = start_process(symbolizer, child, &copy)))
		return err;
	return memory_map_copy(&copy->areas, &original->areas);
}

struct tdat_error *symbolizer_exec(struct symbolizer *symbolizer, pid_t pid)
{
	struct process *process;

	return start_process(symbolizer, pid, &process);
}

struct tdat_error *symbolizer_map(struct symbolizer *symbolizer, pid_t pid,
				  const struct mapping *mapping)
{
	bool upsets_space = false;
	struct process *process;
	struct tdat_error *err;

	if ((err = get_process(symbolizer, pid, &process)) ||
	    (err = memory_map_add(&process->areas, mapping, process->space.number,
				  &upsets_space)) ||
	    !upsets_space)
		return err;
	return leave_space(symbolizer, process);
}

static struct tdat_error *need_generated(struct process *process, uint64_t address)
{
	struct tdat_error *err;

	if (!process->jit && (err = jit_map_create(process->pid, &process->jit)))
		return err;
	if (ranges_find(&process->space.waiting, range_at(address)))
		return NULL;
	process->has_new_waiting = true;
	return ranges_add_plain(&process->space.waiting, range_at(address));
}

/* A C++ name as its author wrote it, or NULL. libstdc++ does the work, where it can be loaded. */
static char *demangle(struct symbolizer *symbolizer, const char *name)
{
	int status;

	if (strncmp(name, "_Z", strlen("_Z")) != 0 || strlen(name) > MAX_MANGLED_LENGTH)
		return NULL;
	if (!symbolizer->has_sought_demangler) {
		/* It cannot be unloaded, so the handle is not kept. */
		void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
		void *function = library ? dlsym(library, "__cxa_demangle") : NULL;

		memcpy(&symbolizer->cxa_demangle, &function, sizeof(function));
		symbolizer->has_sought_demangler = true;
	}
	return symbolizer->cxa_demangle ? symbolizer->cxa_demangle(name, NULL, NULL, &status)
					: NULL;
}

static struct tdat_error *need_in_image(struct symbolizer *symbolizer, struct process *process,
					struct area *area, uint64_t address)
{
	/* From an offset in the file to an address. */
	const uint64_t bias = area->mapping.start - area->mapping.file_offset;
	struct range extent, mapped = { area->extent.start - bias, area->extent.end - bias };
	TDAT_AUTO(tdat_freep) char *demangled = NULL;
	struct tdat_error *err;
	const char *name;

	if (mapped.start >= mapped.end)
		return NULL;
	if (!area->functions && (err = images_find(&symbolizer->images, process->pid,
						   &area->mapping, &area->functions)))
		return err;
	name = function_table_find(area->functions, address - bias, &extent);
	demangled = demangle(symbolizer, name);
	extent = range_common(extent, mapped);
	return add_line(symbolizer, &process->space,
			(struct range){ extent.start + bias, extent.end + bias }, demangled ?: name,
			area->path);
}

/* A return address may be the first of the next function, if the call never returns. */
static uint64_t frame_address(const uint64_t *addresses, size_t index)
{
	return addresses[index] - (index > 0);
}

struct tdat_error *symbolizer_need_user(struct symbolizer *symbolizer, pid_t pid,
					const uint64_t *addresses, size_t count, uint32_t *space)
{
	struct process *process;
	struct tdat_error *err;

	*space = 0;
	if (!count)
		return NULL;
	if ((err = get_process(symbolizer, pid, &process)))
		return err;
	if (!process->space.number && symbolizer->last_space < UINT32_MAX)
		process->space.number = ++symbolizer->last_space;
	*space = process->space.number;
	for (size_t i = 0; !err && *space && i < count; i++) {
		uint64_t address = frame_address(addresses, i);
		struct area *area = ranges_find(&process->areas, range_at(address));

		if (!area)
			continue;
		area->space = *space;
		if (!ranges_find(&process->space.named, range_at(address)))
			err = area->is_image ? need_in_image(symbolizer, process, area, address)
					     : need_generated(process, address);
	}
	return err;
}

struct tdat_error *symbolizer_need_stack(struct symbolizer *symbolizer, pid_t pid,
					 const uint64_t *addresses, size_t count)
{
	const uint32_t last_space = symbolizer->last_space;
	struct tdat_error *err;
	uint32_t space;

	if (!find_process(symbolizer, pid))
		return NULL;
	err = symbolizer_need_user(symbolizer, pid, addresses, count, &space);
	if (space > last_space)
		tdat_buffer_printf(&symbolizer->user_lines, "%" PRIx32 " process %d\n", space, pid);
	return err;
}

struct tdat_error *symbolizer_need_kernel(struct symbolizer *symbolizer, const uint64_t *addresses,
					  size_t count)
{
	struct tdat_error *err = NULL;

	for (size_t i = 0; !err && i < count; i++)
		err = kernel_names_need(&symbolizer->kernel, frame_address(addresses, i),
					&symbolizer->kernel_lines);
	return err;
}

void symbolizer_stop(struct symbolizer *symbolizer)
{
	symbolizer->has_stopped = true;
}

static struct tdat_error *catch_up(void *context, void *process)
{
	struct symbolizer *symbolizer = context;

	return follow_jit(symbolizer, process, symbolizer->has_stopped);
}

static struct tdat_error *hand_over(struct tdat_buffer *lines, uint16_t id,
				    struct tdat_writer *writer)
{
	struct tdat_error *err =
		tdat_buffer_error(lines)
			?: tdat_writer_add_lines(writer, id, tdat_buffer_span(lines));

	lines->size = 0;
	return err;
}

struct tdat_error *symbolizer_flush(struct symbolizer *symbolizer, struct tdat_writer *writer)
{
	struct tdat_error *err = symbolizer->error;
	const uint32_t *ended;

	symbolizer->error = NULL;
	if (err || (err = ranges_for_each(&symbolizer->processes, catch_up, symbolizer)) ||
	    (err = hand_over(&symbolizer->kernel_lines, TDAT_ID_KALLSYMS, writer)) ||
	    (err = hand_over(&symbolizer->user_lines, TDAT_ID_USER_SYMBOLS, writer)))
		return err;
	ended = (const uint32_t *)symbolizer->ended_spaces.data;
	for (size_t i = 0; i < symbolizer->ended_spaces.size / sizeof(*ended); i++)
		tdat_writer_end_space(writer, ended[i]);
	symbolizer->ended_spaces.size = 0;
	return tdat_buffer_error(&symbolizer->ended_spaces);
}
