/* A file's launches as text, for the cache. The format is private to one build of the program. */
#ifndef PTXLINT_HOST_STORED_H
#define PTXLINT_HOST_STORED_H

#include "host/host.h"

/* Goes up with each change to the format or to what the reader finds. */
enum { HOST_READER_VERSION = 6 };

/* The caller's to free. */
char *host_launches_text(const struct host_launches *launches);

/* False, with no launches, if the text is not what `host_launches_text` writes. */
bool host_launches_parse(struct arena *arena, const char *text, struct host_launches *launches);

#endif
