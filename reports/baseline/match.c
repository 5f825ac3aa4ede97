/* The passes go from the best evidence to the weakest, so that a near match never takes an exact one's entry. */
#include "reports/baseline/match.h"

#include "reports/fingerprint.h"
#include "support/file.h"
#include "support/hash.h"

enum { HIGHEST_ORDINAL_TRIED = 8, MOST_PLACES_TRIED = 6, MOST_ENTRIES_TRIED = 256 };

/* The ways to look an entry up. */
enum index {
    BY_STATEMENT_AND_MESSAGE,
    BY_STATEMENT,
    BY_CODE_AND_FILE,
    BY_CODE,
    BY_FINGERPRINT,
    BY_MESSAGE,
    BY_MESSAGE_WITHOUT_SOURCE,
    INDEX_COUNT
};

struct matcher {
    struct describer *describer;
    const struct baseline *baseline;
    struct map first;            /* by key: one more than the index of an entry */
    uint32_t *next[INDEX_COUNT]; /* by entry: likewise, for the next with that key */
    bool *is_spent;              /* by entry */
    struct map unspent;          /* by kernel: one more than the number of its entries */
};

/* Zero for an entry that the index does not hold. */
static uint64_t key_of(enum index index, const struct baseline_entry *entry)
{
    uint64_t stem = hash_text(hash_text(index, entry->rule), entry->kernel);
    switch (index) {
    case BY_STATEMENT_AND_MESSAGE: return entry->ptx ? hash_text(hash_text(stem, entry->message), entry->ptx) : 0;
    case BY_STATEMENT: return entry->ptx && *entry->ptx ? hash_text(stem, entry->ptx) : 0;
    case BY_CODE_AND_FILE: return entry->code ? hash_text(hash_text(stem, entry->code), entry->file) : 0;
    case BY_CODE:
        return entry->code && entry->file ? hash_text(hash_text(stem, entry->code), path_name(entry->file)) : 0;
    case BY_FINGERPRINT: return hash_text(index, entry->fingerprint);
    case BY_MESSAGE: return hash_text(stem, entry->message);
    case BY_MESSAGE_WITHOUT_SOURCE: return entry->ptx ? hash_text(stem, entry->message) : 0;
    case INDEX_COUNT: break;
    }
    return 0;
}

static void build_indices(struct matcher *matcher)
{
    struct arena *arena = matcher->describer->arena;
    uint32_t count = matcher->baseline->entries.count;
    matcher->is_spent = arena_array(arena, bool, count);
    for (enum index index = 0; index < INDEX_COUNT; index++) {
        matcher->next[index] = arena_array(arena, uint32_t, count);
        for (uint32_t i = count; i-- > 0;) {
            uint64_t key = key_of(index, &matcher->baseline->entries.items[i]);
            if (!key)
                continue;
            uint32_t *first = map_slot(arena, &matcher->first, key);
            matcher->next[index][i] = *first;
            *first = i + 1;
        }
    }
    vec_each (entry, &matcher->baseline->entries) {
        uint32_t *unspent = map_slot(arena, &matcher->unspent, hash_text(0, entry->kernel));
        *unspent += *unspent ? 1 : 2;
    }
}

/* The same lines of a helper can be at fault for two arrays, and for two pairs of calls. */
static bool is_same_use(struct arena *arena, const struct baseline_entry *entry, const struct sighting *sighting,
                        const struct baseline_entry *probe)
{
    if (entry->code && probe->code && hash_text(0, entry->calls) != hash_text(0, probe->calls))
        return false;
    const char *subject = subject_of(arena, entry->message, is_in_helper(&sighting->finding->place));
    if (!subject || !sighting->subject || *subject != *sighting->subject)
        return true;
    return *subject == '\'' ? strstr(sighting->entry.message, subject) != NULL
                            : strcmp(subject, sighting->subject) == 0;
}

static bool is_below_baseline(const struct describer *describer, const char *file)
{
    return !starts_with(file, "../") && is_regular_file(path_join(describer->arena, describer->folder, file));
}

/* While p/k.cu is there, its entry does not serve a copy in q/k.cu. It does serve worktree/p/k.cu, another checkout. */
static bool is_for_a_namesake(const struct describer *describer, const struct baseline_entry *entry, const char *file)
{
    return describer->is_in_project && entry->code && entry->file && strcmp(entry->file, file) != 0 &&
           !ends_with(file, arena_printf(describer->arena, "/%s", entry->file)) &&
           is_below_baseline(describer, entry->file) && is_below_baseline(describer, file);
}

/* `probe` is the sighting's own entry, or what that would have been under another rule or with other places. */
static void look_up(struct matcher *matcher, enum index index, struct sighting *sighting,
                    const struct baseline_entry *probe)
{
    struct arena *arena = matcher->describer->arena;
    uint64_t key = sighting->partner ? 0 : key_of(index, probe);
    if (!key || !map_get(&matcher->first, key))
        return;
    const uint32_t *next = matcher->next[index];
    uint32_t *first = map_slot(arena, &matcher->first, key);
    while (matcher->is_spent[*first - 1] && next[*first - 1])
        *first = next[*first - 1];
    for (uint32_t at = *first, tried = 0; at && tried < MOST_ENTRIES_TRIED; at = next[at - 1], tried++) {
        const struct baseline_entry *entry = &matcher->baseline->entries.items[at - 1];
        if (!matcher->is_spent[at - 1] && is_same_use(arena, entry, sighting, probe) &&
            !is_for_a_namesake(matcher->describer, entry, sighting->entry.file)) {
            matcher->is_spent[at - 1] = true;
            sighting->partner = entry;
            --*map_slot(arena, &matcher->unspent, hash_text(0, entry->kernel));
            return;
        }
    }
}

/* Without source text a fingerprint is only a count, so an unchanged statement is better evidence. */
static void match_statement(struct matcher *matcher, struct sighting *sighting)
{
    look_up(matcher, BY_STATEMENT_AND_MESSAGE, sighting, &sighting->entry);
}

static void match_code_in_place(struct matcher *matcher, struct sighting *sighting)
{
    look_up(matcher, BY_CODE_AND_FILE, sighting, &sighting->entry);
}

static void match_code(struct matcher *matcher, struct sighting *sighting)
{
    look_up(matcher, BY_CODE, sighting, &sighting->entry);
}

static void match_fingerprint(struct matcher *matcher, struct sighting *sighting)
{
    look_up(matcher, BY_FINGERPRINT, sighting, &sighting->entry);
}

/* The source may have been at hand on one occasion and not on the other. */
static void match_message(struct matcher *matcher, struct sighting *sighting)
{
    struct baseline_entry probe = sighting->entry;
    probe.ptx = "";
    look_up(matcher, BY_MESSAGE_WITHOUT_SOURCE, sighting, &probe);
    if (sighting->entry.ptx)
        look_up(matcher, BY_MESSAGE, sighting, &probe);
}

static void look_up_code(struct matcher *matcher, struct sighting *sighting, struct baseline_entry probe, uint64_t stem,
                         uint64_t code, uint32_t highest_ordinal)
{
    char code_text[FINGERPRINT_SIZE], fingerprint[FINGERPRINT_SIZE];
    probe.code = fingerprint_print(code_text, code);
    look_up(matcher, BY_CODE, sighting, &probe);
    for (uint32_t ordinal = 1; ordinal <= highest_ordinal; ordinal++) {
        probe.fingerprint = fingerprint_print(fingerprint, hash_number(hash_number(stem, code), ordinal));
        look_up(matcher, BY_FINGERPRINT, sighting, &probe);
    }
}

/* The likeliest first. A place with no source counts as zero. */
static hash_list spellings_of(struct describer *describer, const struct place *place, bool tries_all)
{
    hash_list hashes = {0};
    vec_push(describer->arena, &hashes, place ? hash_statement(describer, place->source) : 0);
    if (!place || !hashes.items[0])
        return hashes;
    vec_push(describer->arena, &hashes, fingerprint_line(place));
    hash_list others = tries_all ? hash_rewrappings(describer, place->source) : (hash_list){0};
    vec_each (hash, &others)
        vec_push(describer->arena, &hashes, *hash);
    return hashes;
}

/* As if `rule` had reported these places, in lines that have since been rewrapped or not. `other` may be NULL. */
static void match_places(struct matcher *matcher, struct sighting *sighting, const char *rule,
                         const struct place *place, const struct place *other)
{
    struct describer *describer = matcher->describer;
    struct baseline_entry probe = sighting->entry;
    probe.rule = rule;
    probe.ptx = place->statement;
    look_up(matcher, BY_STATEMENT, sighting, &probe);

    bool is_as_reported = rule == sighting->entry.rule && place == &sighting->finding->place;
    hash_list own = spellings_of(describer, place, is_as_reported);
    hash_list others = spellings_of(describer, other, is_as_reported);
    if (!own.items[0] || (other && !others.items[0]))
        return;
    probe.calls = describe_calls(describer, place, other);
    uint64_t stem = fingerprint_stem(rule, probe.kernel, place);
    for (uint32_t i = 0; i < own.count && !sighting->partner; i++)
        for (uint32_t j = 0; j < others.count; j++)
            look_up_code(matcher, sighting, probe, stem, own.items[i] + others.items[j],
                         i < 2 && j < 2 ? HIGHEST_ORDINAL_TRIED : 1);
}

/* A statement that races with itself is one place. Any other race is two, and a new partner makes it a new race. */
static bool may_race_with_itself(const struct finding *finding)
{
    bool has_other_access = false;
    vec_each (remark, &finding->related)
        has_other_access |= remark->role == ROLE_ACCESS;
    return !has_other_access || finding->rule == rule_named("selp-store");
}

static void match_as(struct matcher *matcher, struct sighting *sighting, const char *rule)
{
    const struct finding *finding = sighting->finding;
    if (map_get(&matcher->unspent, hash_text(0, sighting->entry.kernel)) <= 1)
        return;
    for (uint32_t i = 0; i <= finding->related.count && i < MOST_PLACES_TRIED; i++)
        for (uint32_t j = 0; j <= finding->related.count && j < MOST_PLACES_TRIED; j++)
            if (i != j)
                match_places(matcher, sighting, rule, finding_place(finding, i), finding_place(finding, j));
    if (may_race_with_itself(finding))
        match_places(matcher, sighting, rule, &finding->place, NULL);
}

static void match_reworded(struct matcher *matcher, struct sighting *sighting)
{
    match_as(matcher, sighting, sighting->entry.rule);
}

/* A later ptxlint may know the cause of an accepted race, and report it under that rule, with both its accesses. */
static void match_explained_race(struct matcher *matcher, struct sighting *sighting)
{
    static const char *const races[] = {"shared-race", "warp-race", "global-race"};
    enum rule_group group = sighting->finding->rule->group;
    if (group == RULES_RACES || group == RULES_BARRIERS || group == RULES_ATOMICS || group == RULES_PIPELINES)
        for (size_t i = 0; i < COUNT_OF(races); i++)
            match_as(matcher, sighting, races[i]);
}

static void (*const passes[])(struct matcher *matcher, struct sighting *sighting) = {
    match_statement, match_code_in_place, match_code,           match_fingerprint,
    match_message,   match_reworded,      match_explained_race,
};

/*
 * Wrapping a statement can split a fault in two, so one match serves all in the same statements. So does an entry
 * with no `file`: it was written for every array that a helper is called with.
 */
static void spread_acceptance(struct arena *arena, struct sightings *sightings)
{
    struct map accepted = {0};
    vec_each (sighting, &sightings->all) {
        if (sighting->partner)
            *map_slot(arena, &accepted, sighting->statements) = 1;
        if (sighting->partner && !sighting->partner->file)
            *map_slot(arena, &accepted, sighting->fingerprint) = 1;
    }
    vec_each (sighting, &sightings->all)
        sighting->is_accepted = map_get(&accepted, sighting->statements) || map_get(&accepted, sighting->fingerprint);
}

void match_sightings(struct describer *describer, const struct baseline *baseline, struct sightings *sightings)
{
    struct matcher matcher = {describer, baseline};
    build_indices(&matcher);
    struct map served = {0};
    /* In the first round, statements that have a match already leave the other entries to other statements. */
    for (int round = 0; round < 2; round++) {
        for (size_t pass = 0; pass < COUNT_OF(passes); pass++) {
            vec_each (sighting, &sightings->all) {
                if (sighting->partner || (round == 0 && map_get(&served, sighting->statements)))
                    continue;
                passes[pass](&matcher, sighting);
                if (sighting->partner)
                    *map_slot(describer->arena, &served, sighting->statements) = 1;
            }
        }
    }
    spread_acceptance(describer->arena, sightings);
}
