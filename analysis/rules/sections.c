#include "analysis/rules/sections.h"

#include "analysis/facts/linear.h"
#include "analysis/facts/locations.h"
#include "analysis/facts/merges.h"

enum { MAX_SECTION_OPS = 256 };

bool is_lock_attempt(const struct facts *facts, const struct access *access)
{
    enum mode mode = access->op->mnemonic->mode;
    return access->kind == ACCESS_ATOMIC && access->op->results.count && access->data.count &&
           (mode == MODE_CAS || mode == MODE_EXCH) &&
           kernel_value(facts->kernel, access->data.items[0])->kind == VALUE_CONSTANT;
}

bool repeats_attempt(const struct access *attempt, const struct access *other)
{
    return other->op->mnemonic == attempt->op->mnemonic && other->data.count == attempt->data.count &&
           other->data.count && *vec_last(&other->data) == *vec_last(&attempt->data);
}

static const struct access *release_of(struct lint *lint, const struct access *attempt)
{
    struct neighbours near = accesses_near(location_of(lint->facts, attempt), attempt);
    vec_each (other, &near)
        if (*other > attempt && access_writes(*other) && !repeats_attempt(attempt, *other) &&
            dominates(&lint->kernel->dominators, attempt->op->block, (*other)->op->block))
            return (*other)->op - attempt->op <= MAX_SECTION_OPS ? *other : NULL;
    return NULL;
}

static bool share_an_index(const struct kernel *kernel, const struct access *a, const struct access *b)
{
    struct linear first = linear_form(kernel, a->address), second = linear_form(kernel, b->address);
    for (uint32_t i = 0; i < first.count; i++)
        for (uint32_t j = 0; j < second.count; j++)
            if (first.terms[i].value == second.terms[j].value && first.terms[i].value != a->root)
                return true;
    return false;
}

/* Other stores in a section may be to the thread's own output. */
static bool stores_guarded_data(const struct facts *facts, const struct access *attempt, const struct access *access)
{
    return access && access->kind == ACCESS_WRITE && access->order == ORDER_WEAK && access->space == SPACE_GLOBAL &&
           (share_an_index(facts->kernel, attempt, access) ||
            (uniformity_of(depends_on(facts, access->address)) == UNIFORM_IN_GRID && updated_load(facts, access)));
}

static bool may_fence(const struct op *op)
{
    return op->effect == EFFECT_FENCE || op->effect == EFFECT_UNKNOWN || order_acquires(op->mnemonic->order) ||
           order_releases(op->mnemonic->order);
}

static bool has_fence(const struct op *first, const struct op *last)
{
    for (const struct op *op = first; op <= last; op++)
        if (may_fence(op))
            return true;
    return false;
}

struct unfenced find_unfenced(struct lint *lint, const struct access *attempt)
{
    const struct access *release = location_of(lint->facts, attempt) ? release_of(lint, attempt) : NULL;
    for (const struct op *op = attempt->op + 1; release && op < release->op; op++) {
        const struct access *store = op_access(lint->facts, op);
        if (!stores_guarded_data(lint->facts, attempt, store) ||
            !dominates(&lint->kernel->dominators, attempt->op->block, op->block))
            continue;
        if (!has_fence(op, release->op))
            return (struct unfenced){store, release};
        const struct op *load = updated_load(lint->facts, store);
        if (load && load > attempt->op && op_access(lint->facts, load)->order == ORDER_WEAK &&
            !mnemonic_has(load->mnemonic, MOD_BYPASS_L1) && !has_fence(attempt->op, load))
            return (struct unfenced){op_access(lint->facts, load), attempt};
    }
    return (struct unfenced){0};
}
