# A library of all sources in these folders but for the vector code, compiled as one file.
function(warpgrade_device_part name type)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "\\.simd\\.cpp$")
  add_library(${name} ${type} ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/grader)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endfunction()

warpgrade_device_part(warpgrade_ir STATIC ir)
warpgrade_device_part(warpgrade_hardware STATIC hardware)
target_compile_options(warpgrade_hardware PRIVATE -O2)
add_subdirectory(model)

# The stand-in for the CUDA runtime, linked with student code.
file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.cpp)
warpgrade_student_library(warpgrade_cudart ${runtime_sources})

# The judge's end.
warpgrade_device_part(warpgrade_device_client STATIC client)
target_link_libraries(warpgrade_device_client PUBLIC warpgrade_common warpgrade_sandbox)

warpgrade_device_part(warpgrade_decoder OBJECT ptx decode)
warpgrade_device_part(warpgrade_isa OBJECT isa)
warpgrade_device_part(warpgrade_executor OBJECT exec memory events)
warpgrade_device_part(warpgrade_observers OBJECT checks races counters)
warpgrade_device_part(warpgrade_compiler OBJECT jit lanes)
warpgrade_device_part(warpgrade_server OBJECT server)
set(engine_parts warpgrade_decoder warpgrade_isa warpgrade_executor warpgrade_observers warpgrade_compiler)
foreach(part ${engine_parts} warpgrade_server)
  target_link_libraries(${part} PRIVATE warpgrade_common)
endforeach()
target_link_libraries(warpgrade_server PRIVATE warpgrade_cuda_headers)
target_compile_options(warpgrade_isa PRIVATE -O2)
target_compile_options(warpgrade_executor PRIVATE -O2 -ftree-vectorize)
target_compile_options(warpgrade_observers PRIVATE -O2 -ftree-vectorize)

# The vector code is compiled for each instruction set, and chosen at run time.
file(GLOB vector_sources CONFIGURE_DEPENDS */*.simd.cpp)
function(warpgrade_vector_table name)
  add_library(warpgrade_${name} OBJECT ${vector_sources})
  set_target_properties(warpgrade_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_definitions(warpgrade_${name} PRIVATE WARPGRADE_INSTRUCTION_SET=${name})
  target_compile_options(warpgrade_${name} PRIVATE -O2 -falign-functions=64 ${ARGN})
  target_link_libraries(warpgrade_${name} PRIVATE warpgrade_common)
  set(engine_parts ${engine_parts} warpgrade_${name} PARENT_SCOPE)
endfunction()
warpgrade_vector_table(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt)
  warpgrade_vector_table(avx2 ${avx2})
  warpgrade_vector_table(avx512 ${avx2} -mavx512f -mavx512dq -mavx512vl -mavx512bw)
endif()

warpgrade_device_part(warpgrade_engine STATIC engine simd)
target_link_libraries(warpgrade_engine PUBLIC warpgrade_common warpgrade_ir warpgrade_hardware
                      PRIVATE ${engine_parts})

add_executable(warpgrade-device $<TARGET_OBJECTS:warpgrade_server>)
target_link_libraries(warpgrade-device PRIVATE warpgrade_engine warpgrade_device_client)
add_dependencies(warpgrade-device warpgrade-warden)

warpgrade_unit_test(cpu_device warpgrade_engine)
if(WARPGRADE_TESTS AND avx2)
  foreach(name portable avx2)
    add_test(NAME cpu_device_${name} COMMAND test_cpu_device --gtest_filter=Launch.*:Races.*:TensorLoad.*:FastPaths.*)
    set_tests_properties(cpu_device_${name} PROPERTIES ENVIRONMENT WARPGRADE_SIMD=${name})
  endforeach()
  # An inline function emitted there could be linked in place of its portable copy.
  add_test(NAME vector_code_stays_local COMMAND ${CMAKE_NM} -C --defined-only --extern-only
           $<TARGET_OBJECTS:warpgrade_avx2> $<TARGET_OBJECTS:warpgrade_avx512>)
  set_tests_properties(vector_code_stays_local PROPERTIES FAIL_REGULAR_EXPRESSION " [TW] ")
endif()
if(TARGET test_cpu_device)
  target_compile_definitions(test_cpu_device PRIVATE WARPGRADE_PROGRAMS="${PROJECT_SOURCE_DIR}/tests/programs/correct")
endif()
