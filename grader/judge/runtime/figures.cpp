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

Figures read_figures(const Task& task) {
  Figures figures;
  const std::filesystem::path file = task.folder / "figures.json";
  if (const auto text = read_file(file)) {
    try {
      const auto stored = nlohmann::json::parse(*text);
      if (stored.at("format") != 1) throw GraderError(file.string() + " is of another version of warpgrade");
      stored.at("solution").get_to(figures.solution);
      stored.at("modelled").get_to(figures.modelled);
      figures.modelled_host = stored.value("modelled_host", figures.modelled_host);
      stored.at("measured").get_to(figures.measured);
    } catch (const nlohmann::json::exception& error) {
      throw GraderError(file.string() + " is damaged: " + error.what());
    }
  }
  const auto source = read_file(task.solution());
  if (!source) return figures;
  const std::string current = fingerprint(*source) + " at " + task.size_name(task.timed->at);
  return figures.solution == current ? figures : Figures{.solution = current};
}

nlohmann::json figures_json(const Figures& figures) {
  nlohmann::json json;
  json["format"] = 1;
  json["solution"] = figures.solution;
  json["modelled"] = figures.modelled;
  if (!figures.modelled_host.empty()) json["modelled_host"] = figures.modelled_host;
  json["measured"] = figures.measured;
  return json;
}

}  // namespace warpgrade::judge
