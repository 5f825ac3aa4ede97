#include "driver/inputs/complaint.h"

#include "driver/inputs/folder.h"
#include "driver/inputs/words.h"
#include "grammar/limits.h"
#include "reports/source.h"
#include "support/file.h"
#include "support/toolkit.h"

#include <stdlib.h>

/* The file of a line that starts as "FILE(12): " or "FILE:12:", or NULL. Quoted lines start otherwise. */
static const char *file_spoken_of(struct arena *arena, const char *folder, const char *line)
{
    for (const char *at = line; *line != ' ' && (at = strpbrk(at, "(:")); at++) {
        size_t digits = strspn(at + 1, "0123456789");
        if (!digits || !starts_with(at + 1 + digits, *at == '(' ? "):" : ":"))
            continue;
        const char *path = path_join(arena, folder, arena_strndup(arena, line, (size_t)(at - line)));
        if (is_regular_file(path))
            return path_absolute(arena, path);
    }
    return NULL;
}

static bool may_be_quoted(const char *path)
{
    if (source_kind(path) != NOT_SOURCE || is_system_header(path))
        return true;
    struct buffer text;
    if (read_file(path, MAX_TEXT_BYTES, &text) != 0)
        return false;
    bool is_source = is_plainly_source(path, (struct span){text.bytes, text.length});
    free(text.bytes);
    return is_source;
}

/* The messages themselves go too, since they repeat the words of the file. */
const char *quotable_complaint(struct arena *arena, const char *folder, const char *complaint)
{
    string_list lines = split_text(arena, complaint, "\n"), kept = {0}, withheld = {0};
    bool is_withholding = false;
    vec_each (line, &lines) {
        const char *file = file_spoken_of(arena, folder, *line);
        if (file)
            is_withholding = has_word(&withheld, file) || !may_be_quoted(file);
        if (!is_withholding) {
            vec_push(arena, &kept, *line);
        } else if (file && !has_word(&withheld, file)) {
            vec_push(arena, &withheld, file);
            vec_push(arena, &kept,
                     arena_printf(arena, "%s: error: it is not plainly source code, so run nvcc to see why", file));
        }
    }
    return join_with(arena, &kept, "\n");
}
