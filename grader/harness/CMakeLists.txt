add_library(warpgrade_harness STATIC main.cpp buffers.cpp metered_calls.cpp)
target_include_directories(warpgrade_harness PRIVATE ${PROJECT_SOURCE_DIR}/grader)
target_link_libraries(warpgrade_harness PRIVATE warpgrade_cuda_headers)
# The linker must be able to drop the metered calls from programs that do not wrap them.
target_compile_options(warpgrade_harness PRIVATE -ffunction-sections -fdata-sections)
set_target_properties(warpgrade_harness PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD ON)
