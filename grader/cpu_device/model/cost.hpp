#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace warpgrade::model {

// The parts of a GPU that a kernel can keep busy.
enum class Unit : std::uint8_t { issue, fp32, integer, fp64, special, tensor, l1, l2, dram, atomics };

inline constexpr std::array<std::string_view, 10> unit_names = {
    "instruction issue", "fp32 arithmetic",  "integer arithmetic",   "fp64 arithmetic",
    "special functions", "tensor cores",     "L1 and shared memory", "L2",
    "device memory",     "colliding atomics"};

// The cycles for which each unit is busy. Of a unit that all multiprocessors share, each gets an equal part.
struct Demand : std::array<double, unit_names.size()> {
  Demand() : array{} {}

  double& of(Unit unit) { return at(static_cast<std::size_t>(unit)); }
  double of(Unit unit) const { return at(static_cast<std::size_t>(unit)); }
  void add(const Demand& other, double times = 1) {
    for (std::size_t i = 0; i < size(); ++i) at(i) += other[i] * times;
  }
};

// Of one execution of an instruction by one warp.
struct Cost {
  Demand demand;
  double latency = 0;       // Until its result can be used.
  double miss_latency = 0;  // The part of that which is spent beyond L1.
};

}  // namespace warpgrade::model
