#include "judge/task/table.hpp"

#include "toolchain/text.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <nlohmann/json.hpp>

namespace warpgrade::judge {
namespace {

using nlohmann::json;

bool is_text(const json& value) { return value.is_string(); }
bool is_number(const json& value) { return value.is_number(); }
bool is_flag(const json& value) { return value.is_boolean(); }
bool is_table(const json& value) { return value.is_object(); }
bool is_list(const json& value) { return value.is_array(); }
bool is_expression(const json& value) { return value.is_string() || value.is_number(); }

const json& empty_table() {
  static const json empty = json::object();
  return empty;
}

}  // namespace

long double exact_value(const json& number) {
  if (number.is_boolean()) return number.get<bool>() ? 1 : 0;
  if (number.is_number_unsigned()) return number.get<std::uint64_t>();
  return number.is_number_integer() ? static_cast<long double>(number.get<std::int64_t>())
                                    : number.get<double>();
}

std::string suggestion(const std::string& word, const std::vector<std::string>& known) {
  if (known.empty()) return "Remove it.";
  const auto errors = [&](const std::string& name) {
    return toolchain::typing_errors(word, name).value_or(SIZE_MAX);
  };
  const std::string& closest = *std::ranges::min_element(known, {}, errors);
  return errors(closest) < SIZE_MAX ? fmt::format("Did you mean \"{}\"?", closest)
                                    : fmt::format("Use one of: {}.", fmt::join(known, ", "));
}

Table::Table(const json& content, std::string file, std::vector<Mistake>& mistakes, std::string path)
    : content_(content.is_object() ? &content : &empty_table()),
      file_(std::move(file)),
      mistakes_(&mistakes),
      path_(std::move(path)) {}

Table::Table(Table&& other) noexcept
    : content_(std::exchange(other.content_, &empty_table())),
      file_(std::move(other.file_)),
      mistakes_(other.mistakes_),
      path_(std::move(other.path_)),
      asked_(std::move(other.asked_)) {}

Table::~Table() {
  for (const auto& item : content_->items()) {
    if (asked_.contains(item.key())) continue;
    complain(item.key(), "unknown key", suggestion(item.key(), {asked_.begin(), asked_.end()}));
  }
}

std::vector<std::string> Table::keys() const {
  std::vector<std::string> all;
  for (const auto& item : content_->items()) all.push_back(item.key());
  return all;
}

bool Table::has(const std::string& key) { return !raw(key).is_null(); }

const json& Table::raw(const std::string& key) {
  static const json absent;
  asked_.insert(key);
  const auto found = content_->find(key);
  return found == content_->end() ? absent : *found;
}

const json* Table::find(const std::string& key, bool required, Test is_right, const std::string& wanted) {
  if (!has(key)) {
    if (required) complain(key, "this key is missing", "Add it, with " + wanted + ".");
    return nullptr;
  }
  if (is_right(raw(key))) return &raw(key);
  complain(key, raw(key).dump().substr(0, 60) + " is of the wrong type", "Give " + wanted + ".");
  return nullptr;
}

std::vector<const json*> Table::list(const std::string& key, Test is_right, const std::string& wanted) {
  std::vector<const json*> items;
  const json* value = find(key, false, is_list, "a list of " + wanted);
  if (value == nullptr) return items;
  for (const json& item : *value) {
    if (!is_right(item)) {
      complain(key, item.dump().substr(0, 60) + " is of the wrong type", "Give a list of " + wanted + ".");
      return {};
    }
    items.push_back(&item);
  }
  return items;
}

std::string Table::text(const std::string& key, const std::optional<std::string>& fallback) {
  const json* value = find(key, !fallback, is_text, "text in quotes");
  return value ? value->get<std::string>() : fallback.value_or("");
}

std::size_t Table::choice(const std::string& key, const std::vector<std::string>& words,
                          std::optional<std::size_t> fallback) {
  const json* value = find(key, !fallback, is_text, "a word in quotes, such as \"" + words.at(0) + "\"");
  if (value == nullptr) return fallback.value_or(0);
  const auto word = value->get<std::string>();
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  complain(key, "\"" + word + "\" is not known here", suggestion(word, words));
  return fallback.value_or(0);
}

double Table::number(const std::string& key, std::optional<double> fallback) {
  const json* value = find(key, !fallback, is_number, "a number");
  return value ? value->get<double>() : fallback.value_or(1);
}

double Table::number_within(const std::string& key, double low, double high, std::optional<double> fallback) {
  const double value = number(key, fallback);
  if (raw(key).is_number() && (value < low || value > high)) {
    complain(key, fmt::format("{} is out of range", value),
             fmt::format("Give a number from {} to {}.", low, high));
    return std::clamp(value, low, high);
  }
  return value;
}

long double Table::exact_number(const std::string& key, std::optional<long double> fallback) {
  const json* value = find(
      key, !fallback, [](const json& it) { return it.is_number() || it.is_boolean(); }, "a number");
  return value ? exact_value(*value) : fallback.value_or(1);
}

bool Table::flag(const std::string& key, bool fallback) {
  const json* value = find(key, false, is_flag, "true or false");
  return value ? value->get<bool>() : fallback;
}

Expression Table::checked(const std::string& key, const json& value, const Scalars& names) {
  Expression expression{value.is_string() ? value.get<std::string>() : value.dump()};
  try {
    expression(names);
    return expression;
  } catch (const std::invalid_argument& error) {
    complain(key, error.what(), "Write an expression such as \"ceil(n / 256) * 2\".");
    return {};
  }
}

std::optional<Expression> Table::expression(const std::string& key, const Scalars& names) {
  const json* value = find(key, false, is_expression, "a number, or an expression in quotes");
  if (value == nullptr) return std::nullopt;
  return checked(key, *value, names);
}

std::vector<std::string> Table::texts(const std::string& key) {
  std::vector<std::string> result;
  for (const json* item : list(key, is_text, "texts in quotes")) result.push_back(item->get<std::string>());
  return result;
}

std::vector<double> Table::numbers(const std::string& key) {
  std::vector<double> result;
  for (const json* item : list(key, is_number, "numbers")) result.push_back(item->get<double>());
  return result;
}

std::vector<Expression> Table::expressions(const std::string& key, const Scalars& names) {
  std::vector<Expression> result;
  for (const json* item : list(key, is_expression, "expressions"))
    result.push_back(checked(key, *item, names));
  return result;
}

Table Table::table(const std::string& key) {
  const json* value = find(key, false, is_table, "a table, such as { key = value }");
  return {value ? *value : empty_table(), file_, *mistakes_, path_of(key)};
}

std::vector<Table> Table::tables(const std::string& key) {
  std::vector<Table> result;
  for (const json* item : list(key, is_table, "tables")) {
    result.emplace_back(*item, file_, *mistakes_, fmt::format("{}[{}]", path_of(key), result.size()));
  }
  return result;
}

void Table::check_format() {
  if (raw("format") == 1) return;
  complain("format", has("format") ? "this version of warpgrade reads format 1 only" : "this key is missing",
           "Begin the file with: format = 1");
}

void Table::complain(const std::string& key, const std::string& message, const std::string& cure) {
  mistakes_->push_back({.file = file_, .key = path_of(key), .message = message, .cure = cure});
}

std::string Table::path_of(const std::string& key) const {
  return path_.empty() || key.empty() ? path_ + key : path_ + "." + key;
}

}  // namespace warpgrade::judge
