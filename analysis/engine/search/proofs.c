#include "analysis/engine/search/proofs.h"

#include "analysis/engine/search/judge.h"
#include "analysis/engine/search/plans.h"
#include "analysis/facts/locations.h"
#include "analysis/facts/sizes.h"

enum { LEADS = 3, WAYS_IN = 12, LONGEST_REPLAY = 4096 /* in trips */ };

/* In a guessed block a proof often fails for that reason alone, so its leads are not followed. */
static bool is_guessed(const struct inquiry *inquiry)
{
    return inquiry->candidates.source == BLOCK_INFERRED;
}

static bool is_race_free(const struct proof *proof, const struct facts *facts, const struct op *op)
{
    struct access_span accesses = accesses_of_op(&facts->accesses, op_id(facts->kernel, op));
    vec_each (access, &accesses)
        if ((may_be_shared(access) && !proof_clears(proof, PROPERTY_SHARED_RACES, op_id(facts->kernel, op))) ||
            (access->space != SPACE_SHARED && !has_property(proof->proved, PROPERTY_GLOBAL_RACES)))
            return false;
    return true;
}

/* A proof lets threads leave before a barrier, which it takes a run to point out. */
static bool is_proved(const struct proof *proof, const struct facts *facts, const struct obligation *obligation)
{
    switch (obligation->kind) {
    case OBLIGATION_RACE: return is_race_free(proof, facts, obligation->op);
    case OBLIGATION_CONVERGENCE: return has_property(proof->proved, PROPERTY_CONVERGENCE) && !proof->has_leavers;
    case OBLIGATION_UNIFORM_BRANCH: return has_property(proof->proved, PROPERTY_CONVERGENCE);
    default: return false;
    }
}

static void enter_proof(struct inquiry *inquiry, const struct proof *proof)
{
    struct ledger *ledger = inquiry->ledger;
    bool may_race = false;
    vec_each (obligation, &ledger->obligations) {
        if (!is_proved(proof, inquiry->subject->facts, obligation)) {
            may_race |= obligation->kind == OBLIGATION_RACE && obligation->state != STATE_PROVED;
            continue;
        }
        settle(obligation, STATE_PROVED, "by the prover");
        if (obligation->op && !inquiry->checking)
            ledger->agenda.checks[op_id(ledger->kernel, obligation->op)] &= (check_set) ~(1U << obligation->kind);
    }
    vec_each (obligation, &ledger->obligations)
        if (!may_race && (obligation->kind == OBLIGATION_BYPASS || obligation->kind == OBLIGATION_TRIP))
            settle(obligation, STATE_PROVED, "by the prover");
}

void consult_prover(struct inquiry *inquiry)
{
    struct evidence *evidence = inquiry->evidence;
    const struct subject *subject = inquiry->subject;
    const struct proof_options *options = inquiry->proof_options;
    if (evidence->proof_request.launch)
        return;
    struct launch *launch = arena_copy(inquiry->arena, subject->launch, 1, sizeof *launch);
    launch->block = inquiry->chosen->shape.cta;
    /* In a known grid, a failure to prove that global memory has no race is a good lead. */
    property_set for_leads = options->asked && launch->grid.x ? 1 << PROPERTY_GLOBAL_RACES : 0;
    evidence->proof_request = (struct proof_request){launch,
                                                     subject->arch,
                                                     USUAL_PROPERTIES | options->asked | for_leads,
                                                     options->asked != 0,
                                                     !options->asked       ? 0
                                                     : is_guessed(inquiry) ? 1
                                                                           : LEADS,
                                                     options->solver.program ? &options->solver : NULL};
    evidence->proof = prove(subject->facts, &evidence->proof_request);
    enter_proof(inquiry, &evidence->proof);
}

/* The inputs that the addresses of a race take as they come, as pitches or offsets. */
static input_set layout_inputs(const struct subject *subject, const struct obstacle *obstacle)
{
    input_set set = 0;
    const struct op *ops[] = {obstacle->op, obstacle->earlier};
    for (size_t i = 0; i < COUNT_OF(ops) && obstacle->earlier; i++) {
        struct ids sizes = sizes_behind(subject->facts, op_access(subject->facts, ops[i])->address);
        vec_each (size, &sizes)
            if (subject->inputs.of_value[*size] != NO_INPUT)
                set |= input_bit(subject->inputs.of_value[*size]);
    }
    return set & free_numbers(&subject->inputs);
}

/* Returns the inputs that the lead has a number for. */
static input_set assign_inputs(const struct subject *subject, const struct proof_lead *lead,
                               struct assignment *assignment)
{
    input_set set = 0;
    for (uint32_t i = 0; i < subject->inputs.count; i++) {
        const struct input *input = &subject->inputs.items[i];
        const struct value *value = kernel_value(subject->kernel, input->value);
        if (input->kind == INPUT_CTA)
            assignment->values[i] = component_of(lead->ctas[0], value->special.component);
        if (input->kind == INPUT_GRID && !input->is_given && lead->grid[value->special.component])
            assignment->values[i] = lead->grid[value->special.component];
        if (input->kind != INPUT_NUMBER || input->is_given)
            continue;
        vec_each (param, &lead->params) {
            if (value->kind == VALUE_PARAM && param->index == value->param.index &&
                param->offset == value->param.offset) {
                assignment->values[i] = param->value;
                set |= input_bit(i);
            }
        }
        vec_each (word, &lead->words) {
            if (subject->inputs.of_value[word->result] == i) {
                assignment->values[i] = sign_extend(word->number, value->bits);
                set |= input_bit(i);
            }
        }
    }
    return set;
}

static void replay(struct inquiry *inquiry, struct trial trial, const struct proof_lead *lead)
{
    const struct run *run = make_run(inquiry, trial, "where a proof failed");
    judge_run(inquiry, run);
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t first = component_of(lead->ctas[0], axis), second = component_of(lead->ctas[1], axis);
        struct plans plans = first != second ? plan_meetings(inquiry, run) : (struct plans){.count = 0};
        if (plans.count) {
            trial = plans.items[0].trial;
            trial.assignment.axis = axis;
            trial.assignment.far_cta = first > second ? first : second;
            judge_run(inquiry, make_run(inquiry, trial, "by the blocks where a proof failed"));
        }
    }
}

/* Some index in memory brings any two accesses together, so such a lead shows nothing. */
static bool is_at_loaded_index(const struct subject *subject, const struct obstacle *obstacle)
{
    const struct op *ops[] = {obstacle->op, obstacle->earlier};
    for (size_t i = 0; i < COUNT_OF(ops) && obstacle->earlier; i++) {
        struct ids sizes = sizes_behind(subject->facts, op_access(subject->facts, ops[i])->address);
        vec_each (size, &sizes)
            if (value_op(subject->kernel, *size) && depends_on(subject->facts, *size) & IN_CTA)
                return true;
    }
    return false;
}

static bool has_own_words(const struct proof_lead *lead)
{
    vec_each (word, &lead->words)
        if (word->thread != NO_NODE)
            return true;
    return false;
}

/* To the prover two loads of one buffer are unrelated, though they may be of one word. No memory need hold such a lead.
 */
static bool may_contradict_itself(const struct facts *facts, const struct proof_lead *lead)
{
    vec_each (word, &lead->words) {
        const struct access *read = value_read(facts, word->result);
        for (const struct lead_word *other = lead->words.items; other < word && read; other++) {
            const struct access *other_read = value_read(facts, other->result);
            if (other_read && other_read != read && other_read->root == read->root && word->thread != NO_NODE &&
                other->thread != NO_NODE && word->thread != other->thread)
                return true;
        }
    }
    return false;
}

/*
 * Whoever asks for a proof in a known block asks about every value. So in a race, a parameter that the kernel only
 * tests, masks or clamps counts as given, and no other value excuses it. A pitch or an offset is still the host's to
 * choose well, and so is a number that must suit the threads' data. See proofs/leads.cu.
 */
static void follow_lead(struct inquiry *inquiry, const struct obstacle *obstacle)
{
    struct subject *subject = inquiry->subject;
    const struct proof_lead *lead = obstacle->lead;
    struct trial trial = inquiry->evidence->first_trial;
    input_set of_layout = layout_inputs(subject, obstacle);
    input_set given = assign_inputs(subject, lead, &trial.assignment) & ~of_layout;
    given = !obstacle->earlier || has_own_words(lead) ? 0 : given;
    if (is_at_loaded_index(subject, obstacle) || may_contradict_itself(subject->facts, lead))
        return;
    if (lead->trips > LONGEST_REPLAY) {
        if (!of_layout)
            leave_open(inquiry->ledger, obstacle->site, "a possible fault after more trips than a run can make");
        return;
    }
    for (input_set rest = given; rest; rest &= rest - 1)
        subject->inputs.items[__builtin_ctzll(rest)].is_given = true;
    vec_each (excused, &inquiry->evidence->excused)
        excused->was_retested &= !given || excused->assumption != ASSUME_HOST_SIZED_LAYOUT;
    trial.lead = lead;
    replay(inquiry, trial, lead);
    for (input_set rest = given; rest; rest &= rest - 1)
        subject->inputs.items[__builtin_ctzll(rest)].is_given = false;
}

static bool is_among(const struct conviction *items, uint32_t count, enum property property)
{
    for (uint32_t i = 0; i < count; i++)
        if (property == PROPERTY_CONVERGENCE
                ? family_of(&items[i].fault) == FAMILY_DIVERGENCE && items[i].fault.other
                : items[i].fault.kind == (property == PROPERTY_SHARED_RACES ? FAULT_SHARED_RACE : FAULT_GLOBAL_RACE))
            return true;
    return false;
}

void follow_proof_leads(struct inquiry *inquiry)
{
    const struct evidence *evidence = inquiry->evidence;
    vec_each (obstacle, &evidence->proof.obstacles)
        if (obstacle->lead && !is_guessed(inquiry) && !is_over_budget(inquiry) &&
            !is_among(evidence->convictions.items, evidence->convictions.count, obstacle->property))
            follow_lead(inquiry, obstacle);
}

static bool is_in_dead_code(const struct reachability *reach, const struct op *op)
{
    return op && reach->is_dead[op->block];
}

struct reachability consult_on_reach(struct inquiry *inquiry, const bool *doubtful)
{
    struct proof_request request = inquiry->evidence->proof_request;
    request.is_thorough = true;
    request.leads = WAYS_IN;
    struct reachability reach = find_reachability(inquiry->subject->facts, &request, doubtful);
    if (!reach.is_dead)
        return reach;
    vec_each (obligation, &inquiry->ledger->obligations)
        if (obligation->kind != OBLIGATION_MODEL && reach.is_dead[obligation->block])
            settle(obligation, STATE_PROVED, "no input leads there");
    uint32_t kept = 0;
    vec_each (lead, &inquiry->leads)
        if (!is_in_dead_code(&reach, lead->fault->op) && !is_in_dead_code(&reach, lead->fault->other))
            inquiry->leads.items[kept++] = *lead;
    inquiry->leads.count = kept;
    return reach;
}

struct trial trial_of_lead(const struct inquiry *inquiry, const struct proof_lead *lead)
{
    struct trial trial = inquiry->evidence->first_trial;
    assign_inputs(inquiry->subject, lead, &trial.assignment);
    trial.lead = lead;
    return trial;
}
