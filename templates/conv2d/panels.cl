/* The CPU's main loop, with the packing that gathers an operand from X, which must come first. */

#include "gather_panels.cl"
#include "../gemm/cpu/kernel.cl"
