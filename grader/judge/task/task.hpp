#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/finding.hpp"
#include "judge/task/element_type.hpp"
#include "judge/task/expression.hpp"

namespace warpgrade::judge {

struct ValueRange {
  double low = 0;
  double high = 0;
};

struct Argument {
  enum class Role { scalar, input, output, inout };

  std::string name;
  Role role = Role::scalar;
  ElementType type = ElementType::int32;
  std::string spelling;  // Of the type, in CUDA source.

  // Scalars.
  ValueRange limits;
  double multiple_of = 0;
  bool power_of_two = false;
  std::vector<std::string> choices;

  // Buffers.
  std::vector<Expression> shape;
  std::optional<Expression> capacity;
  ValueRange values;
  bool on_device = true;
  bool may_change = false;

  bool is_buffer() const { return role != Role::scalar; }
  bool is_read() const { return role == Role::input || role == Role::inout; }
  bool is_compared() const { return role == Role::output || role == Role::inout; }
  bool must_not_change() const { return role == Role::input && !may_change; }

  // Why a scalar may not have that value; empty if it may.
  std::string objection(double value) const;
  // Throws std::invalid_argument unless every dimension is a whole number and the buffer is of a sane size.
  std::vector<long> dimensions(const Scalars& scalars) const;
  long elements(const Scalars& scalars) const;
  std::size_t buffer_bytes(const Scalars& scalars) const;
};

struct Case {
  std::string name;
  Scalars scalars;
  std::filesystem::path data;  // Gives the scalars and inputs instead.
  std::map<std::string, ValueRange> values;
  std::optional<Scalars> large;
  double points = 0;
  int calls = 1;
  bool judges_rules = false;
  bool hidden = false;
  bool shows_values = false;
};

struct Rule {
  FindingKind kind = FindingKind::missing_instruction;
  std::string demand;
  std::string cure;
  std::optional<Expression> measure;
  std::optional<Expression> at_least;
  std::optional<Expression> at_most;
  std::vector<std::string> instructions;
};

// Full marks up to one ratio of times, none from the other on, and a straight line in the logarithm between.
struct Curve {
  double full_marks_ratio = 1.2;
  double zero_marks_ratio = 20;

  double share_at(double ratio) const;
};

inline constexpr double usual_peak_multiply_adds = 2048;

struct Timed {
  Scalars at;
  std::optional<Scalars> smaller;  // Is checked in place of `at`, when the CPU device does not run that.
  Curve curve;
  double points = 0;
  double peak_multiply_adds = 0;
  std::filesystem::path vendor;
};

struct DataFormat {
  std::vector<std::size_t> fields;  // Indices of arguments, scalars first.
  std::optional<ValueRange> values;
};

struct Tolerance {
  Expression relative;
  Expression absolute;
  std::vector<Precision> rejects;
};

struct Task {
  std::string name;
  std::string title;
  std::string file;
  std::string function;
  std::string prelude;
  std::string stub_fingerprint;
  std::filesystem::path folder;
  std::filesystem::path oracle;
  std::vector<Argument> arguments;
  std::vector<Case> cases;  // Hidden ones last, and only where the course folder has them.
  std::vector<Rule> rules;
  Tolerance tolerance;
  Expression multiply_adds;
  std::optional<Expression> instruction_budget;
  std::optional<DataFormat> data;
  std::optional<Timed> timed;
  double public_points = 0;
  double hidden_points = 0;
  std::string key;  // Digest of all that the assignment contributes to its grade.

  double max_score() const { return public_points + hidden_points + (timed ? timed->points : 0); }
  std::optional<std::size_t> index_of(std::string_view argument) const;
  std::filesystem::path solution() const { return folder / file; }
  bool has_host_buffers() const;
  bool has_real_outputs() const;
  std::string signature() const;
  // Defines warpgrade_call, through which the harness calls the function.
  std::string adapter_source() const;
  // Such as "67x45x131" or "N=64".
  std::string size_name(const Scalars& scalars) const;
  // In warp instructions: the task's own, or else the usual one.
  std::uint64_t budget(const Scalars& scalars) const;
  std::uint64_t usual_budget(const Scalars& scalars) const;
  // Whether a call would take the CPU device minutes, or a laptop's memory.
  bool is_too_large_for_cpu(const Scalars& scalars) const;
  // For telling larger sizes from smaller ones: the multiply-adds, or else the elements.
  double work(const Scalars& scalars) const;
  // Over the buffers for which `which` holds, such as &Argument::is_read.
  std::uint64_t elements(bool (Argument::*which)() const, const Scalars& scalars) const;
  std::uint64_t bytes(bool (Argument::*which)() const, const Scalars& scalars) const;
};

}  // namespace warpgrade::judge
