#include "driver/callers.h"

#include "grammar/limits.h"
#include "reports/code.h"
#include "support/demangle.h"
#include "support/file.h"
#include "support/hash.h"

#include <stdlib.h>

enum { MAX_CALLERS = 4, MAX_CALLED = 32 };

struct user {
    uint32_t party;
    uint32_t nearest; /* of those on the other side */
};

typedef VEC(struct user) user_list;

struct word {
    user_list definers, callers, rivals;
};

struct pairing {
    struct arena *arena;
    struct party *parties;
    struct map numbers; /* of the words, from 1 */
    VEC(struct word) words;
};

uint32_t path_nearness(const char *first, const char *second)
{
    uint32_t count = 0;
    for (; *first && *first == *second; first++, second++)
        count += *first == '/';
    return count;
}

const char *source_word(struct arena *arena, const char *mangled)
{
    const char *name = demangle_template(arena, mangled), *last = strrchr(name, ':');
    return last ? last + 1 : name;
}

static bool has_file(const struct pairing *pairing, const user_list *users, uint32_t party)
{
    vec_each (user, users)
        if (strcmp(pairing->parties[user->party].file, pairing->parties[party].file) == 0)
            return true;
    return false;
}

static void add_definer(struct pairing *pairing, uint32_t party, const char *launcher)
{
    const char *text = source_word(pairing->arena, launcher);
    uint32_t *number = map_slot(pairing->arena, &pairing->numbers, XXH3_64bits(text, strlen(text)));
    if (!*number) {
        vec_push(pairing->arena, &pairing->words, (struct word){0});
        *number = pairing->words.count;
    }
    user_list *definers = &pairing->words.items[*number - 1].definers;
    if (!has_file(pairing, definers, party))
        vec_push(pairing->arena, definers, (struct user){party});
}

/* Whether parentheses and then a body follow. */
static bool is_definition(const struct code *code, uint32_t offset)
{
    int depth = 0;
    for (bool has_list = false; offset < code->lines->length; offset++) {
        char c = code->lines->text[offset];
        if (!code_is_token(code, offset) || code->kinds[offset] == BYTE_LITERAL)
            continue;
        if (c == ';' || (!depth && (has_list || c != '(')))
            return has_list && c == '{';
        depth += (c == '(') - (c == ')');
        has_list = true;
    }
    return false;
}

static void find_words(struct pairing *pairing, uint32_t party)
{
    struct buffer text;
    if (read_file(pairing->parties[party].file, MAX_TEXT_BYTES, &text) != 0)
        return;
    struct arena scratch = {0};
    struct lines lines;
    struct code code = {0};
    for (const char *at = text.bytes, *end; *at; at = end + (end == at)) {
        for (end = at; is_word_character(*end);)
            end++;
        uint32_t number = end > at ? map_get(&pairing->numbers, XXH3_64bits(at, (size_t)(end - at))) : 0;
        struct word *word = number ? &pairing->words.items[number - 1] : NULL;
        if (!word || has_file(pairing, &word->definers, party))
            continue;
        if (!code.kinds) {
            lines = lines_index(&scratch, text.bytes, text.length);
            code = code_scan(&scratch, &lines, DIALECT_C);
        }
        enum byte_kind kind = code.kinds[at - text.bytes];
        if (kind != BYTE_CODE && kind != BYTE_DIRECTIVE)
            continue;
        user_list *users = is_definition(&code, (uint32_t)(end - text.bytes)) ? &word->rivals : &word->callers;
        if (!has_file(pairing, users, party))
            vec_push(pairing->arena, users, (struct user){party});
    }
    arena_free(&scratch);
    free(text.bytes);
}

static uint32_t nearness(const struct pairing *pairing, const struct user *a, const struct user *b)
{
    return path_nearness(pairing->parties[a->party].file, pairing->parties[b->party].file);
}

static void pair(struct pairing *pairing, struct party *caller, uint32_t definer)
{
    vec_each (called, &caller->called)
        if (*called == definer)
            return;
    if (caller->called.count == MAX_CALLED || pairing->parties[definer].caller_count == MAX_CALLERS) {
        pairing->parties[definer].has_unread_callers = true;
        return;
    }
    vec_push(pairing->arena, &caller->called, definer);
    pairing->parties[definer].caller_count++;
}

static bool has_rival(const struct pairing *pairing, const struct word *word, const struct user *caller)
{
    vec_each (rival, &word->rivals)
        if (nearness(pairing, caller, rival) >= caller->nearest)
            return true;
    return false;
}

static void pair_users(struct pairing *pairing, const struct word *word)
{
    vec_each (caller, &word->callers) {
        vec_each (definer, &word->definers) {
            uint32_t near = nearness(pairing, caller, definer);
            caller->nearest = near > caller->nearest ? near : caller->nearest;
            definer->nearest = near > definer->nearest ? near : definer->nearest;
        }
    }
    vec_each (caller, &word->callers)
        vec_each (definer, &word->definers)
            if (caller->nearest == definer->nearest && nearness(pairing, caller, definer) == caller->nearest &&
                !has_rival(pairing, word, caller))
                pair(pairing, &pairing->parties[caller->party], definer->party);
}

void pair_callers(struct arena *arena, struct party *parties, uint32_t count)
{
    struct pairing pairing = {arena, parties};
    for (uint32_t i = 0; i < count; i++)
        vec_each (launcher, &parties[i].launchers)
            add_definer(&pairing, i, *launcher);
    for (uint32_t i = 0; i < count && pairing.words.count; i++)
        find_words(&pairing, i);
    vec_each (word, &pairing.words)
        pair_users(&pairing, word);
}
