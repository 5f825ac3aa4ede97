#include "driver/hosts.h"

#include "driver/callers.h"
#include "driver/inputs/host_code.h"
#include "driver/inputs/progress.h"
#include "grammar/limits.h"
#include "support/demangle.h"
#include "support/hash.h"

#include <stdlib.h>

/* By the hash of a kernel's name, less the parts of it that differ between two runs of nvcc. */
struct job_launches {
    struct map numbers;
    VEC(struct launch_sites) kernels;
};

struct reading {
    struct job *job;
    bool has_company;
    struct arena arena;
    struct host_answer answer;
    struct buffer text; /* of its file, read when it is first needed */
};

static void read_host(void *context, uint32_t index)
{
    struct reading *reading = &((struct reading *)context)[index];
    const struct job *job = reading->job;
    progress_step(job->settings->progress, "reading", job->input.path, true);
    reading->answer = host_code_ask(&reading->arena, job->workshop, job->input.compilation, reading->has_company);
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
        if ((at == text || !is_word_character(at[-1])) && !is_word_character(at[strlen(word)]))
            return true;
    }
    return false;
}

/*
 * A build may hold many programs, each with a `reduce` of its own, and does not say which files are linked together.
 * So a kernel is taken to be in the nearest of the other files that name it, or in any if none does.
 */
static void hand_to_definers(struct arena *arena, struct reading *readings, uint32_t count, const struct reading *from,
                             const struct launch_site *site)
{
    const char *word = source_word(arena, site->kernel), *file = from->job->input.compilation->file;
    uint32_t *ranks = arena_array(arena, uint32_t, count), best = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct compilation *other = readings[i].job->input.compilation;
        if (strcmp(other->file, file) != 0 && mentions(&readings[i], word))
            ranks[i] = path_nearness(file, other->file);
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

/* A file that calls the launching functions of others, read together with them. */
struct joint_reading {
    struct workshop *workshop;
    const char *name;
    VEC(const struct compilation *) files; /* the caller's first */
    VEC(struct job *) called;              /* those of the others */
    struct arena arena;
    struct host_answer answer;
};

typedef VEC(struct joint_reading) joint_list;

static const struct compilation *host_compilation(struct arena *arena, struct workshop *workshop,
                                                  const struct host_source *source)
{
    struct build_step step = source->step;
    step.is_for_host = true;
    return compilation_of(arena, workshop, source->config, &step);
}

static joint_list plan_joint_readings(struct report *report, const struct reading *readings, uint32_t count,
                                      const host_source_list *sources)
{
    struct arena *arena = &report->arena;
    uint32_t total = count + sources->count;
    struct party *parties = arena_array(arena, struct party, total);
    for (uint32_t i = 0; i < total; i++)
        parties[i] =
            i < count ? (struct party){readings[i].job->input.compilation->file, readings[i].answer.launches.launchers}
                      : (struct party){sources->items[i - count].file};
    pair_callers(arena, parties, total);
    joint_list joints = {0};
    for (uint32_t i = 0; i < total; i++) {
        if (parties[i].has_unread_callers)
            vec_push(
                arena, &report->notices,
                (struct problem){readings[i].job->input.path, 0, "it has more callers in other files than were read"});
        if (!parties[i].called.count)
            continue;
        struct joint_reading joint = {readings->job->workshop};
        const char *relative = path_under(path_absolute(arena, "."), parties[i].file);
        joint.name = relative ? relative : parties[i].file;
        vec_push(arena, &joint.files,
                 i < count ? readings[i].job->input.compilation
                           : host_compilation(arena, joint.workshop, &sources->items[i - count]));
        vec_each (called, &parties[i].called) {
            vec_push(arena, &joint.called, readings[*called].job);
            vec_push(arena, &joint.files, readings[*called].job->input.compilation);
        }
        vec_push(arena, &joints, joint);
    }
    return joints;
}

static void read_jointly(void *context, uint32_t index)
{
    struct joint_reading *joint = &((struct joint_reading *)context)[index];
    progress_step(joint->workshop->settings->progress, "reading", joint->name, true);
    joint->answer = host_code_ask_jointly(&joint->arena, joint->workshop, joint->files.items, joint->files.count);
}

/* These sites only add to those of a file by itself, since it may have callers outside the build too. */
static void read_callers(struct report *report, const struct reading *readings, uint32_t count,
                         const host_source_list *sources)
{
    struct arena *arena = &report->arena;
    const struct settings *settings = readings->job->settings;
    joint_list joints = plan_joint_readings(report, readings, count, sources);
    progress_expect(settings->progress, joints.count);
    side_by_side(joints.count, settings->threads, read_jointly, joints.items);
    vec_each (joint, &joints) {
        const struct host_launches *launches = &joint->answer.launches;
        report->has_unread_hosts |= joint->answer.is_put_off;
        if (launches->trouble)
            vec_push(arena, &report->notices, (struct problem){joint->name, 0, launches->trouble});
        vec_each (site, &launches->sites) {
            if (!(*site)->unit || (*site)->unit > joint->called.count || (*site)->is_of_other_file)
                continue;
            struct launch_sites *sites = sites_named(arena, joint->called.items[(*site)->unit - 1], (*site)->kernel);
            vec_push(arena, &sites->all, *site);
        }
        vec_push(arena, &report->worker_arenas, joint->arena);
    }
}

static bool wants_launches(const struct settings *settings)
{
    bool uses_launch = settings->task == TASK_LINT || (settings->task == TASK_DUMP && dump_uses_launch(settings->dump));
    return uses_launch && settings->host_reading != HOST_NEVER;
}

void read_hosts(struct report *report, struct job *jobs, uint32_t count, const host_source_list *sources)
{
    if (!count || !wants_launches(jobs->settings))
        return;
    struct reading *readings = arena_array(&report->arena, struct reading, count);
    uint32_t wanted = 0;
    for (struct job *job = jobs; job < jobs + count; job++)
        if (job->input.compilation && !job->config->ignores_host)
            readings[wanted++] = (struct reading){job, count + sources->count > 1};
    progress_expect(jobs->settings->progress, wanted);
    side_by_side(wanted, jobs->settings->threads, read_host, readings);
    if (wanted && readings->has_company)
        read_callers(report, readings, wanted, sources);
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
