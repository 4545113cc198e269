#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "judge/task/expression.hpp"
#include "judge/task/mistake.hpp"

namespace warpgrade::judge {

// Reads one table of a TOML file that came as JSON. A mistake is noted and reading goes on with a default,
// so that one pass finds them all. A getter without a fallback demands its key.
class Table {
 public:
  Table(const nlohmann::json& content, std::string file, std::vector<Mistake>& mistakes,
        std::string path = "");
  Table(Table&& other) noexcept;
  // Notes each key that nobody asked for.
  ~Table();

  bool has(const std::string& key);
  std::string text(const std::string& key, const std::optional<std::string>& fallback = {});
  // The index of the key's value among `words`.
  std::size_t choice(const std::string& key, const std::vector<std::string>& words,
                     std::optional<std::size_t> fallback = {});
  double number(const std::string& key, std::optional<double> fallback = {});
  double number_within(const std::string& key, double low, double high, std::optional<double> fallback = {});
  // With every digit of a 64-bit integer. `true` is 1.
  long double exact_number(const std::string& key, std::optional<long double> fallback = {});
  bool flag(const std::string& key, bool fallback = false);
  // `names` are those that it may use.
  std::optional<Expression> expression(const std::string& key, const Scalars& names);

  // These are empty when the key is absent.
  std::vector<std::string> texts(const std::string& key);
  std::vector<double> numbers(const std::string& key);
  std::vector<Expression> expressions(const std::string& key, const Scalars& names);
  Table table(const std::string& key);
  std::vector<Table> tables(const std::string& key);
  std::vector<std::string> keys() const;
  const nlohmann::json& raw(const std::string& key);

  void check_format();
  void complain(const std::string& key, const std::string& message, const std::string& cure = "");
  std::size_t mistake_count() const { return mistakes_->size(); }

 private:
  using Test = bool (*)(const nlohmann::json&);

  const nlohmann::json* find(const std::string& key, bool required, Test is_right, const std::string& wanted);
  std::vector<const nlohmann::json*> list(const std::string& key, Test is_right, const std::string& wanted);
  Expression checked(const std::string& key, const nlohmann::json& value, const Scalars& names);
  std::string path_of(const std::string& key) const;

  const nlohmann::json* content_;
  std::string file_;
  std::vector<Mistake>* mistakes_;
  std::string path_;
  std::set<std::string> asked_;
};

long double exact_value(const nlohmann::json& number);

// Such as `Did you mean "weight"?`, or else the whole list.
std::string suggestion(const std::string& word, const std::vector<std::string>& known);

}  // namespace warpgrade::judge
