#pragma once

#include <cstdint>

// Keeps the stand-in runtime's own work apart from the program's, whose processor time the model charges.
namespace warpgrade::cpu_device::runtime {

bool is_metered();
std::int64_t runtime_nanoseconds();

// Says whether this thread works for the runtime from now on, and returns what held before.
bool set_at_work(bool at_work);

// The same for as long as it lives. They may be nested.
template <bool for_runtime>
class ScopedWork {
 public:
  ScopedWork() : was_at_work_(set_at_work(for_runtime)) {}
  ScopedWork(const ScopedWork&) = delete;
  ScopedWork& operator=(const ScopedWork&) = delete;
  ~ScopedWork() { set_at_work(was_at_work_); }

 private:
  bool was_at_work_;
};

using RuntimeWork = ScopedWork<true>;
using ProgramWork = ScopedWork<false>;

}  // namespace warpgrade::cpu_device::runtime
