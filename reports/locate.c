#include "reports/locate.h"

enum { EXCERPT_RADIUS = 4, MAX_FRAMES = 64, LONGEST_WALK = 4096 };

void listing_open(struct listing *listing, struct arena *lasting, const char *name, const char *absolute,
                  struct span text)
{
    *listing = (struct listing){.text = text, .lock = PTHREAD_MUTEX_INITIALIZER};
    listing->source = arena_new(lasting, struct source);
    listing->source->path = name;
    listing->source->absolute = absolute;
    if (may_have_comments(text))
        listing->source->comments = find_comments(lasting, listing_lines(listing), DIALECT_C);
}

void listing_close(struct listing *listing)
{
    pthread_mutex_destroy(&listing->lock);
    arena_free(&listing->arena);
}

const struct lines *listing_lines(struct listing *listing)
{
    pthread_mutex_lock(&listing->lock);
    if (!listing->lines.starts.count)
        listing->lines = lines_index(&listing->arena, listing->text.start, listing->text.length);
    pthread_mutex_unlock(&listing->lock);
    return &listing->lines;
}

void locator_bind(struct locator *locator, struct arena *arena, uint32_t number, struct source_name name)
{
    vec_push(arena, &locator->files, name);
    *map_slot(arena, &locator->file_by_number, number) = locator->files.count;
}

struct frame frame_of_loc(const struct locator *locator, const struct loc *loc)
{
    uint32_t found = loc->line ? map_get(&locator->file_by_number, loc->file) : 0;
    if (!found)
        return (struct frame){0};
    const struct source_name *file = &locator->files.items[found - 1];
    return (struct frame){file->name, file->source, loc->line, loc->column ? loc->column : 1, file->is_stale};
}

struct frame frame_of_function(const struct locator *locator, const struct function *function)
{
    const struct loc *locs = locator->module->locs.items;
    vec_each (insn, &function->insns) {
        uint32_t outermost = insn->loc;
        for (int steps = 0; outermost && locs[outermost].inlined_at && steps < MAX_FRAMES; steps++)
            outermost = locs[outermost].inlined_at;
        if (outermost && locs[outermost].line)
            return frame_of_loc(locator, &locs[outermost]);
    }
    return (struct frame){0};
}

struct place place_at_offset(struct arena *arena, struct listing *listing, text_offset offset)
{
    const struct lines *lines = listing_lines(listing);
    struct position position = lines_position(lines, offset);
    return (struct place){
        .ptx = {listing->source->path, listing->source, position.line, position.column},
        .statement = statement_at(arena, lines, offset),
        .ptx_excerpt = excerpt_around(arena, lines, position, EXCERPT_RADIUS),
    };
}

/* A chain that is too long loses its middle, since the last frame is the one most likely to be the user's. */
static void add_frame(struct arena *arena, struct place *place, struct frame frame)
{
    if (!frame.source)
        return;
    if (place->frames.count == MAX_FRAMES)
        place->frames.count--;
    vec_push(arena, &place->frames, frame);
}

static void choose_source(struct place *place)
{
    place->source = place->frames.items;
    vec_each (frame, &place->frames) {
        if (!frame->source->is_system) {
            place->source = frame;
            return;
        }
    }
}

struct place place_of_site(struct arena *arena, const struct locator *locator, const struct site *site)
{
    struct place place = place_at_offset(arena, locator->listing, site->insn->offset);
    const struct loc *locs = locator->module->locs.items;
    for (int steps = 0; site; site = site->caller)
        for (uint32_t loc = site->insn->loc; loc && steps++ < LONGEST_WALK; loc = locs[loc].inlined_at)
            add_frame(arena, &place, frame_of_loc(locator, &locs[loc]));
    choose_source(&place);
    return place;
}

void place_set_source(struct arena *arena, struct place *place, struct frame frame)
{
    add_frame(arena, place, frame);
    choose_source(place);
}

struct place place_of_function(struct arena *arena, const struct locator *locator, const struct function *function)
{
    struct place place = place_at_offset(arena, locator->listing, function->offset);
    place.statement = arena_printf(arena, "%s %.100s", function->is_entry ? ".entry" : ".func", function->name);
    place_set_source(arena, &place, frame_of_function(locator, function));
    return place;
}
