# The tuner itself, which knows no command line and no file format.
set(folders measure schedule search workers)
list(TRANSFORM folders APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})
add_library(gt_tuning STATIC ${sources})
target_include_directories(gt_tuning PUBLIC ${folders})
target_link_libraries(gt_tuning PUBLIC gt_runtime)

add_subdirectory(api)
if(NOT GPUTUNE_PROGRAM AND NOT GPUTUNE_TESTS)
  return()
endif()

add_subdirectory(formats)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c commands/*.c reports/*.c)
add_library(gt_tuner STATIC ${sources})
target_include_directories(gt_tuner PUBLIC cli commands reports)
target_link_libraries(gt_tuner PUBLIC gt_tuning gt_formats)

add_executable(gputune_program main.c)
target_link_libraries(gputune_program PRIVATE gt_tuner)
set_target_properties(gputune_program PROPERTIES OUTPUT_NAME gputune)
add_executable(gputune::program ALIAS gputune_program)

if(GPUTUNE_INSTALL)
  install(TARGETS gputune_program)
  # The manual's generator has to run here.
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    add_subdirectory(manual)
  endif()
endif()
