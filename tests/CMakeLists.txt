# Debian's NumPy and pytest belong to the system's Python, which another may hide on the PATH.
find_program(Python3_EXECUTABLE python3 HINTS /usr/bin REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(OpenCL REQUIRED)
find_package(CUDAToolkit QUIET)

# No test sees the user's database or cache.
set(test_environment
    GPUTUNE_BUILD=${PROJECT_BINARY_DIR} GPUTUNE_CACHE=${PROJECT_BINARY_DIR}/cache
    GPUTUNE_DB=${PROJECT_BINARY_DIR}/none.db GPUTUNE_SITE_DB= GPUTUNE_SHIPPED=no
    PYTHONDONTWRITEBYTECODE=1)

function(add_gputune_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" SKIP_RETURN_CODE 77)
endfunction()

function(add_pytest name source)
  add_gputune_test(${name} ${Python3_EXECUTABLE} -m pytest -q -rs -p no:cacheprovider ${source})
endfunction()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE gt_tuner PkgConfig::cmocka)
  add_gputune_test(unit.${name} test_${name})
endforeach()
target_compile_definitions(test_release_winners PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
# With these, PoCL compiles on the calling thread at a kernel's first launch.
add_gputune_test(unit.small_stack_at_launch ${CMAKE_COMMAND} -E env POCL_DEVICES=basic
                 POCL_WORK_GROUP_SPECIALIZATION=1 $<TARGET_FILE:test_small_stack>)
target_link_libraries(test_blas_race PRIVATE gt_blas_objects)
gputune_embed_profiles(test_profiles ${CMAKE_CURRENT_SOURCE_DIR}/unit/made_up.profile)

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
# A sanitized program takes neither a preloaded library nor a cap on its memory.
if(GPUTUNE_SANITIZE)
  list(FILTER cli_tests EXCLUDE REGEX "test_(disk|kills|limits|soak)\\.py$")
endif()
foreach(source IN LISTS cli_tests)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE "test_" "cli." name ${name})
  add_pytest(${name} ${source})
endforeach()

add_subdirectory(formats)
add_subdirectory(threads)
add_subdirectory(tuning)
add_subdirectory(fuzz)

# Python and netlib's testers cannot preload a sanitized library, and no package is sanitized.
if(NOT GPUTUNE_SANITIZE)
  add_subdirectory(python)
  add_subdirectory(blas)
  add_subdirectory(cuda)
  add_subdirectory(install)
  add_executable(names abi/names.c)
  target_link_libraries(names PRIVATE gt_tuner)
  add_pytest(abi ${CMAKE_CURRENT_SOURCE_DIR}/abi/test_abi.py)
endif()

# The program with an op whose kernels are broken on purpose.
add_executable(gputune_faulty faults/ops.c faults/hang_clock.c ${PROJECT_SOURCE_DIR}/tuner/main.c)
target_include_directories(gputune_faulty PRIVATE ${PROJECT_SOURCE_DIR}/templates/matmul
                           ${PROJECT_BINARY_DIR}/templates)
target_link_libraries(gputune_faulty PRIVATE gt_tuner)
target_link_options(gputune_faulty PRIVATE
                    LINKER:--wrap=gt_now,--wrap=gt_process_send,--wrap=gt_process_wait)

# A later version of the program, whose database has had one more migration.
add_executable(gputune_next ${PROJECT_SOURCE_DIR}/tuner/main.c)
foreach(target gputune_next test_stand_ins)
  target_sources(${target} PRIVATE faults/next_format.c)
  target_link_libraries(${target} PRIVATE gt_tuner SQLite::SQLite3)
  target_link_options(${target} PRIVATE LINKER:--wrap=gt_migration_to)
endforeach()
target_compile_definitions(test_stand_ins
                           PRIVATE FIXTURE="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/version-1.db")

# The program on a device whose trials take no time.
add_executable(gputune_instant faults/instant_device.c ${PROJECT_SOURCE_DIR}/tuner/main.c)
target_include_directories(gputune_instant PRIVATE unit)
target_link_libraries(gputune_instant PRIVATE gt_tuner)
target_link_options(gputune_instant PRIVATE LINKER:--wrap=gt_device_find,--wrap=gt_worker_main)

# A disk that fails.
if(NOT GPUTUNE_SANITIZE)
  add_library(bad_disk MODULE faults/bad_disk.c)
endif()

# The examples see only the public header and the shared library, and keep to C99.
function(add_example name)
  add_executable(example_${name} ${PROJECT_SOURCE_DIR}/docs/examples/${name}.c)
  target_link_libraries(example_${name} PRIVATE gputune::gputune ${ARGN})
  set_target_properties(example_${name} PROPERTIES C_STANDARD 99)
endfunction()
add_example(host_arrays)
add_example(device_memory)
add_example(tune gputune::tune)
add_example(own_kernel gputune::tune)
add_example(opencl_queue OpenCL::OpenCL)
if(CUDAToolkit_FOUND)
  add_example(cuda_stream CUDA::cudart)
endif()

add_executable(latency bench/latency.c)
target_link_libraries(latency PRIVATE gt_tuner)
add_executable(selection bench/selection.c)
target_link_libraries(selection PRIVATE gt_tuner)
