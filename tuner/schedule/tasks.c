#include "tasks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TASKS = 200000 };

bool gt_op_takes(const gt_op *op, const char *name) {
    for (const gt_shorthand *shorthand = gt_op_shorthands(op); shorthand->name; shorthand++)
        if (!strcmp(shorthand->name, name))
            return true;
    int field = gt_field_index(op, name);
    return field >= 0 && op->fields[field].kind != GT_RESULT;
}

gt_status gt_workload_add(gt_workload *workload, gt_task *task) {
    GT_TRY(gt_problem_resolve(&task->problem));
    if (workload->task_count == MOST_TASKS)
        return gt_fail(GT_INVALID, "a workload may have at most %d rows", MOST_TASKS);
    if (workload->task_count == workload->capacity) {
        int capacity = 2 * workload->capacity + 16;
        gt_task *grown = realloc(workload->tasks, capacity * sizeof *grown);
        if (!grown)
            return gt_out_of_memory();
        workload->tasks = grown;
        workload->capacity = capacity;
    }
    workload->tasks[workload->task_count++] = *task;
    return GT_OK;
}
