cmake_minimum_required(VERSION 3.22)
project(warpgrade VERSION 0.1.0 LANGUAGES CXX)

option(WARPGRADE_TESTS "Build the unit tests" OFF)
option(WARPGRADE_PORTABLE "Need no shared fmt library at run time" OFF)
set(WARPGRADE_SANITIZE "" CACHE STRING "For -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Students wait for this build, so only the hot targets ask for more.
set(CMAKE_CXX_FLAGS_RELEASE "-O1")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
if(WARPGRADE_SANITIZE)
  add_compile_options(-fsanitize=${WARPGRADE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_link_options(-fsanitize=${WARPGRADE_SANITIZE})
  # After any target's own level: at -O2, the build takes twice as long.
  string(APPEND CMAKE_CXX_COMPILE_OBJECT " -Og")
endif()

# The programs find each other, and what they link student code with, relative to themselves.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
include(cmake/cuda_headers.cmake)
include(cmake/unit_test.cmake)

add_subdirectory(grader/common)
add_subdirectory(grader/sandbox)
add_subdirectory(grader/toolchain)
add_subdirectory(grader/cpu_device)
add_subdirectory(grader/run)
add_subdirectory(grader/harness)
add_subdirectory(grader/judge)
# These are linked with student code, which has no sanitizer.
target_compile_options(warpgrade_cudart PRIVATE -fno-sanitize=all)
target_compile_options(warpgrade_harness PRIVATE -fno-sanitize=all)
include(cmake/install.cmake)
