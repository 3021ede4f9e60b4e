// SPDX-License-Identifier: MIT
#include "record/sinks/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "cli/cli.h"
#include "cli/util.h"
#include "record/sinks/series.h"
#include "system/signals.h"

/* Without "tdat" in it, so that killing the recorder by name spares the keeper. */
#define KEEPER_NAME "flight-keeper"
#define ROOM_FOR_METADATA (32 * MIB)

/* Whoever uses a history holds its lock. One that is left takes memory until it is removed. */
static void warn_of_abandoned(void)
{
	glob_t found;

	if (glob(HISTORY_PREFIX "??????", 0, NULL, &found))
		return;
	for (char **path = found.gl_pathv; *path; path++) {
		AUTO_CLOSE int fd = open(*path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
		struct stat file;

		if (fd >= 0 && !fstat(fd, &file) && file.st_uid == geteuid() && file.st_size &&
		    !flock(fd, LOCK_SH | LOCK_NB))
			cli_warning("%s holds the history of a recorder that was killed: "
				    "save it with tdat recover, and remove it",
				    *path);
	}
	globfree(&found);
}

uint64_t keeper_limit_size(uint64_t wanted)
{
	struct rlimit file_size;
	uint64_t most;

	if (getrlimit(RLIMIT_FSIZE, &file_size))
		return wanted;
	most = MAX(excess(file_size.rlim_cur, ROOM_FOR_METADATA), file_size.rlim_cur / 2 + 1);
	if (most >= wanted)
		return wanted;
	cli_warning("ulimit -f leaves room for only %" PRIu64 " KiB of events", most / KIB);
	return most;
}

/* A container's /dev/shm is small. A history that is being saved can be there twice. */
static bool folder_has_room(uint64_t size)
{
	struct statfs folder;

	return !statfs(HISTORY_FOLDER, &folder) && folder.f_type == TMPFS_MAGIC &&
	       excess((uint64_t)folder.f_bavail * (uint64_t)folder.f_bsize, ROOM_FOR_METADATA) /
			       2 >=
		       size;
}

static struct tdat_error *create_history(struct keeper *keeper, uint64_t size)
{
	strcpy(keeper->path, HISTORY_PREFIX "XXXXXX");
	if (!folder_has_room(size) || (keeper->fd = mkostemp(keeper->path, O_CLOEXEC)) < 0) {
		keeper->path[0] = '\0';
		keeper->fd = memfd_create("tdat-flight", MFD_CLOEXEC);
	}
	if (keeper->fd < 0 || flock(keeper->fd, LOCK_EX))
		return tdat_error_system(errno, "cannot create the flight recorder's memory");
	return NULL;
}

static void let_go(struct keeper *keeper, bool is_only_copy)
{
	if (*keeper->path && is_only_copy)
		cli_message("the history is in %s; save it with tdat recover", keeper->path);
	else if (*keeper->path)
		unlink(keeper->path);
	close_variable(&keeper->fd);
}

/* A numbered file replaces nothing, and a recorder that is restarted will not replace it. */
static struct tdat_error *save(const struct plan *plan, struct tdat_snapshot *snapshot)
{
	struct series *series = NULL;
	struct tdat_error *err;
	struct part *part;

	if ((err = series_open(plan, &series)) || (err = series_add(series, &part))) {
		tdat_snapshot_free(snapshot);
	} else {
		cli_message("the recorder has died; its history goes to %s", part->path);
		part->snapshot = snapshot;
		part->file.is_cut = true;
		err = series_finish_now(series, part, NULL, &(struct tdat_writer_totals){ 0 });
	}
	series_close(series);
	return err;
}

static enum status save_history(struct keeper *keeper, const struct plan *plan)
{
	struct tdat_snapshot *snapshot;
	struct tdat_error *err = tdat_snapshot_open_fd(keeper->fd, &snapshot);
	enum status status = STATUS_OK;

	/* The recorder died before it had anything. */
	if (err && tdat_error_code(err) == TDAT_ERR_NOT_A_TRACE)
		tdat_error_free(err);
	else
		status = cli_finish(err ?: save(plan, snapshot));
	let_go(keeper, status != STATUS_OK);
	return status;
}

/* Of the recorder's descriptors only standard error stays. Others may hold locks on tracefs. */
static _Noreturn void keep(struct keeper *keeper, const struct plan *plan, pid_t recorder)
{
	prctl(PR_SET_NAME, KEEPER_NAME);
	keeper->fd = dup2(keeper->fd, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	closefrom(STDERR_FILENO + 1);
	signals_outlive(recorder);
	_exit((int)save_history(keeper, plan));
}

struct tdat_error *keeper_start(struct keeper *keeper, const struct plan *plan, uint64_t size)
{
	const pid_t recorder = getpid();
	struct tdat_error *err;
	pid_t pid;

	*keeper = (struct keeper){ .fd = -1 };
	warn_of_abandoned();
	if ((err = create_history(keeper, size)))
		return err;
	if ((pid = fork()) < 0)
		return tdat_error_system(errno, "cannot start the keeper process");
	if (!pid)
		keep(keeper, plan, recorder);
	setpgid(pid, pid);
	keeper->pid = pid;
	return NULL;
}

void keeper_dismiss(struct keeper *keeper, bool is_only_copy)
{
	let_go(keeper, is_only_copy);
	if (keeper->pid)
		signals_end_child(keeper->pid);
}
