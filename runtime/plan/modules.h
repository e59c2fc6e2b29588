/* The programs that a context has loaded. Each stays as long as the context, since a captured graph
 * may name its kernels. */
#ifndef GT_MODULES_H
#define GT_MODULES_H

#include "context.h"

/* The program's module: the one already loaded, else from the cache, else newly compiled. Threads
 * compile different programs at once, and wait for each other if they want the same. */
gt_status gt_module_load(gputune_context *context, const gt_program *program, uint64_t hash,
                         bool may_compile, void **module);

/* Whether it is loaded, or some thread is at it. */
bool gt_module_is_known(gputune_context *context, uint64_t hash);

void gt_modules_unload(gputune_context *context);

/* Makes sure that the cache holds the program, without loading it. */
gt_status gt_precompile(gt_device *device, const char *cache, const gt_program *program);

#endif
