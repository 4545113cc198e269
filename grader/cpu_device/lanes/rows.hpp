#pragma once

#include "cpu_device/ir/lanes.hpp"
#include "cpu_device/lanes/instruction_set.hpp"

// Questions about a whole row, for code that is compiled only once.
namespace warpgrade::cpu_device {

// How the words of a row, as addresses, lie within each of the processor's vectors.
enum class Pattern : u8 { equal, consecutive, scattered };

struct RowSummary {
  u32 lowest;
  u32 highest;
  u32 bits;  // In which some lane differs from the first.
  Pattern pattern;
};

struct RowOperations {
  Mask (*true_lanes)(const Row& predicate);
  Mask (*lanes_within)(const Row& offsets, u32 begin, u32 size);
  bool (*is_uniform)(const Row& row);
  RowSummary (*summarise)(const Row& row);
  // The lanes whose address agrees with `other` in these bits.
  Mask (*lanes_sharing)(const Addresses& addresses, u64 other, u64 bits);
  // Gives the lanes whose `bytes` are aligned and within the region.
  Mask (*find_offsets)(const Addresses& addresses, u32 base, u32 size, u32 bytes, Row& offsets);
};

WARPGRADE_VECTOR_TABLE(RowOperations, row_operations)

extern const RowOperations on_rows;  // For this processor.

}  // namespace warpgrade::cpu_device
