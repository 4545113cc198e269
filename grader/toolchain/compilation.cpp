#include "toolchain/compilation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <sstream>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "common/harmless_text.hpp"
#include "sandbox/machine.hpp"
#include "toolchain/text.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {
namespace fs = std::filesystem;
namespace {

constexpr auto stage_names = std::to_array<std::string_view>(
    {"host", "device", "assemble", "embed", "others", "object", "resolve", "cpu_link", "gpu_link"});

sandbox::Command with_libraries(sandbox::Command command, const std::vector<fs::path>& libraries) {
  for (const fs::path& library : libraries) {
    auto bytes = read_file(library);
    if (!bytes) throw_system_error("read " + library.string());
    command.files[library.filename()] = std::move(*bytes);
  }
  return command;
}

}  // namespace

Compilation::Compilation(sandbox::Command command, const std::vector<fs::path>& libraries)
    : toolkit_folders_(command.readable),
      process_(with_libraries(std::move(command), libraries)),
      outcome_(process_.finish_within(longest_wait)) {}

std::string Compilation::file(std::string_view name, std::uintmax_t most_bytes) const {
  const fs::path path = process_.scratch() / name;
  if (!fs::is_regular_file(fs::symlink_status(path)) || fs::file_size(path) > most_bytes) return {};
  return read_file(path).value_or("");
}

std::string Compilation::log(std::string_view stage) const {
  constexpr std::size_t most_bytes = 1 << 20;
  return harmless_text(file(fmt::format("{}.log", stage)).substr(0, most_bytes));
}

std::optional<int> Compilation::status(std::string_view stage) const {
  const std::string text = file(fmt::format("{}.status", stage));
  return text.empty() ? std::nullopt : std::optional(static_cast<int>(sandbox::number_after(text, "")));
}

std::optional<std::string_view> Compilation::failed_stage() const {
  for (const std::string_view stage : stage_names) {
    if (status(stage).value_or(0) != 0) return stage;
  }
  return std::nullopt;
}

std::vector<CodeLine> Compilation::code() const {
  constexpr std::size_t most_lines = 200'000;
  std::string units = file("unit.cpp4.ii");
  for (const fs::path& path : fs::directory_iterator(process_.scratch())) {
    const std::string name = path.filename();
    if (name.ends_with(".cpp4.ii") && name != "unit.cpp4.ii") units += file(name);
  }
  std::istringstream preprocessed(std::move(units));
  std::vector<CodeLine> lines;
  SourceLocation next;
  for (std::string line; lines.size() < most_lines && std::getline(preprocessed, line);) {
    if (line.starts_with("# ")) {
      next = {submission_name(between(line, "\"", "\"")),
              static_cast<int>(sandbox::number_after(line, "# "))};
      continue;
    }
    if (!next.file.empty() && !line.empty()) lines.push_back({next, line});
    ++next.line;
  }
  return lines;
}

bool Compilation::is_library(const fs::path& file) const {
  const auto holds_it = [&](const fs::path& folder) { return is_within(file, fs::weakly_canonical(folder)); };
  return fs::is_regular_file(file) &&
         (is_within(file, "/usr/include") || std::ranges::any_of(toolkit_folders_, holds_it));
}

void Compilation::check_machine() const {
  constexpr std::uintmax_t least_room = 32 << 20;
  if (fs::space(process_.scratch()).available < least_room) {
    throw GraderError("the disk is full: the compiler has no room in " +
                      process_.scratch().parent_path().string());
  }
  const std::string driver = host_compiler().filename();
  for (const std::string_view stage : stage_names) {
    constexpr int shells_signal_offset = 128;
    const int signal = status(stage).value_or(0) - shells_signal_offset;
    bool killed = signal == SIGKILL || signal == SIGTERM || signal == SIGINT || signal == SIGHUP;
    const std::string text = log(stage);
    for (const std::string_view line : split(text)) {
      const bool from_driver = line.starts_with(driver + ": ") || line.starts_with("collect2: ");
      killed = killed || (from_driver && (contains(line, "Killed") || contains(line, "Terminated")));
    }
    if (killed) throw GraderError("the compiler was killed from outside, perhaps for want of memory");
  }
}

std::string submission_name(std::string_view spelling) {
  const fs::path path = fs::path(spelling).lexically_normal();
  if (!path.string().starts_with(submission_folder)) return {};
  return path.string().substr(submission_folder.size());
}

}  // namespace warpgrade::toolchain
