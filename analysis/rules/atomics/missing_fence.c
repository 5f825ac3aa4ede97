/* Plain data that a lock or a flag hands over without a fence. */
#include "analysis/rules/races.h"
#include "analysis/rules/sections.h"

static const char *help_for(uint32_t missing)
{
    if (missing == RELEASE_FENCE)
        return "put a fence of enough scope between the data and the flag in the writer, or store the flag with "
               "release";
    if (missing == ACQUIRE_FENCE)
        return "put a fence of enough scope between the flag and the data in the reader, or load the flag with acquire";
    return "fence before the release and after the acquisition, or use release and acquire operations";
}

static const char *remark_for(uint32_t missing)
{
    if (missing == RELEASE_FENCE)
        return ", as the thread that writes the flag has no fence before it";
    if (missing == ACQUIRE_FENCE)
        return ", as the thread that reads the flag has no fence after it";
    return ", as neither the thread that writes the flag nor the one that reads it has a fence";
}

static enum remedy remedy_for(uint32_t missing)
{
    return (missing & RELEASE_FENCE ? REMEDY_RELEASE_FENCE : 0) | (missing & ACQUIRE_FENCE ? REMEDY_ACQUIRE_FENCE : 0);
}

/* No run is sure to bring two threads through a lock that data picks, or that a thread may give up on. */
static void check_locks(struct lint *lint)
{
    vec_each (attempt, &lint->facts->accesses) {
        if (attempt->space != SPACE_GLOBAL || !is_lock_attempt(lint->facts, attempt))
            continue;
        struct unfenced gap = find_unfenced(lint, attempt);
        if (!gap.data)
            continue;
        bool writes = access_writes(gap.data);
        struct diagnostic *diagnostic =
            lint_report(lint, gap.data->op->site, "no fence orders this %s %s with the lock that guards it",
                        writes ? "write to" : "read of", memory_name(lint, gap.data->root));
        lint_relate(lint, diagnostic, gap.end->op->site, ROLE_BARRIER, "the lock is %s",
                    writes ? "released here, with no fence before" : "taken here, with no fence after");
        diagnostic->remedy = remedy_for(writes ? RELEASE_FENCE : ACQUIRE_FENCE);
        diagnostic->help = help_for(writes ? RELEASE_FENCE : ACQUIRE_FENCE);
        return;
    }
}

/* In a kernel with no fence at all, only the retest follows flags. They are then the nearest strong accesses. */
static const struct op *nearest_flag(const struct lint *lint, const struct access *data, bool is_signal)
{
    const struct access *first = lint->facts->accesses.items, *last = vec_last(&lint->facts->accesses);
    for (const struct access *at = data; at != (is_signal ? last : first);) {
        at += is_signal ? 1 : -1;
        if (access_is_strong(at) && at->address != data->address &&
            (is_signal ? access_writes(at) : at->kind != ACCESS_WRITE && at->op->results.count))
            return at->op;
    }
    return NULL;
}

static void check(struct lint *lint)
{
    struct race_list races = races_of(lint, RACE_FOR_WANT_OF_FENCE);
    if (!races.count && lint->kernel->uses[OP_ATOM] && !races_of(lint, RACE_IN_GLOBAL).count)
        check_locks(lint);
    vec_each (race, &races) {
        const struct fault *fault = &(*race)->fault;
        uint32_t missing = (*race)->missing_fences;
        struct diagnostic *diagnostic = report_race(lint, *race, remark_for(missing));
        const struct op *signal = fault->race.signal, *poll = fault->race.poll;
        signal = signal ? signal : nearest_flag(lint, fault->race.other_access, true);
        poll = poll ? poll : nearest_flag(lint, fault->access, false);
        if (signal)
            lint_relate(lint, diagnostic, signal->site, ROLE_BARRIER, "the flag is written here%s",
                        missing & RELEASE_FENCE ? ", with no fence of enough scope before it" : "");
        if (poll && poll != signal)
            lint_relate(lint, diagnostic, poll->site, ROLE_BARRIER, "the flag is read here%s",
                        missing & ACQUIRE_FENCE ? ", with no fence of enough scope after it" : "");
        bool is_in_block = fault->kind == FAULT_SHARED_RACE && !fault->race.across_ctas;
        diagnostic->remedy = remedy_for(missing) | (is_in_block ? REMEDY_IN_BLOCK : 0);
        diagnostic->help = help_for(missing);
    }
}

const struct rule rule_missing_fence = {
    .id = "missing-fence",
    .group = RULES_ATOMICS,
    .level = LEVEL_WARNING,
    .summary =
        "Plain data is handed over by a lock or a flag without a fence, or release and acquire, of enough scope.",
    .why = "`atomicCAS`, `atomicExch` and `volatile` accesses are relaxed: they order nothing but themselves. The "
           "receiver can see the flag and still read old data.",
    .silent_on = "Fenced, or acquire and release, forms; data that is itself only touched atomically; a receiver "
                 "without a fence that only stores to global memory, or whose loads bypass L1 (`volatile`, `.cg`).",
    .bad = "while (atomicCAS(&lock, 0, 1) != 0) {}\n"
           "total += x;\n"
           "atomicExch(&lock, 0);",
    .fixed = "while (atomicCAS(&lock, 0, 1) != 0) {}\n"
             "__threadfence();\n"
             "total += x;\n"
             "__threadfence();\n"
             "atomicExch(&lock, 0);",
    .check = check,
};
