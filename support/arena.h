/* Memory that is handed out in pieces and given back all at once. */
#ifndef PTXLINT_SUPPORT_ARENA_H
#define PTXLINT_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Ready for use when zeroed. One thread uses an arena at a time. */
struct arena {
    struct arena_chunk *used;  /* newest first */
    struct arena_chunk *spare; /* kept by arena_reset */
    char *next, *end;
};

/* Says so and ends the process with status 2, so that no allocation needs checking. */
_Noreturn void out_of_memory(void);

/* Uninitialised, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_zeroed(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
#define arena_new(arena, type) ((type *)arena_zeroed(arena, 1, sizeof(type)))
#define arena_array(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

char *arena_strndup(struct arena *arena, const char *text, size_t length);
char *arena_strdup(struct arena *arena, const char *text);
char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
char *arena_vprintf(struct arena *arena, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* Forgets every allocation but keeps the pages, which saves faulting them in again. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#endif
