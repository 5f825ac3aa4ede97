/* Each thread runs until it must wait. Every access is logged with a vector clock, and compared with all the others. */
#include "tests/unit/toy_kernels.h"

#include <string.h>

enum { MOST_STEPS = 1500, MOST_ACCESSES = 4096, BUCKETS = 256 };

struct toy_thread {
    uint32_t registers[TOY_REGISTERS];
    uint32_t clock[TOY_THREADS]; /* how much of each thread's past it knows of */
    uint32_t at, steps;
    bool has_left;
};

struct logged {
    const struct toy_insn *insn;
    uint64_t address;
    uint32_t cta, thread, time, number;
    uint32_t earlier; /* in its bucket, counted from 1 */
};

struct toy_machine {
    const struct toy_kernel *kernel;
    struct toy_inputs inputs;
    struct toy_faults faults;
    uint32_t cta, count, logged;
    bool is_cut;
    uint32_t latest[BUCKETS];
    struct toy_thread threads[TOY_THREADS];
    struct logged log[MOST_ACCESSES];
};

static float as_float(uint32_t bits)
{
    float number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static uint32_t input_word(uint64_t seed, uint64_t index)
{
    struct random random = {seed * 0x10001 + index};
    return seed % 3 ? random_below(&random, 1 + seed % 4) : (uint32_t)random_operand(&random);
}

static uint32_t operate(const struct toy_machine *m, enum toy_opcode opcode, uint32_t a, uint32_t b)
{
    switch (opcode) {
    case TOY_ADD: return a + b;
    case TOY_SUB: return a - b;
    case TOY_MUL: return a * b;
    case TOY_AND: return a & b;
    case TOY_OR: return a | b;
    case TOY_XOR: return a ^ b;
    case TOY_SHL: return b > 31 ? 0 : a << b;
    case TOY_SHR: return b > 31 ? 0 : a >> b;
    case TOY_SAR: return (uint32_t)((int32_t)a >> (b > 31 ? 31 : b));
    case TOY_MIN: return (int32_t)a < (int32_t)b ? a : b;
    case TOY_MAX: return a > b ? a : b;
    case TOY_DIV: return (uint32_t)((int32_t)a / (int32_t)b);
    case TOY_REM: return a % b;
    case TOY_ADD16: return (uint16_t)(a + b);
    case TOY_ADD8: return (((a + b) & 255) ^ 128) - 128;
    case TOY_BELOW: return a < b;
    case TOY_LESS: return (int32_t)a < (int32_t)b;
    case TOY_EQUAL: return a == b;
    case TOY_UNEQUAL: return a != b;
    case TOY_FLOAT_LESS: return as_float(a) < as_float(b);
    case TOY_FLOAT_AT_LEAST: return as_float(a) >= as_float(b);
    case TOY_INPUT: return input_word(m->inputs.memory, a);
    default: return b;
    }
}

static uint32_t second_operand(const struct toy_thread *thread, const struct toy_insn *insn)
{
    return insn->b ? thread->registers[insn->b] : insn->immediate;
}

/* A load gives what was last stored in its word, whatever the sizes: no proof may lean on more than that. */
static void touch(struct toy_machine *m, uint32_t t, const struct toy_insn *insn)
{
    struct toy_thread *thread = &m->threads[t];
    uint64_t address = (uint64_t)(4 * (int64_t)(int32_t)thread->registers[insn->a] + insn->immediate);
    address = insn->array == TOY_GLOBAL ? address : (uint32_t)address;
    uint32_t *latest = &m->latest[address / 4 % BUCKETS], number = input_word(m->inputs.memory + 1, address / 4);
    bool is_loaded = false;
    m->faults.accesses[insn - m->kernel->insns] = true;
    for (uint32_t i = *latest; i; i = m->log[i - 1].earlier) {
        const struct logged *other = &m->log[i - 1];
        if (other->insn->array != insn->array || other->address / 4 != address / 4 ||
            (insn->array != TOY_GLOBAL && other->cta != m->cta))
            continue;
        number = is_loaded ? number : other->number;
        is_loaded = true;
        bool overlaps = other->address - address < insn->size || address - other->address < other->insn->size;
        bool conflicts = insn->opcode == TOY_STORE || insn->opcode != other->insn->opcode;
        if (overlaps && conflicts && (other->cta != m->cta || other->time > thread->clock[other->thread]))
            m->faults.races[insn - m->kernel->insns] = m->faults.races[other->insn - m->kernel->insns] = true;
    }
    if (insn->opcode == TOY_LOAD)
        thread->registers[insn->d] = number;
    else
        number = thread->registers[insn->b] + (insn->opcode == TOY_ATOMIC ? number : 0);
    m->log[m->logged++] = (struct logged){insn, address, m->cta, t, thread->clock[t], number, *latest};
    *latest = m->logged;
}

static void advance(struct toy_machine *m, uint32_t t)
{
    for (struct toy_thread *thread = &m->threads[t]; !thread->has_left; thread->at++) {
        const struct toy_insn *insn = &m->kernel->insns[thread->at];
        if (thread->steps == MOST_STEPS || m->logged == MOST_ACCESSES) {
            m->is_cut = true;
            return;
        }
        thread->steps++;
        if (insn->guard && (thread->registers[insn->guard] != 0) == insn->negated)
            continue;
        if (insn->opcode < TOY_SHUFFLE)
            thread->registers[insn->d] =
                operate(m, insn->opcode, thread->registers[insn->a], second_operand(thread, insn));
        else if (insn->opcode < TOY_EXIT)
            return;
        else if (insn->opcode == TOY_EXIT)
            thread->has_left = true;
        else if (insn->opcode == TOY_JUMP)
            thread->at = insn->target - 1;
        else
            touch(m, t, insn);
    }
}

static uint64_t partners_of(const struct toy_machine *m, uint32_t t, const struct toy_insn *insn)
{
    uint64_t lanes = insn->opcode == TOY_SYNC_WARP ? second_operand(&m->threads[t], insn) : UINT32_MAX;
    uint64_t all = UINT64_MAX >> (TOY_THREADS - m->count);
    return insn->opcode == TOY_SYNC ? all : all & lanes << (t - t % TOY_WARP);
}

#define each_partner(t, partners)                                                                                      \
    for (uint32_t t = 0; (t) < m->count; (t)++)                                                                        \
        if ((partners) >> (t)&1)

static void exchange(struct toy_machine *m, uint64_t partners, const struct toy_insn *insn)
{
    uint32_t result = 0, source = (uint32_t)__builtin_ctzll(partners) + insn->immediate;
    each_partner(t, partners) result |= (uint32_t)(!m->threads[t].has_left && m->threads[t].registers[insn->a])
                                        << t % TOY_WARP;
    if (insn->opcode == TOY_SHUFFLE) {
        m->faults.diverges |= source >= m->count || m->threads[source].has_left;
        result = m->threads[source % m->count].registers[insn->a];
    }
    each_partner(t, partners) m->threads[t].registers[insn->d] = result;
}

static void synchronise(struct toy_machine *m, uint64_t partners)
{
    uint32_t known[TOY_THREADS] = {0};
    each_partner(t, partners) for (uint32_t other = 0; other < m->count; other++) known[other] =
        m->threads[t].clock[other] > known[other] ? m->threads[t].clock[other] : known[other];
    each_partner(t, partners)
    {
        memcpy(m->threads[t].clock, known, m->count * sizeof *known);
        m->threads[t].clock[t]++;
    }
}

/* A thread that has left counts as having arrived, except at a barrier with a count. */
static bool try_to_meet(struct toy_machine *m, uint32_t first)
{
    uint32_t at = m->threads[first].at;
    const struct toy_insn *insn = &m->kernel->insns[at];
    uint64_t partners = partners_of(m, first, insn);
    each_partner(t, partners) if (m->threads[t].has_left ? insn->opcode == TOY_SYNC_COUNTED
                                                         : m->threads[t].at != at) return false;
    if (insn->opcode < TOY_SYNC_WARP)
        exchange(m, partners, insn);
    else
        synchronise(m, partners);
    each_partner(t, partners) m->threads[t].at++;
    return true;
}

static void run_cta(struct toy_machine *m)
{
    for (uint32_t t = 0; t < m->count; t++) {
        uint32_t width = m->kernel->width;
        m->threads[t] =
            (struct toy_thread){{0, t, t % width, t / width, m->cta, m->inputs.params[0], m->inputs.params[1]}};
        m->threads[t].clock[t] = 1;
    }
    for (bool has_met = true; has_met;) {
        for (uint32_t t = 0; t < m->count; t++)
            advance(m, t);
        if (m->is_cut)
            return;
        has_met = false;
        for (uint32_t t = 0; t < m->count && !has_met; t++)
            has_met = !m->threads[t].has_left && try_to_meet(m, t);
    }
    for (uint32_t t = 0; t < m->count; t++)
        m->faults.diverges |= !m->threads[t].has_left;
}

struct toy_faults toy_run(const struct toy_kernel *kernel, struct toy_inputs inputs)
{
    static struct toy_machine m;
    m.kernel = kernel;
    m.inputs = inputs;
    m.faults = (struct toy_faults){0};
    m.count = kernel->width * kernel->height;
    m.logged = 0;
    memset(m.latest, 0, sizeof m.latest);
    for (m.cta = 0; m.cta < kernel->ctas; m.cta++) {
        m.is_cut = false;
        run_cta(&m);
    }
    return m.faults;
}
