# A user's project over an installed gputune.
cmake_minimum_required(VERSION 3.18)
project(found C)
find_package(gputune 0.1 REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(host_arrays ${EXAMPLES}/host_arrays.c)
target_link_libraries(host_arrays PRIVATE gputune::gputune)
add_executable(opencl_queue ${EXAMPLES}/opencl_queue.c)
target_link_libraries(opencl_queue PRIVATE gputune::gputune OpenCL::OpenCL)
add_executable(linked linked.c)
target_link_libraries(linked PRIVATE gputune::blas)
