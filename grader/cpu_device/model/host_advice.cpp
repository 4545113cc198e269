#include "cpu_device/model/host_advice.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpgrade::model {
namespace {

using cpu_device::ApiCalls;

std::string cure_for(const std::string& function) {
  if (function.find("Synchronize") != std::string::npos)
    return "Wait once, at the end. Work in one stream keeps its order by itself.";
  if (function.starts_with("cudaMem"))
    return "Move or clear the data in fewer, larger pieces, or let a kernel do it.";
  return "Remove the call, or make it once and keep its result in a static variable for later calls.";
}

// The calls on either side of the longest pause say where it lies.
HostCost cost_of_host_code(const Call& call) {
  HostCost cost{.ms = call.host_ms,
                .message = fmt::format("host code takes about {:.3g} ms", call.host_ms),
                .cure =
                    "Time spent in host code counts towards your runtime. Move that work into a kernel, or "
                    "remove it if it only checks or prints."};
  const std::vector<ApiCalls>& sites = call.activity.sites;
  if (sites.empty()) return cost;
  const ApiCalls& earlier = *std::ranges::max_element(sites, {}, &ApiCalls::seconds_after);
  const ApiCalls& later = *std::ranges::max_element(sites, {}, &ApiCalls::seconds_before);
  const bool follows = earlier.seconds_after >= later.seconds_before;
  cost.stack = follows ? earlier.stack : later.stack;
  if (follows && earlier.function == "sleep") {
    cost.message += ", and sleeps here";
    cost.cure = "Remove the sleep. To wait for the GPU, call cudaDeviceSynchronize().";
  } else {
    cost.message += follows ? ", most of it after this line" : ", most of it before this line";
  }
  return cost;
}

}  // namespace

std::vector<HostCost> host_costs(const Gpu& gpu, const Call& call) {
  std::map<std::string, std::vector<ApiCalls>> by_function;
  for (const ApiCalls& site : call.activity.sites) by_function[site.function].push_back(site);
  std::vector<HostCost> costs{cost_of_host_code(call)};
  const auto price = [&](const ApiCalls& site) { return milliseconds_for(gpu, site); };
  for (const auto& [function, sites] : by_function) {
    ApiCalls all{.function = function};
    for (const ApiCalls& site : sites) {
      all.calls += site.calls;
      all.bytes += site.bytes;
    }
    costs.push_back({.ms = price(all),
                     .message = fmt::format("{} takes {:.3g} ms in {} call{}", function, price(all),
                                            all.calls, all.calls == 1 ? "" : "s"),
                     .cure = cure_for(function),
                     .stack = std::ranges::max_element(sites, {}, price)->stack});
  }
  return costs;
}

}  // namespace warpgrade::model
