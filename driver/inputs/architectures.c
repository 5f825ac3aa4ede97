/*
 * The comparisons with __CUDA_ARCH__ in the user's files say which architectures may differ. The preprocessor, which
 * costs a fraction of a compilation, then says which do.
 */
#include "driver/inputs/architectures.h"

#include "driver/inputs/words.h"
#include "support/hash.h"
#include "support/toolkit.h"

#include <stdlib.h>

enum { MAX_UNNAMED_ARCHS = 2, FIRST_WITH_SUFFIX = 90, FIRST_SCHEDULING_THREADS = 70 };

struct candidate {
    const char *arch;
    bool is_wanted, is_probed, is_taken;
    struct arena arena;
    struct answer answer;
    VEC(uint64_t) lines; /* of the user's code once preprocessed, each hashed with the one before it */
    uint64_t code;       /* all of them */
};

struct survey {
    struct arena *arena;
    struct workshop *workshop;
    const struct compilation *compilation;
    VEC(struct candidate) candidates; /* oldest first */
    struct arch_tests tests;
    struct cache_entry read; /* by any of them */
    struct map is_read;
};

const char *arch_names(struct arena *arena, const string_list *archs)
{
    return arena_printf(arena, "sm_%s", join_with(arena, archs, ", sm_"));
}

static void take_files(struct survey *survey, const string_list *files)
{
    struct header_table *headers = &survey->workshop->headers;
    vec_each (file, files) {
        if ((*map_slot(survey->arena, &survey->is_read, hash_text(0, *file)))++)
            continue;
        const struct header *header = header_look(headers, *file);
        vec_push(survey->arena, &survey->read.files, header->path);
        if (!header->is_system)
            add_arch_tests(survey->arena, &survey->tests, &header_read(headers, *file)->directives.arch_tests);
    }
}

static bool rules_differ(const char *a, const char *b)
{
    return (arch_number(a) < FIRST_SCHEDULING_THREADS) != (arch_number(b) < FIRST_SCHEDULING_THREADS);
}

static bool may_differ(const struct arch_tests *tests, const char *older, const char *newer)
{
    vec_each (cut, &tests->cuts)
        if (10 * arch_number(older) < *cut && *cut <= 10 * arch_number(newer))
            return true;
    return tests->is_opaque || rules_differ(older, newer);
}

static void list_candidates(struct survey *survey, const char *oldest)
{
    struct arena *arena = survey->arena;
    const struct compilation *compilation = survey->compilation;
    if (compilation_names_archs(compilation)) {
        vec_each (arch, &compilation->archs)
            vec_push(arena, &survey->candidates, (struct candidate){*arch});
        return;
    }
    vec_push(arena, &survey->candidates, (struct candidate){oldest});
    string_list all = supported_archs(survey->workshop, compilation->nvcc);
    vec_each (arch, &all) {
        if (arch_number(*arch) <= arch_number(oldest))
            continue;
        vec_push(arena, &survey->candidates, (struct candidate){*arch});
        if (survey->tests.wants_suffix && arch_number(*arch) >= FIRST_WITH_SUFFIX)
            vec_push(arena, &survey->candidates, (struct candidate){arena_printf(arena, "%sa", *arch)});
    }
}

/* Line markers, as in `# 12 "k.cu" 2`, say whose the lines after them are. */
static void hash_users_lines(struct candidate *candidate, char *text)
{
    bool is_users = false;
    uint64_t before = 0;
    for (char *line; (line = strsep(&text, "\n"));) {
        const char *name = starts_with(line, "# ") ? strchr(line, '"') : NULL;
        if (name) {
            is_users = name[1] != '<' && !is_system_header(name + 1);
        } else if (is_users && *(line += strspn(line, " \t"))) {
            uint64_t hash = hash_text(0, line);
            vec_push(&candidate->arena, &candidate->lines, hash_number(before, hash));
            candidate->code = hash_number(candidate->code, hash);
            before = hash;
        }
    }
}

static void probe(void *context, uint32_t index)
{
    const struct survey *survey = context;
    struct candidate *candidate = &survey->candidates.items[index];
    if (!candidate->is_wanted || candidate->is_probed)
        return;
    candidate->answer =
        nvcc_ask(&candidate->arena, survey->workshop, survey->compilation, candidate->arch, PRODUCT_PREPROCESSED);
    hash_users_lines(candidate, candidate->answer.entry.product.bytes);
    free(candidate->answer.entry.product.bytes);
    candidate->is_probed = true;
}

/* A header that only one architecture reads may test for yet another. */
static void probe_all(struct survey *survey)
{
    for (;;) {
        bool has_news = false;
        for (uint32_t i = 1; i < survey->candidates.count; i++) {
            struct candidate *candidate = &survey->candidates.items[i];
            if (!candidate->is_wanted && may_differ(&survey->tests, candidate[-1].arch, candidate->arch))
                has_news = candidate->is_wanted = survey->candidates.items[0].is_wanted = true;
        }
        if (!has_news)
            return;
        side_by_side(survey->candidates.count, survey->workshop->settings->threads, probe, survey);
        vec_each (candidate, &survey->candidates)
            take_files(survey, &candidate->answer.entry.files);
    }
}

static bool is_distinct(const struct survey *survey, const struct candidate *candidate)
{
    bool heeds_rules = compilation_names_archs(survey->compilation);
    for (const struct candidate *other = survey->candidates.items; other < candidate; other++)
        if (other->is_probed && !other->answer.failure && other->code == candidate->code &&
            !(heeds_rules && rules_differ(other->arch, candidate->arch)))
            return false;
    return candidate->is_probed;
}

static void take(struct survey *survey, struct candidate *candidate, struct map *seen)
{
    candidate->is_taken = true;
    vec_each (line, &candidate->lines)
        *map_slot(survey->arena, seen, *line) = 1;
}

/* The one with the most code that is not yet seen. Of equals, the first of a generation. */
static struct candidate *most_novel(const struct survey *survey, const struct map *seen)
{
    struct candidate *best = NULL;
    uint64_t best_score = 0;
    vec_each (candidate, &survey->candidates) {
        if (candidate->is_taken || candidate->answer.failure || !is_distinct(survey, candidate))
            continue;
        uint64_t score = 1 + ends_with(candidate->arch, "0");
        vec_each (line, &candidate->lines)
            score += map_get(seen, *line) ? 0 : 2;
        if (score > best_score) {
            best = candidate;
            best_score = score;
        }
    }
    return best;
}

static struct arch_choice choose_unnamed(struct survey *survey)
{
    struct arena *arena = survey->arena;
    struct map seen = {0};
    struct candidate *next = survey->candidates.items; /* the default, and then the further ones */
    for (int further = 0; next && further <= MAX_UNNAMED_ARCHS; further++) {
        take(survey, next, &seen);
        next = most_novel(survey, &seen);
    }

    struct arch_choice choice = {0};
    string_list left_out = {0}, failed = {0};
    for (uint32_t i = 1; i < survey->candidates.count; i++) {
        const struct candidate *candidate = &survey->candidates.items[i];
        string_list *list = candidate->is_taken ? &choice.chosen : candidate->answer.failure ? &failed : &left_out;
        if (candidate->answer.failure || is_distinct(survey, candidate))
            vec_push(arena, list, candidate->arch);
    }
    if (left_out.count)
        vec_push(arena, &choice.notices,
                 arena_printf(arena, "not checked for %s, where its code differs too; -arch or -gencode names them",
                              arch_names(arena, &left_out)));
    if (failed.count)
        vec_push(arena, &choice.notices,
                 arena_printf(arena, "not checked for %s, where it does not compile", arch_names(arena, &failed)));
    return choice;
}

/* One that fails is chosen, so that the failure is reported. */
static struct arch_choice choose_named(const struct survey *survey)
{
    struct arch_choice choice = {0};
    for (uint32_t i = 1; i + 1 < survey->candidates.count; i++) {
        const struct candidate *candidate = &survey->candidates.items[i];
        if (candidate->answer.failure || is_distinct(survey, candidate))
            vec_push(survey->arena, &choice.chosen, candidate->arch);
    }
    return choice;
}

/* As it is kept: a line with the chosen, and a line for each notice. */
static struct buffer choice_text(struct arena *arena, const struct arch_choice *choice)
{
    char *text = arena_printf(arena, " %s\n%s", join_with(arena, &choice->chosen, " "),
                              join_with(arena, &choice->notices, "\n"));
    return (struct buffer){text, strlen(text)};
}

static struct arch_choice read_choice(struct arena *arena, char *text)
{
    const char *chosen = strsep(&text, "\n");
    return (struct arch_choice){split_text(arena, chosen, " "), split_text(arena, text ? text : "", "\n")};
}

static bool is_worth_a_survey(const struct survey *survey)
{
    const string_list *named = &survey->compilation->archs;
    if (compilation_names_archs(survey->compilation))
        return named->count > 2 && may_differ(&survey->tests, named->items[0], *vec_last(named));
    return survey->tests.cuts.count || survey->tests.is_opaque;
}

struct arch_choice choose_archs(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                                const char *oldest, const struct cache_entry *first)
{
    struct survey survey = {arena, workshop, compilation, .read.folders = first->folders};
    take_files(&survey, &first->files);
    vec_each (flag, &compilation->flags)
        survey.tests.is_opaque |= strstr(*flag, "__CUDA_ARCH__") != NULL;
    if (!is_worth_a_survey(&survey))
        return (struct arch_choice){0};

    const struct cache_settings *cache = &workshop->settings->toolchain.cache;
    uint64_t key = nvcc_cache_key(arena, compilation, oldest, PRODUCT_ARCH_CHOICE);
    struct cache_entry kept;
    if (cache_find(arena, cache, &workshop->headers, key, &kept)) {
        struct arch_choice choice = read_choice(arena, kept.product.bytes);
        free(kept.product.bytes);
        return choice;
    }

    list_candidates(&survey, oldest);
    probe_all(&survey);
    struct arch_choice choice = compilation_names_archs(compilation) ? choose_named(&survey) : choose_unnamed(&survey);
    bool is_whole = true; /* what a failed probe read is not known */
    vec_each (candidate, &survey.candidates) {
        is_whole &= !candidate->answer.failure;
        arena_free(&candidate->arena);
    }
    survey.read.product = choice_text(arena, &choice);
    if (is_whole)
        cache_store(arena, cache, &workshop->headers, key, &survey.read);
    return choice;
}
