#include "toolchain/reassembly.hpp"

#include <fmt/format.h>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "toolchain/machine_code.hpp"
#include "toolchain/ptxas.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/record.hpp"

namespace warpgrade::toolchain {

Kernels reassemble(const Options& options, const Build& build, int architecture, const Cache& cache) {
  if (build.ptx.empty() || architecture < options.architecture) return build.kernels;
  const std::string key = fmt::format("sm_{}-{}", architecture, build.key);
  if (const auto known = from_record(cache.recall(key).value_or(""))) return known->kernels;

  const Toolkit toolkit = describe_toolkit(options.nvcc, {.architecture = options.architecture}, cache);
  sandbox::Process process(assembly_command(toolkit, options, build.ptx, architecture));
  const sandbox::Outcome outcome = process.finish_within(longest_wait);
  constexpr int refusal = 255;  // As when this ptxas does not know the architecture.
  const bool exited = outcome.end == sandbox::Outcome::End::exited;
  const bool took_too_long = outcome.end == sandbox::Outcome::End::out_of_time && outcome.limit != 0;
  if (took_too_long || (exited && outcome.code == refusal)) return build.kernels;
  if (!exited || outcome.code != 0) throw GraderError("ptxas " + describe(outcome));

  Kernels kernels = kernel_resources(process.take_output());
  const std::string cubin = read_file(process.scratch() / "unit.cubin").value_or("");
  for (const auto& [name, loop] : main_loops(cubin, architecture)) {
    if (kernels.contains(name)) kernels[name].main_loop = loop;
  }
  kernels.insert(build.kernels.begin(), build.kernels.end());  // Those of further source files.
  cache.remember(key, to_record({.kernels = kernels}));
  return kernels;
}

}  // namespace warpgrade::toolchain
