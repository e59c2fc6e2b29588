# Each generator prints its file from the tables behind --help.
function(add_generated_file generator file destination)
  add_executable(gputune_${generator} ${generator}.c)
  target_link_libraries(gputune_${generator} PRIVATE gt_tuner)
  set_target_properties(gputune_${generator} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_command(OUTPUT ${file} COMMAND gputune_${generator} > ${file}
                     DEPENDS gputune_${generator})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file} DESTINATION ${destination})
endfunction()

add_generated_file(man_page gputune.1 ${CMAKE_INSTALL_MANDIR}/man1)
add_generated_file(completion gputune.bash ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
add_custom_target(gputune_manual ALL DEPENDS gputune.1 gputune.bash)
