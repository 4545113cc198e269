// A minimal toolkit lacks this header. No profiler is attached, so its ranges do nothing.
#pragma once

#include <nvtx3/nvToolsExt.h>

#define NVTX3_FUNC_RANGE()

namespace nvtx3 {
struct scoped_range {
  explicit scoped_range(...) {}
};
}  // namespace nvtx3
