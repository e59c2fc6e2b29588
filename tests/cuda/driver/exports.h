/* What the fake libcuda.so.1 exports. */
#ifndef FAKE_EXPORTS_H
#define FAKE_EXPORTS_H

#include "cuda_driver.h"

#pragma GCC visibility push(default)
#define PROTOTYPE(name, parameters) int name parameters;
CUDA_FUNCTIONS(PROTOTYPE)
/* For tests that play an application with a context of its own. */
int cuCtxCreate_v2(void **handle, unsigned flags, int device);
int cuCtxDestroy_v2(void *handle);
/* One of the counts that README.md lists, or -1. */
long fake_cuda_count(const char *name);
/* The function that FAKE_CUDA_FAIL last failed, or NULL if none since this was last asked. */
const char *fake_cuda_failed_call(void);
#pragma GCC visibility pop

#endif
