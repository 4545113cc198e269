#pragma once

#include <string>

#include "cpu_device/events/events.hpp"

// The phrases that findings share.
namespace warpgrade::cpu_device {

// "thread (5,3) of block (1,0)"
std::string describe_thread(const Launch& launch, u64 block, u32 thread);
std::string describe_thread(const Execution& where, u32 lane);
// "shared memory tileA"
std::string describe_region(const Region& region);
// "shared memory tileA[48]", counting in elements of the instruction's type.
std::string describe_element(const Access& access, s64 offset);
u32 element_bytes(const Access& access);
Place place_of(const Access& access, s64 offset, u32 lane);
Note note_at(const Execution& where, std::string text);
// Of an access to shared memory.
const SharedVariable& variable_of(const Access& access);

}  // namespace warpgrade::cpu_device
