#include "judge/context/installation.hpp"

#include <set>

#include "common/files.hpp"
#include "common/sha256.hpp"
#include "toolchain/cache.hpp"

namespace warpgrade::judge {

std::filesystem::path sibling_program(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name);
}

toolchain::Options toolchain_options(const std::filesystem::path& nvcc, const std::filesystem::path& cache) {
  return {.nvcc = nvcc, .libraries = sibling_program("../lib").lexically_normal(), .cache = cache};
}

std::string installation_key(const std::string& toolchain_version) {
  std::string all = toolchain_version;
  std::set files{sibling_program("warpgrade-judge"), sibling_program("warpgrade-device")};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(sibling_program("../lib"))) {
    if (entry.path().parent_path().filename().string().starts_with("cuda")) files.insert(entry);
  }
  for (const auto& file : files) all += toolchain::file_stamp(file);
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

}  // namespace warpgrade::judge
