#pragma once

#include <string>

#include "cpu_device/model/vocabulary.hpp"

// What an instruction's profile says about its accesses.
namespace warpgrade::model {

inline constexpr double sector_bytes = 32;
inline constexpr double line_bytes = 128;

inline double ratio_of(std::uint64_t a, std::uint64_t b) {
  return b == 0 ? 0 : static_cast<double>(a) / static_cast<double>(b);
}

inline std::uint64_t scaled(std::uint64_t count, double factor) {
  return static_cast<std::uint64_t>(static_cast<double>(count) * factor);
}

bool is_store(const InstructionProfile& instruction);
bool is_atomic(const InstructionProfile& instruction);
bool is_load(const InstructionProfile& instruction, Space space);
// What a perfect layout would touch.
std::uint64_t fewest_sectors(const Traffic& traffic);

// Into how many parts a cp.async splits each aligned piece of that many bytes, where the rows of the shared
// tile are padded.
double parts_of_copy(const InstructionProfile& instruction, std::uint32_t piece_bytes);

// Null if the kernel's parameters and shared variables do not name it.
const cpu_device::ProfiledArray* array_of(const LaunchProfile& launch, const InstructionProfile& instruction);
std::string array_name(const LaunchProfile& launch, const InstructionProfile& instruction);

}  // namespace warpgrade::model
