#include "judge/task/fingerprint.hpp"

#include <algorithm>
#include <cctype>

#include "common/sha256.hpp"

namespace warpgrade::judge {
namespace {

// The length of the string or character literal that `source` begins with. It ends with its line at the
// latest.
std::size_t literal_length(std::string_view source) {
  std::size_t end = 1;
  while (end < source.size() && source[end] != source[0] && source[end] != '\n')
    end += source[end] == '\\' ? 2 : 1;
  return end + 1;
}

}  // namespace

std::string fingerprint(std::string_view source) {
  if (source.starts_with("\xEF\xBB\xBF")) source.remove_prefix(3);
  std::string code;
  while (!source.empty()) {
    std::size_t length = 1;
    if (source.starts_with("//")) {
      length = source.find_first_of("\r\n");
    } else if (source.starts_with("/*")) {
      length = std::min(source.find("*/", 2), source.size()) + 2;
    } else if (!std::isspace(static_cast<unsigned char>(source[0]))) {
      if (source[0] == '"' || source[0] == '\'') length = literal_length(source);
      code += source.substr(0, length);
    }
    source.remove_prefix(std::min(length, source.size()));
  }
  return sha256(code).substr(0, 16);
}

}  // namespace warpgrade::judge
