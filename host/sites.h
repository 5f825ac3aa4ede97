/* Turns a launch, as the reader meets it, into a site that stands by itself. */
#ifndef PTXLINT_HOST_SITES_H
#define PTXLINT_HOST_SITES_H

#include "host/reader.h"

struct sighted_field {
    uint32_t index, offset;
    expr_id value;
};

/* Its expressions are the reader's. */
struct sighting {
    struct host_place place;
    expr_id block[AXES], grid[AXES], cluster[AXES], dynamic_shared;
    VEC(struct sighted_field) fields;
    bool is_by_word;
};

/* A site that has been recorded before is not recorded again. */
void site_record(struct reader *reader, const struct sighting *sighting, label_id kernel, path_id path);

#endif
