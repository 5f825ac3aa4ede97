/* Reads and writes the contents of an area. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_WORDS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_WORDS_H

#include "analysis/engine/machine/conflicts.h"

#include <string.h>

/* That of a word which the run has not computed. */
enum { MADE_UP = FROM_DATA | FROM_STAND_IN };

struct word {
    uint64_t number;
    origin_set origin;
    undefined_id undefined;
    bool written; /* if only in part */
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied to and from a GPU's bytes as they are");

/* The fixed sizes compile to single moves. */
static inline uint64_t get_number(const uint8_t *bytes, uint32_t size)
{
    uint16_t half;
    uint32_t word;
    uint64_t number = 0;
    switch (size) {
    case sizeof half: return *(uint16_t *)memcpy(&half, bytes, sizeof half);
    case sizeof word: return *(uint32_t *)memcpy(&word, bytes, sizeof word);
    case sizeof number: return *(uint64_t *)memcpy(&number, bytes, sizeof number);
    default:
        for (uint32_t i = 0; i < size && i < sizeof number; i++)
            number |= (uint64_t)bytes[i] << 8 * i;
        return number;
    }
}

static inline void put_number(uint8_t *bytes, uint32_t size, uint64_t number)
{
    switch (size) {
    case sizeof(uint16_t): memcpy(bytes, &number, sizeof(uint16_t)); break;
    case sizeof(uint32_t): memcpy(bytes, &number, sizeof(uint32_t)); break;
    case sizeof(uint64_t): memcpy(bytes, &number, sizeof(uint64_t)); break;
    default:
        for (uint32_t i = 0; i < size && i < sizeof number; i++)
            bytes[i] = (uint8_t)(number >> 8 * i);
    }
}

static inline struct word read_word(const struct area *area, uint32_t offset, uint32_t size)
{
    uint32_t granule = offset >> area->shift;
    struct word word = {get_number(&area->bytes[offset], size), area->origins[granule], area->undefined[granule],
                        area->written[granule]};
    while (++granule <= (offset + size - 1) >> area->shift) {
        word.origin |= area->origins[granule];
        word.undefined = word.undefined ? word.undefined : area->undefined[granule];
        word.written |= area->written[granule];
    }
    return word;
}

/* A granule may hold several elements of a vector, and then the later ones add to what the first has said. */
static inline void write_word(struct area *area, uint32_t offset, uint32_t size, struct word word)
{
    put_number(&area->bytes[offset], size, word.number);
    area->stored_origins |= word.origin;
    bool adds = (offset & ((1U << area->shift) - 1)) != 0;
    for (uint32_t granule = offset >> area->shift; granule <= (offset + size - 1) >> area->shift; granule++) {
        area->origins[granule] = adds ? area->origins[granule] | word.origin : word.origin;
        area->undefined[granule] = adds && !word.undefined ? area->undefined[granule] : word.undefined;
    }
}

static inline uint64_t made_up_number(uint32_t time, uint32_t offset, uint64_t mask)
{
    return scramble(pair_key(time, offset)) & mask;
}

static inline uint32_t element_bytes(const struct touch *touch)
{
    uint32_t count = touch->access->data.count;
    return count && touch->size % count == 0 ? touch->size / count : touch->size % 4 ? 1 : 4;
}

#endif
