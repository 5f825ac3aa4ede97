/* Which files are not the user's own. PTX may come from another machine, so only the path can tell. */
#ifndef PTXLINT_SUPPORT_TOOLKIT_H
#define PTXLINT_SUPPORT_TOOLKIT_H

#include <stdbool.h>

/* An installed header of the toolkit or the system. Findings do not point into it, and its includes are not followed.
 */
bool is_system_header(const char *path);

/* That, or the toolkit's code inside a project. It launches nothing unless the user's code calls it. */
bool is_toolkit_code(const char *path);

#endif
