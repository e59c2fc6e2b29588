#ifndef GT_TUNE_TABLE_H
#define GT_TUNE_TABLE_H

#include "session.h"

/* Prints each variant's best, the count of trials, and where the winner went. */
void gt_print_tune_table(const gt_session *session);

#endif
