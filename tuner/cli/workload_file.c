#include "workload_file.h"

#include "cell_text.h"
#include "console.h"
#include "csv.h"
#include "file_message.h"
#include "problem_flags.h"

#include <string.h>
#include <strings.h>

#define MOST_COUNT INT64_C(1000000000000000)

/* The short names of DeepBench's tables and of the BLAS. */
static const struct {
    const char *op, *name, *fields[2];
} aliases[] = {
    {"matmul", "transa", {"trans_a"}},
    {"matmul", "transb", {"trans_b"}},
    {"matmul", "a_t", {"trans_a"}},
    {"matmul", "b_t", {"trans_b"}},
    {"conv2d", "h", {"height"}},
    {"conv2d", "w", {"width"}},
    {"conv2d", "n", {"batch"}},
    {"conv2d", "c", {"in_channels"}},
    {"conv2d", "k", {"out_channels"}},
    {"conv2d", "r", {"filter_height"}},
    {"conv2d", "s", {"filter_width"}},
    {"conv2d", "pad_h", {"pad_top", "pad_bottom"}},
    {"conv2d", "pad_w", {"pad_left", "pad_right"}},
    {"conv2d", "stride_h", {"stride_height"}},
    {"conv2d", "stride_w", {"stride_width"}},
};

typedef struct {
    const gt_arguments *arguments;
    gt_workload *workload;
    const gt_op *given_op; /* by --op; or NULL */
    const gt_op *op;       /* of this table's rows that name none; or NULL */
    gt_csv_row header;
    bool known[GT_CSV_COLUMNS];
    int op_column, count_column;
    int rows;
    char ignored[160];
} reading;

/* Lists the fields or the shorthand that a column sets in an op. Returns how many. */
static int targets_of(const gt_op *op, const char *column, const char *targets[static 2]) {
    for (int i = 0; i < GT_COUNT(aliases); i++)
        if (!strcmp(aliases[i].op, op->name) && !strcmp(aliases[i].name, column)) {
            memcpy(targets, aliases[i].fields, sizeof aliases[i].fields);
            return targets[1] ? 2 : 1;
        }
    targets[0] = column;
    return gt_op_takes(op, column);
}

static bool is_column_of(const gt_op *op, const char *column) {
    const char *targets[2];
    return targets_of(op, column, targets) > 0;
}

static bool is_column_of_any_op(const char *column) {
    for (int i = 0; gt_op_at(i); i++)
        if (is_column_of(gt_op_at(i), column))
            return true;
    return false;
}

static bool knows(const char *column) {
    return !strcmp(column, "op") || !strcmp(column, "count") || is_column_of_any_op(column);
}

/* The op that has more of the columns than any other, or NULL. */
static const gt_op *likeliest_op(const gt_csv_row *header) {
    const gt_op *likeliest = NULL;
    for (int i = 0, most = 0; gt_op_at(i); i++) {
        int count = 0;
        for (int column = 0; column < header->count; column++)
            count += is_column_of(gt_op_at(i), header->cells[column]);
        if (count >= most)
            likeliest = count > most ? gt_op_at(i) : NULL;
        most = (int)gt_max(most, count);
    }
    return likeliest;
}

static gt_status take_header(const gt_csv_row *header, void *closure) {
    reading *file = closure;
    file->header = *header;
    file->op = file->given_op;
    file->op_column = gt_csv_column(header, "op");
    file->count_column = gt_csv_column(header, "count");
    if (!file->op && file->op_column < 0 && !(file->op = likeliest_op(header)))
        return gt_fail(GT_INVALID, "the columns fit several ops; add an op column or give --op");
    for (int i = 0; i < header->count; i++) {
        const char *name = header->cells[i];
        file->known[i] = knows(name);
        if (file->known[i] && gt_csv_column(header, name) != i)
            return gt_fail(GT_INVALID, "there are two columns named %s", name);
        if (!file->known[i] && *name)
            gt_append(file->ignored, sizeof file->ignored, "%s'%s'", *file->ignored ? ", " : "",
                      name);
    }
    return GT_OK;
}

static gt_status read_op(const reading *file, const gt_csv_row *row, const gt_op **op) {
    char text[GT_CELL_SIZE] = "";
    if (file->op_column >= 0)
        GT_TRY(gt_respell_cell(row->cells[file->op_column], row->separator, false, text));
    *op = file->op;
    if (*text)
        return gt_op_find(text, op);
    return *op ? GT_OK : gt_fail(GT_INVALID, "the op is empty, and there is no --op");
}

/* In a table of several ops, a flag is a default for those that have it. */
static gt_status apply_flags(const reading *file, gt_problem *problem) {
    for (int i = 0; i < file->arguments->flag_count; i++) {
        const gt_given_flag *flag = &file->arguments->flags[i];
        if (flag->describes_problem &&
            (file->op_column < 0 || gt_op_takes(problem->op, flag->name)))
            GT_TRY(gt_problem_set_text(problem, flag->name, flag->value));
    }
    return GT_OK;
}

static gt_status apply_cell(gt_problem *problem, const char *column, const char *cell,
                            char separator) {
    const gt_op *op = problem->op;
    const char *targets[2];
    int count = targets_of(op, column, targets);
    if (count == 0 && is_column_of_any_op(column))
        return gt_fail(GT_INVALID, "%s is '%.40s', but %s has no such field", column, cell,
                       op->name);
    for (int i = 0; i < count; i++) {
        int field = gt_field_index(op, targets[i]);
        char text[GT_CELL_SIZE];
        if (gt_respell_cell(cell, separator, field >= 0 && gt_field_is_switch(&op->fields[field]),
                            text) != GT_OK)
            return gt_fail(GT_INVALID, "%s: %s", column, gt_message());
        GT_TRY(gt_problem_set_text(problem, targets[i], text));
    }
    return GT_OK;
}

static gt_status apply_cells(const reading *file, const gt_csv_row *row, gt_problem *problem) {
    for (int i = 0; i < row->count; i++)
        if (*row->cells[i] && file->known[i])
            GT_TRY(apply_cell(problem, file->header.cells[i], row->cells[i], row->separator));
    return GT_OK;
}

/* Columns such as size and m set the same field, and their order must not decide. */
static gt_status check_cells_agree(const reading *file, const gt_csv_row *row,
                                   const gt_problem *problem) {
    gt_problem again = *problem;
    for (int i = 0; i < row->count; i++) {
        if (!*row->cells[i] || !file->known[i])
            continue;
        GT_TRY(apply_cell(&again, file->header.cells[i], row->cells[i], row->separator));
        if (memcmp(again.field, problem->field, sizeof again.field) != 0)
            return gt_fail(GT_INVALID, "%s is '%.40s', but a later column says otherwise",
                           file->header.cells[i], row->cells[i]);
    }
    return GT_OK;
}

static gt_status read_count(const reading *file, const gt_csv_row *row, int64_t *count) {
    char text[GT_CELL_SIZE];
    *count = 1;
    if (file->count_column < 0 || !*row->cells[file->count_column])
        return GT_OK;
    GT_TRY(gt_respell_cell(row->cells[file->count_column], row->separator, false, text));
    if (!gt_parse_int(text, count) || *count < 0 || *count > MOST_COUNT)
        return gt_fail(GT_INVALID, "count is '%s', but must be a whole number from 0 to 1e15",
                       text);
    return GT_OK;
}

static bool says_total(const char *cell) {
    static const char *const words[] = {"total", "totals", "subtotal", "grand total"};
    size_t length = strcspn(cell, ":");
    for (int i = 0; i < GT_COUNT(words); i++)
        if (length == strlen(words[i]) && !strncasecmp(cell, words[i], length))
            return true;
    return false;
}

/* A total or a note under the table says so, or has nothing in the columns that describe a problem.
 */
static bool describes_problem(const reading *file, const gt_csv_row *row) {
    if (says_total(row->cells[0]))
        return false;
    for (int i = 0; i < row->count; i++)
        if (*row->cells[i] && i != file->count_column && file->known[i])
            return true;
    return false;
}

static gt_status take_row(const gt_csv_row *row, void *closure) {
    reading *file = closure;
    gt_task task = {.line = row->line};
    const gt_op *op;
    if (!describes_problem(file, row))
        return GT_OK;
    file->rows++;
    GT_TRY(read_op(file, row, &op));
    gt_problem_init(&task.problem, op);
    GT_TRY(apply_flags(file, &task.problem));
    GT_TRY(apply_cells(file, row, &task.problem));
    GT_TRY(check_cells_agree(file, row, &task.problem));
    GT_TRY(read_count(file, row, &task.count));
    return task.count > 0 ? gt_workload_add(file->workload, &task) : GT_OK;
}

gt_status gt_read_workload_file(const gt_arguments *arguments, const gt_op *op,
                                gt_workload *workload) {
    reading file = {.arguments = arguments, .workload = workload, .given_op = op};
    GT_TRY(gt_csv_read(workload->file,
                       &(gt_csv_reader){knows, take_header, take_row, &file, "op,m,n,k,count"}));
    if (file.rows == 0)
        return gt_name_file(gt_fail(GT_INVALID, "there is no row under the header"),
                            workload->file);
    GT_TRY(gt_check_problem_flags(arguments));
    if (*file.ignored && !gt_has_flag(arguments, "quiet"))
        gt_warn("%s: passing over the columns %s", workload->file, file.ignored);
    return GT_OK;
}
