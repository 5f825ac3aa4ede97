/* PTX holds no checksum of its sources. The evidence is the files' times, and whether each `.loc` points at code. */
#include "reports/staleness.h"

#include "support/demangle.h"

#include <string.h>
#include <sys/stat.h>

/* A checkout or a copy writes its files in any order, but close together. */
static const double copying_seconds = 2;

static double seconds_between(struct timespec from, struct timespec to)
{
    return (double)(to.tv_sec - from.tv_sec) + 1e-9 * (double)(to.tv_nsec - from.tv_nsec);
}

/* nvcc counts columns after macros are expanded, so only the indentation is sure, and that to within one. */
static bool points_at_code(const struct code *code, const struct loc *loc, enum dialect dialect)
{
    uint32_t token;
    if (!code_first_token(code, loc->line, &token))
        return false;
    return dialect != DIALECT_C || !loc->column || loc->column + 1 >= lines_position(code->lines, token).column;
}

static bool has_every_place(const struct locator *locator, const struct source *source)
{
    struct arena arena = {0};
    enum dialect dialect = dialect_of(source->absolute);
    struct code code = code_scan(&arena, &source->lines, dialect);
    bool fits = true;
    vec_each (loc, &locator->module->locs)
        fits = fits && (frame_of_loc(locator, loc).source != source || points_at_code(&code, loc, dialect));
    arena_free(&arena);
    return fits;
}

/* One name will do, since macros can make the others. */
static bool has_a_kernel(const struct locator *locator, const struct source *source)
{
    struct arena arena = {0};
    bool has_any = false, has_name = !strstr(source->lines.text, "__global__") || strstr(source->lines.text, "##");
    vec_each (function, &locator->module->functions) {
        if (has_name || !(*function)->is_entry || frame_of_function(locator, *function).source != source)
            continue;
        const char *name = demangle_template(&arena, (*function)->name), *scope = strrchr(name, ':');
        has_any = true;
        has_name = starts_with(name, "_Z") || strstr(source->lines.text, scope ? scope + 1 : name);
    }
    arena_free(&arena);
    return has_name || !has_any;
}

/* The time of a file that was searched for is that of another checkout, and tells nothing. */
static const char *why_stale(const struct locator *locator, const struct source_name *file, const struct stat *ptx)
{
    const struct source *source = file->source;
    struct stat status;
    if (ptx && file->is_in_place && stat(source->absolute, &status) == 0) {
        if (seconds_between(ptx->st_mtim, status.st_mtim) > copying_seconds)
            return "it has changed since the PTX was made";
        if (seconds_between(ptx->st_mtim, status.st_ctim) <= 0)
            return NULL;
    }
    bool fits = source->lines.starts.count && has_every_place(locator, source) && has_a_kernel(locator, source);
    return fits ? NULL : "it is not the text that the PTX was made from";
}

void mark_stale_sources(struct arena *arena, struct locator *locator, const char *made_from, problem_list *notices)
{
    vec_each (file, &locator->files) {
        const struct comments *comments = &file->source->comments;
        if (!comments->ignores.count && !comments->kernel_ignores.count && !comments->launches.count)
            continue;
        struct stat ptx;
        bool has_time = made_from && stat(made_from, &ptx) == 0 && S_ISREG(ptx.st_mode);
        const char *reason = why_stale(locator, file, has_time ? &ptx : NULL);
        file->is_stale = reason != NULL;
        if (reason)
            vec_push(
                arena, notices,
                (struct problem){file->source->path, 0,
                                 arena_printf(arena, "%s, so its comments do not hold; compile it again", reason)});
    }
}
