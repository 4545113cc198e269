#include "toolchain/recipe.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "common/files.hpp"
#include "sandbox/machine.hpp"
#include "toolchain/amendments.hpp"
#include "toolchain/embedded_files.hpp"
#include "toolchain/needs.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

// Under root the compiler is another user, who reaches a toolkit in a private folder only through a link.
constexpr std::string_view toolkit_link = "toolkit";

// The first unit is unit.cu, the next perhaps unit1.cpp.
std::string unit_stem(std::size_t index) { return index == 0 ? "unit" : fmt::format("unit{}", index); }
std::string other_unit(const SubmissionFiles& files, std::size_t index) {
  return unit_stem(index) + fs::path(files.others[index - 1]).extension().string();
}
std::string module_id(std::size_t index) { return fmt::format("_{:08}_7_unit_cu_00000000", index); }

bool any_step_has(const Toolkit& toolkit, std::string_view part) {
  return std::ranges::any_of(toolkit.steps, [&](const std::string& step) { return contains(step, part); });
}
bool is_cuda(const Toolkit& toolkit) { return any_step_has(toolkit, "cudafe++"); }

std::string inclusion(const std::string& file) {
  return file.empty() ? "" : fmt::format("#include \"{}{}\"\n", submission_folder, file);
}

// The marks of the timed part stay out of the reach of the student's macros.
std::string driver_text(const std::string& driver) {
  if (driver.empty()) return "";
  return "#undef warpgrade_start_timing\n#undef warpgrade_stop_timing\n#include <warpgrade/timing.h>\n" +
         inclusion(driver);
}

std::string unit_text(const Source& source, const SubmissionFiles& files, const std::string& file,
                      const std::string& driver = "") {
  return fmt::format(
      "{0}#include <warpgrade_compatibility.h>\n#line 1 \"{1}\"\n{2}\n{3}#line 1 \"{4}\"\n{5}{6}\n",
      may_use_dropped_properties(files) ? "#define WARPGRADE_DROPPED_PROPERTIES\n" : "", prelude_name,
      source.prelude, inclusion(file), postlude_name, driver_text(driver), source.postlude);
}

// nvcc's steps come in pairs, a preprocessor run and then the program that reads its result.
std::map<std::string, std::string> compile_stages(const Toolkit& toolkit) {
  std::map<std::string, std::string> stages;
  for (const std::string& step : toolkit.steps) {
    const bool preprocesses = contains(step, " -E ");
    std::string stage = "embed";
    if (preprocesses) stage = contains(step, "-D__CUDA_ARCH__=") ? "device" : "host";
    if (step.starts_with("cudafe++")) stage = "host";
    if (contains(step.substr(0, step.find(" -")), "cicc")) stage = "device";
    if (!preprocesses && contains(step, " -c ")) stage = "object";
    // Both sides read a module name that we write, in place of one waiting for the other to make it up.
    stages[stage] += replaced(step, " --gen_module_id_file", "");
    stages[stage] += stage == "object" ? " $(forgiving_flags host.log)\n" : "\n";
  }
  return stages;
}

std::string assemble_command(const Toolkit& toolkit, int architecture, std::size_t index) {
  return fmt::format("ptxas -arch=sm_{0} -m64 -v {1} {2}.ptx -o {2}.cubin\n", architecture,
                     is_relocatable(toolkit) ? "-c" : "", unit_stem(index));
}

std::string other_units_stage(std::span<const Toolkit> toolkits, const Options& options) {
  std::string commands;
  for (std::size_t index = 1; index < toolkits.size(); ++index) {
    for (const std::string& step : toolkits[index].steps) {
      const bool makes_object = !contains(step, " -E ") && contains(step, " -c ");
      commands += replaced(step, " --gen_module_id_file", "") +
                  (makes_object ? " $(forgiving_flags others.log)\n" : "\n");
    }
    if (is_cuda(toolkits[index])) commands += assemble_command(toolkits[index], options.architecture, index);
  }
  return commands;
}

// The stand-in runtime links relocatable code by itself, in place of the stub that nvlink would write.
std::string project_link_flags(std::span<const Toolkit> toolkits) {
  std::string flags;
  for (std::size_t index = 0; is_relocatable(toolkits.front()) && index < toolkits.size(); ++index)
    flags += fmt::format(" -Wl,--defsym=__cudaRegisterLinkedBinary{}=warpgrade_register_relocatable",
                         module_id(index));
  return flags;
}

std::string link_command(const Toolkit& toolkit, const Source& source, std::string_view program,
                         std::string_view runtime) {
  // gold links in a third of the time, and comes with binutils until 2.44.
  const bool has_gold = fs::exists(host_compiler().replace_filename("ld.gold"));
  return fmt::format(
      "\"$CXX\" {} -no-pie -pthread -Wl,--gc-sections,--no-demangle -o {} unit*.o "
      "-Wl,--whole-archive {} {} {} -lrt -ldl\n",
      has_gold ? "-fuse-ld=gold" : "", program, source.stand_alone ? "" : "libwarpgrade_harness.a", runtime,
      fmt::join(host_runtime_flags(any_step_has(toolkit, "-fopenmp")), " "));
}

std::string real_runtime(const Toolkit& toolkit, const Source& source) {
  std::string flags = "-Wl,--no-whole-archive " + toolkit.variables.at("LIBRARIES");
  for (const std::string& flag : source.gpu_link_flags) flags += ' ' + shell_quoted(flag);
  for (const fs::path& folder : toolkit.library_folders) {
    if (source.uses_vendor_libraries && folder.filename() != "stubs") {
      flags += " -Wl,-rpath," + shell_quoted(folder.string());
    }
  }
  return flags + " -lcudart_static";
}

std::string in_environment(const Toolkit& toolkit, const std::string& commands) {
  std::string script;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "CICC_PATH", "NVVMIR_LIBRARY_DIR"}) {
    if (toolkit.variables.contains(name)) {
      script += fmt::format("export {}=\"{}\"\n", name, toolkit.variables.at(name));
    }
  }
  script += commands;
  if (sandbox::is_system_path(toolkit.programs)) return script;
  return replaced(script, toolkit.programs.string(), fmt::format("$HOME/{}", toolkit_link));
}

std::string steps_text(std::span<const Toolkit> toolkits, const Options& options, const Source& source) {
  const Toolkit& toolkit = toolkits.front();
  auto stages = compile_stages(toolkit);
  stages["assemble"] = assemble_command(toolkit, options.architecture, 0);
  stages["others"] = other_units_stage(toolkits, options);
  stages["resolve"] =
      is_relocatable(toolkit)
          ? fmt::format("nvlink -arch=sm_{} -m64 unit*.cubin -o linked.cubin\n", options.architecture)
          : "";
  if (!source.stand_alone && toolkits.size() > 1) {
    // As one object, they still reach each other's names once those are local.
    stages["object"] += "ld -r unit*.o -o joined.o\nrm unit*.o\nmv joined.o unit.o\n";
  }
  if (source.harness_calls_main) stages["object"] += "objcopy --redefine-sym main=warpgrade_call unit.o\n";
  // Told no format, nm first loads every linker plugin on the machine.
  stages["object"] += "nm -uP --target=elf64-little unit*.o > imports\n";
  if (!source.stand_alone) {
    // The student's own main(), or a global named `read`, must not take the place of the harness's.
    stages["object"] += "objcopy -w -L '!*warpgrade*' -L '!DW.*' -L '[a-zA-Z]*' -L '__[a-z]*' unit.o\n";
  }
  std::string stand_in = "libwarpgrade_cudart.a -Wl,--no-whole-archive" + project_link_flags(toolkits);
  for (const std::string& function : source.wrapped_on_cpu) stand_in += " -Wl,--wrap=" + function;
  stages["cpu_link"] =
      source.uses_vendor_libraries ? "" : link_command(toolkit, source, "cpu_program", stand_in);
  stages["gpu_link"] = source.gpu_architecture
                           ? link_command(toolkit, source, "gpu_program", real_runtime(toolkit, source))
                           : "";

  std::string script = fmt::format("CXX={}\n", shell_quoted(host_compiler().string()));
  for (const auto& [name, commands] : stages) script += fmt::format("{}() {{\n:\n{}}}\n", name, commands);
  return in_environment(toolkit, script);
}

}  // namespace

bool is_relocatable(const Toolkit& toolkit) { return any_step_has(toolkit, "--device-c"); }

std::vector<fs::path> libraries_for(const Toolkit& toolkit, const Options& options, const Source& source) {
  const fs::path folder = options.libraries / ("cuda" + toolkit.version.substr(0, toolkit.version.find('.')));
  std::vector<fs::path> libraries;
  if (!source.stand_alone) libraries.push_back(folder / "libwarpgrade_harness.a");
  if (!source.uses_vendor_libraries) libraries.push_back(folder / "libwarpgrade_cudart.a");
  return libraries;
}

std::vector<Toolkit> toolkits_for(const Options& options, const Source& source, const SubmissionFiles& files,
                                  const Cache& cache) {
  Dialect dialect{.architecture = options.architecture,
                  .gpu_architecture = source.gpu_architecture,
                  .device_lambdas = may_have_device_lambdas(files),
                  .flags = source.project.nvcc_flags};
  for (const std::string& folder : files.include_folders)
    dialect.flags.push_back(fmt::format("-I{}{}", submission_folder, folder));
  std::vector toolkits{describe_toolkit(options.nvcc, dialect, cache)};
  while (toolkits.size() <= files.others.size()) {
    dialect.unit = other_unit(files, toolkits.size());
    toolkits.push_back(describe_toolkit(options.nvcc, dialect, cache));
  }
  return toolkits;
}

sandbox::Command build_command(std::span<const Toolkit> toolkits, const Options& options,
                               const Source& source, const SubmissionFiles& files) {
  const Toolkit& toolkit = toolkits.front();
  constexpr std::uint64_t room_for_two_compilers = std::uint64_t{2} << 30;
  const fs::path submission = submission_folder;
  sandbox::Command command{
      .arguments = {"/bin/sh", "build.sh"},
      .environment = {{"SIDE_BY_SIDE", sandbox::usable_memory() >= room_for_two_compilers ? "1" : "0"}},
      .readable = toolkit.folders,
      .limits = {.memory_bytes = options.compile_memory_bytes, .cpu_seconds = options.compile_seconds},
      .files = {{unit_file, unit_text(source, files, files.first, files.driver)},
                {"unit.module_id", module_id(0)},
                {"steps.sh", replaced(steps_text(toolkits, options, source), task_folder,
                                      shell_quoted((submission / files.main).parent_path().string()))}},
      .links = {{toolkit_link, toolkit.programs}}};

  for (std::size_t index = 1; index < toolkits.size(); ++index) {
    command.files[unit_stem(index) + ".module_id"] = module_id(index);
    command.files[other_unit(files, index)] = is_cuda(toolkits[index])
                                                  ? unit_text({}, files, files.others[index - 1])
                                                  : inclusion(files.others[index - 1]);
  }

  // A graded file sees the same headers on every machine. Any other gets the real ones where this toolkit has
  // them: /usr/local/include may hold links into another one, which the compiler cannot read.
  const auto prefers_real = [&](const fs::path& header) {
    const auto holds_it = [&](const fs::path& folder) { return fs::exists(folder / header); };
    return source.uses_vendor_libraries ||
           (source.stand_alone &&
            (std::ranges::any_of(toolkit.folders, holds_it) || holds_it("/usr/include")));
  };
  for (const auto& [name, text] : embedded_files()) {
    const fs::path header = name.substr(name.find('/') + 1);
    const fs::path folder = prefers_real(header) ? fallback_headers : overriding_headers;
    command.files[name.starts_with("headers/") ? folder / header : fs::path(name)] = text;
  }
  // Through <cmath>, nvcc puts this into every file. Its templates take a third of a small kernel's build.
  if (!may_use_standard_library(source, files))
    command.files[fs::path(overriding_headers) / "bits/specfun.h"] = "";
  for (const auto& [name, text] : files.texts)
    command.files[submission / name] = amended_text(files, name, source.amendments);
  return command;
}

sandbox::Command assembly_command(const Toolkit& toolkit, const Options& options, const fs::path& ptx,
                                  int architecture) {
  constexpr std::uint64_t longest_log = 1 << 20;  // Some lines for each kernel.
  return {.arguments = {"/bin/sh", "-c",
                        in_environment(toolkit, "exec " + assemble_command(toolkit, architecture, 0))},
          .readable = toolkit.folders,
          .limits = {.memory_bytes = options.compile_memory_bytes,
                     .kept_output_bytes = longest_log,
                     .cpu_seconds = options.compile_seconds},
          .files = {{"unit.ptx", read_file(ptx).value_or("")}},
          .links = {{toolkit_link, toolkit.programs}}};
}

}  // namespace warpgrade::toolchain
