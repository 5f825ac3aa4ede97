#include "driver/inputs/flag_table.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

/* In each table the first row that fits is taken. */

static const struct flag nvcc_flags[] = {
    {"-c", "--compile", NO_VALUE, FLAG_DROP},
    {"-ptx", "--ptx", NO_VALUE, FLAG_DROP},
    {"-cubin", "--cubin", NO_VALUE, FLAG_DROP},
    {"-fatbin", "--fatbin", NO_VALUE, FLAG_DROP},
    {"-optix-ir", "--optix-ir", NO_VALUE, FLAG_DROP},
    {"-cuda", "--cuda", NO_VALUE, FLAG_DROP},
    {"-E", "--preprocess", NO_VALUE, FLAG_DROP},
    {"-M", "--generate-dependencies", NO_VALUE, FLAG_DROP},
    {"-MM", "--generate-nonsystem-dependencies", NO_VALUE, FLAG_DROP},
    {"-run", "--run", NO_VALUE, FLAG_DROP},
    {"-link", "--link", NO_VALUE, FLAG_DROP},
    {"-dlink", "--device-link", NO_VALUE, FLAG_DROP},
    {"-lib", "--lib", NO_VALUE, FLAG_DROP},
    {"-shared", "--shared", NO_VALUE, FLAG_DROP},
    {"-dw", "--device-w", NO_VALUE, FLAG_DROP},
    {"-clean", "--clean-targets", NO_VALUE, FLAG_DROP},
    {"-dryrun", "--dryrun", NO_VALUE, FLAG_DROP},
    {"-fdevice-syntax-only", "--fdevice-syntax-only", NO_VALUE, FLAG_DROP},
    {"-ltoir", "--ltoir", NO_VALUE, FLAG_DROP},
    {"-dlto", "--dlink-time-opt", NO_VALUE, FLAG_DROP},
    {"-lto", "--lto", NO_VALUE, FLAG_DROP},
    {"-gen-opt-lto", "--gen-opt-lto", NO_VALUE, FLAG_DROP},
    {"-G", "--device-debug", NO_VALUE, FLAG_DEBUG},
    {"-lineinfo", "--generate-line-info", NO_VALUE, FLAG_DROP},
    {"-keep", "--keep", NO_VALUE, FLAG_DROP},
    {"-save-temps", "--save-temps", NO_VALUE, FLAG_DROP},
    {"-objtemp", "--objdir-as-tempdir", NO_VALUE, FLAG_DROP},
    {"-v", "--verbose", NO_VALUE, FLAG_DROP},
    {"-res-usage", "--resource-usage", NO_VALUE, FLAG_DROP},
    {"-src-in-ptx", "--source-in-ptx", NO_VALUE, FLAG_DROP},
    {"-jobserver", "--jobserver", NO_VALUE, FLAG_DROP},
    {"-MD", "--generate-dependencies-with-compile", NO_VALUE, FLAG_DROP},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", NO_VALUE, FLAG_DROP},
    {"-MP", "--generate-dependency-targets", NO_VALUE, FLAG_DROP},
    {"-MF", "--dependency-output", VALUE, FLAG_DROP},
    {"-MT", "--dependency-target-name", VALUE, FLAG_DROP},
    {"-o", "--output-file", VALUE, FLAG_DROP},
    {"-odir", "--output-directory", VALUE, FLAG_DROP},
    {"-keep-dir", "--keep-dir", VALUE, FLAG_DROP},
    {"-time", "--time", VALUE, FLAG_DROP},
    {"-fdevice-time-trace", "--fdevice-time-trace", VALUE, FLAG_DROP},
    {"-e", "--entries", VALUE, FLAG_DROP},
    {"-Werror", "--Werror", VALUE, FLAG_DROP},
    {"-code", "--gpu-code", VALUE, FLAG_DROP},
    {"-Xptxas", "--ptxas-options", VALUE, FLAG_DROP},
    {"-Xlinker", "--linker-options", VALUE, FLAG_DROP},
    {"-Xnvlink", "--nvlink-options", VALUE, FLAG_DROP},
    {"-Xfatbin", "--fatbin-options", VALUE, FLAG_DROP},
    {"-cudart", "--cudart", VALUE, FLAG_DROP},
    {"-compress-mode", "--compress-mode", VALUE, FLAG_DROP},
    {"-t", "--threads", NUMBER, FLAG_DROP},
    {"-g", "--debug", NO_VALUE, FLAG_HARMLESS},
    {"-w", "--disable-warnings", NO_VALUE, FLAG_HARMLESS},
    {"-m64", "--m64", NO_VALUE, FLAG_HARMLESS},
    {"-use_fast_math", "--use_fast_math", NO_VALUE, FLAG_HARMLESS},
    {"-expt-relaxed-constexpr", "--expt-relaxed-constexpr", NO_VALUE, FLAG_HARMLESS},
    {"-extended-lambda", "--extended-lambda", NO_VALUE, FLAG_HARMLESS},
    {"-expt-extended-lambda", "--expt-extended-lambda", NO_VALUE, FLAG_HARMLESS},
    {"-restrict", "--restrict", NO_VALUE, FLAG_HARMLESS},
    {"-extra-device-vectorization", "--extra-device-vectorization", NO_VALUE, FLAG_HARMLESS},
    {"-allow-unsupported-compiler", "--allow-unsupported-compiler", NO_VALUE, FLAG_HARMLESS},
    {"-ewp", "--extensible-whole-program", NO_VALUE, FLAG_HARMLESS},
    {"-forward-unknown", "--forward-unknown", ANY_ENDING, FLAG_HARMLESS},
    {"-O", "--optimize", NUMBER, FLAG_HARMLESS},
    {"-rdc", "--relocatable-device-code", VALUE, FLAG_HARMLESS},
    {"-ftz", "--ftz", VALUE, FLAG_HARMLESS},
    {"-fmad", "--fmad", VALUE, FLAG_HARMLESS},
    {"-prec-div", "--prec-div", VALUE, FLAG_HARMLESS},
    {"-prec-sqrt", "--prec-sqrt", VALUE, FLAG_HARMLESS},
    {"-maxrregcount", "--maxrregcount", VALUE, FLAG_HARMLESS},
    {"-default-stream", "--default-stream", VALUE, FLAG_HARMLESS},
    {"-ftemplate-depth", "--ftemplate-depth", VALUE, FLAG_HARMLESS},
    {"-diag-suppress", "--diag-suppress", VALUE, FLAG_HARMLESS},
    {"-diag-warn", "--diag-warn", VALUE, FLAG_HARMLESS},
    {"-split-compile", "--split-compile", VALUE, FLAG_HARMLESS},
    {"-static-global-template-stub", "--static-global-template-stub", VALUE, FLAG_HARMLESS},
    {"-device-entity-has-hidden-visibility", "--device-entity-has-hidden-visibility", VALUE, FLAG_HARMLESS},
    {"-x", "--x", VALUE, FLAG_LANGUAGE},
    {"-Xcompiler", "--compiler-options", VALUE, FLAG_HOST_WORDS},
    {"-Xcudafe", "--cudafe-options", VALUE, FLAG_TOOL_WORDS},
    {"-Xcicc", "--cicc-options", VALUE, FLAG_TOOL_WORDS},
    {"-ldir", "--libdevice-directory", VALUE, FLAG_TOOL_WORDS},
    {"-ccbin", "--compiler-bindir", VALUE, FLAG_HOST_COMPILER},
    {"-D", "--define-macro", JOINED_VALUE, FLAG_TEXT},
    {"-U", "--undefine-macro", JOINED_VALUE, FLAG_TEXT},
    {"-std", "--std", VALUE, FLAG_STANDARD},
    {"-I", "--include-path", JOINED_VALUE, FLAG_INCLUDE_FOLDER},
    {"-isystem", "--system-include", JOINED_VALUE, FLAG_INCLUDE_FOLDER},
    {"-include", "--pre-include", VALUE, FLAG_INCLUDE_FILE},
    {"-dc", "--device-c", NO_VALUE, FLAG_RELOCATABLE},
    {"-arch", "--gpu-architecture", VALUE, FLAG_ARCH},
    {"-gencode", "--generate-code", VALUE, FLAG_GENCODE},
    {"-optf", "--options-file", VALUE, FLAG_OPTIONS_FILE},
    {"--library", NULL, VALUE, FLAG_DROP},
    {"--library-path", NULL, VALUE, FLAG_DROP},
};

static const struct flag host_flags[] = {
    {"-D", "--define-macro", JOINED_VALUE, FLAG_TEXT},
    {"-U", "--undefine-macro", JOINED_VALUE, FLAG_TEXT},
    {"-std", "--std", VALUE, FLAG_STANDARD},
    {"-idirafter", "--include-directory-after", JOINED_VALUE, FLAG_INCLUDE_FOLDER, .is_hosts_alone = true},
    {"-iquote", NULL, JOINED_VALUE, FLAG_INCLUDE_FOLDER, .is_hosts_alone = true},
    {"-I", "--include-directory", JOINED_VALUE, FLAG_INCLUDE_FOLDER},
    {"-isystem", "-cxx-isystem", JOINED_VALUE, FLAG_INCLUDE_FOLDER},
    {"-include-pch", NULL, VALUE, FLAG_DROP},
    {"-include", "--include", JOINED_VALUE, FLAG_INCLUDE_FILE},
    {"-imacros", "--imacros", JOINED_VALUE, FLAG_INCLUDE_FILE, .is_hosts_alone = true},
    {"-iwithprefixbefore", NULL, JOINED_VALUE, FLAG_TEXT, .is_hosts_alone = true},
    {"-iwithprefix", NULL, JOINED_VALUE, FLAG_TEXT, .is_hosts_alone = true},
    {"-iprefix", NULL, JOINED_VALUE, FLAG_TEXT, .is_hosts_alone = true},
    {"-x", "--language", JOINED_VALUE, FLAG_LANGUAGE},
    {"-fgpu-rdc", "-fcuda-rdc", NO_VALUE, FLAG_RELOCATABLE},
    {"--cuda-gpu-arch", "--offload-arch", VALUE, FLAG_MORE_ARCH},
    {"-Wp,", NULL, ANY_ENDING, FLAG_HOST_WORDS},
    {"-Xclang", "-Xpreprocessor", NO_VALUE, FLAG_NEXT_WORD},
    {"-Xarch_device", NULL, NO_VALUE, FLAG_NEXT_WORD},
    {"-MF", NULL, JOINED_VALUE, FLAG_DROP},
    {"-MT", NULL, JOINED_VALUE, FLAG_DROP},
    {"-MQ", NULL, JOINED_VALUE, FLAG_DROP},
    {"-L", NULL, JOINED_VALUE, FLAG_DROP},
    {"-l", NULL, JOINED_VALUE, FLAG_DROP},
    {"-o", "--output", VALUE, FLAG_DROP},
    {"-Xarch_host", NULL, VALUE, FLAG_DROP},
    {"-Xlinker", NULL, VALUE, FLAG_DROP},
    {"-Xassembler", NULL, VALUE, FLAG_DROP},
    {"-Xcuda-ptxas", NULL, VALUE, FLAG_DROP},
    {"-mllvm", NULL, VALUE, FLAG_DROP},
    {"-c", "-P", NO_VALUE, FLAG_DROP},
    {"-v", NULL, NO_VALUE, FLAG_DROP},
    {"-W", "--W", ANY_ENDING, FLAG_DROP},
    {"-M", NULL, ANY_ENDING, FLAG_DROP},
    {"-save-temps", NULL, ANY_ENDING, FLAG_DROP},
    {"-pedantic", "--pedantic", ANY_ENDING, FLAG_DROP},
};

/* The flag of the result is NULL unless `word` is this flag by this name. */
static struct flag_match match_name(const struct flag *flag, const char *name, const char *word)
{
    if (!name || !starts_with(word, name))
        return (struct flag_match){0};
    const char *rest = word + strlen(name);
    if (flag->form == ANY_ENDING || (flag->form == NO_VALUE && !*rest))
        return (struct flag_match){flag, rest};
    if (flag->form == NO_VALUE)
        return (struct flag_match){0};
    if (!*rest || *rest == '=')
        return (struct flag_match){flag, *rest ? rest + 1 : NULL};
    bool is_joined =
        flag->form == NUMBER ? isdigit((unsigned char)*rest) : flag->form == JOINED_VALUE && name[1] != '-';
    return (struct flag_match){is_joined ? flag : NULL, rest};
}

static struct flag_match match_in(const struct flag *table, size_t count, const char *word)
{
    struct flag_match match = {0};
    for (const struct flag *flag = table; flag < table + count && !match.flag; flag++) {
        match = match_name(flag, flag->name, word);
        if (!match.flag)
            match = match_name(flag, flag->long_name, word);
    }
    return match;
}

struct flag_match match_nvcc_flag(const char *word)
{
    return match_in(nvcc_flags, COUNT_OF(nvcc_flags), word);
}

struct flag_match match_host_flag(const char *word)
{
    return match_in(host_flags, COUNT_OF(host_flags), word);
}
