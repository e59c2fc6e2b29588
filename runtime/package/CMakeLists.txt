# Installing the libraries, with what CMake and pkg-config need to find them under any prefix.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/gputune)

install(TARGETS gputune gputune_blas EXPORT gputune INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ../include/gputune.h TYPE INCLUDE)
install(EXPORT gputune NAMESPACE gputune:: FILE gputuneConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(gputuneConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gputuneConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(gputune.pc.in gputune.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gputune.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(doc_folder ${CMAKE_INSTALL_DATAROOTDIR}/doc/gputune)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${doc_folder})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${doc_folder} RENAME copyright)
