add_library(warpgrade_sandbox STATIC
  launch.cpp machine.cpp outcome.cpp output.cpp process.cpp scratch.cpp usage.cpp)
target_link_libraries(warpgrade_sandbox PUBLIC warpgrade_common)

find_path(SECCOMP_INCLUDE_DIR seccomp.h PATH_SUFFIXES libseccomp)
find_library(SECCOMP_LIBRARY seccomp)
if(NOT SECCOMP_INCLUDE_DIR OR NOT SECCOMP_LIBRARY)
  message(FATAL_ERROR "libseccomp 2.5 or later is needed. Install libseccomp-dev or libseccomp-devel.")
endif()

# Every Process starts this program, which it finds beside the running one.
add_executable(warpgrade-warden
  warden/confine.cpp warden/file_view.cpp warden/gpu_access.cpp warden/identity.cpp warden/landlock.cpp
  warden/limit_monitor.cpp warden/main.cpp warden/mounts.cpp warden/options.cpp warden/probe.cpp
  warden/process_group.cpp warden/protect.cpp warden/stray_files.cpp warden/supervise.cpp
  warden/syscall_filter.cpp)
target_include_directories(warpgrade-warden SYSTEM PRIVATE ${SECCOMP_INCLUDE_DIR})
target_link_libraries(warpgrade-warden PRIVATE warpgrade_sandbox ${SECCOMP_LIBRARY} ${CMAKE_DL_LIBS})

set_target_properties(warpgrade_sandbox warpgrade-warden PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

warpgrade_unit_test(sandbox warpgrade_sandbox)
if(TARGET test_sandbox)
  add_dependencies(test_sandbox warpgrade-warden)
  target_include_directories(test_sandbox SYSTEM PRIVATE ${SECCOMP_INCLUDE_DIR})
  target_link_libraries(test_sandbox PRIVATE ${SECCOMP_LIBRARY})

  add_executable(bench_confinement EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/benchmarks/confinement.cpp)
  target_link_libraries(bench_confinement PRIVATE warpgrade_sandbox)
  add_dependencies(bench_confinement warpgrade-warden)
endif()
