/* Models of the ways to launch a kernel. */
#ifndef PTXLINT_HOST_LAUNCHES_H
#define PTXLINT_HOST_LAUNCHES_H

#include "host/call.h"

/* `<<<>>>` pushes its configuration and calls the kernel's stub, which pops it and launches. */
void launch_push(struct host_call *call);
void launch_pop(struct host_call *call);

void launch_kernel(struct host_call *call);
void launch_configured(struct host_call *call);
void launch_graph_node(struct host_call *call);

/* Whether the call is that of a stub in another file. If so, the launch is recorded. */
bool launch_elsewhere(struct host_call *call, label_id function);

#endif
