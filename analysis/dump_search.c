#include "analysis/dump_search.h"

#include "analysis/engine/search/evidence.h"
#include "support/file.h"

#include <inttypes.h>

static uint32_t line_of(const struct site *site, const struct lines *lines)
{
    return lines_position(lines, site->insn->offset).line;
}

static void write_shape(FILE *out, const char *name, struct dim3 shape)
{
    if (shape.x)
        fprintf(out, " %s=%ux%ux%u", name, shape.x, shape.y, shape.z);
}

static void write_launch(FILE *out, uint32_t number, const struct searched_launch *search)
{
    const struct launch *launch = search->launch;
    fprintf(out, " launch %u", number);
    if (search->site && search->site->place.file)
        fprintf(out, ", at %s:%u", path_name(search->site->place.file), search->site->place.line);
    fputs(launch->block.x ? ":" : ": block=?", out);
    write_shape(out, "block", launch->block);
    write_shape(out, "grid", launch->grid);
    write_shape(out, "cluster", launch->cluster);
    if (launch->dynamic_shared)
        fprintf(out, " shared=%u", launch->dynamic_shared);
    for (const struct param_value *param = launch->params; param && param < launch->params + launch->param_count;
         param++) {
        fprintf(out, " p%u", param->index);
        if (param->offset)
            fprintf(out, "+%u", param->offset);
        fprintf(out, "=%" PRId64, param->value);
    }
    fputc('\n', out);
}

typedef void search_writer(FILE *out, const struct lint_result *result, const struct lines *lines);

static void write_searches(FILE *out, const struct lint_result *result, const struct lines *lines, search_writer *write)
{
    fprintf(out, "%s: %s\n", result->ledger->kernel->function->name, verdict_name(result->verdict));
    if (result->searches.count < 2) {
        write(out, result, lines);
        return;
    }
    for (uint32_t i = 0; i < result->searches.count; i++) {
        write_launch(out, i + 1, &result->searches.items[i]);
        write(out, result->searches.items[i].result, lines);
    }
}

static void write_obligations(FILE *out, const struct lint_result *result, const struct lines *lines)
{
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

static bool is_in_a_ledger(const struct lint_result *result, const struct proviso *proviso)
{
    vec_each (search, &result->searches)
        vec_each (known, &search->result->provisos)
            if (known->site == proviso->site && known->assumption == proviso->assumption)
                return true;
    return !result->searches.count;
}

/* What the weighing of the launches, or the tracing of their threads, has set aside comes last. */
void dump_obligations(FILE *out, const struct lint_result *result, const struct lines *lines)
{
    write_searches(out, result, lines, write_obligations);
    vec_each (proviso, &result->provisos)
        if (!is_in_a_ledger(result, proviso))
            fprintf(out, "  %-11s %-14s line %u %s: %s [%s]\n", state_name(STATE_CONDITIONAL), "launch",
                    line_of(proviso->site, lines), proviso->site->insn->mnemonic->text, proviso->fault,
                    assumptions[proviso->assumption].id);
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

static void write_runs(FILE *out, const struct lint_result *result, const struct lines *lines)
{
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

void dump_runs(FILE *out, const struct lint_result *result, const struct lines *lines)
{
    write_searches(out, result, lines, write_runs);
}
