add_executable(formats_driver driver.c)
target_link_libraries(formats_driver PRIVATE gt_formats)

add_test(NAME formats
         COMMAND ${Python3_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(formats PROPERTIES ENVIRONMENT
    "GPUTUNE_FORMATS_DRIVER=$<TARGET_FILE:formats_driver>;PYTHONDONTWRITEBYTECODE=1")
