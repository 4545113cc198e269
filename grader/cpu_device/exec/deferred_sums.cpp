#include "cpu_device/exec/deferred_sums.hpp"

namespace warpgrade::cpu_device {

Region& DeferredSums::look_up(AttemptContext& attempt, Region& allocation) {
  // Every host thread has a copy.
  constexpr u32 most_bytes = 1 << 20;
  const auto [entry, is_new] = sums_.try_emplace(&allocation);
  auto& [region, words] = entry->second;
  if (is_new) {
    // Only an addition at its own time can tell that it read an uninitialised value.
    if (allocation.size > most_bytes || !is_defined_below(allocation, allocation.size / 4 * 4))
      attempt.restart_in_order();
    words.resize((allocation.size + region_padding) / sizeof(u32));
    region.data = reinterpret_cast<std::byte*>(words.data());
    region.size = allocation.size;
  }
  latest_allocation_ = &allocation;
  return *(latest_ = &region);
}

void DeferredSums::apply() {
  for (auto& [allocation, sums] : sums_) {
    auto* words = reinterpret_cast<u32*>(allocation->data);
    for (std::size_t index = 0; index < sums.region.size / sizeof(u32); ++index) {
      if (sums.words[index] != 0 && poison_bits(words[index] += sums.words[index]) != 0)
        mark_written(*allocation, index * sizeof(u32), sizeof(u32));
    }
  }
}

}  // namespace warpgrade::cpu_device
