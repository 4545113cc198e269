#include "toolchain/record.hpp"

#include <nlohmann/json.hpp>

namespace warpgrade::toolchain {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MainLoop, loads, waits, has_barrier, instructions, uniform_instructions,
                                   uniform_multiplications)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(KernelResources, registers, spill_bytes, stack_bytes, main_loop)

std::string to_record(const Build& build) {
  nlohmann::json record;
  record["findings"] = build.findings;
  record["diagnostics"] = build.diagnostics;
  record["cpu_program"] = build.cpu_program.string();
  record["gpu_program"] = build.gpu_program.string();
  record["ptx"] = build.ptx.string();
  record["source_root"] = build.source_root;
  record["kernels"] = build.kernels;
  record["creates_streams"] = build.creates_streams;
  record["drops_result"] = build.drops_result;
  record["unbuilt_sources"] = build.unbuilt_sources;
  if (build.staff_error)
    record["staff_error"] = Finding{.where = build.staff_error->where, .message = build.staff_error->text};
  return record.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<Build> from_record(const std::string& record) try {
  const auto json = nlohmann::json::parse(record);
  std::optional<Note> staff_error;
  if (json.contains("staff_error")) {
    const Finding error = json.at("staff_error");
    staff_error = {error.where, error.message};
  }
  return Build{.findings = json.at("findings"),
               .diagnostics = json.at("diagnostics"),
               .cpu_program = json.at("cpu_program").get<std::string>(),
               .gpu_program = json.at("gpu_program").get<std::string>(),
               .ptx = json.at("ptx").get<std::string>(),
               .source_root = json.at("source_root"),
               .kernels = json.at("kernels"),
               .creates_streams = json.at("creates_streams"),
               .drops_result = json.at("drops_result"),
               .staff_error = staff_error,
               .unbuilt_sources = json.at("unbuilt_sources")};
} catch (const nlohmann::json::exception&) {
  return std::nullopt;
}

}  // namespace warpgrade::toolchain
