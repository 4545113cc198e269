#include "cpu_device/model/gpu.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "common/grader_error.hpp"

namespace warpgrade::model {
namespace {

constexpr std::pair<std::string_view, std::string_view> gpu_files[] = {
#include "gpu_files.inc"
};

using Field = std::pair<const char*, double Gpu::*>;

constexpr Field gpu_fields[] = {
    {"multiprocessors", &Gpu::multiprocessors},
    {"max_warps", &Gpu::max_warps},
    {"max_blocks", &Gpu::max_blocks},
    {"registers", &Gpu::registers},
    {"shared_bytes", &Gpu::shared_bytes},
    {"l2_bytes", &Gpu::l2_bytes},
    {"schedulers", &Gpu::schedulers},
    {"fp32_per_cycle", &Gpu::fp32_per_cycle},
    {"integer_per_cycle", &Gpu::integer_per_cycle},
    {"fp64_per_cycle", &Gpu::fp64_per_cycle},
    {"special_per_cycle", &Gpu::special_per_cycle},
    {"l2_port_bytes_per_cycle", &Gpu::l2_port_bytes_per_cycle},
    {"megahertz", &Gpu::megahertz},
    {"first_launch_microseconds", &Gpu::first_launch_microseconds},
    {"next_launch_microseconds", &Gpu::next_launch_microseconds},
    {"block_start_cycles", &Gpu::block_start_cycles},
    {"l2_gigabytes_per_second", &Gpu::l2_gigabytes_per_second},
    {"dram_gigabytes_per_second", &Gpu::dram_gigabytes_per_second},
    {"l1_latency", &Gpu::l1_latency},
    {"l2_latency", &Gpu::l2_latency},
    {"dram_latency", &Gpu::dram_latency},
    {"tensor_multiply_adds_per_cycle", &Gpu::tensor_multiply_adds_per_cycle},
    {"l2_write_sectors_per_cycle", &Gpu::l2_write_sectors_per_cycle},
    {"atomic_turn_cycles", &Gpu::atomic_turn_cycles},
    {"float_atomic_turn_cycles", &Gpu::float_atomic_turn_cycles},
    {"host_link_gigabytes_per_second", &Gpu::host_link_gigabytes_per_second},
    {"pageable_copy_gigabytes_per_second", &Gpu::pageable_copy_gigabytes_per_second},
    {"host_yardstick_milliseconds", &Gpu::host_yardstick_milliseconds},
    {"print_warp_microseconds", &Gpu::print_warp_microseconds},
    {"print_thread_microseconds", &Gpu::print_thread_microseconds},
};

constexpr Field fitted_fields[] = {
    {"registers_for_loads", &Gpu::registers_for_loads},
    {"fewer_waits_exponent", &Gpu::fewer_waits_exponent},
    {"l1_fill_cycles", &Gpu::l1_fill_cycles},
    {"l1_lines_per_cycle", &Gpu::l1_lines_per_cycle},
    {"l2_unmerged_share", &Gpu::l2_unmerged_share},
    {"l2_write_line_cost", &Gpu::l2_write_line_cost},
    {"l2_write_sector_cost", &Gpu::l2_write_sector_cost},
    {"split_sector_cost", &Gpu::split_sector_cost},
    {"split_line_cost", &Gpu::split_line_cost},
    {"uniform_cycles", &Gpu::uniform_cycles},
    {"spills_in_loop", &Gpu::spills_in_loop},
    {"misses_in_step", &Gpu::misses_in_step},
    {"leader_exponent", &Gpu::leader_exponent},
    {"issue_share", &Gpu::issue_share},
    {"atomic_slices", &Gpu::atomic_slices},
    {"launch_gap_microseconds", &Gpu::launch_gap_microseconds},
    {"barrier_latency", &Gpu::barrier_latency},
    {"core_overlap", &Gpu::core_overlap},
    {"memory_overlap", &Gpu::memory_overlap},
    {"phase_overlap", &Gpu::phase_overlap},
    {"block_overlap", &Gpu::block_overlap},
    {"block_overlap_growth", &Gpu::block_overlap_growth},
    {"copy_overlap", &Gpu::copy_overlap},
};

std::string_view description_of(std::string_view name) {
  std::string known;
  for (const auto& [file_name, json] : gpu_files) {
    if (file_name == name) return json;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", file_name);
  }
  throw GraderError(fmt::format("the model knows no GPU \"{}\"; it has {}", name, known));
}

// A description may leave out what says more of the host, the driver or the model than of the GPU.
void add_usual_values(nlohmann::json& file) {
  const auto usual = nlohmann::json::parse(description_of("h100"));
  for (const char* key :
       {"host_yardstick_milliseconds", "print_warp_microseconds", "print_thread_microseconds", "calls"})
    file.emplace(key, usual.at(key));
  for (const auto& [key, field] : fitted_fields) file.emplace(key, usual.at(key));
}

}  // namespace

Gpu parse_gpu(std::string_view json) {
  auto file = nlohmann::json::parse(json, nullptr, false);
  if (!file.is_object() || !file.contains("format") || file["format"] != 1)
    throw GraderError("a GPU description must be a JSON object with \"format\": 1");
  if (!file.contains("name") || !file["name"].is_string())
    throw GraderError("a GPU description needs a \"name\"");

  add_usual_values(file);
  Gpu gpu{.name = file["name"].get<std::string>()};
  if (file["architecture"].is_number_integer()) gpu.architecture = file["architecture"].get<int>();
  try {
    file["calls"].get_to(gpu.calls);
  } catch (const nlohmann::json::exception&) {
    throw GraderError(
        fmt::format("the description of the {} needs two numbers for each of its \"calls\"", gpu.name));
  }
  std::vector<Field> fields(std::begin(gpu_fields), std::end(gpu_fields));
  fields.insert(fields.end(), std::begin(fitted_fields), std::end(fitted_fields));
  for (const auto& [key, field] : fields) {
    if (file.contains(key) && file[key].is_number()) gpu.*field = file[key].get<double>();
    if (gpu.*field <= 0)
      throw GraderError(
          fmt::format("the description of the {} needs a positive number as \"{}\"", gpu.name, key));
  }
  return gpu;
}

Gpu gpu_named(std::string_view name) { return parse_gpu(description_of(name)); }

}  // namespace warpgrade::model
