#include <fmt/format.h>

#include <map>
#include <set>
#include <utility>

#include "judge/diagnosis/failed_call.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::Transfer;

class TransferRules : FailedCall {
 public:
  explicit TransferRules(const FailedCall& call) : FailedCall(call) {}

  // The surest first.
  std::optional<Finding> find() const {
    for (const auto rule :
         {&TransferRules::short_allocation, &TransferRules::short_scratch_allocation,
          &TransferRules::refused_call, &TransferRules::short_copy, &TransferRules::short_memset,
          &TransferRules::copied_twice, &TransferRules::copied_over, &TransferRules::missing_step}) {
      if (auto cause = (this->*rule)()) return cause;
    }
    return std::nullopt;
  }

 private:
  bool knows_all_transfers() const { return record_.transfers.size() < cpu_device::most_transfers; }

  const Argument* argument_of(const Transfer& transfer) const {
    const auto index = task_.index_of(transfer.argument);
    return index && task_.arguments[*index].is_buffer() ? &task_.arguments[*index] : nullptr;
  }

  std::uint64_t bytes_of(const Argument& argument) const {
    return argument.elements(scalars_) * facts(argument.type).bytes;
  }

  static std::string size_cure(const std::string& function, std::uint64_t given, std::uint64_t needed) {
    if (given == 0 && function.starts_with("cudaMemset"))
      return "The value comes before the size: cudaMemset(pointer, value, bytes).";
    const bool counts_elements = needed == 2 * given || needed == 4 * given || needed == 8 * given;
    if (given == sizeof(void*) && !counts_elements)
      return "Give its size in bytes. The sizeof of a pointer is 8, whatever it points to.";
    return counts_elements
               ? fmt::format(
                     "{} counts bytes, not elements: multiply by the size of an element, with sizeof.",
                     function)
               : "Check its size, which is in bytes.";
  }

  // The end of what all transfers like this one cover.
  std::uint64_t reach_of(const Transfer& transfer) const {
    std::uint64_t end = 0;
    for (const Transfer& other : record_.transfers) {
      const bool is_alike = transfer.kind == Transfer::fill ? other.allocation == transfer.allocation
                                                            : other.argument == transfer.argument;
      if (is_alike && other.kind == transfer.kind) end = std::max(end, other.first + other.bytes);
    }
    return end;
  }

  std::optional<Finding> short_allocation() const {
    for (const Transfer& transfer : record_.transfers) {
      const Argument* argument = argument_of(transfer);
      if (argument == nullptr || transfer.allocation_stack.empty() || transfer.kind == Transfer::fill)
        continue;
      const std::uint64_t needed = bytes_of(*argument);
      // A buffer that is smaller on purpose is filled in several parts.
      const bool is_whole =
          transfer.bytes == needed || (transfer.bytes == reach_of(transfer) && knows_all_transfers());
      if (transfer.allocation_bytes >= needed || !is_whole) continue;
      return Finding{
          .kind = FindingKind::out_of_bounds,
          .message = fmt::format("this allocation has {} bytes, but {} has {} elements of {} bytes each",
                                 transfer.allocation_bytes, argument->name, argument->elements(scalars_),
                                 facts(argument->type).bytes),
          .cure = size_cure("cudaMalloc", transfer.allocation_bytes, needed),
          .host_stack = transfer.allocation_stack};
    }
    return std::nullopt;
  }

  // Nothing says how large such memory should be, but its size may be that of no whole elements, or a count
  // of them.
  std::optional<Finding> short_scratch_allocation() const {
    for (const Finding& overrun : record_.findings) {
      const Place& place = overrun.place;
      const auto origin = std::ranges::find(overrun.notes, "allocated here", &Note::text);
      if (overrun.kind != FindingKind::out_of_bounds || origin == overrun.notes.end() ||
          place.element_bytes <= 1 ||
          static_cast<std::uint64_t>(place.offset) >= place.bytes * place.element_bytes)
        continue;
      const auto is_as_large = [&](const Argument& it) {
        return it.is_buffer() && bytes_of(it) == place.bytes;
      };
      const auto is_as_long = [&](const Argument& it) {
        return it.is_buffer() && std::cmp_equal(it.elements(scalars_), place.bytes);
      };
      const bool counts_elements = place.bytes % place.element_bytes != 0 ||
                                   code_.lacks_element_size_at(origin->where) ||
                                   (std::ranges::any_of(task_.arguments, is_as_long) &&
                                    std::ranges::none_of(task_.arguments, is_as_large));
      if (!counts_elements) continue;
      return Finding{.kind = FindingKind::out_of_bounds,
                     .where = origin->where,
                     .message = fmt::format("this allocation has {} bytes, which is too little for the "
                                            "elements of {} bytes that are kept in it",
                                            place.bytes, place.element_bytes),
                     .cure = size_cure("cudaMalloc", place.bytes, place.bytes * place.element_bytes)};
    }
    return std::nullopt;
  }

  std::optional<Finding> refused_call() const {
    const bool kernel_met_null = first(FindingKind::out_of_bounds, is_through_null) != nullptr;
    const Finding* refusal = first(FindingKind::api_error, [&](const Finding& it) {
      if (kernel_met_null && it.message.ends_with("a pointer is null")) return false;
      return std::ranges::any_of(std::array{"cudaMemcpy", "cudaMemset", "cudaMalloc", "cudaHostAlloc"},
                                 [&](const char* function) { return it.message.starts_with(function); });
    });
    return refusal != nullptr && (is_spoilt() || !checked_.call.returned) ? std::optional(*refusal)
                                                                          : std::nullopt;
  }

  std::optional<Finding> short_copy() const {
    for (const Transfer& transfer : record_.transfers) {
      const Argument* argument = argument_of(transfer);
      if (argument == nullptr || !is_spoilt() || !knows_all_transfers()) continue;
      // A buffer that is on the device already may well be copied in part, unless the size counts its
      // elements.
      const bool counts_elements = transfer.kind == Transfer::of_argument && transfer.first == 0 &&
                                   std::cmp_equal(transfer.bytes, argument->elements(scalars_));
      const bool crosses = transfer.kind == Transfer::upload || transfer.kind == Transfer::download;
      const std::uint64_t copied = crosses ? reach_of(transfer) : transfer.bytes;
      if (!(crosses || counts_elements) || copied >= bytes_of(*argument)) continue;
      return Finding{.kind = FindingKind::api_error,
                     .message = fmt::format("this {} copies only {} of the {} bytes of {}", transfer.function,
                                            copied, bytes_of(*argument), argument->name),
                     .cure = size_cure(transfer.function, copied, bytes_of(*argument)),
                     .host_stack = transfer.stack};
    }
    return std::nullopt;
  }

  std::optional<Finding> short_memset() const {
    for (const Transfer& transfer : record_.transfers) {
      const auto lies_past_it = [&](const Finding& read) {
        return read.place.allocation == transfer.allocation &&
               static_cast<std::uint64_t>(read.place.offset) >= reach_of(transfer);
      };
      if (transfer.kind != Transfer::fill || !is_spoilt() || reach_of(transfer) >= transfer.allocation_bytes)
        continue;
      // An output that is only cleared where there is nothing to add has no such read.
      const bool is_left_unwritten = !transfer.argument.empty() && transfer.first == 0 &&
                                     transfer.allocation_bytes == 4 * transfer.bytes &&
                                     has_kind(checked_.comparison.findings, FindingKind::unwritten_output);
      // What is left of a partly cleared element counts as written.
      const Argument* argument = argument_of(transfer);
      const bool splits_element =
          argument != nullptr && reach_of(transfer) % facts(argument->type).bytes != 0;
      if (first(FindingKind::uninitialized_read, lies_past_it) == nullptr && !is_left_unwritten &&
          !splits_element)
        continue;
      return Finding{.kind = FindingKind::api_error,
                     .message = fmt::format("this {} clears only {} of the {} bytes of {}", transfer.function,
                                            reach_of(transfer), transfer.allocation_bytes,
                                            transfer.argument.empty() ? "its allocation" : transfer.argument),
                     .cure = size_cure(transfer.function, reach_of(transfer), transfer.allocation_bytes),
                     .host_stack = transfer.stack};
    }
    return std::nullopt;
  }

  std::optional<Finding> copied_twice() const {
    const auto left_out = std::ranges::find_if(task_.arguments, [&](const Argument& it) {
      return it.is_read() && std::ranges::count(record_.transfers, it.name, &Transfer::argument) == 0;
    });
    if (left_out == task_.arguments.end() || !is_spoilt() || !knows_all_transfers()) return std::nullopt;
    std::set<std::string> uploaded;
    for (const Transfer& transfer : record_.transfers) {
      const Argument* argument = argument_of(transfer);
      const bool is_whole = argument != nullptr && transfer.bytes == bytes_of(*argument);
      if (transfer.kind != Transfer::upload || !is_whole || uploaded.insert(argument->name).second) continue;
      return Finding{.kind = FindingKind::api_error,
                     .message = fmt::format("{} is copied to the device twice, and {} is never copied",
                                            argument->name, left_out->name),
                     .cure = "Check the source of each copy.",
                     .host_stack = transfer.stack};
    }
    return std::nullopt;
  }

  // One buffer may well take the inputs in turn, but then no kernel reads memory that was never filled.
  std::optional<Finding> copied_over() const {
    if (first(FindingKind::uninitialized_read) == nullptr || !is_spoilt()) return std::nullopt;
    std::map<std::uint64_t, std::string> held;
    for (const Transfer& transfer : record_.transfers) {
      if (transfer.kind != Transfer::upload || transfer.bytes != transfer.allocation_bytes) continue;
      const std::string earlier = std::exchange(held[transfer.allocation], transfer.argument);
      if (earlier.empty() || earlier == transfer.argument) continue;
      return Finding{.kind = FindingKind::api_error,
                     .message = fmt::format("{} is copied over {}, and another buffer is never filled",
                                            transfer.argument, earlier),
                     .cure = "Check the destination of each copy.",
                     .host_stack = transfer.stack};
    }
    return std::nullopt;
  }

  std::optional<Finding> missing_step() const {
    const auto& mismatch = checked_.comparison.mismatch;
    if (!mismatch || mismatch->unwritten < mismatch->total || has_error(record_.findings))
      return std::nullopt;
    if (record_.launch_requests.empty()) {
      return Finding{
          .kind = FindingKind::unwritten_output,
          .message = fmt::format("no kernel was launched at {}, so {} was never written",
                                 task_.size_name(scalars_), mismatch->argument),
          .cure = "Look for a return or a condition before the launch, and for an int that overflows in it."};
    }
    const auto fetches_it = [&](const Transfer& it) { return it.argument == mismatch->argument; };
    if (!knows_all_transfers() || std::ranges::any_of(record_.transfers, fetches_it)) return std::nullopt;
    return Finding{
        .kind = FindingKind::unwritten_output,
        .message = fmt::format("no result was copied back into {}", mismatch->argument),
        .cure = fmt::format("{} is host memory. After the kernel, copy the result into it with cudaMemcpy.",
                            mismatch->argument)};
  }
};

}  // namespace

std::optional<Finding> cause_in_transfers(const FailedCall& call) { return TransferRules(call).find(); }

}  // namespace warpgrade::judge
