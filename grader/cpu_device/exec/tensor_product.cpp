// mma and wmma.mma.
#include <fmt/format.h>

#include <cmath>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/ir/tensor_plan.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/lanes/products.hpp"

namespace warpgrade::cpu_device {
namespace {

// Row-major. A double holds every element, and every product of two but for f64, exactly.
using Factor = std::array<double, 16 * 256>;

using Sums = std::array<double, 256>;

template <class Decode>
[[gnu::always_inline]] inline void gather_with(const Warp& warp, const Fragment& fragment,
                                               const Value* registers, double* matrix, Decode decode) {
  const u16* place = fragment.places.data();
  for (u32 index = 0; index < fragment.registers; ++index) {
    const Row& row = warp.rows[registers[index].row];
    for (u32 shift = 0; shift < 32; shift += fragment.element.bits) {
#pragma GCC unroll 4
      for (const u32 word : row) matrix[*place++] = decode(word >> shift);
    }
  }
}

// The common types get loops of their own.
[[gnu::flatten]] void gather_fragment(const Warp& warp, const Fragment& fragment, const Value* registers,
                                      double* matrix) {
  const Type type = fragment.element;
  if (type == f16) {
    gather_with(warp, fragment, registers, matrix, [](u32 bits) { return decode_float(bits, f16); });
  } else if (type == f32) {
    gather_with(warp, fragment, registers, matrix, [](u32 bits) { return std::bit_cast<float>(bits); });
  } else if (type == tf32) {
    gather_with(warp, fragment, registers, matrix, [](u32 bits) { return decode_float(bits, tf32); });
  } else if (constexpr Type bf16{Type::bfloat, 16}; type == bf16) {
    gather_with(warp, fragment, registers, matrix, [&](u32 bits) { return decode_float(bits, bf16); });
  } else if (type.is_integer()) {
    gather_with(warp, fragment, registers, matrix,
                [type](u32 bits) { return static_cast<double>(static_cast<s64>(extend(bits, type))); });
  } else if (type == f64) {
    for (u32 i = 0; i < fragment.places.size(); ++i) {
      matrix[fragment.places[i]] = std::bit_cast<double>(warp.read(registers[i / warp_size], i % warp_size));
    }
  } else {
    gather_with(warp, fragment, registers, matrix, [type](u32 bits) { return decode_float(bits, type); });
  }
}

// Tensor cores cut off an f32 sum instead of rounding it. The bias adds up along k, as on a GPU.
u32 truncated_single(double sum) {
  const auto nearest = static_cast<float>(sum);
  if (!std::isfinite(nearest)) return encode_float(sum, f32);
  return std::bit_cast<u32>(nearest) - static_cast<u32>(std::abs(nearest) > std::abs(sum));
}

u64 encode_sum(const Form& form, double sum, Type type) {
  if (type == f16) return encode_float(sum, f16);  // Much faster with the type known.
  if (type.is_float()) return encode_float(sum, type);
  const auto whole = static_cast<s64>(sum);
  return form.has("satfinite") ? clamp_to(whole, type) : whole;
}

[[gnu::flatten]] void scatter_fragment(Warp& warp, const Instruction& instruction, const Sums& sums) {
  const Fragment& fragment = instruction.tensor->d;
  const u16* place = fragment.places.data();
  for (const Value result : instruction.results) {
    if (fragment.element == f32) {
      for (u32& word : warp.rows[result.row]) word = truncated_single(sums[*place++]);
      continue;
    }
    for (u32 lane = 0; lane < warp_size; ++lane) {
      u64 bits = 0;
      for (u32 i = 0; i < fragment.per_register; ++i) {
        bits |= encode_sum(instruction.form, sums[place[i * warp_size + lane]], fragment.element) << 16 * i;
      }
      warp.write(result, lane, bits);
    }
    place += fragment.per_register * warp_size;
  }
}

// f64 is a chain of fused multiply-adds, each rounded. Single bits may be combined by xor.
void accumulate_row_in_order(const Form& form, const double* a, const double* b, double* sums) {
  for (u32 column = 0; column < form.n; ++column) {
    for (u32 k = 0; k < form.k; ++k) {
      const double right = b[k * form.n + column];
      sums[column] = form.has("xor") ? sums[column] + std::abs(a[k] - right)
                                     : fused_multiply_add(form, a[k], right, sums[column]);
    }
  }
}

}  // namespace

void run_matrix_product(Warp& warp, const Op& op) {
  require_whole_warp(warp, op);
  const Instruction& instruction = *op.info;
  const TensorPlan& plan = *instruction.tensor;
  const Form& form = instruction.form;
  Factor a;
  Factor b;
  Sums sums;
  gather_fragment(warp, plan.a, instruction.arguments.data(), a.data());
  gather_fragment(warp, plan.b, &instruction.arguments[plan.b_argument], b.data());
  gather_fragment(warp, plan.c, &instruction.arguments[plan.c_argument], sums.data());
  const bool in_order = form.type() == f64 || form.has("xor");
  const auto accumulate = in_order ? accumulate_row_in_order : products_for(chosen_instruction_set).add;
  for (u32 row = 0; row < plan.c.rows; row += in_order ? 1 : form.m) {
    accumulate(form, &a[row * form.k], &b[row / form.m * form.k * form.n], &sums[row * form.n]);
  }
  scatter_fragment(warp, instruction, sums);
}

void require_whole_warp(Warp& warp, const Op& op) {
  if (warp.active == all_lanes) return;
  halt(warp, op, std::countr_zero(warp.active), Fault::trap, FindingKind::barrier_divergence,
       fmt::format("a tensor-core operation needs all 32 threads of a warp, but only {} ran it",
                   std::popcount(warp.active)),
       "Launch whole warps, and branch around the operation only on values that a whole warp shares.");
}

Handler tensor_handler(const Form& form) {
  switch (form.opcode) {
    case Opcode::wmma_load: return run_fragment_load;
    case Opcode::wmma_store: return run_fragment_store;
    case Opcode::ldmatrix: return run_small_matrix_load;
    case Opcode::movmatrix: return run_small_transpose;
    default: return run_matrix_product;
  }
}

}  // namespace warpgrade::cpu_device
