// The analytical model, which runs in the judge: turns a call's counters into its time on a GPU, into advice
// and into a profile. It executes nothing. docs/model.md explains it.
// May use: client, hardware, common, toolchain.
#pragma once

#include <map>
#include <string>

#include "cpu_device/client/case.hpp"
#include "cpu_device/model/gpu.hpp"
#include "cpu_device/model/vocabulary.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::model {

// One call of a solution. Its launches must have been counted with CaseOptions::count_traffic.
struct Call {
  std::vector<LaunchProfile> launches;
  toolchain::Kernels kernels;
  cpu_device::HostActivity activity;  // As far as it counts towards the time.
  double host_ms = 0;                 // Host code's computing and sleeping.
};

struct Prediction {
  double ms = 0;
  std::string explanation;
  std::map<std::string, double> terms;  // In milliseconds. Units work side by side, so these don't add up.
};

double milliseconds_for(const Gpu& gpu, const cpu_device::ApiCalls& site);
// The host formats and writes what kernels print, after they have ended.
double printing_milliseconds(const Gpu& gpu, const LaunchProfile& launch,
                             const InstructionProfile& instruction);

Prediction predict(const Gpu& gpu, const Call& call);

}  // namespace warpgrade::model
