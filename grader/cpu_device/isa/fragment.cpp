// The PTX manual gives mma's layouts and leaves wmma's open. Those here were read from an H100.
#include "cpu_device/isa/fragment.hpp"

namespace warpgrade::cpu_device {
namespace {

struct Cell {
  u32 row;
  u32 column;

  Cell transposed() const { return {column, row}; }
};

// Fragments are made of tiles of eight lines. Four lanes share a line, and each holds `run` neighbours.
struct TileCell {
  u32 tile;
  u32 line;
  u32 along;

  TileCell(u32 lane, u32 index, u32 run)
      : tile(index / run), line(lane / 4), along(lane % 4 * run + index % run) {}
};

// Tiles go down 16 rows, then along k, then down the next 16 rows.
Cell cell_of_left(u32 lane, u32 index, u32 run, u32 rows, u32 depth) {
  const TileCell at(lane, index, run);
  const u32 down = std::min(rows / 8, 2U);
  const u32 across = depth / (4 * run);
  return {at.tile / (down * across) * 16 + at.tile % down * 8 + at.line,
          at.tile / down % across * 4 * run + at.along};
}

// Tiles go along k, then across the columns.
Cell cell_of_right(u32 lane, u32 index, u32 run, u32 depth) {
  const TileCell at(lane, index, run);
  const u32 down = depth / (4 * run);
  return {at.tile % down * 4 * run + at.along, at.tile / down * 8 + at.line};
}

Cell cell_of_sum(u32 lane, u32 index, u32 rows) {
  const TileCell at(lane, index, 2);
  return {at.tile % (rows / 8) * 8 + at.line, at.tile / (rows / 8) * 8 + at.along};
}

// Volta's instruction: lanes 4p to 4p+3 and those 16 further on compute product p.
Cell cell_in_quad_pair(const Form& form, Matrix matrix, Type element, u32 lane, u32 index) {
  const u32 product = lane / 4 % 4;
  const u32 half = lane / 16 * 4;
  const Cell lengthwise{half + lane % 4, index};
  const Cell crosswise{half + index, lane % 4};
  if (matrix == Matrix::b) {
    const Cell cell = (form.column_major[1] ? lengthwise : crosswise).transposed();
    return {product * 4 + cell.row, cell.column};
  }
  Cell cell = matrix == Matrix::a && form.column_major[0] ? crosswise : lengthwise;
  if (element == f32) cell = {half + (lane & 1) + (index & 2), (index & 4) + (lane & 2) + (index & 1)};
  return {product * 8 + cell.row, cell.column};
}

Cell cell_of(const Form& form, Matrix matrix, const Fragment& fragment, u32 lane, u32 index) {
  if (products_of(form) > 1) return cell_in_quad_pair(form, matrix, fragment.element, lane, index);
  const u32 run = fragment.per_register;
  // The hardware computes m8n32k16 as the transpose of m32n8k16.
  const bool transposed = form.n == 32;
  if (matrix == Matrix::a) return cell_of_left(lane, index, run, form.m, form.k);
  if (matrix == Matrix::b) {
    return transposed ? cell_of_left(lane, index, run, form.n, form.k).transposed()
                      : cell_of_right(lane, index, run, form.k);
  }
  return transposed ? cell_of_sum(lane, index, form.n).transposed() : cell_of_sum(lane, index, form.m);
}

}  // namespace

u32 products_of(const Form& form) {
  return form.is(Opcode::mma) && form.m == 8 && form.types[1] == f16 ? 4 : 1;
}

Fragment fragment_of(const Form& form, Matrix matrix, Type element) {
  const auto is_side = [](u32 side) { return side == 8 || side == 16 || side == 32; };
  if (!is_side(form.m) || !is_side(form.n) || form.m * form.n > 256 || !std::has_single_bit(form.k) ||
      form.k < 4 || form.k > 256 || element.bits == 0 || element.count != 1 ||
      (products_of(form) > 1 && form.n * form.k != 32)) {
    throw Unsupported("this shape");
  }
  Fragment fragment{.element = element,
                    .rows = (matrix == Matrix::b ? form.k : form.m) * products_of(form),
                    .columns = matrix == Matrix::a ? form.k : form.n,
                    .per_register = std::max(32U / element.bits, 1U)};
  const u32 per_lane = fragment.rows * fragment.columns / warp_size;
  fragment.registers = per_lane / fragment.per_register;
  const bool whole_tiles =
      matrix == Matrix::accumulator || products_of(form) > 1 || form.k >= 4 * fragment.per_register;
  if (fragment.registers == 0 || fragment.registers > 8 || !whole_tiles)
    throw Unsupported("this shape for this type");
  for (u32 index = 0; index < per_lane; ++index) {
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const Cell cell = cell_of(form, matrix, fragment, lane, index);
      if (cell.row >= fragment.rows || cell.column >= fragment.columns)
        throw Unsupported("this shape for this type");
      fragment.places.push_back(cell.row * fragment.columns + cell.column);
    }
  }
  return fragment;
}

}  // namespace warpgrade::cpu_device
