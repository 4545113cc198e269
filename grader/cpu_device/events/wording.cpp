#include "cpu_device/events/wording.hpp"

#include <fmt/format.h>

namespace warpgrade::cpu_device {
namespace {

std::string describe_coordinates(u64 linear, const Dim3& extent) {
  const auto [x, y, z] = coordinates_of(linear, extent);
  if (extent[2] > 1) return fmt::format("({},{},{})", x, y, z);
  return extent[1] > 1 ? fmt::format("({},{})", x, y) : std::to_string(x);
}

}  // namespace

std::string describe_thread(const Launch& launch, u64 block, u32 thread) {
  return fmt::format("thread {} of block {}", describe_coordinates(thread, launch.block),
                     describe_coordinates(block, launch.grid));
}

std::string describe_thread(const Execution& where, u32 lane) {
  return describe_thread(where.block.launch, where.block.index, where.first_thread + lane);
}

std::string describe_region(const Region& region) {
  switch (region.space) {
    case Space::shared: return "shared memory " + region.name;
    case Space::local: return "the thread's local arrays";
    case Space::param: return "the kernel's arguments";
    default:
      return region.name.empty() ? fmt::format("an allocation of {} bytes", region.size)
                                 : "global memory " + region.name;
  }
}

u32 element_bytes(const Access& access) {
  const Form& form = access.instruction.form;
  if (form.is(Opcode::cp_async, Opcode::cp_arrive)) return 1;
  return std::max(form.type().bytes(), 1U);
}

std::string describe_element(const Access& access, s64 offset) {
  const s64 size = element_bytes(access);
  const std::string region = describe_region(access.region);
  if (access.region.space == Space::local || offset % size != 0 ||
      access.instruction.form.is(Opcode::cp_async, Opcode::cp_arrive)) {
    return fmt::format("byte {} of {}", offset, region);
  }
  return access.region.name.empty() ? fmt::format("element {} of {}", offset / size, region)
                                    : fmt::format("{}[{}]", region, offset / size);
}

Place place_of(const Access& access, s64 offset, u32 lane) {
  if (access.region.space != Space::global && access.region.space != Space::shared) return {};
  const bool is_global = access.region.space == Space::global;
  return {.allocation = is_global ? static_cast<const Allocation&>(access.region).address : 0,
          .bytes = access.region.size,
          .offset = offset,
          .element_bytes = element_bytes(access),
          .by_first_thread = access.block.index == 0 && access.first_thread + lane == 0};
}

Note note_at(const Execution& where, std::string text) {
  return {where.block.kernel.locations[where.instruction.location], std::move(text)};
}

const SharedVariable& variable_of(const Access& access) {
  return access.block.kernel.shared_variables[access.region.base >> address_map::shared_shift];
}

}  // namespace warpgrade::cpu_device
