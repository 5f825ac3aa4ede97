/* What an address points into, through arithmetic, `cvta`, selects and phis. */
#ifndef PTXLINT_ANALYSIS_FACTS_PROVENANCE_H
#define PTXLINT_ANALYSIS_FACTS_PROVENANCE_H

#include "analysis/ir/kernel.h"

/* How sure it is that a value is an address. In a sum, the surer term is the pointer and the other the offset. */
enum __attribute__((packed)) certainty {
    NOT_AN_ADDRESS,
    MAY_BE_ADDRESS, /* a parameter or a loaded word of an address's width */
    GLOBAL_ADDRESS, /* by `cvta` or `.ptr` */
    OBJECT_ADDRESS,
};

struct provenance {
    value_id root; /* the ADDRESS, PARAM, EXTERNAL or RESULT that it is an offset from; NO_VALUE if one of several */
    enum certainty certainty;
    enum space space; /* GENERIC if it could be any */
};

/* Indexed by value. */
const struct provenance *find_provenance(const struct kernel *kernel);

/* The variable that a root is the address of, or NULL. */
const struct variable *root_variable(const struct kernel *kernel, value_id root);

#endif
