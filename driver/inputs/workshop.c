#include "driver/inputs/workshop.h"

#include "driver/inputs/process.h"

#include <stdlib.h>
#include <string.h>

void workshop_open(struct workshop *workshop, const struct settings *settings)
{
    *workshop = (struct workshop){settings, .lock = PTHREAD_MUTEX_INITIALIZER};
    header_table_init(&workshop->headers);
    process_set_limit(settings->threads);
}

void workshop_close(struct workshop *workshop)
{
    header_table_free(&workshop->headers);
    pthread_mutex_destroy(&workshop->lock);
    arena_free(&workshop->arena);
}

uint32_t arch_number(const char *arch)
{
    return (uint32_t)strtoul(arch, NULL, 10);
}

static int oldest_first(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

void sort_archs(string_list *archs)
{
    if (archs->count)
        qsort((void *)archs->items, archs->count, sizeof *archs->items, oldest_first);
}

static string_list list_archs(struct arena *arena, const char *nvcc)
{
    const char *words[] = {nvcc, "--list-gpu-arch"};
    struct process_result result = process_run(arena, &(struct invocation){{words, COUNT_OF(words)}});
    string_list names = split_text(arena, result.failure ? "" : result.output.bytes, "\r\n"), archs = {0};
    vec_each (name, &names)
        if (starts_with(*name, "compute_"))
            vec_push(arena, &archs, *name + strlen("compute_"));
    free(result.output.bytes);
    sort_archs(&archs);
    return archs;
}

string_list supported_archs(struct workshop *workshop, const char *nvcc)
{
    pthread_mutex_lock(&workshop->lock);
    if (!workshop->asked_nvcc || strcmp(workshop->asked_nvcc, nvcc) != 0) {
        workshop->asked_nvcc = arena_strdup(&workshop->arena, nvcc);
        workshop->its_archs = list_archs(&workshop->arena, nvcc);
    }
    string_list archs = workshop->its_archs;
    pthread_mutex_unlock(&workshop->lock);
    return archs;
}
