# The GPU descriptions are built in, so that the programs need no data beside them.
file(GLOB gpu_files CONFIGURE_DEPENDS gpus/*.json)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${gpu_files})
set(gpu_table "")
foreach(gpu_file ${gpu_files})
  cmake_path(GET gpu_file STEM gpu_name)
  file(READ ${gpu_file} gpu_text)
  string(APPEND gpu_table "{\"${gpu_name}\", R\"json(${gpu_text})json\"},\n")
endforeach()
file(CONFIGURE OUTPUT gpu_files.inc CONTENT "@gpu_table@" @ONLY)

warpgrade_device_part(warpgrade_model STATIC .)
target_compile_options(warpgrade_model PRIVATE ${cold_code})
target_include_directories(warpgrade_model PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(warpgrade_model PUBLIC warpgrade_common warpgrade_ir warpgrade_hardware)

warpgrade_unit_test(model warpgrade_model)
