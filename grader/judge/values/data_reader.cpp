#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "common/file_descriptor.hpp"
#include "common/harmless_text.hpp"
#include "judge/task/mistake.hpp"
#include "judge/values/arithmetic.hpp"
#include "judge/values/data_file.hpp"
#include "judge/values/parallel.hpp"

namespace warpgrade::judge {
namespace {

bool is_blank(char letter) {
  return (letter == ' ') | (static_cast<unsigned char>(letter - '\t') <= '\r' - '\t');
}

const char* skip_blanks(const char* at, const char* end) {
  while (at != end && is_blank(*at)) ++at;
  return at;
}

// Reads the word at `at`, and returns its end; or null if it is no value of the type.
const char* parse_word(const char* at, const char* end, const TypeFacts& type, double& value) {
  if (*at == '+' && end - at > 1 && at[1] != '-') ++at;
  std::int64_t whole = 0;
  const auto [stop, error] = type.integer ? std::from_chars(at, end, whole) : std::from_chars(at, end, value);
  if (type.integer) value = static_cast<double>(whole);
  const bool sound = error == std::errc{} && (stop == end || is_blank(*stop));
  return sound && value >= type.lowest && value <= type.highest ? stop : nullptr;
}

// A part of the text that begins at a blank, so that no word is cut.
struct Piece {
  const char* begin;
  const char* end;
  long words = 0;
  long first_word = 0;
  const char* fault = nullptr;  // The first word that is bad or too many.
  const Matrix* faulty_field = nullptr;
};

class DataReader {
 public:
  DataReader(const Task& task, const std::filesystem::path& file) : task_(task), file_(file) {
    const FileDescriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    struct stat status {};
    if (!descriptor || ::fstat(descriptor.get(), &status) != 0) {
      fail(nullptr, fmt::format("the file cannot be read: {}", std::strerror(errno)), "Check its path.");
    }
    if (!S_ISREG(status.st_mode)) fail(nullptr, "this is not a regular file", "Name a data file.");
    mapping_ = Memory(status.st_size, PROT_READ, MAP_PRIVATE, descriptor.get());
    if (mapping_.size() > 0) text_ = {mapping_.as<char>(), mapping_.size()};
    if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF")) {
      fail(text_.data(), "the file is in UTF-16", "Save it as UTF-8 or plain ASCII.");
    }
    if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
    at_ = text_.data();
    end_ = at_ + text_.size();
  }

  Inputs read(unsigned threads) {
    Inputs inputs(task_, read_scalars());
    for (const std::size_t field : task_.data->fields) {
      const Argument& argument = task_.arguments[field];
      if (!argument.is_buffer()) continue;
      fields_.push_back(matrix_of(argument, inputs.scalars, inputs.buffers[field].data()));
    }
    std::vector<Piece> pieces = cut();
    const auto each_piece = [&](auto work) {
      in_parallel(std::ssize(pieces), 1, threads, [&](long index, long) { work(pieces[index]); });
    };
    each_piece(count_words);
    long words = 0;
    for (Piece& piece : pieces) piece.first_word = std::exchange(words, words + piece.words);
    each_piece([&](Piece& piece) { parse(piece); });
    check(pieces, words, inputs.scalars);
    return inputs;
  }

 private:
  Scalars read_scalars() {
    Scalars scalars;
    for (const std::size_t field : task_.data->fields) {
      const Argument& argument = task_.arguments[field];
      if (argument.is_buffer()) break;
      const char* word = skip_blanks(at_, end_);
      const std::string cure = "The file must begin with " + argument.name + " as a plain number.";
      if (word == end_) fail(word, "the file ends before " + argument.name, cure);
      double rounded = 0;
      at_ = parse_word(word, end_, facts(ElementType::float64), rounded);
      if (at_ == nullptr)
        fail(word, fmt::format("found \"{}\" where {} should be", quote(word), argument.name), cure);
      const long double value = scalars[argument.name] =
          facts(argument.type).integer ? std::stold(std::string(word, at_)) : rounded;
      if (const std::string why = argument.why_invalid(value); !why.empty()) {
        fail(word, fmt::format("{} is {}, but {}", argument.name, quote(word), why), "");
      }
    }
    try {
      for (const Argument& argument : task_.arguments) argument.buffer_bytes(scalars);
    } catch (const std::invalid_argument& error) {
      fail(at_, error.what(), "");
    }
    return scalars;
  }

  std::vector<Piece> cut() const {
    std::vector<Piece> pieces;
    for (const char* begin = at_; begin != end_; begin = pieces.back().end) {
      const char* stop = begin + std::min<std::ptrdiff_t>(1 << 20, end_ - begin);
      pieces.push_back({begin, std::find_if(stop, end_, is_blank)});
    }
    return pieces;
  }

  static void count_words(Piece& piece) {
    unsigned words = !is_blank(*piece.begin);
    const char* text = piece.begin;
    const long length = piece.end - text;
    for (long index = 1; index < length; ++index) words += is_blank(text[index - 1]) & !is_blank(text[index]);
    piece.words = words;
  }

  void parse(Piece& piece) const {
    const char* at = piece.begin;
    long index = piece.first_word;
    long left = piece.words;
    for (const Matrix& field : fields_) {
      const TypeFacts& type = facts(field.type);
      const long size = field.rows * field.columns;
      while (index < size && left > 0) {
        double values[1024];
        const long count = std::min({std::ssize(values), size - index, left});
        for (long done = 0; done < count; ++done) {
          const char* word = skip_blanks(at, piece.end);
          at = parse_word(word, piece.end, type, values[done]);
          if (at != nullptr) continue;
          piece.fault = word;
          piece.faulty_field = &field;
          return;
        }
        arithmetic().from_doubles(field.type, values, element_at(field, index), count);
        index += count;
        left -= count;
      }
      index -= size;
    }
    if (left > 0) piece.fault = skip_blanks(at, piece.end);
  }

  void check(const std::vector<Piece>& pieces, long words, const Scalars& scalars) const {
    const auto wanted = static_cast<long>(task_.elements(&Argument::is_read, scalars));
    const std::string size = task_.size_name(scalars);
    for (const Piece& piece : pieces) {
      if (piece.faulty_field != nullptr) {
        fail(
            piece.fault,
            fmt::format("\"{}\" is not a valid {}", quote(piece.fault), facts(piece.faulty_field->type).name),
            "Write plain numbers, with spaces, tabs or line ends between them.");
      }
      if (piece.fault != nullptr) {
        fail(piece.fault,
             fmt::format("extra values begin here, with \"{}\": {} takes {}, and the file has {}",
                         quote(piece.fault), size, wanted, words),
             "Check the size at the top of the file.");
      }
    }
    if (words == wanted) return;
    fail(text_.data() + text_.find_last_not_of(" \t\n\v\f\r"),
         fmt::format("the file is too short: {} takes {} values, and it ends after {}", size, wanted, words),
         "Check the size at the top of the file, and that all of it was copied.");
  }

  std::string quote(const char* word) const {
    return harmless_text(
        {word, std::find_if(word, word + std::min<std::ptrdiff_t>(30, end_ - word), is_blank)});
  }

  [[noreturn]] void fail(const char* at, const std::string& message, const std::string& cure) const {
    const long line = at == nullptr ? 0 : 1 + std::count(text_.data(), at, '\n');
    throw BadInput(Mistake{.file = file_, .line = line, .message = message, .cure = cure});
  }

  const Task& task_;
  std::filesystem::path file_;
  Memory mapping_;
  std::string_view text_ = "";
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::vector<Matrix> fields_;
};

}  // namespace

Inputs read_data_file(const Task& task, const std::filesystem::path& file, unsigned threads) {
  return DataReader(task, file).read(threads);
}

}  // namespace warpgrade::judge
