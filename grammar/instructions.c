/* Instructions and calls, put together from a guard, a mnemonic and the operand stack. */
#include "grammar/builder.h"
#include "grammar/mnemonic.h"

static void append(struct builder *b, struct word word)
{
    vec_reserve(&b->module_scratch, &b->joined, (size_t)b->joined.count + word.length);
    memcpy(b->joined.items + b->joined.count, word.text, word.length);
    b->joined.count += word.length;
}

/* For `ld .shared .u32`. The result lasts until another is begun. */
struct word join_words(struct builder *b, struct word first, struct word second)
{
    if (first.text != b->joined.items) {
        b->joined.count = 0;
        append(b, first);
    }
    append(b, second);
    return (struct word){b->joined.items, b->joined.count, first.offset};
}

void clear_instruction(struct builder *b)
{
    b->insn.guard = NO_GUARD;
    b->insn.guard_negated = b->in_vector = false;
    b->operand_count = 0;
}

void set_guard(struct builder *b, text_offset offset, struct word predicate, bool negated)
{
    need_function(b, offset);
    struct operand guard = resolve_name(b, names_intern(&b->names, predicate), predicate.offset);
    if (!require_register(b, &guard)) {
        report(b, predicate.offset, "expected a predicate register, found %s",
               quote(b, predicate.text, predicate.length));
        return;
    }
    b->insn.offset = offset;
    b->insn.guard = guard.reg;
    b->insn.guard_negated = negated;
}

void begin_instruction(struct builder *b, struct word opcode)
{
    need_function(b, opcode.offset);
    struct name *name = names_intern(&b->names, opcode);
    if (!name->mnemonic) {
        struct mnemonic *mnemonic = arena_new(&b->module->arena, struct mnemonic);
        const char *problem = decode_mnemonic(mnemonic, name->text);
        if (problem) {
            report(b, opcode.offset, "%s %s", quote(b, opcode.text, opcode.length), problem);
            b->insn.mnemonic = mnemonic;
            return;
        }
        name->mnemonic = mnemonic;
    }
    b->insn.mnemonic = name->mnemonic;
    if (b->insn.guard == NO_GUARD)
        b->insn.offset = opcode.offset;
}

/* The CFG depends on a branch having exactly one label, where it belongs. */
static void check_branch(struct builder *b)
{
    uint32_t expected = b->insn.mnemonic->opcode == OP_BRX ? 2 : 1;
    if (b->operand_count != expected || b->operands[expected - 1].kind != OPERAND_LABEL)
        report(b, b->insn.offset, "expected %s",
               expected == 1 ? "one label after 'bra'" : "an index and a '.branchtargets' list after 'brx.idx'");
}

/* The operands, with each vector spread into its elements. */
static const struct operand *flatten(struct builder *b, const struct operand *first, uint32_t length, uint32_t *count)
{
    *count = 0;
    for (uint32_t i = 0; i < length; i++)
        *count += first[i].kind == OPERAND_VECTOR ? first[i].count : 1;

    struct operand *list = arena_alloc(&b->module->arena, *count, sizeof *list);
    struct operand *next = list;
    for (const struct operand *operand = first; operand < first + length; operand++) {
        bool is_vector = operand->kind == OPERAND_VECTOR;
        for (uint32_t i = 0; i < (is_vector ? operand->count : 1); i++)
            *next++ = is_vector ? operand->elements[i] : *operand;
    }
    return list;
}

/* `{a, b}|p`, and the `{a, b}, c` of `tcgen05.ld.red`, become one vector: only the first operand is ever written. */
static void join_destinations(struct builder *b)
{
    struct operand *first = b->operands, joined = {.kind = OPERAND_VECTOR};
    if (b->operand_count > 2 && b->insn.mnemonic->opcode == OP_TCGEN05_LD && b->insn.mnemonic->mode) {
        joined.elements = flatten(b, first, 2, &joined.count);
        memmove(first, first + 1, --b->operand_count * sizeof *first);
        *first = joined;
    } else if (b->operand_count && first->kind == OPERAND_PAIR && first->elements[0].kind == OPERAND_VECTOR) {
        joined.elements = flatten(b, first->elements, first->count, &joined.count);
        *first = joined;
    }
}

void end_instruction(struct builder *b)
{
    join_destinations(b);
    if (mnemonic_info(b->insn.mnemonic)->effect == EFFECT_BRANCH)
        check_branch(b);
    if (!b->draft.head.is_broken) {
        b->insn.operand_count = (uint16_t)b->operand_count;
        b->insn.operands = pop_operands(b, 0);
        vec_push(&b->module_scratch, &b->draft.insns, b->insn);
    }
    clear_instruction(b);
}

/* A callee that is not declared is taken as a function with no body. */
void push_callee(struct builder *b, struct word word)
{
    struct name *name = names_intern(&b->names, word);
    const struct binding *binding = names_lookup(&b->names, name);
    if (binding || (word.text[0] == '%' && !name->function))
        push_name(b, word);
    else
        push_operand(b, (struct operand){.kind = OPERAND_FUNCTION, .function = function_named(b, name, word.offset)});
    b->callee = b->operand_count - 1;
}

/* A vector register is passed as its elements, just as a function receives it. */
void end_call(struct builder *b)
{
    struct call *call = arena_new(&b->module->arena, struct call);
    call->results = flatten(b, b->operands, b->callee, &call->result_count);
    call->arguments = flatten(b, b->operands + b->callee + 1, b->operand_count - b->callee - 1, &call->argument_count);
    if (b->operands[b->callee].kind == OPERAND_FUNCTION) {
        call->callee = b->operands[b->callee].function;
        vec_push(&b->module_scratch, &b->calls, (struct call_site){call, b->draft.function});
    } else {
        call->target = b->operands[b->callee];
    }
    b->operands[0] = (struct operand){.kind = OPERAND_FUNCTION, .call = call};
    b->operand_count = 1;
    end_instruction(b);
}
