add_subdirectory(model)

# The stand-in for the CUDA runtime, linked with student code.
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.cpp)
if(runtime_sources)
  add_library(warpgrade_cudart STATIC ${runtime_sources})
  target_include_directories(warpgrade_cudart PRIVATE ${PROJECT_SOURCE_DIR}/grader)
  target_link_libraries(warpgrade_cudart PRIVATE warpgrade_cuda_headers)
  set_target_properties(warpgrade_cudart PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
