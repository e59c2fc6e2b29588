/* The databases as commands open them. */
#ifndef GT_STORED_H
#define GT_STORED_H

#include "arguments.h"
#include "trials.h"

/* Unlike the library, these commands report a database that cannot be read. */
gt_status gt_stored_open(gt_db *db, const char *path);

/* Narrows by --op and --device, where given. The filter points into `device`. */
gt_status gt_stored_filter(const gt_arguments *arguments, gt_device *device, gt_record *filter);

/* A gt_speller. Where this build knows the configuration, it is gt_config_text's, with every
 * default spelled out. Elsewhere it is the same words, sorted. */
const char *gt_stored_spelling(const gt_record *record, char text[static GT_SPELLING_SIZE]);

/* Whether a listing includes an objective's rows: it has all, unless --objective names one. */
bool gt_stored_is_listed(const gt_arguments *arguments, gt_objective objective);

#endif
