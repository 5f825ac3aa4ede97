/* Models of the CUDA functions that do not launch. Each call is taken to succeed. */
#ifndef PTXLINT_HOST_RUNTIME_H
#define PTXLINT_HOST_RUNTIME_H

#include "host/call.h"

void runtime_succeed(struct host_call *call);
void runtime_register(struct host_call *call);

/* With -rdc, a file hands the function that registers its kernels to code that the device link makes. */
void runtime_register_later(struct host_call *call);

void runtime_get_kernel(struct host_call *call);
void runtime_allocate(struct host_call *call);
void runtime_allocate_rows(struct host_call *call);
void runtime_map_pointer(struct host_call *call);
void runtime_get_properties(struct host_call *call);
void runtime_get_attribute(struct host_call *call);
void runtime_get_function_attributes(struct host_call *call);
void runtime_get_entry_point(struct host_call *call);
void runtime_encode_tensor_map(struct host_call *call);

/* Writes all of what its first argument points to. */
void runtime_fill_first(struct host_call *call);

/* Writes a handle or a number behind any of its arguments. */
void runtime_set_results(struct host_call *call);

#endif
