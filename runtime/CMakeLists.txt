set(folders api backends host plan platform select t1 verify)
list(TRANSFORM folders APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB sources CONFIGURE_DEPENDS ${patterns})

# The program and the tests link these objects directly, to reach what the library hides.
add_library(gt_runtime_objects OBJECT ${sources})
target_include_directories(gt_runtime_objects PUBLIC include ${folders}
                           PRIVATE ${GPUTUNE_OPENCL_INCLUDE_DIR})
target_compile_definitions(gt_runtime_objects PRIVATE GT_VERSION="${PROJECT_VERSION}")
target_link_libraries(gt_runtime_objects PUBLIC gt_templates gt_db Threads::Threads ${CMAKE_DL_LIBS})

include(profiles/embed.cmake)
file(GLOB profiles CONFIGURE_DEPENDS profiles/*.profile)
gputune_embed_profiles(gt_runtime_objects ${profiles})

add_library(gt_runtime STATIC)
target_link_libraries(gt_runtime PUBLIC gt_runtime_objects)

add_library(gputune SHARED)
target_link_libraries(gputune PRIVATE gt_runtime_objects)
target_include_directories(gputune INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_options(gputune PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gputune PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION 0)
add_library(gputune::gputune ALIAS gputune)

add_subdirectory(blas)
if(GPUTUNE_INSTALL)
  add_subdirectory(package)
endif()
