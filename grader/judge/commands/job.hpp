#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/grading/task_grader.hpp"

namespace warpgrade::judge {

// One task of one submission.
struct Job {
  const Task* task = nullptr;
  std::filesystem::path root;
  std::vector<std::string> files;  // None, the task's file, or rivals.
  const Inputs* given = nullptr;   // The data of the task's only case.
};

// Both give {"report": the task's entry in the report, "student_view": its entry there, in staff mode}.
nlohmann::json run_job(const Session& session, const Job& job, const Progress& progress);
nlohmann::json abandon_job(const Session& session, const Job& job);

}  // namespace warpgrade::judge
