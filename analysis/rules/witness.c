#include "analysis/rules/witness.h"

#include "analysis/engine/machine/threads.h"
#include "analysis/ir/control.h"
#include "support/demangle.h"

#include <inttypes.h>

enum { PARAMS_SHOWN = 4 };

static struct dim3 thread_index(const struct conviction *conviction, uint32_t thread)
{
    return coordinates(conviction->trial->shape.cta, thread % conviction->threads_per_cta);
}

const char *thread_name(struct lint *lint, const struct conviction *conviction, uint32_t thread)
{
    const struct fault *fault = &conviction->fault;
    uint32_t size = conviction->threads_per_cta;
    if (thread == NO_THREAD)
        return "a copy";
    struct dim3 index = thread_index(conviction, thread);
    const char *name = arena_printf(lint->arena, "thread (%u,%u,%u)", index.x, index.y, index.z);
    bool in_two_blocks = fault->other_thread != NO_THREAD && fault->thread / size != fault->other_thread / size;
    uint32_t cta = thread / size, far = conviction->trial->assignment.far_cta;
    if (in_two_blocks && conviction->trial->assignment.is_mirrored)
        return arena_printf(lint->arena, "%s of block (%u,%u)", name, cta, 1 - cta);
    return in_two_blocks ? arena_printf(lint->arena, "%s of block %u", name, cta && far ? far : cta) : name;
}

static const char *param_name(struct lint *lint, const struct value *param)
{
    if (param->param.offset)
        return arena_printf(lint->arena, "parameter %u+%u", param->param.index, param->param.offset);
    return arena_printf(lint->arena, "parameter %u", param->param.index);
}

static const char *variable_name(struct lint *lint, value_id root)
{
    const struct variable *variable = root_variable(lint->kernel, root);
    return variable ? demangle_variable(lint->arena, variable->name) : NULL;
}

const char *memory_name(struct lint *lint, value_id root)
{
    static const char *const spaces[SPACE_TEX + 1] = {
        [SPACE_SHARED] = "shared ", [SPACE_GLOBAL] = "global ", [SPACE_CONST] = "constant ", [SPACE_LOCAL] = "local "};
    const struct variable *variable = root_variable(lint->kernel, root);
    const struct value *value = kernel_value(lint->kernel, root);
    if (variable)
        return arena_printf(lint->arena, "%s'%s'", spaces[variable->space] ? spaces[variable->space] : "",
                            variable_name(lint, root));
    if (value->kind == VALUE_PARAM)
        return arena_printf(lint->arena, "the memory behind %s", param_name(lint, value));
    return root && lint->facts->provenance[root].space != SPACE_SHARED ? "global memory" : "shared memory";
}

const char *byte_name(struct lint *lint, const struct fault *fault)
{
    const struct value *root = kernel_value(lint->kernel, fault->root);
    if (variable_name(lint, fault->root))
        return arena_printf(lint->arena, "%s%+" PRId64, variable_name(lint, fault->root), fault->offset);
    return arena_printf(lint->arena, "byte %" PRId64 " behind %s", fault->offset,
                        root->kind == VALUE_PARAM ? param_name(lint, root) : "the pointer");
}

/* The inputs that the fault's instructions are computed from, or reached by. */
static input_set inputs_behind(const struct subject *subject, const struct fault *fault)
{
    const struct kernel *kernel = subject->kernel;
    const input_set *feeding = subject->inputs.feeding;
    input_set inputs = parting_branch(fault) == NO_NODE ? 0 : feeding[kernel->blocks[parting_branch(fault)].selector];
    const struct op *ops[] = {fault->op, fault->other};
    for (size_t i = 0; i < COUNT_OF(ops) && ops[i]; i++) {
        const struct access *access = op_access(subject->facts, ops[i]);
        struct ids controllers = all_controllers(kernel, ops[i]->block);
        inputs |= feeding[ops[i]->guard] |
                  (access ? feeding[access->address] | feeding[choice_by_host(subject->facts, access)] : 0);
        vec_each (block, &controllers)
            inputs |= feeding[kernel->blocks[*block].selector];
    }
    return inputs;
}

static void list_params(struct lint *lint, const struct conviction *conviction, struct witness *witness)
{
    const struct subject *subject =
        conviction->trial == &lint->measurement.trial ? lint->measurement.subject : lint->evidence->subject;
    const struct inputs *inputs = &subject->inputs;
    input_set behind = inputs_behind(subject, &conviction->fault);
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct value *value = kernel_value(lint->kernel, inputs->items[i].value);
        int64_t number = conviction->trial->assignment.values[i];
        if (!(behind & input_bit(i)) || value->kind != VALUE_PARAM ||
            (inputs->items[i].kind == INPUT_POINTER && number))
            continue;
        if (inputs->items[i].kind == INPUT_FLOAT && !inputs->items[i].is_given) {
            witness->given = arena_printf(lint->arena, "%s, %s = %g", witness->given, param_name(lint, value),
                                          (double)number / FLOAT_UNIT);
            continue;
        }
        if (witness->params.count < PARAMS_SHOWN)
            witness->given =
                arena_printf(lint->arena, "%s, %s = %" PRId64, witness->given, param_name(lint, value), number);
        vec_push(lint->arena, &witness->params, (struct param_value){value->param.index, value->param.offset, number});
    }
    if (witness->params.count > PARAMS_SHOWN)
        witness->given =
            arena_printf(lint->arena, "%s and %u more", witness->given, witness->params.count - PARAMS_SHOWN);
}

static const char *describe_shape(struct lint *lint, struct shape shape)
{
    static const char *const sources[] = {[BLOCK_FROM_OPTION] = " (as given)",
                                          [BLOCK_FROM_HOST] = "",
                                          [BLOCK_FROM_DIRECTIVE] = " (from .reqntid)",
                                          [BLOCK_INFERRED] = " (inferred)"};
    const char *block = arena_printf(lint->arena, "a %ux%ux%u block%s", shape.cta.x, shape.cta.y, shape.cta.z,
                                     sources[lint->evidence->block_from]);
    return volume(shape.cluster) > 1 ? arena_printf(lint->arena, "%s in a cluster of %u", block, volume(shape.cluster))
                                     : block;
}

void add_witness(struct lint *lint, struct diagnostic *diagnostic, const struct conviction *conviction,
                 const char *story, ...)
{
    const struct fault *fault = &conviction->fault;
    struct witness *witness = arena_new(lint->arena, struct witness);
    va_list arguments;
    va_start(arguments, story);
    witness->story = arena_vprintf(lint->arena, story, arguments);
    va_end(arguments);

    witness->block = conviction->trial->shape.cta;
    witness->grid = lint->options->launch.grid;
    witness->given = describe_shape(lint, conviction->trial->shape);
    list_params(lint, conviction, witness);
    witness->threads[witness->thread_count++] = thread_index(conviction, fault->thread);
    /* A shuffle may name a lane that the block does not have. */
    if (fault->other_thread != NO_THREAD && fault->other_thread % conviction->threads_per_cta < volume(witness->block))
        witness->threads[witness->thread_count++] = thread_index(conviction, fault->other_thread);
    witness->variable = variable_name(lint, fault->root);
    witness->offset = fault->offset;
    witness->in_two_blocks = is_across_ctas(fault);
    if (other_access(fault)) {
        witness->barrier_before = fault->race.barrier_before ? fault->race.barrier_before->site : NULL;
        witness->barrier_after = fault->race.barrier_after ? fault->race.barrier_after->site : NULL;
    }
    diagnostic->witness = witness;
}

static void relate_source(struct lint *lint, struct diagnostic *diagnostic, value_id condition)
{
    const struct kernel *kernel = lint->kernel;
    value_id source = dependence_source(kernel, &lint->facts->dependences, condition, IN_CTA);
    const struct value *value = kernel_value(kernel, source);
    if (value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_TID)
        lint_relate(lint, diagnostic, value_site(kernel, source), ROLE_ORIGIN, "the condition depends on threadIdx.%c",
                    "xyzw"[value->special.component & 3]);
    else if (source)
        lint_relate(lint, diagnostic, value_site(kernel, source), ROLE_ORIGIN,
                    "the condition depends on this value, which differs between threads");
}

void explain_parting(struct lint *lint, struct diagnostic *diagnostic, const struct conviction *conviction,
                     uint32_t group_size)
{
    const struct kernel *kernel = lint->kernel;
    const struct fault *fault = &conviction->fault;
    value_id condition = fault->op ? fault->op->guard : TRUE_VALUE;
    if (parting_branch(fault) != NO_NODE &&
        (condition == TRUE_VALUE || !(depends_on(lint->facts, condition) & DEPENDS_ON_WARP))) {
        condition = kernel->blocks[parting_branch(fault)].selector;
        if (fault->op)
            lint_relate(lint, diagnostic, block_branch(kernel, parting_branch(fault)), ROLE_BRANCH,
                        "the threads part ways here");
    }
    relate_source(lint, diagnostic, condition);

    if (fault->origin & (FROM_INPUT | FROM_DATA) && diagnostic->level == LEVEL_ERROR) {
        diagnostic->level = LEVEL_WARNING;
        diagnostic->message =
            arena_printf(lint->arena,
                         fault->origin & FROM_DATA ? "%s, unless the data is alike for all %u threads"
                                                   : "%s, unless the host keeps the bound a multiple of %u threads",
                         diagnostic->message, group_size);
    }
}

struct conviction conviction_of_traffic(struct lint *lint, const struct access *access, const struct traffic *traffic)
{
    const struct trial *trial = &lint->measurement.trial;
    struct fault fault = {.kind = FAULT_MISALIGNED, /* any kind of one access would do */
                          .op = access->op,
                          .access = access,
                          .thread = traffic->thread,
                          .other_thread = traffic->other_thread,
                          .root = access->root};
    return (struct conviction){fault, trial, (volume(trial->shape.cta) + WARP_SIZE - 1) / WARP_SIZE * WARP_SIZE};
}

bool is_on_reported_line(const struct lint *lint, const struct fault *fault)
{
    const struct site *site = fault->op ? fault->op->site : block_branch(lint->kernel, parting_branch(fault));
    vec_each (diagnostic, &lint->diagnostics) {
        /* Without line information, copies of an unrolled access are told by their variable. */
        bool is_copy = !site->insn->loc && fault->root && diagnostic->site->insn->mnemonic == site->insn->mnemonic;
        if (diagnostic->rule == lint->rule &&
            (is_copy || on_one_line(lint->kernel->module, diagnostic->site->insn, site->insn)))
            return true;
    }
    return false;
}

bool is_reported(const struct lint *lint, const struct fault *fault)
{
    const struct site *branch =
        parting_branch(fault) == NO_NODE ? NULL : block_branch(lint->kernel, parting_branch(fault));
    vec_each (diagnostic, &lint->diagnostics)
        vec_each (related, &diagnostic->related)
            if (related->role == ROLE_BRANCH && related->site == branch && diagnostic->witness)
                return true;
    return is_on_reported_line(lint, fault);
}
