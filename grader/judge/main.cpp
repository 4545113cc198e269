#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "judge/commands/commands.hpp"
#include "judge/task/mistake.hpp"

namespace {

using nlohmann::json;
namespace judge = warpgrade::judge;

json run_command(const std::string& name) {
  namespace commands = judge::commands;
  static const std::pair<std::string_view, json (*)(const json&)> known[] = {
      {"grade", commands::grade},         {"profile", commands::profile},
      {"validate", commands::validate},   {"doctor", commands::doctor},
      {"data", commands::data},           {"fingerprint", commands::fingerprints},
      {"tolerance", commands::tolerance}, {"record", commands::record},
      {"sources", commands::sources}};
  for (const auto& [word, command] : known) {
    if (word != name) continue;
    std::string text;
    for (int letter = 0; (letter = std::getchar()) != EOF;) text += static_cast<char>(letter);
    return command(json::parse(text));
  }
  throw std::invalid_argument(
      "usage: warpgrade-judge grade|profile|validate|doctor|data|record|fingerprint|sources|tolerance < "
      "request.json");
}

json refusal(const std::vector<judge::Mistake>& mistakes) {
  json answer;
  for (const judge::Mistake& mistake : mistakes) {
    json& entry = answer["errors"].emplace_back();
    entry["file"] = mistake.file;
    entry["key"] = mistake.key;
    entry["line"] = mistake.line;
    entry["message"] = mistake.message;
    entry["cure"] = mistake.cure;
  }
  return answer;
}

}  // namespace

int main(int argc, char** argv) {
  json answer;
  try {
    answer = run_command(argc == 2 ? argv[1] : "");
  } catch (const judge::BadInput& error) {
    answer = refusal(error.mistakes);
  } catch (const std::exception& error) {
    answer = refusal({{.message = error.what()}});
  }
  answer["format"] = 1;
  const std::string text = answer.dump(-1, ' ', false, json::error_handler_t::replace);
  const bool written = std::puts(text.c_str()) >= 0 && std::fflush(stdout) == 0;
  // A worker that is stuck past the deadline must not see static objects destroyed. Its children end with us.
  std::_Exit(written && !answer.contains("errors") ? 0 : 2);
}
