add_subdirectory(formats)

file(GLOB sources CONFIGURE_DEPENDS cli/*.c commands/*.c measure/*.c reports/*.c
     schedule/*.c search/*.c workers/*.c)
add_library(gt_tuner STATIC ${sources})
target_include_directories(gt_tuner PUBLIC cli commands measure reports schedule search workers)
target_link_libraries(gt_tuner PUBLIC gt_runtime gt_formats)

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
