// judge/values: makes a case's inputs, gets the oracle's answers and compares outputs with them. It runs no
// student code. It may use task/, the deadline in context/, the harness's poison byte, the toolchain and the
// sandbox.
#pragma once

#include <memory>

#include "judge/values/inputs.hpp"
#include "judge/values/product.hpp"

namespace warpgrade::judge {

// Where each argument's buffer lies after a call; null for scalars.
using Outputs = std::vector<const std::byte*>;

// What one output must hold: a product, or its elements, or nothing if the task compares it itself.
struct Answer {
  std::optional<Product> product;
  std::optional<Memory> elements;  // Doubles, or an integer output's own type.
  Memory scales;
  std::optional<Memory> packed;  // In place of the others: see answer_runs.hpp.
  std::string ignored;           // As in an Array.
};

struct Answers {
  std::vector<Answer> by_argument;
  std::vector<Memory> scratch;  // Products may refer to it.
  Arrays texts;                 // Of a program: "stdout", and files by their names.
};

// The answers among `arrays`, which go by their answer names. Throws std::invalid_argument.
void add_answers(const Task& task, const Scalars& scalars, Arrays arrays, Answers& answers);

// An oracle's file, in either language. What goes wrong in it is a GraderError with its file and line.
class OracleCode {
 public:
  virtual ~OracleCode() = default;

  // Whether the inputs are more than independent random values.
  virtual bool shapes_inputs() const = 0;
  virtual bool compares() const = 0;
  // Any of a random case's inputs and missing scalars.
  virtual Arrays make_inputs(const Case& /*graded*/, std::uint64_t /*seed*/) const { return {}; }
  virtual void prepare(Inputs& /*inputs*/) const {}
  virtual Answers answer(const Inputs& inputs) const = 0;
  // The first complaint of the task's own comparison. A program has `written` texts in place of outputs.
  virtual std::optional<std::string> compare(const Inputs& inputs, const Outputs& outputs,
                                             const Arrays& written) const = 0;
};

class NumpyProcess;

// Where a task's inputs and answers come from: its cases, their files, and its oracle if it has one.
class Oracle {
 public:
  // `numpy` reads .npz files.
  Oracle(const Task& task, std::shared_ptr<const OracleCode> code, std::shared_ptr<NumpyProcess> numpy = {})
      : task_(task), code_(std::move(code)), numpy_(std::move(numpy)) {}

  const Task& task() const { return task_; }
  bool prepares_inputs() const { return code_ && code_->shapes_inputs(); }
  bool has_code() const { return code_ != nullptr; }

  Inputs inputs_of(const Case& graded, std::uint64_t seed, unsigned threads) const;
  void prepare(Inputs& inputs) const;
  Answers answer(const Inputs& inputs) const;
  std::optional<std::string> compare(const Inputs& inputs, const Outputs& outputs,
                                     const Arrays& written = {}) const;

 private:
  Inputs invocation_of(const Case& graded, Arrays made) const;
  std::string lack_in(const Answers& answers) const;

  const Task& task_;
  std::shared_ptr<const OracleCode> code_;
  std::shared_ptr<NumpyProcess> numpy_;
};

}  // namespace warpgrade::judge
