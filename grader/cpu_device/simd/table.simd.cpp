#include "cpu_device/simd/table.hpp"
#include "cpu_device/simd/asynchronous.hpp"
#include "cpu_device/simd/functions.hpp"
#include "cpu_device/simd/loads.hpp"
#include "cpu_device/simd/stores.hpp"
#include "cpu_device/simd/tensor_doubles.hpp"
#include "cpu_device/simd/tensor_loads.hpp"
#include "cpu_device/simd/tensor_product.hpp"

namespace warpgrade::cpu_device::simd {
namespace {

constexpr auto all_entries =
    []<std::size_t... count>(const Entry (&... groups)[count]) {  // NOLINT(modernize-avoid-c-arrays)
  std::array<Entry, (count + ...)> all{};
  auto* next = all.data();
  ((next = std::copy(std::begin(groups), std::end(groups), next)), ...);
  return all;
}
(basic_entries, arithmetic_entries, double_entries, half_entries, function_entries);

// A function on any number of warps, as the handler for one warp and for a block in lockstep.
template <auto run>
[[gnu::flatten]] void on_warp(Warp& warp, const Op& op) {
  run({&warp, 1}, op);
}

template <auto run>
[[gnu::flatten]] void on_block(Block& block, const Op& op) {
  run(block.warps, op);
}

template <Space space>
constexpr MemoryHandlers memory_handlers_for() {
  MemoryHandlers handlers{.load = {load_lanes<space, 4>, load_lanes<space, 16>, load_lanes<space, 0>},
                          .store = {store_lanes<space, 4>, store_lanes<space, 16>, store_lanes<space, 0>},
                          .load_polling = load_polling<space>,
                          .add_integers = add_atomically<space, false>,
                          .add_floats = add_atomically<space, true>};
  if constexpr (space == Space::global || space == Space::shared) {
    handlers.load[0] = on_warp<load_runs<space>>;
    handlers.store[0] = on_warp<store_runs<space>>;
    handlers.load_words = on_block<load_runs<space>>;
    handlers.store_words = on_block<store_runs<space>>;
  }
  return handlers;
}

// Two results are more than an Entry has.
template <bool wide>
[[gnu::flatten]] void unpack(Warp& warp, const Op& op) {
  const Row* packed = &warp.operand(op, 2);
  for_each_part([&](u32 part) {
    const U low = vectors_of(packed[0])[part];
    const U high = wide ? vectors_of(packed[1])[part] : low >> 16;
    put(warp.operand(op, 0), part, warp.active, wide ? low : low_half(low));
    put(warp.operand(op, 1), part, warp.active, high);
  });
}

}  // namespace

constexpr Table WARPGRADE_INSTRUCTION_SET::table{
    .arithmetic = all_entries,
    .global = memory_handlers_for<Space::global>(),
    .shared = memory_handlers_for<Space::shared>(),
    .local = memory_handlers_for<Space::local>(),
    .generic = memory_handlers_for<Space::generic>(),
    .tensor = {.multiply_8_columns = multiply_tiles<1>,
               .multiply_16_columns = multiply_tiles<2>,
               .multiply_doubles = multiply_doubles,
               .load_fragment_by_tiles = load_fragment<true>,
               .load_fragment_by_words = load_fragment<false>,
               .load_small_matrices = {load_small_matrices<1>, load_small_matrices<2>,
                                       load_small_matrices<4>}},
    .copy_async = {copy_lanes<4>, copy_lanes<8>, copy_lanes<16>},
    .arrive = use_mbarrier<true>,
    .test_phase = use_mbarrier<false>,
    .unpack_halves = unpack<false>,
    .unpack_words = unpack<true>};

}  // namespace warpgrade::cpu_device::simd
