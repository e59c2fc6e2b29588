/* Reading the members of a T1 file. A failure names the member, by its path from the top. */
#ifndef GT_MEMBERS_H
#define GT_MEMBERS_H

#include "kernel.h"

#include <cjson/cJSON.h>

/* What snapshot.c adds: at the top, and to arguments whose data is in a file. */
#define GT_RESOLVED "Resolved"
#define GT_DATA_BYTES "DataBytes"

typedef struct {
    const cJSON *json; /* NULL if it is absent or null */
    char path[120];
} gt_member_at;

gt_member_at gt_child(const gt_member_at *object, const char *name);
gt_member_at gt_item(const gt_member_at *list, int index);

#define gt_fail_at(at, format, ...) gt_fail(GT_INVALID, "%s" format, (at)->path, ##__VA_ARGS__)

gt_status gt_need_member(const gt_member_at *at);
gt_status gt_need_object(const gt_member_at *at);

/* An absent list is empty. */
gt_status gt_need_list(const gt_member_at *at, int most, int *count);

/* The rest read the member `name` of an object. If it is absent they leave the result as it is,
 * and fail if that is NULL or negative. */
gt_status gt_read_text_member(const gt_member_at *object, const char *name, const char **text);
gt_status gt_read_choice_member(const gt_member_at *object, const char *name,
                                const char *const *choices, int *index);
gt_status gt_read_number_member(const gt_member_at *object, const char *name, double *number);

/* The variables that a formula may use. */
enum { GT_NO_NAMES, GT_SIZE_NAMES = 1, GT_PARAM_NAMES = 2, GT_BLOCK_NAMES = 4, GT_INDEX_NAME = 8 };

/* It may be a string, or else JSON that reads the same in Python. Absent, it stays without root. */
gt_status gt_read_formula(gt_kernel *kernel, const gt_member_at *at, int names,
                          gt_formula *formula);

/* The value of a formula without variables. */
gt_status gt_read_constant(gt_kernel *kernel, const gt_member_at *at, gt_object *value);

/* Copies text into the kernel's arena. */
gt_status gt_keep_text(gt_kernel *kernel, const char **text);
bool gt_is_identifier(const char *text);

/* The parts of the file. */
gt_status gt_read_space(gt_kernel *kernel, const gt_member_at *space);
gt_status gt_read_arguments(gt_kernel *kernel, const gt_member_at *specification,
                            const char *folder);

#endif
