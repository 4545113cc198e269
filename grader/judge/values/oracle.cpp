#include "judge/values/oracle.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "common/grader_error.hpp"

namespace warpgrade::judge {
namespace {

class OracleCall final : public Call {
 public:
  OracleCall(const Task& task, const Inputs& inputs, const Outputs* outputs = nullptr)
      : task_(task), inputs_(inputs), outputs_(outputs) {
    answers.by_argument.resize(task.arguments.size());
  }

  double real(const char* scalar) const override {
    const auto found = inputs_.scalars.find(scalar);
    if (found == inputs_.scalars.end())
      throw GraderError(fmt::format("task.toml has no scalar \"{}\"", scalar));
    return found->second;
  }

  Expected expected(const char* name) override {
    const std::size_t index = index_of(name, &Argument::is_compared, "output");
    if (facts(task_.arguments[index].type).integer) {
      throw GraderError(fmt::format("\"{}\" holds integers: use exact<T>(), not expected()", name));
    }
    const long size = task_.arguments[index].elements(inputs_.scalars);
    Answer& answer = answers.by_argument[index];
    if (!answer.elements)
      answer = {.elements = Memory(size * sizeof(double)), .scales = Memory(size * sizeof(double))};
    return {answer.elements->as<double>(), answer.scales.as<double>(), size};
  }

  Matrix matrix(const char* input) override {
    const std::size_t index = index_of(input, &Argument::is_read, "input");
    return view(index, inputs_.buffers[index].data());
  }

  void expect_product(const char* output, const Matrix& left, const Matrix& right) override {
    const std::size_t index = index_of(output, &Argument::is_compared, "output");
    const Matrix result = view(index, nullptr);
    if (left.columns != right.rows || left.rows != result.rows || right.columns != result.columns) {
      throw GraderError(fmt::format("{}x{} times {}x{} does not give the {}x{} of \"{}\"", left.rows,
                                    left.columns, right.rows, right.columns, result.rows, result.columns,
                                    output));
    }
    for (const ElementType type : {left.type, right.type, result.type}) {
      if (facts(type).integer != facts(result.type).integer ||
          (facts(type).integer && facts(type).bytes != 4)) {
        throw GraderError("a product's three matrices must all be floating-point, or all 32-bit integers");
      }
    }
    answers.by_argument[index].product = Product{left, right};
  }

  void reject(const char* output, long index, const char* reason) override {
    if (!rejection) rejection = Rejection{index_of(output, &Argument::is_compared, "output"), index, reason};
  }

  Answers answers;
  std::optional<Rejection> rejection;

 private:
  Matrix find(Part part, const char* name, ElementType type) override {
    const Matrix found = part == Part::input    ? matrix(name)
                         : part == Part::answer ? exact_answer(name)
                                                : written(name);
    if (found.type != type) {
      throw GraderError(
          fmt::format("\"{}\" holds {}, not {}", name, facts(found.type).name, facts(type).name));
    }
    return found;
  }

  Matrix allocate(ElementType type, long rows, long columns) override {
    return {answers.scratch.emplace_back(rows * columns * facts(type).bytes).data(), type, rows, columns};
  }

  Matrix exact_answer(const char* name) {
    const std::size_t index = index_of(name, &Argument::is_compared, "output");
    const Argument& argument = task_.arguments[index];
    if (!facts(argument.type).integer) {
      throw GraderError(fmt::format("\"{}\" is floating-point: use expected(), not exact<T>()", name));
    }
    std::optional<Memory>& elements = answers.by_argument[index].elements;
    if (!elements) elements.emplace(argument.elements(inputs_.scalars) * facts(argument.type).bytes);
    return view(index, elements->data());
  }

  Matrix written(const char* name) const {
    if (outputs_ == nullptr) throw GraderError("only compare() may call actual<T>()");
    const std::size_t index = index_of(name, &Argument::is_compared, "output");
    return view(index, outputs_->at(index));
  }

  std::size_t index_of(const char* name, bool (Argument::*suits)() const, const char* role) const {
    const auto index = task_.index_of(name);
    if (index && (task_.arguments[*index].*suits)()) return *index;
    throw GraderError(fmt::format("task.toml has no {} \"{}\"", role, name));
  }

  Matrix view(std::size_t index, const std::byte* data) const {
    return matrix_of(task_.arguments[index], inputs_.scalars, data);
  }

  const Task& task_;
  const Inputs& inputs_;
  const Outputs* outputs_;
};

}  // namespace

Oracle::Oracle(const Task& task, const std::filesystem::path& plugin) : task_(task) {
  void* handle = ::dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr)
    throw GraderError(fmt::format("{} cannot be loaded: {}", task.oracle.string(), ::dlerror()));
  library_.reset(handle, ::dlclose);
  oracle_ = reinterpret_cast<Entry>(::dlsym(handle, "oracle"));
  prepare_ = reinterpret_cast<Entry>(::dlsym(handle, "prepare"));
  compare_ = reinterpret_cast<Entry>(::dlsym(handle, "compare"));
  if (oracle_ == nullptr && compare_ == nullptr) {
    throw GraderError(task.oracle.string() + " does not define void warpgrade::oracle(Call& call)");
  }
}

void Oracle::invoke(Entry entry, Call& call) const {
  try {
    if (entry != nullptr) entry(call);
  } catch (const std::exception& error) {
    throw GraderError(fmt::format("{} failed: {}", task_.oracle.string(), error.what()));
  }
}

void Oracle::prepare(Inputs& inputs) const {
  OracleCall call(task_, inputs);
  invoke(prepare_, call);
}

Answers Oracle::answer(const Inputs& inputs) const {
  OracleCall call(task_, inputs);
  invoke(oracle_, call);
  for (std::size_t index = 0; index < task_.arguments.size() && compare_ == nullptr; ++index) {
    const Answer& answer = call.answers.by_argument[index];
    if (task_.arguments[index].is_compared() && !answer.product && !answer.elements) {
      throw GraderError(
          fmt::format("{} gives no answer for \"{}\"", task_.oracle.string(), task_.arguments[index].name));
    }
  }
  return std::move(call.answers);
}

std::optional<Rejection> Oracle::compare(const Inputs& inputs, const Outputs& outputs) const {
  OracleCall call(task_, inputs, &outputs);
  invoke(compare_, call);
  return call.rejection;
}

}  // namespace warpgrade::judge
