# What the wheel holds beside the Python package. Set-up builds the programs, as it does for a handout.
cmake_minimum_required(VERSION 3.22)
project(warpgrade_wheel NONE)
set(root ${PROJECT_SOURCE_DIR}/../..)

execute_process(
  COMMAND ${Python_EXECUTABLE} -m warpgrade.setup ${CMAKE_BINARY_DIR}/prebuilt
  WORKING_DIRECTORY ${root}/grader
  COMMAND_ERROR_IS_FATAL ANY)
install(DIRECTORY ${CMAKE_BINARY_DIR}/prebuilt DESTINATION . USE_SOURCE_PERMISSIONS)

# Handouts and autograders carry these sources too, and `init` starts from the assignment.
set(files CMakeLists.txt run_grader.py assignment.toml)
set(folders .devcontainer cmake data docs grader reference student)
list(TRANSFORM files PREPEND ${root}/)
list(TRANSFORM folders PREPEND ${root}/)
install(FILES ${files} DESTINATION source)
install(DIRECTORY ${folders} DESTINATION source REGEX "/grader/warpgrade$" EXCLUDE PATTERN "input_????*.in" EXCLUDE)
