/* A later gputune (tests/faults/next_format.c) reads the release's database without changing it. */
#include "statement.h"

#include "testing.h"

static int count(gt_db *db, const char *query) {
    sqlite3_stmt *statement = gt_db_prepare(db, sqlite3_mprintf("%s", query), &(gt_record){0});
    require_that(statement, "%s", db->error);
    assert_int_equal(sqlite3_step(statement), SQLITE_ROW);
    int rows = sqlite3_column_int(statement, 0);
    sqlite3_finalize(statement);
    return rows;
}

TEST(old_rows_have_the_new_column) {
    gt_db db;
    assert_true(gt_db_open_to_read(&db, FIXTURE, 0));
    assert_int_equal(db.version, 1);
    int winners = count(&db, "SELECT count(*) FROM main.winners");
    int trials = count(&db, "SELECT count(*) FROM main.trials");
    assert_true(winners > 0 && trials > 0);
    assert_int_equal(count(&db, "SELECT count(*) FROM winners WHERE colour = 'plain'"), winners);
    assert_int_equal(count(&db, "SELECT count(*) FROM trials WHERE colour = 'plain'"), trials);
    gt_db_close(&db);
}

static int add_unindexed_work(unsigned event, void *work, void *statement, void *time) {
    (void)event, (void)time;
    *(int *)work += sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_FULLSCAN_STEP, 0) +
                    sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_SORT, 0);
    return 0;
}

static bool count_key(const char *key, void *keys) {
    return *key && ++*(int *)keys;
}

TEST(look_ups_still_use_the_indexes) {
    gt_db db;
    gt_records all = {0};
    gt_records found = {0};
    gt_record filter = {0};
    int work = 0;
    int keys = 0;
    assert_true(gt_db_open_to_read(&db, FIXTURE, 0));
    require_that(gt_db_find(&db, GT_WINNERS, &filter, &all) && all.count > 1, "%s", db.error);
    memcpy(filter.text, all.at->text, GT_VARIANT * sizeof filter.text[0]);
    sqlite3_trace_v2(db.connection, SQLITE_TRACE_PROFILE, add_unindexed_work, &work);
    assert_true(gt_db_find(&db, GT_WINNERS, &filter, &found) && found.count == 1);
    assert_true(gt_db_walk_winners(&db, &filter, "m=0", true, count_key, &keys) && keys > 0);
    assert_int_equal(work, 0);
    gt_db_close(&db);
    gt_records_free(&all);
    gt_records_free(&found);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(old_rows_have_the_new_column),
                                       cmocka_unit_test(look_ups_still_use_the_indexes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
