# Read by a wheel's build before anything is looked for. It provides nvcc and the libraries, as `make` does.
execute_process(
  COMMAND ${Python_EXECUTABLE} -m warpgrade.setup
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/grader
  OUTPUT_FILE ${CMAKE_BINARY_DIR}/provided.cmake
  COMMAND_ERROR_IS_FATAL ANY)
include(${CMAKE_BINARY_DIR}/provided.cmake)
