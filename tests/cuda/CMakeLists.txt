find_program(GPUTUNE_HOST_CXX NAMES g++ clang++ REQUIRED)

file(GLOB machine_sources CONFIGURE_DEPENDS machine/*.c)
add_library(fake_machine OBJECT support.c ${machine_sources})
target_include_directories(fake_machine PUBLIC .)
target_compile_options(fake_machine PRIVATE -O3 -fno-strict-aliasing)
target_link_libraries(fake_machine PUBLIC Threads::Threads m)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(fake_driver SHARED ${driver_sources})
target_include_directories(fake_driver PRIVATE ${PROJECT_SOURCE_DIR}/runtime/backends)
target_link_libraries(fake_driver PRIVATE fake_machine ${CMAKE_DL_LIBS})
set_target_properties(fake_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1)

add_library(fake_nvml SHARED nvml.c support.c)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1)

# The binary cache knows a compiler by its version, so the minor version is a hash of the compiler:
# no cubin outlives a change to it, or is taken for a real one.
set(compiler_sources module.h compiler/device.hpp compiler/nvrtc.c compiler/rewrite.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${compiler_sources})
set(hash "")
foreach(source IN LISTS compiler_sources)
  file(READ ${source} text)
  string(MD5 hash "${hash}${text}")
endforeach()
string(SUBSTRING ${hash} 0 6 hash)
math(EXPR minor "0x1${hash}")

function(add_fake_nvrtc name major archs)
  add_library(${name} SHARED compiler/nvrtc.c compiler/rewrite.c)
  target_compile_definitions(${name} PRIVATE
      DEFAULT_VERSION="${major}.${minor}" DEFAULT_ARCHS="${archs}"
      HOST_COMPILER="${GPUTUNE_HOST_CXX}"
      DEVICE_HEADER="${CMAKE_CURRENT_SOURCE_DIR}/compiler/device.hpp")
  target_link_libraries(${name} PRIVATE fake_machine ${CMAKE_DL_LIBS})
  set_target_properties(${name} PROPERTIES OUTPUT_NAME nvrtc SUFFIX .so.${major})
endfunction()
add_fake_nvrtc(fake_nvrtc 13 75,80,86,89,90,100,120)
add_fake_nvrtc(fake_nvrtc_12 12 70,75,80,86,89,90,100,101,120)

# Among CMake's own files, which scripts that gather a build's libraries leave out: copied along to a
# GPU machine, these would hide the real ones.
set(fake_folder ${PROJECT_BINARY_DIR}/CMakeFiles/fake_cuda)
set_target_properties(fake_driver fake_nvrtc fake_nvml PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${fake_folder})
set_target_properties(fake_nvrtc_12 PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${fake_folder}/12)

add_library(no_sleep SHARED ../faults/no_sleep.c)

function(add_test_on_fake name program)
  add_gputune_test(cuda.${name} ${CMAKE_COMMAND} -E env --unset=GPUTUNE_NVRTC GPUTUNE_DEVICE=cuda:0
                   LD_LIBRARY_PATH=${fake_folder} FAKE_CUDA_MEMORY=8589934592
                   $<TARGET_FILE:${program}>)
endfunction()

foreach(name library binding small_stack conv2d_calls haar_calls host_process haar_range hopper_loop
             invariance quantized)
  add_test_on_fake(${name} test_${name})
endforeach()

file(GLOB applications CONFIGURE_DEPENDS backend/*.c)
foreach(source IN LISTS applications)
  get_filename_component(name ${source} NAME_WE)
  add_executable(test_cuda_${name} ${source})
  target_include_directories(test_cuda_${name} PRIVATE driver ../unit)
  target_link_libraries(test_cuda_${name} PRIVATE gt_runtime fake_driver PkgConfig::cmocka)
  add_test_on_fake(${name} test_cuda_${name})
endforeach()

add_executable(example_cuda_stream_on_fake ${PROJECT_SOURCE_DIR}/docs/examples/cuda_stream.c)
target_include_directories(example_cuda_stream_on_fake PRIVATE runtime driver
                           ${PROJECT_SOURCE_DIR}/runtime/backends)
target_link_libraries(example_cuda_stream_on_fake PRIVATE gputune::gputune fake_driver)
add_test_on_fake(example example_cuda_stream_on_fake)
set_tests_properties(cuda.example PROPERTIES PASS_REGULAR_EXPRESSION "^19 22 43 50\n$")

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE "test_" "cuda." name ${name})
  add_pytest(${name} ${source})
endforeach()
