add_library(gt_blas_objects OBJECT call.c checks.c compute.c dispatch.c exports.c interface.c race.c
                                   system_blas.c)
target_include_directories(gt_blas_objects PUBLIC .)
target_link_libraries(gt_blas_objects PUBLIC gt_runtime)

# It holds its own copy of the runtime, so that one file in LD_PRELOAD is enough.
add_library(gputune_blas SHARED)
target_link_libraries(gputune_blas PRIVATE gt_blas_objects)
target_link_options(gputune_blas PRIVATE -Wl,-z,nodelete
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gputune_blas PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION 0 EXPORT_NAME blas)
add_library(gputune::blas ALIAS gputune_blas)
