#include "cpu_device/races/packed_cells.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

namespace warpgrade::cpu_device {
namespace {

// In cells. Differences over these distances leave zeros where a word keeps growing by the same step, and
// where the steps repeat with the width of a block, which mostly divides 64 or is far larger.
constexpr std::array<std::size_t, 3> distances{1, 1, 64};
// Opening a page is wasted unless one cell in this many is then used. After a few such times it stays open.
constexpr u32 cells_per_needed_use = 8;
constexpr u32 most_wasted_openings = 3;
// A page that would shrink by less is not worth unpacking again.
constexpr std::size_t least_compression = 2;

void subtract_earlier(const u32* words, std::vector<u32>& differences, std::size_t distance) {
  const std::size_t unchanged = std::min(distance, differences.size());
  std::copy_n(words, unchanged, differences.data());
  std::transform(words + unchanged, words + differences.size(), words, differences.data() + unchanged,
                 std::minus<>());
}

void add_earlier(std::vector<u32>& words, std::size_t distance) {
  for (std::size_t at = distance; at < words.size(); ++at) words[at] += words[at - distance];
}

}  // namespace

std::vector<u32> PackedCells::words() const {
  std::vector<u32> words(shape_.words());
  if (is_open()) {
    std::memcpy(words.data(), open_.data(), words.size() * sizeof(u32));
    return words;
  }
  for (const Residual& residual : packed_) words[residual.place] = residual.difference;
  for (const std::size_t cells : distances) add_earlier(words, cells * shape_.words_per_cell);
  return words;
}

void PackedCells::open(Shape shape) {
  shape_ = shape;
  uses_ = 0;
  // Vector code reads and writes back a row's length from any cell.
  std::vector<std::byte> bytes(shape.words() * sizeof(u32) + sizeof(Row));
  if (was_used()) std::memcpy(bytes.data(), words().data(), shape.words() * sizeof(u32));
  open_ = std::move(bytes);
  packed_ = std::vector<Residual>();
}

void PackedCells::pack() {
  if (!is_open()) return;
  if (uses_ < shape_.cells / cells_per_needed_use && ++wasted_openings_ > most_wasted_openings) return;
  std::vector<u32> differences(shape_.words());
  std::vector<u32> spare(shape_.words());
  const auto* source = reinterpret_cast<const u32*>(open_.data());
  for (const std::size_t cells : distances) {
    subtract_earlier(source, spare, cells * shape_.words_per_cell);
    std::swap(spare, differences);
    source = differences.data();
  }
  const std::size_t residuals = differences.size() - std::ranges::count(differences, 0);
  if (residuals * sizeof(Residual) > open_.size() / least_compression) return;
  packed_.reserve(residuals);
  for (u32 place = 0; packed_.size() < residuals; ++place) {
    if (differences[place] != 0) packed_.push_back({place, differences[place]});
  }
  open_ = std::vector<std::byte>();
}

}  // namespace warpgrade::cpu_device
