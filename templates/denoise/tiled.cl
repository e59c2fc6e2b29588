/* The levels' kernels, as one program. Start at levels.cl. */

#include "halve.cl"
#include "thresholds.cl"
#include "rebuild.cl"
