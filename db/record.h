/* A record is one measurement of one configuration: a trial, or the winner of a problem. */
#ifndef GT_RECORD_H
#define GT_RECORD_H

#include <stdbool.h>
#include <stdint.h>

/* A record's text columns. The first four name a problem on a device model. */
enum {
    GT_DEVICE,
    GT_BACKEND,
    GT_OP,
    GT_PROBLEM,
    GT_VARIANT,
    GT_PARAMS, /* "name=value name=value" */
    GT_SOURCE, /* a hash of the variant's kernel sources */
    GT_DRIVER,
    GT_COMPILER,
    GT_OUTCOME, /* one of the GT_OUTCOME_ words */
    GT_NOTE,    /* why a trial failed; for a winner, "" or GT_NOTE_UNSEARCHED */
    GT_TEXT_COLUMNS
};

#define GT_OUTCOME_OK "ok"
#define GT_OUTCOME_ESTIMATE "estimate" /* too slow to run whole: scaled up from a smaller size */
#define GT_OUTCOME_REFUSED "refused"   /* beyond a limit that showed only after compiling */
#define GT_OUTCOME_COMPILE "compile"
#define GT_OUTCOME_WRONG "wrong"
#define GT_OUTCOME_TIMEOUT "timeout"
#define GT_OUTCOME_CRASH "crash"

/* Marks a winner that is a verified guess: the budget left no time to compare others with it. */
#define GT_NOTE_UNSEARCHED "unsearched"

/* What a search makes least. Each has trials and winners of its own. */
typedef enum { GT_TIME, GT_ENERGY, GT_OBJECTIVE_COUNT } gt_objective;

/* As --objective takes them; NULL at the end. */
extern const char *const gt_objective_names[];

typedef struct {
    const char *text[GT_TEXT_COLUMNS];
    double time_us; /* 0 for a failure */
    double compile_ms;
    int64_t measured_at; /* seconds since 1970 */
    double energy_uj;    /* 0 if not measured */
    gt_objective objective;
} gt_record;

/* Records that own their text. All zeros is an empty list. */
typedef struct {
    gt_record *at;
    int count, capacity;
} gt_records;

/* Adds a copy. False without memory. */
bool gt_records_add(gt_records *records, const gt_record *record);

/* Adds a copy, in place of any record of the same trial. */
bool gt_records_put(gt_records *records, const gt_record *record);
void gt_records_free(gt_records *records);

/* Whether the first `columns` text columns are equal. */
bool gt_record_matches(const gt_record *a, const gt_record *b, int columns);
bool gt_record_is(const gt_record *record, const char *outcome);

/* Whether it has a time, measured or estimated. */
bool gt_record_is_timed(const gt_record *record);

/* Its time or its energy, as its objective is; infinite if it has none. */
double gt_record_cost(const gt_record *record);

/* Of two records of one trial, that of higher standing counts. A verdict on the whole problem (ok
 * or wrong) outranks an estimate, and that a failure to run, which may have been the device's
 * fault. Among equals the later is higher, and within one second, wrong. */
int64_t gt_trial_standing(const char *outcome, int64_t measured_at);

/* Gives the one spelling that all lists of parameters for the record's configuration share: either
 * `text`, which it fills, or the record's own. It reads the op, the variant and the parameters. */
enum { GT_SPELLING_SIZE = 2048 };
typedef const char *(*gt_speller)(const gt_record *record, char text[static GT_SPELLING_SIZE]);

/* Respells the parameters. Records that thereby become one trial are joined in the place of the
 * first. False without memory. */
bool gt_records_respell(gt_records *records, gt_speller spell);

bool gt_winner_is_searched(const gt_record *winner);

/* "tuned" or "unsearched", as reports have it. */
const char *gt_winner_origin(const gt_record *winner);

/* The timed record of a variant that has the least cost, and among equals the fastest; or NULL. */
const gt_record *gt_records_best(const gt_records *records, const char *variant);

/* The fastest record that has an energy too, or NULL. */
const gt_record *gt_records_fastest_with_energy(const gt_records *records);

#endif
