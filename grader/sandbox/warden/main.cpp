#include <fmt/format.h>

#include <iomanip>
#include <sstream>

#include "common/harmless_text.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/warden/protect.hpp"
#include "sandbox/warden/supervise.hpp"

namespace warpgrade::sandbox {
namespace {

std::string json_string_or_null(const std::string& text) {
  if (text.empty()) return "null";
  std::string line = harmless_text(text);
  std::erase_if(line, [](char character) { return character == '\n' || character == '\t'; });
  std::ostringstream json;
  json << std::quoted(line);
  return json.str();
}

void print_protections(std::span<char*> secrets) {
  const Protections found = probe_protections();
  fmt::print(R"({{"landlock": {}, "file_view": {}, "seccomp": {}, "separate_user": {}, )"
             R"("memory_bytes": {}, "refusal": {}}}{})",
             found.landlock, found.file_view, found.seccomp, found.separate_user, usable_memory(),
             json_string_or_null(protect(found, {secrets.begin(), secrets.end()})), '\n');
}

}  // namespace
}  // namespace warpgrade::sandbox

int main(int argc, char** argv) try {
  namespace sandbox = warpgrade::sandbox;
  const std::span<char*> words(argv, static_cast<std::size_t>(argc));
  const std::string_view verb = argc > 1 ? words[1] : "";
  if (verb == "run") {
    sandbox::supervise(sandbox::parse_options(words.subspan(2)));
  } else if (verb == "protect") {
    sandbox::print_protections(words.subspan(2));
  } else {
    throw std::invalid_argument("usage: warpgrade-warden protect [PATH...]");
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 2;
}
