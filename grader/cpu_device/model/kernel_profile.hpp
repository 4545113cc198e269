#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cpu_device/model/estimate.hpp"

namespace warpgrade::model {

// Where the time of each kernel goes, the longest first. docs/report-format.md describes the entries.
nlohmann::json profile_kernels(const Gpu& gpu, const Call& call);

}  // namespace warpgrade::model
