#include "toolchain/plugin.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "common/sha256.hpp"
#include "sandbox/machine.hpp"
#include "toolchain/text.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

// Reads the rule that `g++ -MMD` writes for make, into one path a line.
std::string prerequisites_in(std::string_view rule) {
  const std::string spaced = replaced(replaced(rule.substr(rule.find(':') + 1), "\\\n", ""), " ", "\n");
  return replaced(replaced(replaced(spaced, "\\\n", " "), "\\#", "#"), "$$", "$");
}

std::string library_key(const std::string& command_key, std::string_view prerequisites) {
  std::string inputs = command_key;
  for (const std::string_view file : split(prerequisites)) {
    if (file.empty()) continue;
    // Eigen's hundreds of headers would take longer to digest than the rest of a cached run.
    const bool installed = sandbox::is_system_path(file) || contains(file, "/Eigen/");
    inputs += installed ? file_stamp(file) : sha256(read_file(file).value_or(""));
  }
  return "library-" + sha256(inputs);
}

}  // namespace

fs::path build_shared_library(const fs::path& file, const std::vector<fs::path>& includes,
                              const Cache& cache) {
  std::vector<std::string> arguments = {
      host_compiler(), "-std=c++20", "-O2",  "-DNDEBUG", "-fwrapv",   "-shared",         "-fPIC",
      "-pipe",         "-pthread",   "-MMD", "-o",       "plugin.so", fs::absolute(file)};
  // So that a crash has a line.
  arguments.insert(arguments.end(), {"-gdwarf-4", "-g1", "-fno-optimize-sibling-calls", "-fno-crossjumping",
                                     "-fno-reorder-blocks-and-partition"});
  std::ranges::copy(host_runtime_flags(), std::back_inserter(arguments));
  for (const fs::path& folder : includes) arguments.push_back("-I" + fs::absolute(folder).string());
  std::string spelling = file_stamp(arguments.front());
  for (const std::string& argument : arguments) spelling += shell_quoted(argument);
  const std::string command_key = "includes-" + sha256(spelling);
  if (const auto prerequisites = cache.recall(command_key)) {
    if (const auto entry = cache.find(library_key(command_key, *prerequisites))) return *entry / "plugin.so";
  }

  sandbox::Process compiler(trusted_command(arguments));
  const sandbox::Outcome outcome = compiler.finish_within(longest_wait);
  const auto library = read_file(compiler.scratch() / "plugin.so");
  if (outcome.end != sandbox::Outcome::End::exited || outcome.code != 0 || !library) {
    throw GraderError(fmt::format("{} does not compile: g++ {}\n{}", file.string(), describe(outcome),
                                  compiler.take_output()));
  }
  const std::string prerequisites = prerequisites_in(read_file(compiler.scratch() / "plugin.d").value_or(""));
  cache.remember(command_key, prerequisites);
  return cache.store(library_key(command_key, prerequisites), Cache::Files{{"plugin.so", *library}}) /
         "plugin.so";
}

}  // namespace warpgrade::toolchain
