find_package(PNG 1.6.32 REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED)

add_library(gt_formats STATIC
    array.c array_file.c buffer.c input_file.c output_file.c npy.c
    picture.c orientation.c jpeg_file.c png_file.c pnm_file.c tiff_read.c tiff_write.c
    text_file.c csv.c csv_lines.c table.c table_rows.c)
target_include_directories(gt_formats PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(gt_formats PUBLIC gt_runtime PRIVATE PNG::PNG JPEG::JPEG TIFF::TIFF m)
