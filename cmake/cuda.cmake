# WARPGRADE_CUDA_HEADERS lists one folder of headers for each major version of CUDA that the build is to serve.
if(NOT WARPGRADE_CUDA_HEADERS)
  find_path(WARPGRADE_CUDA_HEADERS cuda_runtime_api.h PATHS /usr/local/cuda/include REQUIRED)
endif()

list(GET WARPGRADE_CUDA_HEADERS 0 any_cuda_headers)
add_library(warpgrade_cuda_headers INTERFACE)
target_include_directories(warpgrade_cuda_headers SYSTEM INTERFACE ${any_cuda_headers})

# A library that is linked with student code. It shares structures with the student's CUDA headers, so each
# version has its own, in lib/cudaVERSION/.
function(warpgrade_student_library name)
  add_custom_target(${name})
  foreach(headers ${WARPGRADE_CUDA_HEADERS})
    file(STRINGS ${headers}/cuda_runtime_api.h version REGEX "^#define +CUDART_VERSION")
    string(REGEX REPLACE "[^0-9]*([0-9]+)[0-9][0-9][0-9].*" "\\1" major "${version}")
    add_library(${name}${major} STATIC ${ARGN})
    target_include_directories(${name}${major} PRIVATE ${PROJECT_SOURCE_DIR}/grader)
    target_include_directories(${name}${major} SYSTEM PRIVATE ${headers})
    target_link_libraries(${name}${major} PRIVATE nlohmann_json::nlohmann_json)
    # The linker drops the calls that a program does not use, and student code has no sanitizer.
    target_compile_options(${name}${major} PRIVATE -ffunction-sections -fdata-sections -fno-sanitize=all)
    set_target_properties(${name}${major} PROPERTIES
      OUTPUT_NAME ${name} ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib/cuda${major}
      POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    add_dependencies(${name} ${name}${major})
  endforeach()
endfunction()
