#include "analysis/prove/obstacles.h"

enum { ORDINARY = 1 << 16, FEW_TRIPS = 8, MOST_WORDS = 16 };

/* From the best known to the least. */
enum cause { BY_THREAD, BY_PARAMETER, BY_TRIP, BY_UNFOLLOWED, BY_DATA };

bool has_room_for_obstacle(const struct prover *p, enum property property)
{
    return p->failures[property] < (p->request->leads ? p->request->leads : 1);
}

void add_obstacle(struct prover *p, struct obstacle obstacle)
{
    if (!has_room_for_obstacle(p, obstacle.property))
        return;
    p->failures[obstacle.property]++;
    vec_push(p->facts->kernel->arena, &p->proof->obstacles, obstacle);
}

static enum cause cause_of(const struct prover *p, const struct trace_input *input)
{
    const struct op *op = value_op(p->facts->kernel, input->value);
    if (op)
        return op->effect == EFFECT_LOAD || op->effect == EFFECT_ATOMIC ? BY_DATA : BY_UNFOLLOWED;
    return input->value ? BY_PARAMETER : BY_TRIP;
}

static enum cause least_known(struct prover *p, term id)
{
    struct formula formula = {.arena = &p->scratch, .terms = &p->terms, .is_exact = true};
    formula_include(&formula, id);
    struct map causes = {0};
    vec_each (input, &p->trace.inputs)
        *map_slot(&p->scratch, &causes, input->symbol) = cause_of(p, input);
    enum cause worst = BY_THREAD;
    vec_each (part, &formula.parts) {
        term original = map_get(&p->originals, *part) ? map_get(&p->originals, *part) : *part;
        enum cause cause = map_get(&causes, original);
        if (!cause && formula_leaves_free(&formula, *part) &&
            (original >= p->trace.first_of_walk || value_is_opaque(term_at(&p->terms, original))))
            cause = BY_UNFOLLOWED;
        worst = cause > worst ? cause : worst;
    }
    return worst;
}

/* What a run can follow: few trips, one of two blocks the first, and if `is_ordinary`, small parameters. */
static term within_reach(struct prover *p, enum pairing pairing, bool is_ordinary)
{
    struct terms *terms = &p->terms;
    term all = TRUE_VALUE, is_first = TRUE_VALUE;
    vec_each (input, &p->trace.inputs) {
        const struct value *value = kernel_value(p->facts->kernel, input->value);
        if (value->kind == VALUE_PARAM && is_ordinary && !value->is_pointer && value->bits > 16)
            all = term_and(terms, all, term_with(terms, VALUE_LT_U, input->symbol, ORDINARY));
        term is_early = input->value ? TRUE_VALUE : term_with(terms, VALUE_LT_U, input->symbol, FEW_TRIPS);
        all = term_and(terms, all, term_and(terms, is_early, twin(p, pairing, is_early)));
    }
    for (unsigned axis = 0; axis < 3 && is_ordinary && !p->request->launch->grid.x; axis++)
        all = term_and(terms, all, term_with(terms, VALUE_LT_U, p->trace.grid[axis], ORDINARY));
    for (unsigned axis = 0; axis < 3 && pairing == IN_TWO_CTAS; axis++)
        is_first = term_and(terms, is_first, term_with(terms, VALUE_EQ, p->trace.cta[axis], 0));
    return term_and(terms, all, term_or(terms, is_first, twin(p, pairing, is_first)));
}

static void read_word(struct prover *p, struct proof_lead *lead, const struct formula *formula,
                      const struct trace_input *input, enum pairing pairing)
{
    const struct op *load = value_op(p->facts->kernel, input->value);
    term other = map_get(&p->twins[pairing], input->symbol);
    for (unsigned side = 0; side < 2 && load->effect == EFFECT_LOAD && lead->words.count < MOST_WORDS; side++) {
        term symbol = side ? other : input->symbol;
        bool is_own = term_traits(&p->terms, input->symbol)->sharing > SAME_IN_CTA;
        if (symbol && formula_has(formula, symbol))
            vec_push(p->facts->kernel->arena, &lead->words,
                     (struct lead_word){input->value, is_own ? lead->threads[side] : NO_NODE,
                                        formula_number(formula, symbol)});
    }
}

static struct proof_lead *read_lead(struct prover *p, const struct formula *formula, enum pairing pairing)
{
    struct arena *arena = p->facts->kernel->arena;
    struct proof_lead *lead = arena_new(arena, struct proof_lead);
    for (unsigned side = 0; side < 2; side++) {
        const term own[] = {p->terms.thread, p->trace.cta[0], p->trace.cta[1], p->trace.cta[2]};
        uint32_t numbers[COUNT_OF(own)];
        for (size_t i = 0; i < COUNT_OF(own); i++)
            numbers[i] = (uint32_t)formula_number(formula, side ? twin(p, pairing, own[i]) : own[i]);
        lead->threads[side] = numbers[0];
        lead->ctas[side] = (struct dim3){numbers[1], numbers[2], numbers[3]};
    }
    for (unsigned axis = 0; axis < 3; axis++)
        if (formula_has(formula, p->trace.grid[axis]))
            lead->grid[axis] = (uint32_t)formula_number(formula, p->trace.grid[axis]);
    vec_each (input, &p->trace.inputs) {
        const struct value *value = kernel_value(p->facts->kernel, input->value);
        uint64_t number = formula_number(formula, input->symbol);
        if (value->kind == VALUE_RESULT) {
            read_word(p, lead, formula, input, pairing);
        } else if (!input->value) {
            uint64_t other = formula_number(formula, twin(p, pairing, input->symbol));
            number = other > number ? other : number;
            lead->trips = number > lead->trips ? number : lead->trips;
        } else if (!value->is_pointer && formula_has(formula, input->symbol)) {
            vec_push(arena, &lead->params,
                     (struct param_value){value->param.index, value->param.offset, sign_extend(number, value->bits)});
        }
    }
    return lead;
}

const struct proof_lead *find_lead(struct prover *p, struct question question, uint64_t *topic)
{
    term goal = question.goal;
    const term limits[] = {within_reach(p, question.pairing, true), within_reach(p, question.pairing, false),
                           TRUE_VALUE};
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        struct formula formula;
        question.goal = term_and(&p->terms, goal, limits[i]);
        enum answer answer = ask_exactly(p, question, &formula);
        if (answer == UNDECIDED)
            break;
        if (answer == IMPOSSIBLE)
            continue;
        struct proof_lead *lead = read_lead(p, &formula, question.pairing);
        lead->is_ordinary = i == 0;
        *topic = formula_number(&formula, question.topic);
        return lead;
    }
    return NULL;
}

struct obstacle obstacle_in(struct prover *p, enum property property, const char *what, struct question question,
                            enum answer answer, uint64_t *topic)
{
    static const char *const causes[] = {NULL, "a parameter", "the trip of a loop", "a value that is not followed",
                                         "data in memory"};
    struct obstacle obstacle = {property, what, .is_undecided = answer == UNDECIDED};
    if (!p->request->leads)
        return obstacle;
    struct arena *arena = p->facts->kernel->arena;
    enum cause cause = answer == POSSIBLE ? least_known(p, question.topic) : BY_THREAD;
    cause = cause ? cause : least_known(p, question.goal);
    if (answer == UNDECIDED)
        obstacle.reason = arena_printf(arena, "it is too hard to decide %s", what);
    else if (cause)
        obstacle.reason = arena_printf(arena, "%s depends on %s", what, causes[cause]);
    else if (property == PROPERTY_CONVERGENCE)
        obstacle.reason = arena_printf(arena, "%s depends on the thread", what);
    else
        obstacle.reason = "these accesses meet, and no barrier orders them";
    obstacle.lead = answer == POSSIBLE ? find_lead(p, question, topic) : NULL;
    return obstacle;
}
