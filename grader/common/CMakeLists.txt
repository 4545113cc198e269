add_library(warpgrade_common STATIC channels.cpp files.cpp finding.cpp harmless_text.cpp sha256.cpp)
set_target_properties(warpgrade_common PROPERTIES UNITY_BUILD ON)
target_include_directories(warpgrade_common PUBLIC ${PROJECT_SOURCE_DIR}/grader)
target_include_directories(warpgrade_common SYSTEM PRIVATE ${DIGEST_HEADERS})
target_link_libraries(warpgrade_common PRIVATE ${DIGEST_LIBRARY})
target_link_libraries(warpgrade_common PUBLIC fmt::fmt$<$<BOOL:${WARPGRADE_PORTABLE}>:-header-only> nlohmann_json::nlohmann_json Threads::Threads)

warpgrade_unit_test(common warpgrade_common)
