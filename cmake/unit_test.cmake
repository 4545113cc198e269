if(WARPGRADE_TESTS)
  find_package(GTest REQUIRED)
  enable_testing()
endif()

# Builds tests/unit/<name>/*.cpp into one GoogleTest program, linked with the further arguments.
function(warpgrade_unit_test name)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/unit/${name}/*.cpp)
  if(NOT WARPGRADE_TESTS OR NOT sources)
    return()
  endif()
  add_executable(test_${name} ${sources})
  set_target_properties(test_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(test_${name} PRIVATE -O0)
  target_link_libraries(test_${name} PRIVATE GTest::gtest_main ${ARGN})
  # conda-forge's GoogleTest needs the newer C++ library beside it, which is found only at run time.
  target_link_options(test_${name} PRIVATE LINKER:--allow-shlib-undefined)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()
