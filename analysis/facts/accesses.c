#include "analysis/facts/accesses.h"

enum { MBARRIER_SIZE = 8, MATRIX_ROW_SIZE = 16, MATRIX_ROWS = 8, BULK_UNIT = 16, TENSOR_MAP_SIZE = 128 };

struct collector {
    const struct kernel *kernel;
    const struct provenance *provenance;
    const struct op *op;
    bool exposes_shared, exposes_local; /* some `cvta` makes a generic address of it */
    struct map global_uses;             /* by root, a bit for each kind of access that threads make to it */
    VEC(struct access) found;
};

static enum space resolve_space(const struct collector *collector, enum space stated, struct provenance origin)
{
    if (stated != SPACE_GENERIC)
        return stated == SPACE_CLUSTER ? SPACE_SHARED : stated;
    if (origin.space != SPACE_GENERIC)
        return origin.space;
    return collector->exposes_shared || collector->exposes_local ? SPACE_GENERIC : SPACE_GLOBAL;
}

/* The caller completes the access, until it adds another. */
static struct access *add(struct collector *collector, uint32_t operand, enum space stated, enum access_kind kind,
                          uint32_t size)
{
    const struct op *op = collector->op;
    value_id address = op_operand(op, operand);
    struct provenance origin = collector->provenance[address];
    struct access access = {.op = op,
                            .address = address,
                            .size = size ? size : 1,
                            .space = resolve_space(collector, stated, origin),
                            .is_generic = stated == SPACE_GENERIC,
                            .kind = kind,
                            .order = op->mnemonic->order,
                            .scope = op->mnemonic->scope};
    bool is_window = access.space == SPACE_SHARED || access.space == SPACE_LOCAL;
    /* OpenCL passes shared arrays as parameters, which need not say so. */
    bool is_passed = access.space == SPACE_SHARED && !access.is_generic &&
                     kernel_value(collector->kernel, origin.root)->kind == VALUE_PARAM;
    access.root = is_window && origin.certainty != OBJECT_ADDRESS && !is_passed ? NO_VALUE : origin.root;
    if (access.order == ORDER_NONE)
        access.order = kind == ACCESS_ATOMIC ? ORDER_RELAXED : ORDER_WEAK;
    if (access.scope == SCOPE_NONE && access.order != ORDER_WEAK)
        access.scope = access.order == ORDER_VOLATILE ? SCOPE_SYSTEM : SCOPE_GPU;
    vec_push(collector->kernel->arena, &collector->found, access);
    return vec_last(&collector->found);
}

static void add_mbarrier(struct collector *collector, uint32_t operand, enum space stated)
{
    struct access *access = add(collector, operand, stated, ACCESS_MBARRIER, MBARRIER_SIZE);
    access->space = SPACE_SHARED;
}

static uint32_t constant_operand(const struct collector *collector, uint32_t operand)
{
    return (uint32_t)kernel_value(collector->kernel, op_operand(collector->op, operand))->number;
}

static void add_atomic(struct collector *collector, uint32_t operand, uint32_t size)
{
    const struct op *op = collector->op;
    struct access *access = add(collector, operand, op->mnemonic->spaces[0], ACCESS_ATOMIC, size);
    access->data = op_elements(op, operand + 1);
    if (op->mnemonic->mode == MODE_CAS)
        access->data.count += op_elements(op, operand + 2).count;
}

/* A is m by k, B is k by n, and C and D are m by n. */
static void add_tile(struct collector *collector, uint32_t operand, enum access_kind kind)
{
    const struct mnemonic *m = collector->op->mnemonic;
    uint32_t rows = m->mode == MODE_B ? m->k : m->m, columns = m->mode == MODE_A ? m->k : m->n;
    bool by_column = mnemonic_has(m, MOD_COLUMN_MAJOR);
    uint32_t size = (by_column ? rows : columns) * m->types[0].bits / 8;
    struct access *access = add(collector, operand, m->spaces[0], kind, size);
    access->footprint = FOOTPRINT_TILE;
    access->rows = (uint16_t)(by_column ? columns : rows);
    access->extent = op_operand(collector->op, 2);
}

static void add_matrix_rows(struct collector *collector, uint32_t operand, enum access_kind kind)
{
    const struct mnemonic *m = collector->op->mnemonic;
    struct access *access = add(collector, operand, m->spaces[0], kind, MATRIX_ROW_SIZE);
    access->footprint = FOOTPRINT_ROWS;
    access->rows = (uint16_t)(m->repeat * (kind == ACCESS_READ && m->m == 2 * MATRIX_ROWS ? m->m : MATRIX_ROWS));
}

static void add_descriptor(struct collector *collector, uint32_t operand, enum queue queue)
{
    const struct op *op = collector->op;
    if (op_elements(op, operand).count != 1 || kernel_value(collector->kernel, op_operand(op, operand))->bits != 64)
        return;
    struct access *access = add(collector, operand, SPACE_SHARED, ACCESS_READ, MATRIX_ROW_SIZE);
    access->footprint = FOOTPRINT_DESCRIPTOR;
    access->is_operand_a = operand == 1;
    access->queue = queue;
    access->root = NO_VALUE;
}

/* The end of a copy in global memory is listed only if a thread's own access to that buffer can conflict with it. */
static struct access *add_global_end(struct collector *collector, uint32_t operand, enum access_kind kind,
                                     uint32_t size)
{
    value_id root = collector->provenance[op_operand(collector->op, operand)].root;
    uint32_t conflicting = kind == ACCESS_READ ? 1U << ACCESS_WRITE : 1U << ACCESS_WRITE | 1U << ACCESS_READ;
    if (!root || !(map_get(&collector->global_uses, root) & conflicting))
        return NULL;
    return add(collector, operand, SPACE_GLOBAL, kind, size);
}

static void add_small_copy(struct collector *collector)
{
    uint32_t size = constant_operand(collector, 2) & 31;
    add(collector, 0, SPACE_SHARED, ACCESS_WRITE, size)->queue = QUEUE_CP_ASYNC;
    /* A further operand may keep it from reading anything. */
    struct access *source = collector->op->operand_count == 3 ? add_global_end(collector, 1, ACCESS_READ, size) : NULL;
    if (source)
        source->queue = QUEUE_CP_ASYNC;
}

static void add_bulk_copy(struct collector *collector, enum access_kind writes, bool is_tensor)
{
    const struct mnemonic *m = collector->op->mnemonic;
    bool signals = mnemonic_has(m, MOD_COMPLETE_TX);
    for (uint32_t end = 0; end < 2; end++) {
        if (m->spaces[end] != SPACE_SHARED && m->spaces[end] != SPACE_CLUSTER)
            continue;
        struct access *access = add(collector, end, m->spaces[end], end ? ACCESS_READ : writes, BULK_UNIT);
        access->queue = signals ? QUEUE_MBARRIER : QUEUE_BULK;
        access->footprint = is_tensor ? FOOTPRINT_UNKNOWN : FOOTPRINT_PLAIN;
        access->extent = is_tensor ? NO_VALUE : op_operand(collector->op, 2);
    }
    uint32_t end = m->spaces[1] == SPACE_GLOBAL;
    struct access *global = is_tensor || m->spaces[end] != SPACE_GLOBAL
                                ? NULL
                                : add_global_end(collector, end, end ? ACCESS_READ : writes, BULK_UNIT);
    if (global) {
        global->queue = signals ? QUEUE_MBARRIER : QUEUE_BULK_WRITE;
        global->extent = op_operand(collector->op, 2);
    }
    if (signals)
        add_mbarrier(collector, is_tensor ? 2 : 3, SPACE_CLUSTER);
}

static void add_signalled_write(struct collector *collector, enum access_kind kind, uint32_t size, uint32_t mbarrier)
{
    const struct mnemonic *m = collector->op->mnemonic;
    bool signals = mnemonic_has(m, MOD_COMPLETE_TX);
    struct access *access = add(collector, 0, m->spaces[0], kind, size);
    access->queue = signals ? QUEUE_MBARRIER : QUEUE_NONE;
    if (signals)
        add_mbarrier(collector, mbarrier, m->spaces[0]);
}

static void collect(struct collector *c)
{
    const struct op *op = c->op;
    const struct mnemonic *m = op->mnemonic;
    enum space space = m->spaces[0];
    uint32_t size = m->vector * (m->types[0].bits / 8U);
    switch (m->opcode) {
    case OP_LD:
    case OP_LDU: add(c, 1, space, ACCESS_READ, size); break;
    case OP_ST: add(c, 0, space, ACCESS_WRITE, size)->data = op_elements(op, 1); break;
    case OP_ATOM: add_atomic(c, 1, size); break;
    case OP_RED: add_atomic(c, 0, size); break;
    case OP_LDMATRIX: add_matrix_rows(c, 1, ACCESS_READ); break;
    case OP_STMATRIX: add_matrix_rows(c, 0, ACCESS_WRITE); break;
    case OP_WMMA_LOAD: add_tile(c, 1, ACCESS_READ); break;
    case OP_WMMA_STORE: add_tile(c, 0, ACCESS_WRITE); break;
    case OP_ST_BULK: add(c, 0, space, ACCESS_WRITE, 8)->extent = op_operand(op, 1); break;
    case OP_DISCARD: add(c, 0, SPACE_GLOBAL, ACCESS_WRITE, BULK_UNIT)->extent = op_operand(op, 1); break;
    case OP_TENSORMAP_REPLACE: add(c, 0, space, ACCESS_WRITE, TENSOR_MAP_SIZE); break;
    case OP_TCGEN05_ALLOC: {
        struct access *access = add(c, 0, space, ACCESS_WRITE, 4);
        access->footprint = FOOTPRINT_ROWS;
        access->rows = 1;
        break;
    }
    case OP_CP_ASYNC: add_small_copy(c); break;
    case OP_CP_ASYNC_BULK:
    case OP_MULTIMEM_CP_ASYNC_BULK: add_bulk_copy(c, ACCESS_WRITE, false); break;
    case OP_CP_REDUCE_ASYNC_BULK:
    case OP_MULTIMEM_CP_REDUCE_ASYNC_BULK: add_bulk_copy(c, ACCESS_ATOMIC, false); break;
    case OP_CP_ASYNC_BULK_TENSOR:
    case OP_CP_REDUCE_ASYNC_BULK_TENSOR: add_bulk_copy(c, ACCESS_WRITE, true); break;
    case OP_ST_ASYNC: add_signalled_write(c, ACCESS_WRITE, size, 2); break;
    case OP_RED_ASYNC: add_signalled_write(c, ACCESS_ATOMIC, size, 2); break;
    case OP_CLUSTERLAUNCHCONTROL_TRY_CANCEL: add_signalled_write(c, ACCESS_WRITE, 16, 1); break;
    case OP_WGMMA:
    case OP_TCGEN05_MMA:
        add_descriptor(c, 1, m->opcode == OP_WGMMA ? QUEUE_WGMMA : QUEUE_TCGEN05);
        add_descriptor(c, 2, m->opcode == OP_WGMMA ? QUEUE_WGMMA : QUEUE_TCGEN05);
        break;
    case OP_TCGEN05_CP: add_descriptor(c, 1, QUEUE_TCGEN05); break;
    default:
        if (op->effect == EFFECT_MBARRIER)
            add_mbarrier(c, op->results.count ? 1 : 0, space);
    }
}

static void note_global_uses(struct collector *collector)
{
    vec_each (op, &collector->kernel->ops) {
        enum space space = op->mnemonic->spaces[0];
        bool loads = op_opcode(op) == OP_LD;
        value_id root = collector->provenance[op_operand(op, loads)].root;
        if (root && (loads || op_opcode(op) == OP_ST) && (space == SPACE_GLOBAL || space == SPACE_GENERIC))
            *map_slot(collector->kernel->arena, &collector->global_uses, root) |=
                1U << (loads ? ACCESS_READ : ACCESS_WRITE);
    }
}

struct accesses find_accesses(const struct kernel *kernel, const struct provenance *provenance)
{
    struct collector collector = {.kernel = kernel, .provenance = provenance};
    for (value_id id = 0; id < kernel->values.count && kernel->uses[OP_CVTA]; id++) {
        if (kernel_value(kernel, id)->kind == VALUE_TO_GENERIC) {
            collector.exposes_shared |= provenance[id].space == SPACE_SHARED;
            collector.exposes_local |= provenance[id].space == SPACE_LOCAL;
        }
    }

    if (kernel->uses[OP_CP_ASYNC] || kernel->uses[OP_CP_ASYNC_BULK] || kernel->uses[OP_CP_REDUCE_ASYNC_BULK])
        note_global_uses(&collector);

    uint32_t *first_of_op = arena_array(kernel->arena, uint32_t, kernel->ops.count + 1);
    vec_reserve(kernel->arena, &collector.found, kernel->ops.count);
    vec_each (op, &kernel->ops) {
        collector.op = op;
        if (!kernel->blocks[op->block].doomed)
            collect(&collector);
        first_of_op[op_id(kernel, op) + 1] = collector.found.count;
    }
    return (struct accesses){collector.found.items, collector.found.count, first_of_op};
}
