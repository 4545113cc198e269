#include "toolchain/builder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "common/sha256.hpp"
#include "sandbox/output.hpp"
#include "toolchain/amendments.hpp"
#include "toolchain/diagnosis.hpp"
#include "toolchain/hints.hpp"
#include "toolchain/ptxas.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/record.hpp"
#include "toolchain/staff_code.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

constexpr const char* record_file = "build.json";

std::optional<Build> load_build(const fs::path& entry) {
  auto build = from_record(read_file(entry / record_file).value_or(""));
  if (!build) return std::nullopt;
  for (fs::path* file : {&build->cpu_program, &build->gpu_program, &build->ptx}) {
    if (!file->empty()) *file = entry / *file;
  }
  return build;
}

class Builder {
 public:
  Builder(const Options& options, const Source& source, const Cache& cache)
      : options_(options),
        source_(source),
        cache_(cache),
        files_(gather_files(source)),
        toolkits_(toolkits_for(options, source, files_, cache)),
        root_(fs::weakly_canonical(fs::absolute(source.root)).lexically_relative(files_.base)) {}

  Build build() const {
    const sandbox::Command command = build_command(toolkits_, options_, source_, files_);
    const std::string key = key_of(command);
    Build build = files_.refusal ? Build{.findings = {*files_.refusal}} : find_or_make(command, key);
    build.key = key;
    for (Finding& finding : swallowed_lines(files_)) {
      finding.where.file = from_root(finding.where.file);
      build.findings.push_back(std::move(finding));
    }
    for (const auto& [name, text] : files_.texts) {
      if (!files_.staff.contains(name)) build.file_hashes[from_root(name)] = sha256(text);
      build.texts[from_root(name)] = text;
    }
    if (!files_.staff.empty() && !renames_its_lines(files_)) {
      for (const std::string& name : files_.staff) build.staff_files.insert(from_root(name));
    }
    return build;
  }

 private:
  std::string from_root(const fs::path& name) const { return name.lexically_relative(root_); }

  std::string key_of(const sandbox::Command& command) const {
    // Our own program decides what the findings say.
    std::string inputs = toolkits_.front().fingerprint + file_stamp("/proc/self/exe");
    const auto add = [&](std::string_view part) { inputs += fmt::format("{}:{}", part.size(), part); };
    for (const fs::path& library : libraries_for(toolkits_.front(), options_, source_))
      add(file_stamp(library));
    for (const std::string& library : source_.forbidden_libraries) add(library);
    add(source_.signature);
    add(root_.string());
    for (const std::string& name : files_.staff) add(name);
    for (const auto& [name, text] : command.files) {
      add(name.string());
      add(text);
    }
    return sha256(inputs);
  }

  Build find_or_make(const sandbox::Command& command, const std::string& key) const {
    if (const auto entry = cache_.find(key)) {
      if (auto build = load_build(*entry)) return *build;
      cache_.remove(key);
    }
    return make(command, key, false);
  }

  Build make(const sandbox::Command& command, const std::string& key, bool toolchain_proven) const {
    const Compilation compilation(command, libraries_for(toolkits_.front(), options_, source_));
    check_end(compilation);
    const Diagnosis diagnosis = diagnose(source_, files_, compilation);
    if (diagnosis.doubtful && !toolchain_proven) {
      // The machine may have had a bad moment, so the failure must also repeat itself.
      prove_toolchain();
      return make(command, key, true);
    }
    Build build = described(compilation, diagnosis);
    if (diagnosis.doubtful || compilation.outcome().end != sandbox::Outcome::End::exited) return build;

    Cache::Files kept;
    const bool is_refused = std::ranges::any_of(
        build.findings, [](const Finding& finding) { return finding.kind != FindingKind::unsupported; });
    const auto keep = [&](const char* name, const char* stage) -> fs::path {
      if (is_refused || !compilation.passed(stage)) return {};
      kept[name] = compilation.file(name, sandbox::Limits{}.file_bytes);
      return kept[name].empty() ? "" : name;
    };
    build.cpu_program = keep("cpu_program", "cpu_link");
    build.gpu_program = keep("gpu_program", "gpu_link");
    if (!is_relocatable(toolkits_.front())) build.ptx = keep("unit.ptx", "cpu_link");
    kept[record_file] = to_record(build);
    const auto stored = load_build(cache_.store(key, kept));
    if (!stored) throw GraderError("the build cache is damaged: remove " + options_.cache.string());
    return *stored;
  }

  // Only the stated limits are the student's to answer for.
  void check_end(const Compilation& compilation) const {
    using End = sandbox::Outcome::End;
    const sandbox::Outcome& outcome = compilation.outcome();
    const bool ended_well = outcome.end == End::exited && outcome.code == 0;
    if (ended_well && compilation.passed("cpu_link") && !compilation.failed_stage()) return;
    compilation.check_machine();
    if (outcome.end == End::out_of_memory && outcome.limit < options_.compile_memory_bytes) {
      throw GraderError(
          fmt::format("the compiler {}, which is all that this machine can give", describe(outcome)));
    }
    if (outcome.limit == 0 && (!ended_well || !compilation.failed_stage())) {
      throw GraderError("the compile was cut short: its script " + describe(outcome));
    }
  }

  // Builds a file that cannot be at fault.
  void prove_toolchain() const {
    Source control = source_;
    control.prelude.clear();
    control.harness_calls_main = false;
    control.postlude = source_.stand_alone ? "int main() {}" : "extern \"C\" void warpgrade_call() {}";
    const SubmissionFiles files{.texts = {{"control.cu", "__global__ void warpgrade_control() {}\n"}},
                                .main = "control.cu",
                                .first = "control.cu"};
    const Compilation compilation(build_command(std::span(toolkits_).first(1), options_, control, files),
                                  libraries_for(toolkits_.front(), options_, control));
    check_end(compilation);
    if (const auto stage = compilation.failed_stage()) {
      constexpr std::size_t a_screenful = 2000;
      throw GraderError("the toolchain fails even on an empty file:\n" +
                        compilation.log(*stage).substr(0, a_screenful));
    }
  }

  Build described(const Compilation& compilation, const Diagnosis& diagnosis) const {
    const std::string prefix = (submission_folder / root_ / "").lexically_normal();
    std::string log =
        replaced(diagnosis.log, compilation.folder() + "/toolkit", toolkits_.front().programs.string());
    log = replaced(replaced(log, compilation.folder() + '/', ""), prefix, "");
    log = replaced(log, fmt::format("\"{}\"", unit_file), fmt::format("\"{}\"", from_root(files_.main)));
    sandbox::CappedText capped(sandbox::Limits{}.kept_output_bytes);
    capped.append(log);
    Build build{.findings = diagnosis.findings,
                .diagnostics = capped.text(),
                .source_root = (fs::path(compilation.folder()) / prefix).parent_path(),
                .kernels = kernel_resources(compilation.log("assemble") + compilation.log("others")),
                .creates_streams = contains(compilation.file("imports"), "StreamCreate"),
                .drops_result = contains(compilation.file("imports"), "warpgrade_drop_result"),
                .staff_error = diagnosis.staff_error};
    if (compilation.failed_stage() == "cpu_link") {
      build.unbuilt_sources = files_.included_sources;
      for (const CodeLine& line : compilation.code()) build.unbuilt_sources.erase(line.where.file);
    }
    if (build.staff_error) build.staff_error->where.file = from_root(build.staff_error->where.file);
    for (Finding& finding : build.findings) {
      finding.where.file = from_root(finding.where.file.empty() ? files_.main : finding.where.file);
      finding.message = replaced(finding.message, prefix, "");
      for (Note& note : finding.notes) {
        if (!note.where.file.empty()) note.where.file = from_root(note.where.file);
      }
    }
    return build;
  }

  const Options& options_;
  const Source& source_;
  const Cache& cache_;
  SubmissionFiles files_;
  std::vector<Toolkit> toolkits_;
  fs::path root_;  // Relative to the base of `files_`.
};

}  // namespace

Build build_source(const Options& options, const Source& source, const Cache& cache) {
  // One try sets the submission's macros apart, the next gives back those that the staff's code needs, and
  // the others are for what the first errors had covered up.
  constexpr int most_tries = 4;
  const auto has_failed = [](const Build& build) {
    return std::ranges::any_of(build.findings, [](const Finding& it) {
      return it.kind == FindingKind::compile && it.severity == Severity::error;
    });
  };
  Build build = Builder(options, source, cache).build();
  if (source.overlay.files.empty() || !has_failed(build)) return build;
  Source amended = source;
  Build last = build;
  for (int tries = 0; tries < most_tries && amend(last, amended); ++tries) {
    last = Builder(options, amended, cache).build();
    if (!has_failed(last)) return last;
  }
  return build;  // Its errors are about the code as it was written.
}

}  // namespace warpgrade::toolchain
