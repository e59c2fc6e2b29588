if(GPUTUNE_INSTALL)
  add_pytest(install.packages ${CMAKE_CURRENT_SOURCE_DIR}/test_packages.py)
  add_pytest(install.manual ${CMAKE_CURRENT_SOURCE_DIR}/test_manual.py)
endif()
add_pytest(install.fetch ${CMAKE_CURRENT_SOURCE_DIR}/test_fetch.py)
add_pytest(install.pip ${CMAKE_CURRENT_SOURCE_DIR}/test_pip.py)
set_tests_properties(install.pip PROPERTIES COST 200) # long, so it starts early
