#include "recorded_space.h"

#include "buffer.h"
#include "csv_table.h"
#include "file_message.h"
#include "util.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_ROWS = 2000000, NAME_SIZE = 64 };

typedef struct {
    char name[NAME_SIZE];
    int count;
    char *values[GT_MODEL_LEVELS]; /* in the order that they came */
} parameter;

typedef struct {
    int status_column, time_column;
    int parameter_count; /* they are the columns before the first known one */
    parameter parameters[GT_CSV_COLUMNS];
    gt_buffer choices; /* for each row and parameter, which of its values */
    gt_buffer times;
} reading;

static bool is_result(const char *name) {
    return !strcmp(name, "status") || !strcmp(name, "time_ms") || !strcmp(name, "compile_ms");
}

/* The header may come again, as in files that were joined. */
static gt_status take_header(const gt_csv_row *header, void *closure) {
    reading *file = closure;
    bool is_again = file->parameter_count > 0;
    int count = 0;
    for (; count < header->count && !is_result(header->cells[count]); count++) {
        char *name = file->parameters[count].name;
        if (is_again && strncmp(name, header->cells[count], NAME_SIZE - 1) != 0)
            break;
        snprintf(name, NAME_SIZE, "%s", header->cells[count]);
    }
    if (is_again && (count != file->parameter_count ||
                     !is_result(header->cells[gt_min(count, header->count - 1)])))
        return gt_fail(GT_INVALID, "a second table begins, but a file holds one space");
    file->parameter_count = count;
    file->status_column = gt_csv_column(header, "status");
    file->time_column = gt_csv_column(header, "time_ms");
    if (file->time_column < 0 || count == 0)
        return gt_fail(GT_INVALID, "the columns must be the parameters, then status and time_ms");
    return GT_OK;
}

static bool read_number(const char *text, double *value) {
    char *end;
    *value = strtod(text, &end);
    return *text && !*end && isfinite(*value);
}

static gt_status add_choice(reading *file, parameter *of, const char *value) {
    uint8_t which = 0;
    while (which < of->count && strcmp(of->values[which], value) != 0)
        which++;
    if (which == GT_MODEL_LEVELS)
        return gt_fail(GT_INVALID, "%s has more than %d values", of->name, GT_MODEL_LEVELS);
    if (which == of->count && !(of->values[of->count++] = strdup(value)))
        return gt_out_of_memory();
    return gt_buffer_append(&file->choices, &which, 1);
}

/* A failure's time is infinite. */
static gt_status read_time(const reading *file, const gt_csv_row *row, double *time) {
    const char *status = file->status_column < 0 ? "ok" : row->cells[file->status_column];
    char *text = row->cells[file->time_column], *comma = strchr(text, ',');
    *time = INFINITY;
    if (!*status)
        return gt_fail(GT_INVALID, "the status is empty; write ok, or a word for the failure");
    if (strcasecmp(status, "ok") != 0)
        return GT_OK;
    if (comma && row->separator == ',' && *text != '0' && strspn(comma + 1, "0123456789") == 3)
        return gt_fail(GT_INVALID,
                       "time_ms '%.40s' may have decimals or thousands; write it without the comma",
                       text);
    if (comma && !strchr(text, '.'))
        *comma = '.';
    if (!read_number(text, time) || *time <= 0)
        return gt_fail(GT_INVALID, "time_ms is '%.40s', but must be a number above 0", text);
    return GT_OK;
}

static gt_status take_row(const gt_csv_row *row, void *closure) {
    reading *file = closure;
    const char *first = row->cells[0];
    double time;
    if (!strncmp(first, "# ", 2))
        return GT_OK;
    if (*first == '#' && read_number(first + 1, &time))
        return gt_fail(
            GT_INVALID,
            "'%.40s' may be a value or begin a comment; remove the #, or put a space after it",
            first);
    if (file->times.size == MOST_ROWS * sizeof(double))
        return gt_fail(GT_INVALID, "a space may have at most %d rows", MOST_ROWS);
    GT_TRY(read_time(file, row, &time));
    /* A column without a name, such as pandas' index, is no parameter: it never varies. */
    for (parameter *of = file->parameters; of < file->parameters + file->parameter_count; of++)
        GT_TRY(add_choice(file, of, *of->name ? row->cells[of - file->parameters] : ""));
    return gt_buffer_append(&file->times, &time, sizeof time);
}

/* Numbers rise; words keep the order that they came in. */
static void rank_values(const parameter *of, uint8_t ranks[static GT_MODEL_LEVELS]) {
    double numbers[GT_MODEL_LEVELS];
    bool numeric = true;
    for (int i = 0; i < of->count; i++)
        numeric &= read_number(of->values[i], &numbers[i]);
    for (int i = 0; i < of->count; i++) {
        ranks[i] = 0;
        for (int other = 0; other < of->count; other++)
            ranks[i] += numeric ? numbers[other] < numbers[i] : other < i;
    }
}

static gt_status place_points(const reading *file, gt_recorded_space *space) {
    bool any_worked = false;
    for (int point = 0; point < space->count; point++)
        any_worked |= isfinite(space->times_ms[point]);
    if (!any_worked)
        return gt_fail(GT_INVALID, "no row has the status ok");
    for (int i = 0; i < file->parameter_count; i++)
        space->axes += file->parameters[i].count > 1;
    if (space->axes > GT_MODEL_AXES)
        return gt_fail(GT_INVALID, "%d parameters vary, and at most %d may", space->axes,
                       GT_MODEL_AXES);
    if (!(space->positions = malloc((size_t)space->count * space->axes + 1)))
        return gt_out_of_memory();
    for (int i = 0, axis = 0; i < file->parameter_count; i++) {
        uint8_t ranks[GT_MODEL_LEVELS];
        if (file->parameters[i].count == 1)
            continue;
        rank_values(&file->parameters[i], ranks);
        for (size_t point = 0; point < (size_t)space->count; point++)
            space->positions[point * space->axes + axis] =
                ranks[file->choices.bytes[point * file->parameter_count + i]];
        axis++;
    }
    return GT_OK;
}

gt_status gt_recorded_space_read(const char *path, gt_recorded_space *space) {
    *space = (gt_recorded_space){0};
    reading *file = calloc(1, sizeof *file);
    if (!file)
        return gt_out_of_memory();
    gt_status status = gt_csv_read(path, &(gt_csv_reader){is_result, take_header, take_row, file,
                                                          "block,tile,status,time_ms"});
    space->times_ms = (double *)file->times.bytes;
    space->count = (int)(file->times.size / sizeof(double));
    if (status == GT_OK)
        status = gt_name_file(place_points(file, space), path);
    for (int i = 0; i < file->parameter_count; i++)
        for (int which = 0; which < file->parameters[i].count; which++)
            free(file->parameters[i].values[which]);
    gt_buffer_free(&file->choices);
    free(file);
    return status;
}

void gt_recorded_space_free(gt_recorded_space *space) {
    free(space->positions);
    free(space->times_ms);
}
