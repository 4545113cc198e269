#include "judge/grading/budget_room.hpp"

#include "judge/execution/cpu_checker.hpp"
#include "judge/execution/limits.hpp"

namespace warpgrade::judge {
namespace {

// A solution that is written plainly can take this many times the reference's instructions.
constexpr std::uint64_t plain_solutions_factor = 10;

}  // namespace

std::map<std::string, std::uint64_t> sizes_short_of_budget(const GradingContext& context,
                                                           const Oracle& oracle) {
  const Task& task = oracle.task();
  std::map<std::string, std::uint64_t> found;
  if (task.instruction_budget) return found;
  const toolchain::Build build = context.build_trusted(task);
  CpuChecker cpu(context, oracle, build);
  const auto count = [&](const std::string& name, const Inputs& inputs, CpuCall limits) {
    limits.options.checks = false;
    std::uint64_t instructions = 0;
    for (const auto& launch : cpu.call_unchecked(inputs, limits).record.launches)
      instructions += launch.all_blocks;
    if (instructions * plain_solutions_factor > limits.options.instruction_budget) found[name] = instructions;
    return instructions;
  };
  const auto inputs_of = [&](const Case& each) {
    return oracle.inputs_of(each, context.settings.seed, context.threads());
  };
  for (const Case& each : task.cases) {
    const Inputs small = inputs_of(each);
    if (task.declared_work.amount(small.scalars) > 0) continue;
    const std::uint64_t instructions =
        count(each.name, small, limits_of_case(context.assignment, task, small.scalars, 0));
    if (!each.large) continue;
    const Inputs large = inputs_of(each.resized(each.name + "/large", *each.large));
    count(task.size_name(large.scalars), large,
          limits_of_large_case(context.assignment, task, large.scalars, 0, small.scalars,
                               instructions * plain_solutions_factor));
  }
  return found;
}

}  // namespace warpgrade::judge
