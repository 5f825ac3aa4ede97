/* From a draw to the launch that the search takes, and to words. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_CONCRETE_H
#define PTXLINT_ANALYSIS_LAUNCH_CONCRETE_H

#include "analysis/launch/draws.h"

enum drawn_parts {
    PARTS_FIXED, /* only the constants */
    PARTS_TIED,  /* also those that share a symbol with another part or a condition: the search picks the rest better */
};

struct concrete_launch {
    struct launch launch;
    symbol_set sources;             /* of the parts that it has */
    uint64_t hash;                  /* equal where the search would do the same */
    const struct launch_site *site; /* or NULL */
};

/* What `given` says of parameters that the kernel does not read, and its promises, are kept. */
struct concrete_launch concrete_launch(struct arena *arena, const struct draw *draw, enum drawn_parts parts,
                                       const struct launch *given);

/* "n = 1000, width = 64": the symbols used, and the named arguments that they fix, less those `told` already. Empty if
 * there are none. */
const char *draw_text(struct arena *arena, const struct draw *draw, symbol_set used, const struct param_value *told,
                      uint32_t told_count);

/* "n and width", or `otherwise` if none of the symbols has a name. */
const char *symbols_text(struct arena *arena, const struct draw *draw, symbol_set symbols, const char *otherwise);

#endif
