#include "driver/settings/tuning.h"

#include "reports/report.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { OLDEST_ARCH = 10, NEWEST_ARCH = 999, MAX_GRID_HEIGHT = 65535, MAX_BLOCK_DEPTH = 64 };

/* Reads decimal digits and moves past them. */
static bool take_count(const char **text, uint32_t least, uint32_t most, uint32_t *count)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    unsigned long long number = strtoull(*text, &end, 10);
    *text = end;
    *count = (uint32_t)number;
    return number >= least && number <= most;
}

static bool take_word(const char **text, const char *word)
{
    bool is_there = starts_with(*text, word);
    *text += is_there ? strlen(word) : 0;
    return is_there;
}

bool parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count)
{
    return take_count(&text, least, most, count) && !*text;
}

static const char *parse_shape(struct arena *arena, const char *value, struct dim3 most, struct dim3 *shape)
{
    const char *at = value;
    *shape = (struct dim3){1, 1, 1};
    bool is_valid = take_count(&at, 1, most.x, &shape->x);
    if (is_valid && take_word(&at, ","))
        is_valid = take_count(&at, 1, most.y, &shape->y);
    if (is_valid && take_word(&at, ","))
        is_valid = take_count(&at, 1, most.z, &shape->z);
    if (is_valid && !*at)
        return NULL;
    return arena_printf(arena, "'%s' is not X[,Y[,Z]] with sizes from 1 to %u,%u,%u", value, most.x, most.y, most.z);
}

static const char *set_block(struct arena *arena, struct tuning *tuning, const char *value)
{
    struct dim3 *block = &tuning->launch.block;
    const char *error =
        parse_shape(arena, value, (struct dim3){MAX_BLOCK_THREADS, MAX_BLOCK_THREADS, MAX_BLOCK_DEPTH}, block);
    if (!error && block->x * block->y * block->z > MAX_BLOCK_THREADS)
        return arena_printf(arena, "a block has at most %d threads, and '%s' has more", MAX_BLOCK_THREADS, value);
    return error;
}

static const char *set_grid(struct arena *arena, struct tuning *tuning, const char *value)
{
    return parse_shape(arena, value, (struct dim3){INT32_MAX, MAX_GRID_HEIGHT, MAX_GRID_HEIGHT}, &tuning->launch.grid);
}

static const char *set_cluster(struct arena *arena, struct tuning *tuning, const char *value)
{
    struct dim3 *cluster = &tuning->launch.cluster;
    const char *error =
        parse_shape(arena, value, (struct dim3){MAX_CLUSTER_BLOCKS, MAX_CLUSTER_BLOCKS, MAX_CLUSTER_BLOCKS}, cluster);
    if (!error && cluster->x * cluster->y * cluster->z > MAX_CLUSTER_BLOCKS)
        return arena_printf(arena, "a cluster has at most %d blocks, and '%s' has more", MAX_CLUSTER_BLOCKS, value);
    return error;
}

static const char *set_dynamic_shared(struct arena *arena, struct tuning *tuning, const char *value)
{
    tuning->launch.has_dynamic_shared = parse_count(value, 0, INT32_MAX, &tuning->launch.dynamic_shared);
    return tuning->launch.has_dynamic_shared ? NULL : arena_printf(arena, "'%s' is not a number of bytes", value);
}

static void add_params(struct arena *arena, struct launch *launch, const struct param_value *params, uint32_t count)
{
    if (!count)
        return;
    struct param_value *all = arena_array(arena, struct param_value, launch->param_count + count);
    for (uint32_t i = 0; i < launch->param_count + count; i++)
        all[i] = i < launch->param_count ? launch->params[i] : params[i - launch->param_count];
    launch->params = all;
    launch->param_count += count;
}

static bool parse_integer(const char *text, int64_t *value)
{
    bool is_negative = take_word(&text, "-");
    int base = starts_with(text, "0x") || starts_with(text, "0X") ? 16 : 10;
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(text, &end, base);
    *value = (int64_t)(is_negative ? -magnitude : magnitude);
    return isdigit((unsigned char)*text) && !*end && !errno;
}

static void add_promises(struct arena *arena, struct launch *launch, const struct promise *promises, uint32_t count)
{
    if (!count)
        return;
    struct promise *all = arena_array(arena, struct promise, launch->promise_count + count);
    for (uint32_t i = 0; i < launch->promise_count + count; i++)
        all[i] = i < launch->promise_count ? launch->promises[i] : promises[i - launch->promise_count];
    launch->promises = all;
    launch->promise_count += count;
}

static const char *set_promise(struct arena *arena, struct tuning *tuning, enum promise_kind kind, const char *value)
{
    struct promise promise;
    const char *error = promise_parse(arena, kind, value, &promise);
    add_promises(arena, &tuning->launch, &promise, !error);
    return error;
}

static const char *set_buffer(struct arena *arena, struct tuning *tuning, const char *value)
{
    return set_promise(arena, tuning, PROMISE_BUFFER, value);
}

static const char *set_assume(struct arena *arena, struct tuning *tuning, const char *value)
{
    return set_promise(arena, tuning, PROMISE_CONDITION, value);
}

static const char *set_param(struct arena *arena, struct tuning *tuning, const char *value)
{
    if ((isalpha((unsigned char)*value) || *value == '_') && strchr(value, '='))
        return set_promise(arena, tuning, PROMISE_VALUE, value);
    struct param_value param = {0};
    const char *at = value;
    if (!take_count(&at, 0, UINT16_MAX, &param.index) ||
        (take_word(&at, "+") && !take_count(&at, 0, UINT16_MAX, &param.offset)) || !take_word(&at, "=") ||
        !parse_integer(at, &param.value))
        return arena_printf(arena, "'%s' is not INDEX[+OFFSET]=INTEGER", value);
    add_params(arena, &tuning->launch, &param, 1);
    return NULL;
}

static const char *set_arch(struct arena *arena, struct tuning *tuning, const char *value)
{
    const char *at = value;
    uint32_t arch;
    if (!(take_word(&at, "sm_") || take_word(&at, "compute_")) || !take_count(&at, OLDEST_ARCH, NEWEST_ARCH, &arch) ||
        (*at && strcmp(at, "a") != 0 && strcmp(at, "f") != 0))
        return arena_printf(arena, "'%s' is not an architecture such as sm_90", value);
    tuning->arch = (uint16_t)arch;
    tuning->arch_suffix = *at;
    return NULL;
}

static void switch_rules(struct tuning *tuning, rule_set on, rule_set off)
{
    tuning->enabled = (tuning->enabled | on) & ~off;
    tuning->disabled = (tuning->disabled | off) & ~on;
}

static const char *switch_list(struct arena *arena, struct tuning *tuning, const char *list, bool is_on)
{
    string_list patterns = split_text(arena, list, ", ");
    vec_each (pattern, &patterns) {
        rule_set named = rules_matching(*pattern);
        if (!named)
            return unknown_rule_message(arena, *pattern);
        switch_rules(tuning, is_on ? named : 0, is_on ? 0 : named);
    }
    return NULL;
}

static const char *set_enable(struct arena *arena, struct tuning *tuning, const char *value)
{
    return switch_list(arena, tuning, value, true);
}

static const char *set_disable(struct arena *arena, struct tuning *tuning, const char *value)
{
    return switch_list(arena, tuning, value, false);
}

static const struct setter {
    const char *key;
    const char *(*set)(struct arena *arena, struct tuning *tuning, const char *value);
    bool describes_launch;
} setters[] = {
    {"block", set_block, true},      {"grid", set_grid, true},
    {"cluster", set_cluster, true},  {"dynamic-shared", set_dynamic_shared, true},
    {"param", set_param, true},      {"buffer", set_buffer, true},
    {"buffers", set_buffer, true},   {"assume", set_assume, true},
    {"arch", set_arch, false},       {"enable", set_enable, false},
    {"disable", set_disable, false},
};

static const char *set_key(struct arena *arena, struct tuning *tuning, const char *key, const char *value,
                           bool launch_only)
{
    const char *keys[COUNT_OF(setters)];
    for (size_t i = 0; i < COUNT_OF(setters); i++)
        keys[i] = setters[i].describes_launch || !launch_only ? setters[i].key : NULL;
    size_t index = 0;
    const char *error = choose_word(arena, key, keys, COUNT_OF(keys), &index);
    return error ? error : setters[index].set(arena, tuning, value);
}

const char *tuning_set(struct arena *arena, struct tuning *tuning, const char *key, const char *value)
{
    return set_key(arena, tuning, key, value, false);
}

const char *tuning_set_level(struct arena *arena, struct tuning *tuning, const char *pattern, const char *level)
{
    rule_set named = rules_matching(pattern);
    if (!named)
        return unknown_rule_message(arena, pattern);
    const char *names[] = {level_name(LEVEL_OFF), level_name(LEVEL_NOTE), level_name(LEVEL_WARNING),
                           level_name(LEVEL_ERROR)};
    size_t chosen = LEVEL_OFF;
    const char *error = choose_word(arena, level, names, COUNT_OF(names), &chosen);
    switch_rules(tuning, chosen == LEVEL_OFF ? 0 : named, chosen == LEVEL_OFF ? named : 0);
    for (uint32_t i = 0; i < rule_count; i++)
        if (named >> i & 1)
            tuning->levels[i] = (enum level)chosen;
    return error;
}

/* These signs also start a reason, as in "- from the caller" or "// why", unless a number or a parameter follows. */
static bool continues_expression(const char *text)
{
    if (starts_with(text, "!="))
        return true;
    if (*text != '-' && *text != '/')
        return false;
    text += 1 + strspn(text + 1, " \t");
    return isdigit((unsigned char)text[*text == 'p']) || *text == '(';
}

/* So that "block = 32, 8" is one word, and so is "assume=n % 8 == 0". */
static const char *close_up(struct arena *arena, const char *text)
{
    char *result = arena_strdup(arena, text), *out = result;
    for (; *text; text++) {
        size_t blanks = strspn(text, " \t");
        const char *word = memrchr(result, ' ', (size_t)(out - result));
        word = word ? word + 1 : result;
        bool is_expression = out - word > 6 && (starts_with(word, "assume=") || starts_with(word, "buffer"));
        const char *before = is_expression ? "=,*%+<>&|^)" : "=,", *after = is_expression ? "=,*/%+-<>&|^(" : "=,";
        bool joins =
            blanks && ((text[blanks] && strchr(before, text[blanks])) || (out > result && strchr(after, out[-1])) ||
                       (is_expression && continues_expression(text + blanks)));
        if (!joins)
            *out++ = *(blanks ? " " : text);
        text += blanks ? blanks - 1 : 0;
    }
    *out = '\0';
    return result;
}

const char *tuning_read_comment(struct arena *arena, struct tuning *tuning, const char *body)
{
    string_list words = split_text(arena, close_up(arena, body), " \t");
    vec_each (word, &words) {
        const char *equals = strchr(*word, '=');
        if (!equals)
            break;
        const char *key = arena_strndup(arena, *word, (size_t)(equals - *word));
        const char *error = set_key(arena, tuning, key, equals + 1, true);
        if (error)
            return error;
    }
    return NULL;
}

static void override_shape(struct dim3 *shape, struct dim3 later)
{
    if (later.x)
        *shape = later;
}

void tuning_override(struct arena *arena, struct tuning *tuning, const struct tuning *later)
{
    switch_rules(tuning, later->enabled, later->disabled);
    for (uint32_t i = 0; i < rule_count; i++)
        if (later->levels[i] != LEVEL_OFF)
            tuning->levels[i] = later->levels[i];
    if (later->arch) {
        tuning->arch = later->arch;
        tuning->arch_suffix = later->arch_suffix;
    }

    struct launch *launch = &tuning->launch;
    override_shape(&launch->block, later->launch.block);
    override_shape(&launch->grid, later->launch.grid);
    override_shape(&launch->cluster, later->launch.cluster);
    if (later->launch.has_dynamic_shared) {
        launch->has_dynamic_shared = true;
        launch->dynamic_shared = later->launch.dynamic_shared;
    }
    add_params(arena, launch, later->launch.params, later->launch.param_count);
    add_promises(arena, launch, later->launch.promises, later->launch.promise_count);
}

struct lint_options tuning_lint_options(const struct tuning *tuning)
{
    return (struct lint_options){
        .arch = tuning->arch,
        .launch = tuning->launch,
        .rules = (default_rules() | tuning->enabled) & ~tuning->disabled,
    };
}
