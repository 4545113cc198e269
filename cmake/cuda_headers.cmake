# Defines warpgrade_cuda_headers: the headers of the toolkit that WARPGRADE_NVCC belongs to.
find_program(WARPGRADE_NVCC nvcc PATHS /usr/local/cuda/bin REQUIRED)
# nvcc may be a wrapper script, so ask it where its headers are.
execute_process(COMMAND ${WARPGRADE_NVCC} --dryrun -E -x cu /dev/null ERROR_VARIABLE nvcc_plan OUTPUT_QUIET)
string(REGEX MATCH "INCLUDES=\"-I([^\"]+)\"" nvcc_includes "${nvcc_plan}")
find_path(cuda_include_dir cuda_runtime_api.h HINTS "${CMAKE_MATCH_1}" NO_CACHE REQUIRED)

add_library(warpgrade_cuda_headers INTERFACE)
target_include_directories(warpgrade_cuda_headers SYSTEM INTERFACE ${cuda_include_dir})
