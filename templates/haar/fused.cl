/* The `fused` variant. INVERSE chooses one of its two kernels. */

#include "fused_forward.cl"
#include "fused_inverse.cl"
