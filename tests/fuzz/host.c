/* The assembly of host code. Its launches are used on a small kernel, and the input is also tried as their stored form.
 * A form feed starts another file.
 */
#include "analysis/launch/site_text.h"
#include "grammar/parse.h"
#include "host/stored.h"
#include "tests/fuzz/target.h"

static const char guarded_store[] = ".version 8.0\n.target sm_90\n.address_size 64\n"
                                    ".entry k(.param .u64 y, .param .u32 n) {\n"
                                    ".reg .b32 %r<5>; .reg .b64 %rd<4>; .reg .pred %p;\n"
                                    "ld.param.u64 %rd1, [y]; ld.param.u32 %r1, [n];\n"
                                    "mov.u32 %r2, %ctaid.x; mov.u32 %r3, %ntid.x; mov.u32 %r4, %tid.x;\n"
                                    "mad.lo.s32 %r2, %r2, %r3, %r4; setp.le.s32 %p, %r2, %r1;\n"
                                    "mul.wide.s32 %rd2, %r2, 4; add.s64 %rd3, %rd1, %rd2;\n"
                                    "@%p st.global.u32 [%rd3], %r1; ret; }\n";

static void use(struct arena *arena, const struct host_launches *launches)
{
    struct lint_options options = {.rules = default_rules()};
    vec_each (site, &launches->sites)
        vec_push(arena, &options.sites.all, *site);
    if (!options.sites.all.count)
        return;
    struct parser *parser = parser_open(guarded_store, sizeof guarded_store - 1);
    struct module *module = parser_next(parser);
    lint_function(arena, module, module->functions.items[0], &options);
    FILE *sink = open_sink();
    dump_launches(sink, arena, module->functions.items[0], &options.sites);
    fclose(sink);
    module_free(module);
    parser_close(parser);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    char *text = arena_strndup(&arena, (const char *)bytes, length);
    struct host_launches launches;
    if (!host_launches_parse(&arena, text, &launches)) {
        char *units[] = {strsep(&text, "\f"), strsep(&text, "\f"), text};
        launches = host_read(&arena, units, units[2] ? 3 : units[1] ? 2 : 1);
    }
    use(&arena, &launches);
    arena_free(&arena);
    return 0;
}
