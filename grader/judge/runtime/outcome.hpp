// judge/runtime: finds a solution's time and the reference's, by the model or by measuring on a GPU. It
// awards no points. It may use execution/, diagnosis/, values/, task/, context/, the harness's headers and
// the CPU device's model.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "judge/values/output_comparer.hpp"

namespace warpgrade::judge {

// Something for a member of staff to look at.
struct Flag {
  std::string kind;
  std::string message;
};

struct Runtime {
  bool measured = false;
  std::string gpu;
  double ms = 0;
  double reference_ms = 0;
  bool reference_recorded = false;
  std::optional<double> whole_call_ms;
  std::optional<double> vendor_share;
  double work = 0;  // In the task's unit.
  int samples = 0;
  bool cut_short = false;
  std::map<std::string, double> breakdown;
};

// Without a runtime, the points are either open or forfeited.
struct RuntimeOutcome {
  std::optional<Runtime> runtime;
  bool open = false;
  std::string note;
  std::vector<Finding> findings;   // An error among them fails the timed case.
  std::vector<Finding> tolerated;  // Broken rules that cost only a share.
  std::optional<Mismatch> mismatch;
  std::vector<Flag> flags;
};

}  // namespace warpgrade::judge
