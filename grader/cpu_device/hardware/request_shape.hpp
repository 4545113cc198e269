// Rules of NVIDIA's hardware, as pure functions that the device and the model share: the sectors and banks of
// a warp's memory request, and occupancy.
// May use: ir.
#pragma once

#include <array>

#include "cpu_device/ir/lanes.hpp"
#include "cpu_device/ir/type.hpp"

// What the hardware makes of the addresses of one request.
namespace warpgrade::cpu_device {

// A warp's access of 1, 2, 4, 8 or 16 bytes per lane, each aligned to that size.
struct Request {
  Space space;
  Mask lanes;
  u32 bytes;
  Addresses addresses;
};

struct BankUse {
  u32 wavefronts = 0;
  u32 ideal_wavefronts = 0;
  u32 distinct_bytes = 0;
};

// Lanes that load or store one word share a pass through the banks. Atomics take turns.
BankUse bank_use(const Request& request, bool atomic);

// An instruction's lanes nearly always keep their distances, and moving all by whole words changes nothing.
class BankUseMemo {
 public:
  BankUse of(const Request& request, bool atomic);

 private:
  Row offsets_{};
  Mask lanes_ = 0;
  BankUse use_;
};

struct Sectors {
  std::array<u64, warp_size> numbers;  // Addresses divided by 32.
  u32 count = 0;
  u32 cache_lines = 0;
};

Sectors sectors_of(const Request& request);

// Summed over the sectors, the most lanes that meet at one address.
u32 atomic_turns(const Request& request);

}  // namespace warpgrade::cpu_device
