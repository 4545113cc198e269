#include "toolchain/amendments.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "common/tokens.hpp"
#include "toolchain/hints.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

using Names = std::set<std::string, std::less<>>;

struct Vocabulary {
  Names words;
  Names in_directives;
  Names macros;

  void add(std::string_view text) {
    const std::vector<Token> tokens = tokens_of(text);
    int directive_line = 0;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
      if (tokens[at].text == "#") directive_line = tokens[at].line;
      words.emplace(tokens[at].text);
      if (tokens[at].line != directive_line) continue;
      in_directives.emplace(tokens[at].text);
      if (at > 0 && tokens[at - 1].text == "define") macros.emplace(tokens[at].text);
    }
  }
};

std::string_view line_at(const Build& build, const SourceLocation& where) {
  if (!build.texts.contains(where.file)) return {};
  const auto lines = split(build.texts.at(where.file));
  return where.line >= 1 && where.line <= std::ssize(lines) ? lines[where.line - 1] : "";
}

// Whether a macro is blamed for breaking a library's header that only the staff's code can have included.
bool breaks_staffs_library(const Build& build) {
  if (build.findings.empty()) return false;
  const SourceLocation& where = build.findings.front().where;
  const std::string_view line = line_at(build, where);
  if (!contains(line, "define")) return false;
  const std::string_view text = build.texts.at(where.file);
  return std::ranges::all_of(include_directives(text.substr(line.data() - text.data())),
                             &IncludeDirective::is_quoted);
}

// Those that the compiler, in the staff's code, or the linker has met twice.
Names names_taken_twice(const Build& build) {
  constexpr auto signs =
      std::to_array<std::string_view>({"has already been", "is incompatible with", "invalid redeclaration",
                                       "is ambiguous", "more than one instance"});
  Names names;
  const auto add = [&](std::string_view declaration) {
    names.emplace(function_name(declaration.substr(0, declaration.find_first_of("[<"))));
  };
  for (const std::string_view line : split(build.diagnostics))
    add(between(line, "multiple definition of `", "'"));
  for (const Finding& finding : build.findings) {
    for (const Note& note : finding.notes) {
      if (contains(note.text, "distinguished by return type alone")) add(line_at(build, note.where));
      if (std::ranges::any_of(signs, [&](std::string_view sign) { return contains(note.text, sign); }))
        add(between(note.text, "\"", "\""));
    }
  }
  return names;
}

// A member, or a name of the standard library, is not the one that clashes.
bool is_qualified(const std::vector<Token>& tokens, std::size_t at) {
  const auto before = [&](std::size_t steps) { return at >= steps ? tokens[at - steps].text : ""; };
  return before(1) == "." || (before(2) == "-" && before(1) == ">") ||
         (before(3) == "std" && before(1) == ":");
}

}  // namespace

bool amend(const Build& failed, Source& source) {
  Amendments& amendments = source.amendments;
  const Amendments before = amendments;
  Vocabulary own;
  Vocabulary staffs;
  for (const auto& [file, text] : failed.texts) (failed.file_hashes.contains(file) ? own : staffs).add(text);
  staffs.add(source.prelude);

  amendments.linked_sources.insert(failed.unbuilt_sources.begin(), failed.unbuilt_sources.end());
  for (const std::string& name : names_taken_twice(failed)) {
    if (own.words.contains(name) && staffs.words.contains(name)) amendments.own_names.insert(name);
  }
  const bool breaks_library = breaks_staffs_library(failed);
  const std::string flags = fmt::format("{}", fmt::join(source.project.nvcc_flags, " "));
  for (const std::string& macro : own.macros) {
    // A directive that misses a macro does not say so.
    const bool is_setting = staffs.in_directives.contains(macro) || contains(flags, macro) ||
                            macro.starts_with('_') || macro == "NDEBUG";
    if (is_setting || contains(failed.diagnostics, fmt::format("identifier \"{}\" is undefined", macro))) {
      amendments.needed_macros.insert(macro);
      amendments.own_macros.erase(macro);
    }
    const bool is_suspect = breaks_library || (failed.staff_error && staffs.words.contains(macro));
    if (is_suspect && !amendments.needed_macros.contains(macro)) amendments.own_macros.insert(macro);
  }
  return std::tie(amendments.linked_sources, amendments.own_names, amendments.own_macros) !=
         std::tie(before.linked_sources, before.own_names, before.own_macros);
}

std::string amended_text(const SubmissionFiles& files, const std::string& file,
                         const Amendments& amendments) {
  const std::string& text = files.texts.at(file);
  if (files.staff.contains(file) || (amendments.own_names.empty() && amendments.own_macros.empty()))
    return text;
  const std::vector<Token> tokens = tokens_of(text);
  std::string result;
  const char* copied = text.data();
  int include_line = 0;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const auto& [word, line] = tokens[at];
    if (word == "include" && at > 0 && tokens[at - 1].text == "#") include_line = line;
    const bool is_own = amendments.own_macros.contains(std::string(word)) ||
                        (amendments.own_names.contains(std::string(word)) && !is_qualified(tokens, at));
    if (!is_own || line == include_line) continue;
    result.append(copied, word.end()).append("_own");
    // Each file may have a main() left over.
    if (word == "main") result += std::to_string(std::distance(files.texts.begin(), files.texts.find(file)));
    copied = word.end();
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace warpgrade::toolchain
