/* The steps before and after the levels, as one program. No tuned parameter changes it. */

#include "noise.cl"
#include "stretch.cl"
