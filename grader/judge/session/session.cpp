#include "judge/session/session.hpp"

#include "harness/metered_calls.hpp"
#include "judge/session/installation.hpp"

namespace warpgrade::judge {
namespace {

toolchain::Options compiler_options(const Assignment& assignment, const Settings& settings, bool reuse) {
  toolchain::Options options = toolchain_options(settings.nvcc, settings.cache);
  options.architecture = assignment.target.architecture;
  options.compile_seconds = assignment.compile_seconds;
  options.reuse_cached = reuse;
  return options;
}

}  // namespace

Session::Session(Assignment graded, Settings chosen)
    : assignment(std::move(graded)),
      settings(std::move(chosen)),
      compiler(compiler_options(assignment, settings, settings.reuse)),
      results(settings.cache, true),
      trusted_compiler_(compiler_options(assignment, settings, true)) {}

toolchain::Source Session::source_of(const Task& task, const std::filesystem::path& root,
                                     const std::filesystem::path& file) const {
  toolchain::Source source{.root = root,
                           .file = file,
                           .prelude = task.prelude,
                           .postlude = task.adapter_source(),
                           .signature = task.signature(),
                           .forbidden_libraries = assignment.forbidden_libraries};
  source.wrapped_on_cpu.assign(harness::calls_metered_on_cpu.begin(), harness::calls_metered_on_cpu.end());
  if (!settings.gpu) return source;
  source.gpu_architecture = settings.gpu->architecture;
  for (const std::string name : harness::metered_calls) source.gpu_link_flags.push_back("-Wl,--wrap=" + name);
  return source;
}

toolchain::Build Session::build_submission(const Task& task, const std::filesystem::path& root,
                                           const std::filesystem::path& file) const {
  return compiler.build(source_of(task, root, file));
}

toolchain::Build Session::build_trusted(const Task& task, bool vendor) const {
  const std::filesystem::path file = vendor ? task.timed->vendor : task.solution();
  toolchain::Source source = source_of(task, file.parent_path(), file.filename());
  if (vendor) {
    source.prelude += "#define WARPGRADE_FUNCTION " + task.function + "\n";
    source.forbidden_libraries.clear();
    source.uses_vendor_libraries = true;
    source.gpu_link_flags.emplace_back("-lcublas");
  }
  toolchain::Build build = trusted_compiler_.build(source);
  // The compiler's words would quote the solution, and a student may read this message.
  if ((settings.gpu ? build.gpu_program : build.cpu_program).empty()) {
    throw GraderError("the reference solution of " + task.name + " does not build");
  }
  return build;
}

Oracle Session::load_oracle(const Task& task) const {
  return {task, trusted_compiler_.build_plugin(task.oracle, {oracle_include_folder(settings.cache)})};
}

std::string Session::key() const { return installation_key(compiler.version()); }

}  // namespace warpgrade::judge
