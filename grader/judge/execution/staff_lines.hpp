#pragma once

#include "judge/execution/cpu_runner.hpp"

namespace warpgrade::judge {

// Whether each of its lines is in one of those files.
bool lies_in(const std::set<std::string>& files, const Finding& finding);

// Tells a fault of the staff's code from one that a submission has led it to, as with a wrong index for a
// provided accessor. It is the submission's if the reference solution passes through the same lines with the
// same inputs, and has no finding there.
class StaffLines {
 public:
  StaffLines(const GradingContext& context, const Task& task) : context_(context), task_(task) {}

  // Marks the findings that the submission has led to, before they are assessed.
  void find_blame(CallResult& call, const Inputs& inputs, const CpuCall& setup,
                  const cpu_device::Target& target);

 private:
  bool is_in_doubt(const CallResult& call, const Finding& finding) const;
  std::set<SourceLocation> lines_passed_by_reference(const Inputs& inputs, CpuCall setup,
                                                     const cpu_device::Target& target);

  const GradingContext& context_;
  const Task& task_;
  std::set<SourceLocation> faulty_;  // The reference has had a finding at each.
};

}  // namespace warpgrade::judge
