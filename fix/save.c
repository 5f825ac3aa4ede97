#include "fix/save.h"

#include "support/file.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_unchanged(const struct source *source)
{
    size_t mark = source->has_bom ? strlen(BYTE_ORDER_MARK) : 0;
    struct buffer now;
    if (!is_regular_file(source->absolute) || read_file(source->absolute, mark + source->lines.length, &now) != 0)
        return false;
    struct span text = span_without_bom((struct span){now.bytes, now.length});
    bool is_same = now.length == mark + source->lines.length && text.length == source->lines.length &&
                   memcmp(text.start, source->lines.text, text.length) == 0;
    free(now.bytes);
    return is_same;
}

/* A rename would get round the file's own permissions. */
static bool is_writable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH) && access(path, W_OK) == 0;
}

static bool fail(struct report *report, const struct source *source, const char *message)
{
    vec_push(&report->arena, &report->errors, (struct problem){source->path, 0, message});
    return false;
}

/* A change to any file that was read voids the checks, and not only one to a file that is to be replaced. */
bool save_edits(struct report *report)
{
    struct arena *arena = &report->arena;
    vec_each (source, &report->sources.sources)
        if ((*source)->lines.starts.count && !is_unchanged(*source))
            return fail(report, *source, "it changed while fixes were being checked, so none was applied");
    vec_each (edit, &report->edits)
        if (!is_writable(edit->source->absolute))
            return fail(report, edit->source, "it is read-only, so no fix was applied");
    edit_list edits;
    for (uint32_t first = 0; (edits = edits_of_one_file(&report->edits, first)).count; first += edits.count) {
        const struct source *source = edits.items[0].source;
        int error = write_file_atomically(source->absolute, edited_file(arena, &edits));
        if (error)
            return fail(report, source,
                        arena_printf(arena, "cannot write it: %s%s", strerror(error),
                                     first ? "; the fixes in other files were applied" : ""));
    }
    return true;
}
