/* What happens to a result between its sum and its store. epilogue.cl is the kernels' side. */
#ifndef GT_EPILOGUE_H
#define GT_EPILOGUE_H

#include "activation.h"
#include "recipe.h"

/* As in epilogue.cl. */
typedef enum { GT_NO_BIAS, GT_BIAS_BY_COLUMN, GT_BIAS_BY_ROW } gt_bias;

typedef struct {
    gt_bias bias;
    gt_activation activation;
} gt_epilogue;

static inline bool gt_has_epilogue(const gt_epilogue *epilogue) {
    return epilogue->bias != GT_NO_BIAS || epilogue->activation != GT_NO_ACTIVATION;
}

/* For the program added last. */
static inline void gt_define_epilogue(gt_recipe *recipe, const gt_epilogue *epilogue) {
    gt_define(recipe, "BIAS", epilogue->bias);
    gt_define(recipe, "ACTIVATION", epilogue->activation);
}

#endif
