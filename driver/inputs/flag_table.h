/* The flags of nvcc, GCC and clang that need more than passing on. */
#ifndef PTXLINT_DRIVER_INPUTS_FLAG_TABLE_H
#define PTXLINT_DRIVER_INPUTS_FLAG_TABLE_H

#include <stdbool.h>

enum treatment {
    FLAG_DROP,     /* it asks for another product, is fatal beside -ptx, or has no bearing on the PTX */
    FLAG_HARMLESS, /* passed on, whoever gives it */
    FLAG_TEXT,     /* its value is any text, such as a macro */
    FLAG_STANDARD,
    FLAG_INCLUDE_FOLDER,
    FLAG_INCLUDE_FILE,
    FLAG_DEBUG, /* only its macro is kept */
    FLAG_RELOCATABLE,
    FLAG_LANGUAGE,
    FLAG_ARCH,      /* the last counts */
    FLAG_MORE_ARCH, /* they add up */
    FLAG_GENCODE,
    FLAG_OPTIONS_FILE,
    FLAG_HOST_COMPILER,
    FLAG_HOST_WORDS, /* a list of flags for the host compiler or its preprocessor */
    FLAG_NEXT_WORD,  /* it only says which part of the compiler the next word is for */
    FLAG_TOOL_WORDS, /* flags for a part of nvcc */
};

enum value_form {
    NO_VALUE,
    VALUE,        /* after "=", or in the next word */
    JOINED_VALUE, /* may also follow at once, as in -Iinclude */
    NUMBER,       /* likewise, if it is a number, as in -t4 */
    ANY_ENDING,   /* the name is only the start of the word */
};

struct flag {
    const char *name, *long_name;
    enum value_form form;
    enum treatment treatment;
    bool is_hosts_alone; /* nvcc has no such flag, so it goes through -Xcompiler */
};

struct flag_match {
    const struct flag *flag; /* NULL if the word is in no table */
    const char *value;       /* NULL if it is the next word */
};

struct flag_match match_nvcc_flag(const char *word);
struct flag_match match_host_flag(const char *word);

#endif
