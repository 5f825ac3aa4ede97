/* What libFuzzer asks of a target, and what the targets share. */
#ifndef PTXLINT_TESTS_FUZZ_TARGET_H
#define PTXLINT_TESTS_FUZZ_TARGET_H

#include "driver/check.h"

#include <stdio.h>

/* NOLINTBEGIN(readability-identifier-naming): these names are libFuzzer's */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t limit, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t limit);
/* NOLINTEND(readability-identifier-naming) */

/* A small kernel with one finding, for the targets whose input is not PTX. */
extern const struct span faulty_kernel;

/* A stream that takes anything and keeps nothing. */
FILE *open_sink(void);

/* The path of a file in memory that holds the bytes, until the next call. */
const char *path_with(const uint8_t *bytes, size_t length);

/* Does all that the program does with one PTX text, and writes the report in the format that `choice` picks. */
void check_and_report(const struct settings *settings, struct span ptx, size_t choice);

#endif
