#include "toolchain/needs.hpp"

#include <algorithm>

#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

// `rest` follows the word "include".
bool includes_plainly(std::string_view rest, const SubmissionFiles& files) {
  rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
  const bool is_quoted = rest.starts_with('"');
  if (!is_quoted && !rest.starts_with('<')) return false;
  const std::string_view name = rest.substr(1, rest.find_first_of("\">", 1) - 1);
  const auto is_named = [&](const auto& file) {
    return ("/" + file.first).ends_with("/" + std::string(name));
  };
  return std::ranges::count(split(plain_headers, ' '), name) > 0 ||
         (is_quoted && std::ranges::any_of(files.texts, is_named));
}

bool may_reach_std(std::string_view text, const SubmissionFiles& files) {
  // A name may be pasted together.
  if (contains(text, "##") || contains(text, "%:")) return true;
  const std::string joined = replaced(replaced(text, "\\\r\n", ""), "\\\n", "");
  return std::ranges::any_of(words_of(joined), [&](std::string_view word) {
    const auto rest = std::string_view(joined).substr(word.data() - joined.data() + word.size());
    return word == "std" || word.starts_with("__gnu") || word == "include_next" || word == "import" ||
           (word == "include" && !includes_plainly(rest, files));
  });
}

}  // namespace

bool may_use_dropped_properties(const SubmissionFiles& files) {
  for (const auto& [name, text] : files.texts) {
    for (const char* member :
         {"clockRate", "memoryClockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode",
          "maxTexture1DLinear", "singleToDoublePrecisionPerfRatio", "cooperativeMultiDeviceLaunch"}) {
      if (contains(text, member)) return true;
    }
  }
  return false;
}

// The annotation follows a lambda's captures or parameters, or hides in a macro.
bool may_have_device_lambdas(const SubmissionFiles& files) {
  for (const auto& [name, text] : files.texts) {
    std::string dense = text;
    std::erase_if(dense, [](unsigned char letter) { return std::isspace(letter) != 0; });
    for (const char* use : {"]__device__", ")__device__", "]__host__", ")__host__"}) {
      if (contains(dense, use)) return true;
    }
    for (const std::string_view line : split(text)) {
      if (contains(line, "define") && contains(line, "__device__")) return true;
    }
  }
  return false;
}

bool may_use_standard_library(const Source& source, const SubmissionFiles& files) {
  return !source.project.nvcc_flags.empty() ||
         may_reach_std(source.prelude + '\n' + source.postlude, files) ||
         std::ranges::any_of(files.texts,
                             [&](const auto& file) { return may_reach_std(file.second, files); });
}

}  // namespace warpgrade::toolchain
