#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "cpu_device/client/case.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::judge {

enum class TrialSize { timed, smaller };

// What the task's description says of one call.
struct TrialDemand {
  std::string size;          // Such as "2048x2048x2048".
  double multiply_adds = 0;  // The least that a solution needs; 0 when the task has none.
  std::uint64_t input_bytes = 0;
  std::uint64_t output_bytes = 0;
  std::uint64_t output_elements = 0;
  std::uint64_t instruction_budget = 0;  // For running it in full.
};

struct Trial {
  // Its findings are located and include the judge's own: crash, early_exit, timeout, input_modified.
  // The instructor's demotions are applied. Wrong elements are not among them.
  cpu_device::CaseRecord record;
  bool returned = false;
  // Output elements. Where only some blocks ran, a seeded choice of the written ones is checked.
  std::uint64_t written = 0;
  std::uint64_t checked = 0;
  std::uint64_t wrong = 0;
  std::vector<Finding> mismatches;  // `mismatch` and `unwritten_output`.
  bool results_pass_through_host = false;
  // Beyond what the harness moves, and none where moving the buffers is part of the task.
  std::uint64_t bytes_transferred = 0;
  // Of the inputs that are given on the host, those that did not reach the device as they were.
  std::uint64_t bytes_processed_on_host = 0;
};

// Runs one program on the CPU device for the model. Our own failures and the deadline are GraderErrors.
class ModelBench {
 public:
  virtual ~ModelBench() = default;

  virtual TrialDemand demand(TrialSize size) const = 0;
  virtual const std::map<std::string, toolchain::KernelResources>& kernels() const = 0;
  // One call, in a fresh process, on a device with that many multiprocessors.
  virtual Trial run(TrialSize size, cpu_device::CaseOptions options, std::uint32_t multiprocessors) = 0;
};

struct Estimate {
  enum class Status {
    verified,
    rejected,  // Earns no runtime points.
    open,      // The model could not tell.
  };
  Status status = Status::open;
  double ms = 0;
  std::string gpu;  // Its name for readers, such as "H100".
  std::string explanation;
  std::vector<Finding> findings;  // Advice; or errors, which fail the timed case and so the task's verdict.
  std::string staff_flag;         // Empty unless a person should look.
  std::map<std::string, double> breakdown;
};

// `gpu` names a description in the model, such as "h100". Defined in modelled/.
Estimate estimate_runtime(ModelBench& bench, const std::string& gpu, std::uint64_t seed);

}  // namespace warpgrade::judge
