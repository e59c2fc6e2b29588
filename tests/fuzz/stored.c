/* What others have stored: reports, database files, and rows in a sound database. */
#include "fuzz.h"

#include "merge.h"
#include "results.h"
#include "select.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require_built_in_choices(const gt_problem *problem, const char *path) {
    gt_device device = fuzz_device();
    gt_paths paths = {0};
    gt_choice choices[GT_MAX_CHOICES];
    REQUIRE(gt_paths_set(&paths, "db", path) == GT_OK);
    for (int i = gt_select(&device, &paths, problem, NULL, choices); i-- > 0;)
        fuzz_require_built_in(problem->op, &choices[i].config);
}

static bool choose_for_winner(const gt_record *winner, void *path) {
    gt_problem problem;
    bool known = gt_record_problem(winner, &problem);
    gt_print_choice(winner, "tuned", known ? &problem : NULL);
    if (known)
        require_built_in_choices(&problem, path);
    return true;
}

/* As an application does: for each stored problem, and for one that has only neighbours. */
static void choose_from(char *path) {
    gt_db db;
    gt_problem near;
    if (gt_db_open_to_read(&db, path, 0))
        gt_db_visit(&db, GT_WINNERS, &(gt_record){0}, choose_for_winner, path);
    gt_db_close(&db);
    REQUIRE(gt_problem_from_key(&near, "matmul size=72") == GT_OK);
    REQUIRE(gt_problem_resolve(&near) == GT_OK);
    require_built_in_choices(&near, path);
}

static void export_in_every_format(char *path) {
    char *const outputs[] = {"out.json", "out.t4", "out.csv", "out.html"};
    for (int i = 0; i < GT_COUNT(outputs); i++) {
        remove(outputs[i]);
        REQUIRE(FUZZ_COMMAND("export", "--db", path, "-o", outputs[i]) == GT_OK);
    }
}

/* What import accepts must survive an export and another import. */
static bool import(char *path) {
    remove("first.db");
    remove("second.db");
    if (!fuzz_accepted(FUZZ_COMMAND("import", path, "--db=first.db")))
        return false;
    choose_from("first.db");
    export_in_every_format("first.db");
    REQUIRE(FUZZ_COMMAND("import", "out.json", "--db=second.db") == GT_OK);
    return true;
}

bool fuzz_report(const gt_buffer *input) {
    return import(fuzz_file(input));
}

bool fuzz_database(const gt_buffer *input) {
    char *path = fuzz_file(input);
    choose_from(path);
    fuzz_accepted(FUZZ_COMMAND("export", "--db", path, "-o", "out.json"));
    return import(path);
}

static const char *next_column(char **row) {
    return *row ? strsep(row, "|") : "";
}

/* Each line is a winner and a trial, with a bar between its columns. */
static void store_rows(char *text, gt_db *db) {
    for (char *row; (row = strsep(&text, "\n")) && *row;) {
        gt_record record = {0};
        for (int i = 0; i < GT_TEXT_COLUMNS; i++)
            record.text[i] = next_column(&row);
        record.time_us = strtod(next_column(&row), NULL);
        record.compile_ms = strtod(next_column(&row), NULL);
        record.measured_at = strtoll(next_column(&row), NULL, 10);
        if (gt_db_put(db, GT_TRIALS, &record) && gt_record_is(&record, GT_OUTCOME_OK))
            REQUIRE(gt_db_put(db, GT_WINNERS, &record));
    }
}

bool fuzz_rows(const gt_buffer *input) {
    gt_db db;
    remove("rows.db");
    REQUIRE(gt_db_open_to_write(&db, "rows.db", 0));
    store_rows((char *)input->bytes, &db);
    gt_db_close(&db);
    choose_from("rows.db");
    export_in_every_format("rows.db");
    return import("rows.db");
}
