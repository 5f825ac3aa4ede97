#include "driver/inputs/flags.h"

#include "driver/inputs/flag_table.h"
#include "driver/inputs/folder.h"
#include "driver/inputs/process.h"
#include "driver/inputs/words.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS_FILES = 64, MAX_OPTIONS_BYTES = 16 << 20 };

/* What a shell acts on between double quotes, where nvcc puts macros and paths; and with no quotes at all. */
static const char active_in_quotes[] = "$`\\\n";
static const char active_unquoted[] = "$`\\\n\"';&|<>()*?[]{}#!~";

struct word {
    const char *text;
    enum flag_dialect dialect;
};

struct reading {
    struct flag_reader *reader;
    struct arena *arena;
    struct compilation *compilation;
    struct flag_source source; /* with the dialect of the word that is being read */
    VEC(struct word) unread;   /* the next is last */
};

PRINTF_LIKE(2) static void refuse(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!reading->compilation->obstacle)
        reading->compilation->obstacle = arena_vprintf(reading->arena, format, arguments);
    va_end(arguments);
}

static void refuse_for_shell(struct reading *reading, const char *word)
{
    refuse(reading, "cannot compile it: nvcc would hand '%s' to a shell", word);
}

static void refuse_unasked(struct reading *reading, const char *word)
{
    refuse(reading,
           "cannot compile it: '%s' could run a program or write a file, so it is taken only from the command line "
           "or from a build that -p names",
           word);
}

static void read_next(struct reading *reading, const string_list *words, enum flag_dialect dialect)
{
    for (uint32_t i = words->count; i-- > 0;)
        vec_push(reading->arena, &reading->unread, (struct word){words->items[i], dialect});
}

static const char *path_of(const struct reading *reading, const char *name)
{
    struct arena *arena = reading->arena;
    return present_path(arena, &reading->compilation->relocation, path_join(arena, reading->source.folder, name));
}

static void read_options_file(struct reading *reading, const char *name)
{
    if (++reading->reader->options_files > MAX_OPTIONS_FILES) {
        refuse(reading, "it has over %d options files", MAX_OPTIONS_FILES);
        return;
    }
    const char *path = path_of(reading, name);
    struct buffer buffer;
    int error = read_file(path, MAX_OPTIONS_BYTES, &buffer);
    if (error) {
        refuse(reading, "cannot read its options in %s: %s", path, strerror(error));
        return;
    }
    string_list words = shell_words(reading->arena, span_without_bom((struct span){buffer.bytes, buffer.length}).start);
    read_next(reading, &words, reading->source.dialect);
    free(buffer.bytes);
}

static void pass(struct reading *reading, const char *word)
{
    vec_push(reading->arena, &reading->compilation->flags, word);
}

static void pass_plain(struct reading *reading, const char *word)
{
    if (strpbrk(word, active_unquoted))
        refuse_for_shell(reading, word);
    pass(reading, word);
}

/* What follows -Xcompiler reaches the shell as it is, so it can be quoted to stay text. */
static void pass_to_host(struct reading *reading, const char *word)
{
    pass(reading, "-Xcompiler");
    pass(reading, nvcc_escaped(reading->arena, shell_quoted(reading->arena, word)));
}

/* nvcc's own -include must stay that, since it comes after cuda_runtime.h and the host compiler's comes before. */
static void pass_text(struct reading *reading, const struct flag *flag, const char *text)
{
    bool is_path = flag->treatment != FLAG_TEXT;
    bool is_awkward = strpbrk(text, active_in_quotes) || (is_path && strchr(text, '"'));
    if (*text == '@') { /* GCC would read that file as more flags */
        refuse(reading, "cannot compile it: '%s' is no value for %s", text, flag->name);
    } else if (flag->is_hosts_alone || reading->source.dialect == DIALECT_HOST_COMPILER ||
               (is_awkward && flag->treatment != FLAG_INCLUDE_FILE)) {
        pass_to_host(reading, flag->name);
        pass_to_host(reading, text);
    } else if (is_awkward) {
        refuse_for_shell(reading, text);
    } else {
        pass(reading, flag->name);
        pass(reading, is_path && strchr(text, ',') ? arena_printf(reading->arena, "\"%s\"", text)
                                                   : nvcc_escaped(reading->arena, text));
    }
}

/* A relative name after -include that is not in the folder is left for the include path to find. */
static void take_include(struct reading *reading, const struct flag *flag, const char *name)
{
    struct arena *arena = reading->arena;
    struct compilation *compilation = reading->compilation;
    const char *path = NULL;
    if (flag->treatment == FLAG_INCLUDE_FOLDER) {
        path = present_folder(arena, &compilation->relocation, path_join(arena, reading->source.folder, name));
        vec_push(arena, &compilation->include_folders, path);
    } else {
        path = path_of(reading, name);
        path = is_regular_file(path) ? path : name;
        vec_push(arena, &compilation->forced_includes, path);
    }
    pass_text(reading, flag, path);
}

static void add_arch(struct reading *reading, const struct flag *flag, const char *name)
{
    const char *underscore = strchr(name, '_'); /* after sm, compute or lto */
    const char *arch = underscore ? underscore + 1 : name;
    if (arch[strspn(arch, "0123456789abcdefghijklmnopqrstuvwxyz-")])
        refuse(reading, "cannot compile it: '%s' is no architecture", name);
    else if (flag->treatment == FLAG_ARCH)
        reading->reader->arch = arch;
    else
        vec_push(reading->arena, &reading->reader->archs, arch);
}

/* nvcc has no GNU dialects, and no names from before a standard had its year. */
static void take_standard(struct reading *reading, const char *value)
{
    const char *year = strstr(value, "++");
    if (reading->compilation->is_for_host && reading->source.dialect == DIALECT_CLANG) {
        pass_to_host(reading, arena_printf(reading->arena, "-std=%s", value));
        return;
    }
    if (reading->source.dialect == DIALECT_HOST_COMPILER || !year)
        return;
    year += strlen("++");
    year = strcmp(year, "1z") == 0 ? "17" : strcmp(year, "2a") == 0 ? "20" : year;
    pass(reading, "-std");
    pass_plain(reading, arena_printf(reading->arena, "c++%s", year));
}

const char *vetted_program(struct arena *arena, const char *path, const char *distrusted)
{
    const char *usual = find_program(arena, path_name(path)), *real = path_absolute(arena, path);
    if (usual && strcmp(path_absolute(arena, usual), real) == 0)
        return usual;
    path = path_join(arena, path_absolute(arena, path_folder(arena, path)), path_name(path));
    return path_under(distrusted, path) || path_under(distrusted, real) || strcmp(distrusted, real) == 0 ? NULL : path;
}

static bool names_a_compiler(const char *path)
{
    static const char *const patterns[] = {"*[gc]++", "*[gc]++-[0-9]*", "*gcc",         "*gcc-[0-9]*",
                                           "cc",      "clang",          "clang-[0-9]*", "*-cc"};
    return matches_any(patterns, COUNT_OF(patterns), path_name(path)) || is_folder(path);
}

static void take_host_compiler(struct reading *reading, const char *name)
{
    struct arena *arena = reading->arena;
    const char *path = strchr(name, '/') ? NULL : find_program(arena, name);
    if (!path)
        path = path_join(arena, reading->source.folder, name);
    if (reading->source.distrusted)
        path = names_a_compiler(path) ? vetted_program(arena, path, reading->source.distrusted) : NULL;
    if (!path) {
        refuse_unasked(reading, arena_printf(arena, "-ccbin %s", name));
        return;
    }
    if (strpbrk(path, active_in_quotes) || strchr(path, '"') || strpbrk(path_name(path), active_unquoted))
        refuse_for_shell(reading, path);
    reading->compilation->host_compiler = path;
}

/* Those about diagnostics are dropped, since no warning is shown. */
static void take_tool_words(struct reading *reading, const struct flag *flag, const char *value)
{
    string_list items = nvcc_items(reading->arena, value);
    if (strstr(value, "--diag_") || strstr(value, "--display_error_number") || strstr(value, "--promote_warnings"))
        return;
    if (reading->source.distrusted)
        refuse_unasked(reading, flag->name);
    string_list words = shell_words(reading->arena, join_with(reading->arena, &items, " "));
    pass(reading, flag->name);
    pass_plain(reading, join_with(reading->arena, &words, " "));
}

static void take_host_words(struct reading *reading, const char *value, bool is_nvccs)
{
    struct arena *arena = reading->arena;
    string_list items = is_nvccs ? nvcc_items(arena, value) : split_text(arena, value, ",");
    string_list words = is_nvccs ? shell_words(arena, join_with(arena, &items, " ")) : items;
    bool asks_for_dependencies = !is_nvccs && items.count == 2 && starts_with(items.items[0], "-M"); /* -Wp,-MD,FILE */
    if (!asks_for_dependencies)
        read_next(reading, &words, reading->source.dialect == DIALECT_CLANG ? DIALECT_CLANG : DIALECT_HOST_COMPILER);
}

/* What an item of nvcc's comes to once its shell has read it, were nothing expanded. A path loses its quotes. */
static const char *as_text(struct arena *arena, const struct flag *flag, const char *item)
{
    char *text = arena_strdup(arena, item), *out = text;
    for (; *item; item++) {
        item += *item == '\\' && item[1] && strchr(active_in_quotes, item[1]);
        if (*item != '"' || flag->treatment == FLAG_TEXT)
            *out++ = *item;
    }
    *out = '\0';
    return text;
}

static void take_item(struct reading *reading, const struct flag *flag, const char *item)
{
    switch (flag->treatment) {
    case FLAG_TEXT: pass_text(reading, flag, item); break;
    case FLAG_OPTIONS_FILE: read_options_file(reading, item); break;
    case FLAG_INCLUDE_FOLDER:
    case FLAG_INCLUDE_FILE: take_include(reading, flag, item); break;
    default: {
        string_list parts = split_text(reading->arena, item, ",");
        vec_each (part, &parts)
            if (flag->treatment != FLAG_GENCODE || starts_with(*part, "arch="))
                add_arch(reading, flag, *part);
    }
    }
}

/* To nvcc a value is a list. To other compilers a comma is plain text. */
static void take_items(struct reading *reading, const struct flag *flag, const char *value, bool is_nvccs)
{
    if (!is_nvccs) {
        take_item(reading, flag, value);
        return;
    }
    string_list items = nvcc_items(reading->arena, value);
    vec_each (item, &items)
        take_item(reading, flag, as_text(reading->arena, flag, *item));
}

static const char *next_word(struct reading *reading)
{
    return reading->unread.count ? vec_pop(&reading->unread).text : "";
}

/* The value may come wrapped as its flag did: -Xclang -include -Xclang f.h, or -Xcompiler -I -Xcompiler inc. */
static void unwrap_value(struct reading *reading)
{
    struct word next = *vec_last(&reading->unread);
    struct flag_match match = next.dialect == DIALECT_NVCC ? match_nvcc_flag(next.text) : match_host_flag(next.text);
    bool is_wrapper =
        match.flag && (match.flag->treatment == FLAG_NEXT_WORD || match.flag->treatment == FLAG_HOST_WORDS);
    if (!is_wrapper)
        return;
    reading->unread.count--;
    if (match.flag->treatment == FLAG_HOST_WORDS)
        take_host_words(reading, match.value ? match.value : next_word(reading), next.dialect == DIALECT_NVCC);
}

/* A bare -Werror is the host compiler's, and takes no value. */
static const char *next_value(struct reading *reading, const struct flag *flag, bool is_nvccs)
{
    if (!is_nvccs && reading->unread.count)
        unwrap_value(reading);
    const char *word = reading->unread.count ? vec_last(&reading->unread)->text : "";
    return strcmp(flag->name, "-Werror") == 0 && (*word == '-' || strchr(word, '.')) ? "" : next_word(reading);
}

/* What is meant for clang's inner compiler is taken if it is known, and else dropped. */
static void take_next_word_flag(struct reading *reading)
{
    if (reading->unread.count)
        unwrap_value(reading);
    if (reading->unread.count && !match_host_flag(vec_last(&reading->unread)->text).flag)
        reading->unread.count--;
}

static void take_flag(struct reading *reading, struct flag_match match, const char *word, bool is_nvccs)
{
    const struct flag *flag = match.flag;
    const char *value = match.value ? match.value : next_value(reading, flag, is_nvccs);
    switch (flag->treatment) {
    case FLAG_DROP: break;
    case FLAG_NEXT_WORD: take_next_word_flag(reading); break;
    case FLAG_HARMLESS:
        if (reading->source.distrusted && strpbrk(value, " \t@"))
            refuse_unasked(reading, value);
        pass_plain(reading, match.value ? word : arena_printf(reading->arena, "%s=%s", word, value));
        break;
    case FLAG_DEBUG: pass(reading, "-D__CUDACC_DEBUG__"); break;
    case FLAG_RELOCATABLE: pass(reading, "-rdc=true"); break;
    case FLAG_LANGUAGE:
        if (reading->source.dialect != DIALECT_HOST_COMPILER)
            reading->reader->language = value;
        break;
    case FLAG_STANDARD: take_standard(reading, value); break;
    case FLAG_HOST_COMPILER: take_host_compiler(reading, as_text(reading->arena, flag, value)); break;
    case FLAG_HOST_WORDS: take_host_words(reading, value, is_nvccs); break;
    case FLAG_TOOL_WORDS: take_tool_words(reading, flag, value); break;
    default: take_items(reading, flag, value, is_nvccs);
    }
}

/* A command may name several files, but a source that the user puts among the flags would go unchecked in silence. */
static bool take_file(struct reading *reading, const char *word)
{
    bool is_source = source_kind(word) == CUDA_SOURCE || source_kind(word) == HOST_SOURCE;
    bool is_own = strcmp(path_name(word), path_name(reading->reader->own_file)) == 0;
    if (reading->source.is_users && !is_own && source_kind(word) == CUDA_SOURCE)
        refuse(reading, "'%s' is among the flags for nvcc; inputs go before the '--'", word);
    return is_source || is_own || ends_with(word, ".o") || ends_with(word, ".a") || ends_with(word, ".so");
}

/* Switches for code generation, which may also set a macro. One with a value may name a plug-in or a file. */
static bool is_host_switch(const char *word)
{
    return *word == '-' && word[1] && strchr("fmOgw", word[1]) && !starts_with(word, "-wrapper");
}

/* Switches that set a macro or change the layout of a type, and do nothing else that matters. */
static bool shapes_host_code(const char *word)
{
    static const char *const patterns[] = {
        "-march=*",    "-mavx*",    "-msse*",         "-mfma",          "-mf16c",          "-pthread", "-fopenmp",
        "-ffast-math", "-fshort-*", "-f*signed-char", "-fpack-struct*", "-fno-exceptions", "-fno-rtti"};
    return matches_any(patterns, COUNT_OF(patterns), word);
}

static void take_unlisted(struct reading *reading, const char *word)
{
    enum flag_dialect dialect = reading->source.dialect;
    if (dialect == DIALECT_CLANG && reading->compilation->is_for_host && shapes_host_code(word))
        pass_to_host(reading, word);
    if (dialect == DIALECT_CLANG || (*word != '-' && take_file(reading, word)))
        return;
    bool is_switch = is_host_switch(word) || strcmp(word, "-pthread") == 0 || strcmp(word, "-pipe") == 0;
    if (reading->source.distrusted && (!is_switch || starts_with(word, "-fplugin")))
        refuse_unasked(reading, word);
    else if (reading->source.distrusted && (strpbrk(word, "= \t") || starts_with(word, "-fdump")))
        return;
    else if (dialect == DIALECT_HOST_COMPILER)
        pass_to_host(reading, word);
    else
        pass_plain(reading, word);
}

/* nvcc can be told to forward the flags that it does not know, so the host compiler's count among its own. */
static void take_word(struct reading *reading, const char *word)
{
    struct flag_match own = reading->source.dialect == DIALECT_NVCC ? match_nvcc_flag(word) : (struct flag_match){0};
    struct flag_match match = own.flag ? own : match_host_flag(word);
    if (match.flag)
        take_flag(reading, match, word, own.flag);
    else if (*word == '@')
        read_options_file(reading, word + 1);
    else if (*word)
        take_unlisted(reading, word);
}

void read_flags(struct flag_reader *reader, const struct flag_source *source)
{
    struct reading reading = {reader, reader->arena, reader->compilation, *source};
    read_next(&reading, &source->words, source->dialect);
    while (reading.unread.count) {
        struct word word = vec_pop(&reading.unread);
        reading.source.dialect = word.dialect;
        take_word(&reading, word.text);
    }
}
