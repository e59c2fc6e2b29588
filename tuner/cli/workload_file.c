#include "workload_file.h"

#include "cell_text.h"
#include "console.h"
#include "csv_table.h"
#include "file_message.h"
#include "param_text.h"
#include "problem_flags.h"

#include <string.h>
#include <strings.h>

#define MOST_COUNT INT64_C(1000000000000000)
#define UNTOUCHED (GT_UNSET + 1)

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
    bool is_known;
    char text[GT_CELL_SIZE]; /* of this row, respelled; "" in a column that is not known */
    int64_t value;           /* negative for other text than a number */
    int64_t total, subtotal; /* of the rows above, and of those since the last skipped one */
} column;

typedef struct {
    const gt_arguments *arguments;
    gt_workload *workload;
    const gt_op *given_op; /* by --op; or NULL */
    const gt_op *op;       /* of this table's rows that name none; or NULL */
    const gt_csv_row *header;
    column columns[GT_CSV_COLUMNS];
    int op_column, count_column, rows;
    char ignored[160], skipped[160], of_other_kernels[160];
} reading;

/* Lists the fields or the shorthand that a column sets in an op. Returns how many. */
static int targets_of(const gt_op *op, const char *name, const char *targets[static 2]) {
    for (int i = 0; i < GT_COUNT(aliases); i++)
        if (!strcmp(aliases[i].op, op->name) && !strcmp(aliases[i].name, name)) {
            memcpy(targets, aliases[i].fields, sizeof aliases[i].fields);
            return targets[1] ? 2 : 1;
        }
    targets[0] = name;
    return gt_op_takes(op, name);
}

/* Columns alone can mean only matmul, conv2d or haar. The other ops have much the same ones. */
enum { OPS_TOLD_BY_COLUMNS = 3 };

/* `op` is that of all rows, or NULL if it may be any. */
static bool is_column(const gt_op *op, const char *name) {
    const char *targets[2];
    for (int i = 0; gt_op_at(i); i++)
        if ((i < OPS_TOLD_BY_COLUMNS || !op || op == gt_op_at(i)) &&
            targets_of(gt_op_at(i), name, targets) > 0)
            return true;
    return !strcmp(name, "op") || !strcmp(name, "count");
}

static bool knows(const char *name) {
    return is_column(NULL, name);
}

/* The op that has more of the columns than any other, or NULL. */
static const gt_op *likeliest_op(const gt_csv_row *header) {
    const gt_op *likeliest = NULL;
    const char *targets[2];
    for (int i = 0, most = 0; i < OPS_TOLD_BY_COLUMNS; i++) {
        int count = 0;
        for (int at = 0; at < header->count; at++)
            count += targets_of(gt_op_at(i), header->cells[at], targets) > 0;
        if (count >= most)
            likeliest = count > most ? gt_op_at(i) : NULL;
        most = (int)gt_max(most, count);
    }
    return likeliest;
}

static gt_status take_header(const gt_csv_row *header, void *closure) {
    reading *file = closure;
    file->header = header;
    file->op = file->given_op;
    file->op_column = gt_csv_column(header, "op");
    file->count_column = gt_csv_column(header, "count");
    if (!file->op && file->op_column < 0 && !(file->op = likeliest_op(header)))
        return gt_fail(GT_INVALID, "the columns fit several ops; add an op column or give --op");
    for (int i = 0; i < header->count; i++) {
        const char *name = header->cells[i];
        file->columns[i] =
            (column){.is_known = is_column(file->op_column < 0 ? file->op : NULL, name)};
        if (file->columns[i].is_known && gt_csv_column(header, name) != i)
            return gt_fail(GT_INVALID, "there are two columns named %s", name);
        if (!file->columns[i].is_known && *name)
            gt_append(file->ignored, sizeof file->ignored, ", '%s'", name);
    }
    return GT_OK;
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

/* Gives the fields that one cell sets. The others are UNTOUCHED. */
static gt_status read_cell(const char *name, const char *text, gt_problem *cell) {
    const gt_op *op = cell->op;
    const char *targets[2];
    int count = targets_of(op, name, targets);
    if (count == 0)
        return gt_fail(GT_INVALID, "%s is '%s', but %s has no such field", name, text, op->name);
    for (int i = 0; i < op->field_count; i++)
        cell->field[i] = UNTOUCHED;
    for (int i = 0; i < count; i++) {
        int field = gt_field_index(op, targets[i]);
        bool is_switch = field >= 0 && gt_field_is_switch(&op->fields[field]);
        GT_TRY(gt_problem_set_text(cell, targets[i], is_switch ? gt_switch_text(text) : text));
    }
    return GT_OK;
}

/* Columns such as size and m set the same field, and their order must not decide. */
static gt_status apply_cells(const reading *file, gt_problem *problem) {
    const char *set_by[GT_COUNT(problem->field)] = {0};
    gt_problem cell = *problem;
    for (int i = 0; i < file->header->count; i++) {
        const char *name = file->header->cells[i], *text = file->columns[i].text;
        if (!*text || i == file->op_column || i == file->count_column)
            continue;
        GT_TRY(read_cell(name, text, &cell));
        for (int field = 0; field < problem->op->field_count; field++) {
            if (cell.field[field] == UNTOUCHED)
                continue;
            if (set_by[field] && cell.field[field] != problem->field[field])
                return gt_fail(GT_INVALID, "%s is '%s', but the column %s says otherwise", name,
                               text, set_by[field]);
            problem->field[field] = cell.field[field];
            set_by[field] = name;
        }
    }
    return GT_OK;
}

static gt_status add_task(reading *file, int line) {
    gt_problem problem;
    int64_t runs = 1;
    const gt_op *op = file->op;
    const char *name = file->op_column < 0 ? "" : file->columns[file->op_column].text;
    const char *count = file->count_column < 0 ? "" : file->columns[file->count_column].text;
    /* A recording names a user's kernel, but only --kernel can load it. Cells are in lower case. */
    if (gt_is_users_op(name) && !(op && !strcasecmp(name, op->name))) {
        gt_append(file->of_other_kernels, sizeof file->of_other_kernels, ", %d", line);
        return GT_OK;
    }
    if (*name && !gt_is_users_op(name))
        GT_TRY(gt_op_find(name, &op));
    if (!op)
        return gt_fail(GT_INVALID, "the op is empty, and there is no --op");
    gt_problem_init(&problem, op);
    GT_TRY(apply_flags(file, &problem));
    GT_TRY(apply_cells(file, &problem));
    if (*count && (!gt_parse_int(count, &runs) || runs < 0 || runs > MOST_COUNT))
        return gt_fail(GT_INVALID, "count is '%s', but must be a whole number from 0 to 1e15",
                       count);
    file->rows++;
    return runs > 0 ? gt_workload_add(file->workload, &problem, runs, line) : GT_OK;
}

/* A label alone does not make a total, since a layer may be called so: its cells must be sums. A
 * note has no cells that we read, and a bare total has only the sum of the counts. */
static bool is_total_or_note(const reading *file, const gt_csv_row *row) {
    bool says_total = false, has_fields = false, has_sums = true, counts_sum = true;
    for (int i = 0; i < row->count; i++) {
        const column *cell = &file->columns[i];
        bool is_label = strcasestr(row->cells[i], "total") && !strstr(row->cells[i], ": ");
        bool is_sum =
            !*cell->text ||
            (cell->value >= 0 && (cell->value == cell->total || cell->value == cell->subtotal));
        says_total |= is_label || !strcasecmp(row->cells[i], "sum");
        if (i == file->count_column) {
            counts_sum = is_sum;
        } else if (!is_label && strcmp(cell->text, "sum") != 0) {
            has_fields |= *cell->text != '\0';
            has_sums &= is_sum;
        }
    }
    return says_total ? has_sums && (counts_sum || !has_fields) : !has_fields && counts_sum;
}

static gt_status take_row(const gt_csv_row *row, void *closure) {
    reading *file = closure;
    bool is_comment = !strncmp(row->cells[0], "# ", 2);
    for (int i = 0; i < row->count && !is_comment; i++) {
        column *cell = &file->columns[i];
        if (cell->is_known && gt_respell_cell(row->cells[i], row->separator, cell->text) != GT_OK)
            return gt_fail(GT_INVALID, "%s: %s", file->header->cells[i], gt_message());
        if (!gt_parse_int(cell->text, &cell->value))
            cell->value = -1;
    }
    bool is_skipped = is_comment || is_total_or_note(file, row);
    for (column *cell = file->columns; cell < file->columns + row->count && !is_comment; cell++) {
        cell->total = gt_add(cell->total, is_skipped ? 0 : gt_max(cell->value, 0));
        cell->subtotal = is_skipped ? 0 : gt_add(cell->subtotal, gt_max(cell->value, 0));
    }
    if (is_skipped)
        gt_append(file->skipped, sizeof file->skipped, ", %d", row->line);
    return is_skipped ? GT_OK : add_task(file, row->line);
}

gt_status gt_read_workload_file(const gt_arguments *arguments, const gt_op *op,
                                gt_workload *workload) {
    reading file = {.arguments = arguments, .workload = workload, .given_op = op};
    GT_TRY(gt_csv_read(workload->file,
                       &(gt_csv_reader){knows, take_header, take_row, &file, "op,m,n,k,count"}));
    if (*file.of_other_kernels)
        gt_warn("%s: skipping lines %s, whose kernel needs its --kernel", workload->file,
                file.of_other_kernels + 2);
    if (file.rows == 0)
        return gt_name_file(gt_fail(GT_INVALID, "there is no row under the header"),
                            workload->file);
    GT_TRY(gt_check_problem_flags(arguments));
    if (*file.ignored && !gt_has_flag(arguments, "quiet"))
        gt_warn("%s: ignoring the columns %s", workload->file, file.ignored + 2);
    if (*file.skipped && !gt_has_flag(arguments, "quiet"))
        gt_warn("%s: skipping totals, notes and comments on lines %s", workload->file,
                file.skipped + 2);
    return GT_OK;
}
