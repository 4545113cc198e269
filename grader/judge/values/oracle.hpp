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
};

struct Answers {
  std::vector<Answer> by_argument;
  std::vector<Memory> scratch;  // Products may refer to it.
};

struct Rejection {
  std::size_t argument;
  long index;
  std::string reason;
};

// A task's oracle, loaded from its plug-in. What goes wrong in it is a GraderError.
class Oracle {
 public:
  using Entry = void (*)(Call&);

  Oracle(const Task& task, const std::filesystem::path& plugin);
  Oracle(const Task& task, Entry oracle) : task_(task), oracle_(oracle) {}

  const Task& task() const { return task_; }
  bool prepares_inputs() const { return prepare_ != nullptr; }
  void prepare(Inputs& inputs) const;
  Answers answer(const Inputs& inputs) const;
  // The first complaint of the task's own comparison, if it has one.
  std::optional<Rejection> compare(const Inputs& inputs, const Outputs& outputs) const;

 private:
  void invoke(Entry entry, Call& call) const;

  const Task& task_;
  std::shared_ptr<void> library_;
  Entry oracle_ = nullptr;
  Entry prepare_ = nullptr;
  Entry compare_ = nullptr;
};

}  // namespace warpgrade::judge
