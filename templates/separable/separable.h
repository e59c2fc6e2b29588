/* Y = a vertical and then a horizontal filter slid over the images X: conv2d with their outer
 * product, for R + S terms in place of R x S. */
#ifndef GT_SEPARABLE_H
#define GT_SEPARABLE_H

#include "../conv2d/conv2d.h"

enum { SEPARABLE_X, SEPARABLE_VERTICAL, SEPARABLE_HORIZONTAL, SEPARABLE_Y };

extern const gt_op gt_separable;

/* The separable problem with the fields of a conv2d one, not yet resolved. False if that uses a
 * field or a type which this op lacks. */
bool gt_separable_from_conv2d(const gt_problem *conv2d, gt_problem *separable);

/* Of a resolved problem. */
gt_layer gt_separable_layer(const gt_problem *problem);

/* Appends the arguments for common.cl's FILTER_PARAMETERS, whose INDEX is an int or a long. */
void gt_separable_add_arguments(gt_launch *launch, const gt_layer *layer, gt_argument_kind index);

gt_status gt_separable_on_host(const gt_problem *problem, const gt_host_data *data, int part,
                               int parts);

#endif
