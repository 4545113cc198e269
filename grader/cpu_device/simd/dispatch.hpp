#pragma once

#include "cpu_device/simd/table.hpp"

namespace warpgrade::cpu_device::simd {

// The widest that the processor has, or the one that WARPGRADE_SIMD names (portable, avx2) if it is narrower.
extern const Table& table;

// A faster handler for a bound instruction, with the same results; null when there is none.
Handler handler_for(const Instruction& instruction);

// Null unless the handler is a load that can be part of a group.
const GroupedLoads* grouped_form_of(Handler load);

inline Mask true_lanes(const Row& predicate) { return table.true_lanes(predicate); }
inline Mask lanes_within(const Row& offsets, u32 begin, u32 size) {
  return table.lanes_within(offsets, begin, size);
}
// Updates the owner words. False if the access may be a race.
inline bool claim(const ownership::Claim& claim) { return table.claim(claim); }

}  // namespace warpgrade::cpu_device::simd
