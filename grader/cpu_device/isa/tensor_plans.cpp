#include "cpu_device/isa/families.hpp"
#include "cpu_device/isa/fragment.hpp"

namespace warpgrade::cpu_device {
namespace {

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

void plan_small_matrices(Instruction& instruction, TensorPlan& plan) {
  const Form& form = instruction.form;
  const bool loads = form.is(Opcode::ldmatrix);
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

void plan_matrix_transfer(Instruction& instruction, TensorPlan& plan) {
  const Form& form = instruction.form;
  if (form.is(Opcode::ldmatrix, Opcode::movmatrix)) return plan_small_matrices(instruction, plan);
  if (!form.has_only("load store a b c d sync aligned row col global shared")) {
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
}

void plan_matrix_product(Instruction& instruction, TensorPlan& plan) {
  const Form& form = instruction.form;
  if (!form.has_only("mma sync aligned row col satfinite xor and popc rn rz rm rp"))
    throw Unsupported("this form");
  // On halves, wmma names only the types of D and C.
  const bool padded = form.types[2].kind == Type::none;
  plan.d = fragment_of(form, Matrix::accumulator, form.types[0]);
  plan.a = fragment_of(form, Matrix::a, padded ? f16 : form.types[1]);
  plan.b = fragment_of(form, Matrix::b, padded ? f16 : form.types[2]);
  plan.c = fragment_of(form, Matrix::accumulator, form.types[padded ? 1 : 3]);
  plan.b_argument = padded ? padded_half_registers : plan.a.registers;
  plan.c_argument = plan.b_argument + (padded ? padded_half_registers : plan.b.registers);
  const bool whole_sums = form.type().is_integer();
  if (instruction.results.size() != plan.d.registers || plan.d.per_register > 2 ||
      instruction.arguments.size() != plan.c_argument + plan.c.registers ||
      (whole_sums && (plan.a.element.is_float() || plan.b.element.is_float() || plan.c.element.is_float()))) {
    throw Unsupported("these operands");
  }
}

}  // namespace

void complete_tensor_instruction(Instruction& instruction) {
  auto plan = std::make_shared<TensorPlan>();
  (instruction.form.properties().multiplies ? plan_matrix_product : plan_matrix_transfer)(instruction, *plan);
  instruction.tensor = std::move(plan);
}

}  // namespace warpgrade::cpu_device
