// The device's address space: allocations, which lie far enough apart that an address names its own, and
// which of their bytes have been written.
// May use: ir, common.
#pragma once

#include <memory>
#include <vector>

#include "common/file_descriptor.hpp"
#include "cpu_device/memory/address_map.hpp"
#include "cpu_device/memory/region.hpp"

namespace warpgrade::cpu_device {

struct Allocation : Region {
  enum Kind : u8 { device, pinned, managed, variable, heap };
  Kind kind = device;
  u64 address = 0;
  bool freed = false;             // The record stays until its slot is needed, to name a use after free.
  bool handed_out = false;        // By the harness, so no leak.
  std::vector<u64> allocated_at;  // The host's stack.
  FileDescriptor file;            // Of pinned and managed memory: the program maps it at `address`.
  bool provisional = false;       // The running launch made it, and may yet be undone.

  std::shared_ptr<void> storage;
  std::vector<u8> written_bits;
  bool awaits_first_launch = false;

  u32 slot() const { return (address >> 32) - address_map::first_slot; }
};

// The global address space. Contents start as poison; those of a `variable` as zeros.
class DeviceMemory {
 public:
  explicit DeviceMemory(u64 capacity, u8 fresh_byte = poison_byte);

  // Null when the device is out of memory.
  Allocation* allocate(u64 bytes, Allocation::Kind kind);
  void release(Allocation& allocation);
  void poison(Allocation& allocation) const;
  // Before a launch: managed pages that the host has never touched become poison.
  void settle_managed_pages();

  // The allocation, freed or not, that the address was derived from. It may lie outside of it.
  Allocation* find(u64 address) const {
    return address_map::is_slot(address >> 32) ? slots_[(address >> 32) - address_map::first_slot].get()
                                               : nullptr;
  }
  std::vector<Allocation*> live() const;
  u64 capacity() const { return capacity_; }
  u64 used() const { return used_; }
  u64 used_by_heap() const { return used_by_heap_; }
  // What memory and registers of any kind hold before they are written.
  u8 fresh_byte() const { return fresh_byte_; }
  u32 fresh_word() const { return fresh_byte_ * 0x01010101U; }

 private:
  std::vector<std::unique_ptr<Allocation>> slots_;
  std::vector<Allocation*> live_;
  u32 next_slot_ = 0;
  u64 capacity_;
  u64 used_ = 0;
  u64 used_by_heap_ = 0;
  u8 fresh_byte_;
};

// Bytes that were never written stay so in the copy. The ranges must be in bounds.
void copy_on_device(Region& to, u64 to_offset, const Region& from, u64 from_offset, u64 bytes);

}  // namespace warpgrade::cpu_device
