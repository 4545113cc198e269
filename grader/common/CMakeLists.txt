add_library(warpgrade_common STATIC finding.cpp)
target_include_directories(warpgrade_common PUBLIC ${PROJECT_SOURCE_DIR}/grader)
target_link_libraries(warpgrade_common PUBLIC fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
