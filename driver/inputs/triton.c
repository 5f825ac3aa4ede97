#include "driver/inputs/triton.h"

#include "reports/json.h"

#include <string.h>

/* The block is left to the PTX's own .reqntid, which also counts the warps that specialisation adds. */
struct launch triton_launch(struct arena *arena, const char *ptx_path)
{
    if (!ends_with(ptx_path, ".ptx"))
        return (struct launch){0};
    const char *path = arena_printf(arena, "%.*s.json", (int)(strlen(ptx_path) - strlen(".ptx")), ptx_path);
    struct json_file file = is_regular_file(path) ? json_file_open(arena, path, MAX_JSON_BYTES) : (struct json_file){0};
    json_int_t shared = 0, warps = 0;
    bool is_tritons = json_unpack(file.document, "{s:I, s:I}", "shared", &shared, "num_warps", &warps) == 0;
    json_file_close(&file);
    if (!is_tritons || shared < 0 || shared > UINT32_MAX)
        return (struct launch){0};
    return (struct launch){.has_dynamic_shared = true, .dynamic_shared = (uint32_t)shared};
}
