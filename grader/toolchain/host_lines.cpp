#include "toolchain/host_lines.hpp"

#include <fmt/format.h>

#include "common/files.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/process.hpp"
#include "toolchain/text.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {

std::map<std::uint64_t, SourceLocation> host_lines(const std::filesystem::path& program,
                                                   const std::string& source_root,
                                                   const std::set<std::uint64_t>& addresses) {
  if (addresses.empty()) return {};
  constexpr std::size_t most_addresses = 4096;       // They must fit on a command line.
  constexpr std::size_t most_bytes = 16 << 20;       // Room for deeply inlined calls at each of them.
  constexpr std::chrono::minutes longest_search{1};  // A grade needs no line, so it does not wait for long.
  // Confined like the compiler: the program's debugging information is the student's to shape.
  const auto beside_compiler = host_compiler().replace_filename("addr2line");
  sandbox::Command command{.arguments = {exists(beside_compiler) ? beside_compiler.string() : "addr2line",
                                         "--addresses", "--inlines", "--exe=program"},
                           .readable = host_compiler_folders(),
                           .limits = {.kept_output_bytes = most_bytes},
                           .links = {{"program", program}}};
  if (sandbox::find_program(command.arguments[0]).empty()) return {};
  for (const std::uint64_t address : addresses) {
    if (command.arguments.size() < most_addresses) command.arguments.push_back(fmt::format("{:#x}", address));
  }
  const std::string answer = sandbox::run(command, longest_search).output;

  std::map<std::uint64_t, SourceLocation> lines;
  std::uint64_t address = 0;
  for (const std::string_view line : split(answer)) {
    const std::size_t colon = line.rfind(':');
    if (line.starts_with("0x")) address = std::strtoull(line.data(), nullptr, 16);
    if (colon == std::string_view::npos) continue;
    const auto file = std::filesystem::path(line.substr(0, colon)).lexically_normal();
    const int number = static_cast<int>(sandbox::number_after(line.substr(colon), ":"));
    if (number > 0 && is_within(file, source_root)) {
      lines.emplace(address, SourceLocation{file.lexically_relative(source_root), number});
    }
  }
  return lines;
}

}  // namespace warpgrade::toolchain
