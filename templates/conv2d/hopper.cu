/* The hopper main loop, with the reader that gathers an operand from X, which must come first. */

#include "gather_lines.cu"
#include "../gemm/hopper/kernel.cu"
