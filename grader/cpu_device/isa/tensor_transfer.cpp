// wmma.load, wmma.store, ldmatrix and movmatrix.
#include <fmt/core.h>

#include <cstring>

#include "cpu_device/exec/services.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/tensor_plan.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u32 chunk_slot = 16;

// Lane i moves chunk i, then chunk 32 + i.
using Chunks = std::array<LaneBytes, 2>;

Mask first_lanes(u32 count) { return low_bits(count); }

template <class Piece>
void fill_registers_by(Warp& warp, const Instruction& instruction, const Chunks& chunks) {
  const TensorPlan& plan = *instruction.tensor;
  const auto* bytes = reinterpret_cast<const std::byte*>(&chunks);
  constexpr u32 pieces = sizeof(Piece) < 4 ? 4 / sizeof(Piece) : 1;
  for (u32 index = 0; index < plan.registers; ++index) {
    const u16* offsets = &plan.offsets[index * pieces * warp_size];
    const Value result = instruction.results[index];
    for (u32 lane = 0; lane < warp_size; ++lane) {
      u64 bits = 0;
#pragma GCC unroll 4
      for (u32 i = 0; i < pieces; ++i) {
        Piece piece;
        std::memcpy(&piece, bytes + offsets[i * warp_size + lane], sizeof piece);
        bits |= u64{piece} << 8 * sizeof piece * i;
      }
      warp.write(result, lane, bits);
    }
  }
}

void fill_registers(Warp& warp, const Instruction& instruction, const Chunks& chunks) {
  const TensorPlan& plan = *instruction.tensor;
  constexpr std::array by_size{fill_registers_by<u8>, fill_registers_by<u16>, fill_registers_by<u32>,
                               fill_registers_by<u64>};
  by_size[std::countr_zero(plan.piece_bytes)](warp, instruction, chunks);
  for (u32 copy = plan.registers; copy < instruction.results.size(); ++copy) {
    warp.rows[instruction.results[copy].row] = warp.rows[instruction.results[copy % plan.registers].row];
  }
}

template <class Piece>
void empty_registers_by(const Warp& warp, const Instruction& instruction, Chunks& chunks) {
  const TensorPlan& plan = *instruction.tensor;
  auto* bytes = reinterpret_cast<std::byte*>(&chunks);
  constexpr u32 pieces = sizeof(Piece) < 4 ? 4 / sizeof(Piece) : 1;
  const u16* offset = plan.offsets.data();
  for (u32 index = 0; index < plan.registers; ++index) {
    const Value argument = instruction.arguments[1 + index];
    for (u32 i = 0; i < pieces; ++i) {
#pragma GCC unroll 8
      for (u32 lane = 0; lane < warp_size; ++lane) {
        const auto piece = static_cast<Piece>(warp.read(argument, lane) >> 8 * sizeof(Piece) * i);
        std::memcpy(bytes + *offset++, &piece, sizeof piece);
      }
    }
  }
}

void empty_registers(const Warp& warp, const Instruction& instruction, Chunks& chunks) {
  constexpr std::array by_size{empty_registers_by<u8>, empty_registers_by<u16>, empty_registers_by<u32>,
                               empty_registers_by<u64>};
  by_size[std::countr_zero(instruction.tensor->piece_bytes)](warp, instruction, chunks);
}

u64 checked_pitch(Warp& warp, const Op& op, u64 address) {
  const Instruction& instruction = *op.info;
  const s64 pitch = line_pitch_of(warp, instruction);
  if (pitch % instruction.bytes != 0) {
    halt(warp, op, 0, Fault::misaligned, FindingKind::misaligned,
         fmt::format("a matrix fragment's rows are {} bytes apart, which is no multiple of 16", pitch),
         "Make the leading dimension a multiple of 8 for half, of 4 for float and of 2 for double.");
  }
  if (address % instruction.bytes != 0) {
    halt(
        warp, op, 0, Fault::misaligned, FindingKind::misaligned,
        fmt::format("a matrix fragment starts {} bytes past an aligned address", address % instruction.bytes),
        "Let each tile start on a multiple of 32 bytes, and declare shared arrays __align__(32).");
  }
  return pitch;
}

// The warp acts as one here, so its lanes' earlier and later accesses are ordered with these.
template <class Access>
void access_chunks(Warp& warp, const Op& op, Chunks& chunks, Access access) {
  const TensorPlan& plan = *op.info->tensor;
  Request request = request_of(warp, op);
  const u64 address = request.addresses[0];
  for (u32 lane = 1; lane < warp_size; ++lane) {
    if (request.addresses[lane] == address) continue;
    halt(warp, op, lane, Fault::trap, FindingKind::barrier_divergence,
         "the threads of a warp gave different pointers for one matrix fragment",
         "A whole warp works on one tile: compute its position from the warp's number, such as threadIdx.x / "
         "32.");
  }
  const u64 pitch = checked_pitch(warp, op, address);
  const u32 count = plan.lines * plan.chunks_per_line;
  const int shift = std::countr_zero(plan.chunks_per_line);
  request.bytes = op.info->bytes;
  synchronise_lanes(warp, all_lanes);
  for (u32 first = 0; first < count; first += warp_size) {
    request.lanes = first_lanes(count - first);
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u32 chunk = first + lane;
      request.addresses[lane] =
          address + (chunk >> shift) * pitch + (chunk & (plan.chunks_per_line - 1)) * request.bytes;
    }
    access(warp, op, request, chunks[first / warp_size]);
  }
  synchronise_lanes(warp, all_lanes);
}

void store_fragment(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  Chunks chunks{};
  empty_registers(warp, *op.info, chunks);
  access_chunks(warp, op, chunks, store);
}

void transpose_small_matrix(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  Chunks chunks;
  std::memcpy(&chunks, &warp.rows[op.info->arguments[0].row], sizeof(Row));
  fill_registers(warp, *op.info, chunks);
}

std::vector<u16> offsets_of_tiles(const TensorPlan& plan) {
  std::vector<u16> offsets;
  const bool transposed = plan.piece_bytes == 2;
  for (const u32 first : plan.first_chunks) {
    for (u32 piece = 0; piece < (transposed ? 2 : 1); ++piece) {
      for (u32 lane = 0; lane < warp_size; ++lane) {
        const u32 line = transposed ? lane % 4 * 2 + piece : lane / 4;
        offsets.push_back((first + line * plan.chunks_per_line) * chunk_slot +
                          (transposed ? lane / 4 * 2 : lane % 4 * 4));
      }
    }
  }
  return offsets;
}

void recognise_tiles(TensorPlan& plan, u32 chunk_bytes) {
  if (chunk_bytes != chunk_slot || plan.registers > 4) return;
  for (std::size_t at = 0; at < plan.offsets.size(); at += plan.offsets.size() / plan.registers)
    plan.first_chunks.push_back(plan.offsets[at] / chunk_slot);
  if (offsets_of_tiles(plan) != plan.offsets) plan.first_chunks.clear();
}

void bind_small_matrices(Instruction& instruction, TensorPlan& plan) {
  const Form& form = instruction.form;
  const bool loads = form.name == "ldmatrix";
  plan.registers = form.has("x4") ? 4 : form.has("x2") ? 2 : 1;
  if (!form.has_only("sync aligned shared x1 x2 x4 trans") || form.m != 8 || form.n != 8 ||
      form.type().bits != 16 || instruction.results.size() != plan.registers ||
      instruction.arguments.size() != 1 || (!loads && plan.registers != 1)) {
    throw Unsupported("this form");
  }
  plan.lines = 8 * plan.registers;
  plan.piece_bytes = form.has("trans") ? 2 : 4;
  plan.chunks_per_line = 1;
  for (u32 matrix = 0; matrix < plan.registers; ++matrix) plan.first_chunks.push_back(8 * matrix);
  plan.offsets = offsets_of_tiles(plan);
  instruction.run = loads ? run_small_matrix_load : transpose_small_matrix;
  instruction.touch = loads ? Touch::read : Touch::none;
  instruction.bytes = loads ? chunk_slot : 0;
}

void plan_fragment_in_memory(const Fragment& fragment, bool column_major, u32& chunk_bytes,
                             TensorPlan& plan) {
  const u32 bits = fragment.element.bits;
  const u32 line_bytes = (column_major ? fragment.rows : fragment.columns) * bits / 8;
  plan.lines = column_major ? fragment.columns : fragment.rows;
  chunk_bytes = std::min(line_bytes, chunk_slot);
  if (chunk_bytes < 8 || plan.lines * line_bytes / chunk_bytes > 2 * warp_size)
    throw Unsupported("this layout");
  plan.chunks_per_line = line_bytes / chunk_bytes;
  plan.registers = fragment.registers;

  const auto bit_position = [&](u32 place) {
    return (column_major ? place % fragment.columns * fragment.rows + place / fragment.columns : place) *
           bits;
  };
  const bool contiguous = fragment.per_register > 1 &&
                          bit_position(fragment.places[warp_size]) == bit_position(fragment.places[0]) + bits;
  if (!contiguous && bits < 8) throw Unsupported("this layout");
  plan.piece_bytes = contiguous ? 4 : bits / 8;
  for (u32 i = 0; i < fragment.places.size(); ++i) {
    if (contiguous && i / warp_size % fragment.per_register != 0) continue;
    const u32 byte = bit_position(fragment.places[i]) / 8;
    plan.offsets.push_back(byte / chunk_bytes * chunk_slot + byte % chunk_bytes);
  }
}

}  // namespace

void run_fragment_load(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  Chunks chunks;
  access_chunks(warp, op, chunks, load);
  fill_registers(warp, *op.info, chunks);
}

// Each of the first lanes gives the address of one row.
void run_small_matrix_load(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  Request request = request_of(warp, op);
  request.lanes = first_lanes(op.info->tensor->lines);
  request.bytes = chunk_slot;
  Chunks chunks;
  synchronise_lanes(warp, all_lanes);
  load(warp, op, request, chunks[0]);
  synchronise_lanes(warp, all_lanes);
  fill_registers(warp, *op.info, chunks);
}

void bind_matrix_transfer(Instruction& instruction, TensorPlan& plan) {
  const Form& form = instruction.form;
  if (form.name != "wmma") return bind_small_matrices(instruction, plan);
  if (!form.has("load store") || !form.has_only("load store a b c d sync aligned row col global shared")) {
    throw Unsupported("this form");
  }
  const Matrix matrix = form.has("a") ? Matrix::a : form.has("b") ? Matrix::b : Matrix::accumulator;
  plan_fragment_in_memory(fragment_of(form, matrix, form.type()), form.has("col"), instruction.bytes, plan);
  recognise_tiles(plan, instruction.bytes);

  const bool stores = form.has("store");
  const u32 registers =
      form.type() == f16 && matrix != Matrix::accumulator ? padded_half_registers : plan.registers;
  const std::size_t least_arguments = stores ? 1 + registers : 1;
  if (instruction.results.size() != (stores ? 0 : registers) ||
      instruction.arguments.size() - least_arguments > 1) {
    throw Unsupported("these operands");
  }
  instruction.run = stores ? store_fragment : run_fragment_load;
  instruction.touch = stores ? Touch::write : Touch::read;
}

}  // namespace warpgrade::cpu_device
