#include "toolchain/hints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/files.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

std::string underscore_cure(std::string_view line) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"__global__", "__device__", "__host__", "__shared__", "__constant__", "__restrict__",
       "__forceinline__", "__launch_bounds__", "__syncthreads", "__syncwarp"});
  for (const std::string_view word : words_of(line)) {
    for (const std::string_view keyword : keywords) {
      const bool is_stripped = word != keyword && replaced(word, "_", "") == replaced(keyword, "_", "");
      // Without any underscore, such a word is more often a variable, unless it starts a declaration.
      const bool starts_line =
          words_of(line).front().data() == word.data() && contains(line, std::string(word) + ' ');
      if (is_stripped && (contains(word, "_") || starts_line || keyword.starts_with("__sync"))) {
        return fmt::format("Write {} in place of {}: chat programs often remove the double underscores.",
                           keyword, word);
      }
    }
  }
  return {};
}

std::string character_cure(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  const std::string_view code = line.substr(0, std::min({line.find("//"), line.find("/*"), line.find('"')}));
  const auto* odd =
      std::ranges::find_if(code, [](char byte) { return static_cast<unsigned char>(byte) > 127; });
  if (odd == code.end()) return {};
  return fmt::format(
      "Column {} holds a non-ASCII character, such as a no-break space or a typographic quote or comma from "
      "pasted text. It may look like an ordinary one: retype it.",
      odd - code.begin() + 1);
}

}  // namespace

std::string_view source_line(const SubmissionFiles& files, const SourceLocation& where) {
  const auto file = files.texts.find(where.file);
  if (file == files.texts.end()) return {};
  const auto lines = split(file->second);
  const auto index = static_cast<std::size_t>(where.line) - 1;
  return index < lines.size() ? lines[index] : "";
}

std::vector<Finding> encoding_findings(const SubmissionFiles& files) {
  std::vector<Finding> findings;
  for (const auto& [name, text] : files.texts) {
    const bool has_mark = text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff");
    if (!has_mark && !contains(std::string_view(text).substr(0, 2), std::string_view("\0", 1))) continue;
    findings.push_back({.kind = FindingKind::compile,
                        .where = {name, 1},
                        .message = "this file is saved as UTF-16 or is not text, so nvcc cannot read it",
                        .cure = "Save it as UTF-8. In Windows PowerShell, `>` writes UTF-16."});
  }
  return findings;
}

std::vector<Finding> swallowed_lines(const SubmissionFiles& files) {
  std::vector<Finding> findings;
  for (const auto& [name, text] : files.texts) {
    const auto lines = split(text);
    for (std::size_t index = 0; index + 1 < lines.size() && !files.staff.contains(name); ++index) {
      const std::string_view line = lines[index].substr(0, lines[index].find_last_not_of(" \t\r") + 1);
      const std::string_view next = lines[index + 1];
      const bool swallows = line.ends_with('\\') && contains(line, "//") &&
                            static_cast<unsigned char>(line[line.size() - 2]) > 127;
      if (!swallows || next.substr(0, next.find("//")).find_first_not_of(" \t\r") == std::string_view::npos)
        continue;
      findings.push_back({.kind = FindingKind::compile,
                          .severity = Severity::advice,
                          .where = {name, static_cast<int>(index) + 1},
                          .message = fmt::format(
                              "this comment swallows line {}: it ends in the byte 0x5C, which is half of a "
                              "character in Shift-JIS, Big5 or GBK, and a backslash to the compiler",
                              index + 2),
                          .cure = "Save the file as UTF-8, or end the comment with a full stop.",
                          .is_cause = true});
    }
  }
  return findings;
}

std::optional<Finding> colliding_macro(const CompilerError& error, const SubmissionFiles& files,
                                       const Compilation& compilation) {
  // A #line directive can name any file, so only those that the compiler may read are opened.
  std::error_code missing;
  const std::filesystem::path scratch = compilation.folder();
  const auto header = std::filesystem::canonical(scratch / error.raised_at.file, missing);
  if (missing || !compilation.is_library(header) || error.raised_at.line < 1) return std::nullopt;
  const std::string text = read_file(header).value_or("");
  const auto lines = split(text);
  if (static_cast<std::size_t>(error.raised_at.line) > lines.size()) return std::nullopt;
  const auto names = words_of(lines[error.raised_at.line - 1]);
  for (const auto& [file, own_text] : files.texts) {
    int number = 0;
    for (const std::string_view line : split(own_text)) {
      ++number;
      const auto words = words_of(line);
      if (words.size() < 2 || words[0] != "define" || std::ranges::count(names, words[1]) == 0) continue;
      return Finding{
          .kind = FindingKind::compile,
          .where = {file, number},
          .message = fmt::format("the macro {} breaks the library header {}, which uses that name itself",
                                 words[1], (header.parent_path().filename() / header.filename()).string()),
          .cure = "Rename the macro, make it a constexpr variable, or define it after the #include lines."};
    }
  }
  return std::nullopt;
}

std::string cure_for(const CompilerError& error, const SubmissionFiles& files) {
  const std::string_view line = source_line(files, error.where);
  if (contains(error.text, "No such file") || contains(error.text, "Permission denied") ||
      contains(error.text, "file not found")) {
    return "A file can include the system's and CUDA's headers, and files inside the submission. Check the "
           "name, with / between folders, and that the file was handed in.";
  }
  if (contains(error.text, "invalid multibyte"))
    return "Save the file as UTF-8, or keep its strings to ASCII.";
  if (line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>") || line.starts_with("=======")) {
    return "Git marked a merge conflict here. Keep one side and delete the marks.";
  }
  const std::string cure = underscore_cure(line);
  return cure.empty() ? character_cure(line) : cure;
}

std::string_view function_name(std::string_view signature) {
  const auto words = words_of(signature.substr(0, signature.find('(')));
  return words.empty() ? "" : words.back();
}

Finding uncallable_function(std::string_view wanted, std::string_view signature, const SubmissionFiles& files,
                            const std::vector<CodeLine>& code) {
  Finding finding{
      .kind = FindingKind::compile,
      .where = {files.main},
      .message = fmt::format("this file does not define {}", wanted),
      .cure = signature.empty()
                  ? "Keep the names and the signatures of the stub."
                  : fmt::format("Define it outside any namespace, as a host function: {}", signature)};
  std::size_t closest = SIZE_MAX;
  for (const CodeLine& line : code) {
    if (files.staff.contains(line.where.file)) continue;
    for (const std::string_view word : words_of(line.text)) {
      if (word == wanted) {
        finding.where = line.where;
        finding.message = fmt::format("{} is not defined in the form that the grader calls", wanted);
        return finding;
      }
      const std::size_t distance = typing_errors(word, wanted).value_or(SIZE_MAX);
      if (distance >= closest || !contains(replaced(line.text, " ", ""), std::string(word) + '(')) continue;
      closest = distance;
      finding.where = line.where;
      finding.message = fmt::format("this file defines {}, but the function must be named {}", word, wanted);
    }
  }
  return finding;
}

}  // namespace warpgrade::toolchain
