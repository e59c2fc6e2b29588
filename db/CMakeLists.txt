add_library(gt_db STATIC break_even.c db.c json_checks.c merge.c migrate.c open.c param_text.c
            record.c report.c report_read.c schema.c)
target_include_directories(gt_db PUBLIC .)
target_link_libraries(gt_db PUBLIC PkgConfig::GPUTUNE_CJSON PRIVATE SQLite::SQLite3 m)
