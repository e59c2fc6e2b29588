/* The activation that ACTIVATION names by its row in activation.h's table. NaN stays NaN. */
#pragma once

#include "types.cl"

INLINE T activate(T x) {
#if ACTIVATION == 0 /* none */
    return x;
#elif ACTIVATION == 1 && defined(IS_I32) /* relu; T is unsigned */
    return (int)x < 0 ? 0 : x;
#elif ACTIVATION == 1
    return x < 0 ? 0 : x;
#else
#error this activation has no kernel code
#endif
}
