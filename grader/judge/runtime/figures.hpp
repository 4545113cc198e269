#pragma once

#include <nlohmann/json_fwd.hpp>

#include "judge/task/task.hpp"

namespace warpgrade::judge {

// The reference solution's times in milliseconds, by GPU, for course folders that lack the solution.
struct Figures {
  std::string solution;                         // Tells which solution and size they are of.
  std::map<std::string, double> modelled;       // All but the host code,
  std::map<std::string, double> modelled_host;  // which is absent where it is zero.
  std::map<std::string, double> measured;

  std::optional<double> measured_on(const std::string& gpu) const;
};

// Reads the task's figures.json, and drops figures that are of an earlier solution.
Figures read_figures(const Task& task, const Timed& timed);

// Of all of a task's workloads, in their order.
nlohmann::json figures_json(const std::vector<Figures>& all);

}  // namespace warpgrade::judge
