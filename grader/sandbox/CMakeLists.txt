add_library(warpgrade_sandbox STATIC
  launch.cpp machine.cpp outcome.cpp output.cpp process.cpp scratch.cpp usage.cpp)
target_link_libraries(warpgrade_sandbox PUBLIC warpgrade_common)

# Every Process starts this program, which it finds beside the running one.
add_executable(warpgrade-warden
  warden/confine.cpp warden/gpu_access.cpp warden/identity.cpp warden/landlock.cpp warden/main.cpp
  warden/order.cpp warden/protect.cpp warden/stray_files.cpp warden/supervise.cpp warden/syscall_filter.cpp
  warden/watch.cpp)
target_link_libraries(warpgrade-warden PRIVATE warpgrade_sandbox ${CMAKE_DL_LIBS})

set_target_properties(warpgrade_sandbox warpgrade-warden PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

warpgrade_unit_test(sandbox warpgrade_sandbox)
if(TARGET test_sandbox)
  add_dependencies(test_sandbox warpgrade-warden)

  add_executable(bench_confinement EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/confinement.cpp)
  target_link_libraries(bench_confinement PRIVATE warpgrade_sandbox)
  add_dependencies(bench_confinement warpgrade-warden)
endif()
