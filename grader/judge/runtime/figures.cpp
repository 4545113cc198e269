#include "judge/runtime/figures.hpp"

#include <nlohmann/json.hpp>

#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "judge/task/fingerprint.hpp"

namespace warpgrade::judge {

std::optional<double> Figures::measured_on(const std::string& gpu) const {
  const auto found = measured.find(gpu);
  return found == measured.end() ? std::nullopt : std::optional(found->second);
}

Figures read_figures(const Task& task, const Timed& timed) {
  Figures figures;
  const std::filesystem::path file = task.folder / "figures.json";
  if (const auto text = read_file(file)) {
    try {
      auto stored = nlohmann::json::parse(*text);
      if (stored.at("format") != 1) throw GraderError(file.string() + " is of another version of warpgrade");
      if (timed.number > 0) {
        const nlohmann::json others = stored.value("other_workloads", nlohmann::json::array());
        const nlohmann::json unrecorded = figures_json({Figures{}});
        stored = timed.number <= others.size() ? others[timed.number - 1] : unrecorded;
      }
      stored.at("solution").get_to(figures.solution);
      stored.at("modelled").get_to(figures.modelled);
      figures.modelled_host = stored.value("modelled_host", figures.modelled_host);
      stored.at("measured").get_to(figures.measured);
    } catch (const nlohmann::json::exception& error) {
      throw GraderError(file.string() + " is damaged: " + error.what());
    }
  }
  if (!std::filesystem::exists(task.solution())) return figures;
  std::string current = fingerprint_of_files(task, task.solution_folder, task.file) + " at " + timed.at.name;
  for (const auto& [name, provided] : task.provided)
    current += " " + fingerprint(read_file(provided).value_or(""));
  return figures.solution == current ? figures : Figures{.solution = current};
}

nlohmann::json figures_json(const std::vector<Figures>& all) {
  const Figures& figures = all.front();
  nlohmann::json json;
  json["format"] = 1;
  json["solution"] = figures.solution;
  json["modelled"] = figures.modelled;
  if (!figures.modelled_host.empty()) json["modelled_host"] = figures.modelled_host;
  json["measured"] = figures.measured;
  for (std::size_t index = 1; index < all.size(); ++index)
    json["other_workloads"].push_back(figures_json({all[index]}));
  return json;
}

}  // namespace warpgrade::judge
