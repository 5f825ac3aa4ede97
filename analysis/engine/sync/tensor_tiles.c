#include "analysis/engine/sync/tensor_tiles.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/operands.h"
#include "analysis/ir/operands.h"

enum { ALL_BANDS = 0xff, LOWER_BANDS = 0x55, COLUMN_BITS = 32, ALL_LANES = 128, OPERAND_COLUMNS = 8 };

static uint32_t tensor_address(const struct machine *m, value_id value, uint32_t thread, struct tensor_tiles *tiles)
{
    tiles->origin |= cell_of(m, value)->origin;
    return (uint32_t)number_at(m, value, thread);
}

static void add_tile(struct tensor_tiles *tiles, uint32_t address, uint32_t columns, uint32_t bands, bool writes)
{
    tiles->items[tiles->count++] = (struct tensor_tile){address & COLUMN_MASK, columns, (uint8_t)bands, writes};
}

static void add_transfer(const struct machine *m, const struct op *op, uint32_t thread, struct tensor_tiles *tiles)
{
    const struct mnemonic *mnemonic = op->mnemonic;
    bool writes = op_opcode(op) == OP_TCGEN05_ST, is_half = mnemonic->m == BAND_LANES;
    uint32_t address = tensor_address(m, op_operand(op, !writes), thread, tiles);
    uint32_t band = (address >> LANE_SHIFT) / BAND_LANES, own = m->index_in_cta[thread] / WARP_SIZE % WARPGROUP_WARPS;
    uint32_t bands = (is_half ? 1U << band % 2 : 3) << 2 * own;
    uint32_t columns = mnemonic->repeat * mnemonic->n / COLUMN_BITS << mnemonic_has(mnemonic, MOD_PACK);
    tiles->names_foreign_lanes = band / 2 != own;
    add_tile(tiles, address, columns, bands, writes);
    if (is_half && mnemonic->n == COLUMN_BITS)
        add_tile(tiles, address + (uint32_t)kernel_value(m->kernel, op_operand(op, writes ? 1 : 2))->number, columns,
                 bands, writes);
}

static bool disables_lanes(const struct machine *m, const struct op *op)
{
    struct ids mask = op_elements(op, mnemonic_has(op->mnemonic, MOD_SPARSE) ? 5 : 4);
    vec_each (word, &mask)
        if (mask.count > 1 && !value_is_constant(&m->kernel->values, *word, 0))
            return true;
    return false;
}

/* A product of fewer than 128 rows to a block either leaves every other band alone, or folds its columns. */
static void add_product(const struct machine *m, const struct op *op, uint32_t thread, struct tensor_tiles *tiles)
{
    struct product_shape shape = product_shape_of(m, op, thread);
    bool is_pair = mnemonic_has(op->mnemonic, MOD_CTA_PAIR);
    uint32_t rows = shape.m >> is_pair, address = tensor_address(m, op_operand(op, 0), thread, tiles);
    bool folds = rows >= ALL_LANES || mnemonic_has(op->mnemonic, MOD_STATIONARY) || (is_pair && !shape.is_sparse);
    uint32_t bands = folds ? ALL_BANDS : LOWER_BANDS << (address >> LANE_SHIFT) / BAND_LANES % 2;
    if (!disables_lanes(m, op))
        add_tile(tiles, address, folds && rows < ALL_LANES ? shape.n * rows / ALL_LANES : shape.n, bands, true);
    if (rows && op->operand_count > 1 && op->site->insn->operands[1].in_brackets)
        add_tile(tiles, tensor_address(m, op_operand(op, 1), thread, tiles), OPERAND_COLUMNS, bands, false);
}

struct tensor_tiles tiles_of(const struct machine *m, const struct op *op, uint32_t thread)
{
    struct tensor_tiles tiles = {.count = 0};
    if (op_opcode(op) == OP_TCGEN05_MMA)
        add_product(m, op, thread, &tiles);
    else if (op_opcode(op) != OP_TCGEN05_CP)
        add_transfer(m, op, thread, &tiles);
    else if (op->mnemonic->m >= WARP_SIZE)
        add_tile(&tiles, tensor_address(m, op_operand(op, 0), thread, &tiles), op->mnemonic->n / COLUMN_BITS, ALL_BANDS,
                 true);
    return tiles;
}

static bool signals(const struct mnemonic *mnemonic)
{
    enum effect effect = mnemonic_info(mnemonic)->effect;
    return effect == EFFECT_BARRIER || effect == EFFECT_CLUSTER_BARRIER || effect == EFFECT_ASYNC_MATRIX ||
           mnemonic->opcode == OP_MBARRIER_ARRIVE;
}

static void mark_registers(const struct machine *m, struct map *registers, const struct operand *operand)
{
    struct operand_span elements = operand_elements(operand);
    vec_each (element, &elements)
        if (element->kind == OPERAND_REGISTER)
            *map_slot(m->arena, registers, element->reg) = true;
}

static bool reads_any(const struct map *registers, const struct insn *insn)
{
    for (uint32_t i = insn_first_read(insn); i < insn->operand_count; i++) {
        struct operand_span elements = operand_elements(&insn->operands[i]);
        vec_each (element, &elements)
            if (element->kind == OPERAND_REGISTER && map_get(registers, element->reg))
                return true;
    }
    return false;
}

bool is_used_at_once(const struct machine *m, const struct op *load)
{
    enum { SITES_FOLLOWED = 4096 };
    const struct site *end = m->kernel->sites.items + m->kernel->sites.count;
    struct map loaded = {0};
    mark_registers(m, &loaded, &load->site->insn->operands[0]);
    for (const struct site *site = load->site + 1; site < end && site - load->site < SITES_FOLLOWED; site++) {
        bool reads = reads_any(&loaded, site->insn);
        if (signals(site->insn->mnemonic) || (reads && site->insn->mnemonic->opcode != OP_MOV))
            return reads;
        if (reads)
            mark_registers(m, &loaded, &site->insn->operands[0]);
    }
    return false;
}
