# Every file in these folders is built, so a new variant needs no line here.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl *.cu)

string(REPLACE ";" "," kernel_list "${kernels}")
add_custom_command(
  OUTPUT sources.c
  BYPRODUCTS sources.h
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR} -DFILES=${kernel_list}
          -DOUT=${CMAKE_CURRENT_BINARY_DIR} -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${kernels}
  COMMENT "Embedding kernel sources")

add_library(gt_templates STATIC ${sources} ${CMAKE_CURRENT_BINARY_DIR}/sources.c)
target_include_directories(gt_templates PUBLIC core gemm haar denoise separable PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gt_templates PUBLIC m)

# The host implementations are what the device is measured against, so they get the compiler's best.
file(GLOB host_sources */host.c)
set_source_files_properties(${host_sources} PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
