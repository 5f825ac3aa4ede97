/*
 * Every thread runs one loop: check a function if one is waiting, or else parse the next module of some part, or
 * else load a job. So only a few modules are in memory at a time. Threads are started only when there is work for them.
 */
#include "driver/pool.h"

#include <sched.h>

/* A batch with the count of its tasks. It lives in the batch's module. */
struct ticket {
    struct batch *batch;
    uint32_t handed_out, finished;
    struct ticket *next;
};

struct thread {
    pthread_t id;
    struct pool *pool;
    struct worker *worker;
};

struct pool {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct arena arena;

    struct job *unopened, *jobs_end;
    VEC(struct part *) waiting; /* with no thread in them; the next is last */
    uint32_t parsing;           /* threads that are in a part, or are loading a job */

    struct ticket *first, *last; /* the batches with tasks left to hand out */
    uint32_t queued;

    struct thread *threads;
    uint32_t thread_limit, thread_count, idle;
};

static void *work(void *argument);

static bool can_parse(const struct pool *pool)
{
    return pool->waiting.count || pool->unopened < pool->jobs_end;
}

/* Only one thread can parse a part. With no other to turn to, it must keep ahead of the others, or they starve. */
static bool should_parse(const struct pool *pool)
{
    bool is_last_resort = pool->unopened == pool->jobs_end && pool->waiting.count == 1 && !pool->parsing;
    return can_parse(pool) && (!pool->queued || (is_last_resort && pool->queued < pool->thread_limit));
}

static void offer_remaining_work(struct pool *pool)
{
    if (!pool->queued && !can_parse(pool))
        return;
    if (pool->idle) {
        pthread_cond_signal(&pool->changed);
    } else if (pool->thread_count < pool->thread_limit) {
        struct thread *thread = &pool->threads[pool->thread_count];
        if (pthread_create(&thread->id, NULL, work, thread) == 0)
            pool->thread_count++;
        else
            pool->thread_limit = pool->thread_count;
    }
}

static void enqueue(struct pool *pool, struct batch *batch)
{
    struct ticket *ticket = arena_new(&batch->module->arena, struct ticket);
    ticket->batch = batch;
    *(pool->queued ? &pool->last->next : &pool->first) = ticket;
    pool->last = ticket;
    pool->queued++;
}

/* These three are called with the lock held, and let go of it while they work. */
static void load_job(struct pool *pool, struct worker *worker)
{
    struct job *job = pool->unopened++;
    pool->parsing++;
    offer_remaining_work(pool);
    pthread_mutex_unlock(&pool->lock);
    job_load(worker, job);
    pthread_mutex_lock(&pool->lock);
    pool->parsing--;
    for (uint32_t i = job->parts.count; i-- > 0;)
        vec_push(&pool->arena, &pool->waiting, &job->parts.items[i]);
}

static void parse_module(struct pool *pool, struct worker *worker)
{
    struct part *part = vec_pop(&pool->waiting);
    pool->parsing++;
    offer_remaining_work(pool);
    pthread_mutex_unlock(&pool->lock);
    struct batch *batch = part_next_batch(worker, part);
    pthread_mutex_lock(&pool->lock);
    pool->parsing--;
    if (batch) {
        enqueue(pool, batch);
        vec_push(&pool->arena, &pool->waiting, part);
    }
}

static void check_function(struct pool *pool, struct worker *worker)
{
    struct ticket *ticket = pool->first;
    uint32_t index = ticket->handed_out++, count = ticket->batch->functions.count;
    if (ticket->handed_out == count) {
        pool->first = ticket->next;
        pool->queued--;
    }
    offer_remaining_work(pool);
    pthread_mutex_unlock(&pool->lock);
    run_task(worker, ticket->batch, index);
    pthread_mutex_lock(&pool->lock);
    if (++ticket->finished == count) {
        pthread_mutex_unlock(&pool->lock);
        batch_free(ticket->batch);
        pthread_mutex_lock(&pool->lock);
    }
}

static void *work(void *argument)
{
    const struct thread *thread = argument;
    struct pool *pool = thread->pool;
    pthread_mutex_lock(&pool->lock);
    while (pool->queued || pool->parsing || can_parse(pool)) {
        if (should_parse(pool)) {
            (pool->waiting.count ? parse_module : load_job)(pool, thread->worker);
        } else if (pool->queued) {
            check_function(pool, thread->worker);
        } else {
            pool->idle++;
            pthread_cond_wait(&pool->changed, &pool->lock);
            pool->idle--;
        }
    }
    pthread_cond_broadcast(&pool->changed);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void run_jobs(struct job *jobs, uint32_t job_count, struct worker *workers, uint32_t worker_count)
{
    if (!job_count)
        return;
    struct pool pool = {
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER,
        .unopened = jobs,
        .jobs_end = jobs + job_count,
        .thread_limit = worker_count,
        .thread_count = 1,
    };
    pool.threads = arena_array(&pool.arena, struct thread, worker_count);
    for (uint32_t i = 0; i < worker_count; i++)
        pool.threads[i] = (struct thread){.pool = &pool, .worker = &workers[i]};
    work(&pool.threads[0]);
    for (uint32_t i = 1; i < pool.thread_count; i++)
        pthread_join(pool.threads[i].id, NULL);
    for (uint32_t i = 0; i < job_count; i++)
        job_finish(&workers[0], &jobs[i]);
    pthread_cond_destroy(&pool.changed);
    pthread_mutex_destroy(&pool.lock);
    arena_free(&pool.arena);
}

uint32_t core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint32_t)CPU_COUNT(&cores) : 1;
}
