#include "toolchain/diagnosis.hpp"

#include <algorithm>

#include <fmt/format.h>
#include "common/grader_error.hpp"
#include "common/harmless_text.hpp"
#include "toolchain/hints.hpp"
#include "toolchain/recipe.hpp"
#include "toolchain/staff_code.hpp"
#include "toolchain/symbols.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::toolchain {
namespace {

Finding compile_finding(SourceLocation where, std::string message, std::string cure = {}) {
  constexpr std::size_t most_bytes = 600;
  if (message.size() > most_bytes) message = harmless_text(message.substr(0, most_bytes)) + "...";
  return {.kind = FindingKind::compile,
          .where = std::move(where),
          .message = std::move(message),
          .cure = std::move(cure)};
}

// One finding for each line and message. Errors in the staff's code are only echoes, unless there are no
// others.
std::vector<Finding> error_findings(const Source& source, const SubmissionFiles& files,
                                    const Compilation& compilation,
                                    const std::vector<CompilerError>& errors) {
  constexpr std::size_t most_findings = 10;
  if (auto macro = errors.empty() ? std::nullopt : colliding_macro(errors.front(), files, compilation))
    return {*macro};
  std::vector<CodeLine> code = compilation.code();
  std::erase_if(code, [&](const CodeLine& line) { return files.staff.contains(line.where.file); });
  std::ptrdiff_t open_braces = 0;
  for (const CodeLine& line : code)
    open_braces += std::ranges::count(line.text, '{') - std::ranges::count(line.text, '}');
  std::vector<Finding> findings;
  for (const CompilerError& error : errors) {
    const bool seen = std::ranges::any_of(findings, [&](const Finding& other) {
      return other.where == error.where || other.message == error.text;
    });
    const bool is_in_drivers_header = !files.driver.empty() && error.where.file.empty() && open_braces > 0;
    if (is_in_staff_code(error, files) || is_in_drivers_header || seen || findings.size() == most_findings)
      continue;
    findings.push_back(missing_from_stand_ins(error, compilation)
                           .value_or(compile_finding(error.where, error.text, cure_for(error, files))));
  }
  // What follows a gap in our own headers may be its echo too.
  if (!findings.empty() && findings.front().kind == FindingKind::unsupported) findings.resize(1);
  if (!findings.empty() || errors.empty()) return findings;

  const SourceLocation last_line = code.empty() ? SourceLocation{} : code.back().where;
  if (open_braces > 0)
    return {compile_finding(last_line, "the file ends with a { still open", "A } is missing.")};
  const std::string_view last_code = code.empty() ? "" : std::string_view(code.back().text);
  const bool unfinished = last_code.find_first_of(";}#") == std::string_view::npos && !code.empty();
  if (!errors.front().in_postlude && !unfinished) return {misfit(errors, files, code)};
  if (source.stand_alone || source.harness_calls_main || unfinished ||
      errors.front().text.starts_with("expected a \";\"")) {
    return {compile_finding(last_line, "at the end of the file: " + errors.front().text)};
  }
  Finding finding = uncallable_function(function_name(source.signature), source.signature, files, code);
  if (source.signature.empty()) finding.message = "this file does not fit the course's code";
  finding.notes.push_back({.text = "the grader's call fails with: " + errors.front().text});
  return {finding};
}

// No line of the submission comes before the prelude, or has led to this error in it.
void blame_prelude(const Source& source, const CompilerError& error) {
  if (error.raised_at.file != prelude_name || !error.where.file.empty()) return;
  const auto& [file, line] = source.prelude_origin;
  throw GraderError(fmt::format("{}:{}: prelude: {}", file, line + error.raised_at.line - 1, error.text));
}

Diagnosis over_limit(const sandbox::Outcome& outcome) {
  return {.findings = {compile_finding({}, "the compiler " + describe(outcome),
                                       "Look for runaway templates, macros, includes or unrolling, or a huge "
                                       "initialised array.")}};
}

}  // namespace

Diagnosis diagnose(const Source& source, const SubmissionFiles& files, const Compilation& compilation) {
  if (compilation.outcome().end != sandbox::Outcome::End::exited) return over_limit(compilation.outcome());
  const std::string_view failed = compilation.failed_stage().value_or("");
  // The device's pass repeats the host's warnings, and adds its own.
  Diagnosis diagnosis{.log = compilation.log(failed.empty() ? "device" : failed)};
  const bool linking_failed = failed.ends_with("_link") || failed == "resolve";
  const auto errors = compiler_errors(linking_failed ? "" : diagnosis.log, compilation.file("unit.ptx"));
  if (!errors.empty()) {
    const CompilerError& first = errors.front();
    blame_prelude(source, first);
    if (first.in_postlude ? !files.driver.empty() : is_in_staff_code(first, files))
      diagnosis.staff_error = {first.in_postlude ? SourceLocation{files.driver} : first.where, first.text};
  }
  diagnosis.findings = forbidden_calls(source, compilation, errors);
  if (failed.empty() || (linking_failed && !diagnosis.findings.empty())) {
    diagnosis.log = compilation.log("device");
    return diagnosis;
  }

  std::vector<Finding> findings = linking_failed
                                      ? undefined_symbols(source, files, compilation, diagnosis.log)
                                      : error_findings(source, files, compilation, errors);
  if (const auto unreadable = encoding_findings(files); !unreadable.empty() && failed == "host") {
    findings = unreadable;
    diagnosis.log.clear();
  }
  if (failed == "gpu_link" && !source.uses_vendor_libraries) {
    throw GraderError("linking with the CUDA runtime failed:\n" + diagnosis.log);
  }
  if (findings.empty()) {
    findings.push_back(compile_finding({}, linking_failed ? "linking failed" : "the compiler failed"));
  }
  diagnosis.doubtful = findings.front().where.file.empty() || contains(diagnosis.log, "No space left") ||
                       contains(diagnosis.log, "quota exceeded") ||
                       contains(diagnosis.log, "Permission denied");
  if (!diagnosis.findings.empty()) {
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::unsupported; });
  }
  diagnosis.findings.insert(diagnosis.findings.end(), findings.begin(), findings.end());
  return diagnosis;
}

}  // namespace warpgrade::toolchain
