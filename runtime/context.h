/* A context is an open device with the programs loaded on it. */
#ifndef GT_CONTEXT_H
#define GT_CONTEXT_H

#include "device.h"
#include "paths.h"

#include <pthread.h>
#include <stdatomic.h>

struct gputune_context {
    gt_device device;
    gt_paths paths;
    atomic_int holders;   /* the caller and each plan */
    pthread_mutex_t lock; /* over `modules` and `recent_plans` */
    struct gt_module *modules;
    struct gt_plan_cache *recent_plans;
};

gt_status gt_context_open(gputune_context **context, const gt_device_info *info,
                          const gt_paths *paths);
gt_status gt_context_adopt(gputune_context **context, const gt_backend *backend, void *native,
                           const gt_paths *paths);
void gt_context_retain(gputune_context *context);
void gt_context_release(gputune_context *context);

/* The program's module: the one already loaded, else from the cache, else newly compiled. It stays
 * loaded until gt_context_unload. */
gt_status gt_context_load(gputune_context *context, const gt_program *program, bool may_compile,
                          void **module);

/* Unloads every module. No plan of the context may exist. */
void gt_context_unload(gputune_context *context);

/* Makes sure that the cache holds the program, without loading it. */
gt_status gt_precompile(gt_device *device, const char *cache, const gt_program *program);

#endif
