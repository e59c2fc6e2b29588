/* Which layer of a tensor map a matrix of the batch starts at. With two levels of strides, a layer
 * is their greatest common divisor, so layers may overlap, and most go unused. */
#pragma once

#include "../batch.cl"

struct map_layers {
    int step; /* from one matrix's planes to the next one's: 0 if they share them */
    uint inner_batch;
    int outer_step;

    template <bool two_levels> __device__ int of(int matrix) const {
        return two_levels ? IN_LEVELS(matrix, inner_batch, step, outer_step) : matrix * step;
    }
};

/* A kernel's parameters for them, and their value. */
#define LAYER_PARAMETERS(two_levels, name) PASTE(LAYER_PARAMETERS_, two_levels)(name)
#define LAYER_PARAMETERS_0(name) int name##_step
#define LAYER_PARAMETERS_1(name) int name##_step, uint name##_inner_batch, int name##_outer_step
#define LAYERS(two_levels, name) PASTE(LAYERS_, two_levels)(name)
#define LAYERS_0(name) map_layers{name##_step}
#define LAYERS_1(name) map_layers{name##_step, name##_inner_batch, name##_outer_step}
