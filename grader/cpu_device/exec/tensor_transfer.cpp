// wmma.load, wmma.store, ldmatrix and movmatrix.
#include <fmt/format.h>

#include <cstring>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/ir/tensor_plan.hpp"
#include "cpu_device/isa/numbers.hpp"

namespace warpgrade::cpu_device {
namespace {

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
         fmt::format("a matrix fragment's rows are {} bytes apart, which is not a multiple of 16", pitch),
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
  synchronise_lanes(warp, op, all_lanes);
  for (u32 first = 0; first < count; first += warp_size) {
    request.lanes = first_lanes(count - first);
    for (u32 lane = 0; lane < warp_size; ++lane) {
      const u32 chunk = first + lane;
      request.addresses[lane] =
          address + (chunk >> shift) * pitch + (chunk & (plan.chunks_per_line - 1)) * request.bytes;
    }
    access(warp, op, request, chunks[first / warp_size]);
  }
  synchronise_lanes(warp, op, all_lanes);
}

}  // namespace

s64 line_pitch_of(const Warp& warp, const Instruction& instruction) {
  const TensorPlan& plan = *instruction.tensor;
  const u32 fragment_arguments = instruction.touch() == Touch::write ? plan.registers : 0;
  if (instruction.arguments.size() == 1 + fragment_arguments)
    return s64{plan.chunks_per_line} * instruction.bytes;
  return s64{static_cast<s32>(warp.read(instruction.arguments.back(), 0))} * instruction.form.type().bits / 8;
}

void run_fragment_store(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  Chunks chunks{};
  empty_registers(warp, *op.info, chunks);
  access_chunks(warp, op, chunks, store);
}

void run_small_transpose(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  Chunks chunks;
  std::memcpy(&chunks, &warp.rows[op.info->arguments[0].row], sizeof(Row));
  fill_registers(warp, *op.info, chunks);
}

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
  synchronise_lanes(warp, op, all_lanes);
  load(warp, op, request, chunks[0]);
  synchronise_lanes(warp, op, all_lanes);
  fill_registers(warp, *op.info, chunks);
}

}  // namespace warpgrade::cpu_device
