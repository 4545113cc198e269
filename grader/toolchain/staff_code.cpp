#include "toolchain/staff_code.hpp"

#include <algorithm>

#include "toolchain/hints.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

// What the staff's line calls or launches, and the student's code names. The outermost call comes first.
std::string_view called_name(std::string_view line, const std::vector<CodeLine>& code) {
  for (const std::string_view word : words_of(line)) {
    const std::string_view rest = line.substr(word.data() + word.size() - line.data());
    const auto declares_it = [&](const CodeLine& own) {
      const std::size_t call = replaced(own.text, " (", "(").find(std::string(word) + '(');
      return call != std::string::npos && call < own.text.find('=') &&
             std::ranges::count(words_of(own.text), word) > 0;
    };
    const bool is_keyword =
        word == "if" || word == "for" || word == "while" || word == "sizeof" || word.starts_with("cuda");
    if ((rest.starts_with('(') || rest.starts_with('<')) && !is_keyword &&
        std::ranges::any_of(code, declares_it))
      return word;
  }
  return {};
}

}  // namespace

bool is_in_staff_code(const CompilerError& error, const SubmissionFiles& files) {
  return error.in_postlude || files.staff.contains(error.where.file);
}

Finding misfit(const std::vector<CompilerError>& errors, const SubmissionFiles& files,
               const std::vector<CodeLine>& code) {
  const CompilerError& first = errors.front();
  std::string_view name = between(first.text, "identifier \"", "\" is undefined");
  if (name.empty()) name = between(first.text, "has no member \"", "\"");
  // An argument that does not fit may stand some lines below its function.
  for (SourceLocation at = first.where; name.empty() && at.line > 0; --at.line) {
    const std::string_view line = source_line(files, at);
    if (at != first.where && line.find_first_of(";{}") != std::string_view::npos) break;
    name = called_name(line, code);
  }
  Finding finding = uncallable_function(name, "", files, name.empty() ? std::vector<CodeLine>() : code);
  if (name.empty()) finding.message = "this file does not fit the course's code: " + first.text;
  for (const CompilerError& error : errors) {
    if (!error.in_postlude && std::ranges::count(finding.notes, error.where, &Note::where) == 0)
      finding.notes.push_back({error.where, error.text});
  }
  return finding;
}

bool renames_its_lines(const SubmissionFiles& files) {
  for (const auto& [name, text] : files.texts) {
    if (files.staff.contains(name)) continue;
    std::string code = replaced(replaced(replaced(text, "\r", ""), "\\\n", ""), "%:", "#");
    std::erase_if(code, [](char letter) {
      return letter != '\n' && std::isspace(static_cast<unsigned char>(letter)) != 0;
    });
    for (std::string_view line : split(code)) {
      if (contains(line, "*/#")) line.remove_prefix(line.find("*/#") + 2);
      const bool is_marker = line.size() > 1 && line[0] == '#' &&
                             std::isdigit(static_cast<unsigned char>(line[1])) != 0 && contains(line, "\"");
      if (line.starts_with("#line") || line.starts_with("#/*") || is_marker) return true;
    }
  }
  return false;
}

}  // namespace warpgrade::toolchain
