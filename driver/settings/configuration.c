#include "driver/settings/configuration.h"

#include "reports/json.h"
#include "support/file.h"
#include "support/hash.h"

#include <fnmatch.h>

enum { CONFIG_VERSION = 1 };

struct reader {
    struct arena *arena;
    struct config *config;
    struct tuning *tuning; /* of the section being read */
    const char *cursor;    /* in the text, at the key being read */
    const char *trail;     /* the keys that lead to it */
};

/* Returns what is wrong with the value, or NULL. */
typedef const char *member_reader(struct reader *reader, const char *key, json_t *value);

/* Jansson keeps the order of keys but not their places, so follow along in the text. */
static void advance_to(struct reader *reader, const char *key)
{
    const char *quoted = arena_printf(reader->arena, "\"%s\"", key);
    for (const char *at = reader->cursor; (at = strstr(at, quoted));) {
        at += strlen(quoted);
        if (at[strspn(at, " \t\r\n")] == ':') {
            reader->cursor = at;
            return;
        }
    }
}

static const char *read_members(struct reader *reader, json_t *object, member_reader *read)
{
    if (!json_is_object(object))
        return "expected an object";
    const char *trail = reader->trail;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = arena_strdup(reader->arena, json_object_iter_key(at));
        advance_to(reader, key);
        reader->trail = trail ? arena_printf(reader->arena, "%s.%s", trail, key) : key;
        const char *error = read(reader, key, json_object_iter_value(at));
        if (error)
            return error;
    }
    reader->trail = trail;
    return NULL;
}

/* A string or an integer as the command line would spell it, or NULL. */
static const char *scalar_text(struct reader *reader, const json_t *value)
{
    if (json_is_integer(value))
        return arena_printf(reader->arena, "%lld", (long long)json_integer_value(value));
    return json_is_string(value) ? arena_strdup(reader->arena, json_string_value(value)) : NULL;
}

static const char *read_option(struct reader *reader, const char *key, json_t *value)
{
    const char *text = scalar_text(reader, value);
    return text ? tuning_set(reader->arena, reader->tuning, key, text) : "expected a string or a whole number";
}

static const char *read_shape(struct reader *reader, const char *key, json_t *value)
{
    if (!json_is_array(value))
        return read_option(reader, key, value);
    json_int_t x, y = 1, z = 1;
    static const char *const layouts[] = {"[I]", "[I]", "[II]", "[III]"};
    size_t count = json_array_size(value);
    if (count >= COUNT_OF(layouts) || json_unpack(value, layouts[count], &x, &y, &z) != 0)
        return "expected one to three whole numbers";
    const char *text = arena_printf(reader->arena, "%lld,%lld,%lld", (long long)x, (long long)y, (long long)z);
    return tuning_set(reader->arena, reader->tuning, key, text);
}

static const char *read_strings(struct reader *reader, const json_t *value, string_list *strings)
{
    for (size_t i = 0; i < json_array_size(value) && json_is_string(json_array_get(value, i)); i++)
        vec_push(reader->arena, strings, scalar_text(reader, json_array_get(value, i)));
    return json_is_array(value) && strings->count == json_array_size(value) ? NULL : "expected a list of strings";
}

static const char *read_rule_list(struct reader *reader, const char *key, json_t *value)
{
    string_list patterns = {0};
    const char *error = read_strings(reader, value, &patterns);
    for (uint32_t i = 0; i < patterns.count && !error; i++)
        error = tuning_set(reader->arena, reader->tuning, key, patterns.items[i]);
    return error;
}

static const char *read_level(struct reader *reader, const char *pattern, json_t *value)
{
    if (!json_is_string(value))
        return "expected \"off\", \"note\", \"warning\" or \"error\"";
    return tuning_set_level(reader->arena, reader->tuning, pattern, json_string_value(value));
}

static const char *read_param(struct reader *reader, const char *place, json_t *value)
{
    const char *text = scalar_text(reader, value);
    if (!text)
        return "expected a whole number";
    return tuning_set(reader->arena, reader->tuning, "param", arena_printf(reader->arena, "%s=%s", place, text));
}

static const char *read_buffer(struct reader *reader, const char *place, json_t *value)
{
    const char *text = scalar_text(reader, value);
    if (!text)
        return "expected a whole number or an expression";
    return tuning_set(reader->arena, reader->tuning, "buffer", arena_printf(reader->arena, "%s=%s", place, text));
}

static const char *read_assumptions(struct reader *reader, const char *key, json_t *value)
{
    return json_is_string(value) ? read_option(reader, key, value) : read_rule_list(reader, key, value);
}

static const char *read_no_host(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    reader->config->ignores_host = json_is_true(value);
    return json_is_boolean(value) ? NULL : "expected true or false";
}

static const char *read_version(struct reader *reader, const char *key, json_t *value)
{
    if (!json_is_number(value))
        return "expected a number, with no quotes";
    if (json_number_value(value) == CONFIG_VERSION)
        return NULL;
    return arena_printf(reader->arena, "this ptxlint reads only %s %d", key, CONFIG_VERSION);
}

/* The file's own folder comes out as the empty glob. */
static const char *read_globs(struct reader *reader, const json_t *value, string_list *globs)
{
    const char *error = read_strings(reader, value, globs);
    vec_each (glob, globs) {
        if (!**glob)
            return "a glob is empty";
        const char *start = *glob + (starts_with(*glob, "./") ? strlen("./") : strcmp(*glob, ".") == 0);
        *glob = arena_strndup(reader->arena, start, strlen(start) - ends_with(start, "/"));
    }
    return error;
}

static const char *read_exclude(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    const char *error = read_globs(reader, value, &reader->config->exclude);
    for (uint32_t i = 0; i < reader->config->exclude.count && !error; i++)
        error = *reader->config->exclude.items[i] ? NULL : "a glob stands for the whole project";
    return error;
}

static const char *read_sources(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    const char *error = read_globs(reader, value, &reader->config->sources);
    vec_each (glob, &reader->config->sources)
        *glob = **glob ? *glob : "*";
    return error;
}

static const char *read_nvcc_flags(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    return read_strings(reader, value, &reader->config->nvcc_flags);
}

static const char *read_architectures(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    string_list *archs = &reader->config->architectures;
    const char *error = read_strings(reader, value, archs);
    for (uint32_t i = 0; i < archs->count && !error; i++) {
        error = tuning_set(reader->arena, &(struct tuning){0}, "arch", archs->items[i]);
        if (!error)
            archs->items[i] = strchr(archs->items[i], '_') + 1;
    }
    return error;
}

/* Relative to the configuration's own folder. */
static const char *path_of(struct reader *reader, const json_t *value)
{
    return path_absolute(reader->arena, path_join(reader->arena, reader->config->folder, json_string_value(value)));
}

static const char *read_mapping(struct reader *reader, const char *from, json_t *value)
{
    if (!json_is_string(value))
        return "expected a path";
    struct path_mapping mapping = {from, path_of(reader, value)};
    vec_push(reader->arena, &reader->config->preferences.search.mappings, mapping);
    return NULL;
}

static const char *read_fail_on(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    return set_fail_on(reader->arena, &reader->config->preferences, json_string_value(value));
}

static const char *read_source_root(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    return set_source_root(reader->arena, &reader->config->preferences, path_of(reader, value));
}

static const char *read_baseline(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    reader->config->preferences.baseline = path_of(reader, value);
    return NULL;
}

static const char *read_build(struct reader *reader, const char *key, json_t *value)
{
    (void)key;
    reader->config->build = path_of(reader, value);
    return NULL;
}

static member_reader read_kernel_section;

enum form {
    FORM_ANY, /* the reader judges it */
    FORM_STRING,
    FORM_TABLE, /* an object, with the reader for each of its members */
};

static const struct key {
    const char *name;
    member_reader *read; /* NULL if the key is only for editors */
    enum form form;
    bool per_kernel; /* allowed in a section of "kernels" too */
} keys[] = {
    {"$schema", NULL, FORM_STRING},
    {"version", read_version},
    {"enable", read_rule_list, .per_kernel = true},
    {"disable", read_rule_list, .per_kernel = true},
    {"levels", read_level, FORM_TABLE, .per_kernel = true},
    {"arch", read_option, .per_kernel = true},
    {"block", read_shape, .per_kernel = true},
    {"grid", read_shape, .per_kernel = true},
    {"cluster", read_shape, .per_kernel = true},
    {"dynamic-shared", read_option, .per_kernel = true},
    {"params", read_param, FORM_TABLE, .per_kernel = true},
    {"buffers", read_buffer, FORM_TABLE, .per_kernel = true},
    {"assume", read_assumptions, .per_kernel = true},
    {"no-host", read_no_host},
    {"kernels", read_kernel_section, FORM_TABLE},
    {"sources", read_sources},
    {"build", read_build, FORM_STRING},
    {"nvcc-flags", read_nvcc_flags},
    {"architectures", read_architectures},
    {"exclude", read_exclude},
    {"fail-on", read_fail_on, FORM_STRING},
    {"baseline", read_baseline, FORM_STRING},
    {"source-root", read_source_root, FORM_STRING},
    {"path-map", read_mapping, FORM_TABLE},
};

static const char *read_value(struct reader *reader, const struct key *key, json_t *value)
{
    if (key->form == FORM_TABLE)
        return read_members(reader, value, key->read);
    if (key->form == FORM_STRING && !json_is_string(value))
        return "expected a string";
    return key->read ? key->read(reader, key->name, value) : NULL;
}

static const char *read_key(struct reader *reader, const char *name, json_t *value)
{
    bool in_section = reader->tuning != &reader->config->preferences.tuning;
    struct nearest nearest = {.word = name};
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        bool is_allowed = key->per_kernel || !in_section;
        if (is_allowed)
            nearest_offer(&nearest, key->name);
        if (strcmp(name, key->name) == 0)
            return is_allowed ? read_value(reader, key, value) : "this key belongs at the top level";
    }
    return arena_printf(reader->arena, "unknown key; did you mean '%s'?", nearest.best);
}

static const char *read_kernel_section(struct reader *reader, const char *glob, json_t *value)
{
    struct tuning tuning = {0};
    reader->tuning = &tuning;
    const char *error = read_members(reader, value, read_key);
    reader->tuning = &reader->config->preferences.tuning;
    kernel_globs_add(reader->arena, &reader->config->kernels, glob);
    vec_push(reader->arena, &reader->config->kernel_tunings, tuning);
    return error;
}

static struct problem read_config(struct arena *arena, struct config *config, const char *path)
{
    struct json_file file = json_file_open(arena, path, MAX_JSON_BYTES);
    const char *text = file.content.bytes;
    struct reader reader = {arena, config, &config->preferences.tuning, text};
    const char *error = file.document ? read_members(&reader, file.document, read_key) : NULL;
    if (error) {
        file.problem.line = lines_index(arena, text, (size_t)(reader.cursor - text)).starts.count;
        file.problem.message = reader.trail ? arena_printf(arena, "%s: %s", reader.trail, error) : error;
    }
    json_file_close(&file);
    return file.problem;
}

/* `path` is NULL for the empty configuration. */
static const struct config *load(struct config_finder *finder, const char *path)
{
    struct arena *arena = finder->arena;
    struct config *config = arena_new(arena, struct config);
    if (path) {
        config->folder = path_absolute(arena, path_folder(arena, path));
        struct problem problem = read_config(arena, config, path);
        config->is_broken = problem.message;
        if (config->is_broken)
            vec_push(arena, finder->errors, problem);
    }
    preferences_override(arena, &config->effective, &config->preferences);
    preferences_override(arena, &config->effective, &finder->settings->preferences);
    return config;
}

static const char *find_nearest(struct arena *arena, const char *folder)
{
    for (;; folder = path_folder(arena, folder)) {
        const char *path = path_join(arena, folder, CONFIG_NAME);
        if (is_regular_file(path))
            return path;
        if (strcmp(folder, "/") == 0)
            return NULL;
    }
}

const struct config *config_for(struct config_finder *finder, const char *folder)
{
    const char *path = finder->settings->config_path;
    if (!path && !finder->settings->no_config && !finder->settings->is_strict)
        path = find_nearest(finder->arena, folder);
    uint32_t *slot = map_slot(finder->arena, &finder->by_path, hash_text(0, path));
    if (!*slot) {
        vec_push(finder->arena, &finder->configs, load(finder, path));
        *slot = finder->configs.count;
    }
    return finder->configs.items[*slot - 1];
}

bool config_glob_matches(const struct config *config, const char *glob, const char *absolute)
{
    const char *relative = path_under(config->folder, absolute);
    return fnmatch(glob, relative && *glob != '/' ? relative : absolute, FNM_LEADING_DIR) == 0 ||
           (relative && starts_with(glob, "**/") && fnmatch(glob + strlen("**/"), relative, FNM_LEADING_DIR) == 0);
}

bool config_excludes(const struct config *config, const char *absolute)
{
    vec_each (glob, &config->exclude)
        if (absolute && config_glob_matches(config, *glob, absolute))
            return true;
    return false;
}
