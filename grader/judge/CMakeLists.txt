# The judge carries the header that oracles include, so that it works wherever it is installed.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/warpgrade/oracle.hpp)
file(READ include/warpgrade/oracle.hpp oracle_header)
file(CONFIGURE OUTPUT oracle_header.inc CONTENT "R\"header(@oracle_header@)header\"" @ONLY)

set(vectorised ${hot_code} -ftree-vectorize -fvect-cost-model=dynamic)

# One source for each instruction set. Eigen gets a new name each time, or the linker would mix the two copies.
function(warpgrade_arithmetic name)
  add_library(warpgrade_${name}_arithmetic OBJECT values/arithmetic.cpp)
  target_include_directories(warpgrade_${name}_arithmetic PRIVATE include ${PROJECT_SOURCE_DIR}/grader)
  target_link_libraries(warpgrade_${name}_arithmetic PRIVATE Eigen3::Eigen)
  target_compile_definitions(warpgrade_${name}_arithmetic
                             PRIVATE NDEBUG WARPGRADE_ARITHMETIC=${name}_arithmetic Eigen=Eigen_${name})
  target_compile_options(warpgrade_${name}_arithmetic PRIVATE ${vectorised} -fwrapv ${ARGN})
  target_sources(warpgrade_values PRIVATE $<TARGET_OBJECTS:warpgrade_${name}_arithmetic>)
endfunction()

# What touches every element, and so is worth optimising.
add_library(warpgrade_values STATIC
  values/answer_runs.cpp values/arrays.cpp values/comparison.cpp values/data_reader.cpp values/data_writer.cpp values/inputs.cpp
  values/parallel.cpp values/product.cpp values/output_comparer.cpp values/text_comparison.cpp
  runtime/host_speed.cpp)
target_include_directories(warpgrade_values PUBLIC include)
target_link_libraries(warpgrade_values PUBLIC warpgrade_common)
target_compile_options(warpgrade_values PRIVATE ${vectorised})
warpgrade_arithmetic(baseline)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  warpgrade_arithmetic(avx2 -mavx2 -mfma -mf16c)
endif()

add_library(warpgrade_judge STATIC
  commands/authoring.cpp commands/doctor.cpp commands/grade.cpp commands/job.cpp commands/profile.cpp
  commands/older_gpu.cpp commands/request.cpp commands/single_case.cpp
  diagnosis/array_names.cpp diagnosis/busiest_lines.cpp diagnosis/causes.cpp diagnosis/chosen_case.cpp
  diagnosis/code.cpp diagnosis/wrong_element.cpp
  diagnosis/dependence.cpp diagnosis/explanation.cpp diagnosis/kernel_causes.cpp diagnosis/patterns.cpp
  diagnosis/rewording.cpp diagnosis/sizes.cpp diagnosis/transfer_causes.cpp diagnosis/trials.cpp
  report/finding_ranking.cpp report/findings_report.cpp report/runtime_report.cpp report/task_report.cpp
  runtime/figures.cpp
  task/assignment.cpp task/table.cpp
  execution/arena.cpp execution/assessment.cpp execution/cpu_checker.cpp execution/cpu_runner.cpp
  execution/gpu_runner.cpp execution/host_clock.cpp execution/kept_answers.cpp execution/limits.cpp
  execution/invocation.cpp execution/program.cpp execution/staff_lines.cpp execution/timed_part.cpp
  grading/budget_room.cpp grading/case_grader.cpp grading/rules.cpp grading/scoring.cpp grading/soundness.cpp grading/task_grader.cpp
  grading/tensor_rounding.cpp grading/verdict.cpp
  runtime/host_time.cpp runtime/measurement.cpp runtime/modelling.cpp runtime/recent_reference.cpp
  runtime/samples.cpp runtime/timed_run.cpp
  context/gpu.cpp context/gpu_lock.cpp context/installation.cpp context/context.cpp
  task/argument_reader.cpp task/case_reader.cpp task/code_reader.cpp task/counters.cpp
  task/expression.cpp task/fingerprint.cpp task/idle_keys.cpp task/task.cpp
  task/task_reader.cpp task/source_files.cpp task/task_key.cpp task/upload.cpp
  values/guarded_call.cpp values/numpy_oracle.cpp values/numpy_process.cpp values/oracle.cpp values/plugin_oracle.cpp)
target_include_directories(warpgrade_judge PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(warpgrade_judge PRIVATE ${cold_code})
target_link_libraries(warpgrade_judge
  PUBLIC warpgrade_values warpgrade_toolchain warpgrade_device_client warpgrade_model
  PRIVATE warpgrade_cuda_headers ${CMAKE_DL_LIBS})
set_target_properties(warpgrade_values warpgrade_judge PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(warpgrade-judge main.cpp)
target_compile_options(warpgrade-judge PRIVATE ${cold_code})
target_link_libraries(warpgrade-judge PRIVATE warpgrade_judge)
add_dependencies(warpgrade-judge warpgrade_harness warpgrade_cudart warpgrade-device)

warpgrade_unit_test(judge warpgrade_judge)
