# The drop-in, with failures that GPUTUNE_FAULT turns on.
add_library(gputune_blas_faulty SHARED faults.c)
target_link_libraries(gputune_blas_faulty PRIVATE gt_blas_objects)
target_link_options(gputune_blas_faulty PRIVATE
                    LINKER:--wrap=gt_transfer_move,--wrap=gt_device_allocate,--wrap=aligned_alloc
                    LINKER:--wrap=gt_find_system_blas,--wrap=gt_now)

add_executable(blas_linked linked.c)
target_link_libraries(blas_linked PRIVATE gputune::blas Threads::Threads)

add_pytest(blas.netlib ${CMAKE_CURRENT_SOURCE_DIR}/test_netlib.py)
add_pytest(blas.routes ${CMAKE_CURRENT_SOURCE_DIR}/test_routes.py)
add_pytest(blas.system ${CMAKE_CURRENT_SOURCE_DIR}/test_system_blas.py)
add_gputune_test(blas.wheels ${torch_python} -m pytest -q -p no:cacheprovider
                 ${CMAKE_CURRENT_SOURCE_DIR}/test_wheels.py)
set_tests_properties(blas.wheels PROPERTIES FIXTURES_REQUIRED torch)
set_tests_properties(blas.netlib PROPERTIES COST 60) # long, so it starts early
