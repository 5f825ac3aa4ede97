#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
enum { RED_ZONE = 16 }; /* bytes left poisoned after each allocation */
#else
enum { RED_ZONE = 0 };
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
#endif

enum { FIRST_CHUNK = 4 << 10, LARGEST_CHUNK = 1 << 20, ALIGNMENT = alignof(max_align_t) };

struct arena_chunk {
    struct arena_chunk *next;
    size_t size;
    alignas(ALIGNMENT) char bytes[];
};

static struct arena_chunk *take_spare(struct arena *arena, size_t size)
{
    for (struct arena_chunk **link = &arena->spare; *link; link = &(*link)->next) {
        struct arena_chunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->next;
            return chunk;
        }
    }
    return NULL;
}

static void free_chunks(struct arena_chunk *chunk)
{
    while (chunk) {
        struct arena_chunk *next = chunk->next;
        free(chunk);
        chunk = next;
    }
}

static void add_chunk(struct arena *arena, size_t needed)
{
    struct arena_chunk *chunk = take_spare(arena, needed);
    if (!chunk) {
        /* The spares are all too small. Keeping them would let a long-lived arena grow without bound. */
        free_chunks(arena->spare);
        arena->spare = NULL;

        size_t size = arena->used ? 2 * arena->used->size : FIRST_CHUNK;
        size = size > LARGEST_CHUNK ? LARGEST_CHUNK : size;
        size = size < needed ? needed : size;
        chunk = malloc(sizeof *chunk + size);
        if (!chunk)
            out_of_memory();
        chunk->size = size;
    }
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    chunk->next = arena->used;
    arena->used = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4)
        out_of_memory();
    size_t rounded = (bytes + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || rounded > (size_t)(arena->end - arena->next))
        add_chunk(arena, rounded);
    void *memory = arena->next;
    arena->next += rounded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    return memset(arena_alloc(arena, count, size), 0, count * size);
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(arena_alloc(arena, length + 1, 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        out_of_memory();
    char *text = arena_alloc(arena, (size_t)length + 1, 1);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_reset(struct arena *arena)
{
    while (arena->used) {
        struct arena_chunk *chunk = arena->used;
        arena->used = chunk->next;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    arena->next = arena->end = NULL;
}

void arena_free(struct arena *arena)
{
    free_chunks(arena->used);
    free_chunks(arena->spare);
    *arena = (struct arena){0};
}

/* Other threads may be running, so nothing is flushed or torn down. The lock keeps them from saying it too. */
void out_of_memory(void)
{
    flockfile(stderr);
    fputs("ptxlint: error: out of memory\n", stderr);
    _exit(2);
}
