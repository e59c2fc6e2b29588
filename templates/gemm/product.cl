/* What a kernel needs to compute a product: how to read its operands, and how to write C. */
#pragma once

#include "operands.cl"
#include "output.cl"
