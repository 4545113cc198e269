#include "toolchain/messages.hpp"

#include <array>

#include "sandbox/machine.hpp"
#include "toolchain/compilation.hpp"
#include "toolchain/ptxas.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

int line_number(std::string_view text, std::string_view label) {
  return static_cast<int>(sandbox::number_after(text, label));
}

// Reads "file(12)" and "file:12:5".
SourceLocation any_place_in(std::string_view text) {
  const std::size_t end = text.ends_with(')') ? text.rfind('(') : text.find(':');
  if (end == std::string_view::npos) return {};
  return {std::string(text.substr(0, end)), line_number(text.substr(end + 1), "")};
}

SourceLocation place_in(std::string_view text) {
  const SourceLocation place = any_place_in(text);
  const std::string file = submission_name(place.file);
  return {file, file.empty() ? 0 : place.line};
}

// The submission's line, if this line of the log says what led to an error in a header.
SourceLocation origin_in(std::string_view line) {
  if (const std::size_t at = line.rfind(" at line "); at != std::string_view::npos) {
    line.remove_prefix(at);
    const std::size_t name = line.find(" of ");
    if (name == std::string_view::npos) return {};
    return {submission_name(line.substr(name + 4)), line_number(line, "line ")};
  }
  if (line.ends_with("): here")) return place_in(between(line, "", ": here"));  // Early 12.x.
  if (contains(line, "required from")) return place_in(line);
  const std::size_t from = line.find("from " + std::string(submission_folder));
  return from == std::string_view::npos ? SourceLocation{} : place_in(line.substr(from + 5));
}

std::optional<CompilerError> error_in(std::string_view line, std::string_view ptx) {
  if (line.starts_with(' ')) return std::nullopt;  // Quoted source.
  if (line.starts_with("ptxas")) {
    if ((!contains(line, " error ") && !contains(line, " fatal ")) || contains(line, "aborted due to")) {
      return std::nullopt;
    }
    return CompilerError{.where = source_of_ptxas_message(line, ptx),
                         .text = std::string(line.substr(line.find(": ") + 2))};
  }
  for (const std::string_view label : {": error", ": fatal error", ": catastrophic error", ": Error"}) {
    const std::size_t found = line.find(label);
    if (found == std::string_view::npos) continue;
    const std::size_t text = line.find(": ", found + label.size());
    if (text == std::string_view::npos || contains(line.substr(0, found), ": warning")) continue;
    return CompilerError{
        .where = place_in(line.substr(0, found)),
        .in_postlude = contains(line.substr(0, found), postlude_name) || line.starts_with("At end of source"),
        .text = std::string(line.substr(text + 2)),
        .raised_at = any_place_in(line.substr(0, found))};
  }
  return std::nullopt;
}

}  // namespace

std::vector<CompilerError> compiler_errors(std::string_view log, std::string_view ptx) {
  constexpr std::size_t most_errors = 30;
  std::vector<CompilerError> errors;
  SourceLocation announced;  // g++ names the origin before the error, and nvcc after it.
  for (const std::string_view line : split(log)) {
    if (auto error = error_in(line, ptx)) {
      if (errors.size() == most_errors) break;
      if (error->where.file.empty() && !error->in_postlude) error->where = announced;
      errors.push_back(std::move(*error));
    } else if (const SourceLocation origin = origin_in(line); !origin.file.empty()) {
      if (contains(line, " from ") && !contains(line, " at line ")) {
        announced = origin;
      } else if (!errors.empty() && errors.back().where.file.empty()) {
        errors.back().where = origin;
      }
    }
  }
  return errors;
}

}  // namespace warpgrade::toolchain
