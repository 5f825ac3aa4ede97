#include "fix/scratch.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* The path goes into nvcc's flags, where a comma parts two and a shell reads the rest. */
static const char *temporary_folder(struct arena *arena)
{
    static const char plain[] = "/._-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    const char *named = getenv("TMPDIR"), *path = named && *named ? path_absolute(arena, named) : NULL;
    return path && !path[strspn(path, plain)] ? path : "/tmp";
}

/* In a session of its own, so that a signal to ptxlint's group spares it, and holding none of ptxlint's pipes. */
_Noreturn static void sweep(const char *path, int leash)
{
    setsid();
    dup2(leash, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    for (char byte; read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR;)
        continue;
    remove_folder(path);
    _exit(EXIT_SUCCESS);
}

int scratch_open(struct arena *arena, struct scratch_folder *folder)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    *folder = (struct scratch_folder){mkdtemp(arena_printf(arena, "%s/ptxlint-XXXXXX", temporary_folder(arena))), -1,
                                      ends[1]};
    if (folder->path && (folder->sweeper = fork()) == 0)
        sweep(folder->path, ends[0]);
    int error = folder->sweeper < 0 ? errno : 0;
    close(ends[0]);
    if (error)
        close(ends[1]);
    if (error && folder->path)
        rmdir(folder->path);
    return error;
}

void scratch_close(const struct scratch_folder *folder)
{
    close(folder->leash);
    waitpid(folder->sweeper, NULL, 0);
}
