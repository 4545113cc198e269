// judge/report: writes a task's result as JSON, in the view that its reader may see. It runs nothing. It may
// use grading/, task/ and the types of execution/.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/grading/task_result.hpp"

namespace warpgrade::judge {

enum class View {
  staff,        // Everything.
  masked,       // Hidden cases count, but show only their verdicts and points.
  public_only,  // As if there were no hidden cases.
};

// One entry of a report's "tasks".
nlohmann::json task_report(const TaskResult& result, View view);

// Points as reports give them, free of the dust that sums of shares leave.
double rounded_points(double points);

}  // namespace warpgrade::judge
