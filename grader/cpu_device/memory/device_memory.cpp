#include "cpu_device/memory/device_memory.hpp"

#include <sys/mman.h>

#include <cerrno>
#include <cstring>
#include <system_error>

#include "common/channels.hpp"

namespace warpgrade::cpu_device {
namespace {

// A 32-bit index reaches a few slots in each direction, so neighbours in time lie far apart.
constexpr u32 slot_stride = 7'649;

std::shared_ptr<void> map_bytes(u64 bytes, const FileDescriptor& file) {
  // Below it, the heap saves a system call and fresh pages for each allocation.
  constexpr u64 smallest_mapping = 1 << 20;
  if (!file && bytes < smallest_mapping)
    return {::operator new (bytes, std::align_val_t{64}),
            [](void* data) { ::operator delete (data, std::align_val_t{64}); }};
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, file ? MAP_SHARED : MAP_PRIVATE | MAP_ANONYMOUS,
                    file.get(), 0);
  if (data == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mapping device memory");
  if (!file) madvise(data, bytes, MADV_HUGEPAGE);
  return {data, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace

DeviceMemory::DeviceMemory(u64 capacity, u8 fresh_byte)
    : slots_(address_map::slot_count), capacity_(capacity), fresh_byte_(fresh_byte) {}

Allocation* DeviceMemory::allocate(u64 bytes, Allocation::Kind kind) {
  if (bytes > capacity_ - used_) return nullptr;
  if (bytes > address_map::largest_allocation) throw Unsupported("an allocation of more than 3.5 GiB");
  if (live_.size() == slots_.size()) throw Unsupported("more than 20,000 allocations at once");
  do {
    next_slot_ = (next_slot_ + slot_stride) % address_map::slot_count;
  } while (slots_[next_slot_] && !slots_[next_slot_]->freed);

  auto allocation = std::make_unique<Allocation>();
  const bool host_visible = kind == Allocation::pinned || kind == Allocation::managed;
  if (host_visible) allocation->file = shareable_memory("host-visible", bytes + region_padding);
  allocation->storage = map_bytes(bytes + region_padding, allocation->file);
  allocation->data = static_cast<std::byte*>(allocation->storage.get());
  allocation->kind = kind;
  allocation->size = bytes;
  allocation->base = host_visible ? address_map::host_visible_base : address_map::device_base;
  allocation->address = u64{address_map::first_slot + next_slot_} << 32 | allocation->base;
  if (kind == Allocation::variable) std::memset(allocation->data, 0, bytes);
  if (kind == Allocation::device || kind == Allocation::heap) poison(*allocation);
  allocation->awaits_first_launch = kind == Allocation::managed;
  used_ += bytes;
  if (kind == Allocation::heap) used_by_heap_ += bytes;
  live_.push_back(allocation.get());
  slots_[next_slot_] = std::move(allocation);
  return live_.back();
}

void DeviceMemory::release(Allocation& allocation) {
  std::erase(live_, &allocation);
  used_ -= allocation.size;
  if (allocation.kind == Allocation::heap) used_by_heap_ -= allocation.size;
  allocation.freed = true;
  allocation.data = nullptr;
  allocation.written = nullptr;
  allocation.storage.reset();
  allocation.file.reset();
  allocation.written_bits = std::vector<u8>();
}

void DeviceMemory::poison(Allocation& allocation) const {
  std::memset(allocation.data, fresh_byte_, allocation.size);
  allocation.written_bits.assign(allocation.size / 8 + 1, 0);
  allocation.written = allocation.written_bits.data();
  allocation.defined_bytes = 0;
}

void DeviceMemory::settle_managed_pages() {
  for (Allocation* allocation : live_) {
    if (!std::exchange(allocation->awaits_first_launch, false)) continue;
    const auto size = static_cast<off_t>(allocation->size);
    // Host writes can't be seen one by one, but an untouched page is a hole in the file.
    for (off_t hole = lseek(allocation->file.get(), 0, SEEK_HOLE); hole >= 0 && hole < size;) {
      const off_t data = lseek(allocation->file.get(), hole, SEEK_DATA);
      const off_t end = data < 0 ? size : std::min(data, size);
      if (allocation->written == nullptr) {
        allocation->written_bits.assign(size / 8 + 1, 0xFF);
        allocation->written = allocation->written_bits.data();
      }
      std::memset(allocation->data + hole, fresh_byte_, end - hole);
      std::memset(allocation->written + hole / 8, 0, (end - hole + 7) / 8);
      hole = end < size ? lseek(allocation->file.get(), end, SEEK_HOLE) : size;
    }
  }
}

std::vector<Allocation*> DeviceMemory::live() const { return live_; }

void copy_on_device(Region& to, u64 to_offset, const Region& from, u64 from_offset, u64 bytes) {
  std::memmove(to.data + to_offset, from.data + from_offset, bytes);
  if (to.written == nullptr) return;
  if (from.written == nullptr) return mark_written(to, to_offset, bytes);
  to.defined_bytes = std::min<u64>(to.defined_bytes, to_offset / sizeof(u32) * sizeof(u32));
  const u64 in_whole_bytes = (to_offset | from_offset) % 8 == 0 ? bytes / 8 : 0;
  std::memmove(to.written + to_offset / 8, from.written + from_offset / 8, in_whole_bytes);
  const std::byte* copied = to.data + to_offset;
  for (u64 done = 8 * in_whole_bytes; done < bytes; ++done) {
    const void* found = std::memchr(copied + done, poison_byte, bytes - done);
    if (found == nullptr) return;
    done = static_cast<const std::byte*>(found) - copied;
    if (any_written(from, from_offset + done, 1)) {
      mark_written(to, to_offset + done, 1);
    } else {
      to.written[(to_offset + done) / 8] &= ~(1U << (to_offset + done) % 8);
    }
  }
}

}  // namespace warpgrade::cpu_device
