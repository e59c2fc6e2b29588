/* The mma main loop, with the reader that gathers an operand from X, which must come first. */

#include "gather_lines.cu"
#include "../gemm/mma/kernel.cu"
