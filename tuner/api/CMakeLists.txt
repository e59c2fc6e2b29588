# libgputune comes first, so that the public functions are its own and not copies from the archives.
add_library(gputune_tune SHARED call.c tune.c)
target_link_libraries(gputune_tune PUBLIC gputune PRIVATE gt_tuning)
target_include_directories(gputune_tune PUBLIC
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>)
target_link_options(gputune_tune PRIVATE -Wl,-z,nodelete
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gputune_tune PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0
                      EXPORT_NAME tune)
add_library(gputune::tune ALIAS gputune_tune)

add_executable(gputune_worker worker_main.c)
target_link_libraries(gputune_worker PRIVATE gt_tuning)
set_target_properties(gputune_worker PROPERTIES OUTPUT_NAME gputune-worker)
add_dependencies(gputune_tune gputune_worker)

if(GPUTUNE_INSTALL)
  install(TARGETS gputune_tune EXPORT gputune INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS gputune_worker DESTINATION ${CMAKE_INSTALL_LIBDIR}/gputune)
  install(FILES ../include/gputune_tune.h TYPE INCLUDE)
  configure_file(gputune-tune.pc.in gputune-tune.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gputune-tune.pc
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
