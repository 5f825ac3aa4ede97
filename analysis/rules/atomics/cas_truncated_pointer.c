/* A 64-bit address that loses its upper half on its way through an atomic. */
#include "analysis/facts/linear.h"
#include "analysis/facts/locations.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/check.h"

/* What the kernel does with the word that a load or an atomic returns. Each is an access, or NULL. */
struct word_uses {
    const struct access *as_address;
    const struct access *as_short_address; /* with nothing in its upper half */
    const struct access *stored_wide;      /* as it is, in 64 bits */
};

struct survey {
    struct lint *lint;
    struct word_uses *of_read; /* by access */
    struct map roots;          /* of all accesses */
};

static bool has_constant_operand(const struct kernel *kernel, const struct value *value)
{
    return value_is_operation(value) && kernel_value(kernel, value->args[1])->kind == VALUE_CONSTANT;
}

/* What a value is a copy of, but for the low bits that aligning it or marking it changes. */
static struct ids carried_values(const struct kernel *kernel, value_id id)
{
    enum { MARK_BITS = 16 };
    const struct value *value = kernel_value(kernel, id);
    const struct op *op = value_op(kernel, id);
    if (op && op_opcode(op) == OP_SHFL && value->result.index == 0)
        return op_elements(op, 1);
    if (has_constant_operand(kernel, value)) {
        uint64_t mask = kernel_value(kernel, value->args[1])->number;
        if (value->kind == VALUE_AND ? (uint32_t)~mask >> MARK_BITS == 0
                                     : value->kind == VALUE_OR && !(mask >> MARK_BITS))
            return (struct ids){value_inputs(&kernel->values, id).items, 1};
    }
    return copied_values(kernel, id);
}

/* Whether a value has no more than the low half of its first operand. */
static bool cuts(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    if (!carried_values(kernel, id).count || !has_constant_operand(kernel, value) ||
        kernel_value(kernel, value->args[0])->bits != 64)
        return false;
    return value->kind == VALUE_EXTRACT ||
           (value->kind == VALUE_AND && kernel_value(kernel, value->args[1])->number <= UINT32_MAX);
}

static struct word_uses *uses_of_word(const struct survey *survey, value_id id)
{
    const struct access *read = value_read(survey->lint->facts, id);
    return read && read->op->results.count == 1 ? &survey->of_read[access_id(survey->lint->facts, read)] : NULL;
}

static void note_short_address(struct survey *survey, const struct access *user, value_id low_half)
{
    struct walk walk;
    walk_start(&walk, low_half);
    walk_each (id, &walk) {
        struct word_uses *uses = uses_of_word(survey, id);
        if (uses && !uses->as_short_address)
            uses->as_short_address = user;
        walk_add_all(&walk, carried_values(survey->lint->kernel, id));
    }
}

/* How many terms can supply the upper half of an address. `last` is one of them. */
static uint32_t count_wide_terms(const struct kernel *kernel, const struct linear *form, struct term *last)
{
    uint32_t count = form->constant > UINT32_MAX;
    for (uint32_t i = 0; i < form->count; i++) {
        value_id term = form->terms[i].value;
        if ((kernel_value(kernel, term)->bits > 32 && !cuts(kernel, term)) || form->terms[i].factor > INT32_MAX) {
            *last = form->terms[i];
            count++;
        }
    }
    return count;
}

/* Finds the words that are the base of an address. One that is added to another base is an offset. */
static void note_address(struct survey *survey, const struct access *user)
{
    const struct kernel *kernel = survey->lint->kernel;
    struct walk bases;
    walk_start(&bases, user->address);
    walk_add(&bases, user->root);
    walk_each (base, &bases) {
        struct word_uses *uses = uses_of_word(survey, base);
        if (uses && !uses->as_address)
            uses->as_address = user;
        struct linear form = linear_form(kernel, base);
        struct term wide = {0};
        uint32_t wide_count = count_wide_terms(kernel, &form, &wide);
        if (wide_count == 1 && wide.factor == 1) {
            walk_add(&bases, wide.value);
            walk_add_all(&bases, carried_values(kernel, wide.value));
        }
        for (uint32_t i = 0; i < form.count && !wide_count; i++)
            if (form.terms[i].factor == 1)
                note_short_address(survey, user, form.terms[i].value);
    }
}

static void note_stored(struct survey *survey, const struct access *store, value_id element)
{
    struct walk sources;
    find_sources(survey->lint->kernel, element, &sources);
    vec_each (source, &sources) {
        struct word_uses *uses = uses_of_word(survey, *source);
        if (uses && !uses->stored_wide)
            uses->stored_wide = store;
    }
}

static struct survey survey_uses(struct lint *lint)
{
    struct survey survey = {lint, arena_array(lint->arena, struct word_uses, lint->facts->accesses.count)};
    vec_each (access, &lint->facts->accesses) {
        if (access->space == SPACE_GLOBAL || access->space == SPACE_GENERIC) {
            note_address(&survey, access);
            *map_slot(lint->arena, &survey.roots, access->root) = 1;
        }
        vec_each (element, &access->data)
            if (access->kind == ACCESS_WRITE && access->size == access->data.count * sizeof(uint64_t))
                note_stored(&survey, access, *element);
    }
    return survey;
}

struct cut {
    const struct site *site; /* NULL if nothing is cut */
    bool is_of_address;      /* the kernel shows that what is cut is an address, and not some other 64-bit number */
};

/* Where an operand of the atomic loses its upper half. */
static struct cut find_cut(const struct survey *survey, const struct access *atomic)
{
    const struct kernel *kernel = survey->lint->kernel;
    struct cut cut = {0};
    struct walk walk;
    walk_start(&walk, *vec_last(&atomic->data));
    walk_add_all(&walk, atomic->data);
    walk_each (id, &walk) {
        const struct value *value = kernel_value(kernel, id);
        struct provenance origin = survey->lint->facts->provenance[value_is_operation(value) ? value->args[0] : id];
        if (!cuts(kernel, id)) {
            bool offsets = value->kind == VALUE_ADD && value->bits == 32;
            walk_add_all(&walk, offsets ? value_inputs(&kernel->values, id) : carried_values(kernel, id));
        } else if (origin.certainty != NOT_AN_ADDRESS && origin.space != SPACE_SHARED && !cut.is_of_address) {
            cut.site = value_site(kernel, id);
            cut.is_of_address =
                origin.certainty > MAY_BE_ADDRESS || (origin.root && map_get(&survey->roots, origin.root));
        }
    }
    return cut;
}

/* The access that takes a read of the atomic's location for a pointer, though half of it is missing. Or NULL. */
static const struct access *pointer_use(const struct survey *survey, const struct access *atomic,
                                        const struct access *read, struct cut cut)
{
    const struct word_uses *uses = &survey->of_read[access_id(survey->lint->facts, read)];
    if (uses->as_short_address && read->size == atomic->size)
        return uses->as_short_address;
    if (uses->as_address && cut.site)
        return uses->as_address;
    return cut.is_of_address ? uses->stored_wide : NULL;
}

static void check_atomic(const struct survey *survey, const struct access *atomic)
{
    struct lint *lint = survey->lint;
    enum mode mode = atomic->op->mnemonic->mode;
    struct cut cut = mode == MODE_CAS || mode == MODE_EXCH ? find_cut(survey, atomic) : (struct cut){0};
    /* Without `.address_size`, only the cut shows that addresses have 64 bits. */
    if (!cut.site && !lint->kernel->module->address_bits)
        return;
    const struct access *use = pointer_use(survey, atomic, atomic, cut);
    struct neighbours near = accesses_near(location_of(lint->facts, atomic), atomic);
    for (uint32_t i = 0; i < near.count && !use; i++)
        if (near.items[i]->kind == ACCESS_READ)
            use = pointer_use(survey, atomic, near.items[i], cut);
    if (!use)
        return;

    bool is_narrow = atomic->size == sizeof(uint32_t);
    struct diagnostic *diagnostic =
        lint_report(lint, atomic->op->site, "%s",
                    is_narrow ? "a 64-bit address goes through a 32-bit atomic, and loses its upper half"
                              : "the address in this 64-bit atomic passes through 32 bits, and loses its upper half");
    lint_relate(lint, diagnostic, use->op->site, ROLE_ACCESS, "the word is used as an address here");
    lint_relate(lint, diagnostic, cut.site, ROLE_ORIGIN, "the address is cut to 32 bits here");
    diagnostic->help = is_narrow ? "use the 64-bit atomic, on `unsigned long long`, or exchange an index instead"
                                 : "keep it in `unsigned long long` all the way";
}

static void check(struct lint *lint)
{
    if (!lint->kernel->uses[OP_ATOM] || lint->kernel->module->address_bits == 32)
        return;
    struct survey survey = survey_uses(lint);
    vec_each (access, &lint->facts->accesses)
        if (access->kind == ACCESS_ATOMIC && access->op->results.count == 1 && access->data.count &&
            (access->size == sizeof(uint32_t) || access->size == sizeof(uint64_t)) && location_of(lint->facts, access))
            check_atomic(&survey, access);
}

const struct rule rule_cas_truncated_pointer = {
    .id = "cas-truncated-pointer",
    .group = RULES_ATOMICS,
    .level = LEVEL_ERROR,
    .summary = "Half of a 64-bit address goes through an atomic, and the word is then taken for a pointer.",
    .why = "Only the lower half of the address survives. Code from the days of 32-bit pointers still compiles, and "
           "then faults or touches the wrong memory. A word is taken for a pointer if it is followed, or is stored in "
           "64 bits after the low half of an address was swapped into it.",
    .silent_on = "32-bit modules; offsets in the shared window; indices, and offsets that are added to a base; a low "
                 "half that is only a tag.",
    .bad = "unsigned old = atomicExch(&head, (unsigned)(size_t)node);\n"
           "((Node *)(size_t)old)->previous = node;",
    .fixed = "unsigned long long old = atomicExch(&head, (unsigned long long)node);\n"
             "((Node *)old)->previous = node;",
    .check = check,
};
