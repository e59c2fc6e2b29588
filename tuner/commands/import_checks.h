/* What a row must be to come in by import. These hold for reports and for databases alike, so
 * whatever came in can be exported and imported again. */
#ifndef GT_IMPORT_CHECKS_H
#define GT_IMPORT_CHECKS_H

#include "break_even.h"
#include "status.h"

enum { GT_REPORT_LIMIT_MIB = 256 };

gt_status gt_check_record(const gt_record *record, gt_table table);
gt_status gt_check_break_even(const gt_break_even *row);

#endif
