#include "cpu_device/jit/compiler.hpp"

#include "cpu_device/jit/generator.hpp"
#include "cpu_device/jit/translation.hpp"

namespace warpgrade::cpu_device::jit {

bool CompiledTrace::visit() {
  // Threads may lose a count, which only delays the code.
  if (const u32 left = until_hot_.load(std::memory_order_relaxed); left > 0) {
    until_hot_.store(left - 1, std::memory_order_relaxed);
    return false;
  }
  std::call_once(compiled_, [&] {
    const std::scoped_lock lock(mutex_);
    const auto make = [&](const Graph& graph) {
      return code_.emplace_back(generate(graph, set_)).as<Code::OnWarps>();
    };
    if (trace.needs_probe && (common_.probe = make(probe_of(kernel_, trace))) == nullptr) return;
    if (trace.loop || trace.streams.empty()) {
      common_.finish = make(trace.loop ? inductions_of(kernel_, trace) : body_of(kernel_, trace, 0));
      if (common_.finish == nullptr) return;
    }
    ready_.store(true, std::memory_order_release);
  });
  return is_ready();
}

Code::Function CompiledTrace::add_variant(Key key) {
  if (variant_count_ == variants_.size()) return nullptr;
  const std::scoped_lock lock(mutex_);
  const u32 count = variant_count_;
  for (u32 i = 0; i < count; ++i) {
    if (variants_[i].key == key) return variants_[i].function;
  }
  if (count == variants_.size()) return nullptr;
  std::vector<u32> rows;
  for (const AddressStream& stream : trace.streams) rows.push_back(stream.row);
  const Graph graph = (key.dry_run ? dry_run_of : body_of)(kernel_, trace, key.patterns);
  variants_[count] = {key, code_.emplace_back(generate(graph, set_, StreamUse{rows, trace.loop.has_value()}))
                               .as<Code::Function>()};
  variant_count_.store(count + 1, std::memory_order_release);
  return variants_[count].function;
}

}  // namespace warpgrade::cpu_device::jit
