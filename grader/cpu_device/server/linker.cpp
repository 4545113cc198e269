#include "cpu_device/server/linker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>
#include <vector>

namespace warpgrade::cpu_device {
namespace {

bool is_in_name(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '$';
}

// The name that a line declares at the top level, where nvcc does not indent.
std::string_view declared_name(std::string_view line) {
  if (!line.starts_with('.')) return {};
  if (const std::size_t result = line.find("(.param"); result != std::string_view::npos)
    line.remove_prefix(std::min(line.find(')', result), line.size()));
  line = line.substr(0, line.find_first_of("[=;("));
  const auto last = std::find_if(line.rbegin(), line.rend(), is_in_name);
  return {std::find_if_not(last, line.rend(), is_in_name).base(), last.base()};
}

bool is_private(std::string_view line) {
  return line.starts_with(".global") || line.starts_with(".const") || line.starts_with(".shared") ||
         line.starts_with(".func");
}

// Gives a file's own names and source files a mark that sets them apart from those of other files.
std::string set_apart(std::string_view line, const std::set<std::string_view>& clashing, std::size_t file) {
  std::string marked;
  std::string_view previous;
  for (auto next = line.begin(); next != line.end();) {
    if (*next == '"') return marked.append(next, line.end());
    const auto end = std::max(std::find_if_not(next, line.end(), is_in_name), next + 1);
    const std::string_view word(std::exchange(next, end), end);
    marked += word;
    if (!is_in_name(word.front())) continue;
    if (clashing.contains(word)) marked += fmt::format("${}", file);
    const bool numbers_a_file = previous == "file" || previous == "loc" || previous == "inlined_at";
    if (numbers_a_file && std::isdigit(static_cast<unsigned char>(word.front())) != 0)
      marked += fmt::format("{:03}", file);
    previous = word;
  }
  return marked;
}

std::vector<std::string> pieces_of(const std::string& text, char end) {
  std::vector<std::string> pieces;
  std::istringstream stream(text);
  for (std::string piece; std::getline(stream, piece, end);) pieces.push_back(piece);
  return pieces;
}

}  // namespace

std::string linked_ptx(std::string files) {
  if (!files.ends_with('\0')) return files;
  std::vector<std::vector<std::string>> texts;
  for (const std::string& text : pieces_of(files, '\0')) texts.push_back(pieces_of(text, '\n'));
  std::multiset<std::string_view> names;  // Once for each file that has one.
  for (const auto& lines : texts) {
    std::set<std::string_view> own;
    for (const std::string& line : lines) own.insert(declared_name(line));
    names.insert(own.begin(), own.end());
  }
  std::string linked;
  for (std::size_t file = 0; file < texts.size(); ++file) {
    std::set<std::string_view> clashing;
    for (const std::string& line : texts[file]) {
      if (is_private(line) && names.count(declared_name(line)) > 1) clashing.insert(declared_name(line));
    }
    for (const std::string& line : texts[file]) {
      // Another file defines it, or nvlink would have objected.
      if (line.starts_with(".extern .global") || line.starts_with(".extern .const")) continue;
      linked += set_apart(line, clashing, file) + '\n';
    }
  }
  return linked;
}

}  // namespace warpgrade::cpu_device
