#include "judge/session/installation.hpp"

#include <cstdio>
#include <memory>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "common/sha256.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {

std::filesystem::path sibling_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

toolchain::Options toolchain_options(const std::filesystem::path& nvcc, const std::filesystem::path& cache) {
  return {.nvcc = nvcc, .libraries = sibling_program("../lib").lexically_normal(), .cache = cache};
}

std::string installation_key(const std::string& toolchain_version) {
  std::string all = toolchain_version;
  for (const char* file : {"warpgrade-judge", "warpgrade-device", "../lib/libwarpgrade_cudart.a",
                           "../lib/libwarpgrade_harness.a"}) {
    all += toolchain::file_stamp(sibling_program(file));
  }
  return sha256(all);
}

std::filesystem::path oracle_include_folder(const std::filesystem::path& cache) {
  static constexpr std::string_view header =
#include "oracle_header.inc"
      ;
  const std::filesystem::path folder = cache / ("include-" + sha256(header).substr(0, 16));
  const std::filesystem::path file = folder / "warpgrade/oracle.hpp";
  if (!std::filesystem::exists(file)) {
    std::filesystem::create_directories(file.parent_path());
    write_atomically(file, header);
  }
  return folder;
}

std::string ask_for_protection(const std::vector<std::string>& paths) {
  std::string command = toolchain::shell_quoted(sibling_program("warpgrade-warden").string()) + " protect";
  for (const std::string& path : paths) command += " " + toolchain::shell_quoted(path);
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(::popen(command.c_str(), "re"), ::pclose);
  if (!pipe) throw_system_error("start warpgrade-warden");
  std::string answer(1 << 16, '\0');
  answer.resize(std::fread(answer.data(), 1, answer.size(), pipe.get()));
  if (answer.empty()) throw GraderError("warpgrade-warden could not tell which protections are in force");
  return answer;
}

}  // namespace warpgrade::judge
