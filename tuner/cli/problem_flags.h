/* The flags that describe a problem, as its fields. */
#ifndef GT_PROBLEM_FLAGS_H
#define GT_PROBLEM_FLAGS_H

#include "arguments.h"

bool gt_is_size_flag(const gt_given_flag *flag);

/* Applies the problem's flags, in order, but not --size. */
gt_status gt_read_fields(const gt_arguments *arguments, gt_problem *problem);

/* A new problem that only the flags describe, but for its --size. */
gt_status gt_read_problem(const gt_arguments *arguments, const gt_op *op, gt_problem *problem);

/* Sets a size, unless another flag sets one of its fields otherwise. */
gt_status gt_set_size(const gt_arguments *arguments, gt_problem *problem, const char *size);

/* Whether one of the sizes that have no default was given by its own name, as with --m. */
bool gt_has_own_size(const gt_problem *problem);

/* For flags that apply to several ops: refuses a value that none of them takes. */
gt_status gt_check_problem_flags(const gt_arguments *arguments);

#endif
