#include "driver/baselines.h"

#include "driver/inputs/folder.h"
#include "reports/baseline/review.h"
#include "reports/fold.h"
#include "reports/format.h"
#include "support/hash.h"

enum { MOST_ENTRIES_NAMED = 5 };

/* The part of a run that one baseline file governs. */
struct share {
    const char *path;
    finding_list findings;
    checked_list checked;
};

struct sifting {
    struct report *report;
    struct arena *arena;
    const struct settings *settings;
    bool is_whole; /* every input could be checked */
    VEC(struct share) shares;
    struct map share_of_path, share_of_finding; /* one more than an index */
    struct map accepted;                        /* findings */
};

static const char *baseline_of(const struct settings *settings, const struct job *job)
{
    if (settings->write_baseline)
        return settings->write_baseline;
    return settings->task == TASK_LINT && !settings->no_baseline ? job->config->effective.baseline : NULL;
}

static uint32_t share_for(struct sifting *sifting, const char *path)
{
    struct arena *arena = sifting->arena;
    uint32_t *slot = map_slot(arena, &sifting->share_of_path, hash_text(0, path_absolute(arena, path)));
    if (!*slot) {
        vec_push(arena, &sifting->shares, (struct share){path});
        *slot = sifting->shares.count;
    }
    return *slot;
}

static void add_job(struct sifting *sifting, const struct job *job)
{
    const char *path = baseline_of(sifting->settings, job);
    uint32_t number = path ? share_for(sifting, path) : 0;
    for (uint32_t i = 0; number && i < job->outcomes.count; i++) {
        const struct task_result *outcome = job->outcomes.items[i];
        struct share *share = &sifting->shares.items[number - 1];
        if (outcome->checked.name)
            vec_push(sifting->arena, &share->checked, outcome->checked);
        vec_each (finding, &outcome->findings)
            *map_slot(sifting->arena, &sifting->share_of_finding, (uintptr_t)*finding) = number;
    }
}

static void say(struct sifting *sifting, const char *path, const char *message)
{
    vec_push(sifting->arena, &sifting->report->notices, (struct problem){path, 0, message});
}

static bool fails(struct sifting *sifting, struct problem problem)
{
    if (problem.message)
        vec_push(sifting->arena, &sifting->report->errors, problem);
    return problem.message;
}

static const char *count_entries(struct arena *arena, const entry_list *entries)
{
    return arena_printf(arena, "%u %s", entries->count, entries->count == 1 ? "entry" : "entries");
}

static const char *name_entries(struct arena *arena, const entry_list *entries)
{
    const char *text = "";
    for (uint32_t i = 0; i < entries->count && i < MOST_ENTRIES_NAMED; i++) {
        const struct baseline_entry *entry = &entries->items[i];
        text = arena_printf(arena, "%s\n%.100s%s%s [%s]", text, entry->kernel, *entry->kernel ? ": " : "",
                            entry->message, entry->rule);
    }
    if (entries->count > MOST_ENTRIES_NAMED)
        text = arena_printf(arena, "%s\nand %u more", text, entries->count - MOST_ENTRIES_NAMED);
    return text;
}

static void add_entries(struct arena *arena, struct baseline *baseline, const entry_list *entries)
{
    vec_each (entry, entries)
        vec_push(arena, &baseline->entries, *entry);
}

/* A baseline that lacks the findings of a bad input must not replace a good one. */
static bool replace(struct sifting *sifting, struct baseline *baseline)
{
    struct problem refusal = {baseline->path, 0, "not written, because an input could not be checked"};
    return !fails(sifting, sifting->is_whole ? baseline_write(sifting->arena, baseline) : refusal);
}

static void write_share(struct sifting *sifting, const struct share *share)
{
    struct arena *arena = sifting->arena;
    struct baseline old, new = {share->path};
    /* As in `--write-baseline a.cu k.cu`. An empty or a new file does not show its kind by its content. */
    const char *real = path_absolute(arena, share->path);
    if (source_kind(real) != NOT_SOURCE || ends_with(real, ".ptx")) {
        fails(sifting, (struct problem){share->path, 0, "not written, because it has the name of an input"});
        return;
    }
    if (fails(sifting, baseline_read_to_replace(arena, &old, share->path)))
        return;
    struct review review = review_baseline(arena, &old, &share->findings, &share->checked);
    bool keeps = !sifting->settings->prune_baseline && review.unvisited.count;
    add_entries(arena, &new, &review.known);
    add_entries(arena, &new, &review.fresh);
    if (keeps)
        add_entries(arena, &new, &review.unvisited);
    if (!replace(sifting, &new))
        return;
    const char *findings = counted(arena, fold_findings(arena, &share->findings).count, "finding");
    say(sifting, share->path, arena_printf(arena, "wrote a baseline of %s", findings));
    if (review.stale.count)
        say(sifting, share->path,
            arena_printf(arena, "dropped %s that no finding matches:%s", count_entries(arena, &review.stale),
                         name_entries(arena, &review.stale)));
    if (review.unvisited.count)
        say(sifting, share->path,
            arena_printf(arena, "%s %s for what this run did not check%s", keeps ? "kept" : "dropped",
                         count_entries(arena, &review.unvisited), keeps ? "; --prune-baseline drops those" : ""));
}

static void prune(struct sifting *sifting, const struct share *share, struct review *review)
{
    struct arena *arena = sifting->arena;
    struct baseline pruned = {share->path};
    add_entries(arena, &pruned, &review->known);
    vec_each (entry, &review->unvisited)
        vec_push(arena, &review->stale, *entry);
    if (review->stale.count && replace(sifting, &pruned))
        say(sifting, share->path,
            arena_printf(arena, "dropped %s that this run did not meet:%s", count_entries(arena, &review->stale),
                         name_entries(arena, &review->stale)));
}

static void consult_share(struct sifting *sifting, const struct share *share)
{
    struct arena *arena = sifting->arena;
    struct baseline baseline;
    if (fails(sifting, baseline_read(arena, &baseline, share->path)) || !baseline.entries.count)
        return;
    struct review review = review_baseline(arena, &baseline, &share->findings, &share->checked);
    for (uint32_t i = 0; i < share->findings.count; i++)
        if (review.is_accepted[i])
            *map_slot(arena, &sifting->accepted, (uintptr_t)share->findings.items[i]) = 1;
    if (sifting->settings->prune_baseline)
        prune(sifting, share, &review);
    else if (review.stale.count)
        say(sifting, share->path,
            arena_printf(arena, "%s no longer %s a finding, and would hide a relapse; write the baseline again:%s",
                         count_entries(arena, &review.stale), review.stale.count == 1 ? "matches" : "match",
                         name_entries(arena, &review.stale)));
}

finding_list apply_baselines(struct report *report, const struct settings *settings, const struct job *jobs,
                             uint32_t count)
{
    struct arena *arena = &report->arena;
    struct sifting sifting = {report, arena, settings, .is_whole = !report->errors.count};
    if (settings->write_baseline)
        share_for(&sifting, settings->write_baseline);
    for (uint32_t i = 0; i < count; i++)
        add_job(&sifting, &jobs[i]);
    vec_each (finding, &report->unfolded) {
        uint32_t number = map_get(&sifting.share_of_finding, (uintptr_t)*finding);
        struct share *share = number ? &sifting.shares.items[number - 1] : NULL;
        if (share)
            vec_push(arena, &share->findings, *finding);
        sifting.is_whole &= (*finding)->rule != &rule_syntax;
    }
    if (settings->prune_baseline && !sifting.shares.count)
        fails(&sifting, (struct problem){.message = "no baseline to prune: name one with --baseline"});
    vec_each (share, &sifting.shares)
        (settings->write_baseline ? write_share : consult_share)(&sifting, share);

    finding_list fresh = {0};
    vec_each (finding, &report->unfolded)
        if (!map_get(&sifting.accepted, (uintptr_t)*finding))
            vec_push(arena, &fresh, *finding);
    return fresh;
}
