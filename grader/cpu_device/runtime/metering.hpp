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
  bool was_at_work_;
};

// While one lives, its thread runs the program's own code again.
class ProgramWork {
 public:
  ProgramWork();
  ProgramWork(const ProgramWork&) = delete;
  ProgramWork& operator=(const ProgramWork&) = delete;
  ~ProgramWork();

 private:
  bool was_at_work_;
};

}  // namespace warpgrade::cpu_device::runtime
