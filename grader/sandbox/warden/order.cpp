#include "sandbox/warden/order.hpp"

#include <unistd.h>

#include "common/grader_error.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/protocol.hpp"

namespace warpgrade::sandbox {

Order parse_order(std::span<char*> words) {
  Order order;
  for (; !words.empty() && std::string_view(words[0]) != "--"; words = words.subspan(1)) {
    const std::string_view word = words[0];
    const std::string_view name = word.substr(0, word.find('=') + 1);
    char* value = words[0] + name.size();
    const std::uint64_t number = number_after(value, "");
    // clang-format off
    if (name == "--read=") order.readable.emplace_back(value);
    else if (name == "--write=") order.writable.emplace_back(value);
    else if (name == "--keep=") order.descriptors.insert(static_cast<int>(number));
    else if (name == "--scratch=") order.scratch = value;
    else if (name == "--directory=") order.directory = value;
    else if (name == "--memory=") order.limits.memory_bytes = number;
    else if (name == "--disk=") order.limits.file_bytes = number;
    else if (name == "--processes=") order.limits.processes = static_cast<unsigned>(number);
    else if (name == "--threads=") order.limits.threads = static_cast<unsigned>(number);
    else if (name == "--cpu=") order.limits.cpu_seconds = static_cast<unsigned>(number);
    else if (name == "--gpu=") order.gpu = number != 0;
    else if (name == "--as-caller=") order.as_caller = number != 0;
    else if (name == "--guard-signals=") order.guards_signals = number != 0;
    else throw GraderError("the warden has no option " + std::string(word));
    // clang-format on
  }
  if (words.size() < 2) throw GraderError("the warden was given no program");
  order.arguments.assign(words.begin() + 1, words.end());
  order.arguments.push_back(nullptr);
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (std::string_view(*variable).starts_with(protocol::variable_prefix)) {
      order.environment.push_back(*variable + protocol::variable_prefix.size());
    }
  }
  order.environment.push_back(nullptr);
  return order;
}

}  // namespace warpgrade::sandbox
