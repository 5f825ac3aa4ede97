#include "driver/settings/settings.h"

#include "support/file.h"

const char *set_fail_on(struct arena *arena, struct preferences *preferences, const char *value)
{
    static const char *const names[] = {
        [FAIL_ON_NOTE] = "note", [FAIL_ON_WARNING] = "warning", [FAIL_ON_ERROR] = "error", [FAIL_ON_NEVER] = "never"};
    size_t index = FAIL_ON_UNSET;
    const char *error = choose_word(arena, value, names, COUNT_OF(names), &index);
    preferences->fail_on = (enum fail_on)index;
    return error;
}

const char *set_source_root(struct arena *arena, struct preferences *preferences, const char *folder)
{
    preferences->search.root = folder;
    return is_folder(folder) ? NULL : arena_printf(arena, "'%s' is not a folder", folder);
}

bool level_fails(enum level level, enum fail_on fail_on)
{
    switch (fail_on) {
    case FAIL_ON_NOTE: return level >= LEVEL_NOTE;
    case FAIL_ON_ERROR: return level >= LEVEL_ERROR;
    case FAIL_ON_NEVER: return false;
    default: return level >= LEVEL_WARNING;
    }
}

void preferences_override(struct arena *arena, struct preferences *preferences, const struct preferences *later)
{
    tuning_override(arena, &preferences->tuning, &later->tuning);
    if (later->fail_on != FAIL_ON_UNSET)
        preferences->fail_on = later->fail_on;
    if (later->baseline)
        preferences->baseline = later->baseline;
    if (later->search.root)
        preferences->search.root = later->search.root;
    vec_each (mapping, &later->search.mappings)
        vec_push(arena, &preferences->search.mappings, *mapping);
}
