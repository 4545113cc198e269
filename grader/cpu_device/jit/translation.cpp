#include "cpu_device/jit/translation.hpp"

#include <map>
#include <set>
#include <utility>

#include "cpu_device/jit/staging.hpp"

namespace warpgrade::cpu_device::jit {
namespace {

// Executes a trace on symbols. Whatever no output needs is dropped later, so all graphs begin alike.
class Translation {
 public:
  Translation(const Kernel& kernel, const Trace& trace, Patterns patterns = 0)
      : kernel_(kernel), trace_(trace), patterns_(patterns) {
    largest = graph.add({.primitive = Primitive::input, .literal = trace.spare_row});
    for (const auto [row, bits] : kernel.constants) constants_[row] = bits;
  }

  // Gives the arguments of each instruction.
  std::vector<std::vector<Words>> run() {
    std::vector<std::vector<Words>> all;
    for (u32 index = trace_.first; index < trace_.end; ++index) {
      const Instruction& instruction = kernel_.instructions[index];
      std::vector<Words>& arguments = all.emplace_back();
      const bool on_floats = instruction.form.type() == f32 &&
                             instruction.form.is(Opcode::add, Opcode::sub, Opcode::mul, Opcode::fma);
      for (const Value& argument : instruction.arguments) {
        arguments.push_back(current(argument));
        if (!on_floats) read_as_bits_.insert(argument.id);
      }
      if (instruction.touch() == Touch::read) {
        load(instruction);
      } else {
        write(instruction.results[0], stage(graph, instruction, arguments));
      }
    }
    return all;
  }

  Words initial(Value value) {
    const auto constant = constants_.find(value.row);
    const auto word = [&](u32 which) {
      return constant != constants_.end()
                 ? graph.constant(constant->second >> 32 * which)
                 : graph.add({.primitive = Primitive::input, .literal = value.row + which});
    };
    return {word(0), value.wide ? word(1) : 0, word(0)};
  }

  Words current(Value value) {
    const auto found = written.find(value.id);
    return found != written.end() ? found->second.second : initial(value);
  }

  void store(const Words& words, u32 row, bool wide) {
    graph.store(words.low, row);
    if (wide) graph.store(words.high, row + 1);
  }

  // Gives the inductions that the body of a loop leaves alone, since nothing else that it carries needs them.
  std::vector<Value> store_carried() {
    const LoopPlan& plan = trace_.loop.value();
    for (const Value& value : plan.carried) {
      Words words = current(value);
      // The interpreter's last iteration gives a sum its proper NaN.
      if (!value.wide && !read_as_bits_.contains(value.id)) words.low = words.real;
      store(words, value.row, value.wide);
    }
    const std::vector<NodeId> needed = graph.order();
    std::vector<Value> left_alone;
    for (const Value& value : plan.inductions) {
      const Words words = initial(value);
      if (std::ranges::binary_search(needed, words.low) || std::ranges::binary_search(needed, words.high)) {
        store(current(value), value.row, value.wide);
      } else {
        left_alone.push_back(value);
      }
    }
    return left_alone;
  }

  Graph graph;
  std::map<u32, std::pair<Value, Words>> written;  // By register.
  NodeId largest;                                  // Of the spare row and all that was loaded.

 private:
  void write(Value value, const Words& words) { written[value.id] = {value, words}; }

  void load(const Instruction& instruction) {
    const u8 stream = trace_.stream_of[instruction.index - trace_.first];
    u32 offset = instruction.offset[0] - trace_.streams[stream].lowest;
    const auto next_word = [&] {
      const NodeId word = load_word(stream, std::exchange(offset, offset + 4));
      largest = graph.apply(Primitive::larger, largest, word);
      return word;
    };
    for (const Value& result : instruction.results) {
      const NodeId low = next_word();
      write(result, {low, result.wide ? next_word() : 0, low});
    }
  }

  NodeId load_word(u8 stream, u32 offset) {
    const Patterns own = patterns_ >> pattern_bits * stream;
    const auto pattern = static_cast<Pattern>(own & 3);
    const u8 varying_parts = own >> 2 & 3;
    if (pattern != Pattern::scattered) {
      const Primitive load = pattern == Pattern::equal ? Primitive::load_equal : Primitive::load_consecutive;
      return graph.add({load, {}, offset, stream, 0, varying_parts});
    }
    // Each lane reads 16 bytes, and a transposition sorts them by word. Loads of the other three words share
    // that.
    const auto lines = [&](u8 lane) {
      return graph.add({Primitive::load_lines, {}, offset / 16 * 16, stream, lane});
    };
    const Primitive first = (offset & 8) != 0 ? Primitive::zip_high : Primitive::zip_low;
    const Primitive second = (offset & 4) != 0 ? Primitive::zip_high : Primitive::zip_low;
    const NodeId even = graph.apply(first, lines(0), lines(2));
    return graph.apply(second, even, graph.apply(first, lines(1), lines(3)));
  }

  const Kernel& kernel_;
  const Trace& trace_;
  Patterns patterns_;
  std::set<u32> read_as_bits_;    // Registers.
  std::map<u32, u64> constants_;  // By row.
};

}  // namespace

Graph probe_of(const Kernel& kernel, const Trace& trace) {
  Translation translation(kernel, trace);
  Graph& graph = translation.graph;
  const auto first = translation.run();
  const auto second = trace.loop ? translation.run() : first;
  const auto probe = [&](const Progression& it) {
    Words start = first[it.instruction - trace.first][it.argument];
    if (trace.loop) {
      const Words step = stage_difference(graph, second[it.instruction - trace.first][it.argument], start);
      translation.store(step, it.row + 2, it.wide);
    }
    NodeId& top = it.wide ? start.high : start.low;
    if (it.is_signed) top = graph.apply(Primitive::xor_, top, graph.constant(0x8000'0000));
    translation.store(start, it.row, it.wide);
  };
  for (const AddressStream& stream : trace.streams) {
    if (stream.row >= kernel.rows)
      probe({stream.leader, 0, stream.space == Space::global, false, stream.row});
  }
  if (trace.loop) {
    std::ranges::for_each(trace.loop->compared, probe);
    std::ranges::for_each(trace.loop->widened, probe);
  }
  return std::move(graph);
}

Graph body_of(const Kernel& kernel, const Trace& trace, Patterns patterns) {
  Translation translation(kernel, trace, patterns);
  translation.run();
  if (trace.loop) {
    translation.store_carried();
    return std::move(translation.graph);
  }
  // Registers that share a row are never live together, so at most one of them reaches the last instruction.
  for (const auto& [id, entry] : translation.written) {
    const auto& [value, words] = entry;
    if (kernel.live_until[id] >= trace.end - 1) translation.store(words, value.row, value.wide);
  }
  return std::move(translation.graph);
}

Graph dry_run_of(const Kernel& kernel, const Trace& trace, Patterns patterns) {
  Translation translation(kernel, trace, patterns);
  Graph& graph = translation.graph;
  translation.run();
  graph.store(translation.largest, trace.spare_row);
  return std::move(graph);
}

Graph inductions_of(const Kernel& kernel, const Trace& trace) {
  Translation body(kernel, trace);
  body.run();
  Translation translation(kernel, trace);
  Graph& graph = translation.graph;
  translation.run();
  const Words iterations{graph.add({.primitive = Primitive::input, .literal = trace.spare_row})};
  for (const Value& value : body.store_carried()) {
    const Words start = translation.initial(value);
    const Words step = stage_difference(graph, translation.current(value), start);
    translation.store(stage_multiply_add(graph, step, iterations, start), value.row, value.wide);
  }
  return std::move(graph);
}

}  // namespace warpgrade::cpu_device::jit
