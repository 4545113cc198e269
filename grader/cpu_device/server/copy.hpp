#pragma once

#include "cpu_device/server/context.hpp"

// A copy or fill, and the device memory that it covers.
namespace warpgrade::cpu_device::calls {

// One side of a copy.
struct Rows {
  u64 address;
  u64 pitch;
  u64 width;
  u64 height;

  bool empty() const { return width == 0 || height == 0; }
  bool on_device() const { return address_map::is_slot(address >> 32); }
  bool contiguous() const { return height == 1 || pitch == width; }
  u64 bytes() const { return width * height; }
  // From the first byte to the last.
  u64 extent() const {
    return static_cast<u64>(std::min<__uint128_t>(__uint128_t{pitch} * (height - 1) + width, UINT64_MAX));
  }
};

struct PlacedRows {
  Allocation& allocation;
  u64 offset;
};

struct Copy {
  Rows to;
  Rows from;
  protocol::Direction direction;
  u64 stream;
  bool asynchronous;  // By its name. Whether it waits depends on the memory too.
  std::string function;
};

// Throws a Refusal unless the rows lie within one live allocation. `side` is "source" or "destination".
PlacedRows place(const Context& context, const Rows& rows, const std::string& function, const char* side);

// Calls `visit(offset, done, bytes)` for each contiguous piece.
void for_each_piece(const Rows& rows, u64 offset, const std::function<void(u64, u64, u64)>& visit);

std::vector<std::byte> packed_rows(const Rows& rows, const PlacedRows& placed);

}  // namespace warpgrade::cpu_device::calls
