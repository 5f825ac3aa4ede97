#include "driver/inputs/words.h"

#include <ctype.h>
#include <string.h>

static const char *skip_blanks(const char *text)
{
    while (isspace((unsigned char)*text) || starts_with(text, "\\\n"))
        text++;
    return text;
}

static bool is_escape(const char *at, char quote)
{
    return at[0] == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])));
}

string_list shell_words(struct arena *arena, const char *text)
{
    string_list words = {0};
    char *out = arena_alloc(arena, strlen(text) + 1, 1);
    while (*(text = skip_blanks(text))) {
        vec_push(arena, &words, out);
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (is_escape(text, quote))
                *out++ = *++text;
            else if (*text == quote)
                quote = 0;
            else if (!quote && (*text == '"' || *text == '\''))
                quote = *text;
            else
                *out++ = *text;
        }
        *out++ = '\0';
    }
    return words;
}

static const char *with_prefixes(struct arena *arena, const char *text, const char *characters, const char *prefix)
{
    char *result = arena_alloc(arena, strlen(text) + 1, strlen(prefix) + 1), *out = result;
    for (; *text; text++) {
        if (strchr(characters, *text))
            out = stpcpy(out, prefix);
        *out++ = *text;
    }
    *out = '\0';
    return result;
}

const char *shell_quoted(struct arena *arena, const char *text)
{
    bool is_plain = *text;
    for (const char *at = text; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_+-=,./:@%", *at);
    return is_plain ? text : arena_printf(arena, "'%s'", with_prefixes(arena, text, "'", "'\\'"));
}

string_list nvcc_items(struct arena *arena, const char *value)
{
    string_list items = {0};
    char *out = arena_alloc(arena, strlen(value) + 1, 1);
    while (*(value += strspn(value, ","))) {
        vec_push(arena, &items, out);
        for (bool is_quoted = false; *value && (is_quoted || *value != ','); value++) {
            is_quoted ^= *value == '"';
            value += *value == '\\' && value[1];
            *out++ = *value;
        }
        *out++ = '\0';
    }
    return items;
}

const char *nvcc_escaped(struct arena *arena, const char *text)
{
    return with_prefixes(arena, text, "\\,\"", "\\");
}

const char *join_with(struct arena *arena, const string_list *words, const char *separator)
{
    size_t length = 1;
    vec_each (word, words)
        length += strlen(*word) + strlen(separator);
    char *text = arena_zeroed(arena, length, 1), *out = text;
    vec_each (word, words)
        out = stpcpy(stpcpy(out, word == words->items ? "" : separator), *word);
    return text;
}

string_list make_prerequisites(struct arena *arena, const char *rule)
{
    string_list words = {0};
    const char *text = strchr(rule, ':');
    if (!text++)
        return words;
    char *out = arena_alloc(arena, strlen(text) + 1, 1);
    while (*(text = skip_blanks(text))) {
        vec_push(arena, &words, out);
        for (; *text && !isspace((unsigned char)*text); text++) {
            text += starts_with(text, "\\ ") || starts_with(text, "\\#") || starts_with(text, "$$");
            *out++ = *text;
        }
        *out++ = '\0';
    }
    return words;
}

void append_words(struct arena *arena, string_list *list, const string_list *more)
{
    vec_each (word, more)
        vec_push(arena, list, *word);
}

bool has_word(const string_list *list, const char *word)
{
    vec_each (item, list)
        if (strcmp(*item, word) == 0)
            return true;
    return false;
}
