// common: findings, files, digests, tokens and harmless text, which every other folder may use. It uses none
// of them.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpgrade {

enum class FindingKind {
  mismatch,
  unwritten_output,
  out_of_bounds,
  misaligned,
  use_after_free,
  host_pointer,
  device_pointer_on_host,
  input_modified,
  race,
  crash,
  early_exit,
  uninitialized_read,
  bad_launch,
  barrier_divergence,
  compile,
  timeout,
  forbidden_library,
  host_compute,
  missing_instruction,
  leak,
  api_error,
  performance,
  unsupported,  // The CPU device lacks something, so the fault is ours.
};

enum class Severity { error, advice };

// Whose fault a finding in the staff's code is.
enum class Blame { unsettled, staff, submission };

struct SourceLocation {
  std::string file;  // Relative to the submission; empty when unknown.
  int line = 0;
  auto operator<=>(const SourceLocation&) const = default;
};

// A line that takes part in a finding, such as one side of a race.
struct Note {
  SourceLocation where;
  std::string text;
};

// The device memory that a finding is about.
struct Place {
  std::uint64_t allocation = 0;  // Its address; zero for shared memory.
  std::uint64_t bytes = 0;       // The size of the allocation or array; zero if there is none.
  std::int64_t offset = 0;
  std::uint32_t element_bytes = 0;
  bool by_first_thread = false;
};

struct Finding {
  FindingKind kind = FindingKind::crash;
  Severity severity = Severity::error;
  SourceLocation where;
  std::string message;
  std::string cure;
  std::vector<Note> notes;
  // Code addresses in the student's program, innermost first, when the cause lies in host code.
  std::vector<std::uint64_t> host_stack;
  std::vector<std::uint64_t> allocation_stack;  // The same for the call that allocated `place`.
  Place place;
  bool is_cause = false;  // It explains the call's errors. As advice, it has no say in the verdict.
  Blame blame = Blame::unsettled;
};

std::string_view name(FindingKind kind);
std::optional<FindingKind> finding_kind_named(std::string_view name);

bool has_error(const std::vector<Finding>& findings);
bool has_kind(const std::vector<Finding>& findings, FindingKind kind);

void to_json(nlohmann::json& json, const Finding& finding);
void from_json(const nlohmann::json& json, Finding& finding);

}  // namespace warpgrade
