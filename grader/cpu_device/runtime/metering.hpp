#pragma once

#include <cstdint>

// Keeps the stand-in runtime's own work apart from the program's, whose processor time the model charges.
namespace warpgrade::cpu_device::runtime {

bool is_metered();
std::int64_t runtime_nanoseconds();

// While one lives, its thread works for the runtime. They may be nested.
class RuntimeWork {
 public:
  RuntimeWork();
  RuntimeWork(const RuntimeWork&) = delete;
  RuntimeWork& operator=(const RuntimeWork&) = delete;
  ~RuntimeWork();

 private:
  std::int64_t start_ = 0;  // Zero unless this one counts.
};

}  // namespace warpgrade::cpu_device::runtime
