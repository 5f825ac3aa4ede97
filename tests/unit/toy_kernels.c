/* The kernels are mostly built from correct idioms, so that many can be proved and many just fail to be correct. */
#include "tests/unit/toy_kernels.h"

#include <stdio.h>
#include <stdlib.h>

enum { VARIABLES = 4, DEEPEST = 3, ROOM = 100, BREAK = TOY_LENGTH + 1, CONTINUE };

struct writer {
    struct toy_kernel *kernel;
    struct random *random;
    uint8_t registers;
    uint8_t variables[VARIABLES]; /* the first half is meant to be the same in all threads */
    uint8_t counter, index;       /* of the innermost loop, and of the last access; or 0 */
    uint32_t depth, loops;
    uint32_t carried; /* the variable that the latest loop changes */
};

static uint32_t roll(struct writer *w, uint32_t bound)
{
    return random_below(w->random, bound);
}

static uint32_t threads_of(const struct writer *w)
{
    return w->kernel->width * w->kernel->height;
}

static struct toy_insn *emit(struct writer *w, struct toy_insn insn)
{
    if (w->kernel->count == TOY_LENGTH)
        abort();
    w->kernel->insns[w->kernel->count] = insn;
    return &w->kernel->insns[w->kernel->count++];
}

static uint8_t compute(struct writer *w, enum toy_opcode opcode, uint8_t a, uint8_t b, uint32_t immediate)
{
    return emit(w, (struct toy_insn){opcode, w->registers++, a, b, .immediate = immediate})->d;
}

static uint8_t with(struct writer *w, enum toy_opcode opcode, uint8_t a, uint32_t immediate)
{
    return compute(w, opcode, a, 0, immediate);
}

static uint32_t some_constant(struct writer *w)
{
    uint32_t threads = threads_of(w);
    uint32_t usual[] = {1, 1, 2, 3, 4, threads, threads - 1, threads / 2, 31, 32, 127, 255, 1U << 30, 1U << 31, -1U};
    return roll(w, 4) ? usual[roll(w, COUNT_OF(usual))] : roll(w, 9);
}

static uint8_t mangle(struct writer *w, uint8_t a, uint8_t b)
{
    enum toy_opcode opcode = (enum toy_opcode)roll(w, TOY_ADD8 + 1);
    uint32_t constant = some_constant(w);
    bool divides = opcode == TOY_DIV || opcode == TOY_REM;
    return compute(w, opcode, a, divides || roll(w, 3) ? 0 : b, divides ? 1 + constant % 64 : constant);
}

static uint8_t common_leaf(struct writer *w)
{
    uint8_t leaves[] = {TOY_P0, TOY_P0, TOY_P1, TOY_CTA, w->variables[0], w->variables[1]};
    return w->counter && roll(w, 2) ? w->counter : leaves[roll(w, COUNT_OF(leaves))];
}

/* Mostly the same in all threads. */
static uint8_t common_number(struct writer *w)
{
    uint8_t leaf = common_leaf(w);
    switch (roll(w, 12)) {
    case 0: return with(w, TOY_INPUT, leaf, 0);
    case 1: return with(w, TOY_INPUT, with(w, TOY_SHR, TOY_TID, 4 + roll(w, 3)), 0);
    case 2: return emit(w, (struct toy_insn){TOY_LOAD, w->registers++, with(w, TOY_AND, leaf, 1), .size = 4})->d;
    case 3:
    case 4: return with(w, TOY_AND, leaf, 1 + 2 * roll(w, 2));
    case 5:
    case 6:
    case 7: return mangle(w, leaf, common_leaf(w));
    default: return leaf;
    }
}

static uint8_t own_number(struct writer *w)
{
    uint8_t leaves[] = {TOY_TID, TOY_TID, TOY_TID, TOY_X, TOY_Y, w->variables[2], w->variables[3]};
    uint8_t leaf = leaves[roll(w, COUNT_OF(leaves))];
    switch (roll(w, 10)) {
    case 0: return with(w, TOY_INPUT, leaf, 0);
    case 1: return threads_of(w) < TOY_WARP ? leaf : with(w, roll(w, 2) ? TOY_SHUFFLE : TOY_BALLOT, leaf, roll(w, 3));
    case 2: return with(w, TOY_SHR, leaf, 4 + roll(w, 2));
    case 3:
    case 4: return mangle(w, leaf, common_leaf(w));
    default: return leaf;
    }
}

static uint8_t some_index(struct writer *w)
{
    uint32_t threads = threads_of(w);
    if (w->index && roll(w, 3) == 0)
        return roll(w, 3) ? w->index : mangle(w, w->index, TOY_TID);
    uint8_t common = common_number(w);
    if (w->loops && roll(w, 3) == 0)
        common = roll(w, 2) ? w->counter : w->variables[w->carried];
    switch (roll(w, 14)) {
    case 12: return compute(w, TOY_ADD, with(w, TOY_MUL, TOY_TID, 2 + roll(w, 2)), common, 0);
    case 13: return compute(w, TOY_XOR, TOY_TID, with(w, TOY_AND, with(w, TOY_SHR, common, roll(w, 2)), 1), 0);
    case 0: return compute(w, TOY_ADD, TOY_TID, common, 0);
    case 1: return with(w, TOY_AND, compute(w, TOY_ADD, TOY_TID, common, 0), threads - 1);
    case 2: return compute(w, TOY_XOR, TOY_TID, with(w, TOY_AND, common, some_constant(w)), 0);
    case 3:
    case 4: return compute(w, TOY_ADD, with(w, TOY_MUL, common, threads - (roll(w, 6) == 0)), TOY_TID, 0);
    case 5:
        return compute(w, TOY_ADD, with(w, TOY_MUL, TOY_TID, 2 + roll(w, 3)),
                       with(w, TOY_AND, own_number(w), 1 + roll(w, 3)), 0);
    case 6: return with(w, TOY_XOR, TOY_TID, 1U << roll(w, 6));
    case 7: return mangle(w, own_number(w), common);
    case 8: return roll(w, 2) ? w->variables[2] : common;
    default: return w->counter && roll(w, 3) == 0 ? w->counter : TOY_TID;
    }
}

static uint8_t some_condition(struct writer *w, bool is_common)
{
    uint8_t a = is_common ? common_number(w) : own_number(w);
    enum toy_opcode test = (enum toy_opcode)(TOY_BELOW + roll(w, roll(w, 8) ? 4 : 6));
    return compute(w, test, a, roll(w, 3) ? 0 : common_leaf(w), roll(w, 2) ? roll(w, 3) : some_constant(w));
}

static void emit_guarded(struct writer *w, struct toy_insn insn, uint32_t odds, bool is_common)
{
    if (roll(w, odds) == 0) {
        insn.guard = some_condition(w, is_common);
        insn.negated = roll(w, 2);
    }
    emit(w, insn);
}

static void write_access(struct writer *w)
{
    static const enum toy_opcode opcodes[] = {TOY_LOAD,  TOY_LOAD,  TOY_LOAD,  TOY_STORE,
                                              TOY_STORE, TOY_STORE, TOY_ATOMIC};
    struct toy_insn insn = {opcodes[roll(w, COUNT_OF(opcodes))], .b = roll(w, 2) ? TOY_TID : common_leaf(w), .size = 4};
    insn.d = w->registers++;
    insn.a = w->index = some_index(w);
    insn.array = roll(w, 4) ? TOY_SHARED_A : (enum toy_array)(1 + roll(w, 2));
    if (insn.array == TOY_GLOBAL && roll(w, 4))
        insn.a = compute(w, TOY_ADD, with(w, TOY_MUL, TOY_CTA, threads_of(w) << roll(w, 3)), insn.a, 0);
    insn.size = insn.opcode == TOY_ATOMIC || roll(w, 4) ? 4 : 1 + roll(w, 2);
    insn.immediate = insn.size * roll(w, 4 / insn.size) + (roll(w, 6) ? 0 : 4 * some_constant(w) % 1024);
    emit_guarded(w, insn, 4, roll(w, 3) == 0);
}

static void write_barrier(struct writer *w)
{
    struct toy_insn insn = {TOY_SYNC};
    uint32_t kind = roll(w, 10);
    if (kind == 0)
        insn = (struct toy_insn){TOY_SYNC_WARP, .immediate = -1U};
    else if (kind == 1 && threads_of(w) >= TOY_WARP)
        insn = (struct toy_insn){
            TOY_SYNC_WARP, .b = compute(w, TOY_SHL, with(w, TOY_COPY, 0, 0xffff), with(w, TOY_AND, TOY_TID, 16), 0)};
    else if (kind == 2 && threads_of(w) % TOY_WARP == 0)
        insn = (struct toy_insn){TOY_SYNC_COUNTED, .b = with(w, TOY_ADD, with(w, TOY_SHR, TOY_TID, 5), 1)};
    emit_guarded(w, insn, 8, roll(w, 6) != 0);
}

static void write_assignment(struct writer *w, uint32_t which)
{
    uint8_t variable = w->variables[which], other = which < 2 && roll(w, 4) ? common_number(w) : own_number(w);
    uint8_t value = roll(w, 3)   ? mangle(w, variable, other)
                    : roll(w, 2) ? compute(w, TOY_ADD, variable, other, 0)
                                 : other;
    emit_guarded(w, (struct toy_insn){TOY_COPY, variable, .b = value}, 4, roll(w, 4) != 0);
}

/* NOLINTBEGIN(misc-no-recursion): DEEPEST bounds it */
static void write_statements(struct writer *w, uint32_t most);

static struct toy_insn *write_test(struct writer *w)
{
    uint8_t condition = some_condition(w, roll(w, 3) != 0);
    return emit(w, (struct toy_insn){TOY_JUMP, .guard = condition, .negated = roll(w, 2)});
}

/* With a second test, the condition is `a && b` or `a || b`, and an arm has two ways in. */
static void write_choice(struct writer *w)
{
    struct toy_insn *first = roll(w, 3) ? NULL : write_test(w), *skip = write_test(w);
    uint32_t then = w->kernel->count;
    write_statements(w, 3);
    struct toy_insn *end = roll(w, first ? 4 : 2) ? emit(w, (struct toy_insn){TOY_JUMP}) : NULL;
    skip->target = w->kernel->count;
    if (first)
        first->target = roll(w, 2) ? then : skip->target;
    if (end) {
        write_statements(w, 2);
        end->target = w->kernel->count;
    }
}

static void write_loop(struct writer *w)
{
    bool strides = roll(w, 4) == 0, halves = !strides && roll(w, 6) == 0, tests_first = roll(w, 3) == 0;
    uint8_t outer = w->counter,
            limit = roll(w, 3) ? common_number(w) : with(w, TOY_COPY, 0, roll(w, 2) ? roll(w, 5) : 70);
    uint8_t counter = compute(w, TOY_COPY, 0, strides ? TOY_TID : halves ? limit : 0, 0);
    enum toy_opcode test = roll(w, 4) ? TOY_BELOW + roll(w, 2) : TOY_UNEQUAL;
    limit = halves ? 0 : limit;
    test = halves ? TOY_UNEQUAL : test;

    uint32_t entry = w->kernel->count;
    if (tests_first || roll(w, 2))
        emit(w, (struct toy_insn){TOY_JUMP, .guard = compute(w, test, counter, limit, 0), .negated = true,
                                  .target = BREAK});
    uint32_t top = tests_first ? entry : w->kernel->count;
    w->counter = counter;
    w->loops++;
    uint32_t carried = w->carried = roll(w, VARIABLES - 1);
    write_statements(w, 5);
    if (roll(w, 3))
        write_assignment(w, carried);
    w->loops--;
    w->counter = roll(w, 2) ? outer : counter;

    uint32_t latch = w->kernel->count;
    emit(w, (struct toy_insn){halves ? TOY_SHR : TOY_ADD, counter, counter,
                              .immediate = strides ? threads_of(w) - (roll(w, 8) == 0) : 1});
    emit(w, (struct toy_insn){TOY_JUMP, .guard = tests_first ? 0 : compute(w, test, counter, limit, 0), .target = top});
    for (struct toy_insn *insn = &w->kernel->insns[entry]; insn < &w->kernel->insns[latch]; insn++)
        insn->target = insn->target == BREAK ? w->kernel->count : insn->target == CONTINUE ? latch : insn->target;
}

static void write_statement(struct writer *w)
{
    uint32_t kind = roll(w, 24);
    if (kind < 9)
        write_access(w);
    else if (kind < 14)
        write_barrier(w);
    else if (kind < 17)
        write_assignment(w, roll(w, VARIABLES));
    else if (kind < 19 && w->depth <= DEEPEST)
        write_choice(w);
    else if (kind < 22 && w->depth <= DEEPEST)
        write_loop(w);
    else if (w->loops && roll(w, 4))
        emit_guarded(w, (struct toy_insn){TOY_JUMP, .target = BREAK + roll(w, 2)}, 1, roll(w, 5) != 0);
    else if (roll(w, 2))
        emit_guarded(w, (struct toy_insn){TOY_EXIT}, 1, roll(w, 2));
}

static void write_statements(struct writer *w, uint32_t most)
{
    uint8_t counter = w->counter, index = w->index;
    w->depth++;
    for (uint32_t count = 1 + roll(w, most); count && w->registers < TOY_REGISTERS - ROOM; count--)
        write_statement(w);
    w->depth--;
    w->counter = counter;
    w->index = index;
}
/* NOLINTEND(misc-no-recursion) */

void toy_generate(struct toy_kernel *kernel, struct random *random)
{
    static const uint32_t shapes[][2] = {{2, 1}, {3, 1}, {4, 1},  {4, 1},  {2, 2},
                                         {3, 2}, {8, 1}, {32, 1}, {36, 1}, {32, 2}};
    const uint32_t *shape = shapes[random_below(random, COUNT_OF(shapes))];
    *kernel = (struct toy_kernel){shape[0], shape[1], 1 + random_below(random, 3)};
    struct writer w = {kernel, random, TOY_FIRST_FREE};
    for (uint32_t i = 0; i < VARIABLES; i++)
        w.variables[i] = compute(&w, TOY_COPY, 0, i < 2 ? 0 : TOY_TID, i);
    write_statements(&w, 7);
    /* Whoever skipped a barrier is caught at this one. */
    if (roll(&w, 4))
        emit(&w, (struct toy_insn){TOY_SYNC});
    emit(&w, (struct toy_insn){TOY_EXIT});
}

static void print_access(FILE *out, const struct toy_insn *insn, const char *guard)
{
    const char *space = insn->array == TOY_GLOBAL ? "global" : "shared",
               *address = insn->array == TOY_GLOBAL ? "%w" : "%t";
    if (insn->array == TOY_GLOBAL)
        fprintf(out, "mul.wide.s32 %%w, %%r%u, 4; add.s64 %%w, %%out, %%w; ", insn->a);
    else
        fprintf(out, "mov.u32 %%t, %s; mad.lo.s32 %%t, %%r%u, 4, %%t; ", insn->array ? "b" : "a", insn->a);
    if (insn->opcode == TOY_LOAD)
        fprintf(out, "%sld.%s.u%u %%r%u, [%s+%u];", guard, space, 8 * insn->size, insn->d, address, insn->immediate);
    else
        fprintf(out, "%s%s.%s.u%u [%s+%u], %%r%u;", guard, insn->opcode == TOY_STORE ? "st" : "red.add", space,
                8 * insn->size, address, insn->immediate, insn->b);
}

static void print_insn(FILE *out, const struct toy_insn *insn)
{
    static const char *const texts[] = {
#define TOY(id, text) text,
        EACH_TOY_OPERATION(TOY)
#undef TOY
    };
    const char *guard = !insn->guard ? "" : insn->negated ? "@!%p " : "@%p ";
    if (insn->guard)
        fprintf(out, "setp.ne.u32 %%p, %%r%u, 0; ", insn->guard);
    if (insn->opcode > TOY_JUMP) {
        print_access(out, insn, guard);
        return;
    }
    fputs(guard, out);
    if (insn->opcode == TOY_JUMP)
        fprintf(out, "bra L%u;", insn->target);
    for (const char *c = insn->opcode == TOY_JUMP ? "" : texts[insn->opcode]; *c; c++) {
        if (*c == 'B' && !insn->b)
            fprintf(out, "%u", insn->immediate);
        else if (*c == 'A' || *c == 'B' || *c == 'D')
            fprintf(out, "%%r%u", *c == 'A' ? insn->a : *c == 'B' ? insn->b : insn->d);
        else
            fputc(*c, out);
    }
}

const char *toy_ptx(struct arena *arena, const struct toy_kernel *kernel)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out,
            ".version 9.0 .target sm_90 .address_size 64\n// --block=%u,%u --grid=%u\n"
            ".entry toy(.param .u32 p0, .param .u32 p1, .param .u64 in, .param .u64 out) {\n"
            ".reg .pred %%p, %%q; .reg .b16 %%h, %%i; .reg .b32 %%t, %%r<%u>; .reg .b64 %%w, %%in, %%out;\n"
            ".shared .align 4 .b8 a[4096]; .shared .align 4 .b8 b[4096];\n"
            "mov.u32 %%r2, %%tid.x; mov.u32 %%r3, %%tid.y; mov.u32 %%t, %%ntid.x; mad.lo.u32 %%r1, %%r3, %%t, %%r2;\n"
            "mov.u32 %%r4, %%ctaid.x; ld.param.u32 %%r5, [p0]; ld.param.u32 %%r6, [p1];\n"
            "ld.param.u64 %%in, [in]; ld.param.u64 %%out, [out];\n",
            kernel->width, kernel->height, kernel->ctas, TOY_REGISTERS);
    for (uint32_t i = 0; i < kernel->count; i++) {
        fprintf(out, "L%u: ", i);
        print_insn(out, &kernel->insns[i]);
        fputc('\n', out);
    }
    fputs("}\n", out);
    fclose(out);
    const char *copy = arena_strndup(arena, text, size);
    free(text);
    return copy;
}
