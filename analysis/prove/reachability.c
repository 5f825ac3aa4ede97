#include "analysis/prove/reachability.h"

#include "analysis/prove/obstacles.h"

struct reachability judge_arrivals(struct prover *p, const bool *asked)
{
    const struct kernel *kernel = p->facts->kernel;
    bool *is_dead = arena_copy(kernel->arena, asked, kernel->cfg.count, sizeof *asked);
    struct reachability reach = {is_dead};
    struct map dead_guards = {0}; /* they stay so, as knowns are only added */
    vec_each (arrival, &p->trace.arrivals) {
        if (!is_dead[arrival->block] || map_get(&dead_guards, arrival->guard))
            continue;
        struct question question = {IN_ONE_CTA, arrival->guard, {arrival->knowns, 0}, arrival->guard};
        enum answer answer = has_work_left(p) ? ask(p, question) : UNDECIDED;
        *map_slot(p->arena, &dead_guards, arrival->guard) = is_dead[arrival->block] = answer == IMPOSSIBLE;
        bool wants_lead = answer == POSSIBLE && reach.ways.count < p->request->leads;
        const struct proof_lead *lead = wants_lead ? find_lead(p, question, &(uint64_t){0}) : NULL;
        if (lead)
            vec_push(kernel->arena, &reach.ways, (struct way_in){arrival->block, lead});
    }
    return reach;
}
