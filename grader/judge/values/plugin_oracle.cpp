#include "judge/values/plugin_oracle.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "common/grader_error.hpp"
#include "judge/values/guarded_call.hpp"
#include "judge/values/output_comparer.hpp"
#include "toolchain/host_lines.hpp"

namespace warpgrade::judge {
namespace {

class OracleCall final : public Call {
 public:
  OracleCall(const Task& task, const Inputs& inputs, const Outputs* outputs = nullptr,
             const Arrays* written = nullptr)
      : task_(task),
        inputs_(inputs),
        outputs_(outputs),
        written_(written),
        args_(fmt::format("{}", fmt::join(inputs.args, " "))) {
    answers.by_argument.resize(task.arguments.size());
  }

  double real(const char* scalar) const override { return static_cast<double>(value_of(scalar)); }

  long integer(const char* scalar) const override {
    const long double value = value_of(scalar);
    return value < 0 ? static_cast<long>(value) : static_cast<long>(static_cast<unsigned long>(value));
  }

  void ignore(const char* output, long first, long count) override {
    const std::size_t index = index_of(output, &Argument::is_compared, "output");
    const long size = task_.arguments[index].elements(inputs_.scalars);
    OutOfBounds::check(first, size, false);
    OutOfBounds::check(count, size - first, false);
    std::string& ignored = answers.by_argument[index].ignored;
    ignored.resize(size);
    std::fill_n(ignored.begin() + first, count, 1);
  }

  void expect_text(const char* output, const char* text, long size) override {
    if (!task_.is_program) throw GraderError("only a program's outputs are texts");
    answers.texts[output].bytes.append(text, size);
  }

  Expected expected(const char* name) override {
    const std::size_t index = index_of(name, &Argument::is_compared, "output");
    if (facts(task_.arguments[index].type).integer) {
      throw GraderError(fmt::format("\"{}\" holds integers: use exact<T>(), not expected()", name));
    }
    const long size = task_.arguments[index].elements(inputs_.scalars);
    Answer& answer = answers.by_argument[index];
    if (!answer.elements)
      answer = {.elements = Memory(size * sizeof(double)),
                .scales = Memory(size * sizeof(double)),
                .ignored = answer.ignored};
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
    if (rejection) return;
    rejection = task_.is_program
                    ? output
                    : element_name(task_.arguments[index_of(output, &Argument::is_compared, "output")],
                                   inputs_.scalars, index);
    *rejection += fmt::format(": {}", reason);
  }

  Answers answers;
  std::optional<std::string> rejection;

 private:
  long double value_of(const char* scalar) const {
    const auto found = inputs_.scalars.find(scalar);
    if (found == inputs_.scalars.end())
      throw GraderError(fmt::format("task.toml has no scalar \"{}\"", scalar));
    return found->second;
  }

  // An output that the program did not write is empty. A null character follows each text.
  Matrix text_named(Part part, const std::string& name, ElementType type) const {
    static const std::string none;
    if (facts(type).bytes != 1 || part == Part::answer)
      throw GraderError(
          "a program's inputs and outputs are of char, and its answers are given with expect_text()");
    if (part == Part::actual && written_ == nullptr) throw GraderError("only compare() may call actual<T>()");
    const Arrays& texts = part == Part::input ? inputs_.files : *written_;
    if (part == Part::input && !texts.contains(name) && name != "args" && name != "stdin")
      throw GraderError("the case has no file " + name);
    const std::string& text = texts.contains(name) ? texts.at(name).bytes : name == "args" ? args_ : none;
    return {const_cast<char*>(text.data()), type, 1, std::ssize(text)};
  }

  Matrix find(Part part, const char* name, ElementType type) override {
    if (task_.is_program) return text_named(part, name, type);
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
  const Arrays* written_;
  std::string args_;
};

class PluginOracle final : public OracleCode {
 public:
  using Entry = void (*)(Call&);

  PluginOracle(const Task& task, Entry oracle) : task_(task), oracle_(oracle) {}

  PluginOracle(const Task& task, const std::filesystem::path& plugin) : task_(task), plugin_(plugin) {
    void* handle = ::dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle == nullptr)
      throw GraderError(fmt::format("{} cannot be loaded: {}", task.shown(task.oracle), ::dlerror()));
    library_.reset(handle, ::dlclose);
    oracle_ = reinterpret_cast<Entry>(::dlsym(handle, "oracle"));
    prepare_ = reinterpret_cast<Entry>(::dlsym(handle, "prepare"));
    compare_ = reinterpret_cast<Entry>(::dlsym(handle, "compare"));
    if (oracle_ == nullptr && compare_ == nullptr)
      throw GraderError(task.shown(task.oracle) + " does not define void warpgrade::oracle(Call& call)");
  }

  bool shapes_inputs() const override { return prepare_ != nullptr; }
  bool compares() const override { return compare_ != nullptr; }

  void prepare(Inputs& inputs) const override {
    OracleCall call(task_, inputs);
    invoke(prepare_, call);
  }

  Answers answer(const Inputs& inputs) const override {
    OracleCall call(task_, inputs);
    invoke(oracle_, call);
    return std::move(call.answers);
  }

  std::optional<std::string> compare(const Inputs& inputs, const Outputs& outputs,
                                     const Arrays& written) const override {
    OracleCall call(task_, inputs, &outputs, &written);
    invoke(compare_, call);
    return call.rejection;
  }

 private:
  void invoke(Entry entry, Call& call) const {
    if (entry == nullptr) return;
    if (const auto failure = call_guarded([&] { entry(call); }, library_.get()))
      throw GraderError(fmt::format("{}: the oracle failed: {}", place_of(failure->stack), failure->what));
  }

  // The innermost line in the oracle's folder.
  std::string place_of(const std::vector<const void*>& stack) const {
    const std::filesystem::path folder = task_.oracle.parent_path();
    for (const void* address : stack) {
      Dl_info found{};
      if (::dladdr(address, &found) == 0 || plugin_ != found.dli_fname) continue;
      const auto offset = static_cast<std::uint64_t>(static_cast<const char*>(address) -
                                                     static_cast<const char*>(found.dli_fbase));
      if (const auto lines = toolchain::host_lines(plugin_, folder, {offset}); !lines.empty())
        return fmt::format("{}:{}", task_.shown(folder / lines.begin()->second.file),
                           lines.begin()->second.line);
    }
    return task_.shown(task_.oracle);
  }

  const Task& task_;
  std::filesystem::path plugin_;
  std::shared_ptr<void> library_;
  Entry oracle_ = nullptr;
  Entry prepare_ = nullptr;
  Entry compare_ = nullptr;
};

}  // namespace

std::shared_ptr<const OracleCode> plugin_oracle(const Task& task, const std::filesystem::path& plugin) {
  return std::make_shared<PluginOracle>(task, plugin);
}

std::shared_ptr<const OracleCode> plugin_oracle(const Task& task, void (*oracle)(Call&)) {
  return std::make_shared<PluginOracle>(task, oracle);
}

}  // namespace warpgrade::judge
