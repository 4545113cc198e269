#include "judge/report/findings_report.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/harmless_text.hpp"
#include "judge/task/submitted_file.hpp"

namespace warpgrade::judge {
namespace {

constexpr std::size_t most_findings = 50;  // More than anyone reads, and a bound on a hostile report.

// A finding's file name comes from the submission, so only files that the compiler read are quoted.
class Quoter {
 public:
  explicit Quoter(const TaskResult& result) : result_(result) {}

  void quote(nlohmann::json& json, const SourceLocation& where) {
    json["file"] = report_text(where.file);
    json["line"] = where.line;
    json["source"] = report_text(line_at(where), 200);
  }

 private:
  std::string_view line_at(const SourceLocation& where) {
    const bool is_staffs = result_.staff_texts.contains(where.file);
    if (where.line < 1 || !(is_staffs || result_.file_hashes.contains(where.file))) return {};
    const auto [known, is_new] = texts_.try_emplace(where.file);
    if (is_new)
      known->second = is_staffs ? result_.staff_texts.at(where.file)
                                : read_submitted_file(result_.root, where.file).value_or("");
    std::string_view rest = known->second;
    if (rest.starts_with("\xEF\xBB\xBF")) rest.remove_prefix(3);
    for (int line = 1; line < where.line && !rest.empty(); ++line) {
      rest.remove_prefix(std::min(rest.find('\n'), rest.size() - 1) + 1);
    }
    return rest.substr(0, rest.find_first_of("\r\n"));
  }

  const TaskResult& result_;
  std::map<std::string, std::string> texts_;
};

}  // namespace

std::string report_text(std::string_view text, std::size_t most_bytes) {
  if (text.size() <= most_bytes) return harmless_text(text);
  while (most_bytes > 0 && (text[most_bytes] & 0xC0) == 0x80) --most_bytes;  // Not within a character.
  return harmless_text(text.substr(0, most_bytes)) + "...";
}

nlohmann::json findings_report(const std::vector<CaseFinding>& findings, const TaskResult& result) {
  Quoter quoter(result);
  nlohmann::json list = nlohmann::json::array();
  for (const auto& [finding, case_name, is_symptom] : findings) {
    if (list.size() == most_findings) break;
    nlohmann::json& json = list.emplace_back(finding);
    json.erase("host_stack");
    json["symptom"] = is_symptom;
    json["case"] = report_text(case_name);
    json["message"] = report_text(finding.message);
    json["cure"] = report_text(finding.cure);
    quoter.quote(json, finding.where);
    for (std::size_t index = 0; index < finding.notes.size(); ++index) {
      json["notes"][index]["text"] = report_text(finding.notes[index].text);
      quoter.quote(json["notes"][index], finding.notes[index].where);
    }
  }
  return list;
}

}  // namespace warpgrade::judge
