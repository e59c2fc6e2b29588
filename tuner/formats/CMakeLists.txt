add_library(gt_formats STATIC array.c array_file.c buffer.c input_file.c npy.c output_file.c)
target_include_directories(gt_formats PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gt_formats PUBLIC gt_templates PRIVATE m)
