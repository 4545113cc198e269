// judge/commands: reads a request, schedules its work and assembles the answer. It may use every other
// folder of the judge, and none of them uses it.
#pragma once

#include <nlohmann/json_fwd.hpp>

// Each takes a request and gives its answer, as docs/report-format.md describes them.
namespace warpgrade::judge::commands {

nlohmann::json grade(const nlohmann::json& request);
nlohmann::json profile(const nlohmann::json& request);
nlohmann::json validate(const nlohmann::json& request);
nlohmann::json doctor(const nlohmann::json& request);
nlohmann::json data(const nlohmann::json& request);
nlohmann::json record(const nlohmann::json& request);
nlohmann::json fingerprints(const nlohmann::json& request);
nlohmann::json sources(const nlohmann::json& request);
nlohmann::json tolerance(const nlohmann::json& request);

}  // namespace warpgrade::judge::commands
