add_library(gt_fuzz STATIC arrays.c fuzz.c kernels.c problems.c stored.c)
target_include_directories(gt_fuzz PRIVATE ../unit)
target_link_libraries(gt_fuzz PUBLIC gt_tuner)

add_executable(fuzz_replay replay.c)
target_link_libraries(fuzz_replay PRIVATE gt_fuzz)
file(GLOB inputs CONFIGURE_DEPENDS inputs/*/*)
add_gputune_test(fuzz fuzz_replay ${inputs})

# Only in the build that tests/fuzz/run makes.
if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzzer libfuzzer.c)
  target_link_libraries(fuzzer PRIVATE gt_fuzz -fsanitize=fuzzer)
endif()
