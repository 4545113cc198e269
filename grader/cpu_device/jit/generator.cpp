#include "cpu_device/jit/generator.hpp"

#include <algorithm>
#include <cstddef>

#include "cpu_device/jit/registers.hpp"

namespace warpgrade::cpu_device::jit {
namespace {

// clang-format off
constexpr VectorOpcode vmovups_load{0, 1, 0x10}, vmovups_store{0, 1, 0x11}, vbroadcastss{1, 2, 0x18, 4},
    vbroadcastf128{1, 2, 0x1A, 16}, vinsertf128{1, 3, 0x18, 16}, vblendvps{1, 3, 0x4A}, vpternlogd{1, 3, 0x25},
    vpmovm2d{2, 2, 0x38}, vfmadd231ps{1, 2, 0xB8}, vshufps{0, 1, 0xC6}, vpshufd{1, 1, 0x70};
constexpr u8 add_to_memory = 0x01, add_to_register = 0x03, compare = 0x3B, move_to_register = 0x8B, address_of = 0x8D;
// clang-format on

u32 vector_bytes_of(InstructionSet set) { return set == InstructionSet::avx512 ? 64 : 32; }

VectorOpcode opcode_of(Primitive primitive) {
  switch (primitive) {
    case Primitive::add: return {1, 1, 0xFE};
    case Primitive::subtract: return {1, 1, 0xFA};
    case Primitive::multiply: return {1, 2, 0x40};
    case Primitive::multiply_even: return {1, 1, 0xF4, 64, true};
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
// constants at r11. Without streams, rsi has the stride and rcx counts the warps.
class Generator {
 public:
  Generator(const Graph& graph, InstructionSet set, const std::optional<StreamUse>& streams, u32 at_once)
      : graph_(graph),
        on_warps_(!streams),
        streams_(streams.value_or(StreamUse{})),
        length_(vector_bytes_of(set)),
        at_once_(at_once),
        registers_(
            length_ / 2, length_, graph.size() * at_once,
            [this](u8 reg, Operand from) { emit(vmovups_load, reg, 0, from); },
            [this](u8 reg, Operand to) { emit(vmovups_store, reg, 0, to); }) {}

  // Without `spills`, the code is of use only if it turns out to need no stack.
  void run(bool spills) {
    const std::vector<Step> schedule = plan(spills ? length_ / 4 : ~u32{0});
    const bool loops = std::size_t{at_once_} * length_ < sizeof(Row);
    begin_function(spills);
    if (on_warps_) out_.general(move_to_register, rcx, {rdx});
    const std::size_t next_warp = out_.code().size();
    if (loops) out_.general(address_of, rdx, at(rdi, sizeof(Row)));
    const std::size_t top = out_.code().size();
    for (const Step& step : schedule) {
      part_ = step.part;
      step.row == no_row ? compute(step.node) : store(step.node, step.row);
    }
    if (loops) {
      out_.general(address_of, rdi, at(rdi, std::size_t{at_once_} * length_));
      out_.general(compare, rdi, {rdx});
      jump_unless_zero(top);
    }
    if (on_warps_) {
      if (loops) out_.general(address_of, rdi, {rdi, true, -s32{sizeof(Row)}});
      out_.general(add_to_register, rdi, {rsi});
      out_.bytes({0x48, 0xFF, 0xC9});  // dec rcx
      jump_unless_zero(next_warp);
    }
    for (std::size_t stream = 0; streams_.steps && stream < streams_.rows.size(); ++stream) {
      out_.general(move_to_register, rax, at(rsi, offsetof(StreamBases, steps) + 8 * stream));
      out_.general(add_to_memory, rax, at(rsi, 8 * stream));
    }
    end_function(spills);
  }

  bool needs_stack() const { return registers_.spill_bytes() != 0; }
  bool is_long() { return out_.code().size() > most_interleaved_bytes; }
  Code code() { return {out_.code(), entry_}; }

 private:
  static constexpr u32 no_row = ~u32{0};
  // Longer code loses more in the processor's instruction cache than interleaving gains.
  static constexpr std::size_t most_interleaved_bytes = 12'000;
  static constexpr std::array pointer_registers{rcx, r8, r9, r10, rbx, r12, r13, r14};
  static constexpr std::size_t scratch_registers = 4;  // The others belong to the caller.

  struct Step {
    NodeId node;
    u32 part;
    u32 row;  // To store the node in; or none, to compute it.
  };

  Operand row_at(u32 row, u32 lane = 0) const {
    return at(rdi, row * sizeof(Row) + std::size_t{part_} * length_ + lane * sizeof(u32));
  }
  // The first part in which the node has the value that it has in the current one.
  u32 part_computing(NodeId node) const { return part_ & graph_[node].varying_parts; }
  // What the register allocator calls that value.
  NodeId value_of(NodeId node) const { return node * at_once_ + part_computing(node); }
  void word_leading_to(std::size_t place) { out_.word(place - out_.code().size() - sizeof(u32)); }
  void jump_unless_zero(std::size_t place) {
    out_.bytes({0x0F, 0x85});
    word_leading_to(place);
  }
  void emit(VectorOpcode opcode, u8 reg, u8 source, Operand other) {
    out_.vector(opcode, length_, reg, source, other);
  }

  // It follows the constants.
  void begin_function(bool spills) {
    entry_ = out_.code().size();
    const std::size_t count =
        std::clamp(streams_.rows.size() * at_once_, scratch_registers, pointer_registers.size());
    for (std::size_t index = 0; index < count; ++index) {
      pointers_.push_back({pointer_registers[index]});
      if (index >= scratch_registers) out_.push(pointer_registers[index]);
    }
    if (spills) {
      out_.bytes({0x55, 0x48, 0x89, 0xE5, 0x48, 0x81, 0xEC});  // push rbp; mov rbp, rsp; sub rsp, frame
      frame_size_at_ = out_.code().size();
      out_.word(0);
      out_.bytes({0x48, 0x83, 0xE4, 0xC0});  // and rsp, -64
    }
    if (entry_ == 0) return;
    out_.bytes({0x4C, 0x8D, 0x1D});  // lea r11, [the start]
    word_leading_to(0);
  }

  void end_function(bool spills) {
    if (spills) {
      out_.set_word(frame_size_at_, registers_.spill_bytes());
      out_.bytes({0xC9});  // leave
    }
    for (std::size_t index = pointers_.size(); index-- > scratch_registers;)
      out_.pop(pointer_registers[index]);
    out_.bytes({0xC5, 0xF8, 0x77, 0xC3});  // vzeroupper; ret
  }

  // Lays out the constants, and orders the steps. A node is stored as soon as it is computed.
  std::vector<Step> plan(u32 outputs_together) {
    std::multimap<NodeId, u32> rows;
    for (const auto [node, row] : graph_.outputs()) rows.emplace(node, row);
    std::vector<Step> schedule;
    for (const NodeId id : graph_.order(outputs_together)) {
      for (part_ = 0; part_ < at_once_; ++part_) {
        if (part_computing(id) == part_) plan_node(id, schedule);
      }
      for (auto [output, end] = rows.equal_range(id); output != end; ++output) {
        for (part_ = 0; part_ < at_once_; ++part_) {
          registers_.plan_use(value_of(id), schedule.size());
          schedule.push_back({id, part_, output->second});
        }
      }
    }
    return schedule;
  }

  void plan_node(NodeId id, std::vector<Step>& schedule) {
    const Node& node = graph_[id];
    if (node.primitive == Primitive::constant) {
      registers_.set_home(value_of(id), at(r11, out_.code().size()));
      for (u32 lane = 0; lane < length_ / sizeof(u32); ++lane) out_.word(node.literal);
    } else if (node.primitive == Primitive::input) {
      registers_.set_home(value_of(id), row_at(node.literal));
      inputs_[node.literal] = id;
    } else {
      for (const NodeId input : node.inputs) {
        if (input != 0) registers_.plan_use(value_of(input), schedule.size());
      }
      schedule.push_back({id, part_, no_row});
    }
  }

  void store(NodeId node, u32 row) {
    const NodeId value = value_of(node);
    const u8 reg = registers_.in_register(value);
    if (const auto input = inputs_.find(row); input != inputs_.end())
      registers_.leave_home(value_of(input->second));
    emit(vmovups_store, reg, 0, row_at(row));
    registers_.end_step({&value, 1});
  }

  void compute(NodeId id) {
    Node node = graph_[id];
    for (NodeId& input : node.inputs) input = value_of(input);
    const u8 result = node.inputs[0] == 0                   ? load(node)
                      : node.primitive == Primitive::fused  ? fused(node)
                      : node.primitive == Primitive::select ? select(node)
                                                            : simple(node);
    registers_.end_step(node.inputs, value_of(id), result);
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
    // One factor can stay in memory.
    const bool swaps = registers_.gains_more_from_register(node.inputs[1], node.inputs[0]);
    const u8 first = registers_.in_register(node.inputs[swaps ? 1 : 0]);
    const Operand second = registers_.anywhere(node.inputs[swaps ? 0 : 1]);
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
      emit(node.primitive == Primitive::load_consecutive ? vmovups_load : vbroadcastss, result, 0, place);
      return result;
    }
    place.plus_rax = true;
    for (u32 line = 0; line < length_ / 16; ++line) {
      out_.general(move_to_register, rax, row_at(streams_.rows[node.stream], 4 * line + node.lane), false);
      emit(line == 0 ? vbroadcastf128 : vinsertf128, result, line == 0 ? 0 : result, place);
      if (line != 0) out_.code().push_back(line);
    }
    return result;
  }

  // The stream's base, or the address of its first lane. The latest few stay in registers.
  Gpr pointer_to(u32 stream, bool at_first_lane) {
    const u32 key = stream + (at_first_lane ? part_ * most_streams : 0);

    auto found = std::ranges::find(pointers_, key, &Pointer::key);
    if (found == pointers_.end()) {
      found = pointers_.begin();
      found->key = key;
      if (at_first_lane) out_.general(move_to_register, found->reg, row_at(streams_.rows[stream]), false);
      out_.general(at_first_lane ? add_to_register : move_to_register, found->reg,
                   at(rsi, sizeof(u64) * stream));
    }
    std::rotate(found, found + 1, pointers_.end());
    return pointers_.back().reg;
  }

  struct Pointer {
    Gpr reg;
    u32 key = ~u32{0};
  };

  const Graph& graph_;
  bool on_warps_;
  StreamUse streams_;
  u32 length_;  // Of a vector, in bytes.
  // The parts of a row whose steps alternate, so that one's chain of sums does not keep the processor
  // waiting.
  u32 at_once_;
  u32 part_ = 0;
  std::size_t entry_ = 0;
  std::size_t frame_size_at_ = 0;
  Assembler out_;
  VectorRegisters registers_;
  std::map<u32, NodeId> inputs_;   // By row.
  std::vector<Pointer> pointers_;  // The one used longest ago comes first.
};

}  // namespace

Code generate(const Graph& graph, InstructionSet set, const std::optional<StreamUse>& streams) {
  if (set == InstructionSet::portable) return {};
  for (u32 at_once = sizeof(Row) / vector_bytes_of(set); at_once > 0; at_once /= 2) {
    Generator generator(graph, set, streams, at_once);
    generator.run(false);
    if (!generator.needs_stack() && (at_once == 1 || !generator.is_long())) return generator.code();
  }
  Generator generator(graph, set, streams, 1);
  generator.run(true);
  return generator.code();
}

}  // namespace warpgrade::cpu_device::jit
