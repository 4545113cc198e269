#include "toolchain/ptxas.hpp"

#include <fmt/format.h>

#include "sandbox/machine.hpp"
#include "toolchain/compilation.hpp"
#include "toolchain/text.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {
namespace {

int int_after(std::string_view text, std::string_view label) {
  return static_cast<int>(sandbox::number_after(text, label));
}

// Reads ".loc FILE LINE COLUMN", where FILE is a number that a .file line explains.
SourceLocation source_of_directive(std::string_view line, std::string_view ptx) {
  const auto words = words_of(line, ".");
  if (words.size() < 3 || words[0] != ".loc") return {};
  const std::string_view path = between(ptx, fmt::format(".file\t{} \"", words[1]), "\"");
  const std::size_t start = path.find(submission_folder);
  if (start == std::string_view::npos) return {};
  return {submission_name(path.substr(start)), int_after(words[2], "")};
}

}  // namespace

Kernels kernel_resources(std::string_view log) {
  Kernels kernels;
  std::string kernel;
  bool about_kernel = false;  // The functions that it calls are reported too.
  for (const std::string_view line : split(log)) {
    if (contains(line, "Compiling entry function")) {
      kernel = between(line, "'", "'");
    } else if (contains(line, "Function properties for")) {
      about_kernel = line.ends_with(' ' + kernel);
    } else if (about_kernel && contains(line, "bytes stack frame")) {
      kernels[kernel].stack_bytes = int_after(line, "");
      kernels[kernel].spill_bytes = int_after(line, "stack frame,");
    } else if (!kernel.empty() && contains(line, " registers")) {
      kernels[kernel].registers = int_after(line, "Used");
    }
  }
  return kernels;
}

SourceLocation source_of_ptxas_message(std::string_view message, std::string_view ptx) {
  constexpr std::size_t farthest = 200;
  const auto lines = split(ptx);
  if (const auto number = sandbox::number_after(message, ", line "); number > 0 && number <= lines.size()) {
    for (std::size_t back = 1; back <= std::min(number, farthest); ++back) {
      if (auto where = source_of_directive(lines[number - back], ptx); !where.file.empty()) return where;
    }
    return {};
  }
  const std::string entry = fmt::format(".entry {}(", between(message, "'", "'"));
  bool inside = false;
  for (const std::string_view line : lines) {
    inside = inside || contains(line, entry);
    if (inside && contains(line, ".loc\t")) return source_of_directive(line, ptx);
  }
  return {};
}

}  // namespace warpgrade::toolchain
