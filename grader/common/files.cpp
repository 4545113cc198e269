#include "common/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <array>
#include <random>

#include "common/file_descriptor.hpp"
#include "common/grader_error.hpp"

namespace warpgrade {

void throw_system_error(std::string_view action) {
  throw GraderError(fmt::format("cannot {}: {}", action, std::generic_category().message(errno)));
}

std::optional<std::string> read_file(const std::filesystem::path& file) {
  const FileDescriptor input(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  std::string bytes;
  std::array<char, 1 << 14> buffer{};
  while (true) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(input.get(), buffer.data(), buffer.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) return bytes;
    bytes.append(buffer.data(), static_cast<std::size_t>(count));
  }
}

void write_file(const std::filesystem::path& file, std::string_view bytes) {
  const std::string action = "write " + file.string();
  const FileDescriptor output(::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!output) throw_system_error(action);
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(output.get(), bytes.data(), bytes.size()));
    if (count < 0) throw_system_error(action);
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_atomically(const std::filesystem::path& file, std::string_view bytes) {
  const std::string partial = fmt::format("{}.{:08x}.partial", file.string(), std::random_device{}());
  try {
    write_file(partial, bytes);
    if (::rename(partial.c_str(), file.c_str()) != 0) throw_system_error("write " + file.string());
  } catch (const GraderError&) {
    ::unlink(partial.c_str());
    throw;
  }
}

bool is_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
  const std::filesystem::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace warpgrade
