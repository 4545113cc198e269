add_executable(warpgrade-run main.cpp)
target_compile_options(warpgrade-run PRIVATE ${cold_code})
target_link_libraries(warpgrade-run PRIVATE warpgrade_judge)
add_dependencies(warpgrade-run warpgrade-device warpgrade_cudart)
