#include "tests/fuzz/target.h"

#include "reports/format.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static const char faulty_text[] = ".version 8.0\n.target sm_90\n"
                                  ".entry k(.param .u32 n) {\n"
                                  ".reg .b32 %r<3>; .shared .b32 s[64];\n"
                                  "mov.u32 %r1, %tid.x; ld.param.u32 %r2, [n]; mad.lo.u32 %r2, %r2, 4, s;\n"
                                  "st.shared.u32 [%r2], %r1; st.shared.u32 [s+2], %r1;\n"
                                  "}\n";

const struct span faulty_kernel = {faulty_text, sizeof faulty_text - 1};

FILE *open_sink(void)
{
    FILE *sink = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    if (!sink)
        abort();
    return sink;
}

const char *path_with(const uint8_t *bytes, size_t length)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) != 0 || pwrite(file, bytes, length, 0) != (ssize_t)length)
        abort();
    return path;
}

void check_and_report(const struct settings *settings, struct span ptx, size_t choice)
{
    struct report *report = check_inputs(settings, &(struct input){.path = "input.ptx", .text = ptx}, 1);
    struct arena arena = {0};
    struct output output = {.stream = open_sink(), .arena = &arena, .stats = true};
    write_problems(&output, report);
    formats[choice % format_count].write(&output, report);
    fclose(output.stream);
    arena_free(&arena);
    report_free(report);
}
