#include "toolchain/toolchain.hpp"

#include <algorithm>

#include "common/grader_error.hpp"
#include "toolchain/builder.hpp"
#include "toolchain/host_lines.hpp"
#include "toolchain/plugin.hpp"
#include "toolchain/reassembly.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;

struct Toolchain::State {
  Options options;
  Cache builds;
  Cache trusted;  // What no submission has a part in is reused even when builds are not.
};

Toolchain::Toolchain(const Options& options)
    : state_(std::make_unique<State>(
          State{options, {options.cache, options.reuse_cached}, {options.cache, true}})) {}

Toolchain::~Toolchain() = default;

std::string Toolchain::version() const {
  return describe_toolkit(state_->options.nvcc, {.architecture = state_->options.architecture},
                          state_->trusted)
      .version;
}

Build Toolchain::build(const Source& source) const try {
  return build_source(state_->options, source, state_->builds);
} catch (const fs::filesystem_error& error) {
  throw GraderError(error.what());
}

Kernels Toolchain::kernels_on(const Build& build, int architecture) const {
  return reassemble(state_->options, build, architecture, state_->trusted);
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): callers hold a toolchain anyway.
void Toolchain::locate(const Build& build, std::vector<Finding>& findings, bool in_gpu_program) const {
  std::set<std::uint64_t> addresses;
  for (const Finding& finding : findings) {
    addresses.insert(finding.host_stack.begin(), finding.host_stack.end());
    addresses.insert(finding.allocation_stack.begin(), finding.allocation_stack.end());
  }
  const auto lines =
      host_lines(in_gpu_program ? build.gpu_program : build.cpu_program, build.source_root, addresses);
  const auto innermost = [&](const std::vector<std::uint64_t>& stack) {
    const auto found =
        std::ranges::find_if(stack, [&](std::uint64_t address) { return lines.contains(address); });
    return found != stack.end() ? lines.at(*found) : SourceLocation{};
  };
  for (Finding& finding : findings) {
    const SourceLocation caller = innermost(std::exchange(finding.host_stack, {}));
    if (finding.where.line == 0 && caller.line != 0) finding.where = caller;
    if (const SourceLocation origin = innermost(std::exchange(finding.allocation_stack, {}));
        origin.line != 0)
      finding.notes.push_back({origin, "allocated here"});
  }
}

fs::path Toolchain::build_plugin(const fs::path& file, const std::vector<fs::path>& includes) const try {
  return build_shared_library(file, includes, state_->trusted);
} catch (const fs::filesystem_error& error) {
  throw GraderError(error.what());
}

}  // namespace warpgrade::toolchain
