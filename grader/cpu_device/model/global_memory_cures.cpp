// Cures for accesses that touch more sectors than they need.
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "cpu_device/model/cures.hpp"

namespace warpgrade::model {
namespace {

bool is_scattered(const InstructionProfile& it) {
  // Twice the sectors, less a margin for warps at an edge.
  constexpr double least_waste = 1.9;
  // The lanes have no say in how a fragment is laid out.
  return it.traffic.space == Space::global && !is_atomic(it) &&
         !it.form.is(Opcode::wmma_load, Opcode::wmma_store) &&
         ratio_of(it.traffic.sectors, fewest_sectors(it.traffic)) >= least_waste;
}

std::string sectors_wasted(const LaunchProfile& launch, const InstructionProfile& it) {
  return fmt::format("touches {:.0f} sectors of {} per {} where {:.0f} would do",
                     ratio_of(it.traffic.sectors, it.traffic.requests), array_name(launch, it),
                     is_store(it) ? "store" : "load",
                     ratio_of(fewest_sectors(it.traffic), it.traffic.requests));
}

// The example's lanes in a block of that width, with these steps between neighbouring threads.
Request laid_out(const InstructionProfile& it, std::uint32_t width, std::int64_t across, std::int64_t down) {
  constexpr std::uint64_t clear_of_zero = std::uint64_t{1} << 40;
  Request request = example_of(it);
  const std::uint64_t first = clear_of_zero + request.addresses[0];
  for (std::uint32_t lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = first + lane % width * across + lane / width * down;
  return request;
}

// Only then can the pattern be told for other arrangements of the threads.
bool follows_thread_index(const InstructionProfile& it, std::uint32_t width) {
  const Request example = example_of(it);
  const Request even = laid_out(it, width, step_in_x(it), it.traffic.example.step_in_y);
  for (const std::uint32_t lane : cpu_device::Lanes(example.lanes)) {
    if (even.addresses[lane] - even.addresses[0] != example.addresses[lane] - example.addresses[0])
      return false;
  }
  return (example.lanes & 1) != 0 && it.traffic.batches_in_flight == 0;
}

void rearrange_threads(LaunchProfile& launch, bool swaps, std::uint32_t width) {
  const std::uint32_t old_width = launch.block[0];
  for (InstructionProfile& it : launch.instructions) {
    if (!follows_thread_index(it, old_width) || it.traffic.space == Space::local) continue;
    std::int64_t across = step_in_x(it);
    std::int64_t down = it.traffic.example.step_in_y;
    if (swaps) std::swap(across, down);
    // A wider and flatter block fetches more of what goes with x, and less of what goes with y.
    const double wider = ratio_of(width, old_width);
    it.traffic.new_sectors = scaled(it.traffic.new_sectors, down == 0 ? wider : across == 0 ? 1 / wider : 1);
    reshape(it, laid_out(it, width, across, down));
  }
}

void add_rearrangements(const LaunchProfile& launch, const InstructionProfile& worst, Cures& cures) {
  const auto [width, height, depth] = launch.block;
  const bool has_tiles = launch.shared_bytes > 0;
  const bool can_swap = height > 1 && (!has_tiles || width == height);
  const bool can_widen = !has_tiles && height > 1 && width < warp_size && width * height >= warp_size;
  const auto add = [&](bool swaps, std::uint32_t new_width, std::string remedy, double share) {
    cures.push_back({"sectors " + array_name(launch, worst), worst.where, sectors_wasted(launch, worst),
                     std::move(remedy), [=](Variant& it) { rearrange_threads(it.launch, swaps, new_width); },
                     share});
  };
  const std::string shape = fmt::format("as in dim3(32, {})", std::max(1U, width * height / warp_size));
  const std::string swap =
      "Let neighbouring threads touch neighbouring addresses: swap the roles of x and y, in the kernel and "
      "in the grid";
  if (can_swap) add(true, width, swap + ".", 1);
  if (can_widen)
    add(false, warp_size, "Make the block 32 wide, " + shape + ", so that a warp stays in one row.", 1);
  constexpr double share_for_both = 0.98;  // One change wins where the second adds little.
  if (can_swap && can_widen)
    add(true, warp_size, swap + ", and make the block 32 wide, " + shape + ".", share_for_both);
}

// Each thread takes a few neighbouring elements, one instruction at a time.
void add_wide_access(const LaunchProfile& launch, const Group& group, Cures& cures) {
  constexpr std::int64_t widest = 16;
  const InstructionProfile& worst = launch.instructions[group[0]];
  const std::int64_t step = step_in_x(worst);
  const std::int64_t bytes = worst.traffic.example.bytes;
  const auto is_next = [&](std::size_t index) {
    const InstructionProfile& other = launch.instructions[index];
    return other.warps == worst.warps && is_store(other) == is_store(worst) &&
           std::abs(std::int64_t{other.traffic.example.offsets[0]} - worst.traffic.example.offsets[0]) ==
               bytes;
  };
  if (bytes == 0 || step <= bytes || !std::has_single_bit<std::uint64_t>(step) || step > 4 * widest ||
      std::ranges::none_of(group, is_next))
    return;
  const auto wide = static_cast<std::uint32_t>(std::min(step, widest));
  const std::int64_t count = wide / bytes;
  if (count < 2) return;
  const std::string name = array_name(launch, worst);
  cures.push_back(
      {"sectors " + name, worst.where,
       fmt::format("has neighbouring threads {} {} {} elements apart", is_store(worst) ? "write" : "read",
                   name, step / bytes),
       fmt::format("{} {} neighbouring elements at once, through a vector type such as {}{}; the address "
                   "must be a multiple of {} bytes.{}",
                   is_store(worst) ? "Store" : "Load", count, worst.form.type().is_float() ? "float" : "int",
                   wide / 4, wide,
                   is_store(worst)
                       ? ""
                       : " If you only need their sum, add them up first, in a kernel of their own."),
       [=](Variant& it) {
         for (const std::size_t index : group) {
           InstructionProfile& access = it.launch.instructions[index];
           if (step_in_x(access) != step) continue;
           Request joined = example_of(access);
           joined.bytes = wide;
           for (std::uint64_t& address : joined.addresses) address -= address % wide;
           const std::uint64_t fetched = access.traffic.new_sectors;
           reshape(access, joined, 1.0 / static_cast<double>(count));
           access.traffic.new_sectors = fetched;
         }
       }});
}

void add_tile_for_order(const LaunchProfile& launch, const Group& group, Cures& cures) {
  const InstructionProfile& worst = launch.instructions[group[0]];
  const std::string name = array_name(launch, worst);
  constexpr double share_of_gain = 0.7;  // The tile's barrier and indices are not in the what-if.
  if (std::abs(step_in_x(worst)) <= static_cast<std::int64_t>(sector_bytes)) return;
  cures.push_back(
      {"sectors " + name, worst.where, sectors_wasted(launch, worst),
       fmt::format(
           "Let neighbouring threads touch neighbouring elements of {0}, with threadIdx.x in its last index. "
           "If another array needs the other order, pass {0} through a tile in shared memory.",
           name),
       [=](Variant& it) {
         for (const std::size_t index : group) {
           Traffic& traffic = it.launch.instructions[index].traffic;
           traffic.sectors = fewest_sectors(traffic);
           traffic.new_sectors = std::min(traffic.new_sectors, traffic.sectors);
           traffic.cache_lines = traffic.ideal_wavefronts;
           traffic.wavefronts = 3 * traffic.ideal_wavefronts;  // With the tile's store and load.
         }
       },
       share_of_gain});
}

}  // namespace

void add_global_memory_cures(const Variant& kernel, Cures& cures) {
  const LaunchProfile& launch = kernel.launch;
  const std::vector<Group> groups = groups_by_array(launch, is_scattered);
  for (const Group& group : groups) {
    add_wide_access(launch, group, cures);
    add_tile_for_order(launch, group, cures);
  }
  if (groups.empty()) return;
  const InstructionProfile& worst = launch.instructions[groups[0][0]];
  if (follows_thread_index(worst, launch.block[0])) add_rearrangements(launch, worst, cures);
}

}  // namespace warpgrade::model
