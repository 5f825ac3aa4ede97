#include "analysis/ledger/assumptions.h"

const struct assumption_text assumptions[ASSUMPTION_COUNT] = {
#define ASSUMPTION(name, id, unless, ...) [ASSUME_##name] = {id, unless},
#include "analysis/ledger/assumptions.def"
#undef ASSUMPTION
};
