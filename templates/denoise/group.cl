/* A lone work-item shares nothing. Its arrays are private, so that it runs on any device. */
#pragma once

#include "../core/types.cl"

#ifdef __CUDACC__
#define ATOMIC_ADD atomicAdd
#else
#define ATOMIC_ADD atomic_add
#endif

#if ITEMS == 1
#undef SHARED
#undef SHARED_ARRAY
#undef BARRIER
#define SHARED
#define SHARED_ARRAY(type, name, count) type name[count]
#define BARRIER()
#define SHARED_ADD(to, value) (*(to) += (value))
#else
#define SHARED_ADD ATOMIC_ADD
#endif
