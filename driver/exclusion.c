#include "driver/exclusion.h"

#include "support/hash.h"

/* A file in a folder that is a link may be excluded by either of its paths. */
static bool is_excluded(const struct config *config, const struct frame *frame)
{
    bool is_plain = *frame->file == '/' && !strstr(frame->file, "/../");
    return config_excludes(config, frame->source->absolute) || (is_plain && config_excludes(config, frame->file));
}

/* The same for places that the user's code reaches through the same calls. Zero if it has no part in them. */
static uint64_t users_calls(const struct config *config, const struct place *place)
{
    uint64_t hash = 0;
    vec_each (frame, &place->frames)
        if (!frame->source->is_system && !is_excluded(config, frame))
            hash = hash_number(hash_number(hash, (uintptr_t)frame->source), pair_key(frame->line, frame->column));
    return hash;
}

/* for (...) sum = library_reduce(s);   needs a barrier between one call and the next, which is the caller's to add. */
static bool spans_trips_of_a_loop(const struct finding *finding)
{
    const struct finding_witness *evidence = finding->evidence;
    return evidence && evidence->barrier_before && evidence->barrier_after &&
           evidence->barrier_after->ptx.line <= evidence->barrier_before->ptx.line;
}

/* library_store(s, 0, threadIdx.x);   races with itself, or overruns, because of what the caller gives it. */
static bool is_one_access(const struct finding *finding)
{
    vec_each (remark, &finding->related)
        if (remark->role == ROLE_ACCESS && !is_same_line(place_frame(&remark->place), place_frame(&finding->place)))
            return false;
    return finding->evidence && (finding->rule->group == RULES_RACES || finding->rule->group == RULES_MEMORY);
}

bool is_excluded_finding(const struct config *config, const struct finding *finding)
{
    if (!config->exclude.count || !is_excluded(config, place_frame(&finding->place)))
        return false;
    uint64_t calls = users_calls(config, &finding->place);
    vec_each (remark, &finding->related)
        if (remark->place.frames.count && users_calls(config, &remark->place) != calls)
            return false;
    return !calls || !(spans_trips_of_a_loop(finding) || is_one_access(finding));
}
