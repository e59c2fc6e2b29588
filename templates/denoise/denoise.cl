/* All the kernels of denoising, as one program. */

#include "select.cl"
#include "noise.cl"
#include "shrink.cl"
#include "finish.cl"
