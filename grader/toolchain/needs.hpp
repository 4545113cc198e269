#pragma once

#include "toolchain/submission_files.hpp"

// What a submission may need of the compiler, judged from its text, so that a build does without the slow
// parts that it can't use. Each answer errs towards yes.
namespace warpgrade::toolchain {

// Members of cudaDeviceProp that CUDA 13 dropped, and that warpgrade_compatibility.h brings back on request.
bool may_use_dropped_properties(const SubmissionFiles& files);
bool may_have_device_lambdas(const SubmissionFiles& files);

// Headers that need nothing of namespace std but what they include themselves.
inline constexpr std::string_view plain_headers =
    "assert.h cassert cfloat climits cmath csignal cstddef cstdint cstdio cstdlib cstring ctime cuda.h "
    "cuda_bf16.h cuda_fp16.h cuda_pipeline.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h "
    "float.h limits.h math.h mma.h stddef.h stdint.h stdio.h stdlib.h string.h sys/resource.h sys/time.h "
    "time.h "
    "unistd.h";

// Anything in namespace std, in its own code or through any other header.
bool may_use_standard_library(const Source& source, const SubmissionFiles& files);

}  // namespace warpgrade::toolchain
