#pragma once

#include <deque>
#include <utility>

#include "cpu_device/races/packed_cells.hpp"

namespace warpgrade::cpu_device {

// A list that only grows, and packs the pages that were opened longest ago. Item 0 is all zeros.
template <class Item>
class PackedLog {
 public:
  u32 size() const { return size_; }
  Item operator[](u32 index) { return place_of(index); }

  u32 add(const Item& item) {
    place_of(size_) = item;
    return size_++;
  }

  // Gives the first of them.
  u32 add_zeros(u32 count) { return std::exchange(size_, size_ + count); }

  // Valid until the log is used again.
  Item& place_of(u32 index) {
    const u32 number = index / page_items;
    if (number >= pages_.size()) pages_.resize(number + 1);
    if (!pages_[number].is_open()) open(number);
    pages_[number].count_uses(1);
    return reinterpret_cast<Item*>(pages_[number].data())[index % page_items];
  }

 private:
  static_assert(std::has_unique_object_representations_v<Item> && alignof(Item) == sizeof(u32));
  static constexpr u32 page_items = 512;
  // Most questions are about recent items, which this keeps unpacked.
  static constexpr std::size_t most_open_bytes = 4 << 20;
  static constexpr std::size_t most_open_pages = most_open_bytes / (page_items * sizeof(Item));

  void open(u32 number) {
    pages_[number].open({page_items, sizeof(Item) / sizeof(u32)});
    open_.push_back(number);
    if (open_.size() <= most_open_pages) return;
    pages_[open_.front()].pack();
    open_.pop_front();
  }

  u32 size_ = 1;
  std::vector<PackedCells> pages_;
  std::deque<u32> open_;
};

}  // namespace warpgrade::cpu_device
