/* Operands. Each is pushed on a stack as it is read, and brackets and braces then rework the top of the stack. */
#include "grammar/builder.h"
#include "grammar/special.h"

enum { VECTOR_LENGTH = 4, NO_ELEMENT = VECTOR_LENGTH };

/* The arena rounds each piece up to 16 bytes, which is much for these. */
enum { POOL_OPERANDS = 128, POOL_BYTES = 1024 };

static struct operand *top(struct builder *b)
{
    return &b->operands[b->operand_count - 1];
}

void push_operand(struct builder *b, struct operand operand)
{
    if (b->operand_count < MAX_OPERANDS)
        b->operands[b->operand_count++] = operand;
    else
        report(b, b->insn.offset, "this instruction has more operands than the limit of %d", MAX_OPERANDS);
}

const struct operand *pop_operands(struct builder *b, uint32_t first)
{
    uint32_t count = b->operand_count - first;
    if (count >= b->pool.capacity - b->pool.count) {
        b->pool.count = 0;
        b->pool.capacity = count + POOL_OPERANDS;
        b->pool.items = arena_alloc(&b->module->arena, b->pool.capacity, sizeof(struct operand));
    }
    struct operand *copy = b->pool.items + b->pool.count;
    b->pool.count += count;
    b->operand_count = first;
    return memcpy(copy, b->operands + first, count * sizeof *copy);
}

static const char *copy_spelling(struct builder *b, const char *text, uint32_t length)
{
    if (length >= b->spellings.capacity - b->spellings.count) {
        b->spellings.count = 0;
        b->spellings.capacity = length + POOL_BYTES;
        b->spellings.items = arena_alloc(&b->module->arena, b->spellings.capacity, 1);
    }
    char *copy = b->spellings.items + b->spellings.count;
    b->spellings.count += length + 1;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

static uint32_t member_register(struct builder *b, const struct binding *range, uint32_t number, struct word word)
{
    if (!range->members[number]) {
        const char *name = copy_spelling(b, word.text, word.length);
        vec_push(&b->module_scratch, &b->draft.registers, (struct reg){name, range->type, false, range->offset});
        range->members[number] = b->draft.registers.count;
    }
    return range->members[number] - 1;
}

static struct operand scalar_register(struct builder *b, const char *name, struct binding *binding)
{
    struct draft *draft = &b->draft;
    if (binding->owner != draft->serial) {
        bool is_shared = binding->scope == MODULE_SCOPE && b->phase != PHASE_LISTING;
        struct reg reg = {name, binding->type, is_shared || binding->type.kind == TYPE_NONE, binding->offset};
        binding->owner = draft->serial;
        binding->reg = draft->registers.count;
        vec_push(&b->module_scratch, &draft->registers, reg);
    }
    return (struct operand){.kind = OPERAND_REGISTER, .reg = binding->reg};
}

static struct operand element_register(struct builder *b, const struct name *name, struct binding *vector,
                                       uint32_t index)
{
    if (!vector->elements) {
        vector->elements = arena_alloc(names_arena(&b->names, vector->scope), VECTOR_LENGTH, sizeof *vector);
        for (uint32_t i = 0; i < VECTOR_LENGTH; i++)
            vector->elements[i] =
                (struct binding){.offset = vector->offset, .scope = vector->scope, .type = vector->type};
    }
    struct binding *element = &vector->elements[index];
    bool is_new = element->owner != b->draft.serial;
    return scalar_register(b, is_new ? arena_printf(&b->module->arena, "%s.%c", name->text, "xyzw"[index]) : NULL,
                           element);
}

static struct operand vector_of(struct builder *b, const struct operand *elements, uint32_t count)
{
    return (struct operand){
        .kind = OPERAND_VECTOR,
        .count = count,
        .elements = arena_copy(&b->module->arena, elements, count, sizeof *elements),
    };
}

static struct operand whole_vector(struct builder *b, const struct name *name, struct binding *binding)
{
    struct operand elements[VECTOR_LENGTH];
    for (uint32_t i = 0; i < binding->vector; i++)
        elements[i] = element_register(b, name, binding, i);
    return vector_of(b, elements, binding->vector);
}

struct operand operand_of(struct builder *b, const struct name *name, struct binding *binding)
{
    if (binding->variable) {
        b->draft.uses_undeclared |= binding->variable->space == SPACE_GENERIC;
        return (struct operand){.kind = OPERAND_VARIABLE, .variable = binding->variable};
    }
    if (binding->members) {
        struct word word = {name->text, name->length, 0};
        return (struct operand){.kind = OPERAND_REGISTER, .reg = member_register(b, binding, name->number, word)};
    }
    return binding->vector > 1 ? whole_vector(b, name, binding) : scalar_register(b, name->text, binding);
}

static bool has_components(struct operand special)
{
    return special.special <= SPECIAL_CLUSTER_NCTAID;
}

/* The fourth component is always zero. */
static struct operand special_component(struct operand special, uint32_t index)
{
    special.component = (uint8_t)index;
    return index < 3 ? special : (struct operand){.kind = OPERAND_CONSTANT};
}

static struct operand whole_special(struct builder *b, struct operand special)
{
    struct operand elements[VECTOR_LENGTH];
    if (!has_components(special))
        return special;
    for (uint32_t i = 0; i < VECTOR_LENGTH; i++)
        elements[i] = special_component(special, i);
    return vector_of(b, elements, VECTOR_LENGTH);
}

struct operand resolve_name(struct builder *b, struct name *name, text_offset offset)
{
    struct binding *binding = names_lookup(&b->names, name);
    struct operand special;
    if (binding)
        return operand_of(b, name, binding);
    if (name->function)
        return (struct operand){.kind = OPERAND_FUNCTION, .function = name->function};
    if (find_special(name->text, &special))
        return whole_special(b, special);
    return resolve_undeclared(b, name, offset);
}

static bool expects_label(const struct builder *b)
{
    enum opcode opcode = b->insn.mnemonic->opcode;
    return (opcode == OP_BRA && b->operand_count == 0) || (opcode == OP_BRX && b->operand_count == 1);
}

void push_name(struct builder *b, struct word word)
{
    static const struct operand plain_register = {.kind = OPERAND_REGISTER};
    const struct binding *range;
    uint32_t number;
    if (expects_label(b)) {
        use_label(b, word);
        push_operand(b, (struct operand){.kind = OPERAND_LABEL});
    } else if ((range = names_find_range(&b->names, word, &number))) {
        push_operand(b, plain_register);
        top(b)->reg = member_register(b, range, number, word);
    } else {
        push_operand(b, resolve_name(b, names_intern(&b->names, word), word.offset));
    }
}

static uint32_t element_index(struct word suffix)
{
    for (uint32_t i = 0; i < VECTOR_LENGTH && suffix.length == 1; i++)
        if (suffix.text[0] == "xyzw"[i] || suffix.text[0] == "rgba"[i])
            return i;
    return NO_ELEMENT;
}

/* The `.b0`, `.h10` or `.b3210` of a video instruction. */
static bool is_selector(struct word suffix)
{
    for (uint32_t i = 1; i < suffix.length; i++)
        if (suffix.text[i] < '0' || suffix.text[i] > '7')
            return false;
    return suffix.length > 1 && (suffix.text[0] == 'b' || suffix.text[0] == 'h');
}

void push_component(struct builder *b, struct word word)
{
    struct word base = word_before(word, '.');
    struct word suffix = word_after(word, base.length + 1);
    struct name *name = names_intern(&b->names, base);
    struct binding *binding = names_lookup(&b->names, name);
    uint32_t index = element_index(suffix);
    struct operand operand = {.kind = OPERAND_SINK};
    bool is_valid = index != NO_ELEMENT;

    if (is_selector(suffix)) {
        operand = resolve_name(b, name, word.offset);
        is_valid = operand.selected = require_register(b, &operand);
    } else if (binding) {
        is_valid = !binding->variable && binding->vector > 1 && index < binding->vector;
        if (is_valid)
            operand = element_register(b, name, binding, index);
    } else if (find_special(name->text, &operand)) {
        is_valid = is_valid && has_components(operand);
        operand = special_component(operand, index);
    } else if (is_valid) {
        operand = resolve_name(b, names_intern(&b->names, word), word.offset);
        require_register(b, &operand);
    }
    if (!is_valid && !b->is_lost && b->scanner->end < b->scanner->length)
        report(b, word.offset, "expected an operand, found %s", quote(b, word.text, word.length));
    b->draft.head.is_broken |= !is_valid;
    push_operand(b, operand);
}

/* Where there are two types the second is that of the sources, though for `slct` only of the last. */
static struct type source_type(const struct builder *b)
{
    const struct mnemonic *mnemonic = b->insn.mnemonic;
    bool is_chosen = mnemonic->opcode == OP_SLCT && b->operand_count < 3;
    return mnemonic->types[mnemonic->types[1].kind != TYPE_NONE && !is_chosen];
}

void push_constant(struct builder *b, struct constant constant)
{
    uint64_t bits = constant_is_float(constant) ? constant_bits_as(constant, source_type(b)) : constant.bits;
    push_operand(b, (struct operand){.kind = OPERAND_CONSTANT, .value = (int64_t)bits});
}

void push_sink(struct builder *b)
{
    push_operand(b, (struct operand){.kind = OPERAND_SINK});
}

void add_offset(struct builder *b, struct constant offset)
{
    if (constant_is_float(offset))
        report(b, offset.offset, "expected an integer offset");
    top(b)->value = (int64_t)offset.bits;
}

void negate_operand(struct builder *b)
{
    require_register(b, top(b));
    top(b)->negated = true;
}

void bracket_operand(struct builder *b)
{
    top(b)->in_brackets = true;
}

/* `W[4]` counts elements. It is the element itself, except to an instruction that takes addresses. */
void index_operand(struct builder *b)
{
    struct operand index = b->operands[--b->operand_count];
    struct operand *array = top(b);
    array->indexed = require_register(b, &index);
    if (array->kind != OPERAND_VARIABLE || (!array->indexed && index.kind != OPERAND_CONSTANT)) {
        report(b, b->insn.offset, "expected an array before '[', and a register or a constant as its index");
        return;
    }
    enum opcode opcode = b->insn.mnemonic->opcode;
    uint32_t element_size = array->variable->element_size;
    if (!element_size)
        element_size = b->insn.mnemonic->types[0].bits / 8U;
    array->in_brackets = opcode != OP_MOV && opcode != OP_CVTA;
    array->reg = index.reg;
    array->value = (int64_t)((uint64_t)index.value * element_size);
}

void group_operands(struct builder *b, enum operand_kind kind, uint32_t first)
{
    struct operand operand = {.kind = kind, .in_brackets = kind == OPERAND_TUPLE, .count = b->operand_count - first};
    operand.elements = pop_operands(b, first);
    b->in_vector = false;
    push_operand(b, operand);
}

void pair_operands(struct builder *b)
{
    group_operands(b, OPERAND_PAIR, b->operand_count - 2);
}
