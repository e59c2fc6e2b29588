/* The tiled main loop, with the reader that gathers an operand from X, which must come first. */

#include "gather_tiles.cl"
#include "../gemm/tiled/kernel.cl"
