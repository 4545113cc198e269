#pragma once

#include "cpu_device/client/profile.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// Holds one program to its task's rules, call by call.
class RuleJudge {
 public:
  using Launches = std::vector<cpu_device::LaunchProfile>;

  struct Breach {
    std::size_t case_index = 0;
    std::vector<Finding> findings;
  };

  explicit RuleJudge(const Task& task) : task_(task) {}

  // For a designated call that came out right: a finding for the first broken rule of each kind.
  std::vector<Finding> judge(const Scalars& scalars, const Launches& launches);
  // For one that did not.
  void note_failed_designated_call(const Scalars& scalars) { failed_sizes_.push_back(scalars); }
  // For any other public call that came out right.
  void note_right_call(std::size_t case_index, const Scalars& scalars, const Launches& launches);

  // Failing the designated calls must be no way round the rules. If none came out right, the largest call
  // that did is judged, unless it is so small or thin that a plain kernel is a fair choice for it.
  std::optional<Breach> judge_substitute() const;

  // Where a broken rule costs less than the whole task, it goes to the `tolerated` findings.
  void file(const std::vector<Finding>& breaches, std::vector<Finding>& findings,
            std::vector<Finding>& tolerated) const;

 private:
  struct Substitute {
    Scalars scalars;
    Breach breach;
  };

  std::vector<Finding> broken_rules(const Scalars& scalars, const Launches& launches) const;
  bool can_stand_for(const Scalars& scalars, const Scalars& designated) const;

  const Task& task_;
  bool has_judged_ = false;
  std::vector<Scalars> failed_sizes_;
  std::vector<Substitute> substitutes_;
};

}  // namespace warpgrade::judge
