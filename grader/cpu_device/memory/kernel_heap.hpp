#pragma once

#include <set>

#include "cpu_device/memory/device_memory.hpp"

namespace warpgrade::cpu_device {

// malloc and free inside one launch. Unless it is committed, destruction undoes them.
class KernelHeap {
 public:
  KernelHeap(DeviceMemory& memory, u64 capacity) : memory_(memory), capacity_(capacity) {}
  KernelHeap(const KernelHeap&) = delete;
  KernelHeap& operator=(const KernelHeap&) = delete;
  ~KernelHeap() {
    for (Allocation* allocation : to_release_) memory_.release(*allocation);
  }

  u64 allocate(u64 bytes) {
    const u64 used = memory_.used_by_heap() - freed_bytes_;
    if (used > capacity_ || bytes > capacity_ - used) return 0;
    Allocation* allocation = memory_.allocate(bytes, Allocation::heap);
    if (allocation == nullptr) return 0;
    allocation->handed_out = allocation->provisional = true;
    to_release_.insert(allocation);
    return allocation->address;
  }

  // False for an address that can't be freed.
  bool free(u64 address) {
    Allocation* allocation = memory_.find(address);
    if (allocation == nullptr) return address == 0;
    if (allocation->kind != Allocation::heap || allocation->address != address || allocation->freed)
      return false;
    if (to_release_.erase(allocation) == 0) {
      const bool was_live = freed_.insert(allocation).second;
      freed_bytes_ += was_live ? allocation->size : 0;
      return was_live;
    }
    memory_.release(*allocation);
    return true;
  }

  void commit() {
    for (Allocation* allocation : to_release_) allocation->provisional = false;
    to_release_ = std::move(freed_);
  }

 private:
  DeviceMemory& memory_;
  u64 capacity_;
  u64 freed_bytes_ = 0;
  std::set<Allocation*> to_release_;  // Until the commit, what this launch allocated.
  std::set<Allocation*> freed_;       // From earlier launches.
};

}  // namespace warpgrade::cpu_device
