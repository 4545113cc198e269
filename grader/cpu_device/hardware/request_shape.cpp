#include "cpu_device/hardware/request_shape.hpp"

#include <algorithm>
#include <utility>

namespace warpgrade::cpu_device {
namespace {

constexpr u32 bank_count = 32;

bool lanes_pair_up(const Request& request, u32 distance) {
  for (const u32 lane : Lanes(request.lanes))
    if ((request.lanes >> (lane ^ distance) & 1) != 0 &&
        request.addresses[lane] != request.addresses[lane ^ distance])
      return false;
  return true;
}

// Sorts the active lanes' addresses, divided by 2^shift, into `values`, and returns their number.
u32 sorted_addresses(const Request& request, Mask lanes, u32 shift, Addresses& values) {
  u32 count = 0;
  for (const u32 lane : Lanes(lanes)) values[count++] = request.addresses[lane] >> shift;
  if (!std::is_sorted(values.begin(), values.begin() + count))
    std::sort(values.begin(), values.begin() + count);
  return count;
}

u32 distinct_addresses(const Request& request, Mask lanes, u32 shift, Addresses& values) {
  // Neighbouring lanes mostly agree, which leaves little to sort.
  Mask changes = 0;
  u64 previous = ~u64{0};
  for (const u32 lane : Lanes(lanes)) {
    const u64 value = request.addresses[lane] >> shift;
    changes |= static_cast<Mask>(changes == 0 || value != previous) << lane;
    previous = value;
  }
  const u32 count = sorted_addresses(request, changes, shift, values);
  return std::unique(values.begin(), values.begin() + count) - values.begin();
}

}  // namespace

BankUse bank_use(const Request& request, bool atomic) {
  // Wide requests are served a half or a quarter of the warp at a time, or twice that where lanes pair up.
  const u32 words = std::max(1U, request.bytes / 4);
  const bool paired = words > 1 && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
  const u32 group = warp_size / words * (paired ? 2 : 1);

  Addresses values;
  BankUse use{.distinct_bytes = request.bytes * distinct_addresses(request, request.lanes, 0, values)};
  for (u32 first = 0; first < warp_size; first += group) {
    const Mask lanes = request.lanes & all_lanes >> (warp_size - group) << first;
    if (lanes == 0) continue;
    const u32 count =
        atomic ? sorted_addresses(request, lanes, 2, values) : distinct_addresses(request, lanes, 2, values);
    // Accesses are aligned, so two of them collide in all their words or in none.
    std::array<u8, bank_count> queues{};
    for (u32 i = 0; i < count; ++i) ++queues[values[i] % bank_count];
    use.wavefronts += *std::ranges::max_element(queues);
    use.ideal_wavefronts += 1;
  }
  return use;
}

BankUse BankUseMemo::of(const Request& request, bool atomic) {
  const auto origin = static_cast<u32>(request.addresses[std::countr_zero(request.lanes)]) & ~3U;
  u32 changes = std::exchange(lanes_, request.lanes) ^ request.lanes;
  for (u32 lane = 0; lane < warp_size; ++lane) {
    const u32 offset = static_cast<u32>(request.addresses[lane]) - origin;
    changes |= std::exchange(offsets_[lane], offset) ^ offset;
  }
  if (changes != 0) use_ = bank_use(request, atomic);
  return use_;
}

Sectors sectors_of(const Request& request) {
  Sectors sectors;
  sectors.count = distinct_addresses(request, request.lanes, 5, sectors.numbers);
  for (u32 i = 0; i < sectors.count; ++i)
    sectors.cache_lines += i == 0 || sectors.numbers[i] / 4 != sectors.numbers[i - 1] / 4 ? 1 : 0;
  return sectors;
}

u32 atomic_turns(const Request& request) {
  Addresses addresses;
  const u32 count = sorted_addresses(request, request.lanes, 0, addresses);
  u32 turns = 0;
  u32 at_address = 0;
  u32 in_sector = 0;
  for (u32 i = 0; i < count; ++i) {
    if (i > 0 && addresses[i] != addresses[i - 1]) at_address = 0;
    if (i > 0 && addresses[i] / 32 != addresses[i - 1] / 32) in_sector = 0;
    if (++at_address > in_sector) {
      ++in_sector;
      ++turns;
    }
  }
  return turns;
}

}  // namespace warpgrade::cpu_device
