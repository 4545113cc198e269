#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "cpu_device/model/accesses.hpp"
#include "cpu_device/model/launch_time.hpp"

// Changes that might make a kernel faster. Each says what the counters would be afterwards, with its side
// effects, and advice.cpp keeps those that the model then finds to help.
namespace warpgrade::model {

// All that a launch's time depends on.
struct Variant : Conditions {
  Gpu gpu;
  LaunchProfile launch;

  LaunchTime time() const { return launch_time(gpu, launch, *this); }
};

struct Cure {
  std::string flaw;  // Of the cures for one flaw, only the best is shown.
  SourceLocation where;
  std::string observation;  // It follows "line 12".
  std::string remedy;
  std::function<void(Variant&)> apply;
  double share_of_gain = 1;  // Below 1 where `apply` is too hopeful, or a simpler cure should win a tie.
  bool is_rewrite = false;   // It waits until the line has no smaller cure left.
};

using Cures = std::vector<Cure>;

void add_global_memory_cures(const Variant& kernel, Cures& cures);
void add_shared_memory_cures(const Variant& kernel, const Occupancy& occupancy, Cures& cures);
void add_staging_cures(const Variant& kernel, const Occupancy& occupancy, Cures& cures);
void add_occupancy_cures(const Variant& kernel, const Occupancy& occupancy, Cures& cures);
void add_instruction_cures(const Variant& kernel, Cures& cures);

// Indices into a launch's instructions, the heaviest first.
using Group = std::vector<std::size_t>;
using Test = std::function<bool(const InstructionProfile&)>;

Group group_of(const LaunchProfile& launch, const Test& belongs);
// One group for each array, of the few that are used most.
std::vector<Group> groups_by_array(const LaunchProfile& launch, const Test& belongs);

Request example_of(const InstructionProfile& instruction);
// The bytes from the example's first lane to its second; zero if either is idle.
std::int64_t step_in_x(const InstructionProfile& instruction);

// As launch bounds would, for a kernel that ptxas would give `wanted` registers without them.
void limit_registers(Variant& kernel, int wanted, int limit);
void execute_less(InstructionProfile& instruction, double share);
// As if each of its requests were `requests` of that pattern.
void reshape(InstructionProfile& instruction, const Request& pattern, double requests = 1);

}  // namespace warpgrade::model
