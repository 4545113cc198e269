#include "toolchain/amendments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/tokens.hpp"
#include "toolchain/hints.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

using Names = std::set<std::string>;

// What the submission's macros expand to, by their names.
std::map<std::string, Names> macros_of(const Build& build) {
  std::map<std::string, Names> macros;
  for (const auto& [file, hash] : build.file_hashes) {
    const std::string code = replaced(without_comments(build.texts.at(file)), "\\\n", "");
    for (const std::string_view line : split(code)) {
      const auto words = words_of(line);
      if (words.size() > 1 && words[0] == "define")
        macros[std::string(words[1])].merge(Names(words.begin() + 2, words.end()));
    }
  }
  return macros;
}

// The errors in the staff's code, each with the words of its line.
std::vector<std::pair<std::string, Names>> staff_errors_of(const Build& build) {
  std::vector<std::pair<std::string, Names>> errors;
  for (const Finding& finding : build.findings) {
    for (const Note& note : finding.notes) {
      if (!build.texts.contains(note.where.file)) continue;
      const auto lines = split(build.texts.at(note.where.file));
      if (note.where.line < 1 || note.where.line > std::ssize(lines)) continue;
      const auto words = words_of(lines[note.where.line - 1]);
      errors.emplace_back(note.text, Names(words.begin(), words.end()));
    }
  }
  return errors;
}

// Empty unless the error is about a name that is declared twice.
std::string name_declared_twice(std::string_view error, const Names& words_of_line) {
  constexpr auto signs = std::to_array<std::string_view>(
      {"has already been", "declaration is incompatible with", "invalid redeclaration"});
  if (std::ranges::none_of(signs, [&](std::string_view sign) { return contains(error, sign); })) return {};
  const std::string_view declaration = between(error, "\"", "\"");
  const std::string name(function_name(declaration.substr(0, declaration.find('['))));
  return words_of_line.contains(name) ? name : "";
}

// A member, or a name in a namespace, is not the one that clashes.
bool is_qualified(const std::vector<Token>& tokens, std::size_t at) {
  const auto before = [&](std::size_t steps) { return at >= steps ? tokens[at - steps].text : " "; };
  return before(1) == "." || (before(2) == "-" && before(1) == ">") ||
         (before(2) == ":" && before(1) == ":" && is_in_name(before(3).front()));
}

}  // namespace

bool amend_units(const Build& failed, Amendments& amendments) {
  const Amendments before = amendments;
  amendments.linked_sources.insert(failed.unbuilt_sources.begin(), failed.unbuilt_sources.end());
  constexpr auto signs =
      std::to_array<std::string_view>({"multiple definition of `main'", "function \"main\" has already been",
                                       "incompatible with previous \"main\""});
  amendments.sets_main_aside |=
      std::ranges::any_of(signs, [&](std::string_view sign) { return contains(failed.diagnostics, sign); });
  return amendments != before;
}

bool amend_names(const Build& failed, const std::string& driver, Amendments& amendments) {
  const Amendments before = amendments;
  const std::map<std::string, Names> macros = macros_of(failed);
  const auto driver_words = words_of(driver);
  Names hidden = amendments.hidden_macros;
  for (const auto& [error, words] : staff_errors_of(failed)) {
    if (const std::string name = name_declared_twice(error, words); !name.empty()) {
      amendments.drivers_own_names.insert(name);
      continue;
    }
    std::ranges::copy_if(words, std::inserter(hidden, hidden.end()),
                         [&](const std::string& word) { return macros.contains(word); });
  }
  amendments.hidden_macros.clear();
  for (const std::string& macro : hidden) {
    if (contains(failed.diagnostics, fmt::format("identifier \"{}\" is undefined", macro)))
      amendments.needed_macros.insert(macro);
    if (!amendments.needed_macros.contains(macro)) amendments.hidden_macros.insert(macro);
  }
  // A macro that the driver needs must keep its value, so those that it is made of stay defined.
  std::vector<std::string> unread(driver_words.begin(), driver_words.end());
  std::erase_if(unread, [&](const std::string& word) { return amendments.hidden_macros.contains(word); });
  for (Names seen; !unread.empty();) {
    const std::string name = std::move(unread.back());
    unread.pop_back();
    if (!macros.contains(name) || !seen.insert(name).second) continue;
    if (amendments.hidden_macros.erase(name) > 0) amendments.drivers_own_names.insert(name);
    unread.insert(unread.end(), macros.at(name).begin(), macros.at(name).end());
  }
  return amendments != before;
}

std::string with_own_names(std::string_view text, const std::set<std::string>& names) {
  const std::vector<Token> tokens = tokens_of(names.empty() ? "" : text);
  std::string result;
  const char* copied = text.data();
  int include_line = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto& [word, line] = tokens[at];
    if (word == "include" && at > 0 && tokens[at - 1].text == "#") include_line = line;
    if (line == include_line || !names.contains(std::string(word)) || is_qualified(tokens, at)) continue;
    result.append(copied, word.end()).append("_own");
    copied = word.end();
  }
  return result.append(copied, text.end());
}

std::string amended_text(const SubmissionFiles& files, const std::string& file,
                         const Amendments& amendments) {
  const std::string& text = files.texts.at(file);
  if (file == files.driver) return with_own_names(text, amendments.drivers_own_names);
  return amendments.sets_main_aside && !files.staff.contains(file) ? with_own_names(text, {"main"}) : text;
}

}  // namespace warpgrade::toolchain
