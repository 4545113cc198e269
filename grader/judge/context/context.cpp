#include "judge/context/context.hpp"

#include <fmt/format.h>
#include "harness/metered_calls.hpp"
#include "judge/context/installation.hpp"
#include "judge/task/source_files.hpp"
#include "judge/values/numpy_oracle.hpp"
#include "judge/values/plugin_oracle.hpp"
#include "sandbox/machine.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

toolchain::Options compiler_options(const Assignment& assignment, const Settings& settings, bool reuse) {
  toolchain::Options options = toolchain_options(settings.nvcc, settings.cache);
  options.architecture = assignment.target.architecture;
  options.compile_seconds = assignment.compile_seconds;
  options.reuse_cached = reuse;
  return options;
}

// Only a warning to the compiler, but the reason why the task's value is wrong.
std::optional<Finding> missing_return(const Task& task, const toolchain::Build& build) {
  if (std::ranges::none_of(task.arguments, &Argument::is_returned)) return std::nullopt;
  const std::string warning =
      fmt::format("missing return statement at end of non-void function \"{}\"", task.function);
  for (const std::string_view line : toolchain::split(build.diagnostics)) {
    if (!toolchain::contains(line, warning)) continue;
    return Finding{.kind = FindingKind::compile,
                   .severity = Severity::advice,
                   .where = {std::string(toolchain::between(line, "", "(")),
                             static_cast<int>(sandbox::number_after(line, "("))},
                   .message = task.function + " can end without a return statement",
                   .cure = "Return the result.",
                   .is_cause = true};
  }
  return std::nullopt;
}

}  // namespace

GradingContext::GradingContext(Assignment graded, Settings chosen)
    : assignment(std::move(graded)),
      settings(std::move(chosen)),
      compiler(compiler_options(assignment, settings, settings.reuse)),
      results(settings.cache, true),
      trusted_compiler_(compiler_options(assignment, settings, true)) {}

toolchain::Source GradingContext::source_of(const Task& task, const std::filesystem::path& root,
                                            const std::filesystem::path& file) const {
  toolchain::Source source = files_to_build(task, root, file);
  source.prelude = task.prelude;
  source.prelude_origin = {task.shown(task.folder / "task.toml"), task.lines.at("prelude")};
  source.postlude = task.adapter_source();
  source.signature = task.driver.empty() && !task.is_program ? task.signature() : "";
  source.forbidden_libraries = assignment.forbidden_libraries;
  source.harness_calls_main = task.is_program;
  source.project.nvcc_flags = task.flags;
  source.wrapped_on_cpu.assign(harness::calls_metered_on_cpu.begin(), harness::calls_metered_on_cpu.end());
  if (!settings.gpu) return source;
  source.gpu_architecture = settings.gpu->architecture;
  for (const std::string name : harness::metered_calls) source.gpu_link_flags.push_back("-Wl,--wrap=" + name);
  return source;
}

toolchain::Build GradingContext::build_submission(const Task& task, const std::filesystem::path& root,
                                                  const std::filesystem::path& file) const {
  toolchain::Build build = compiler.build(source_of(task, root, file));
  if (build.staff_error || build.drops_result) throw_if_course_is_at_fault(task, build);
  if (auto finding = missing_return(task, build)) build.findings.push_back(std::move(*finding));
  if (build.drops_result) {
    build.findings.push_back({.kind = FindingKind::compile,
                              .severity = Severity::advice,
                              .where = {file},
                              .message = task.function + " returns a value, which this task does not look at",
                              .cure = "Its signature is " + task.signature() + "."});
  }
  return build;
}

void GradingContext::throw_if_course_is_at_fault(const Task& task, const toolchain::Build& build) const {
  if (!std::filesystem::exists(task.solution())) return;
  const toolchain::Build own = trusted_compiler_.build(source_of(task, task.solution_folder, task.file));
  if (build.staff_error && own.staff_error) {
    const auto& [file, line] = own.staff_error->where;
    const std::string place = task.provided.contains(file) ? task.shown(task.provided.at(file)) : file;
    throw GraderError(line > 0 ? fmt::format("{}:{}: {}", place, line, own.staff_error->text)
                               : fmt::format("{} does not define {} with the task's arguments: {}", place,
                                             task.function, own.staff_error->text));
  }
  if (build.drops_result && own.drops_result) {
    throw GraderError(
        fmt::format("{}:{}: arguments: {} returns a value that nothing checks. Add an argument such as "
                    "{{ name = \"result\", type = \"int\", role = \"return\" }} and give its answer in the "
                    "oracle, or make the function void.",
                    task.shown(task.folder / "task.toml"), task.lines.at("arguments"), task.function));
  }
}

toolchain::Build GradingContext::build_trusted(const Task& task, const std::filesystem::path& vendor) const {
  const std::filesystem::path file = vendor.empty() ? task.solution() : vendor;
  toolchain::Source source = source_of(task, file.parent_path(), file.filename());
  if (!vendor.empty()) {
    source.overlay = {};
    source.project.other_files.clear();

    source.prelude += "\n#define WARPGRADE_FUNCTION " + task.function + "\n";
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

Oracle GradingContext::load_oracle(const Task& task) const {
  const auto numpy = std::make_shared<NumpyProcess>(settings.python, settings.deadline, task.course_folder());
  if (task.oracle.empty()) return {task, nullptr, numpy};
  if (task.has_numpy_oracle()) return {task, numpy_oracle(task, numpy), numpy};
  return {task,
          plugin_oracle(task,
                        trusted_compiler_.build_plugin(task.oracle, {oracle_include_folder(settings.cache)})),
          numpy};
}

std::string GradingContext::key() const {
  return installation_key(compiler.version() + settings.python.version);
}

}  // namespace warpgrade::judge
