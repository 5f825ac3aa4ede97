#include "analysis/prove/question.h"

#include "analysis/prove/decide/circuit.h"
#include "analysis/prove/decide/smt.h"

enum { QUESTION_BUDGET = 1500000, COST_OF_A_PART = 8 };

static bool is_common(const struct prover *p, enum pairing pairing, term id)
{
    return term_traits(&p->terms, id)->sharing <= (pairing == IN_ONE_CTA ? SAME_IN_CTA : SAME_IN_GRID);
}

static term known_twin(const struct prover *p, enum pairing pairing, term id)
{
    return is_common(p, pairing, id) ? id : map_get(&p->twins[pairing], id);
}

term in_one_warp(struct prover *p)
{
    struct terms *terms = &p->terms;
    term differing = term_binary(terms, VALUE_XOR, terms->thread, p->second_thread);
    return term_with(terms, VALUE_LT_U, differing, WARP_SIZE);
}

static term twin_of_unknown(struct prover *p, enum pairing pairing, term id)
{
    if (id == p->terms.thread)
        return p->second_thread;
    struct term_traits traits = *term_traits(&p->terms, id);
    term other = term_symbol(&p->terms, term_at(&p->terms, id)->bits, OWN_TO_THREAD, traits.bounds);
    *map_slot(p->arena, &p->originals, other) = id;
    if (pairing == IN_ONE_CTA && traits.sharing == SAME_IN_WARP)
        return term_select(&p->terms, in_one_warp(p), id, other);
    return other;
}

term twin(struct prover *p, enum pairing pairing, term id)
{
    if (!id || known_twin(p, pairing, id))
        return id ? known_twin(p, pairing, id) : id;
    VEC(term) pending = {0};
    vec_push(p->arena, &pending, id);
    while (pending.count) {
        term next = *vec_last(&pending), args[3] = {0};
        struct value value = *term_at(&p->terms, next);
        bool is_unknown = !value_is_operation(&value) || value_is_opaque(&value);
        uint32_t waiting = pending.count;
        for (unsigned i = 0; i < 3 && !is_unknown && value.args[i]; i++) {
            args[i] = known_twin(p, pairing, value.args[i]);
            if (!args[i])
                vec_push(p->arena, &pending, value.args[i]);
        }
        if (pending.count > waiting)
            continue;
        pending.count--;
        if (!known_twin(p, pairing, next)) {
            term copy = is_unknown ? twin_of_unknown(p, pairing, next) : term_like(&p->terms, value, args);
            *map_slot(p->arena, &p->twins[pairing], next) = copy;
        }
    }
    return known_twin(p, pairing, id);
}

/* Whether the formula so far has a symbol, or its twin, that `known` tells of. */
static bool is_about(struct prover *p, const struct known *known, const struct formula *formula)
{
    p->terms.work += formula->parts.count;
    vec_each (part, &formula->parts) {
        if (term_at(&p->terms, *part)->kind != VALUE_EXTERNAL)
            continue;
        term original = map_get(&p->originals, *part) ? map_get(&p->originals, *part) : *part;
        if (known->first <= original && original <= known->last)
            return true;
    }
    return !known->first;
}

static struct formula pose(struct prover *p, struct question question, bool is_exact)
{
    arena_reset(&p->scratch);
    struct formula formula = {.arena = &p->scratch, .terms = &p->terms, .is_exact = is_exact};
    term goal = question.goal;
    formula_include(&formula, goal);
    uint32_t most = question.knowns[0] > question.knowns[1] ? question.knowns[0] : question.knowns[1];
    for (uint32_t i = most; i-- > 0 && has_work_left(p);) {
        const struct known *known = &p->trace.knowns.items[i];
        if (!is_exact && !is_about(p, known, &formula))
            continue;
        for (unsigned side = 0; side < 2; side++)
            if (i < question.knowns[side])
                goal = term_and(&p->terms, goal, side ? twin(p, question.pairing, known->holds) : known->holds);
        formula_include(&formula, goal);
    }
    formula_close(&formula, goal);
    p->budget -= (int64_t)COST_OF_A_PART * formula.parts.count;
    return formula;
}

static enum answer decide(struct prover *p, struct formula *formula)
{
    int64_t allowed = p->budget < QUESTION_BUDGET ? p->budget : QUESTION_BUDGET, left = allowed;
    enum answer answer = circuit_decide(formula, &left);
    p->budget -= allowed - left;
    return answer;
}

enum answer ask_exactly(struct prover *p, struct question question, struct formula *formula)
{
    if (p->budget <= 0)
        return UNDECIDED;
    *formula = pose(p, question, true);
    return decide(p, formula);
}

static bool is_roughened(const struct formula *formula)
{
    struct formula exact = {.terms = formula->terms, .is_exact = true};
    vec_each (part, &formula->parts)
        if (formula_leaves_free(formula, *part) && !formula_leaves_free(&exact, *part))
            return true;
    return false;
}

enum answer ask(struct prover *p, struct question question)
{
    if (question.goal == FALSE_VALUE)
        return IMPOSSIBLE;
    enum answer answer = UNDECIDED;
    struct formula formula;
    if (p->budget > 0) {
        formula = pose(p, question, false);
        answer = decide(p, &formula);
        if (answer == POSSIBLE && is_roughened(&formula))
            answer = ask_exactly(p, question, &formula);
    }
    if (answer == UNDECIDED && p->solver_runs && has_work_left(p)) {
        formula = pose(p, question, true);
        answer = smt_decide(&formula, p->request->solver);
        p->solver_runs = answer == IMPOSSIBLE ? p->solver_runs - 1 : 0;
    }
    return answer;
}
