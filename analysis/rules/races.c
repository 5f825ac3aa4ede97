#include "analysis/rules/races.h"

#include "analysis/facts/indices.h"
#include "analysis/facts/locations.h"
#include "analysis/facts/merges.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/leavers.h"

#include <stdlib.h>

struct races {
    struct race_list lists[RACE_CLASS_COUNT];
};

static bool is_contested_merge(const struct facts *facts, const struct fault *fault)
{
    struct merge merge = merge_behind(facts, fault);
    if (!merge.load || (fault->origin & FROM_DATA && depends_on(facts, fault->access->address) & IN_CTA))
        return false;
    /* In a sample no thread may have met a condition on data, yet one can. */
    bool has_updater =
        fault->op == fault->other ? fault->race.harm >= HARM_UNKNOWN : fault->race.harm == HARM_DIFFERENT;
    return has_updater || depends_on(facts, merge.condition) & DEPENDS_ON_MEMORY;
}

/* A word that the whole block loads is sampled once, so it only seems to stay the same, as does what it points to. */
static bool only_seems_same(const struct subject *subject, const struct access *write)
{
    const struct kernel *kernel = subject->kernel;
    const struct inputs *inputs = &subject->inputs;
    if (!write->data.count)
        return false;
    struct walk walk;
    walk_start(&walk, write->data.items[0]);
    walk_each (id, &walk) {
        const struct op *op = value_op(kernel, id);
        if (op && inputs->of_value[id] != NO_INPUT && block_loop(kernel, op->block) &&
            kernel_value(kernel, op_access(subject->facts, op)->address)->anchor)
            return true;
        walk_add_all(&walk, op ? op->inputs : value_inputs(&kernel->values, id));
    }
    return (inputs->feeding[write->data.items[0]] & inputs->loaded) != 0;
}

static enum race_class class_of(struct lint *lint, const struct conviction *race)
{
    const struct fault *fault = &race->fault;
    if (fault->kind == FAULT_ASYNC_RACE)
        return RACE_WITH_COPY;
    if (is_contested_merge(lint->facts, fault))
        return RACE_BY_MERGE;
    if (fault->race.harm == HARM_SAME_VALUE)
        return RACE_OF_SAME_VALUES;
    if (race->missing_fences)
        return RACE_FOR_WANT_OF_FENCE;
    if (fault->race.harm == HARM_REWRITE && !only_seems_same(lint->evidence->subject, racing_write(fault)))
        return fault->kind == FAULT_SHARED_RACE ? RACE_REWRITING : RACE_OF_SAME_VALUES;
    if (fault->kind == FAULT_GLOBAL_RACE)
        return RACE_IN_GLOBAL;
    return fault->race.across_warps ? RACE_ACROSS_WARPS : RACE_WITHIN_WARP;
}

/* With no source lines to go by, a race may be a copy of another if it pairs the same kinds of access the same way. */
static bool may_be_unrolled(const struct kernel *kernel, const struct fault *a, const struct fault *b)
{
    if (a->op->site->insn->loc)
        return false;
    return is_between_writes(a) || a->kind != FAULT_SHARED_RACE ||
           (access_writes(a->access) == access_writes(b->access) &&
            !loop_between(kernel, a) == !loop_between(kernel, b));
}

/* Whether mending `kept` would mend `race` too, or `race` is the same fault in another copy of the code. */
static bool is_folded_into(const struct kernel *kernel, const struct conviction *race, const struct conviction *kept,
                           enum race_class kept_class)
{
    const struct fault *a = &race->fault, *b = &kept->fault;
    if (kept_class == RACE_BY_MERGE || kept_class == RACE_FOR_WANT_OF_FENCE)
        return a->root == b->root || race->missing_fences;
    bool spans_the_cure = race->trial == kept->trial && a->kind == b->kind &&
                          a->race.across_ctas == b->race.across_ctas && a->race.other_time < b->race.time &&
                          b->race.time <= a->race.time && b->race.other_time < b->race.time;
    bool is_copy = a->root == b->root && (may_be_unrolled(kernel, a, b) || share_an_access(a, b));
    return spans_the_cure || (is_copy && (is_between_writes(a) || !is_between_writes(b)));
}

static bool is_folded(const struct kernel *kernel, const struct races *races, const struct conviction *race,
                      enum race_class class)
{
    for (enum race_class graver = 0; graver <= class; graver++)
        vec_each (kept, &races->lists[graver])
            if (is_folded_into(kernel, race, *kept, graver))
                return true;
    return false;
}

/* A race with a read tells more than two writes do. After that, the earliest is the likeliest to be the cause. */
static int compare_races(const void *left, const void *right)
{
    const struct conviction *a = *(const struct conviction *const *)left, *b = *(const struct conviction *const *)right;
    if (is_between_writes(&a->fault) != is_between_writes(&b->fault))
        return is_between_writes(&a->fault) ? 1 : -1;
    if (a->fault.race.time != b->fault.race.time)
        return a->fault.race.time < b->fault.race.time ? -1 : 1;
    return (a > b) - (a < b);
}

/* Whether a barrier would part the two accesses of a race, if both threads came to it. */
static bool stands_between(const struct op *barrier, const struct fault *race)
{
    return (race->op < barrier) != (race->other < barrier) && !race->race.across_ctas;
}

/* A barrier that completes too early leaves races behind it, and one that some threads skip leaves them around it. */
static bool follows_from_barrier(const struct lint *lint, const struct conviction *race)
{
    vec_each (other, &lint->evidence->convictions) {
        const struct fault *cause = &other->fault;
        if (other->trial != race->trial)
            continue;
        if (cause->kind == FAULT_COUNTS_DIFFER || cause->kind == FAULT_TOO_MANY_ARRIVALS)
            return true;
        if (is_barrier_divergence(cause) && stands_between(cause->op, &race->fault) && is_skipped(lint->kernel, cause))
            return true;
    }
    return false;
}

struct race_list races_of(struct lint *lint, enum race_class class)
{
    if (lint->races)
        return lint->races->lists[class];
    struct races all = {0}, *kept = arena_new(lint->arena, struct races);
    vec_each (conviction, &lint->evidence->convictions) {
        if (!is_race(&conviction->fault) || follows_from_barrier(lint, conviction))
            continue;
        struct race_list *list = &all.lists[class_of(lint, conviction)];
        vec_push(lint->arena, list, conviction);
    }
    for (enum race_class each = 0; each < RACE_CLASS_COUNT; each++) {
        if (all.lists[each].count)
            qsort((void *)all.lists[each].items, all.lists[each].count, sizeof(const struct conviction *),
                  compare_races);
        vec_each (race, &all.lists[each])
            if (!is_folded(lint->kernel, kept, *race, each))
                vec_push(lint->arena, &kept->lists[each], *race);
    }
    lint->races = kept;
    return kept->lists[class];
}

const char *access_noun(const struct access *access)
{
    if (access->queue != QUEUE_NONE)
        return access_writes(access) ? "asynchronous write" : "asynchronous read";
    return access->kind == ACCESS_ATOMIC ? "atomic update" : access->kind == ACCESS_WRITE ? "write" : "read";
}

static const char *access_verb(const struct access *access)
{
    return access->kind == ACCESS_ATOMIC ? "updates" : access->kind == ACCESS_WRITE ? "writes" : "reads";
}

struct diagnostic *report_race(struct lint *lint, const struct conviction *race, const char *remark)
{
    const struct fault *fault = &race->fault;
    const char *earlier = access_noun(fault->race.other_access);
    bool from_previous_trip = loop_between(lint->kernel, fault) != NULL;
    const char *whose = from_previous_trip                              ? "from an earlier iteration"
                        : fault->race.across_ctas                       ? "by another block"
                        : fault->race.other_access->queue != QUEUE_NONE ? "that may still be under way"
                                                                        : "by another thread";
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "%s %s %s races with %s %s %s%s", access_noun(fault->access),
                    fault->access->kind == ACCESS_WRITE && fault->access->queue == QUEUE_NONE ? "to" : "of",
                    memory_name(lint, fault->root), earlier[0] == 'a' ? "an" : "a", earlier, whose, remark);
    if (!fault->race.across_ctas && !is_within_one_access(fault))
        diagnostic->remedy = fault->race.across_warps || race->may_widen ? REMEDY_BLOCK_BARRIER : REMEDY_WARP_BARRIER;
    if (fault->other != fault->op)
        lint_relate(lint, diagnostic, fault->other->site, ROLE_ACCESS, "the %s is here", earlier);
    add_witness(lint, diagnostic, race, "%s %s %s, which %s %s%s", thread_name(lint, race, fault->thread),
                access_verb(fault->access), byte_name(lint, fault), thread_name(lint, race, fault->other_thread),
                access_verb(fault->race.other_access), from_previous_trip ? " in an earlier iteration" : "");
    return diagnostic;
}

static bool is_part_of_update(struct lint *lint, const struct access *access)
{
    struct neighbours near = accesses_near(location_of(lint->facts, access), access);
    vec_each (store, &near)
        if (*store == access ? updated_load(lint->facts, access) != NULL
                             : updated_load(lint->facts, *store) == access->op)
            return true;
    return false;
}

bool is_at_loaded_index(const struct lint *lint, const struct fault *race)
{
    return race->origin & race->race.other_origin & FROM_DATA &&
           !share_their_unknowns(lint->facts, race->access, race->race.other_access);
}

bool is_lost_update(struct lint *lint, const struct fault *race)
{
    return location_of(lint->facts, race->access) && location_of(lint->facts, race->race.other_access) &&
           is_part_of_update(lint, race->access) && is_part_of_update(lint, race->race.other_access);
}
