#include "reports/fingerprint.h"

#include "support/demangle.h"
#include "support/file.h"
#include "support/hash.h"

#include <ctype.h>
#include <inttypes.h>

enum { LONGEST_LINE = 1024 };

const char *fingerprint_print(char text[static FINGERPRINT_SIZE], uint64_t fingerprint)
{
    snprintf(text, FINGERPRINT_SIZE, "%016" PRIx64, fingerprint);
    return text;
}

const char *fingerprint_text(struct arena *arena, uint64_t fingerprint)
{
    return fingerprint_print(arena_alloc(arena, FINGERPRINT_SIZE, 1), fingerprint);
}

const char *fingerprint_kernel(struct arena *arena, const struct finding *finding)
{
    if (!finding->kernel)
        return "";
    return finding->place.source ? demangle_template(arena, finding->kernel) : demangle(arena, finding->kernel);
}

bool fingerprint_has_source(const struct finding *finding)
{
    const struct frame *frame = finding->place.source;
    return frame && frame->line <= frame->source->lines.starts.count;
}

uint64_t fingerprint_line(const struct place *place)
{
    if (!place->source)
        return 0;
    struct span code = line_code(&place->source->source->lines, place->source->line);
    uint64_t hash = 0;
    for (size_t i = 0; i < code.length && i < LONGEST_LINE; i++)
        if (!isspace((unsigned char)code.start[i]))
            hash = hash_number(hash, (unsigned char)code.start[i]);
    return hash;
}

uint64_t fingerprint_stem(const char *rule, const char *kernel, const struct place *place)
{
    uint64_t hash = hash_text(hash_text(0, rule), kernel);
    return place->source ? hash_text(hash, path_name(place->source->file)) : hash;
}

static uint64_t hash_content(struct arena *arena, const struct finding *finding)
{
    uint64_t stem = fingerprint_stem(finding->rule->id, fingerprint_kernel(arena, finding), &finding->place);
    if (!fingerprint_has_source(finding))
        return hash_text(stem, fingerprint_message(finding));
    uint64_t other_side = finding->related.count ? fingerprint_line(finding_place(finding, 1)) : 0;
    return hash_number(stem, fingerprint_line(&finding->place) + other_side);
}

/* Faults that read alike are numbered in order, so that a second one is new. Copies of one fault share a number. */
const uint64_t *fingerprints_among(struct arena *arena, const finding_list *findings)
{
    uint64_t *fingerprints = arena_array(arena, uint64_t, findings->count);
    struct map causes_by_content = {0}, number_by_cause = {0};
    vec_each (finding, findings) {
        uint64_t content = hash_content(arena, *finding);
        uint32_t *number = map_slot(arena, &number_by_cause, hash_number(content, (*finding)->cause));
        if (!*number)
            *number = ++*map_slot(arena, &causes_by_content, content);
        fingerprints[finding - findings->items] = hash_number(content, *number);
    }
    return fingerprints;
}

void assign_fingerprints(struct arena *arena, const finding_list *findings)
{
    const uint64_t *fingerprints = fingerprints_among(arena, findings);
    for (uint32_t i = 0; i < findings->count; i++)
        findings->items[i]->fingerprint = fingerprints[i];
}
