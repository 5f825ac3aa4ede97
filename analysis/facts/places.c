#include "analysis/facts/places.h"

#include "analysis/facts/conditions.h"
#include "analysis/ir/walk.h"

enum { MAX_EXPRESSION = 96 };

struct evaluation {
    const struct kernel *kernel;
    struct thread_place place;
    block_id block; /* a loop around it is in its first trip, and what any other leaves behind is unknown */
    value_id root;  /* counts as zero */
    unsigned fuel;
    bool failed;
};

static uint64_t special_number(struct evaluation *evaluation, const struct value *value)
{
    const struct thread_place *place = &evaluation->place;
    unsigned axis = value->special.component;
    switch (value->special.which) {
    case SPECIAL_TID: return axis ? 0 : place->thread;
    case SPECIAL_NTID: return axis ? 1 : place->threads;
    case SPECIAL_LANEID: return place->thread % WARP_SIZE;
    case SPECIAL_CTAID: return axis == place->axis ? place->cta : 0;
    case SPECIAL_NCTAID: return axis == place->axis ? place->ctas : 1;
    default: evaluation->failed = true; return 0;
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): `fuel` bounds it */
static uint64_t number_of(struct evaluation *evaluation, value_id id)
{
    const struct kernel *kernel = evaluation->kernel;
    const struct value *value = kernel_value(kernel, id);
    if (!id || id == evaluation->root)
        return 0;
    if (value->kind == VALUE_CONSTANT)
        return value->number;
    if (value->kind == VALUE_SPECIAL)
        return special_number(evaluation, value);
    const struct loop *loop = carrying_loop(kernel, id);
    bool is_carried = loop && loop_contains(loop, evaluation->block);
    evaluation->failed |= !evaluation->fuel || value_is_opaque(value) || !(value_is_operation(value) || is_carried);
    if (evaluation->failed)
        return 0;
    evaluation->fuel--;
    if (is_carried)
        return number_of(evaluation, value_inputs(&kernel->values, id).items[0]);
    uint64_t args[3];
    for (unsigned i = 0; i < 3; i++)
        args[i] = number_of(evaluation, value->args[i]);
    return arith(value->kind, kernel_value(kernel, value->args[0])->bits, 0, args[0], args[1], args[2]) &
           bit_mask(value->bits);
}

bool offset_at_place(const struct facts *facts, const struct access *access, struct thread_place place,
                     uint64_t *offset)
{
    struct evaluation address = {facts->kernel, place, access->op->block, access->root, MAX_EXPRESSION};
    *offset = number_of(&address, access->address);
    if (address.failed || !access->root)
        return false;
    struct conditions known = conditions_at(facts->kernel, access->op->block, access->op->guard);
    vec_each (condition, &known) {
        struct evaluation test = {facts->kernel, place, access->op->block, NO_VALUE, MAX_EXPRESSION};
        bool holds = number_of(&test, condition->predicate);
        dependence_set set = depends_on(facts, condition->predicate);
        bool goes_by_place = set & (IN_CTA | DEPENDS_ON_CTAID) && !(set & (DEPENDS_ON_PARAMETER | DEPENDS_ON_MEMORY));
        if (test.failed ? goes_by_place : holds != condition->holds)
            return false;
    }
    return true;
}
