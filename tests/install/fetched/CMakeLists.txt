# A user's project that builds gputune from a git URL, and has targets with likely names.
cmake_minimum_required(VERSION 3.18)
project(fetched C)
foreach(name IN ITEMS blas db formats latency manual runtime templates tuner uninstall)
  add_custom_target(${name})
endforeach()

include(FetchContent)
FetchContent_Declare(gputune GIT_REPOSITORY ${GPUTUNE_URL} GIT_TAG main)
FetchContent_MakeAvailable(gputune)

find_package(OpenCL REQUIRED)
foreach(name IN ITEMS host_arrays opencl_queue)
  add_executable(${name} ${gputune_SOURCE_DIR}/docs/examples/${name}.c)
  target_link_libraries(${name} PRIVATE gputune::gputune OpenCL::OpenCL)
  set_target_properties(${name} PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
  install(TARGETS ${name})
endforeach()
