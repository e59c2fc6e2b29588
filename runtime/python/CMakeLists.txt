# The Python package, assembled in python/gputune of the build folder. It holds all of gputune that
# it needs, so it works wherever that folder is copied.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/gputune)
set(tuner ${PROJECT_SOURCE_DIR}/tuner)

file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(python_native MODULE ${sources} ${tuner}/api/call.c ${tuner}/api/tune.c)
target_include_directories(python_native PRIVATE ${tuner}/include)
target_compile_definitions(python_native PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
target_link_libraries(python_native PRIVATE gt_tuner Python::Module)
target_link_options(python_native PRIVATE -Wl,--as-needed
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map)
set_target_properties(python_native PROPERTIES OUTPUT_NAME _native PREFIX "" SUFFIX .abi3.so)

add_executable(python_worker ${tuner}/api/worker_main.c)
target_link_libraries(python_worker PRIVATE gt_tuning)
set_target_properties(python_worker PROPERTIES OUTPUT_NAME gputune-worker)

add_executable(python_program ${tuner}/main.c)
target_link_libraries(python_program PRIVATE gt_tuner)
set_target_properties(python_program PROPERTIES OUTPUT_NAME gputune)

set_target_properties(python_native python_worker python_program PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${package} RUNTIME_OUTPUT_DIRECTORY ${package}
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

set(copies)
macro(copy_into_package source name)
  add_custom_command(OUTPUT ${package}/${name} DEPENDS ${source} COMMENT ""
                     COMMAND ${CMAKE_COMMAND} -E copy ${source} ${package}/${name})
  list(APPEND copies ${package}/${name})
endmacro()

file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/gputune
     gputune/*.py gputune/*.pyi gputune/py.typed)
foreach(module IN LISTS modules)
  copy_into_package(${CMAKE_CURRENT_SOURCE_DIR}/gputune/${module} ${module})
endforeach()

# Few systems have these libraries.
copy_into_package(${pkgcfg_lib_GPUTUNE_CJSON_cjson} libcjson.so.1)
copy_into_package(${CSV_LIBRARY} libcsv.so.3)
copy_into_package(${pkgcfg_lib_libexif_exif} libexif.so.12)

add_custom_target(python_package ALL DEPENDS ${copies})
add_dependencies(python_package python_native python_worker python_program)

if(SKBUILD)
  install(DIRECTORY ${package} DESTINATION . USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
endif()
