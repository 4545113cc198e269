#include "toolchain/symbols.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "toolchain/embedded_files.hpp"
#include "toolchain/hints.hpp"
#include "toolchain/text.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::toolchain {
namespace {

constexpr auto vendor_libraries = std::to_array<std::string_view>(
    {"cublas", "cudnn", "curand", "cufft", "cusparse", "cusolver", "nvrtc", "nvtx"});

// Such libraries name their functions like cublasSgemm. A student's cublas_like is not one of them.
bool belongs_to(std::string_view library, std::string_view name) {
  return name.size() > library.size() && name.starts_with(library) &&
         std::isupper(static_cast<unsigned char>(name[library.size()])) != 0 && !name.ends_with("_t");
}

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name && symbol.starts_with("_Z") ? name.get() : symbol;
}

// The name as source code spells it.
std::string plain_name(const std::string& symbol) {
  return replaced(function_name(demangled(symbol)), "_v2", "");
}

// The last mention, since a declaration comes before the calls.
SourceLocation last_use(const std::vector<CodeLine>& code, std::string_view name) {
  const auto found = std::find_if(code.rbegin(), code.rend(),
                                  [&](const CodeLine& line) { return contains(line.text, name); });
  return found == code.rend() ? SourceLocation{} : found->where;
}

bool is_named_by_staff(const SubmissionFiles& files, const std::vector<CodeLine>& code,
                       std::string_view name) {
  return std::ranges::any_of(code, [&](const CodeLine& line) {
    return files.staff.contains(line.where.file) && std::ranges::count(words_of(line.text), name) > 0;
  });
}

Finding dynamic_parallelism(const SourceLocation& where) {
  return {
      .kind = FindingKind::unsupported,
      .where = where,
      .message = "the CPU device does not support dynamic parallelism: launches and CUDA calls in kernels"};
}

std::string_view undeclared_name(const CompilerError& error) {
  return between(error.text, "identifier \"", "\" is undefined");
}

bool is_stand_in_function(std::string_view name) {
  const std::string declaration = fmt::format(" {}(...)", name);
  return std::ranges::any_of(embedded_files(),
                             [&](const auto& file) { return contains(file.second, declaration); });
}

std::set<std::string> functions_called(const Compilation& compilation,
                                       const std::vector<CompilerError>& errors, std::string_view library) {
  std::set<std::string> names;
  const std::string imports = compilation.file("imports");
  for (const std::string_view line : split(imports))
    names.insert(plain_name(std::string(between(line, "", " "))));
  if (compilation.passed("object")) return names;
  for (const CompilerError& error : errors) names.emplace(undeclared_name(error));
  for (const CodeLine& line : compilation.code()) {
    for (const std::string_view word : words_of(line.text, "(")) {
      for (const std::string_view part : split(word, '(')) {
        const bool is_call = part.end() != word.end() && belongs_to(library, part);
        if (is_call && is_stand_in_function(part)) names.emplace(part);
      }
    }
  }
  return names;
}

}  // namespace

std::vector<Finding> forbidden_calls(const Source& source, const Compilation& compilation,
                                     const std::vector<CompilerError>& errors) {
  std::vector<Finding> findings;
  for (const std::string& spelling : source.forbidden_libraries) {
    const std::string library = lower_case(spelling);
    const std::set<std::string> called = functions_called(compilation, errors, library);
    std::vector<std::string> forbidden;
    std::ranges::copy_if(called, std::back_inserter(forbidden),
                         [&](const auto& name) { return belongs_to(library, name); });
    const bool loads_libraries = called.contains("dlopen") || called.contains("dlmopen");
    if (forbidden.empty() && !loads_libraries) continue;

    const std::vector<CodeLine> code = compilation.code();
    Finding finding{.kind = FindingKind::forbidden_library,
                    .where = last_use(code, forbidden.empty() ? "lib" + library : forbidden.back()),
                    .message = fmt::format("{} is forbidden in this task, and this file ", spelling),
                    .cure = "Compute the result with kernels of your own. Including the header is no fault."};
    if (forbidden.empty() && finding.where.file.empty()) continue;
    finding.message += forbidden.empty() ? "loads it with dlopen" : "calls " + forbidden.back();
    if (forbidden.size() > 1)
      finding.message += fmt::format(" and {} more of its functions", forbidden.size() - 1);
    findings.push_back(std::move(finding));
  }
  return findings;
}

std::optional<Finding> missing_from_stand_ins(const CompilerError& error, const Compilation& compilation) {
  for (const char* sign : {"requires separate compilation mode", "Unresolved extern function 'cuda",
                           "Unresolved extern function '__cuda"}) {
    if (contains(error.text, sign)) return dynamic_parallelism(error.where);
  }
  const std::string name = lower_case(undeclared_name(error));
  for (const std::string_view library : vendor_libraries) {
    if (!name.starts_with(library)) continue;
    const std::string preprocessed = compilation.file("unit.cpp4.ii");
    if (contains(preprocessed, fmt::format("{}/{}", overriding_headers, library)) ||
        contains(preprocessed, fmt::format("{}/{}", fallback_headers, library))) {
      return Finding{
          .kind = FindingKind::unsupported,
          .where = error.where,
          .message = fmt::format("the grader's stand-in for {} lacks {}", library, undeclared_name(error))};
    }
  }
  return std::nullopt;
}

std::vector<Finding> undefined_symbols(const Source& source, const SubmissionFiles& files,
                                       const Compilation& compilation, std::string_view log) {
  constexpr std::string_view label = "ndefined reference to ";  // nvlink begins it with a capital.
  constexpr std::size_t most_symbols = 100;
  std::set<std::string> symbols;
  for (const std::string_view line : split(log)) {
    if (!contains(line, label) || symbols.size() == most_symbols) continue;
    const auto words = words_of(line.substr(line.find(label) + label.size()), ".");
    if (!words.empty()) symbols.emplace(words.front());
  }
  const std::string imports = '\n' + compilation.file("imports");
  const std::vector<CodeLine> code = compilation.code();
  const bool on_device = compilation.failed_stage() == "resolve";
  std::vector<Finding> findings;
  for (const std::string& symbol : symbols) {
    if (on_device && (symbol.starts_with("cuda") || symbol.starts_with("__cuda")))
      return {dynamic_parallelism({})};
    const std::string name = plain_name(symbol);
    const bool is_vendors =
        std::ranges::any_of(vendor_libraries, [&](auto library) { return belongs_to(library, symbol); });
    Finding finding{.kind = FindingKind::compile, .where = last_use(code, name)};
    if (symbol == (source.harness_calls_main ? "warpgrade_call" : "main") &&
        (source.stand_alone || source.harness_calls_main)) {
      finding.where = {files.main};
      finding.message = "this program has no main()";
    } else if (!on_device && !contains(imports, '\n' + symbol + ' ')) {
      continue;  // It is missing from our own libraries.
    } else if (name == function_name(source.signature)) {
      finding = uncallable_function(name, source.signature, files, code);
    } else if (belongs_to("cuda", symbol) || belongs_to("__cuda", symbol) || belongs_to("cu", symbol) ||
               (is_vendors && source.stand_alone)) {
      finding.kind = FindingKind::unsupported;
      finding.message = "the CPU device lacks the function " + symbol;
    } else if (!is_vendors && is_named_by_staff(files, code, name)) {
      finding = uncallable_function(name, "", files, code);
      finding.notes.push_back({.text = "the course's code calls " + demangled(symbol)});
    } else {
      finding.message = demangled(symbol) + " is declared, but defined nowhere";
      finding.cure = files.others.empty()
                         ? "Each file is built alone: define it here, or in a file that this one includes."
                         : "Define it in one of the task's files, with the same parameters.";
      if (is_vendors) finding.cure = "Tasks are linked with the CUDA runtime alone.";
      if (source.stand_alone) finding.cure = "Define it, or name the file that does in the same command.";
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace warpgrade::toolchain
