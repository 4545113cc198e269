#pragma once

#include <vector>

#include "cpu_device/ir/instruction.hpp"

namespace warpgrade::cpu_device {

// One page of what the race checks remember, which can be many times the program's own memory. Neighbouring
// cells mostly tell of neighbouring threads, so a page that the launch has left behind packs into very
// little.
class PackedCells {
 public:
  struct Shape {
    u32 cells;
    u32 words_per_cell;

    std::size_t words() const { return std::size_t{cells} * words_per_cell; }
  };

  bool is_open() const { return !open_.empty(); }
  bool was_used() const { return is_open() || !packed_.empty(); }
  std::byte* data() { return open_.data(); }
  std::size_t open_bytes() const { return open_.size(); }
  void count_uses(u32 cells) { uses_ += cells; }

  // At first all cells are zero.
  void open(Shape shape);
  // Does nothing if that would save little, or if the page keeps being opened for just a few cells.
  void pack();
  std::vector<u32> words() const;

 private:
  struct Residual {
    u32 place;
    u32 difference;
  };

  Shape shape_{};
  u32 uses_ = 0;
  u32 wasted_openings_ = 0;
  std::vector<std::byte> open_;
  std::vector<Residual> packed_;
};

}  // namespace warpgrade::cpu_device
