find_package(PNG 1.6.32 REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF 4.1 REQUIRED)
pkg_check_modules(libexif REQUIRED IMPORTED_TARGET libexif)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

add_library(gt_formats STATIC
    array.c array_file.c buffer.c input_file.c output_file.c npy.c
    picture.c orientation.c jpeg_file.c png_file.c pnm_file.c tiff_read.c tiff_write.c
    metadata.c exif.c tiff_metadata.c
    text_file.c csv_row.c csv_table.c table.c)
target_include_directories(gt_formats PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(gt_formats PUBLIC gt_runtime PkgConfig::libexif
                      PRIVATE PNG::PNG JPEG::JPEG TIFF::TIFF ${CSV_LIBRARY} m)
