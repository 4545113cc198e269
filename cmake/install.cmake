# What the wheel holds beside the Python package.
if(NOT SKBUILD)
  return()
endif()

# With WARPGRADE_PREBUILT, pyproject.toml builds this target alone, and that folder's programs are packed.
add_custom_target(warpgrade_nothing)
set(programs ${CMAKE_BINARY_DIR})
if(NOT "$ENV{WARPGRADE_PREBUILT}" STREQUAL "")
  set(programs $ENV{WARPGRADE_PREBUILT})
endif()
install(DIRECTORY ${programs}/bin DESTINATION prebuilt USE_SOURCE_PERMISSIONS FILES_MATCHING PATTERN "warpgrade-*")
install(FILES ${programs}/lib/libwarpgrade_cudart.a ${programs}/lib/libwarpgrade_harness.a DESTINATION prebuilt/lib)
file(TOUCH ${CMAKE_BINARY_DIR}/cuda${WARPGRADE_CUDA_MAJOR})
install(FILES ${CMAKE_BINARY_DIR}/cuda${WARPGRADE_CUDA_MAJOR} DESTINATION prebuilt)

# Handouts and autograders are built from these sources, and `init` starts from the assignment.
install(FILES CMakeLists.txt run_grader.py assignment.toml DESTINATION source)
install(
  DIRECTORY .devcontainer cmake data docs grader reference student
  DESTINATION source
  REGEX "/grader/warpgrade$" EXCLUDE
  PATTERN "input_????*.in" EXCLUDE)
