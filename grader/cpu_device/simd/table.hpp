#pragma once

#include "cpu_device/checks/ownership.hpp"
#include "cpu_device/isa/instruction.hpp"

namespace warpgrade::cpu_device::simd {

struct Entry {
  const char* opcodes;  // Separated by spaces.
  Handler run;
  u32 operands;
  u32 wide_operands;  // A bit for each, the result first.
};

struct GroupedLoads {
  Handler leader;
  Handler follower;
};

// For ld and st of one 32-bit word, and of any other size.
struct Transfers {
  Handler load_word;
  Handler store_word;
  Handler load;
  Handler store;
  GroupedLoads grouped_words;
  GroupedLoads grouped;
  Handler add_integers;  // atom.add
  Handler add_floats;
};

struct TensorHandlers {
  Handler multiply_8_columns;
  Handler multiply_16_columns;
  Handler multiply_doubles;
  Handler load_fragment_by_tiles;
  Handler load_fragment_by_words;
  std::array<Handler, 3> load_small_matrices;  // One, two or four.
  void (*add_products)(const Form& form, const double* a, const double* b, double* sums);
};

// The vector code, as compiled for one instruction set. Plain data, so that nothing of it runs before the
// processor is known.
struct Table {
  const Entry* arithmetic;
  std::size_t arithmetic_count;
  Transfers global;
  Transfers shared;
  Transfers local;
  TensorHandlers tensor;
  Mask (*true_lanes)(const Row& predicate);
  Mask (*lanes_within)(const Row& offsets, u32 begin, u32 size);
  // The lanes whose address agrees with `other` in these bits.
  Mask (*lanes_sharing)(const Addresses& addresses, u64 other, u64 bits);
  // Gives the lanes whose `bytes` are aligned and within the region.
  Mask (*find_offsets)(const Addresses& addresses, u32 base, u32 size, u32 bytes, Row& offsets);
  bool (*claim)(const ownership::Claim& claim);
};

extern const Table portable_table;
extern const Table avx2_table;
extern const Table avx512_table;

}  // namespace warpgrade::cpu_device::simd
