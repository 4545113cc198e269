#include "sandbox/warden/options.hpp"

#include <unistd.h>

#include "common/grader_error.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/protocol.hpp"

namespace warpgrade::sandbox {

WardenOptions parse_options(std::span<char*> words) {
  WardenOptions options;
  for (; !words.empty() && std::string_view(words[0]) != "--"; words = words.subspan(1)) {
    const std::string_view word = words[0];
    const std::string_view name = word.substr(0, word.find('=') + 1);
    char* value = words[0] + name.size();
    const std::uint64_t number = number_after(value, "");
    // clang-format off
    if (name == "--read=") options.files.readable.emplace_back(value);
    else if (name == "--write=") options.files.writable.emplace_back(value);
    else if (name == "--opened=") options.opened_paths.emplace_back(value);
    else if (name == "--keep=") options.descriptors.insert(static_cast<int>(number));
    else if (name == "--scratch=") options.scratch = value;
    else if (name == "--directory=") options.directory = value;
    else if (name == "--memory=") options.limits.memory_bytes = number;
    else if (name == "--disk=") options.limits.file_bytes = number;
    else if (name == "--processes=") options.limits.processes = static_cast<unsigned>(number);
    else if (name == "--threads=") options.limits.threads = static_cast<unsigned>(number);
    else if (name == "--cpu=") options.limits.cpu_seconds = static_cast<unsigned>(number);
    else if (name == "--gpu=") options.gpu = number != 0;
    else if (name == "--as-caller=") options.as_caller = number != 0;
    else if (name == "--guard-signals=") options.guards_signals = number != 0;
    else throw GraderError("the warden has no option " + std::string(word));
    // clang-format on
  }
  if (words.size() < 2) throw GraderError("the warden was given no program");
  options.arguments.assign(words.begin() + 1, words.end());
  options.arguments.push_back(nullptr);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::string_view(*variable).starts_with(protocol::variable_prefix)) {
      options.environment.push_back(*variable + protocol::variable_prefix.size());
    }
  }
  options.environment.push_back(nullptr);
  return options;
}

}  // namespace warpgrade::sandbox
