#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/grading/task_result.hpp"
#include "judge/report/finding_ranking.hpp"

namespace warpgrade::judge {

// With the lines that they name quoted from the submission.
nlohmann::json findings_report(const std::vector<CaseFinding>& findings, const TaskResult& result);

// Untrusted text, cut to a length that suits a line of a report.
std::string report_text(std::string_view text, std::size_t most_bytes = 1000);

}  // namespace warpgrade::judge
