#include "driver/status.h"

#include "support/demangle.h"

/* NULL if the kernel passes. */
static const char *why_refused(const struct settings *settings, const struct kernel_report *kernel)
{
    static const char *const reasons[VERDICT_COUNT] = {
        [VERDICT_FAULTY] = "it is faulty",
        [VERDICT_UNKNOWN] = "it was not checked in full",
        [VERDICT_CONDITIONAL] = "it is right only under an assumption, which --enable=conditional-fault shows",
    };
    static const char *const lacks[PROOF_STANDING_COUNT] = {
        [NOT_PROVED] = "it is not proved",
        [PROVED_FOR_A_GUESS] = "it is proved only for a guessed block; give the block with --block",
    };
    if (!settings->is_strict)
        return NULL;
    property_set asked = settings->proofs.asked;
    return reasons[kernel->verdict] || !asked ? reasons[kernel->verdict] : lacks[proof_standing(kernel, asked)];
}

void explain_refusals(struct report *report, const struct settings *settings)
{
    struct arena *arena = &report->arena;
    vec_each (kernel, &report->kernels) {
        const char *reason = why_refused(settings, kernel);
        if (reason)
            vec_push(arena, &report->notices,
                     (struct problem){kernel->file, 0,
                                      arena_printf(arena, "--strict refuses %s: %s",
                                                   demangle_briefly(arena, kernel->name), reason)});
    }
}

enum status status_of(const struct report *report, const struct settings *settings)
{
    if (report_has_bad_input(report))
        return STATUS_TROUBLE;
    vec_each (finding, &report->findings)
        if ((*finding)->fails_run && !settings->write_baseline)
            return STATUS_FINDINGS;
    vec_each (kernel, &report->kernels)
        if (why_refused(settings, kernel))
            return STATUS_FINDINGS;
    return STATUS_CLEAN;
}
