#include "cpu_device/checks/bounds.hpp"

#include <fmt/format.h>

#include "cpu_device/events/wording.hpp"

namespace warpgrade::cpu_device {
namespace {

// Below this, an address is a null pointer plus an index: no program is loaded there.
constexpr u64 lowest_host_address = 0x40'0000;
constexpr u64 highest_host_address = u64{1} << 48;
// How far a 32-bit index of 16-byte elements reaches.
constexpr s64 slots_within_reach = 16;

std::string_view verb_of(Touch touch) {
  return touch == Touch::read ? "read" : touch == Touch::atomic ? "atomic update" : "write";
}

const Allocation* allocation_near(const DeviceMemory& memory, u64 address) {
  for (s64 distance = 1; distance <= slots_within_reach; ++distance) {
    for (const s64 step : {-distance, distance}) {
      const Allocation* allocation = memory.find(address + step * (s64{1} << 32));
      if (allocation != nullptr && !allocation->freed) return allocation;
    }
  }
  return nullptr;
}

std::string_view bounds_cure(const Access& access) {
  if (access.region.space == Space::local) return "Check the index against the length of the array.";
  if (access.region.space != Space::shared) {
    return "Guard the access: threads in the last blocks, and the last tile of a loop, reach past the edge "
           "of the data. Check the size of the allocation too.";
  }
  return variable_of(access).dynamic
             ? "Check the index against the array's size. The third value in <<<grid, block, bytes>>> sizes "
               "this array, in bytes, not elements."
             : "Check the index against the array's size, and that size against the block's.";
}

}  // namespace

void report_wild_address(const Execution& where, u32 lane, Space space, u64 address, Touch touch) {
  const auto end_with = [&](FindingKind kind, const std::string& what, std::string_view cure) {
    halt(where, lane, Fault::illegal_address, kind, fmt::format("{} {}", verb_of(touch), what), cure);
  };
  constexpr std::string_view wild_index =
      "The index is far off: look for an overflow, a negative value in an unsigned type, or a variable that "
      "was never set.";
  if (space == Space::shared) end_with(FindingKind::out_of_bounds, "far outside shared memory", wild_index);
  if (const Allocation* near = allocation_near(where.block.memory, address)) {
    end_with(FindingKind::out_of_bounds,
             fmt::format("{} bytes from the start of {}", static_cast<s64>(address - near->address),
                         describe_region(*near)),
             wild_index);
  }
  if (address < lowest_host_address) {
    end_with(FindingKind::out_of_bounds, "through a null pointer",
             "Check that the pointer was allocated, and that cudaMalloc succeeded. A function that allocates "
             "for its caller must take the pointer by reference.");
  }
  if (address < highest_host_address && !address_map::is_slot(address >> 32)) {
    end_with(FindingKind::host_pointer, "through a pointer to host memory",
             "A kernel can't reach the host's memory. Copy the data with cudaMalloc and cudaMemcpy, and pass "
             "the device pointer.");
  }
  halt(where, lane, Fault::illegal_address, FindingKind::out_of_bounds,
       fmt::format("{} through a pointer that points to no memory", verb_of(touch)), wild_index);
}

void report_bad_offset(const Access& access, u32 lane) {
  BlockContext& block = access.block;
  const Region& region = access.region;
  const u32 location = access.instruction.location;
  const u32 offset = access.offsets[lane];
  const bool freed = region.data == nullptr;
  if (!freed && u64{offset} + access.bytes <= region.size) {
    halt(access, lane, Fault::misaligned, FindingKind::misaligned,
         fmt::format("misaligned {} of {} bytes at byte {} of {}", verb_of(access.touch), access.bytes,
                     offset, describe_region(region)),
         fmt::format("The address must be a multiple of {0} bytes. Use narrower accesses where a row's "
                     "length or offset is not a multiple of {0} bytes.",
                     access.bytes));
  }
  Finding finding{.kind = freed ? FindingKind::use_after_free : FindingKind::out_of_bounds};
  if (!block.is_unreported(finding.kind, finding.severity, location)) return;
  if (freed) {
    finding.message =
        fmt::format("{} of {} after it was freed", verb_of(access.touch), describe_region(region));
    finding.cure =
        "Call cudaFree only after the last kernel that uses the memory has been launched. A destructor may "
        "be freeing it.";
  } else {
    const u32 size = element_bytes(access);
    finding.message = fmt::format("out-of-bounds {} of {}, which has {} {}", verb_of(access.touch),
                                  describe_element(access, static_cast<s32>(offset)), region.size / size,
                                  size == 1 ? "bytes" : "elements");
    finding.cure = bounds_cure(access);
  }
  finding.notes = {
      note_at(access, fmt::format("{} bytes, by {}", access.bytes, describe_thread(access, lane)))};
  finding.place = place_of(access, static_cast<s32>(offset), lane);
  block.report(location, std::move(finding));
}

}  // namespace warpgrade::cpu_device
