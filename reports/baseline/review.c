#include "reports/baseline/review.h"

#include "reports/baseline/match.h"
#include "support/demangle.h"
#include "support/file.h"
#include "support/hash.h"

/* The functions that were checked, by each of the names that an entry can have for one. */
struct visits {
    const struct describer *describer;
    struct map by_key; /* one more than an index into `rules` */
    VEC(rule_set) rules;
};

enum file_match { ANY_FILE, SAME_NAME, SAME_PATH };

static uint64_t visit_key(enum file_match match, const char *kernel, const char *instance, const char *file)
{
    const char *files[] = {[ANY_FILE] = NULL, [SAME_NAME] = file ? path_name(file) : NULL, [SAME_PATH] = file};
    return hash_text(hash_text(hash_text(match, kernel), instance), files[match]);
}

static void add_visit(struct visits *visits, const char *kernel, const char *instance, const char *file, rule_set set)
{
    struct arena *arena = visits->describer->arena;
    for (enum file_match match = ANY_FILE; match <= SAME_PATH; match++) {
        uint32_t *slot = map_slot(arena, &visits->by_key, visit_key(match, valid_utf8(arena, kernel), instance, file));
        if (!*slot) {
            vec_push(arena, &visits->rules, 0);
            *slot = visits->rules.count;
        }
        visits->rules.items[*slot - 1] |= set;
    }
}

static struct visits list_visits(const struct describer *describer, const checked_list *checked)
{
    struct arena *arena = describer->arena;
    struct visits visits = {describer};
    vec_each (function, checked) {
        const char *file = describe_file(describer, function->source);
        const char *template = demangle_template(arena, function->name);
        add_visit(&visits, template, describe_instance(arena, function->name), file, function->rules);
        add_visit(&visits, template, NULL, file, function->rules);
        add_visit(&visits, demangle(arena, function->name), NULL, file, function->rules);
        add_visit(&visits, "", NULL, file, function->rules);
    }
    return visits;
}

/* A file that is gone may have moved. PTX with no lines may have had any name. */
static enum file_match match_needed(const struct describer *describer, const struct baseline_entry *entry)
{
    if (!entry->file)
        return ANY_FILE;
    if (is_regular_file(path_join(describer->arena, describer->folder, entry->file)))
        return SAME_PATH;
    return ends_with(entry->file, ".ptx") ? ANY_FILE : SAME_NAME;
}

static bool was_visited(const struct visits *visits, const struct baseline_entry *entry)
{
    enum file_match match = match_needed(visits->describer, entry);
    uint32_t found = map_get(&visits->by_key, visit_key(match, entry->kernel, entry->instance, entry->file));
    const struct rule *rule = rule_named(entry->rule);
    return found && visits->rules.items && rule && visits->rules.items[found - 1] & rule_bit(rule);
}

/* An entry may also be matched by a copy of its kernel in another file, and then it is still needed for its own. */
static bool stands_for(const struct describer *describer, const struct sighting *sighting)
{
    const struct baseline_entry *entry = sighting->partner;
    if (match_needed(describer, entry) != SAME_PATH)
        return true;
    bool one_lacks_lines = ends_with(entry->file, ".ptx") != ends_with(sighting->entry.file, ".ptx");
    return one_lacks_lines || strcmp(entry->file, sighting->entry.file) == 0;
}

struct review review_baseline(struct arena *arena, const struct baseline *baseline, const finding_list *findings,
                              const checked_list *checked)
{
    struct describer describer = describer_for(arena, baseline);
    struct sightings sightings = describe_findings(&describer, findings);
    match_sightings(&describer, baseline, &sightings);

    bool *is_accepted = arena_array(arena, bool, findings->count);
    for (uint32_t i = 0; i < findings->count; i++)
        is_accepted[i] = sightings.of_finding[i] && sightings.all.items[sightings.of_finding[i] - 1].is_accepted;
    struct review review = {is_accepted};

    bool *is_met = arena_array(arena, bool, baseline->entries.count);
    vec_each (sighting, &sightings.all) {
        entry_list *list = sighting->is_accepted ? &review.known : &review.fresh;
        vec_push(arena, list, sighting->entry);
        if (sighting->partner)
            is_met[sighting->partner - baseline->entries.items] = stands_for(&describer, sighting);
    }
    struct visits visits = {0};
    for (uint32_t i = 0; i < baseline->entries.count; i++) {
        if (is_met[i])
            continue;
        if (!visits.describer)
            visits = list_visits(&describer, checked);
        entry_list *list = was_visited(&visits, &baseline->entries.items[i]) ? &review.stale : &review.unvisited;
        vec_push(arena, list, baseline->entries.items[i]);
    }
    return review;
}
