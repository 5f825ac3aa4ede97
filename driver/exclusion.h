/* Which findings a configuration's `exclude` hides. */
#ifndef PTXLINT_DRIVER_EXCLUSION_H
#define PTXLINT_DRIVER_EXCLUSION_H

#include "driver/settings/configuration.h"

/* Only a fault of the excluded code's own. One that the code which calls it may have caused is the user's. */
bool is_excluded_finding(const struct config *config, const struct finding *finding);

#endif
