#pragma once

#include <span>

#include "cpu_device/exec/op.hpp"
#include "cpu_device/lanes/instruction_set.hpp"
#include "cpu_device/lanes/signature.hpp"

namespace warpgrade::cpu_device::simd {

struct Entry {
  Signature signature;
  Handler run;
};

// For one space. The sizes are: 4 bytes, 16 bytes, and any other.
struct MemoryHandlers {
  std::array<Handler, 3> load;
  std::array<Handler, 3> store;
  Handler load_polling;  // Of up to 8 bytes.
  Handler add_integers;  // atom.add
  Handler add_floats;
  BlockHandler load_words = nullptr;
  BlockHandler store_words = nullptr;
};

struct TensorHandlers {
  Handler multiply_8_columns;
  Handler multiply_16_columns;
  Handler multiply_doubles;
  Handler load_fragment_by_tiles;
  Handler load_fragment_by_words;
  std::array<Handler, 3> load_small_matrices;  // One, two or four.
};

// The vector handlers, as compiled for one instruction set. Plain data, so that nothing of it runs before the
// processor is known.
struct Table {
  std::span<const Entry> arithmetic;
  MemoryHandlers global;
  MemoryHandlers shared;
  MemoryHandlers local;
  MemoryHandlers generic;
  TensorHandlers tensor;
  std::array<Handler, 3> copy_async;  // Of 4, 8 or 16 bytes.
  Handler arrive;                     // At an mbarrier.
  Handler test_phase;
  Handler unpack_halves;
  Handler unpack_words;
};

WARPGRADE_VECTOR_TABLE(Table, table)

}  // namespace warpgrade::cpu_device::simd
