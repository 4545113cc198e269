#include "judge/task/expression.hpp"

#include <cctype>
#include <charconv>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace warpgrade::judge {
namespace {

class Evaluator {
 public:
  Evaluator(std::string_view text, const Scalars& scalars) : rest_(text), scalars_(scalars) {}

  double whole() {
    if (rest_.size() > 1000) throw std::invalid_argument("an expression may have 1000 characters at most");
    const double value = sum();
    if (!rest_.empty()) fail("an operator");
    return value;
  }

 private:
  double sum() {
    double value = product();
    while (true) {
      if (take('+')) {
        value += product();
      } else if (take('-')) {
        value -= product();
      } else {
        return value;
      }
    }
  }

  double product() {
    double value = power();
    while (true) {
      if (take('*')) {
        value *= power();
      } else if (take('/')) {
        value /= power();
      } else if (take('%')) {
        value = std::fmod(value, power());
      } else {
        return value;
      }
    }
  }

  double power() {
    if (take('-')) return -power();
    const double base = operand();
    return take('^') ? std::pow(base, power()) : base;
  }

  double operand() {
    if (take('(')) return closed(sum());
    if (!rest_.empty() && (std::isalpha(static_cast<unsigned char>(rest_[0])) || rest_[0] == '_'))
      return named();
    double value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) fail("a number or a name");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  double named() {
    std::string name;
    while (!rest_.empty() && (std::isalnum(static_cast<unsigned char>(rest_[0])) || rest_[0] == '_')) {
      name += rest_[0];
      rest_.remove_prefix(1);
    }
    if (take('(')) return closed(function(name, sum()));
    if (const auto found = scalars_.find(name); found != scalars_.end())
      return static_cast<double>(found->second);
    std::string known;
    for (const auto& scalar : scalars_) known += (known.empty() ? "; known here: " : ", ") + scalar.first;
    throw std::invalid_argument("unknown name \"" + name + "\"" + known);
  }

  double function(const std::string& name, double first) {
    if (name == "floor") return std::floor(first);
    if (name == "ceil") return std::ceil(first);
    if (name == "sqrt") return std::sqrt(first);
    if (name == "log2") return std::log2(first);
    if (name != "min" && name != "max") throw std::invalid_argument("unknown function \"" + name + "\"");
    if (!take(',')) fail("a comma");
    return name == "min" ? std::fmin(first, sum()) : std::fmax(first, sum());
  }

  double closed(double value) {
    if (!take(')')) fail("a closing bracket");
    return value;
  }

  bool take(char symbol) {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0]))) rest_.remove_prefix(1);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void fail(const std::string& wanted) const {
    throw std::invalid_argument("expected " + wanted +
                                (rest_.empty() ? " at the end" : " at \"" + std::string(rest_) + "\""));
  }

  std::string_view rest_;
  const Scalars& scalars_;
};

}  // namespace

double Expression::operator()(const Scalars& scalars) const { return Evaluator(text, scalars).whole(); }

}  // namespace warpgrade::judge
