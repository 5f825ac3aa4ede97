/* Output goes to files in memory: unlike pipes they need no polling, and a killed run leaves nothing behind. */
#include "driver/inputs/process.h"

#include "driver/inputs/warden.h"
#include "grammar/limits.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Each is the child's descriptor of its number plus one. */
enum channel { CHANNEL_OUTPUT, CHANNEL_MESSAGES, CHANNEL_SIDE, CHANNEL_COUNT };

enum { LONGEST_MESSAGE = 32 << 10 };

/* The cores are the whole process's, so this is too. */
static struct {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    uint32_t taken, limit;
} slots = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .limit = 1};

void process_set_limit(uint32_t limit)
{
    pthread_mutex_lock(&slots.lock);
    slots.limit = limit ? limit : 1;
    pthread_mutex_unlock(&slots.lock);
}

static void take_slot(void)
{
    pthread_mutex_lock(&slots.lock);
    while (slots.taken >= slots.limit)
        pthread_cond_wait(&slots.freed, &slots.lock);
    slots.taken++;
    pthread_mutex_unlock(&slots.lock);
}

static void free_slot(void)
{
    pthread_mutex_lock(&slots.lock);
    slots.taken--;
    pthread_cond_signal(&slots.freed);
    pthread_mutex_unlock(&slots.lock);
}

static bool is_program(const char *path)
{
    return is_regular_file(path) && access(path, X_OK) == 0;
}

/* A link keeps its own name, since a program such as ccache goes by it. */
const char *find_program(struct arena *arena, const char *name)
{
    const char *here = path_absolute(arena, "."), *search = getenv("PATH");
    if (strchr(name, '/'))
        return is_program(name) ? path_join(arena, here, name) : NULL;
    string_list folders = split_text(arena, search ? search : "", ":");
    vec_each (folder, &folders) {
        const char *path = path_join(arena, *folder, name);
        if (is_program(path))
            return path_join(arena, here, path);
    }
    return NULL;
}

static bool is_hidden(const struct invocation *invocation, const char *assignment)
{
    vec_each (variable, &invocation->variables) {
        size_t length = strcspn(*variable, "=");
        if (strncmp(assignment, *variable, length) == 0 && assignment[length] == '=')
            return true;
    }
    return false;
}

/* A shell starts its background jobs deaf to SIGINT, which is how the warden asks them to stop. */
static int join_group(posix_spawnattr_t *attributes, pid_t group)
{
    sigset_t heard;
    sigemptyset(&heard);
    sigaddset(&heard, SIGINT);
    int error = posix_spawnattr_init(attributes);
    error |= posix_spawnattr_setpgroup(attributes, group);
    error |= posix_spawnattr_setsigdefault(attributes, &heard);
    return error | posix_spawnattr_setflags(attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
}

static int spawn(struct arena *arena, const struct invocation *invocation, const int *channels, pid_t *child)
{
    pid_t group;
    int error = warden_group(&group);
    if (error)
        return error;
    VEC(char *) words = {0}, environment = {0};
    vec_each (word, &invocation->words)
        vec_push(arena, &words, (char *)*word);
    vec_push(arena, &words, NULL);
    for (char **assignment = environ; *assignment; assignment++)
        if (!is_hidden(invocation, *assignment))
            vec_push(arena, &environment, *assignment);
    vec_each (variable, &invocation->variables)
        if (strchr(*variable, '='))
            vec_push(arena, &environment, (char *)*variable);
    vec_push(arena, &environment, NULL);

    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    error = join_group(&attributes, group) | posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < CHANNEL_COUNT; i++)
        error |= posix_spawn_file_actions_adddup2(&actions, channels[i], i + 1);
    error |= posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (invocation->folder)
        error |= posix_spawn_file_actions_addchdir_np(&actions, invocation->folder);
    if (error)
        out_of_memory();
    error = posix_spawn(child, words.items[0], &actions, &attributes, words.items, environment.items);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Returns once the child has ended or been told to, and leaves it to be waited for. */
static void keep_to_limits(const struct invocation *invocation, pid_t child)
{
    enum { LOOKS_IN_A_SECOND = 200 };
    /* What the child starts inherits these, and so ends too. */
    prlimit(child, RLIMIT_CPU, &(struct rlimit){invocation->seconds, invocation->seconds}, NULL);
    prlimit(child, RLIMIT_AS, &(struct rlimit){invocation->bytes, invocation->bytes}, NULL);
    for (uint32_t look = 0; look < invocation->seconds * LOOKS_IN_A_SECOND; look++) {
        siginfo_t end = {0};
        if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid)
            return;
        nanosleep(&(struct timespec){0, 1000000000 / LOOKS_IN_A_SECOND}, NULL);
    }
    kill(child, SIGKILL);
}

static int run_to_end(struct arena *arena, const struct invocation *invocation, const int *channels, int *status)
{
    pid_t child;
    if (invocation->side_input && dprintf(channels[CHANNEL_SIDE], "%s", invocation->side_input) < 0)
        return errno;
    lseek(channels[CHANNEL_SIDE], 0, SEEK_SET);
    int error = spawn(arena, invocation, channels, &child);
    if (!error && invocation->seconds)
        keep_to_limits(invocation, child);
    while (!error && waitpid(child, status, 0) < 0)
        error = errno == EINTR ? 0 : errno;
    return error;
}

static int read_channel(int channel, struct buffer *buffer)
{
    lseek(channel, 0, SEEK_SET);
    return read_descriptor(channel, MAX_TEXT_BYTES, buffer);
}

static const char *channel_text(struct arena *arena, int channel, size_t longest)
{
    struct buffer buffer;
    if (read_channel(channel, &buffer) != 0)
        return "";
    bool is_cut = buffer.length > longest;
    const char *text =
        arena_printf(arena, "%.*s%s", (int)(is_cut ? longest : buffer.length), buffer.bytes, is_cut ? "\n..." : "");
    free(buffer.bytes);
    return text;
}

static struct process_result gather(struct arena *arena, const char *name, const int *channels, int status)
{
    struct process_result result = {.side_output = channel_text(arena, channels[CHANNEL_SIDE], MAX_TEXT_BYTES)};
    result.messages = channel_text(arena, channels[CHANNEL_MESSAGES], status ? LONGEST_MESSAGE : MAX_TEXT_BYTES);
    if (status != 0) {
        const char *end = WIFSIGNALED(status) ? arena_printf(arena, "was ended by signal %d", WTERMSIG(status))
                                              : arena_printf(arena, "failed with status %d", WEXITSTATUS(status));
        result.failure = arena_printf(arena, "%s %s%s%s", name, end, *result.messages ? ":\n" : "", result.messages);
    } else if (read_channel(channels[CHANNEL_OUTPUT], &result.output) != 0) {
        result.failure = arena_printf(arena, "what %s wrote is over the limit of %d MiB", name, MAX_TEXT_BYTES >> 20);
    }
    return result;
}

/* Above the child's own descriptors, so that setting up one of those closes no other channel. */
static int open_channel(int *channel)
{
    int file = memfd_create("ptxlint", MFD_CLOEXEC);
    if (file < 0)
        return errno;
    *channel = fcntl(file, F_DUPFD_CLOEXEC, CHANNEL_COUNT + 1);
    int error = *channel < 0 ? errno : 0;
    close(file);
    return error;
}

struct process_result process_run(struct arena *arena, const struct invocation *invocation)
{
    const char *program = invocation->words.items[0];
    int channels[CHANNEL_COUNT] = {-1, -1, -1}, error = 0, status = 0;
    take_slot();
    for (int i = 0; i < CHANNEL_COUNT && !error; i++)
        error = open_channel(&channels[i]);
    if (!error)
        error = run_to_end(arena, invocation, channels, &status);
    free_slot();

    struct process_result result = {.side_output = "", .messages = ""};
    if (error)
        result.failure = arena_printf(arena, "cannot run %s: %s", program, strerror(error));
    else
        result = gather(arena, path_name(program), channels, status);
    for (int i = 0; i < CHANNEL_COUNT && channels[i] >= 0; i++)
        close(channels[i]);
    return result;
}

struct errands {
    void (*work)(void *context, uint32_t index);
    void *context;
    uint32_t count;
    atomic_uint next;
};

static void *run_errands(void *argument)
{
    struct errands *errands = argument;
    for (uint32_t index; (index = atomic_fetch_add(&errands->next, 1)) < errands->count;)
        errands->work(errands->context, index);
    return NULL;
}

void side_by_side(uint32_t count, uint32_t threads, void (*work)(void *context, uint32_t index), void *context)
{
    struct errands errands = {work, context, count};
    struct arena arena = {0};
    VEC(pthread_t) started = {0};
    pthread_t thread;
    while (started.count + 1 < threads && started.count + 1 < count &&
           pthread_create(&thread, NULL, run_errands, &errands) == 0)
        vec_push(&arena, &started, thread);
    run_errands(&errands);
    vec_each (helper, &started)
        pthread_join(*helper, NULL);
    arena_free(&arena);
}
