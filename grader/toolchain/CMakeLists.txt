file(GLOB_RECURSE embedded RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS build.sh headers/*.h headers/*.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${embedded})
foreach(name IN LISTS embedded)
  file(READ ${name} text)
  string(APPEND embedded_entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
configure_file(embedded_files.cpp.in embedded_files.cpp @ONLY)

add_library(warpgrade_toolchain STATIC
  amendments.cpp builder.cpp cache.cpp compilation.cpp diagnosis.cpp hints.cpp host_lines.cpp machine_code.cpp messages.cpp
  needs.cpp plugin.cpp ptxas.cpp reassembly.cpp recipe.cpp record.cpp staff_code.cpp submission_files.cpp symbols.cpp
  text.cpp toolchain.cpp toolkit.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cpp)
target_link_libraries(warpgrade_toolchain PUBLIC warpgrade_sandbox)
set_target_properties(warpgrade_toolchain PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(warpgrade_toolchain PRIVATE ${cold_code})
add_dependencies(warpgrade_toolchain warpgrade-warden)

warpgrade_unit_test(toolchain warpgrade_toolchain)
