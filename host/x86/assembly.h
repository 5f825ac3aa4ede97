/* The code and data of some files of assembly, as GCC and Clang write it for x86-64. */
#ifndef PTXLINT_HOST_X86_ASSEMBLY_H
#define PTXLINT_HOST_X86_ASSEMBLY_H

#include "host/x86/instruction.h"
#include "support/map.h"

enum label_kind { LABEL_ELSEWHERE, LABEL_CODE, LABEL_FUNCTION, LABEL_DATA };

/* A number or an address of at most 8 bytes, or any number of zeros. */
struct datum {
    int64_t offset, bytes;
    label_id label;
    int64_t number;
};

struct host_label {
    const char *name;
    enum label_kind kind;
    label_id alias_of;
    bool is_function, is_exported, is_weak, is_writable;
    bool is_contested;      /* two files but the first define it, so they cannot both be in the program */
    uint32_t unit;          /* the file that defines it, from 0 */
    uint32_t first, end;    /* instructions; only a function has an end */
    VEC(struct datum) data; /* in order; the bytes between them are unknown */
    const char *string;     /* the text that the data starts with, or NULL */
};

struct assembly {
    VEC(struct host_label) labels; /* from 1 */
    VEC(struct x86_instruction) code;
    VEC(label_id) constructors;
    string_list files;
    struct map label_ids;
    bool is_x86_64;
};

/* Any texts give some assembly. They are cut into lines in place, and linked by the names that they export. */
struct assembly assembly_read(struct arena *arena, char *const *texts, uint32_t count);

/* 0 if there is none, or if it is private to one of several files. */
label_id assembly_find(const struct assembly *assembly, const char *name);

#endif
