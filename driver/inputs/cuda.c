#include "driver/inputs/cuda.h"

#include "driver/inputs/architectures.h"
#include "driver/inputs/words.h"

#include <stdlib.h>

struct variant {
    const char *arch; /* NULL for nvcc's default */
    bool is_optional;
    struct arena arena;
    struct answer answer;
};

struct loader {
    struct arena *arena; /* for the result */
    struct workshop *workshop;
    const struct input *input;
    const struct compilation *compilation;
    struct arena scratch;
    VEC(struct variant) variants;
    uint32_t compiled;
    struct loaded_input loaded;
};

static void compile_variant(void *context, uint32_t index)
{
    const struct loader *loader = context;
    struct variant *variant = &loader->variants.items[loader->compiled + index];
    if (variant == loader->variants.items && loader->input->first_ptx)
        variant->answer = nvcc_vet_ptx(&variant->arena, loader->workshop, loader->compilation, variant->arch,
                                       (struct answer){*loader->input->first_ptx});
    else
        variant->answer = nvcc_ask(&variant->arena, loader->workshop, loader->compilation, variant->arch, PRODUCT_PTX);
}

static void compile_new_variants(struct loader *loader)
{
    uint32_t count = loader->variants.count - loader->compiled;
    side_by_side(count, loader->workshop->settings->threads, compile_variant, loader);
    loader->compiled += count;
}

static void add_problem(struct loader *loader, problem_list *list, const char *file, const char *message)
{
    vec_push(loader->arena, list, (struct problem){file, 0, arena_strdup(loader->arena, message)});
}

/* Code that nothing obliges to compile, or that is past the count of architectures, goes unchecked. */
static void add_gap(struct loader *loader, const char *message)
{
    bool is_error = loader->workshop->settings->is_strict;
    add_problem(loader, is_error ? &loader->loaded.errors : &loader->loaded.notices, loader->input->path, message);
}

/* Such as "90a", or "" if the PTX does not say. */
static const char *target_of(struct arena *arena, const struct answer *answer)
{
    static const char directive[] = "\n.target sm_";
    const char *at = strstr(answer->entry.product.bytes, directive);
    return at ? arena_strndup(arena, at + strlen(directive), strcspn(at + strlen(directive), ", \r\n")) : "";
}

/* "k.cu.ptx", or "k.cu.sm_90.ptx" if the architecture was asked for. Other flags for the same give "k.cu.2.ptx". */
static const char *name_ptx(const struct loader *loader, const char *arch)
{
    const char *stem = loader->input->path;
    if (arch && arch_number(arch))
        stem = arena_printf(loader->arena, "%s.sm_%s", stem, arch);
    uint32_t number = loader->compilation->number;
    return number > 1 ? arena_printf(loader->arena, "%s.%u.ptx", stem, number)
                      : arena_printf(loader->arena, "%s.ptx", stem);
}

static void take_failure(struct loader *loader, const struct variant *variant)
{
    const char *failure = variant->answer.failure;
    if (variant->is_optional)
        add_gap(loader, arena_printf(&loader->scratch, "not checked for sm_%s: %s", variant->arch, failure));
    else if (loader->compilation->is_optional)
        add_gap(loader, arena_printf(&loader->scratch, "not checked: %s", failure));
    else
        add_problem(loader, &loader->loaded.errors, loader->input->path, failure);
}

static void take_ptx(struct loader *loader, const struct variant *variant)
{
    struct arena *scratch = &loader->scratch;
    const struct answer *answer = &variant->answer;
    if (answer->cache_error)
        add_problem(loader, &loader->loaded.notices,
                    cache_folder(loader->arena, &loader->workshop->settings->toolchain.cache),
                    arena_printf(scratch, "cannot write to this cache: %s", strerror(answer->cache_error)));
    if (variant->arch && !arch_number(variant->arch))
        add_problem(loader, &loader->loaded.notices, NULL,
                    arena_printf(scratch, "-arch=native gave sm_%s; with no GPU, nvcc takes its default",
                                 target_of(scratch, answer)));
    vec_push(
        loader->arena, &loader->loaded.texts,
        (struct ptx_text){name_ptx(loader, variant->arch), NULL, loader->compilation->folder, answer->entry.product});
}

static void say_what_was_spared(struct loader *loader, const string_list *chosen)
{
    const string_list *named = &loader->compilation->archs;
    string_list spared = {0};
    for (uint32_t i = 1; i + 1 < named->count; i++)
        if (!has_word(chosen, named->items[i]))
            vec_push(&loader->scratch, &spared, named->items[i]);
    if (spared.count)
        add_problem(loader, &loader->loaded.notices, NULL,
                    arena_printf(&loader->scratch,
                                 "%s: not compiled where your own code is as for an older architecture",
                                 arch_names(&loader->scratch, &spared)));
}

static void add_further_variants(struct loader *loader)
{
    const struct answer first = loader->variants.items[0].answer;
    if (first.failure)
        return;
    struct arch_choice choice = choose_archs(&loader->scratch, loader->workshop, loader->compilation,
                                             target_of(&loader->scratch, &first), &first.entry);
    vec_each (arch, &choice.chosen)
        vec_push(&loader->scratch, &loader->variants,
                 (struct variant){*arch, !compilation_names_archs(loader->compilation)});
    vec_each (notice, &choice.notices)
        add_gap(loader, *notice);
    say_what_was_spared(loader, &choice.chosen);
}

static int oldest_first(const void *left, const void *right)
{
    const char *a = ((const struct variant *)left)->arch, *b = ((const struct variant *)right)->arch;
    return strverscmp(a ? a : "", b ? b : "");
}

/* The toolkit's own headers and the compiler differ too, so the oldest and the newest named are always compiled. */
struct loaded_input cuda_load(struct arena *arena, struct workshop *workshop, const struct input *input)
{
    struct loader loader = {arena, workshop, input, input->compilation};
    const string_list *named = &input->compilation->archs;
    vec_push(&loader.scratch, &loader.variants, (struct variant){named->count ? named->items[0] : NULL});
    if (named->count > 1)
        vec_push(&loader.scratch, &loader.variants, (struct variant){*vec_last(named)});
    compile_new_variants(&loader);
    add_further_variants(&loader);
    compile_new_variants(&loader);

    qsort(loader.variants.items, loader.variants.count, sizeof *loader.variants.items, oldest_first);
    vec_each (variant, &loader.variants) {
        if (variant->answer.failure)
            take_failure(&loader, variant);
        else
            take_ptx(&loader, variant);
        arena_free(&variant->arena);
    }
    arena_free(&loader.scratch);
    return loader.loaded;
}
