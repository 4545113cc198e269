#include <fmt/format.h>
#include <fmt/ranges.h>

#include "judge/diagnosis/failed_call.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

bool is_in_shared_memory(const Finding& finding) {
  return toolchain::contains(finding.message, "shared memory");
}

class KernelRules : FailedCall {
 public:
  explicit KernelRules(const FailedCall& call) : FailedCall(call) {}

  // The surest first.
  std::optional<Finding> find() const {
    for (const auto rule :
         {&KernelRules::unset_pointer, &KernelRules::null_argument, &KernelRules::flat_block,
          &KernelRules::blocks_of_one_thread, &KernelRules::turned_grid, &KernelRules::early_return,
          &KernelRules::overlapping_arrays, &KernelRules::loose_guard, &KernelRules::unfilled_edge}) {
      if (auto cause = (this->*rule)()) return cause;
    }
    return std::nullopt;
  }

 private:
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

  std::optional<Finding> blocks_of_one_thread() const {
    constexpr std::uint32_t warp_size = 32;
    const cpu_device::LaunchRequest* launch = only_launch();
    const auto lacks_threads = [](const Finding& it) {
      return toolchain::contains(it.message, "needs all 32 threads") ||
             (it.kind == FindingKind::uninitialized_read && is_in_shared_memory(it));
    };
    if (launch == nullptr || std::ranges::max(launch->block) != 1 || launch->grid[0] % warp_size != 0 ||
        std::ranges::none_of(record_.findings, lacks_threads))
      return std::nullopt;
    return Finding{
        .kind = FindingKind::bad_launch,
        .message = fmt::format(
            "the grid and the block of {} seem swapped: it is launched with {} blocks of one thread",
            launch->kernel, launch->grid[0]),
        .cure = "The grid comes first: <<<blocks, threads in a block>>>.",
        .host_stack = launch->stack};
  }

  // The part that is written shows which way the grid lies, for some size of a block's tile.
  static bool is_turned(const cpu_device::LaunchRequest& launch, const std::vector<long>& sides,
                        long written) {
    const long x = launch.grid[0];
    const long y = launch.grid[1];
    const auto fits = [&](long along_x, long along_y) {
      return std::min(sides[0], x * along_x) * std::min(sides[1], y * along_y) == written &&
             y * along_x >= sides[0] && x * along_y >= sides[1];
    };
    // A tile that differs from the block is a guess, so it must also give just this grid.
    const auto fits_exactly = [&](long side) {
      return fits(side, side) && (y - 1) * side < sides[0] && (x - 1) * side < sides[1];
    };
    return fits(launch.block[0], launch.block[1]) ||
           std::ranges::any_of(std::array{16, 32, 64, 128, 256}, fits_exactly);
  }

  std::optional<Finding> turned_grid() const {
    const cpu_device::LaunchRequest* launch = only_launch();
    const auto& mismatch = checked_.comparison.mismatch;
    const auto output = mismatch ? task_.index_of(mismatch->argument) : std::nullopt;
    if (launch == nullptr || !output || mismatch->unwritten == 0) return std::nullopt;
    std::vector<long> sides = task_.arguments[*output].dimensions(scalars_);
    const long x = launch->grid[0];
    const long y = launch->grid[1];
    for (int turn = 0; turn < 2 && sides.size() == 2; ++turn, std::ranges::reverse(sides)) {
      if (!is_turned(*launch, sides, static_cast<long>(mismatch->total - mismatch->unwritten))) continue;
      return Finding{.kind = FindingKind::bad_launch,
                     .message = fmt::format("the grid of {} has {} x {} blocks, but {} x {} would cover {}",
                                            launch->kernel, x, y, y, x, mismatch->argument),
                     .cure = "x and y seem swapped. The first size in dim3 is that of blockIdx.x.",
                     .host_stack = launch->stack};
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

  std::optional<Finding> null_argument() const {
    const Finding* fault = first(FindingKind::out_of_bounds, is_through_null);
    if (fault == nullptr) return std::nullopt;
    for (const cpu_device::LaunchRequest& launch : record_.launch_requests) {
      std::vector<std::string> names;
      for (std::size_t index = 0; index < launch.pointers.size(); ++index) {
        const std::uint64_t pointer = launch.pointers[index];
        const Code::Parameter parameter = code_.parameter(launch.kernel, index);
        if (pointer == 0 && parameter.is_pointer && code_.is_used_at(parameter.name, fault->where))
          names.push_back(parameter.name);
      }
      if (names.empty()) continue;
      return Finding{.kind = fault->kind,
                     .message = fmt::format("{} is launched with a null pointer for {}", launch.kernel,
                                            fmt::join(names, " and ")),
                     .cure = fault->cure,
                     .host_stack = launch.stack};
    }
    return std::nullopt;
  }

  std::optional<Finding> early_return() const {
    const Finding* leavers = first(FindingKind::barrier_divergence, tells_of_leavers);
    const Finding* read = first(FindingKind::uninitialized_read, is_in_shared_memory);
    if (leavers == nullptr || read == nullptr || !is_spoilt()) return std::nullopt;
    return leaving_early(code_, *leavers, "written their part of shared memory, which the others read");
  }

  std::optional<Finding> overlapping_arrays() const {
    const auto arrays = code_.overlapping_dynamic_arrays();
    if (arrays.empty() || !(is_spoilt() || first(FindingKind::race) != nullptr)) return std::nullopt;
    return Finding{.kind = FindingKind::mismatch,
                   .where = arrays[0].where,
                   .message = fmt::format("{} and {} start at one address, so each overwrites the other",
                                          arrays[0].name, arrays[1].name),
                   .cure = fmt::format("A kernel has one dynamic shared array, under any number of names. "
                                       "Make {1} a pointer to what follows {0}: "
                                       "{1} = {0} + the number of elements in {0}.",
                                       arrays[0].name, arrays[1].name),
                   .notes = {{arrays[1].where, "the same memory"}}};
  }

  std::optional<Finding> loose_guard() const {
    const Finding* fault = first(FindingKind::out_of_bounds);
    const auto guard = fault != nullptr ? code_.loose_guard_above(fault->where) : std::nullopt;
    if (!guard) return std::nullopt;
    return Finding{.kind = fault->kind,
                   .where = *guard,
                   .message = "this guard lets a thread through when only one of its two indices is in range",
                   .cure = "Both must be: work if (a < A && b < B), or return if (a >= A || b >= B)."};
  }

  std::optional<Finding> unfilled_edge() const {
    const Finding* read = first(FindingKind::uninitialized_read, is_in_shared_memory);
    if (read == nullptr || first(FindingKind::race) != nullptr) return std::nullopt;
    const std::string_view array = toolchain::between(read->message, " memory ", "[");
    const auto store = code_.guarded_store(array, read->where);
    if (!store || read->severity != Severity::error) return std::nullopt;
    return Finding{
        .kind = read->kind,
        .where = *store,
        .message =
            fmt::format("a condition skips this store for some elements of {}, which are read later", array),
        .cure =
            "Shared memory starts with garbage. Give those elements a value too: past the edge of the data, "
            "add an else that stores zero."};
  }
};

}  // namespace

bool tells_of_leavers(const Finding& finding) {
  return toolchain::contains(finding.message, "left the kernel");
}

Finding leaving_early(const Code& code, const Finding& leavers, std::string_view undone) {
  const auto exit = code.return_above(leavers.where);
  return {
      .kind = FindingKind::barrier_divergence,
      .where = exit.value_or(leavers.where),
      .message = fmt::format("some threads {} before they have {}",
                             exit ? "return here" : "skip this barrier, and leave", undone),
      .cure =
          "Let every thread do its part with shared memory and reach each __syncthreads(). Guard only what "
          "would lie past the edge: skip such a store or atomic, and take zero in place of such a term of a "
          "sum."};
}

std::optional<Finding> cause_in_kernels(const FailedCall& call) { return KernelRules(call).find(); }

}  // namespace warpgrade::judge
