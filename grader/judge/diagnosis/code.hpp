#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "common/finding.hpp"
#include "common/tokens.hpp"
#include "judge/task/expression.hpp"

namespace warpgrade::judge {

// What a submission's text says that its PTX does not. It only ever words a finding, and decides nothing.
class Code {
 public:
  struct Name {
    std::string name;
    SourceLocation where;
  };

  struct Parameter {
    std::string name;
    bool is_pointer = false;
  };

  // `texts` must outlive it.
  explicit Code(const std::map<std::string, std::string>& texts);

  bool mentions(std::string_view name) const;
  // Whether that line's function uses the name, there or above.
  bool is_used_at(std::string_view name, const SourceLocation& where) const;
  bool is_named_at(std::string_view name, const SourceLocation& where) const;
  // Whether that line names the array once, so that its read and its write are of one element.
  bool updates_in_place(std::string_view array, const SourceLocation& where) const;
  // Whether both lines index arrays, and no name is among those of both.
  bool index_different_arrays(const SourceLocation& one, const SourceLocation& other) const;
  // Whether nothing on that line, or in the definitions of its names, hints at the size of an element.
  bool lacks_element_size_at(const SourceLocation& where) const;
  // A loop such as `for (k = 0; k <= n; ...)` whose counter that line uses.
  std::optional<SourceLocation> inclusive_loop_above(const SourceLocation& where) const;
  // Whether an `if` or a `?` of its function decides that the line runs.
  bool has_condition_at(const SourceLocation& where) const;
  // Whether that line lies in a __device__ function, whose callers may have conditions of their own.
  bool is_in_helper(const SourceLocation& where) const;
  // Where that line's function first uses threadIdx.y, unless it adapts to the block through blockDim.
  std::optional<SourceLocation> need_of_second_dimension(const SourceLocation& where) const;
  // The nearest one above that line, within its function.
  std::optional<SourceLocation> return_above(const SourceLocation& where) const;
  // A pointer that this line's function declares above it, and never gives a value.
  std::optional<Name> unset_pointer_above(const SourceLocation& where) const;
  // An `if` above that line which lets a thread in when one of its two indices is in range.
  std::optional<SourceLocation> loose_guard_above(const SourceLocation& where) const;
  // The only store into that array in this line's function, if it stands under an `if`.
  std::optional<SourceLocation> guarded_store(std::string_view array, const SourceLocation& where) const;
  // Two `extern __shared__` arrays that one function uses, or two pointers to the start of one, unless it
  // moves one of them by an offset.
  std::vector<Name> overlapping_dynamic_arrays() const;
  // Of an array that this line's function declares; empty unless all its sides are known.
  std::vector<long> declared_shape(std::string_view array, const SourceLocation& where) const;
  // Nameless if that kernel is not found. Its name may have scopes and template arguments.
  Parameter parameter(std::string_view kernel, std::size_t index) const;

 private:
  using Tokens = std::span<const Token>;

  struct File {
    std::vector<Token> tokens;
    std::vector<Tokens> functions;  // The braces of each function that runs on the device.
    std::vector<Tokens> heads;      // What comes before them.
  };

  void note_constants(Tokens tokens);
  std::optional<double> value_of(Tokens tokens) const;
  bool is_offset(std::string_view array, Tokens function) const;
  Tokens line_at(const SourceLocation& where) const;
  Tokens function_at(const SourceLocation& where) const;

  std::map<std::string, File> files_;
  Scalars constants_;
};

}  // namespace warpgrade::judge
