#include "driver/inputs/load.h"

#include "driver/inputs/binary.h"
#include "driver/inputs/cuda.h"
#include "driver/inputs/progress.h"
#include "driver/inputs/triton.h"
#include "grammar/parse.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int read_input(const struct input *input, struct buffer *buffer)
{
    if (!input->text.start && input_is_stdin(input))
        return read_descriptor(STDIN_FILENO, MAX_TEXT_BYTES, buffer);
    if (!input->text.start)
        return read_file(input->path, MAX_TEXT_BYTES, buffer);
    if (input->text.length > MAX_TEXT_BYTES)
        return EFBIG;
    *buffer = (struct buffer){calloc(input->text.length + 1, 1), input->text.length};
    if (!buffer->bytes)
        out_of_memory();
    memcpy(buffer->bytes, input->text.start, buffer->length);
    return 0;
}

/* A syntax error quotes its line, and a link that came with a repository can lead anywhere. */
static bool is_disguised(const struct ptx_text *text)
{
    return ends_with(text->name, ".ptx") && !ends_with(text->absolute, ".ptx") &&
           !strstr(text->buffer.bytes, ".target");
}

static struct loaded_input load_ptx(struct arena *arena, const struct input *input)
{
    struct loaded_input loaded = {0};
    struct ptx_text text = {.name = "<stdin>", .folder = "."};
    if (!input_is_stdin(input))
        text = (struct ptx_text){input->path, path_absolute(arena, input->path), path_folder(arena, input->path)};

    int error = read_input(input, &text.buffer);
    const char *objection =
        error ? describe_read_error(arena, error, MAX_TEXT_BYTES) : why_not_text(text.buffer.bytes, text.buffer.length);
    if (!error && !objection && is_disguised(&text))
        objection = "it is a link to a file that is not PTX";
    if (objection) {
        vec_push(arena, &loaded.errors, (struct problem){text.name, 0, objection});
        free(text.buffer.bytes);
    } else {
        text.launch = triton_launch(arena, input->path);
        vec_push(arena, &loaded.texts, text);
    }
    return loaded;
}

struct loaded_input input_load(struct arena *arena, struct workshop *workshop, const struct input *input)
{
    const struct settings *settings = workshop->settings;
    bool needs_dump = !input->compilation && input_is_on_disk(input) && is_binary(input->path);
    progress_step(settings->progress, "checking", input->path, input->compilation || needs_dump);
    if (input->compilation)
        return cuda_load(arena, workshop, input);
    return needs_dump ? binary_load(arena, settings, input->path) : load_ptx(arena, input);
}
