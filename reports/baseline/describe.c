#include "reports/baseline/describe.h"

#include "reports/fingerprint.h"
#include "support/demangle.h"
#include "support/file.h"
#include "support/hash.h"

#include <ctype.h>
#include <unistd.h>

enum { MOST_ON_A_LINE = 16, MOST_JOINED = 3 };

struct describer describer_for(struct arena *arena, const struct baseline *baseline)
{
    const char *path = is_regular_file(baseline->path) ? path_absolute(arena, baseline->path) : baseline->path;
    const char *folder = path_absolute(arena, path_folder(arena, path));
    bool is_in_project = access(path_join(arena, folder, ".git"), F_OK) == 0 ||
                         is_regular_file(path_join(arena, folder, ".ptxlint.json"));
    return (struct describer){arena, folder, is_in_project};
}

/* Only the name, unless the file is there and shares more than the root with the baseline. */
const char *describe_file(const struct describer *describer, const struct source *source)
{
    struct arena *arena = describer->arena;
    if (!source->absolute || !is_regular_file(source->absolute))
        return valid_utf8(arena, path_name(source->path));
    const char *way = path_from(arena, describer->folder, source->absolute);
    return valid_utf8(arena, ends_with(way, source->absolute) ? path_name(way) : way);
}

const char *describe_instance(struct arena *arena, const char *kernel)
{
    enum { LONGEST = 80 };
    const char *name = kernel ? demangle_name(arena, kernel) : "", *arguments = strchr(name, '<');
    if (!arguments)
        return NULL;
    return strlen(arguments) > LONGEST ? fingerprint_text(arena, hash_text(0, arguments))
                                       : valid_utf8(arena, arguments);
}

static const struct code *code_of(struct describer *describer, const struct source *source)
{
    uint32_t *slot = map_slot(describer->arena, &describer->by_source, (uintptr_t)source);
    if (!*slot) {
        struct code code = code_scan(describer->arena, &source->lines, dialect_of(source->path));
        vec_push(describer->arena, &describer->codes, code);
        *slot = describer->codes.count;
    }
    return &describer->codes.items[*slot - 1];
}

static struct stretch statement_of(struct describer *describer, const struct frame *frame)
{
    if (!frame || !frame->source->lines.starts.count)
        return (struct stretch){0};
    return code_statement(code_of(describer, frame->source), frame->line);
}

/* A formatter of Python puts a comma after the last item of a list that it wraps. */
static uint64_t hash_code(const struct code *code, struct stretch stretch)
{
    uint64_t hash = 0, before_comma = 0;
    char previous = '\0';
    for (uint32_t at = stretch.start; at < stretch.end; at++) {
        char c = code->lines->text[at];
        if (!code_is_token(code, at) || isspace((unsigned char)c))
            continue;
        if (previous == ',' && (c == ')' || c == ']'))
            hash = before_comma;
        before_comma = hash;
        hash = hash_number(hash, (unsigned char)c);
        previous = c;
    }
    return hash;
}

/* nvcc gives all the statements on a line one `.loc`, so any of them may be meant. Returns how many there are. */
static uint32_t list_statements(struct describer *describer, const struct frame *frame, struct stretch *list)
{
    uint32_t count = 0;
    for (struct stretch next = statement_of(describer, frame); frame && next.end && count < MOST_ON_A_LINE;) {
        list[count++] = next;
        const struct code *code = code_of(describer, frame->source);
        next = code_statement_after(code, next.end);
        if (lines_position(code->lines, next.start).line != frame->line)
            break;
    }
    return count;
}

uint64_t hash_statement(struct describer *describer, const struct frame *frame)
{
    struct stretch list[MOST_ON_A_LINE];
    uint32_t count = list_statements(describer, frame, list);
    return count ? hash_code(code_of(describer, frame->source), (struct stretch){list[0].start, list[count - 1].end})
                 : 0;
}

hash_list hash_rewrappings(struct describer *describer, const struct frame *frame)
{
    struct stretch list[MOST_JOINED + MOST_ON_A_LINE + MOST_JOINED];
    uint32_t first = MOST_JOINED, own_end = first + list_statements(describer, frame, list + first), end = own_end;
    hash_list hashes = {0};
    if (first == end)
        return hashes;
    const struct code *code = code_of(describer, frame->source);
    while (first && (list[first - 1] = code_statement_before(code, list[first].start)).end)
        first--;
    while (end < own_end + MOST_JOINED && (list[end] = code_statement_after(code, list[end - 1].end)).end)
        end++;
    for (uint32_t from = first; from < own_end; from++)
        for (uint32_t to = from < MOST_JOINED ? MOST_JOINED : from; to < end && to - from <= MOST_JOINED; to++)
            vec_push(describer->arena, &hashes, hash_code(code, (struct stretch){list[from].start, list[to].end}));
    return hashes;
}

/* A statement by where it is, or a line if the text is not at hand. */
static uint64_t locate_statement(struct describer *describer, const struct frame *frame)
{
    struct stretch stretch = statement_of(describer, frame);
    return hash_number((uintptr_t)frame->source, pair_key(stretch.end, stretch.end ? 0 : frame->line));
}

static uint32_t count_callers(const struct place *place)
{
    return place && place->source ? (uint32_t)(frame_from_outside(place, 0) - place->source) : 0;
}

/* As when findings are folded: a fault that lies wholly within a helper is the same wherever that is called. */
static uint32_t count_shared_callers(struct describer *describer, const struct place *place, const struct place *other)
{
    if (!other || !other->source)
        return count_callers(place);
    uint32_t depth = 0;
    while (depth < count_callers(place) && depth < count_callers(other) &&
           is_same_line(frame_from_outside(place, depth), frame_from_outside(other, depth)) &&
           locate_statement(describer, frame_from_outside(place, depth)) ==
               locate_statement(describer, frame_from_outside(other, depth)))
        depth++;
    return depth;
}

typedef uint64_t frame_hasher(struct describer *describer, const struct frame *frame);

/* The two sides may come in either order. */
static uint64_t hash_calls(struct describer *describer, const struct place *place, const struct place *other,
                           frame_hasher *hash_frame)
{
    const struct place *sides[] = {place, other};
    uint32_t shared = count_shared_callers(describer, place, other);
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        uint64_t hash = 0;
        for (uint32_t depth = shared; depth < count_callers(sides[i]); depth++)
            if (!frame_from_outside(sides[i], depth)->source->is_system)
                hash = hash_number(hash, hash_frame(describer, frame_from_outside(sides[i], depth)));
        sum += hash;
    }
    return sum;
}

const char *describe_calls(struct describer *describer, const struct place *place, const struct place *other)
{
    uint64_t hash = hash_calls(describer, place, other, hash_statement);
    return hash ? fingerprint_text(describer->arena, hash) : NULL;
}

const char *subject_of(struct arena *arena, const char *message, bool in_helper)
{
    static const char word[] = "parameter ";
    for (const char *open = message; (open = strchr(open, '\'')); open++) {
        const char *close = strchr(open + 1, '\'');
        if (close && (open == message || open[-1] == ' '))
            return arena_strndup(arena, open, (size_t)(close + 1 - open));
    }
    const char *parameter = in_helper ? strstr(message, word) : NULL;
    size_t digits = parameter ? strspn(parameter + strlen(word), "0123456789") : 0;
    return digits ? arena_strndup(arena, parameter, strlen(word) + digits) : NULL;
}

static void describe_source(struct describer *describer, struct sighting *sighting)
{
    const struct finding *finding = sighting->finding;
    const struct place *place = &finding->place, *other = finding->related.count ? finding_place(finding, 1) : NULL;
    const struct frame *other_frame = other ? other->source : NULL;
    struct baseline_entry *entry = &sighting->entry;
    uint64_t code = hash_statement(describer, place->source) + hash_statement(describer, other_frame);
    entry->code = code ? fingerprint_text(describer->arena, code) : NULL;
    entry->calls = describe_calls(describer, place, other);
    if (!code)
        return;
    uint64_t places = hash_calls(describer, place, other, locate_statement);
    for (uint32_t i = 0; i <= finding->related.count; i++)
        if (finding_place(finding, i)->source)
            places += locate_statement(describer, finding_place(finding, i)->source);
    sighting->statements = hash_text(hash_text(hash_text(places, entry->rule), entry->kernel), sighting->subject);
}

static struct sighting describe(struct describer *describer, const struct finding *finding, uint64_t fingerprint,
                                const char *subject)
{
    struct arena *arena = describer->arena;
    const struct place *place = &finding->place;
    struct sighting sighting = {finding, {0}, fingerprint, hash_text(fingerprint, subject), subject};
    sighting.entry = (struct baseline_entry){
        .fingerprint = fingerprint_text(arena, fingerprint),
        .rule = finding->rule->id,
        .kernel = valid_utf8(arena, fingerprint_kernel(arena, finding)),
        .message = valid_utf8(arena, fingerprint_message(finding)),
        .file = describe_file(describer, place->source ? frame_from_outside(place, 0)->source : place->ptx.source),
        .instance = place->source ? describe_instance(arena, finding->kernel) : NULL,
    };
    if (place->source && fingerprint_has_source(finding))
        describe_source(describer, &sighting);
    else
        sighting.entry.ptx = valid_utf8(arena, place->statement ? place->statement : "");
    return sighting;
}

struct sightings describe_findings(struct describer *describer, const finding_list *findings)
{
    struct arena *arena = describer->arena;
    struct sightings sightings = {.of_finding = arena_array(arena, uint32_t, findings->count)};
    const uint64_t *fingerprints = fingerprints_among(arena, findings);
    struct map known = {0};
    sightings.all.items = arena_array(arena, struct sighting, findings->count);
    sightings.all.capacity = findings->count;
    for (uint32_t i = 0; i < findings->count; i++) {
        const struct finding *finding = findings->items[i];
        if (finding->rule == &rule_syntax)
            continue;
        const char *subject = subject_of(arena, fingerprint_message(finding), is_in_helper(&finding->place));
        uint32_t *slot = map_slot(arena, &known, hash_text(fingerprints[i], subject));
        if (!*slot) {
            vec_push(arena, &sightings.all, describe(describer, finding, fingerprints[i], subject));
            *slot = sightings.all.count;
        } else if (finding->kernel && strcmp(finding->kernel, sightings.all.items[*slot - 1].finding->kernel) < 0) {
            /* By name, so that the entry does not depend on the order of the inputs. */
            sightings.all.items[*slot - 1] = describe(describer, finding, fingerprints[i], subject);
        }
        sightings.of_finding[i] = *slot;
    }
    return sightings;
}
