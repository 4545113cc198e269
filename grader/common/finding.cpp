#include "common/finding.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace warpgrade {
namespace {

constexpr auto kind_names = std::to_array<std::string_view>({"mismatch",
                                                             "unwritten_output",
                                                             "out_of_bounds",
                                                             "misaligned",
                                                             "use_after_free",
                                                             "host_pointer",
                                                             "device_pointer_on_host",
                                                             "input_modified",
                                                             "race",
                                                             "crash",
                                                             "early_exit",
                                                             "uninitialized_read",
                                                             "bad_launch",
                                                             "barrier_divergence",
                                                             "compile",
                                                             "timeout",
                                                             "forbidden_library",
                                                             "host_compute",
                                                             "missing_instruction",
                                                             "leak",
                                                             "api_error",
                                                             "performance",
                                                             "unsupported"});
static_assert(kind_names.size() == static_cast<std::size_t>(FindingKind::unsupported) + 1);

SourceLocation location_in(const nlohmann::json& json) { return {json.at("file"), json.at("line")}; }

}  // namespace

std::string_view name(FindingKind kind) { return kind_names.at(static_cast<std::size_t>(kind)); }

std::optional<FindingKind> finding_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kind_names, name);
  if (found == kind_names.end()) return std::nullopt;
  return static_cast<FindingKind>(found - kind_names.begin());
}

bool has_error(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, Severity::error, &Finding::severity) > 0;
}

bool has_kind(const std::vector<Finding>& findings, FindingKind kind) {
  return std::ranges::count(findings, kind, &Finding::kind) > 0;
}

void to_json(nlohmann::json& json, const Finding& finding) {
  json["kind"] = name(finding.kind);
  json["severity"] = finding.severity == Severity::error ? "error" : "advice";
  json["file"] = finding.where.file;
  json["line"] = finding.where.line;
  json["message"] = finding.message;
  json["cure"] = finding.cure;
  json["notes"] = nlohmann::json::array();
  for (const Note& note : finding.notes) {
    json["notes"].push_back({{"file", note.where.file}, {"line", note.where.line}, {"text", note.text}});
  }
  if (!finding.host_stack.empty()) json["host_stack"] = finding.host_stack;
}

void from_json(const nlohmann::json& json, Finding& finding) {
  finding = {.kind = finding_kind_named(json.at("kind").get<std::string>()).value(),
             .severity = json.at("severity") == "error" ? Severity::error : Severity::advice,
             .where = location_in(json),
             .message = json.at("message"),
             .cure = json.at("cure"),
             .host_stack = json.value("host_stack", std::vector<std::uint64_t>{})};
  for (const auto& note : json.at("notes")) finding.notes.push_back({location_in(note), note.at("text")});
}

}  // namespace warpgrade
