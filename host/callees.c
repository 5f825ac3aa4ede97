#include "host/callees.h"

#include "analysis/ir/graph.h"
#include "host/library.h"
#include "support/toolkit.h"

#include <string.h>

static bool is_in_namespace(const char *name, const char *space)
{
    return starts_with(name, "_Z") && starts_with(name + 2 + strspn(name + 2, "ZNKL"), space);
}

bool is_from_cccl(const char *name)
{
    return is_in_namespace(name, "3cub") || is_in_namespace(name, "6thrust");
}

static void mention(struct reader *reader, struct map *seen, label_id from, label_id to)
{
    if (!to || reader_label(reader, to)->kind == LABEL_CODE ||
        (*map_slot(reader->world.arena, seen, pair_key(from, to)))++)
        return;
    vec_push(reader->world.arena, &reader->callees[from].mentions, to);
    reader->callees[to].is_mentioned |= from != to;
}

static void find_mentions(struct reader *reader, struct map *seen, label_id id)
{
    const struct host_label *label = reader_label(reader, id);
    vec_each (datum, &label->data) {
        mention(reader, seen, id, datum->label);
        reader->callees[datum->label].is_written = true;
    }
    for (uint32_t at = label->first; label->kind == LABEL_FUNCTION && at < label->end; at++) {
        const struct x86_instruction *instruction = &reader->assembly.code.items[at];
        for (unsigned i = 0; i < instruction->operand_count; i++) {
            const struct x86_operand *operand = &instruction->operands[i];
            mention(reader, seen, id, operand->label);
            bool is_read = operand->kind == X86_MEMORY && instruction->operation != X86_LEA &&
                           (i + 1U < instruction->operand_count || instruction->operation == X86_COMPARE);
            reader->callees[operand->label].is_written |= !is_read;
        }
    }
}

static bool *find_launchers(struct reader *reader, const struct graph *mentions)
{
    struct arena *arena = reader->world.arena;
    bool *marks = arena_array(arena, bool, mentions->count);
    VEC(label_id) work = {0};
    for (label_id id = 1; id < mentions->count; id++)
        if (reader->callees[id].model && reader->callees[id].model->launches)
            vec_push(arena, &work, id);
    while (work.count) {
        struct ids users = mentions->predecessors[vec_pop(&work)];
        for (uint32_t i = 0; i < users.count; i++) {
            if (!marks[users.items[i]]) {
                marks[users.items[i]] = true;
                vec_push(arena, &work, users.items[i]);
            }
        }
    }
    return marks;
}

void callees_find(struct reader *reader)
{
    struct arena *arena = reader->world.arena;
    uint32_t count = reader->assembly.labels.count;
    reader->callees = arena_array(arena, struct callee, count);
    reader->is_library_file = arena_array(arena, bool, reader->assembly.files.count);
    for (uint32_t i = 0; i < reader->assembly.files.count; i++) {
        const char *file = reader->assembly.files.items[i];
        reader->is_library_file[i] = !file || is_toolkit_code(file);
    }
    struct map seen = {0};
    VEC(struct edge) edges = {0};
    for (label_id id = 1; id < count; id++) {
        const struct host_label *label = reader_label(reader, id);
        struct callee *callee = &reader->callees[id];
        callee->model = library_find(label->name, label->kind != LABEL_ELSEWHERE);
        if (!callee->model)
            find_mentions(reader, &seen, id);
        vec_each (to, &callee->mentions)
            vec_push(arena, &edges, (struct edge){id, *to});
    }
    struct graph mentions = graph_from_edges(arena, count, edges.items, edges.count);
    const bool *launches = find_launchers(reader, &mentions);
    for (label_id id = 1; id < count; id++) {
        const struct host_label *label = reader_label(reader, id);
        reader->callees[id].launches = launches[id] && !is_from_cccl(label->name);
        /* Code that is not read may call a linked file's functions too, and so set up its private variables. */
        if (label->is_writable && (label->is_exported || (label->unit && reader->callees[id].is_written)))
            vec_push(arena, &reader->exported_variables, id);
    }
}

void callee_forget_variables(struct reader *reader, struct state *state, label_id function)
{
    struct world *world = &reader->world;
    struct map seen = {0};
    VEC(label_id) work = {0};
    vec_push(world->arena, &work, function);
    while (work.count) {
        label_id id = vec_pop(&work);
        if (reader_label(reader, id)->is_writable && reader->callees[id].is_written)
            state_write(world, state, id, unknown_cell(world, 0, FAR_OFFSET));
        vec_each (next, &reader->callees[id].mentions)
            if (!(*map_slot(world->arena, &seen, *next))++)
                vec_push(world->arena, &work, *next);
        world->work++;
    }
}
