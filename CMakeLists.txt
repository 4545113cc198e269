cmake_minimum_required(VERSION 3.22)
project(warpgrade VERSION 0.1.0 LANGUAGES CXX)

option(WARPGRADE_TESTS "Build the unit tests" OFF)
option(WARPGRADE_PORTABLE "Need no shared fmt library at run time" OFF)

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
include(cmake/install.cmake)
