// Compiled once for each instruction set, with WARPGRADE_TABLE naming the result. It must define nothing else
// that the linker can see, or code for a newer processor could replace the portable copy of an inline
// function.
#include "cpu_device/simd/table.hpp"

#include "cpu_device/simd/arithmetic.hpp"
#include "cpu_device/simd/loads.hpp"
#include "cpu_device/simd/stores.hpp"
#include "cpu_device/simd/tensor_doubles.hpp"
#include "cpu_device/simd/tensor_loads.hpp"
#include "cpu_device/simd/tensor_product.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

template <Space space>
constexpr Transfers transfers_in() {
  return {.load_word = load_word<space>,
          .store_word = store_anywhere<space, true>,
          .load = load_anywhere<space, false>,
          .store = store_anywhere<space, false>,
          .grouped_words = {lead_group<space, true>, follow_group<space, true>},
          .grouped = {lead_group<space, false>, follow_group<space, false>},
          .add_integers = add_atomically<space, false>,
          .add_floats = add_atomically<space, true>};
}

constexpr TensorHandlers tensor_handlers{
    .multiply_8_columns = multiply_tiles<1>,
    .multiply_16_columns = multiply_tiles<2>,
    .multiply_doubles = multiply_doubles,
    .load_fragment_by_tiles = load_fragment<true>,
    .load_fragment_by_words = load_fragment<false>,
    .load_small_matrices = {load_small_matrices<1>, load_small_matrices<2>, load_small_matrices<4>},
    .add_products = add_products};

Mask true_lanes(const Row& predicate) {
  Mask lanes = 0;
  for (u32 part = 0; part < parts; ++part)
    lanes |= nonzero_lanes(vectors_of(predicate)[part]) << part * width;
  return lanes;
}

Mask lanes_within(const Row& offsets, u32 begin, u32 size) {
  Mask outside = 0;
  for (u32 part = 0; part < parts; ++part)
    outside |= lanes_at_least(vectors_of(offsets)[part] - begin, splat(size)) << part * width;
  return ~outside;
}

// The low or high words of one part's addresses.
U words_of(const Addresses& addresses, u32 part, u32 which) {
  return pick_from_two(&addresses[std::size_t{part} * width], 2 * lane_numbers() + which);
}

[[gnu::flatten]] Mask lanes_sharing(const Addresses& addresses, u64 other, u64 bits) {
  Mask differing = 0;
  for_each_part([&](u32 part) {
    const auto difference = [&](u32 which) {
      return (words_of(addresses, part, which) ^ static_cast<u32>(other >> 32 * which)) &
             static_cast<u32>(bits >> 32 * which);
    };
    differing |= nonzero_lanes(difference(0) | difference(1)) << part * width;
  });
  return ~differing;
}

[[gnu::flatten]] Mask find_offsets(const Addresses& addresses, u32 base, u32 size, u32 bytes, Row& offsets) {
  Mask misaligned = 0;
  for_each_part([&](u32 part) {
    const U offset = vectors_of(offsets)[part] = words_of(addresses, part, 0) - base;
    misaligned |= nonzero_lanes(offset & (bytes - 1)) << part * width;
  });
  return size < bytes ? 0 : lanes_within(offsets, 0, size - bytes + 1) & ~misaligned;
}

[[gnu::flatten]] bool claim(const ownership::Claim& claim) {
  switch (claim.touch) {
    case Touch::read: return claim_for<Touch::read>(claim);
    case Touch::write: return claim_for<Touch::write>(claim);
    case Touch::atomic: return claim_for<Touch::atomic>(claim);
    default: return claim_for<Touch::async_write>(claim);
  }
}

}  // namespace

constexpr Table WARPGRADE_TABLE = {arithmetic_entries,
                                   sizeof arithmetic_entries / sizeof(Entry),
                                   transfers_in<Space::global>(),
                                   transfers_in<Space::shared>(),
                                   transfers_in<Space::local>(),
                                   tensor_handlers,
                                   true_lanes,
                                   lanes_within,
                                   lanes_sharing,
                                   find_offsets,
                                   claim};

}  // namespace warpgrade::cpu_device::simd
