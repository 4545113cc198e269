#include "judge/values/text_comparison.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <memory>

#include "common/tokens.hpp"
#include "judge/values/answer_runs.hpp"

namespace warpgrade::judge {
namespace {

struct Item {
  std::string_view word;  // Empty for a number that is not written out.
  std::optional<long double> number;
  bool is_exact = false;

  std::string text() const {
    if (word.empty()) return fmt::format("{:.10g}", *number);
    return number ? std::string(word.substr(0, 40)) : fmt::format("\"{}\"", word.substr(0, 40));
  }
};

class Reader {
 public:
  virtual ~Reader() = default;
  virtual std::optional<Item> next() = 0;
  // Of the last item.
  virtual std::string place() const = 0;
};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

// Gives numbers, names, and single other characters.
class TextReader final : public Reader {
 public:
  TextReader(std::string_view text, ProgramOutput output) : rest_(text), output_(std::move(output)) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
    begin_line();
  }

  std::optional<Item> next() override {
    while (!rest_.empty() && std::isspace(static_cast<unsigned char>(rest_[0])) != 0) {
      const bool ends_line = take(1) == "\n";
      line_ += ends_line ? 1 : 0;
      if (ends_line) begin_line();
    }
    if (rest_.empty()) return std::nullopt;
    const std::size_t sign = rest_[0] == '-' || rest_[0] == '+' ? 1 : 0;
    const std::size_t digit = sign + (rest_.substr(sign).starts_with('.') ? 1 : 0);
    if (digit < rest_.size() && is_digit(rest_[digit])) return number(sign);
    const auto is_letter = [](char letter) { return is_in_name(letter) || (letter & 0x80) != 0; };
    return Item{take(std::max<std::size_t>(1, std::ranges::find_if_not(rest_, is_letter) - rest_.begin()))};
  }

  std::string place() const override { return fmt::format("line {}", line_); }
  std::string_view rest() const { return rest_; }
  void skip_line() { take(std::min(rest_.find('\n'), rest_.size())); }

 private:
  std::string_view take(std::size_t size) { return std::exchange(rest_, rest_.substr(size)).substr(0, size); }

  Item number(std::size_t sign) {
    const char* const first = rest_.data() + sign;
    double real = 0;
    const auto [end, error] = std::from_chars(first, rest_.end(), real);
    // A double lacks the last digits of a 64-bit integer.
    std::uint64_t whole = 0;
    const auto as_whole = std::from_chars(first, end, whole);
    const long double size =
        as_whole.ptr == end && as_whole.ec == std::errc{} ? static_cast<long double>(whole) : real;
    const std::string_view word = take(end - rest_.data());
    if (error != std::errc{}) return {word};
    return {word, word[0] == '-' ? -size : size, is_line_exact_};
  }

  bool line_matches(const std::vector<std::string>& patterns) const {
    if (patterns.empty()) return false;
    const std::string line(rest_.substr(0, rest_.find_first_of("\r\n")));
    std::string trimmed = line.substr(0, line.find_last_not_of(" \t") + 1);
    trimmed.erase(0, trimmed.find_first_not_of(" \t"));
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return ::fnmatch(pattern.c_str(), line.c_str(), 0) == 0 ||
             ::fnmatch(pattern.c_str(), trimmed.c_str(), 0) == 0;
    });
  }

  void begin_line() {
    is_line_exact_ = line_matches(output_.exact_lines);
    if (line_matches(output_.ignored_lines)) skip_line();
  }

  std::string_view rest_;
  ProgramOutput output_;
  bool is_line_exact_ = false;
  long line_ = 1;
};

class BinaryReader final : public Reader {
 public:
  BinaryReader(std::string_view bytes, ElementType type) : bytes_(bytes), type_(facts(type)) {}

  std::optional<Item> next() override {
    const std::string_view bytes =
        bytes_.substr(std::min(count_++ * type_.bytes, bytes_.size()), type_.bytes);
    if (bytes.empty()) return std::nullopt;
    if (bytes.size() < type_.bytes) return Item{"part of a number"};
    alignas(double) std::byte element[sizeof(double)];
    std::memcpy(element, bytes.data(), bytes.size());
    return Item{.number = element_value(type_.type, element)};
  }

  std::string place() const override {
    return fmt::format("{} {}", type_.bytes == 1 ? "byte" : "element", count_ - 1);
  }

 private:
  std::string_view bytes_;
  const TypeFacts& type_;
  std::size_t count_ = 0;
};

// PGM and PPM, plain or raw. The header's items are words, to which no tolerance applies.
class ImageReader final : public Reader {
 public:
  explicit ImageReader(std::string_view bytes) : text_(bytes, {}) {
    for (std::optional<Item> item; header_.size() < 4 && (item = next_in_text());) header_.push_back(*item);
  }

  bool is_image() const {
    const auto is_size = [](const Item& it) { return it.number >= 1 && it.number < 1e9; };
    return header_.size() == 4 &&
           std::ranges::count(std::array{"P2", "P3", "P5", "P6"}, header_[0].word) > 0 &&
           std::all_of(header_.begin() + 1, header_.end(), is_size);
  }

  std::optional<Item> next() override {
    if (count_++ < std::ssize(header_)) return Item{header_[count_ - 1].word};
    if (!is_image()) return std::nullopt;
    if (header_[0].word < "P5") return next_in_text();
    const std::size_t size = side(3) > 255 ? 2 : 1;
    const std::size_t at = 1 + sample() * size;
    if (sample() >= side(1) * side(2) * channels() || at + size > text_.rest().size()) return std::nullopt;
    unsigned value = 0;
    for (const char byte : text_.rest().substr(at, size))
      value = value << 8U | static_cast<unsigned char>(byte);
    return Item{.number = value};
  }

  std::string place() const override {
    if (sample() < 0 || !is_image()) return "its header";
    const long pixel = sample() / channels();
    return fmt::format("row {}, column {}{}", pixel / side(1), pixel % side(1),
                       channels() == 1 ? "" : std::array{" (red)", " (green)", " (blue)"}[sample() % 3]);
  }

 private:
  std::optional<Item> next_in_text() {
    std::optional<Item> item;
    while ((item = text_.next()) && item->word == "#") text_.skip_line();
    return item;
  }
  long side(std::size_t index) const { return static_cast<long>(*header_[index].number); }
  long channels() const { return header_[0].word == "P3" || header_[0].word == "P6" ? 3 : 1; }
  long sample() const { return count_ - 5; }

  TextReader text_;
  std::vector<Item> header_;
  long count_ = 0;
};

}  // namespace

std::string text_difference(const Task& task, const Scalars& scalars, const std::string& name,
                            std::string_view expected, std::string_view actual) {
  if (expected == actual) return "";
  const ProgramOutput output = task.outputs.contains(name) ? task.outputs.at(name) : ProgramOutput{};
  const bool is_image = !output.type && ImageReader(expected).is_image();
  // Bytes of unknown meaning have no tolerance but their own.
  const bool is_opaque = !output.type && !is_image && expected.find('\0') != std::string_view::npos;
  const auto reader_of = [&](std::string_view bytes) -> std::unique_ptr<Reader> {
    if (is_image) return std::make_unique<ImageReader>(bytes);
    if (output.type || is_opaque)
      return std::make_unique<BinaryReader>(bytes, output.type.value_or(ElementType::uint8));
    return std::make_unique<TextReader>(bytes, output);
  };
  const ErrorBound bound(output.tolerance.value_or(is_opaque ? Tolerance{} : task.tolerance), scalars);
  const auto answer = reader_of(expected);
  const auto result = reader_of(actual);

  std::string first;
  long wrong = 0;
  long numbers = 0;
  for (std::optional<Item> wanted, got;
       (wanted = answer->next()).has_value() | (got = result->next()).has_value();) {
    const auto difference = [&](const std::string& more = "") {
      if (!got)
        return fmt::format("{} ends at {}, where {} should follow", name, result->place(), wanted->text());
      return fmt::format("{}, {}: found {}, expected {}{}", name, result->place(), got->text(),
                         wanted ? wanted->text() : "the end", more);
    };
    if (!wanted || !got || !wanted->number || !got->number || std::isnan(*got->number)) {
      if (wanted && got && !got->word.empty() && wanted->word == got->word) continue;
      return wrong > bound.outliers ? first : difference();
    }
    if (wanted->is_exact && *got->number != *wanted->number)
      return wrong > bound.outliers ? first : difference();
    ++numbers;
    const auto size = static_cast<double>(std::fabs(*wanted->number));
    const long double gap = std::fabs(*got->number - *wanted->number);
    // Decimals that are just the tolerance apart are a little further in binary.
    const double allowed = bound.at(size) > 0 ? bound.at(size) + 0x1p-51 * size : 0;
    if (*got->number == *wanted->number || (gap <= allowed && gap < INFINITY)) continue;
    if (wrong++ == 0) first = difference(allowed > 0 ? fmt::format(" within {:.2g}", allowed) : "");
  }
  return wrong > bound.outliers
             ? fmt::format("{} ({} wrong of {} numbers{})", first, wrong, numbers, bound.allowance())
             : "";
}

}  // namespace warpgrade::judge
