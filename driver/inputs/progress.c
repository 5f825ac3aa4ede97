#include "driver/inputs/progress.h"

#include "support/clock.h"
#include "support/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"
#define WITHOUT_WRAPPING(text) "\033[?7l" text "\033[?7h"

static const double pause_seconds = 0.3;

struct progress {
    pthread_mutex_t lock;
    FILE *stream;
    uint32_t begun, steps;
    double drawn_at;
    bool is_showing;
};

struct progress *progress_open(struct arena *arena, FILE *stream)
{
    const char *terminal = getenv("TERM");
    if (!isatty(fileno(stream)) || (terminal && strcmp(terminal, "dumb") == 0))
        return NULL;
    struct progress *progress = arena_new(arena, struct progress);
    *progress = (struct progress){PTHREAD_MUTEX_INITIALIZER, stream, .drawn_at = clock_seconds()};
    return progress;
}

void progress_expect(struct progress *progress, uint32_t steps)
{
    if (!progress)
        return;
    progress->begun = 0;
    progress->steps = steps;
}

void progress_step(struct progress *progress, const char *verb, const char *name, bool is_slow)
{
    if (!progress)
        return;
    pthread_mutex_lock(&progress->lock);
    progress->begun++;
    if (is_slow || clock_seconds() - progress->drawn_at >= pause_seconds) {
        struct arena arena = {0};
        fprintf(progress->stream, WIPE_LINE WITHOUT_WRAPPING("[%u/%u] %s %s"), progress->begun, progress->steps, verb,
                printable(&arena, name));
        fflush(progress->stream);
        arena_free(&arena);
        progress->drawn_at = clock_seconds();
        progress->is_showing = true;
    }
    pthread_mutex_unlock(&progress->lock);
}

void progress_close(struct progress *progress)
{
    if (!progress)
        return;
    if (progress->is_showing)
        fputs(WIPE_LINE, progress->stream);
    pthread_mutex_destroy(&progress->lock);
}
