#include "driver/inputs/binary.h"

#include "driver/inputs/process.h"
#include "support/demangle.h"
#include "support/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char how_to_embed[] = "nvcc embeds PTX for code=compute_NN, and CMake for an architecture without -real";

bool is_binary(const char *path)
{
    static const char *const signatures[] = {"\177ELF", "!<arch>\n", "!<thin>\n", "\x50\xed\x55\xba" /* a fatbin */};
    FILE *file = !ends_with(path, ".ptx") && is_regular_file(path) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[sizeof "!<arch>\n"];
    start[fread(start, 1, sizeof start - 1, file)] = '\0';
    fclose(file);
    for (size_t i = 0; i < COUNT_OF(signatures); i++)
        if (starts_with(start, signatures[i]))
            return true;
    return false;
}

static const char *find_cuobjdump(struct arena *arena, const struct toolchain *toolchain)
{
    if (toolchain->cuobjdump)
        return find_program(arena, toolchain->cuobjdump);
    const char *nvcc = toolchain->nvcc ? find_program(arena, toolchain->nvcc) : NULL;
    const char *beside =
        nvcc ? find_program(arena, arena_printf(arena, "%s/cuobjdump", path_folder(arena, nvcc))) : NULL;
    return beside ? beside : find_program(arena, "cuobjdump");
}

/* Without -all, cuobjdump passes over relocatable code in a library. */
static struct process_result dump(struct arena *arena, const char *cuobjdump, const char *what, const char *path)
{
    const char *words[] = {cuobjdump, what, "-all", path_absolute(arena, path)};
    return process_run(arena, &(struct invocation){{words, COUNT_OF(words)}});
}

/* The name after the next `mark`, which moves `at` on. It has no start if there is none. */
static struct span next_name(const char **at, const char *mark)
{
    const char *found = strstr(*at, mark);
    if (!found)
        return (struct span){0};
    *at = found + strlen(mark) + strspn(found + strlen(mark), " \t");
    return (struct span){*at, strcspn(*at, "( \t\r\n")};
}

/* The kernels that the binary has only as machine code, as when one object of a library was built with no PTX. */
static string_list kernels_without_ptx(struct arena *arena, const struct settings *settings, const char *ptx,
                                       const char *symbols)
{
    struct map seen = {0};
    string_list lacking = {0};
    for (struct span name; (name = next_name(&ptx, ".entry ")).start;)
        *map_slot(arena, &seen, XXH3_64bits(name.start, name.length)) = 1;
    for (struct span name; (name = next_name(&symbols, "STO_ENTRY")).start;) {
        if ((*map_slot(arena, &seen, XXH3_64bits(name.start, name.length)))++)
            continue;
        const char *kernel = arena_strndup(arena, name.start, name.length);
        if (!settings->kernels.globs.count || kernel_globs_matching(arena, &settings->kernels, kernel).count)
            vec_push(arena, &lacking, kernel);
    }
    return lacking;
}

/* Returns what is lacking, or NULL. `ptx` is filled if there is any. */
static const char *extract(struct arena *arena, const struct settings *settings, const char *path, struct buffer *ptx)
{
    const char *program = find_cuobjdump(arena, &settings->toolchain), *named = settings->toolchain.cuobjdump;
    if (!program && named)
        return arena_printf(arena, "it is a binary, and --cuobjdump names '%s', which is no program", named);
    if (!program)
        return "it is a binary, and cuobjdump is not in PATH; install the CUDA toolkit, or give --cuobjdump=PATH";
    struct process_result listing = dump(arena, program, "-ptx", path);
    if (listing.failure)
        return listing.failure;
    if (!strstr(listing.output.bytes, "\n.version")) {
        free(listing.output.bytes);
        return arena_printf(arena, "it has no PTX in it; %s", how_to_embed);
    }
    *ptx = listing.output;

    struct process_result symbols = dump(arena, program, "-symbols", path);
    if (symbols.failure)
        return symbols.failure;
    string_list lacking = kernels_without_ptx(arena, settings, ptx->bytes, symbols.output.bytes);
    free(symbols.output.bytes);
    return lacking.count ? arena_printf(arena, "it has no PTX for %u of its kernels, such as %s; %s", lacking.count,
                                        demangle_briefly(arena, lacking.items[0]), how_to_embed)
                         : NULL;
}

struct loaded_input binary_load(struct arena *arena, const struct settings *settings, const char *path)
{
    struct loaded_input loaded = {0};
    struct ptx_text text = {arena_printf(arena, "%s.ptx", path), NULL, path_folder(arena, path)};
    const char *failure = extract(arena, settings, path, &text.buffer);
    if (failure)
        vec_push(arena, &loaded.errors, (struct problem){path, 0, failure});
    if (text.buffer.bytes)
        vec_push(arena, &loaded.texts, text);
    return loaded;
}
