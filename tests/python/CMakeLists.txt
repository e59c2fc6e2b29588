set(GPUTUNE_TORCH_PYTHON "" CACHE FILEPATH
    "A Python that has tests/python/requirements.txt; if empty, the tests install one")

set(torch_python ${GPUTUNE_TORCH_PYTHON})
if(NOT GPUTUNE_TORCH_PYTHON)
  set(environment ${PROJECT_BINARY_DIR}/tools/torch)
  set(torch_python ${environment}/bin/python)
  add_test(NAME python.install_torch COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install_torch
           ${Python3_EXECUTABLE} ${environment})
  set_tests_properties(python.install_torch PROPERTIES FIXTURES_SETUP torch COST 1000 TIMEOUT 3600)
endif()
set(torch_python ${torch_python} PARENT_SCOPE)

file(GLOB tests CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS tests)
  get_filename_component(name ${source} NAME_WE)
  string(REPLACE "test_" "python." name ${name})
  set(python ${Python3_EXECUTABLE})
  set(variables PYTHONPATH=${PROJECT_BINARY_DIR}/python)
  set(needs)
  if(name MATCHES "torch|gpu|backend")
    set(python ${torch_python})
    set(needs torch)
  elseif(name MATCHES "fake_cuda")
    list(PREPEND variables --unset=GPUTUNE_NVRTC GPUTUNE_DEVICE=cuda:0 FAKE_CUDA_DEVICES=2
         LD_LIBRARY_PATH=${PROJECT_BINARY_DIR}/CMakeFiles/fake_cuda)
  endif()
  add_gputune_test(${name} ${CMAKE_COMMAND} -E env ${variables}
                   ${python} -m pytest -q -rs -p no:cacheprovider ${source})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED "${needs}")
endforeach()
set_tests_properties(python.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "there is no CUDA GPU")
