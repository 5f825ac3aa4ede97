#include "analysis/engine/plan/subject.h"

static const struct route *find_routes(const struct facts *facts, const struct layout *layout)
{
    const struct kernel *kernel = facts->kernel;
    struct route *routes = arena_alloc(kernel->arena, facts->accesses.count, sizeof *routes);
    vec_each (access, &facts->accesses) {
        int64_t offset;
        value_id base = value_split_offset(&kernel->values, access->address, &offset);
        const struct region *region = region_of_root(layout, access->root);
        uint32_t narrowest = access->root && !region ? map_get(&layout->pointers, access->root) : 0;
        routes[access_id(facts, access)] =
            (struct route){.base = base,
                           .offset = (uint64_t)offset,
                           .mask = bit_mask(kernel_value(kernel, access->address)->bits),
                           .region = region,
                           .variable = access->root ? root_variable(kernel, access->root) : NULL,
                           .page_shift = narrowest ? narrowest - 1 : 0};
    }
    return routes;
}

const struct program *program_for(const struct subject *subject, enum purpose purpose, struct questions questions)
{
    return make_program(subject->facts, subject->floats,
                        make_slice(subject->facts, &subject->agenda, &subject->layout, purpose, questions));
}

const struct program *prepare_subject(struct subject *subject)
{
    const struct facts *facts = subject->facts;
    subject->layout = lay_out_memory(facts, subject->launch);
    subject->routes = find_routes(facts, &subject->layout);
    subject->race_free_intervals = arena_new(facts->kernel->arena, struct map);
    subject->floats = find_exact_floats(facts);
    const struct program *program = program_for(subject, TO_CHECK, (struct questions){0});
    subject->inputs = find_inputs(facts, &subject->layout, subject->launch, subject->floats, program->slice.values);
    return program;
}

bool is_steerable(const struct subject *subject, value_id id)
{
    dependence_set dependences = depends_on(subject->facts, id) & STEERABLE;
    const struct inputs *inputs = &subject->inputs;
    if (!dependences || dependences & DEPENDS_ON_MEMORY || !inputs->feeding[id])
        return dependences != 0;
    /* What a phi is fed by leaves out the inputs that only choose its way. */
    input_set behind =
        kernel_value(subject->kernel, id)->anchor ? inputs->deciding | inputs->feeding[id] : inputs->feeding[id];
    return (behind & ~inputs->given & ~input_bit(DATA_INPUT)) != 0;
}
