#include <nlohmann/json.hpp>

#include "judge/commands/commands.hpp"
#include "judge/context/gpu.hpp"
#include "judge/context/installation.hpp"

namespace warpgrade::judge {

nlohmann::json commands::doctor(const nlohmann::json& request) {
  nlohmann::json answer;
  GpuSurvey survey = survey_gpus();
  answer["toolchain"] = "";
  answer["toolchain_problem"] = "";
  try {
    const auto options =
        toolchain_options(request.at("nvcc").get<std::string>(), request.at("cache").get<std::string>());
    const std::string version = toolchain::Toolchain(options).version();
    answer["toolchain"] = "nvcc " + version;
    survey = usable_with_nvcc(survey, version);
  } catch (const GraderError& error) {
    answer["toolchain_problem"] = error.what();
  }
  answer["gpus"] = nlohmann::json::array();
  for (const InstalledGpu& gpu : survey.gpus) {
    nlohmann::json& entry = answer["gpus"].emplace_back();
    entry["index"] = answer["gpus"].size() - 1;
    entry["name"] = gpu.name;
    entry["uuid"] = gpu.uuid;
    entry["architecture"] = gpu.architecture;
    entry["memory_mib"] = gpu.memory_bytes >> 20;
  }
  answer["gpu_problem"] = survey.problem;
  answer["key"] = installation_key(answer["toolchain"]);
  return answer;
}

}  // namespace warpgrade::judge
