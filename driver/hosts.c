#include "driver/hosts.h"

#include "driver/inputs/host_code.h"
#include "driver/inputs/progress.h"
#include "grammar/limits.h"
#include "support/demangle.h"
#include "support/hash.h"

#include <ctype.h>
#include <stdlib.h>

/* By the hash of a kernel's name, less the parts of it that differ between two runs of nvcc. */
struct job_launches {
    struct map numbers;
    VEC(struct launch_sites) kernels;
};

struct reading {
    struct job *job;
    struct arena arena;
    struct host_answer answer;
    struct buffer text; /* of its file, read when it is first needed */
};

static void read_host(void *context, uint32_t index)
{
    struct reading *reading = &((struct reading *)context)[index];
    const struct job *job = reading->job;
    progress_step(job->settings->progress, "reading", job->input.path, true);
    reading->answer = host_code_ask(&reading->arena, job->workshop, job->input.compilation);
}

static uint64_t kernel_key(struct arena *arena, const char *name)
{
    return hash_text(0, strstr(name, "_GLOBAL__N_") || strstr(name, "_INTERNAL_") || *name != '_' || name[1] != 'Z'
                            ? demangle(arena, name)
                            : name);
}

static struct launch_sites *sites_named(struct arena *arena, struct job *job, const char *name)
{
    struct job_launches *launches = job->launches =
        job->launches ? job->launches : arena_new(arena, struct job_launches);
    uint32_t *number = map_slot(arena, &launches->numbers, kernel_key(arena, name));
    if (!*number) {
        vec_push(arena, &launches->kernels, (struct launch_sites){0});
        *number = launches->kernels.count;
    }
    return &launches->kernels.items[*number - 1];
}

static bool mentions(struct reading *reading, const char *word)
{
    if (!reading->text.bytes && read_file(reading->job->input.compilation->file, MAX_TEXT_BYTES, &reading->text) != 0)
        return false;
    for (const char *text = reading->text.bytes, *at = text; *word && (at = strstr(at, word)); at++) {
        int before = at == text ? ' ' : (unsigned char)at[-1], after = (unsigned char)at[strlen(word)];
        if (!isalnum(before) && before != '_' && !isalnum(after) && after != '_')
            return true;
    }
    return false;
}

/* How many folders the paths of two jobs' files have in common, from 1. */
static uint32_t nearness(const struct job *first, const struct job *second)
{
    uint32_t count = 1;
    for (const char *a = first->input.compilation->file, *b = second->input.compilation->file; *a && *a == *b; a++, b++)
        count += *a == '/';
    return count;
}

/*
 * A build may hold many programs, each with a `reduce` of its own, and does not say which files are linked together.
 * So a kernel is taken to be in the nearest of the other files that name it, or in any if none does.
 */
static void hand_to_definers(struct arena *arena, struct reading *readings, uint32_t count, const struct reading *from,
                             const struct launch_site *site)
{
    const char *name = demangle_template(arena, site->kernel), *last = strrchr(name, ':');
    uint32_t *ranks = arena_array(arena, uint32_t, count), best = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct compilation *other = readings[i].job->input.compilation;
        if (strcmp(other->file, from->job->input.compilation->file) != 0 &&
            mentions(&readings[i], last ? last + 1 : name))
            ranks[i] = nearness(from->job, readings[i].job);
        best = ranks[i] > best ? ranks[i] : best;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (ranks[i] != best || &readings[i] == from)
            continue;
        struct launch_sites *sites = sites_named(arena, readings[i].job, site->kernel);
        vec_push(arena, &sites->all, site);
        vec_each (open, &from->answer.launches.open_kernels)
            sites->may_be_others |= strcmp(*open, site->kernel) == 0;
    }
}

static void take_reading(struct report *report, struct reading *readings, uint32_t count, const struct reading *reading)
{
    struct arena *arena = &report->arena;
    struct job *job = reading->job;
    const struct host_launches *launches = &reading->answer.launches;
    job->input.first_ptx = reading->answer.ptx;
    report->has_unread_hosts |= reading->answer.is_put_off;
    if (launches->trouble)
        vec_push(arena, &report->notices, (struct problem){job->input.path, 0, launches->trouble});
    vec_each (site, &launches->sites) {
        if ((*site)->is_of_other_file) {
            hand_to_definers(arena, readings, count, reading, *site);
        } else {
            struct launch_sites *sites = sites_named(arena, job, (*site)->kernel);
            vec_push(arena, &sites->all, *site);
        }
    }
    vec_each (kernel, &launches->open_kernels)
        sites_named(arena, job, *kernel)->may_be_others = true;
}

static bool wants_launches(const struct settings *settings)
{
    bool uses_launch = settings->task == TASK_LINT || (settings->task == TASK_DUMP && settings->dump >= DUMP_LAUNCHES);
    return uses_launch && settings->host_reading != HOST_NEVER;
}

void read_hosts(struct report *report, struct job *jobs, uint32_t count)
{
    if (!count || !wants_launches(jobs->settings))
        return;
    struct reading *readings = arena_array(&report->arena, struct reading, count);
    uint32_t wanted = 0;
    for (struct job *job = jobs; job < jobs + count; job++)
        if (job->input.compilation && !job->config->ignores_host)
            readings[wanted++].job = job;
    progress_expect(jobs->settings->progress, wanted);
    side_by_side(wanted, jobs->settings->threads, read_host, readings);
    progress_expect(jobs->settings->progress, count);
    for (uint32_t i = 0; i < wanted; i++)
        take_reading(report, readings, wanted, &readings[i]);
    for (uint32_t i = 0; i < wanted; i++) {
        free(readings[i].text.bytes);
        vec_push(&report->arena, &report->worker_arenas, readings[i].arena);
    }
}

struct launch_sites sites_of_kernel(struct arena *arena, const struct job *job, const struct function *kernel)
{
    uint32_t number =
        job->launches && kernel->is_entry ? map_get(&job->launches->numbers, kernel_key(arena, kernel->name)) : 0;
    return number ? job->launches->kernels.items[number - 1] : (struct launch_sites){0};
}
