// judge/task: reads and checks an assignment's descriptions, and finds each task's files in a submission. It
// runs no code. It may use the arrays of values/, the toolchain, the harness's limits and the CPU device's
// descriptions of targets and counters.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include <set>
#include "common/finding.hpp"
#include "judge/task/array.hpp"
#include "judge/task/element_type.hpp"
#include "judge/task/expression.hpp"

namespace warpgrade::judge {

struct ValueRange {
  double low = 0;
  double high = 0;
};

struct ScalarRange {
  long double low = 0;
  long double high = 0;

  bool operator==(const ScalarRange&) const = default;
};

struct Tolerance {
  Expression relative;
  Expression absolute;
  Expression outliers;  // How many elements may lie outside it.
  std::vector<Precision> rejects;
};

struct Argument {
  enum class Role { scalar, input, output, inout };

  std::string name;
  Role role = Role::scalar;
  ElementType type = ElementType::int32;
  std::string spelling;  // Of the type, in CUDA source.
  bool is_passed =
      true;  // If not, it is the function's value, or a scalar for the cases and the oracle alone.

  // Scalars.
  ScalarRange limits;
  double multiple_of = 0;
  bool power_of_two = false;
  std::vector<std::string> choices;

  // Buffers.
  std::vector<Expression> shape;
  std::optional<Expression> capacity;
  ValueRange values;
  bool on_device = true;
  bool may_change = false;
  bool is_partial = false;  // Its answer may end early.
  std::optional<Tolerance> tolerance;

  bool is_buffer() const { return role != Role::scalar; }
  bool is_read() const { return role == Role::input || role == Role::inout; }
  bool is_compared() const { return role == Role::output || role == Role::inout; }
  bool must_not_change() const { return role == Role::input && !may_change; }
  bool is_returned() const { return is_buffer() && !is_passed; }
  bool is_bool() const { return spelling == "bool"; }
  ScalarRange range_of_type() const;
  // Under which a case, a file or an oracle gives its answer. Its own name stands for the input, if it is
  // one.
  std::string answer_name() const { return is_read() ? "expected_" + name : name; }
  std::string text_of(long double scalar) const;

  // Why a scalar may not have that value; empty if it may.
  std::string why_invalid(long double value) const;
  // Throws std::invalid_argument unless every dimension is a whole number and the buffer is of a sane size.
  std::vector<long> dimensions(const Scalars& scalars) const;
  long elements(const Scalars& scalars) const;
  std::size_t buffer_bytes(const Scalars& scalars) const;
};

// What a case spells out, or names files for.
struct Contents {
  Arrays arrays;
  std::map<std::string, std::filesystem::path> files;

  bool empty() const { return arrays.empty() && files.empty(); }
};

struct Case {
  std::string name;
  Scalars scalars;                // The inputs may settle those that it leaves out.
  std::filesystem::path data;     // Gives the scalars and inputs instead, and an .npz file the answers too.
  Contents given;                 // By argument; for a program "stdin", and files by their names.
  Contents expected;              // The same for answers, with "stdout".
  std::vector<std::string> args;  // A program's command line.
  bool is_of_program = false;
  std::map<std::string, ValueRange> values;
  std::optional<Scalars> large;
  double points = 0;
  int calls = 1;
  bool judges_rules = false;
  bool hidden = false;
  bool shows_values = false;

  bool is_random() const { return data.empty() && given.empty(); }
  bool names_npz_file() const { return data.extension() == ".npz"; }
  // The same kind of inputs at other scalars, for which only the oracle has answers.
  Case resized(std::string new_name, Scalars other) const;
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

// One timed workload.
struct Timed {
  std::size_t number = 0;  // Its place among the task's.
  Case at;
  std::optional<Scalars> smaller;  // Is checked in place of `at`, when the CPU device does not run that.
  Curve curve;
  double points = 0;
  double peak_work = 0;
  std::filesystem::path vendor;

  // For the names of seeds and kept results.
  std::string suffix() const { return number == 0 ? "" : "/" + std::to_string(number); }
};

struct DataFormat {
  std::vector<std::size_t> fields;  // Indices of arguments, scalars first.
  std::optional<ValueRange> values;
};

// The least that a solution must do, in a unit of the task's choosing.
struct Work {
  Expression amount;
  std::string unit = "multiply_adds";
  double peak = 0;  // The most that a multiprocessor could do in a clock; zero if it is not known.
};

// How one of a program's outputs is compared.
struct ProgramOutput {
  std::optional<ElementType> type;  // Of a file that is nothing but such numbers.
  std::vector<std::string> ignored_lines;
  std::vector<std::string> exact_lines;  // Of the answer. No tolerance applies to their numbers.
  std::optional<Tolerance> tolerance;
};

// What a fault costs.
struct Policy {
  std::set<FindingKind> advice;
  double rule_cost = 1;           // The share of the task's points.
  double share_with_finding = 0;  // What a case keeps when its numbers are right all the same.
};

// A program's scalar that no case gives: the size of its standard input and its files.
inline constexpr const char* input_bytes = "input_bytes";

struct Task {
  std::string name;
  std::string title;
  bool is_program = false;
  std::string file;
  std::vector<std::string> sources;  // The student's other files, from the folder of the first.
  bool shares_file = false;          // With another task.
  std::string function;
  std::string stated_signature;
  std::string prelude;
  std::map<std::string, int> lines;  // In task.toml, of the keys that a build can find fault with.
  // The staff's files, by the names under which they lie beside the student's. The driver is among them.
  std::map<std::string, std::filesystem::path> provided;
  std::string driver;
  bool has_timed_part = false;
  std::vector<std::string> flags;
  std::string stub_fingerprint;
  std::filesystem::path folder;
  std::filesystem::path solution_folder;
  std::filesystem::path oracle;  // Empty if all answers are given.
  std::vector<Argument> arguments;
  std::vector<Case> cases;  // Hidden ones last, and only where the course folder has them.
  std::vector<Rule> rules;
  Tolerance tolerance;
  std::map<std::string, ProgramOutput> outputs;
  Policy policy;
  Work declared_work;
  std::optional<Expression> instruction_budget;
  std::optional<DataFormat> data;
  std::vector<Timed> timed;
  double public_points = 0;
  double hidden_points = 0;
  std::string key;  // Digest of all that the assignment contributes to its grade.

  double runtime_points() const;
  double max_score() const { return public_points + hidden_points + runtime_points(); }
  std::optional<std::size_t> index_of(std::string_view argument) const;
  std::filesystem::path solution() const { return solution_folder / file; }
  std::filesystem::path course_folder() const { return folder.parent_path().parent_path(); }
  std::filesystem::path stub_folder() const { return course_folder() / "student"; }
  // A file as the staff know it: from the course folder.
  std::string shown(const std::filesystem::path& path) const {
    return path.lexically_relative(course_folder());
  }
  bool has_numpy_oracle() const { return oracle.extension() == ".py"; }
  bool has_host_buffers() const;
  bool has_real_outputs() const;
  // Allocation and transfers are then no part of the time.
  bool has_free_transfers() const { return has_host_buffers() && !has_timed_part; }
  const Tolerance& tolerance_of(const Argument& output) const;
  // Whether the scalar is passed, or named in an expression. Any other serves only to make inputs.
  bool depends_on(const Argument& scalar) const;
  bool has_choices() const;
  // Whether all sizes are known. A case may leave some to its inputs.
  bool is_complete(const Scalars& scalars) const;
  // Zero if the work is declared in another unit.
  double multiply_adds(const Scalars& scalars) const;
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
  // For telling larger sizes from smaller ones: the declared work, or else the elements.
  double work(const Scalars& scalars) const;
  // Over the buffers for which `which` holds, such as &Argument::is_read. A program's input counts as one.
  std::uint64_t elements(bool (Argument::*which)() const, const Scalars& scalars) const;
  std::uint64_t bytes(bool (Argument::*which)() const, const Scalars& scalars) const;
};

}  // namespace warpgrade::judge
