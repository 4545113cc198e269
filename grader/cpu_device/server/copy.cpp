#include "cpu_device/server/copy.hpp"

#include <fmt/format.h>

#include <cstring>

namespace warpgrade::cpu_device::calls {

PlacedRows place(const Context& context, const Rows& rows, const std::string& function, const char* side) {
  Allocation* allocation = context.memory.find(rows.address);
  if (allocation == nullptr)
    throw Refusal{Status::invalid_value, fmt::format("the {} is not device memory", side)};
  if (allocation->freed) {
    throw Refusal{Status::invalid_value,
                  fmt::format("the {} of {} is {} that has been freed", side, function,
                              describe_allocation(*allocation)),
                  "Free the memory after its last use.", FindingKind::use_after_free};
  }
  const u64 offset = rows.address - allocation->address;
  if (offset > allocation->size || rows.extent() > allocation->size - offset) {
    throw Refusal{
        Status::invalid_value,
        fmt::format("the {} is {}, but the call covers {} bytes from byte {}", side,
                    describe_allocation(*allocation), rows.extent(), static_cast<s64>(offset)),
        "Nothing was copied. Allocate more or copy less, and give both sizes in bytes, not elements."};
  }
  return {*allocation, offset};
}

void for_each_piece(const Rows& rows, u64 offset, const std::function<void(u64, u64, u64)>& visit) {
  if (rows.contiguous()) return visit(offset, 0, rows.bytes());
  for (u64 row = 0; row < rows.height; ++row) visit(offset + row * rows.pitch, row * rows.width, rows.width);
}

std::vector<std::byte> packed_rows(const Rows& rows, const PlacedRows& placed) {
  std::vector<std::byte> packed(rows.bytes());
  for_each_piece(rows, placed.offset, [&](u64 offset, u64 done, u64 bytes) {
    std::memcpy(&packed[done], placed.allocation.data + offset, bytes);
  });
  return packed;
}

}  // namespace warpgrade::cpu_device::calls
