# As an application: only the public headers and the shared libraries.
add_executable(test_tuning tuning.c)
target_include_directories(test_tuning PRIVATE ../unit ${PROJECT_SOURCE_DIR}/templates/core)
target_link_libraries(test_tuning PRIVATE gputune::tune PkgConfig::cmocka PkgConfig::GPUTUNE_CJSON
                      Threads::Threads)
add_gputune_test(tuning test_tuning)
