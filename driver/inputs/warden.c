#include "driver/inputs/warden.h"

#include "support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_DESCRIPTORS = 1024 };

static const struct timespec time_to_clean_up = {.tv_nsec = 200000000};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pid_t warden;
static char home[PATH_MAX]; /* of the temporary folders; it is made when the first of them is */
static bool has_home;

void warden_remove_folder(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid())
        remove_folder(path);
}

/* The warden must know the name before there is any need for the folder. */
static int name_home(void)
{
    uint64_t chance;
    const char *folder = getenv("TMPDIR");
    if (getentropy(&chance, sizeof chance) != 0)
        return errno;
    int length =
        snprintf(home, sizeof home, "%s/ptxlint-%016" PRIx64, folder && *folder == '/' ? folder : P_tmpdir, chance);
    return length < (int)sizeof home ? 0 : ENAMETOOLONG;
}

/* Nothing is written to `lifeline`: the read ends when ptxlint does. nvcc removes its files on SIGINT alone. */
_Noreturn static void keep_watch(int lifeline)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    if (setpgid(0, 0) != 0)
        _exit(EXIT_FAILURE);
    for (int descriptor = 0; descriptor < USUAL_DESCRIPTORS; descriptor++)
        if (descriptor != lifeline)
            close(descriptor);
    for (char byte; read(lifeline, &byte, 1) < 0 && errno == EINTR;)
        continue;
    kill(0, SIGINT);
    nanosleep(&time_to_clean_up, NULL);
    warden_remove_folder(home);
    kill(0, SIGKILL);
    _exit(EXIT_SUCCESS);
}

static void dismiss(void)
{
    if (has_home)
        warden_remove_folder(home);
    kill(warden, SIGKILL);
    waitpid(warden, NULL, 0);
}

static int start(void)
{
    int ends[2], error = name_home();
    if (error)
        return error;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return errno;
    pid_t child = fork();
    error = child < 0 ? errno : 0;
    if (child <= 0)
        close(ends[1]);
    if (!child)
        keep_watch(ends[0]);
    close(ends[0]);
    if (error)
        return error;
    setpgid(child, child); /* in both processes, since either may run first */
    warden = child;
    atexit(dismiss);
    return 0;
}

int warden_group(pid_t *group)
{
    pthread_mutex_lock(&lock);
    int error = warden ? 0 : start();
    *group = warden;
    pthread_mutex_unlock(&lock);
    return error;
}

int warden_make_folder(struct arena *arena, const char **path)
{
    pthread_mutex_lock(&lock);
    int error = warden ? 0 : start();
    if (!error && !has_home && mkdir(home, S_IRWXU) != 0)
        error = errno;
    has_home |= !error;
    pthread_mutex_unlock(&lock);
    if (error)
        return error;
    *path = mkdtemp(arena_printf(arena, "%s/XXXXXX", home));
    return *path ? 0 : errno;
}
