#pragma once

#include <set>

#include "cpu_device/memory/device_memory.hpp"

namespace warpgrade::cpu_device {

// malloc and free inside one launch. Unless it is committed, destruction undoes them.
class KernelHeap {
 public:
  explicit KernelHeap(DeviceMemory& memory) : memory_(memory) {}
  KernelHeap(const KernelHeap&) = delete;
  KernelHeap& operator=(const KernelHeap&) = delete;
  ~KernelHeap() {
    for (Allocation* allocation : to_release_) memory_.release(*allocation);
  }

  u64 allocate(u64 bytes) {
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
    if (to_release_.erase(allocation) == 0) return freed_.insert(allocation).second;
    memory_.release(*allocation);
    return true;
  }

  void commit() {
    for (Allocation* allocation : to_release_) allocation->provisional = false;
    to_release_ = std::move(freed_);
  }

 private:
  DeviceMemory& memory_;
  std::set<Allocation*> to_release_;  // Until the commit, what this launch allocated.
  std::set<Allocation*> freed_;       // From earlier launches.
};

}  // namespace warpgrade::cpu_device
