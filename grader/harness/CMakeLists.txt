warpgrade_student_library(warpgrade_harness main.cpp buffers.cpp metered_calls.cpp)
