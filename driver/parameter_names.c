/* PTX has no names for parameters, so they are taken from the kernel's declarator. */
#include "driver/parameter_names.h"

#include "support/demangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_OF_DECLARATOR = 40 };

static const char *past_comment(const char *at, const char *end)
{
    const char *closer = at + 1 < end && at[1] == '*' ? "*/" : "\n";
    if (at + 1 >= end || *at != '/' || (at[1] != '/' && at[1] != '*'))
        return at;
    const char *found = memmem(at + 2, (size_t)(end - at - 2), closer, strlen(closer));
    return found ? found + strlen(closer) : end;
}

/* A parameter's name is its last word outside brackets and before a default. `at` is just after the parenthesis. */
static string_list names_in_list(struct arena *arena, const char *at, const char *end)
{
    string_list names = {0};
    const char *name = "";
    bool is_default = false, has_type = false;
    for (int depth = 0; at < end && depth >= 0;) {
        const char *start = at;
        if ((at = past_comment(at, end)) != start)
            continue;
        while (at < end && is_word_character(*at))
            at++;
        if (at != start) {
            name = depth || is_default || !has_type ? name : arena_strndup(arena, start, (size_t)(at - start));
            has_type = true;
            continue;
        }
        depth += (*at && strchr("([<{", *at)) - (*at && strchr(")]>}", *at));
        name = !depth && !is_default && (*at == '*' || *at == '&') ? "" : name;
        is_default |= *at == '=' && !depth;
        if ((*at == ',' && !depth) || depth < 0) {
            vec_push(arena, &names, name);
            name = "";
            is_default = has_type = false;
        }
        at++;
    }
    return names;
}

/* The last list after the kernel's name that starts near the frame's line, and has as many parameters as the PTX. */
static string_list parameter_names(struct arena *arena, const struct function *kernel, struct frame frame)
{
    string_list found = {0};
    const struct lines *lines = frame.source && !frame.is_stale ? &frame.source->lines : NULL;
    if (!lines || !frame.line || frame.line > lines->starts.count)
        return found;
    const char *name = demangle_template(arena, kernel->name), *last = strrchr(name, ':');
    name = last ? last + 1 : name;
    const char *end = lines->text + lines->length;
    const char *at =
        lines->text + lines->starts.items[frame.line > LINES_OF_DECLARATOR ? frame.line - LINES_OF_DECLARATOR : 0];
    const char *limit = frame.line < lines->starts.count ? lines->text + lines->starts.items[frame.line] : end;
    for (; *name && (at = memmem(at, (size_t)(end - at), name, strlen(name))) && (at < limit || !found.count); at++) {
        const char *open = at + strlen(name);
        while (open < end && isspace((unsigned char)*open))
            open++;
        if (open == end || *open != '(' || (at > lines->text && is_word_character(at[-1])))
            continue;
        string_list names = names_in_list(arena, open + 1, end);
        found = names.count == kernel->parameters.count ? names : found;
    }
    return found;
}

static const char *number(const string_list *names, struct unknown *unknown)
{
    for (uint32_t i = 0; unknown->kind == UNKNOWN_NAMED_PARAM && i < names->count; i++) {
        if (strcmp(names->items[i], unknown->name) == 0) {
            unknown->kind = UNKNOWN_PARAM;
            unknown->index = i;
        }
    }
    return unknown->kind == UNKNOWN_NAMED_PARAM ? unknown->name : NULL;
}

const char *number_parameters(struct arena *arena, const struct function *kernel, struct frame frame,
                              struct launch *launch)
{
    string_list names = parameter_names(arena, kernel, frame);
    VEC(struct promise) kept = {0};
    VEC(struct param_value) values = {0};
    for (uint32_t i = 0; i < launch->param_count; i++)
        vec_push(arena, &values, launch->params[i]);
    const char *missing = NULL;
    for (uint32_t i = 0; i < launch->promise_count; i++) {
        struct promise promise = launch->promises[i];
        struct exprs *exprs = &promise.exprs;
        exprs->unknowns.items = arena_copy(arena, exprs->unknowns.items, exprs->unknowns.count, sizeof(struct unknown));
        const char *unknown_name = number(&names, &promise.target);
        vec_each (unknown, &exprs->unknowns)
            unknown_name = number(&names, unknown) ? unknown->name : unknown_name;
        if (unknown_name)
            missing = unknown_name;
        else if (promise.kind == PROMISE_VALUE)
            vec_push(arena, &values,
                     (struct param_value){promise.target.index, promise.target.offset,
                                          (int64_t)expr_at(exprs, promise.value).number});
        else
            vec_push(arena, &kept, promise);
    }
    launch->promises = kept.items;
    launch->promise_count = kept.count;
    launch->params = values.items;
    launch->param_count = values.count;
    return missing;
}

/* "parameter 2" becomes "'n'", and "parameter 2 = 5" becomes "n = 5". An offset after the number stays. */
static const char *with_names(struct arena *arena, const string_list *names, const char *text)
{
    static const char word[] = "parameter ";
    const char *done = "";
    for (const char *found; text && (found = strstr(text, word));) {
        char *end;
        unsigned long index = strtoul(found + strlen(word), &end, 10);
        bool is_named = isdigit((unsigned char)found[strlen(word)]) && index < names->count && *names->items[index];
        const char *quote = starts_with(end + strspn(end, "+0123456789"), " =") ? "" : "'";
        if (is_named)
            done =
                arena_printf(arena, "%s%.*s%s%s%s", done, (int)(found - text), text, quote, names->items[index], quote);
        else
            done = arena_printf(arena, "%s%.*s", done, (int)(end - text), text);
        text = end;
    }
    return *done ? arena_printf(arena, "%s%s", done, text) : text;
}

void name_parameters(struct arena *arena, const struct function *kernel, struct frame frame,
                     const finding_list *findings)
{
    string_list names = parameter_names(arena, kernel, frame);
    for (uint32_t i = 0; names.count && i < findings->count; i++) {
        struct finding *finding = findings->items[i];
        finding->numbered_message = finding->message;
        finding->message = with_names(arena, &names, finding->message);
        finding->help = with_names(arena, &names, finding->help);
        vec_each (remark, &finding->related)
            remark->message = with_names(arena, &names, remark->message);
        if (!finding->evidence)
            continue;
        struct finding_witness *evidence = arena_copy(arena, finding->evidence, 1, sizeof *evidence);
        evidence->witness.story = with_names(arena, &names, evidence->witness.story);
        evidence->witness.given = with_names(arena, &names, evidence->witness.given);
        finding->evidence = evidence;
    }
}
