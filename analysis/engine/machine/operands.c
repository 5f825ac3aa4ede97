#include "analysis/engine/machine/operands.h"

#include "analysis/engine/machine/cells.h"

enum { CHUNK = 16, CORE_ROWS = 8, DENSE_ROW_BYTES = 32, ROWS_PER_WARP = 16, WIDEST_SPAN = 128 };

static uint32_t field(uint64_t word, unsigned lowest, unsigned bits)
{
    return (uint32_t)(word >> lowest & bit_mask(bits));
}

struct product_shape product_shape_of(const struct machine *m, const struct op *op, uint32_t thread)
{
    if (cell_of(m, product_descriptor(op))->origin)
        return (struct product_shape){0};
    uint64_t word = number_at(m, product_descriptor(op), thread);
    return (struct product_shape){field(word, 24, 5) << 4,
                                  field(word, 17, 6) << 3,
                                  mnemonic_has(op->mnemonic, MOD_SPARSE),
                                  {field(word, 15, 1), field(word, 16, 1)}};
}

/* Only 16-bit operands can be transposed. The last operand says so for B, and the one before for an A in memory. */
static struct product_shape warpgroup_shape(const struct kernel *kernel, const struct op *op)
{
    const struct mnemonic *mnemonic = op->mnemonic;
    struct product_shape shape = {ROWS_PER_WARP, mnemonic->n, mnemonic_has(mnemonic, MOD_SPARSE)};
    for (uint32_t i = 0; i < 2 && mnemonic->types[1].bits == 16; i++)
        shape.transposes[i] = value_is_constant(&kernel->values, op_operand(op, op->operand_count - 2 + i), 1);
    return shape;
}

struct operand_part operand_part_of(const struct machine *m, const struct access *access, uint32_t thread,
                                    uint64_t descriptor)
{
    const struct op *op = access->op;
    uint32_t mode = field(descriptor, 62, 2);
    bool is_wgmma = op_opcode(op) == OP_WGMMA, has_wide_atoms = !is_wgmma && field(descriptor, 61, 3) == 1;
    struct operand_part part = {.start = field(descriptor, 0, 14) * CHUNK,
                                .leading = field(descriptor, 16, 14) * CHUNK,
                                .stride = field(descriptor, 32, 14) * CHUNK,
                                .span = mode ? 2U * WIDEST_SPAN >> mode : CHUNK};
    if (op_opcode(op) == OP_TCGEN05_CP) {
        part.rows = op->mnemonic->m;
        part.row_bytes = op->mnemonic->n / 8U;
        return part;
    }
    struct product_shape shape = is_wgmma ? warpgroup_shape(m->kernel, op) : product_shape_of(m, op, thread);
    bool is_a = access->is_operand_a;
    /* Of a layout that is not followed, the first bytes are read whatever it is. */
    if (!shape.m || has_wide_atoms || field(descriptor, 49, 4) ||
        (shape.transposes[!is_a] && (shape.is_sparse || !op->mnemonic->k)))
        return (struct operand_part){.start = part.start, .span = part.span, .rows = 1, .row_bytes = CHUNK};
    part.rows = (is_a ? shape.m : shape.n) >> mnemonic_has(op->mnemonic, MOD_CTA_PAIR);
    part.first_row = is_wgmma && is_a ? m->index_in_cta[thread] / WARP_SIZE % WARPGROUP_WARPS * ROWS_PER_WARP : 0;
    part.row_bytes = DENSE_ROW_BYTES << (shape.is_sparse && !is_a);
    part.depth = shape.transposes[!is_a] ? op->mnemonic->k : 0;
    return part;
}

static void add_chunk(const struct operand_part *part, uint32_t offset, struct byte_run *runs, uint32_t *count)
{
    uint32_t address = part->start + offset;
    address ^= address >> 3 & (part->span - CHUNK);
    struct byte_run *last = *count ? &runs[*count - 1] : NULL;
    if (last && (address == last->start + last->size || address + CHUNK == last->start))
        *last = (struct byte_run){address < last->start ? address : last->start, last->size + CHUNK};
    else if (*count < MAX_OPERAND_RUNS)
        runs[(*count)++] = (struct byte_run){address, CHUNK};
}

/* A line of the layout runs along M or N, and there is one for each K. */
static uint32_t transposed_runs(const struct operand_part *part, struct byte_run *runs)
{
    bool is_swizzled = part->span > CHUNK;
    uint32_t along = is_swizzled ? part->leading : part->stride, across = is_swizzled ? part->stride : part->leading;
    uint32_t count = 0, first = part->first_row * part->row_bytes / part->depth;
    for (uint32_t k = 0; k < part->depth; k++)
        for (uint32_t byte = first; byte < first + part->rows * part->row_bytes / part->depth; byte += CHUNK)
            add_chunk(part,
                      k / CORE_ROWS * across + k % CORE_ROWS * part->span + byte / part->span * along +
                          byte % part->span,
                      runs, &count);
    return count;
}

uint32_t operand_runs(const struct operand_part *part, struct byte_run runs[MAX_OPERAND_RUNS])
{
    if (part->depth)
        return transposed_runs(part, runs);
    uint32_t count = 0, step = part->span > CHUNK ? CHUNK : part->leading;
    for (uint32_t row = part->first_row; row < part->first_row + part->rows; row++)
        for (uint32_t chunk = 0; chunk < part->row_bytes / CHUNK; chunk++)
            add_chunk(part, row / CORE_ROWS * part->stride + row % CORE_ROWS * part->span + chunk * step, runs, &count);
    return count;
}
