# No CTest test: `.ci/run threads` runs it, under ThreadSanitizer.
add_executable(test_threads threads.c)
target_include_directories(test_threads PRIVATE ../unit)
target_link_libraries(test_threads PRIVATE gt_blas_objects PkgConfig::cmocka)
