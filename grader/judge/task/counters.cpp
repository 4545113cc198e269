#include "judge/task/counters.hpp"

#include <algorithm>

#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::InstructionProfile;
using cpu_device::LaunchProfile;
using cpu_device::Opcode;
using cpu_device::Space;
using cpu_device::Touch;
using Launches = std::vector<LaunchProfile>;

bool is_atomic(const InstructionProfile& it) { return it.form.is(Opcode::atom, Opcode::red); }

template <typename Count>
long double sum_over(const Launches& launches, Count count) {
  long double sum = 0;
  for (const LaunchProfile& launch : launches) {
    for (const InstructionProfile& instruction : launch.instructions) sum += count(instruction);
  }
  return sum;
}

Scalars launch_counters(const Launches& launches) {
  using cpu_device::Work;
  Scalars counters;
  // An empty launch first, so that every name is there.
  const auto add = [&](const LaunchProfile& launch) {
    const Work& work = launch.work;
    const std::uint64_t threads = std::uint64_t{launch.block[0]} * launch.block[1] * launch.block[2];
    std::uint64_t arrivals = 0;
    for (const InstructionProfile& it : launch.instructions)
      arrivals += it.form.is(Opcode::bar) ? it.threads : 0;
    const std::pair<const char*, std::uint64_t> counts[] = {
        {"launches", launch.launches},
        {"blocks", launch.blocks_launched},
        {"threads", launch.blocks_launched * threads},
        {"barriers", threads == 0 ? 0 : (arrivals + threads - 1) / threads},
        {"multiply_adds", work.multiply_adds},
        {"tensor_multiply_adds", work.tensor_multiply_adds},
        {"multiply_adds_from_shared", work.multiply_adds_from_shared},
        {"global_bytes_loaded", work.global_bytes_loaded},
        {"global_bytes_stored", work.global_bytes_stored},
        {"shared_bytes_loaded", work.shared_bytes_loaded},
        {"shared_bytes_stored", work.shared_bytes_stored}};
    for (const auto& [name, count] : counts) counters[name] += count;
  };
  add({});
  std::ranges::for_each(launches, add);
  counters["warp_instructions"] = sum_over(launches, [](const auto& it) { return it.warps; });
  counters["atomics"] = sum_over(launches, [](const auto& it) { return is_atomic(it) ? it.threads : 0; });
  counters["shuffles"] =
      sum_over(launches, [](const auto& it) { return it.form.is(Opcode::shfl) ? it.warps : 0; });
  return counters;
}

Scalars traffic_counters(const Launches& launches) {
  using cpu_device::Traffic;
  Scalars counters;
  const auto sum = [&](Space space, std::uint64_t Traffic::*count, std::initializer_list<Touch> touches) {
    return sum_over(launches, [&](const InstructionProfile& it) {
      return it.traffic.space == space && std::ranges::count(touches, it.form.properties().touch) > 0
                 ? it.traffic.*count
                 : 0;
    });
  };
  const auto add_global = [&](const std::string& kind, std::initializer_list<Touch> touches) {
    const long double requests = counters["global_" + kind + "requests"] =
        sum(Space::global, &Traffic::requests, touches);
    const long double sectors = counters["global_" + kind + "sectors"] =
        sum(Space::global, &Traffic::sectors, touches);
    counters[kind + "sectors_per_request"] = requests > 0 ? sectors / requests : 0;
  };
  add_global("", {Touch::read, Touch::async_write, Touch::write});
  add_global("load_", {Touch::read, Touch::async_write});
  add_global("store_", {Touch::write});
  const auto plain = {Touch::read, Touch::write};
  counters["local_requests"] = sum(Space::local, &Traffic::requests, plain);
  counters["shared_requests"] = sum(Space::shared, &Traffic::requests, plain);
  counters["shared_wavefronts"] = sum(Space::shared, &Traffic::wavefronts, plain);
  counters["bank_conflicts"] =
      std::max(0.0L, counters["shared_wavefronts"] - sum(Space::shared, &Traffic::ideal_wavefronts, plain));
  for (const bool shared : {false, true}) {
    counters[shared ? "shared_atomics" : "global_atomics"] =
        sum_over(launches, [&](const InstructionProfile& it) {
          const bool in_shared = it.form.has("shared") || it.traffic.space == Space::shared;
          return is_atomic(it) && in_shared == shared ? it.threads : 0;
        });
  }
  return counters;
}

}  // namespace

Scalars counters_of(const Launches& launches) {
  Scalars counters = launch_counters(launches);
  counters.merge(traffic_counters(launches));
  return counters;
}

bool rules_need_traffic(const Task& task) {
  const Scalars names = traffic_counters({});
  for (const Rule& rule : task.rules) {
    for (const auto& expression : {rule.measure, rule.at_least, rule.at_most}) {
      if (!expression) continue;
      for (const std::string_view word : toolchain::words_of(expression->text)) {
        if (names.contains(std::string(word))) return true;
      }
    }
  }
  return false;
}

}  // namespace warpgrade::judge
