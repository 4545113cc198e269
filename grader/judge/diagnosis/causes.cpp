#include "judge/diagnosis/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::Transfer;

class CauseFinder {
 public:
  CauseFinder(const Task& task, const Scalars& scalars, const Code& code, const CheckedCall& checked)
      : task_(task), scalars_(scalars), code_(code), checked_(checked), record_(checked.call.record) {}

  // The surest first.
  std::optional<Finding> find() const {
    for (const auto rule :
         {&CauseFinder::short_allocation, &CauseFinder::refused_call, &CauseFinder::short_copy,
          &CauseFinder::short_memset, &CauseFinder::copied_twice, &CauseFinder::unset_pointer,
          &CauseFinder::flat_block, &CauseFinder::turned_grid, &CauseFinder::early_return,
          &CauseFinder::overlapping_arrays, &CauseFinder::missing_step}) {
      if (auto cause = (this->*rule)()) return cause;
    }
    return std::nullopt;
  }

 private:
  const Finding* first(FindingKind kind, const std::function<bool(const Finding&)>& suits = {}) const {
    const auto found = std::ranges::find_if(
        record_.findings, [&](const Finding& it) { return it.kind == kind && (!suits || suits(it)); });
    return found != record_.findings.end() ? &*found : nullptr;
  }

  bool is_spoilt() const { return checked_.comparison.wrong > 0; }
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

  std::optional<Finding> refused_call() const {
    const Finding* refusal = first(FindingKind::api_error, [](const Finding& it) {
      return std::ranges::any_of(std::array{"cudaMemcpy", "cudaMemset", "cudaMalloc", "cudaHostAlloc"},
                                 [&](const char* function) { return it.message.starts_with(function); });
    });
    return refusal != nullptr && (is_spoilt() || !checked_.call.returned) ? std::optional(*refusal)
                                                                          : std::nullopt;
  }

  std::optional<Finding> short_copy() const {
    for (const Transfer& transfer : record_.transfers) {
      const Argument* argument = argument_of(transfer);
      const bool is_copy = transfer.kind == Transfer::upload || transfer.kind == Transfer::download;
      if (argument == nullptr || !is_copy || !is_spoilt() || !knows_all_transfers() ||
          reach_of(transfer) >= bytes_of(*argument))
        continue;
      return Finding{.kind = FindingKind::api_error,
                     .message = fmt::format("this {} copies only {} of the {} bytes of {}", transfer.function,
                                            reach_of(transfer), bytes_of(*argument), argument->name),
                     .cure = size_cure(transfer.function, reach_of(transfer), bytes_of(*argument)),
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
      if (first(FindingKind::uninitialized_read, lies_past_it) == nullptr && !is_left_unwritten) continue;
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

  const cpu_device::LaunchRequest* only_launch() const {
    return record_.launch_requests.size() == 1 ? record_.launch_requests.data() : nullptr;
  }

  std::optional<Finding> flat_block() const {
    const cpu_device::LaunchRequest* launch = only_launch();
    if (launch == nullptr || launch->block[0] == 1 || launch->block[1] != 1) return std::nullopt;
    for (const Finding& fault : record_.findings) {
      const bool is_telling =
          fault.severity == Severity::error && fault.place.bytes != 0 && fault.place.allocation == 0;
      const auto use = is_telling ? code_.need_of_second_dimension(fault.where) : std::nullopt;
      if (!use) continue;
      return Finding{
          .kind = FindingKind::bad_launch,
          .where = *use,
          .message = fmt::format("{} uses threadIdx.y, but is launched with blocks of {} x 1 threads",
                                 launch->kernel, launch->block[0]),
          .cure =
              "Give the block two dimensions, as in <<<grid, dim3(16, 16)>>>. Without dim3, (16, 16) is just "
              "16."};
    }
    return std::nullopt;
  }

  // With a thread for each element, the part that is written shows which way the grid lies.
  std::optional<Finding> turned_grid() const {
    const cpu_device::LaunchRequest* launch = only_launch();
    const auto& mismatch = checked_.comparison.mismatch;
    const auto output = mismatch ? task_.index_of(mismatch->argument) : std::nullopt;
    if (launch == nullptr || !output || mismatch->unwritten == 0) return std::nullopt;
    std::vector<long> sides = task_.arguments[*output].dimensions(scalars_);
    const auto covered = [&](long along_x, long along_y) {
      return std::min(sides[0], along_x * launch->block[0]) * std::min(sides[1], along_y * launch->block[1]);
    };
    const long x = launch->grid[0];
    const long y = launch->grid[1];
    for (int turn = 0; turn < 2 && sides.size() == 2; ++turn, std::ranges::reverse(sides)) {
      if (covered(x, y) != mismatch->total - mismatch->unwritten || covered(y, x) != mismatch->total)
        continue;
      return Finding{.kind = FindingKind::bad_launch,
                     .message = fmt::format("the grid of {} has {} x {} blocks, but {} x {} would cover {}",
                                            launch->kernel, x, y, y, x, mismatch->argument),
                     .cure = "x and y seem swapped. The first size in dim3 is that of blockIdx.x."};
    }
    return std::nullopt;
  }

  std::optional<Finding> unset_pointer() const {
    for (const Finding& fault : record_.findings) {
      const bool is_wild = fault.kind == FindingKind::crash ||
                           (fault.kind == FindingKind::out_of_bounds && fault.place.bytes == 0);
      const auto pointer = is_wild ? code_.unset_pointer_above(fault.where) : std::nullopt;
      if (!pointer) continue;
      return Finding{.kind = fault.kind,
                     .where = pointer->where,
                     .message = fmt::format("the pointer {} is used, but was never set", pointer->name),
                     .cure = fmt::format("Declaring a pointer allocates no memory. For shared memory whose "
                                         "size the launch gives, declare an array: "
                                         "extern __shared__ float {}[], with your own element type.",
                                         pointer->name)};
    }
    return std::nullopt;
  }

  std::optional<Finding> early_return() const {
    const Finding* leavers = first(FindingKind::barrier_divergence, [](const Finding& it) {
      return toolchain::contains(it.message, "left the kernel");
    });
    const Finding* read = first(FindingKind::uninitialized_read, [](const Finding& it) {
      return toolchain::contains(it.message, "shared memory");
    });
    if (leavers == nullptr || read == nullptr || !is_spoilt()) return std::nullopt;
    const auto exit = code_.return_above(leavers->where);
    return Finding{
        .kind = FindingKind::barrier_divergence,
        .where = exit.value_or(leavers->where),
        .message = fmt::format(
            "some threads {} before they have written their part of shared memory, which the others read",
            exit ? "return here" : "skip this barrier, and leave"),
        .cure =
            "Let every thread load its part, zero if it has no element, and reach each __syncthreads(). "
            "Guard only the "
            "loads and the final store."};
  }

  std::optional<Finding> overlapping_arrays() const {
    const auto arrays = code_.overlapping_dynamic_arrays();
    if (arrays.empty() || !(is_spoilt() || first(FindingKind::race) != nullptr)) return std::nullopt;
    return Finding{.kind = FindingKind::mismatch,
                   .where = arrays[0].where,
                   .message = fmt::format("{} and {} start at one address, so each overwrites the other",
                                          arrays[0].name, arrays[1].name),
                   .cure = fmt::format("A kernel has one dynamic shared array, under any number of names. "
                                       "Declare {0} alone, and make {1} a "
                                       "pointer into it: {1} = {0} + the number of elements in {0}.",
                                       arrays[0].name, arrays[1].name),
                   .notes = {{arrays[1].where, "the same memory"}}};
  }

  std::optional<Finding> missing_step() const {
    const auto& mismatch = checked_.comparison.mismatch;
    if (!mismatch || mismatch->unwritten < mismatch->total || has_error(record_.findings))
      return std::nullopt;
    if (record_.launch_requests.empty()) {
      return Finding{
          .kind = FindingKind::unwritten_output,
          .message = fmt::format("no kernel was launched at the size {}, so {} was never written",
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

  const Task& task_;
  const Scalars& scalars_;
  const Code& code_;
  const CheckedCall& checked_;
  const cpu_device::CaseRecord& record_;
};

}  // namespace

void add_causes(const Task& task, const Scalars& scalars, const Code& code, CheckedCall& checked) {
  std::vector<Finding>& findings = checked.call.record.findings;
  if (has_kind(findings, FindingKind::unsupported)) return;
  const std::optional<Finding> cause = CauseFinder(task, scalars, code, checked).find();
  if (!cause) return;
  std::erase_if(findings, [&](const Finding& it) {
    return it.severity == Severity::advice && it.message == cause->message;
  });
  findings.push_back(as_cause(*cause));
}

}  // namespace warpgrade::judge
