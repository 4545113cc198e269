#include "cpu_device/jit/trace.hpp"

#include <map>
#include <set>
#include <utility>

#include "cpu_device/jit/staging.hpp"

namespace warpgrade::cpu_device::jit {
namespace {

// It bounds the time that compiling one trace takes.
constexpr u32 longest_trace = 2048;

bool can_stream(const Instruction& load) {
  if (!load.form.is(Opcode::ld) || load.guard || load.is_strong() ||
      std::abs(load.offset[0]) >= small_offset_limit)
    return false;
  const u32 element = load.form.type().bytes();
  const bool in_global = load.space == Space::global || load.space == Space::constant;
  return element >= 4 && (in_global ? load.arguments[0].wide : load.space == Space::shared) &&
         std::ranges::count(load.results, element != 8, &Value::wide) == 0;
}

// False if there are too many streams. `open` has those whose register still holds their addresses.
bool join_stream(Trace& trace, const Instruction& load, std::multimap<u32, u32>& open) {
  const auto offset = static_cast<s32>(load.offset[0]);
  const Space space = load.space == Space::shared ? Space::shared : Space::global;
  for (auto [entry, end] = open.equal_range(load.arguments[0].id); entry != end; ++entry) {
    AddressStream& stream = trace.streams[entry->second];
    if (stream.space != space || stream.alignment != load.bytes || (offset - stream.lowest) % load.bytes != 0)
      continue;
    const s32 last =
        std::max<s32>(stream.lowest + static_cast<s32>(stream.extent), offset + static_cast<s32>(load.bytes));
    stream.lowest = std::min(stream.lowest, offset);
    stream.extent = last - stream.lowest;
    trace.stream_of.push_back(entry->second);
    return true;
  }
  if (trace.streams.size() == most_streams) return false;
  open.emplace(load.arguments[0].id, trace.streams.size());
  trace.stream_of.push_back(trace.streams.size());
  trace.streams.push_back({load.index, space, load.bytes, offset, load.bytes, load.arguments[0].row});
  return true;
}

// Addresses are read where they are, unless the trace writes there.
void place_addresses(const Kernel& kernel, Trace& trace) {
  std::set<u32> written;
  for (u32 index = trace.first; index < trace.end; ++index) {
    for (const Value& result : kernel.instructions[index].results) written.insert(result.row);
  }
  trace.spare_row = kernel.rows;
  for (AddressStream& stream : trace.streams) {
    if (!written.contains(stream.row)) continue;
    stream.row = std::exchange(trace.spare_row, trace.spare_row + 2);
    trace.needs_probe = true;
  }
}

}  // namespace

Trace trace_from(const Kernel& kernel, u32 first, u32 limit, bool with_loads) {
  Trace trace{.first = first, .end = first};
  std::set<u32> loaded;  // The registers that depend on a load.
  std::multimap<u32, u32> open;
  for (; trace.end < std::min(limit, first + longest_trace); ++trace.end) {
    const Instruction& instruction = kernel.instructions[trace.end];
    const bool depends =
        std::ranges::any_of(instruction.arguments, [&](Value it) { return loaded.contains(it.id); });
    const bool loads = with_loads && can_stream(instruction);
    if (loads ? depends || !join_stream(trace, instruction, open) : !can_stage(instruction)) break;
    if (!loads) trace.stream_of.push_back(0);
    for (const Value& result : instruction.results) {
      open.erase(result.id);
      if (loads || depends) loaded.insert(result.id);
    }
  }
  place_addresses(kernel, trace);
  return trace;
}

std::vector<Trace> traces_of(const Kernel& kernel, const BasicBlock& basic_block) {
  std::vector<Trace> traces;
  u32 plain_until = 0;
  for (u32 first = basic_block.first, end = first + basic_block.straight; first < end;) {
    Trace trace = first < plain_until ? trace_from(kernel, first, plain_until, false)
                                      : trace_from(kernel, first, end, true);
    const auto loads = std::ranges::count(std::span(kernel.instructions).subspan(first, trace.end - first),
                                          Touch::read, &Instruction::touch);
    // Checking a stream costs as much as one load by itself.
    constexpr std::size_t least_saved_checks = 2;
    if (loads != 0 && static_cast<std::size_t>(loads) < trace.streams.size() + least_saved_checks) {
      plain_until = trace.end;
      continue;
    }
    first = std::max(trace.end, first + 1);
    if (trace.end - trace.first > 1) traces.push_back(std::move(trace));
  }
  return traces;
}

}  // namespace warpgrade::cpu_device::jit
