#include "analysis/facts/facts.h"

struct facts find_facts(const struct kernel *kernel)
{
    struct facts facts = {.kernel = kernel, .provenance = find_provenance(kernel)};
    facts.accesses = find_accesses(kernel, facts.provenance);
    facts.intervals = find_intervals(kernel, &facts.accesses);
    facts.dependences = find_dependences(kernel, &facts.accesses, &facts.intervals);
    facts.on_demand = arena_new(kernel->arena, struct facts_on_demand);
    return facts;
}
