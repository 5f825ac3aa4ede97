#include "analysis/dump_search.h"

#include "analysis/engine/search/evidence.h"

#include <inttypes.h>

static uint32_t line_of(const struct site *site, const struct lines *lines)
{
    return lines_position(lines, site->insn->offset).line;
}

static void write_heading(FILE *out, const struct lint_result *result)
{
    fprintf(out, "%s: %s\n", result->ledger->kernel->function->name, verdict_name(result->verdict));
}

void dump_obligations(FILE *out, const struct lint_result *result, const struct lines *lines)
{
    write_heading(out, result);
    vec_each (obligation, &result->ledger->obligations) {
        fprintf(out, "  %-11s %-14s", state_name(obligation->state), obligation_name(obligation->kind));
        if (obligation->site)
            fprintf(out, " line %u %s", line_of(obligation->site, lines), obligation->site->insn->mnemonic->text);
        if (obligation->reason)
            fprintf(out, ": %s", obligation->reason);
        if (obligation->partner)
            fprintf(out, ", with line %u", line_of(obligation->partner, lines));
        if (obligation->state == STATE_CONDITIONAL)
            fprintf(out, " [%s]", assumptions[obligation->assumption].id);
        fputc('\n', out);
    }
}

static void write_input(FILE *out, const struct kernel *kernel, const struct input *input, int64_t number,
                        const struct lines *lines)
{
    const struct value *value = kernel_value(kernel, input->value);
    if (input->kind == INPUT_DATA)
        fputs(" data", out);
    else if (value->kind == VALUE_SPECIAL)
        fprintf(out, " %s.%c", input->kind == INPUT_CTA ? "blockIdx" : "gridDim", "xyz"[value->special.component]);
    else if (value->kind == VALUE_RESULT)
        fprintf(out, " line%u", line_of(value_op(kernel, input->value)->site, lines));
    else if (value->param.offset)
        fprintf(out, " p%u+%u", value->param.index, value->param.offset);
    else
        fprintf(out, " p%u", value->param.index);
    if (input->kind == INPUT_FLOAT && !input->is_given)
        fprintf(out, "=%g", (double)number / FLOAT_UNIT);
    else
        fprintf(out, "=%" PRId64, number);
}

static void write_trial(FILE *out, const struct subject *subject, const struct run *run, const struct lines *lines)
{
    const struct assignment *assignment = &run->trial.assignment;
    struct dim3 cta = run->trial.shape.cta;
    fprintf(out, "    %u of %ux%ux%u;", run->outcome.ctas, cta.x, cta.y, cta.z);
    for (uint32_t i = 0; i < subject->inputs.count; i++)
        if (subject->inputs.items[i].kind != INPUT_POINTER || !assignment->values[i])
            write_input(out, subject->kernel, &subject->inputs.items[i], assignment->values[i], lines);
    if (assignment->flag_start)
        fprintf(out, "; counters start at %" PRId64, assignment->flag_start);
    fprintf(out, "; %" PRIu64 " steps%s%s\n", run->outcome.steps, run->outcome.gave_up ? "; " : "",
            run->outcome.gave_up ? run->outcome.gave_up : "");
}

void dump_runs(FILE *out, const struct lint_result *result, const struct lines *lines)
{
    write_heading(out, result);
    for (uint32_t i = 0; result->evidence && i < result->evidence->runs.count; i++) {
        const struct run *run = result->evidence->runs.items[i];
        fprintf(out, "  run %u: %s\n", i + 1, run->purpose);
        write_trial(out, result->evidence->subject, run, lines);
        for (uint32_t k = 0; k < run->outcome.faults.count; k++) {
            const struct fault *fault = &run->outcome.faults.items[k];
            fprintf(out, "    %s", fault_traits[fault->kind].name);
            if (fault->op)
                fprintf(out, " at line %u", line_of(fault->op->site, lines));
            if (fault->other)
                fprintf(out, ", with line %u", line_of(fault->other->site, lines));
            fprintf(out, "%s%s\n", run->rulings[k] ? ": " : "", run->rulings[k] ? run->rulings[k] : "");
        }
    }
}
