#include "toolchain/toolkit.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/grader_error.hpp"
#include "common/sha256.hpp"
#include "sandbox/machine.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

// Distributions differ in their hardening defaults, and students' habits come from nvcc's default of -O0.
// Spelling these out gives the same behaviour everywhere. Tail calls would hide the student's line, and
// with DWARF 5, addr2line 2.40 names the wrong file for a unit's first functions.
constexpr std::string_view host_flags =
    "-gdwarf-4,-g1,-fno-optimize-sibling-calls,-fno-strict-aliasing,-fwrapv,-fstack-protector-strong,"
    "-U_FORTIFY_SOURCE,-ffunction-sections,-pipe";

std::string questions_for(const fs::path& nvcc, const Dialect& dialect) {
  const auto& [architecture, gpu_architecture, device_lambdas, unit, own_flags] = dialect;
  std::string flags = device_lambdas ? "--extended-lambda" : "";
  if (std::ranges::none_of(
          own_flags, [](const auto& flag) { return flag.starts_with("-std") || flag.starts_with("--std"); }))
    flags += " -std=c++17";
  for (const std::string& flag : own_flags) flags += ' ' + shell_quoted(flag);
  const std::string compile = fmt::format(
      "{0} -ccbin {9} --dryrun --keep -c {1} -O2 -lineinfo --no-compress -I{2} "
      "-Xcompiler {3},-fmacro-prefix-map={4}=,-idirafter,{5},-idirafter,{7} "
      "-gencode arch=compute_{6},code=compute_{6} {8}",
      shell_quoted(nvcc.string()), unit, overriding_headers, host_flags, submission_folder, fallback_headers,
      architecture, task_folder, flags, shell_quoted(host_compiler().string()));
  // On clusters, the host compiler's parts and their libraries are spread over many prefixes.
  const std::string script =
      fmt::format(R"sh(for part in cc1plus as ld; do part=$(command -v "$({} -print-prog-name=$part)"); )sh"
                  R"sh(echo "$part => $part ("; ldd "$part"; done; : > {} && {} --version && )sh",
                  shell_quoted(host_compiler().string()), unit, shell_quoted(nvcc.string()));
  if (!gpu_architecture) return script + compile;
  return script + fmt::format("{{ {0} -gencode arch=compute_{1},code=sm_{2} || {0}; }}", compile,
                              architecture, *gpu_architecture);
}

std::string ask_nvcc(const std::string& questions) {
  sandbox::Process nvcc(trusted_command({"/bin/sh", "-c", questions}));
  const sandbox::Outcome outcome = nvcc.finish_within(longest_wait);
  const std::string answer = nvcc.take_output();
  if (const std::size_t refusal = answer.find("nvcc fatal");
      refusal != std::string::npos && contains(answer, "option"))
    throw GraderError(answer.substr(refusal, answer.find('\n', refusal) - refusal));
  if (outcome.end != sandbox::Outcome::End::exited || outcome.code != 0 || !contains(answer, "#$ _HERE_=")) {
    throw GraderError(fmt::format("nvcc does not work: it {}\n{}", describe(outcome), answer));
  }
  return replaced(answer, nvcc.scratch().string(), "$HOME");
}

std::vector<fs::path> folders_after(std::string_view flag, std::string_view flags) {
  std::vector<fs::path> folders;
  const std::string quoted = replaced(flags, " -L", "\"-L");
  for (const std::string_view word : split(quoted, '"')) {
    std::error_code missing;
    const fs::path folder = word.starts_with(flag) ? fs::canonical(word.substr(flag.size()), missing) : "";
    if (!folder.empty()) folders.push_back(folder);
  }
  return folders;
}

// Not the whole prefix: it may be /usr, or a home folder.
void add_installation(std::vector<fs::path>& folders, const fs::path& programs) {
  for (const char* part : {"bin", "include", "lib", "lib64", "libexec", "nvvm", "targets",
                           "x86_64-conda-linux-gnu", "aarch64-conda-linux-gnu"}) {
    folders.push_back(programs / ".." / part);
  }
}

Toolkit read_answer(std::string_view answer) {
  Toolkit toolkit{.version = std::string(between(answer, ", V", "\n"))};
  std::vector<fs::path> parts;
  for (std::string_view line : split(answer)) {
    if (const fs::path part = between(line, " => ", " ("); part.is_absolute()) parts.push_back(part);
    if (!line.starts_with("#$ ")) continue;
    line.remove_prefix(3);
    const std::string_view name = line.substr(0, line.find_first_of("= "));
    if (line.substr(name.size()).starts_with('=')) {
      toolkit.variables[std::string(name)] = line.substr(name.size() + 1);
    } else {
      toolkit.steps.emplace_back(line);
    }
  }
  toolkit.programs = toolkit.variables["_HERE_"];
  toolkit.library_folders = folders_after("-L", toolkit.variables["LIBRARIES"]);
  toolkit.folders = folders_after("-I", toolkit.variables["INCLUDES"]);
  toolkit.fingerprint = toolkit.version + file_stamp(toolkit.programs / "nvcc") + file_stamp(host_compiler());
  for (const fs::path& headers : toolkit.folders)
    toolkit.fingerprint += file_stamp(headers / "cuda_runtime.h");
  toolkit.folders.insert(toolkit.folders.end(), toolkit.library_folders.begin(),
                         toolkit.library_folders.end());
  add_installation(toolkit.folders, toolkit.programs);
  std::ranges::copy(host_compiler_folders(), std::back_inserter(toolkit.folders));
  for (const fs::path& part : parts) {
    if (!sandbox::is_system_path(part)) toolkit.folders.push_back(part.parent_path());
  }
  return toolkit;
}

}  // namespace

fs::path host_compiler() {
  const char* chosen = ::secure_getenv("WARPGRADE_CXX");
  const std::string name = chosen != nullptr ? chosen : "g++";
  fs::path found = sandbox::find_program(name);
  if (found.empty()) throw GraderError(fmt::format("cannot find the host compiler {}", name));
  return found;
}

std::vector<std::string> host_runtime_flags(bool with_openmp) {
  std::vector<std::string> flags;
  const bool is_systems = sandbox::is_system_path(fs::canonical(host_compiler()));
  if (!is_systems) flags.emplace_back("-static-libstdc++");
  if (with_openmp) flags.emplace_back(is_systems ? "-fopenmp" : "-l:libgomp.a");
  return flags;
}

std::vector<fs::path> host_compiler_folders() {
  std::vector<fs::path> folders{host_compiler()};  // It may be a link from elsewhere.
  add_installation(folders, fs::canonical(host_compiler()).parent_path());
  return folders;
}

sandbox::Command trusted_command(std::vector<std::string> arguments) {
  std::map<std::string, std::string> environment;
  if (const char* folders = ::secure_getenv("LD_LIBRARY_PATH")) environment["LD_LIBRARY_PATH"] = folders;
  environment["PATH"] = fmt::format("{}:{}:/usr/bin:/bin", host_compiler().parent_path().string(),
                                    sandbox::find_program("as").parent_path().string());
  constexpr std::size_t room_for_nvccs_steps = 1 << 16;
  return {.arguments = std::move(arguments),
          .environment = std::move(environment),
          .readable = {"/"},
          .limits = {.kept_output_bytes = room_for_nvccs_steps},
          .as_caller = true};
}

Toolkit describe_toolkit(const fs::path& nvcc, const Dialect& dialect, const Cache& cache) {
  const fs::path program = sandbox::find_program(nvcc);
  if (program.empty()) throw GraderError("cannot find the CUDA compiler " + nvcc.string());
  // nvcc looks for its parts beside the name that it is called by. A compiler cache goes by that name too.
  const fs::path called = fs::canonical(program).filename() == "nvcc" ? fs::canonical(program) : program;
  const std::string questions = questions_for(called, dialect);
  std::string setting = questions;
  for (const auto& [name, value] : trusted_command({}).environment) setting += name + value;
  const std::string key = "nvcc-" + sha256(setting);
  if (const auto known = cache.recall(key)) {
    Toolkit toolkit = read_answer(*known);
    if (known->starts_with(file_stamp(program) + toolkit.fingerprint + '\n')) return toolkit;
  }
  const std::string answer = ask_nvcc(questions);
  Toolkit toolkit = read_answer(answer);
  cache.remember(key, file_stamp(program) + toolkit.fingerprint + '\n' + answer);
  return toolkit;
}

}  // namespace warpgrade::toolchain
