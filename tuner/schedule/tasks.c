#include "tasks.h"

#include "energy_meter.h"
#include "fixture.h"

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

gt_problem gt_task_problem(const gt_task *task) {
    gt_problem problem = {.op = task->op};
    memcpy(problem.field, task->field, sizeof problem.field);
    gt_problem_resolve(&problem);
    return problem;
}

gt_status gt_workload_add(gt_workload *workload, const gt_problem *problem, int64_t count,
                          int line) {
    gt_problem resolved = *problem;
    GT_TRY(gt_problem_resolve(&resolved));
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
    gt_task *task = &workload->tasks[workload->task_count++];
    *task = (gt_task){.op = resolved.op, .count = count, .line = line};
    memcpy(task->field, resolved.field, sizeof task->field);
    return GT_OK;
}

typedef struct {
    char key[GT_KEY_SIZE];
    gt_task *task;
    bool strides_count;
} keyed_task;

static int by_problem(const keyed_task *first, const keyed_task *second) {
    int order = strcmp(first->key, second->key);
    if (order || !first->strides_count)
        return order;
    return memcmp(first->task->field, second->task->field, sizeof first->task->field);
}

static int by_problem_then_place(const void *a, const void *b) {
    const keyed_task *first = a;
    const keyed_task *second = b;
    int order = by_problem(first, second);
    return order ? order : (int)(first->task - second->task);
}

gt_status gt_workload_merge(gt_workload *workload, bool strides_count, int64_t shard,
                            int64_t shards) {
    int count = workload->task_count;
    keyed_task *sorted = malloc((count + 1) * sizeof *sorted);
    if (!sorted)
        return gt_out_of_memory();
    for (int i = 0; i < count; i++) {
        sorted[i].task = &workload->tasks[i];
        sorted[i].strides_count = strides_count;
        gt_problem problem = gt_task_problem(&workload->tasks[i]);
        gt_problem_key(&problem, sorted[i].key);
    }
    qsort(sorted, count, sizeof *sorted, by_problem_then_place);
    for (int first = 0, next = 0, position = 0; first < count; first = next, position++) {
        int64_t total = 0;
        for (; next < count && by_problem(&sorted[next], &sorted[first]) == 0; next++) {
            total = gt_add(total, sorted[next].task->count);
            sorted[next].task->count = 0;
        }
        sorted[first].task->count = position % shards == shard ? total : 0;
    }
    free(sorted);
    workload->task_count = 0;
    for (int i = 0; i < count; i++)
        if (workload->tasks[i].count > 0)
            workload->tasks[workload->task_count++] = workload->tasks[i];
    return GT_OK;
}

gt_status gt_workload_check_objective(const gt_workload *workload) {
    bool needs_meter = workload->paths.objective == GT_ENERGY;
    return needs_meter ? gt_energy_meter_check(&workload->device.info) : GT_OK;
}

gt_status gt_task_check_measurable(const gt_workload *workload, const gt_task *task) {
    const gt_problem resolved = gt_task_problem(task);
    const gt_problem *problem = &resolved;
    gt_choice choices[GT_MAX_CHOICES];
    int count;
    char key[GT_KEY_SIZE];
    gt_problem_key(problem, key);
    if (problem->flops == 0)
        return gt_fail(GT_INVALID, "%s has a size of 0, so there is nothing to time", key);
    GT_TRY(gt_fixture_check_fit(problem, &workload->device.info));
    return gt_plan_choices(&workload->device, &(gt_paths){0}, problem,
                           &(gt_plan_options){.variant = workload->variant}, choices, &count);
}
