#include "cpu_device/jit/generator.hpp"

#include <algorithm>
#include <cstddef>

#include "cpu_device/jit/registers.hpp"

namespace warpgrade::cpu_device::jit {
namespace {

// clang-format off
constexpr VectorOpcode vmovups_load{0, 1, 0x10}, vmovups_store{0, 1, 0x11}, vbroadcastss{1, 2, 0x18},
    vbroadcastf128{1, 2, 0x1A}, vinsertf128{1, 3, 0x18}, vblendvps{1, 3, 0x4A}, vpternlogd{1, 3, 0x25},
    vpmovm2d{2, 2, 0x38}, vfmadd231ps{1, 2, 0xB8}, vshufps{0, 1, 0xC6}, vpshufd{1, 1, 0x70};
constexpr u8 add_to_memory = 0x01, add_to_register = 0x03, compare = 0x3B, move_to_register = 0x8B, address_of = 0x8D;
// clang-format on

VectorOpcode opcode_of(Primitive primitive) {
  switch (primitive) {
    case Primitive::add: return {1, 1, 0xFE};
    case Primitive::subtract: return {1, 1, 0xFA};
    case Primitive::multiply: return {1, 2, 0x40};
    case Primitive::multiply_even: return {1, 1, 0xF4, true};
    case Primitive::and_: return {1, 1, 0xDB};
    case Primitive::or_: return {1, 1, 0xEB};
    case Primitive::xor_: return {1, 1, 0xEF};
    case Primitive::shift_left: return {1, 2, 0x47};
    case Primitive::shift_right: return {1, 2, 0x45};
    case Primitive::shift_signed: return {1, 2, 0x46};
    case Primitive::larger: return {1, 2, 0x3F};
    case Primitive::equal: return {1, 1, 0x76};
    case Primitive::greater: return {1, 1, 0x66};
    case Primitive::zip_low: return {0, 1, 0x14};
    case Primitive::zip_high: return {0, 1, 0x15};
    case Primitive::odd_lanes: return {2, 1, 0x16};
    case Primitive::add_floats: return {0, 1, 0x58};
    case Primitive::subtract_floats: return {0, 1, 0x5C};
    case Primitive::multiply_floats: return {0, 1, 0x59};
    case Primitive::from_integer: return {0, 1, 0x5B};
    default: return {0, 1, 0xC2};  // The comparisons of floats, which a further byte tells apart.
  }
}

// The code has the current lanes' part of row 0 in rdi, the streams in rsi, the end of row 0 in rdx and its
// constants at r11.
class Generator {
 public:
  Generator(const Graph& graph, InstructionSet set, std::span<const u32> stream_rows)
      : graph_(graph),
        needed_(graph.needed()),
        stream_rows_(stream_rows),
        length_(set == InstructionSet::avx512 ? 64 : 32),
        registers_(
            length_ / 2, length_, needed_.size(),
            [this](u8 reg, Operand from) { emit(vmovups_load, reg, 0, from); },
            [this](u8 reg, Operand to) { emit(vmovups_store, reg, 0, to); }) {}

  Code run(bool steps) {
    const std::vector<Graph::Output> schedule = plan();
    const std::size_t entry = out_.code().size();
    out_.bytes({0x55, 0x48, 0x89, 0xE5, 0x48, 0x81, 0xEC});  // push rbp; mov rbp, rsp; sub rsp, frame
    const std::size_t frame = out_.code().size();
    out_.word(0);
    out_.bytes({0x48, 0x83, 0xE4, 0xC0, 0x4C, 0x8D, 0x1D});  // and rsp, -64; lea r11, [the constants]
    word_leading_to(0);
    out_.general(address_of, rdx, at(rdi, sizeof(Row)));

    const std::size_t top = out_.code().size();
    for (const auto [node, row] : schedule) row == no_row ? compute(node) : store(node, row);
    out_.general(address_of, rdi, at(rdi, length_));
    out_.general(compare, rdi, {rdx});
    out_.bytes({0x0F, 0x85});  // jne
    word_leading_to(top);

    for (std::size_t stream = 0; steps && stream < stream_rows_.size(); ++stream) {
      out_.general(move_to_register, rax, at(rsi, offsetof(StreamBases, steps) + 8 * stream));
      out_.general(add_to_memory, rax, at(rsi, 8 * stream));
    }
    out_.bytes({0xC5, 0xF8, 0x77, 0xC9, 0xC3});  // vzeroupper; leave; ret
    out_.set_word(frame, registers_.spill_bytes());
    return {out_.code(), entry};
  }

 private:
  static constexpr u32 no_row = ~u32{0};

  static Operand row_at(u32 row, u32 lane = 0) { return at(rdi, row * sizeof(Row) + lane * sizeof(u32)); }
  void word_leading_to(std::size_t place) { out_.word(place - out_.code().size() - sizeof(u32)); }
  void emit(VectorOpcode opcode, u8 reg, u8 source, Operand other) {
    out_.vector(opcode, length_, reg, source, other);
  }

  // Lays out the constants, and orders the steps. A node is stored as soon as it is computed.
  std::vector<Graph::Output> plan() {
    std::multimap<NodeId, u32> rows;
    for (const auto [node, row] : graph_.outputs()) rows.emplace(node, row);
    std::vector<Graph::Output> schedule;
    for (NodeId id = 1; id < needed_.size(); ++id) {
      if (!needed_[id]) continue;
      const Node& node = graph_[id];
      if (node.primitive == Primitive::constant) {
        registers_.set_home(id, at(r11, out_.code().size()));
        for (u32 lane = 0; lane < length_ / sizeof(u32); ++lane) out_.word(node.literal);
      } else if (node.primitive == Primitive::input) {
        registers_.set_home(id, row_at(node.literal));
        inputs_[node.literal] = id;
      } else {
        for (const NodeId input : node.inputs) {
          if (input != 0) registers_.plan_use(input, schedule.size());
        }
        schedule.push_back({id, no_row});
      }
      for (auto [output, end] = rows.equal_range(id); output != end; ++output) {
        registers_.plan_use(id, schedule.size());
        schedule.push_back({id, output->second});
      }
    }
    return schedule;
  }

  void store(NodeId node, u32 row) {
    const u8 reg = registers_.in_register(node);
    if (const auto input = inputs_.find(row); input != inputs_.end()) registers_.leave_home(input->second);
    emit(vmovups_store, reg, 0, row_at(row));
    registers_.end_step({&node, 1});
  }

  void compute(NodeId id) {
    const Node& node = graph_[id];
    const u8 result = node.inputs[0] == 0                   ? load(node)
                      : node.primitive == Primitive::fused  ? fused(node)
                      : node.primitive == Primitive::select ? select(node)
                                                            : simple(node);
    registers_.end_step(node.inputs, id, result);
  }

  u8 simple(const Node& node) {
    const bool unary = node.inputs[1] == 0;
    const u8 first = unary ? 0 : registers_.in_register(node.inputs[0]);
    const Operand last = registers_.anywhere(node.inputs[unary ? 0 : 1]);
    const u8 result = registers_.fresh_register();
    if (node.primitive == Primitive::alternate) {
      emit(vshufps, result, first, last);  // a0 a2 b1 b3
      out_.bytes({0b11'01'10'00});
      emit(vpshufd, result, 0, {result});
      out_.bytes({0b11'01'10'00});
      return result;
    }
    const bool of_floats = node.primitive >= Primitive::equal_floats;
    // AVX-512 compares into a mask register.
    const bool by_mask = length_ == 64 && (of_floats || node.primitive == Primitive::equal ||
                                           node.primitive == Primitive::greater);
    emit(opcode_of(node.primitive), by_mask ? 1 : result, first, last);
    if (of_floats)
      out_.code().push_back(static_cast<u8>(node.primitive) - static_cast<u8>(Primitive::equal_floats));
    if (by_mask) emit(vpmovm2d, result, 0, {1});
    return result;
  }

  u8 fused(const Node& node) {
    const u8 first = registers_.in_register(node.inputs[0]);
    const Operand second = registers_.anywhere(node.inputs[1]);
    const u8 sum = registers_.expendable(node.inputs[2]);
    emit(vfmadd231ps, sum, first, second);
    return sum;
  }

  u8 select(const Node& node) {
    const auto [condition, chosen, other] = node.inputs;
    const u8 if_not = registers_.in_register(other);
    const Operand if_so = registers_.anywhere(chosen);
    if (length_ == 64) {
      const u8 result = registers_.expendable(condition);
      emit(vpternlogd, result, if_not, if_so);
      out_.bytes({0xAC});  // The truth table of a ? c : b.
      return result;
    }
    const u8 mask = registers_.in_register(condition);
    const u8 result = registers_.fresh_register();
    emit(vblendvps, result, if_not, if_so);
    out_.code().push_back(mask << 4);
    return result;
  }

  u8 load(const Node& node) {
    const u8 result = registers_.fresh_register();
    const bool scattered = node.primitive == Primitive::load_lines;
    Operand place = at(pointer_to(node.stream, !scattered), node.literal);
    if (!scattered) {
      emit(node.primitive == Primitive::load_equal ? vbroadcastss : vmovups_load, result, 0, place);
      return result;
    }
    place.plus_rax = true;
    for (u8 line = 0; line < length_ / 16; ++line) {
      out_.general(move_to_register, rax, row_at(stream_rows_[node.stream], 4 * line + node.lane), false);
      emit(line == 0 ? vbroadcastf128 : vinsertf128, result, line == 0 ? 0 : result, place);
      if (line != 0) out_.bytes({line});
    }
    return result;
  }

  // The stream's base, or the address of its first lane. The latest few stay in registers.
  Gpr pointer_to(u32 stream, bool at_first_lane) {
    auto* found = std::ranges::find(pointers_, stream, &Pointer::stream);
    if (found == pointers_.end()) {
      found = pointers_.begin();
      found->stream = stream;
      if (at_first_lane) out_.general(move_to_register, found->reg, row_at(stream_rows_[stream]), false);
      out_.general(at_first_lane ? add_to_register : move_to_register, found->reg,
                   at(rsi, sizeof(u64) * stream));
    }
    std::rotate(found, found + 1, pointers_.end());
    return pointers_.back().reg;
  }

  struct Pointer {
    Gpr reg;
    u32 stream = most_streams;
  };

  const Graph& graph_;
  const std::vector<bool> needed_;
  std::span<const u32> stream_rows_;
  u32 length_;  // Of a vector, in bytes.
  Assembler out_;
  VectorRegisters registers_;
  std::map<u32, NodeId> inputs_;  // By row.
  std::array<Pointer, 4> pointers_{{{rcx}, {r8}, {r9}, {r10}}};
};

}  // namespace

Code generate(const Graph& graph, InstructionSet set, std::span<const u32> stream_rows, bool steps) {
  return set == InstructionSet::portable ? Code() : Generator(graph, set, stream_rows).run(steps);
}

}  // namespace warpgrade::cpu_device::jit
